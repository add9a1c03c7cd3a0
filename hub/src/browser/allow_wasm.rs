//! `browser_open`'s `allow_wasm`: hands a window its documents with a policy that allows WebAssembly.
//!
//! The browser has read a response's policy before it pauses, and reads it again only if it is given a whole new
//! response. It takes such a one to come from the internet, whatever server sent it.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::cdp::Cdp;
use super::cdp::commands::{
    ContinueRequest, FulfillRequest, GetResponseBody, Header, Permission, ResponseBody, SetPermission,
};
use super::cdp::events::RequestPaused;
use super::csp;
use super::window::Window;
use crate::origin::Origin;

/// The browser says where a response came from at about the time that it pauses it.
const SOURCE_KNOWN_WITHIN: Duration = Duration::from_secs(1);
const LOCAL_NETWORK_PERMISSIONS: [&str; 2] = ["local-network", "loopback-network"];

impl Window {
    /// Lets a paused response go on. One that can't be rewritten goes on as it is, and its bridge then fails.
    pub async fn answer_allowing_wasm(self: Arc<Self>, cdp: Cdp, paused: RequestPaused) {
        let request_id = paused.request_id.clone();
        if self.replace_response(&cdp, paused).await.is_none() {
            cdp.notify(ContinueRequest { request_id });
        }
    }

    async fn replace_response(&self, cdp: &Cdp, paused: RequestPaused) -> Option<()> {
        let RequestPaused { request_id, request, network_id, response_status_code, response_headers, .. } =
            paused;
        let (response_code, mut headers) = (response_status_code?, response_headers?);
        let kind = Kind::of(response_code, &headers)?;
        // A frame's permissions are those of its top page, so this comes first even for a page with no policy.
        self.keep_local_network_access(&Origin::of_url(&request.url)?, &network_id?).await?;
        let has_changed = rewrite_headers(&mut headers);
        if !has_changed && kind != Kind::Html {
            return None;
        }
        let ResponseBody { body, base64_encoded } =
            cdp.call(GetResponseBody { request_id: request_id.clone() }).await.ok()?;
        let sent = if base64_encoded { BASE64_STANDARD.decode(body).ok()? } else { body.into_bytes() };
        let rewritten = (kind == Kind::Html).then(|| csp::document_allowing_wasm(&sent)).flatten();
        let body = BASE64_STANDARD.encode(rewritten.or(has_changed.then_some(sent))?);
        // The browser demands a phrase for a status that it does not know. No page can read it.
        let (response_phrase, response_headers) = (Some("-"), Some(headers));
        let response = FulfillRequest { request_id, response_code, response_phrase, response_headers, body };
        cdp.call(response).await.ok().map(drop)
    }

    /// A page from the local network may reach it without asking, and must still. None for one that can't be given
    /// the permission, and so would not even load its own scripts.
    async fn keep_local_network_access(&self, origin: &Origin, request: &str) -> Option<()> {
        let is_local = self.until(SOURCE_KNOWN_WITHIN, |_| self.is_from_local_network(request)).await;
        if !is_local.unwrap_or(origin.is_loopback()) {
            return Some(());
        } else if !origin.is_secure() {
            return None;
        }
        for name in LOCAL_NETWORK_PERMISSIONS {
            let grant = SetPermission {
                permission: Permission { name },
                setting: "granted",
                origin: origin.to_string(),
                browser_context_id: self.context.id.clone(),
            };
            // A browser that does not know the permission does not ask for it either.
            self.context.browser.cdp.call(grant).await.ok();
        }
        Some(())
    }
}

#[derive(PartialEq)]
enum Kind {
    Html,
    OtherText,
}

impl Kind {
    /// None for a redirect, a download or a stream, whose end is not to be waited for.
    fn of(status: u16, headers: &[Header]) -> Option<Self> {
        let first_word = |name: &str| {
            let header = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(header.value.split(';').next()?.trim().to_ascii_lowercase())
        };
        let is_redirect = (300..400).contains(&status) && first_word("location").is_some();
        if is_redirect || first_word("content-disposition").is_some_and(|way| way == "attachment") {
            return None;
        }
        match first_word("content-type").as_deref() {
            None | Some("text/html") => Some(Self::Html),
            Some(other) => (other == "text/plain" || other.ends_with("xml") || other.ends_with("json"))
                .then_some(Self::OtherText),
        }
    }
}

/// Returns whether any has changed.
fn rewrite_headers(headers: &mut [Header]) -> bool {
    let mut has_changed = false;
    for header in headers.iter_mut().filter(|header| header.name.eq_ignore_ascii_case(csp::HEADER)) {
        let allowing = csp::allowing_wasm(&header.value);
        has_changed |= allowing != header.value;
        header.value = allowing;
    }
    has_changed
}
