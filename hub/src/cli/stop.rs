//! `vtable-hub stop`. The guards are lifted here and not by the hub, so that the agent token alone can't lift them.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::time::{sleep, timeout};
use vtable_client::Client;

use super::guards::GuardRecord;

const EXITS_WITHIN: Duration = Duration::from_secs(15);
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub async fn run(client: &Client) -> Result<String> {
    let address = client.address();
    let pid = stop(client).await.map_err(|error| anyhow!(error.message))?;
    // A record that can't be read is removed all the same, as no hub starts while it is there.
    let lifted = GuardRecord::read(address).ok().flatten().and_then(|record| record.guards.describe());
    GuardRecord::remove(address)?;
    let outcome = match pid {
        Some(pid) => {
            let exit = async {
                while client.status().await.is_ok_and(|hub| hub.pid == pid) {
                    sleep(LOOK_EVERY).await;
                }
            };
            timeout(EXITS_WITHIN, exit).await.with_context(|| format!("process {pid} has not exited"))?;
            format!("Stopped the hub at {address} (process {pid}).")
        }
        None => format!("No hub is running at {address}."),
    };
    let lifted = lifted.map(|flags| {
        format!("\nThe next hub, which a shim may start at any time, will not have {flags} unless config.toml says so.")
    });
    Ok(outcome + &lifted.unwrap_or_default())
}

/// The hub's process id, if there is a hub.
async fn stop(client: &Client) -> vtable_tools::Result<Option<u32>> {
    if !client.finds_hub().await? {
        return Ok(None);
    }
    let pid = client.status().await?.pid;
    let refused = |error: vtable_tools::Error| {
        error
            .code
            .error(format!("The hub did not agree to stop; end process {pid} yourself. {}", error.message))
    };
    client.stop().await.map(|()| Some(pid)).map_err(refused)
}
