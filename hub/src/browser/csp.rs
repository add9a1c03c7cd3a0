//! Adds `'wasm-unsafe-eval'` to a Content Security Policy, and changes nothing else. No I/O.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

pub const HEADER: &str = "content-security-policy";
const WASM: &str = "'wasm-unsafe-eval'";

/// For the value of one header, which may hold several policies. Each is enforced, so each must allow it.
pub fn allowing_wasm(value: &str) -> String {
    value.split(',').map(one_allowing_wasm).collect::<Vec<_>>().join(",")
}

fn one_allowing_wasm(policy: &str) -> String {
    let mut directives: Vec<_> = policy.split(';').collect();
    // A browser ignores a directive's repetitions.
    let position = |name: &str| {
        let is_named = |first: &str| first.eq_ignore_ascii_case(name);
        directives
            .iter()
            .position(|directive| directive.split_ascii_whitespace().next().is_some_and(is_named))
    };
    let script_src = position("script-src");
    let Some(ruling) = script_src.or_else(|| position("default-src")) else { return policy.into() };
    let directive = directives[ruling];
    let mut words = directive.split_ascii_whitespace();
    let name = words.next().unwrap_or_default();
    if words.clone().any(|source| [WASM, "'unsafe-eval'"].iter().any(|own| source.eq_ignore_ascii_case(own)))
    {
        return policy.into();
    }
    let sources = words.filter(|source| !source.eq_ignore_ascii_case("'none'")).chain([WASM]);
    let sources = sources.collect::<Vec<_>>().join(" ");
    if script_src.is_none() {
        // `default-src` also stands for other directives, so it stays as it is.
        let policy = policy.trim_end_matches(|c: char| c == ';' || c.is_ascii_whitespace());
        return format!("{policy}; script-src {sources}");
    }
    let indent = &directive[..directive.len() - directive.trim_ascii_start().len()];
    let allowing = format!("{indent}{name} {sources}");
    directives[ruling] = &allowing;
    directives.join(";")
}

/// For the `<meta>` policies of an HTML document, in any encoding that extends ASCII. None if none need change.
pub fn document_allowing_wasm(html: &[u8]) -> Option<Vec<u8>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let tags = Tokenizer::new_with_emitter(html, emitter).flatten().filter_map(|token| match token {
        Token::StartTag(tag) => Some(tag),
        _ => None,
    });
    let (mut rewritten, mut copied) = (Vec::new(), 0);
    // A policy counts only in the head.
    for tag in tags.take_while(|tag| tag.name.as_slice() != b"body") {
        if let Some(meta) = meta_allowing_wasm(&tag) {
            rewritten.extend(&html[copied..tag.span.start]);
            rewritten.extend(meta);
            copied = tag.span.end;
        }
    }
    (copied > 0).then(|| [&rewritten, &html[copied..]].concat())
}

fn meta_allowing_wasm(tag: &StartTag<usize>) -> Option<Vec<u8>> {
    let text = |name: &str| str::from_utf8(&tag.attributes.get(name.as_bytes())?.value).ok();
    if tag.name.as_slice() != b"meta" || !text("http-equiv")?.eq_ignore_ascii_case(HEADER) {
        return None;
    }
    let sent = text("content")?;
    let allowing = Some(allowing_wasm(sent)).filter(|allowing| allowing != sent)?;
    let mut meta = b"<meta".to_vec();
    for (name, value) in &tag.attributes {
        let value = if name.as_slice() == b"content" { allowing.as_bytes() } else { value.value.as_slice() };
        meta.extend([b" ", name.as_slice(), b"=\""].concat());
        meta.extend(value.iter().flat_map(|byte| match byte {
            b'&' => b"&amp;",
            b'"' => &b"&quot;"[..],
            other => std::slice::from_ref(other),
        }));
        meta.push(b'"');
    }
    meta.push(b'>');
    Some(meta)
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Case {
        sent: String,
        allowing: String,
    }

    #[test]
    fn a_policy_gains_only_webassembly_and_only_once() {
        let cases: Vec<Case> =
            serde_json::from_str(include_str!("../../../tests/support/policies.json")).unwrap();
        assert!(!cases.is_empty());
        for Case { sent, allowing } in cases {
            assert_eq!(allowing_wasm(&sent), allowing);
            assert_eq!(allowing_wasm(&allowing), allowing);
        }
    }

    #[test]
    fn a_meta_policy_is_rewritten_and_no_other_byte() {
        let page = |meta: &str| {
            [b"<!doctype html>\r\n<title>\xb2\xd6</title>", meta.as_bytes(), b"\r\n<p>\xbf\xe2"].concat()
        };
        let sent =
            "<META id='a\"b' HTTP-EQUIV=Content-Security-Policy\r\ncontent='default-src &#x27;self&#x27;' />";
        let allowing = "<meta content=\"default-src 'self'; script-src 'self' 'wasm-unsafe-eval'\" \
                        http-equiv=\"Content-Security-Policy\" id=\"a&quot;b\">";
        assert_eq!(document_allowing_wasm(&page(&sent.repeat(2))), Some(page(&allowing.repeat(2))));
    }

    #[test]
    fn what_only_looks_like_a_meta_policy_is_left() {
        let meta = "<meta http-equiv=content-security-policy content=script-src>";
        assert!(document_allowing_wasm(meta.as_bytes()).is_some());
        for html in [
            format!("<!-- {meta} -->"),
            format!("<script>'{meta}'</script>"),
            format!("<title>{meta}</title>"),
            format!("<link title='{meta}'>"),
            format!("<body>{meta}"),
            meta.replace("policy", "policy-report-only"),
            meta.replace("script-src", "img-src"),
        ] {
            assert_eq!(document_allowing_wasm(html.as_bytes()), None, "{html}");
        }
    }
}
