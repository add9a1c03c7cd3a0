//! `vtable-hub allow`.

use anyhow::{Result, bail, ensure};
use clap::Args;
use vtable_client::api::HUB_NAME;
use vtable_client::{Client, config};
use vtable_hub::{Origin, allowlist};
use vtable_tools::Code;

use super::options;

#[derive(Args)]
pub struct Options {
    /// Such as https://erp.example.com [default: list those that are allowed]
    origin: Option<Origin>,
    /// Take it off the list, and disconnect its tabs
    #[arg(long, requires = "origin")]
    remove: bool,
}

pub async fn run(Options { origin, remove }: Options, client: &Client) -> Result<String> {
    match origin {
        None => list(client).await,
        Some(origin) if origin.is_loopback() => {
            ensure!(!remove, "{origin} is on this computer, and such origins are always allowed");
            Ok(format!("{origin} is on this computer, and so is always allowed."))
        }
        Some(origin) if remove => disallow(&origin, client).await,
        Some(origin) => allow(&origin, client).await,
    }
}

async fn allow(origin: &Origin, client: &Client) -> Result<String> {
    let already = if allowlist::store(origin, true)? { "" } else { " already" };
    if allowed_by_hub(client).await.is_some_and(|origins| !origins.contains(origin)) {
        bail!(
            "{origin} is stored, but the hub at {} does not follow the list: it is older, or has another home folder. \
             Run `{}`, and start it again",
            client.address(),
            stop_command(client)
        );
    }
    Ok(format!("Pages from {origin} may attach{already}. One that was refused connects by itself."))
}

async fn disallow(origin: &Origin, client: &Client) -> Result<String> {
    let was_stored = allowlist::store(origin, false)?;
    let (running, stop) = (allowed_by_hub(client).await.unwrap_or_default(), stop_command(client));
    if configured()?.contains(origin) {
        let path = config::path()?;
        bail!(
            "allow_origin in {} still allows {origin}; take it out there, and run `{stop}`",
            path.display()
        );
    }
    ensure!(
        !running.contains(origin),
        "the running hub still allows {origin}, since it was started with it; run `{stop}`, and start it without"
    );
    Ok(match was_stored {
        true => format!("Pages from {origin} may no longer attach, and its tabs are disconnected."),
        false => format!("{origin} was not allowed. `{HUB_NAME} allow` lists the origins that are."),
    })
}

/// One origin a line. Those that `--remove` can't remove say where they come from.
async fn list(client: &Client) -> Result<String> {
    let (stored, configured) = (allowlist::stored()?, configured()?);
    let running = allowed_by_hub(client).await.unwrap_or_default();
    let of_flags = running.iter().filter(|origin| !stored.contains(origin) && !configured.contains(origin));
    let lines: Vec<_> = (stored.iter().map(Origin::to_string))
        .chain(configured.iter().map(|origin| format!("{origin} (config.toml)")))
        .chain(of_flags.map(|origin| format!("{origin} (until the running hub stops)")))
        .collect();
    Ok(if lines.is_empty() { "Only pages from this computer may attach.".into() } else { lines.join("\n") })
}

fn configured() -> Result<Vec<Origin>> {
    Ok(options::Options::configured()?.allow_origin)
}

/// None if no hub tells. Asking makes the hub read the list again.
async fn allowed_by_hub(client: &Client) -> Option<Vec<Origin>> {
    match client.status().await {
        Ok(hub) => Some(hub.allowed_origins.iter().filter_map(|origin| origin.parse().ok()).collect()),
        Err(error) if error.code == Code::NoHub => None,
        Err(error) => {
            eprintln!("note: the running hub could not be asked what it allows. {}", error.message);
            None
        }
    }
}

fn stop_command(client: &Client) -> String {
    format!("{HUB_NAME} stop --port {}", client.address().port)
}
