//! Starting the hub.

use std::env;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::OptionFuture;
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use vtable_client::api::HUB_NAME;
use vtable_client::{AUTOSTART_VARIABLE, Address, state};
use vtable_hub::{AuditLog, BrowserSettings, Exit, Folder, HubPage, Settings, Site, VERSION, snippets};

use super::guards::{GuardRecord, Guards, how_to_lift};
use super::options::Options;
use super::{Target, print};

pub async fn run(target: Target, options: Options) -> Result<()> {
    // A log line that can't be written, as when the terminal has gone, is no reason to stop.
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    // rmcp writes several lines for each request, and warns of each cancellation.
    log.finish().with(Targets::new().with_default(Level::INFO).with_target("rmcp", Level::ERROR)).init();
    let (configured, wanted) = (Options::configured()?, target.address()?);
    let inherited = inherited_guards(wanted)?;
    let notice = inherited.describe().map(|flags| {
        format!("this hub keeps {flags} from the last one on its port; {}", how_to_lift(wanted))
    });
    let given = options.guards().or(inherited).or(Guards::of_environment());
    let settings = settings(&target, given.clone().or(configured.guards()), options, configured);
    let settings = match &notice {
        Some(notice) => settings.context(notice.clone())?,
        None => settings?,
    };
    let listener = bind(&target).await?;
    let hub_page = HubPage::bind().await.context("can't listen for the hub's own page")?;
    let address = Address { port: listener.local_addr()?.port() };
    let mut record = GuardRecord::new(given)?;
    record.write(address)?;
    notice.inspect(|notice| tracing::warn!("Unless a flag overrides it, {notice}"));
    if let Err(error) = vtable_hub::extension::update(address, &settings.agent_token) {
        tracing::warn!("The browser extension could not be updated: {error}");
    }
    // Listened for before the hub says that it is ready.
    let signal = (!record.is_empty()).then(vtable_shim::stop_signal).transpose()?;
    let next_step = match settings.site {
        Some(_) => format!("Open {}", snippets::site_link(address, &settings.page_token)),
        None => format!("To attach a page, run: {HUB_NAME} snippet --port {}", address.port),
    };
    print(&format!(
        "{HUB_NAME} {VERSION} is listening on {address}\n{next_step}\nThe hub's page: {}",
        hub_page.link()
    ))?;
    let has_exited = tokio::select! {
        // After a request to stop, `vtable-hub stop` removes the record.
        exit = vtable_hub::serve(&listener, hub_page, settings) => exit? == Exit::Idle,
        Some(()) = OptionFuture::from(signal) => true,
    };
    record.has_exited = has_exited;
    if has_exited { record.write(address) } else { Ok(()) }
}

/// A person who ends a hub and starts another has chosen its options. In no other case has anyone.
fn inherited_guards(address: Address) -> Result<Guards> {
    let is_kept = |last: &GuardRecord| !last.has_exited || env::var_os(AUTOSTART_VARIABLE).is_some();
    Ok(GuardRecord::read(address)?.filter(is_kept).map(|last| last.guards).unwrap_or_default())
}

/// `reachable` are the folders that tools or pages can read.
pub fn open_audit_log(path: &Path, reachable: &[&Path]) -> Result<AuditLog> {
    AuditLog::create(path, reachable)
        .with_context(|| format!("can't use {} as the audit log", path.display()))
}

fn settings(target: &Target, guards: Guards, flags: Options, configured: Options) -> Result<Settings> {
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
    let out_dir = guards.out_dir.unwrap_or_else(|| state.join("files"));
    let folder =
        Folder::create(&out_dir).with_context(|| format!("can't use {} as --out-dir", out_dir.display()))?;
    let root = flags.site.or(configured.site);
    let site = root.as_deref().map(|root| {
        Site::new(root, &[&state, &out_dir]).with_context(|| format!("can't serve {}", root.display()))
    });
    let reachable: Vec<_> = root.as_deref().into_iter().chain([&*out_dir]).collect();
    let idle_seconds = flags.exit_when_idle.or(configured.exit_when_idle);
    Ok(Settings {
        agent_token,
        page_token,
        allowed_origins: if flags.allow_origin.is_empty() {
            configured.allow_origin
        } else {
            flags.allow_origin
        },
        site: site.transpose()?,
        folder,
        browser: BrowserSettings {
            program: flags.browser.or(configured.browser),
            origins: guards.browser_origin,
        },
        read_only: guards.read_only == Some(true),
        exit_when_idle: idle_seconds.map(|seconds| Duration::from_secs(seconds.get().into())),
        audit_log: guards.audit_log.map(|path| open_audit_log(&path, &reachable)).transpose()?,
    })
}

async fn bind(target: &Target) -> Result<TcpListener> {
    let address = target.address()?;
    match TcpListener::bind(address.socket()).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            // Most often it is a hub that a shim started, which the user has never seen.
            let holder = match target.client()?.status().await {
                Ok(hub) => format!("another {HUB_NAME} (process {})", hub.pid),
                Err(_) => "another program".to_owned(),
            };
            bail!("port {} is in use by {holder}; stop it, or choose another port with --port", address.port)
        }
        bound => bound.with_context(|| format!("can't listen on {}", address.socket())),
    }
}
