//! Playwright's storage-state format: the cookies and local storage that keep someone signed in.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use vtable_tools::{Code, Result};

use crate::origin::Origin;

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
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    pub same_site: Option<String>,
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    pub has_cross_site_ancestor: Option<bool>,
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
