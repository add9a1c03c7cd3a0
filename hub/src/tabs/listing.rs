//! What pages say of themselves, made safe and small enough to show to an agent.

use vtable_client::Token;
use vtable_client::api::Sessions;
use vtable_tools::clip;
use vtable_tools::limits::DEFAULT_RESULT_BYTES;
use vtable_tools::wire::PageInfo;

const MAX_TEXT_CHARS: usize = 300;
const MAX_RUNTIMES: usize = 6;
const MAX_RUNTIME_BYTES: usize = 8;

/// Caps every field, and takes out tokens and anything that a terminal would obey.
pub fn clean(page: PageInfo, page_token: &Token) -> PageInfo {
    // A very short token also turns up in ordinary words, which must stay as they are.
    let holds_token = |text: &str| !page_token.is_guessable() && text.contains(page_token.reveal());
    let text = |text: &str| {
        let text = if holds_token(text) { &text.replace(page_token.reveal(), "…") } else { text };
        clip(text, MAX_TEXT_CHARS).replace(char::is_control, " ")
    };
    let is_prefix = |name: &String| {
        (1..=MAX_RUNTIME_BYTES).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    PageInfo {
        title: text(&page.title),
        url: text(&without_tokens(&page.url)),
        runtimes: page.runtimes.into_iter().filter(is_prefix).take(MAX_RUNTIMES).collect(),
        ..page
    }
}

/// Drops each parameter of the query or the fragment that has "token" in its name. Apps put their own there too.
fn without_tokens(url: &str) -> String {
    const SEPARATORS: [char; 3] = ['?', '#', '&'];
    let is_token = |part: &str| {
        part.split_once('=').is_some_and(|(name, _)| name.to_ascii_lowercase().contains("token"))
    };
    let mut parts = url.split_inclusive(SEPARATORS);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        if !is_token(part) {
            kept.push_str(part);
        } else if !part.ends_with('&') {
            // The last of its list: the separator before it goes, and the one after it stays.
            kept.pop();
            kept.push_str(&part[part.trim_end_matches(SEPARATORS).len()..]);
        }
    }
    kept
}

/// Shortens titles and addresses until the list fits one result. No tab is left out.
pub fn fit(mut sessions: Sessions) -> Sessions {
    let mut chars = MAX_TEXT_CHARS;
    while chars > 1 && size(&sessions) > DEFAULT_RESULT_BYTES as usize {
        chars /= 2;
        for tab in &mut sessions.tabs {
            tab.attached_at = None;
            tab.title = clip(&tab.title, chars).into_owned();
            tab.frame = tab.frame.as_ref().map(|frame| clip(frame, chars).into_owned());
            tab.url = clip(&tab.url, chars).into_owned();
        }
    }
    sessions
}

fn size(sessions: &Sessions) -> usize {
    serde_json::to_vec(sessions).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use vtable_client::api::Session;
    use vtable_tools::limits::MAX_MESSAGE_CHARS;
    use vtable_tools::wire::{Mode, Role};

    use super::*;
    use crate::limits::MAX_TABS;

    #[test]
    fn tokens_leave_an_address_and_the_rest_stays() {
        for (url, expected) in [
            ("http://h/#token=s", "http://h/"),
            ("http://h/?a=1&access_token=s&b=2", "http://h/?a=1&b=2"),
            ("http://h/?a=1&Token=s#/orders", "http://h/?a=1#/orders"),
            ("http://h/?token=s&id_token=s#token=s", "http://h/"),
            ("http://h/tokens?q=token#top", "http://h/tokens?q=token#top"),
        ] {
            assert_eq!(without_tokens(url), expected);
        }
    }

    #[test]
    fn the_largest_possible_list_fits_a_result() {
        let long = "😀\"".repeat(1000);
        let runtimes = vec!["r".repeat(MAX_RUNTIME_BYTES); 100];
        let page = PageInfo { title: long.clone(), url: long, runtimes, ..PageInfo::default() };
        let page = clean(page, &"secret".parse().unwrap());
        let tab = |_| Session {
            tab: "t".repeat(32).try_into().unwrap(),
            role: Role::Observer,
            title: page.title.clone(),
            url: page.url.clone(),
            runtimes: page.runtimes.clone(),
            responsive: false,
            mode: Mode::Write,
            paused: true,
            hidden: true,
            attached_at: Some("2026-01-01T00:00:00Z".into()),
            parent: None,
            frame: None,
        };
        let note = Some("n".repeat(MAX_MESSAGE_CHARS));
        let sessions = fit(Sessions { tabs: (0..MAX_TABS).map(tab).collect(), note });
        assert_eq!(sessions.tabs.len(), MAX_TABS);
        assert!(size(&sessions) <= DEFAULT_RESULT_BYTES as usize, "{}", size(&sessions));
    }
}
