//! Adds the bridge's script tag to a page, before any script of its own.

const TAG: &str = r#"<script src="/bridge.js" data-static></script>"#;

/// Puts the tag into the start of a page, whose other bytes stay as they are. Returns how many were added.
pub fn add_bridge(page: &mut Vec<u8>) -> usize {
    // Only ASCII matters here, and every encoding of the web but UTF-16 writes it as single bytes.
    let (offset, tag): (_, Vec<u8>) = match &page[..] {
        [0xFF, 0xFE, text @ ..] => (
            2 + utf16_prologue(text, u16::from_le_bytes),
            TAG.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        [0xFE, 0xFF, text @ ..] => (
            2 + utf16_prologue(text, u16::from_be_bytes),
            TAG.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ),
        [0xEF, 0xBB, 0xBF, text @ ..] => (3 + prologue(text), TAG.into()),
        text => (prologue(text), TAG.into()),
    };
    let added = tag.len();
    page.splice(offset..offset, tag);
    added
}

fn utf16_prologue(text: &[u8], unit: fn([u8; 2]) -> u16) -> usize {
    let narrow = |&pair| u8::try_from(unit(pair)).unwrap_or(u8::MAX);
    2 * prologue(&text.as_chunks().0.iter().map(narrow).collect::<Vec<_>>())
}

/// The length of what has to stay first. A script before the doctype would switch the page to quirks mode, and
/// one before `<head>` would cost that tag its attributes.
fn prologue(text: &[u8]) -> usize {
    let mut end = 0;
    loop {
        let rest = text[end..].trim_ascii_start();
        let length = match rest {
            // The dashes that open a comment may also close it: `<!-->` is a whole one.
            [b'<', b'!', b'-', b'-', ..] => {
                rest.windows(3).position(|three| three == b"-->").map(|at| at + 3)
            }
            [b'<', b'!' | b'?', ..] => rest.iter().position(|&byte| byte == b'>').map(|at| at + 1),
            _ if opens(rest, b"<html") || opens(rest, b"<head") => tag_length(rest),
            _ => None,
        };
        let Some(length) = length else { return end };
        end = text.len() - rest.len() + length;
    }
}

fn opens(text: &[u8], tag: &[u8]) -> bool {
    text.split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte))
        .next()
        .is_some_and(|name| name.eq_ignore_ascii_case(tag))
}

/// Up to the first `>` that is not within a quoted value.
fn tag_length(tag: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += 1 + tag[at..].iter().position(|byte| b"=>".contains(byte))?;
        if tag[at - 1] == b'>' {
            return Some(at);
        }
        if let [quote @ (b'"' | b'\''), value @ ..] = tag[at..].trim_ascii_start() {
            at = tag.len() - value.len() + value.iter().position(|byte| byte == quote)? + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` marks where the tag belongs.
    const PAGES: &[&str] = &[
        "|",
        "|<p>bare</p>",
        "<!doctype html>|<script>first()</script>",
        "\u{FEFF}<!DOCTYPE html>\n<HTML lang=zh>\n<Head>|\n<title>仓库</title>",
        "<!-- <head> 注释 --><!--><!doctype html><html><head data-a='>' data-b = \">\" c=it's>|<meta>",
        "<?xml version=\"1.0\"?><!DOCTYPE html><html>|<body><script>'<head>'</script>",
        "<!doctype html>|<header>",
        "<!doctype html>|<!-- never closed",
        "<!doctype html>|<html lang=\"never closed>",
    ];

    fn check(page: &str, encode: impl Fn(&str) -> Vec<u8>) {
        let mut bytes = encode(&page.replace('|', ""));
        let length = bytes.len() + add_bridge(&mut bytes);
        assert_eq!(bytes, encode(&page.replace('|', TAG)), "{page}");
        assert_eq!(bytes.len(), length);
    }

    #[test]
    fn the_tag_follows_the_prologue() {
        for page in PAGES {
            check(page, |text| text.into());
        }
    }

    #[test]
    fn a_utf16_page_gets_a_utf16_tag() {
        for page in PAGES {
            let page = format!("\u{FEFF}{}", page.trim_start_matches('\u{FEFF}'));
            check(&page, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            check(&page, |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
    }
}
