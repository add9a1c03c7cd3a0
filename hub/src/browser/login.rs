//! Playwright's storage-state format: the cookies and local storage that keep someone signed in.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use vtable_tools::{Code, Result};

use super::cdp::commands::{self, PartitionKey};
use crate::Origin;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Login {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Storage>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    same_site: Option<String>,
    partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Storage {
    pub origin: String,
    #[serde(rename = "localStorage", default)]
    pub items: Vec<Item>,
    #[serde(rename = "indexedDB", default, skip_serializing)]
    pub databases: Vec<IgnoredAny>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    name: String,
    value: String,
}

impl Login {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let fault = |what: String| Code::BadFile.error(format!("is not a Playwright storage state: {what}."));
        // The parser's own message would quote the content.
        let login: Self = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|error| {
            let what = if error.is_data() {
                "a key is missing or of the wrong type"
            } else {
                "it is not whole JSON"
            };
            fault(format!("{what} at line {}, column {}", error.line(), error.column()))
        })?;
        match login.origins.iter().position(|storage| storage.origin.parse::<Origin>().is_err()) {
            Some(index) => Err(fault(format!("origin {} is no http or https origin", index + 1))),
            None => Ok(login),
        }
    }

    /// Whether a file is one, whoever wrote it and even if it is damaged further on.
    pub fn is_in(bytes: &[u8]) -> bool {
        const START_BYTES: usize = 256;
        #[derive(Deserialize)]
        #[expect(dead_code, reason = "only the shape matters")]
        struct Shape {
            cookies: Vec<IgnoredAny>,
            origins: Vec<IgnoredAny>,
        }
        let start: String =
            encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(START_BYTES)]).0.split_whitespace().collect();
        start.starts_with(r#"{"cookies":["#)
            || start.starts_with('{')
                && serde_json::from_str::<Shape>(&encoding_rs::UTF_8.decode(bytes).0).is_ok()
    }
}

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
