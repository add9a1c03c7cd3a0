//! Keeps passwords and tokens out of what is reported.

use js_sys::WeakSet;
use vtable_tools::clip;
use web_sys::{Element, Node};

use crate::dom::tree::is_text_field;
use crate::dom::{attribute, computed_style, labels_of, matches, select, text_property};
use crate::js::Js;
use crate::profile::Profile;

const HIDDEN: &str = "***";
/// Hiding a shorter value would mangle ordinary words, and so give the value away.
const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_TOKEN: usize = 24;
const PASSWORD_WORDS: [&str; 5] = ["password", "passwd", "passphrase", "pwd", "密码"];

/// What the page's password fields hold now, in case the app repeats it in a message.
pub struct Passwords(Vec<String>);

impl Passwords {
    pub fn in_roots(roots: &[Node], profile: &Profile) -> Self {
        let fields =
            roots.iter().flat_map(|root| select(root, "input[type=password], input[autocomplete$=password]"));
        let name = |field: &Element| -> String {
            let own = ["aria-label", "placeholder"].into_iter().filter_map(|name| attribute(field, name));
            own.chain(labels_of(field).filter_map(|label| text_property(&label, "textContent"))).collect()
        };
        // Also those in a masked region, whose values `field_value` does not give.
        let values = fields
            .filter(|field| is_password(profile, field, &name(field)))
            .filter_map(|field| text_property(&field, "value"));
        Self(values.filter(|value| value.chars().count() >= SHORTEST_PASSWORD).collect())
    }

    /// The text on one line, with no password, and cut to length.
    pub fn redact(&self, text: &str, max_chars: usize) -> String {
        clip(&one_line(&self.hide(text)), max_chars).into_owned()
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, password| text.replace(password, HIDDEN))
    }
}

/// A "show password" button makes it a plain text input, so the type alone does not tell.
pub fn is_password(profile: &Profile, field: &Element, name: &str) -> bool {
    thread_local!(static SEEN: WeakSet = WeakSet::new());
    if !is_text_field(field) {
        return false;
    }
    // Not `autocomplete`: pages put new-password on any field, to keep autofill out of it.
    let hints = ["type", "name", "id"].into_iter().filter_map(|hint| attribute(field, hint));
    let is_called_one = |hint: String| PASSWORD_WORDS.iter().any(|word| hint.to_lowercase().contains(word));
    let is_masked = matches(field, "[autocomplete~=current-password]")
        || Js::of(computed_style(field))
            .get("webkitTextSecurity")
            .string()
            .is_some_and(|mask| mask != "none");
    let seen = SEEN.with(Clone::clone);
    if is_masked || hints.chain([name.into()]).any(is_called_one) || profile.password.closest(field).is_some()
    {
        seen.add(field);
    }
    seen.has(field)
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An address without its credentials, query, fragment, and path segments that look like tokens.
pub fn redact_url(url: &str) -> String {
    if let Some(scheme) = ["data:", "blob:"].into_iter().find(|scheme| url.starts_with(scheme)) {
        return format!("{scheme}…");
    }
    let address = url.split(['?', '#', ';']).next().unwrap_or_default();
    let is_token = |segment: &str| {
        segment
            .split('.')
            .any(|part| part.len() >= SHORTEST_TOKEN && part.bytes().any(|byte| byte.is_ascii_digit()))
    };
    let has_host = address.contains("://");
    let segments = address.split('/').enumerate().map(|(position, segment)| match position {
        2 if has_host => segment.rsplit('@').next().unwrap_or_default(),
        _ if is_token(segment) => HIDDEN,
        _ => segment,
    });
    segments.collect::<Vec<_>>().join("/")
}

/// Applies [`redact_url`] to the addresses in a message.
pub fn redact_urls_in(text: &str) -> String {
    let is_url = |word: &str| {
        word.contains("://") || word.split_once('?').is_some_and(|(_, query)| query.contains('='))
    };
    let words =
        text.split_whitespace().map(|word| if is_url(word) { redact_url(word) } else { word.to_owned() });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_only_what_names_the_resource() {
        for (url, bare) in [
            (
                "https://ann:pw@erp.test:8443/api/orders/17?token=abc#key",
                "https://erp.test:8443/api/orders/17",
            ),
            ("https://erp.test/reset/9f86d081884c7d659a2feaa0c55ad015/do", "https://erp.test/reset/***/do"),
            ("https://erp.test/@team/list;jsessionid=1", "https://erp.test/@team/list"),
            ("data:image/png;base64,AAAA", "data:…"),
        ] {
            assert_eq!(redact_url(url), bare);
        }
        assert_eq!(redact_urls_in("Why? GET /login?key=1 failed"), "Why? GET /login failed");
    }

    #[test]
    fn a_password_is_hidden_before_the_text_is_cut() {
        assert_eq!(
            Passwords(vec!["open  sesame".into()]).redact("Bad:\nopen  sesame, sorry", 10),
            "Bad: ***,…"
        );
    }

    #[test]
    fn damaged_addresses_and_formats_are_tidied() {
        vtable_mangle::texts(&["%s at https://u:p@a.test:1/b?key=1#c, %c%d %%"], 5000, |text| {
            super::super::console::format([text.to_owned(), text.to_owned()].into_iter());
            assert!(!redact_url(text).contains(['?', '#']));
            redact_urls_in(text) == text
        });
    }
}
