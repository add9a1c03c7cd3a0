//! The options for running a hub, from its flags and from `config.toml`.

use std::env;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde::Deserialize;
use serde::de::IgnoredAny;
use vtable_client::{config, state};
use vtable_hub::Origin;

use super::guards::Guards;

#[derive(Args, Default, PartialEq)]
#[group(id = "serving")]
pub struct Options {
    /// Let pages from this origin attach, besides loopback ones and those of `allow`; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<Origin>,
    /// Serve this folder, with the bridge added to every HTML page
    #[arg(long = "static", value_name = "DIR")]
    pub site: Option<PathBuf>,
    /// The only folder in which tools read and write files [default: ~/.vtable-bridge/files]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Refuse every writing tool
    #[arg(long)]
    read_only: bool,
    /// Allow writing tools, whatever config.toml says
    #[arg(long, conflicts_with = "read_only")]
    no_read_only: bool,
    /// Append one line of JSON to this file for each writing call [default: $VTABLE_HUB_AUDIT_LOG, or none]
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,
    /// The Chrome, Chromium or Edge that browser_open starts [default: $CHROME_PATH, or the usual ones]
    #[arg(long, value_name = "PATH")]
    pub browser: Option<PathBuf>,
    /// Let the hub's browser load pages from this origin only; may be repeated [default: any]
    #[arg(long, value_name = "ORIGIN")]
    browser_origin: Vec<Origin>,
    /// Exit after this long without a tab or a call [default: never]
    #[arg(long, value_name = "SECONDS")]
    pub exit_when_idle: Option<NonZeroU32>,
}

/// An unknown key is an error, since it may be a misspelt guard.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    allow_origin: Vec<Origin>,
    r#static: Option<PathBuf>,
    out_dir: Option<PathBuf>,
    read_only: bool,
    audit_log: Option<PathBuf>,
    browser: Option<PathBuf>,
    browser_origin: Vec<Origin>,
    exit_when_idle: Option<NonZeroU32>,
    // `vtable_client::config` reads these.
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "port")]
    _port: IgnoredAny,
    #[serde(rename = "url")]
    _url: IgnoredAny,
    #[serde(rename = "token")]
    _token: IgnoredAny,
    #[serde(rename = "page_token")]
    _page_token: IgnoredAny,
}

impl Options {
    /// What `config.toml` says.
    pub fn configured() -> Result<Self> {
        let file: ConfigFile = config::read()?;
        let (home, folder) = (env::home_dir().context("there is no home folder")?, state::folder()?);
        // No shell has expanded these, and the hub's working folder depends on who started it.
        let resolve = |path: PathBuf| match path.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => folder.join(path),
        };
        let is_name = |program: &PathBuf| program.components().count() == 1;
        Ok(Self {
            allow_origin: file.allow_origin,
            site: file.r#static.map(resolve),
            out_dir: file.out_dir.map(resolve),
            read_only: file.read_only,
            no_read_only: false,
            audit_log: file.audit_log.map(resolve),
            browser: file.browser.map(|program| if is_name(&program) { program } else { resolve(program) }),
            browser_origin: file.browser_origin,
            exit_when_idle: file.exit_when_idle,
        })
    }

    pub fn guards(&self) -> Guards {
        Guards {
            read_only: (self.read_only || self.no_read_only).then_some(self.read_only),
            audit_log: self.audit_log.clone(),
            out_dir: self.out_dir.clone(),
            browser_origin: self.browser_origin.clone(),
        }
    }
}
