//! `vtable-hub status`.

use anyhow::{Result, anyhow};
use vtable_client::Client;
use vtable_client::api::{HUB_NAME, Session, Status};
use vtable_tools::wire::Role;

pub async fn report(client: &Client) -> Result<String> {
    let Status { version, pid, read_only, allowed_origins, sessions, hub_page, audit_log, .. } =
        client.status().await.map_err(|error| anyhow!(error.message))?;
    let mode = if read_only { ", read-only" } else { "" };
    let origins: String = allowed_origins.iter().map(|origin| format!(", {origin}")).collect();
    let audit_log = audit_log.map(|path| format!("\nAudit log: {path}")).unwrap_or_default();
    let hub_page = hub_page.map(|link| format!("\nThe hub's page: {link}")).unwrap_or_default();
    let mut paragraphs = vec![format!(
        "{HUB_NAME} {version} at {} (process {pid}{mode})\nAllowed origins: loopback{origins}{audit_log}{hub_page}",
        client.address()
    )];
    paragraphs.extend(sessions.tabs.iter().map(describe));
    paragraphs.extend(sessions.note);
    Ok(paragraphs.join("\n\n"))
}

fn describe(session: &Session) -> String {
    let Session { tab, role, title, url, runtimes, responsive, mode, paused, parent, frame, .. } = session;
    let mode = format!("{}{}", mode.name(), if *paused { ", paused by the user" } else { "" });
    let role = match role {
        Role::Primary => "primary",
        Role::Observer => "observer",
    };
    let health = if *responsive { "" } else { ", not responding" };
    let runtimes = if runtimes.is_empty() { "none".to_owned() } else { runtimes.join(", ") };
    let place =
        parent.as_ref().zip(frame.as_ref()).map(|(parent, frame)| format!(", frame {frame} of {parent}"));
    let place = place.unwrap_or_default();
    format!(
        "Tab {tab} ({role}{place}{health})\n  title     {title}\n  url       {url}\n  runtimes  {runtimes}\n  mode      {mode}"
    )
}
