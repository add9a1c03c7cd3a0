//! Starting the hub.

use std::env;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use vtable_client::api::HUB_NAME;
use vtable_client::{Address, state};
use vtable_hub::{AuditLog, BrowserSettings, Folder, HubPage, Origin, Settings, Site, VERSION, snippets};

use super::{Target, print};

/// Not read by clap, for which it would count as an option given to every command.
const AUDIT_LOG_VARIABLE: &str = "VTABLE_HUB_AUDIT_LOG";

#[derive(Args, Default, PartialEq)]
#[group(id = "serving")]
pub struct Options {
    /// Let pages from this origin attach, besides those from loopback ones; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<Origin>,
    /// Serve this folder, with the bridge added to every HTML page
    #[arg(long = "static", value_name = "DIR")]
    site: Option<PathBuf>,
    /// The only folder in which tools read and write files [default: ~/.vtable-bridge/files]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Refuse every writing tool
    #[arg(long)]
    read_only: bool,
    /// Append one line of JSON to this file for each writing call [default: $VTABLE_HUB_AUDIT_LOG, or none]
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,
    /// The Chrome, Chromium or Edge that browser_open starts [default: $CHROME_PATH, or the usual ones]
    #[arg(long, value_name = "PATH")]
    browser: Option<PathBuf>,
    /// Let the hub's browser load pages from this origin only; may be repeated [default: any]
    #[arg(long, value_name = "ORIGIN")]
    browser_origin: Vec<Origin>,
    /// Exit after this long without a tab or a call [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    exit_when_idle: Option<u32>,
}

pub async fn run(target: Target, options: Options) -> Result<()> {
    // A log line that can't be written, as when the terminal has gone, is no reason to stop.
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    // rmcp writes several lines for each request, and warns of each cancellation.
    log.finish().with(Targets::new().with_default(Level::INFO).with_target("rmcp", Level::ERROR)).init();
    let settings = settings(&target, options)?;
    let listener = bind(&target).await?;
    let hub_page = HubPage::bind().await.context("can't listen for the hub's own page")?;
    let address = Address { port: listener.local_addr()?.port() };
    let next_step = match settings.site {
        Some(_) => format!("Open {}", snippets::site_link(address, &settings.page_token)),
        None => format!("To attach a page, run: {HUB_NAME} snippet --port {}", address.port),
    };
    print(&format!(
        "{HUB_NAME} {VERSION} is listening on {address}\n{next_step}\nThe hub's page: {}",
        hub_page.link()
    ))?;
    Ok(vtable_hub::serve(listener, hub_page, settings).await?)
}

fn settings(target: &Target, options: Options) -> Result<Settings> {
    let agent_token = target.token.clone().map_or_else(state::agent_token, Ok)?;
    let page_token = target.page_token.clone().map_or_else(state::page_token, Ok)?;
    ensure!(
        !agent_token.matches(page_token.reveal()),
        "the agent token and the page token must differ, because any script in a page can read the page token"
    );
    if agent_token.is_guessable() || page_token.is_guessable() {
        tracing::warn!("A token this short can be guessed; leave it out to get a random one");
    }
    let state = state::create_folder()?;
    let out_dir = options.out_dir.unwrap_or_else(|| state.join("files"));
    let folder =
        Folder::create(&out_dir).with_context(|| format!("can't use {} as --out-dir", out_dir.display()))?;
    let from_variable = env::var_os(AUDIT_LOG_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let site = options.site.as_deref().map(|root| {
        Site::new(root, &[&state, &out_dir]).with_context(|| format!("can't serve {}", root.display()))
    });
    let audit_log = options.audit_log.or(from_variable).map(|path| {
        let reachable: Vec<_> = options.site.as_deref().into_iter().chain([&*out_dir]).collect();
        AuditLog::create(&path, &reachable)
            .with_context(|| format!("can't use {} as the audit log", path.display()))
    });
    Ok(Settings {
        agent_token,
        page_token,
        allowed_origins: options.allow_origin,
        site: site.transpose()?,
        folder,
        browser: BrowserSettings { program: options.browser, origins: options.browser_origin },
        read_only: options.read_only,
        exit_when_idle: options.exit_when_idle.map(|seconds| Duration::from_secs(seconds.into())),
        audit_log: audit_log.transpose()?,
    })
}

async fn bind(target: &Target) -> Result<TcpListener> {
    let address = target.address();
    match TcpListener::bind(address.socket()).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            // Most often it is a hub that a shim started, which the user has never seen.
            let holder = match target.client().status().await {
                Ok(hub) => format!("another {HUB_NAME} (process {})", hub.pid),
                Err(_) => "another program".to_owned(),
            };
            bail!("port {} is in use by {holder}; stop it, or choose another port with --port", address.port)
        }
        bound => bound.with_context(|| format!("can't listen on {}", address.socket())),
    }
}
