//! Converts cookies between the browser's form and that of a saved login.

use super::cdp::commands::{self, PartitionKey};
use crate::files::storage_state::Cookie;

impl From<commands::Cookie> for Cookie {
    fn from(cookie: commands::Cookie) -> Self {
        let commands::Cookie {
            name,
            value,
            domain,
            path,
            expires,
            http_only,
            secure,
            same_site,
            partition_key,
        } = cookie;
        Self {
            name,
            value,
            domain,
            path,
            expires: Some(expires),
            http_only,
            secure,
            // Playwright requires it, and this is what browsers assume.
            same_site: same_site.or_else(|| Some("Lax".into())),
            has_cross_site_ancestor: partition_key.as_ref().map(|key| key.has_cross_site_ancestor),
            partition_key: partition_key.map(|key| key.top_level_site),
        }
    }
}

impl From<Cookie> for commands::Cookie {
    fn from(cookie: Cookie) -> Self {
        let Cookie { name, value, domain, path, expires, http_only, secure, same_site, .. } = cookie;
        let has_cross_site_ancestor = cookie.has_cross_site_ancestor.unwrap_or(true);
        let partition_key = cookie
            .partition_key
            .map(|top_level_site| PartitionKey { top_level_site, has_cross_site_ancestor });
        Self {
            name,
            value,
            domain,
            path,
            expires: expires.unwrap_or(-1.0),
            http_only,
            secure,
            same_site,
            partition_key,
        }
    }
}
