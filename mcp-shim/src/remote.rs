//! The hub as another process, started when it is missing.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{env, io};

use tokio::process::{Child, Command};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep};
use vtable_client::api::{Caller, HUB_NAME, Stage};
use vtable_client::config::{self, Shared};
use vtable_client::{AUTOSTART_VARIABLE, Client};
use vtable_tools::wire::{Arguments, ResultJson};
use vtable_tools::{Code, Result};

use crate::{Backend, detach};

const START_WITHIN: Duration = Duration::from_secs(10);
const DEFAULT_IDLE_SECONDS: u32 = 8 * 60 * 60;
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Forwards calls to the hub, and starts one when there is none.
pub struct RemoteHub {
    client: Client,
    idle_seconds: Option<u32>,
    /// Keeps this shim to one attempt at a time. Between shims the port decides: one hub binds it, and the
    /// others exit.
    starting: Mutex<()>,
}

impl RemoteHub {
    /// A hub started from here exits after `idle_seconds` without a tab or a call, or else as `config.toml` says.
    pub fn new(client: Client, idle_seconds: Option<u32>) -> Self {
        Self { client, idle_seconds, starting: Mutex::default() }
    }

    /// Returns when a hub answers.
    pub async fn ensure_running(&self) -> Result<()> {
        let _only_attempt = self.starting.lock().await;
        if self.client.finds_hub().await? {
            return Ok(());
        }
        let mut hub = self.spawn().map_err(|cause| {
            Code::NoHub.error(format!(
                "No hub is running, and {HUB_NAME} could not be started: {cause}. Install it beside vtable-shim \
                 or on PATH."
            ))
        })?;
        let deadline = Instant::now() + START_WITHIN;
        loop {
            // Asked first: a hub that lost the port to another has exited only after that one began to listen.
            let is_starting = matches!(hub.try_wait(), Ok(None)) && Instant::now() < deadline;
            if self.client.finds_hub().await? {
                return Ok(());
            }
            if !is_starting {
                let port = self.client.address().port;
                let cause = cause_of_exit(hub).await.map(|cause| format!(": {cause}")).unwrap_or_default();
                return Err(Code::NoHub.error(format!(
                    "The hub did not start{cause}. Tell the user, who can mend that and run: {HUB_NAME} --port {port}"
                )));
            }
            sleep(LOOK_EVERY).await;
        }
    }

    /// The hub shares no stream, folder or process group with the shim, because it outlives it. It finds the
    /// token as the shim did, in the environment or the home folder, so none appears among its arguments.
    fn spawn(&self) -> io::Result<Child> {
        let configured = || config::read::<Shared>().ok()?.exit_when_idle;
        let idle_seconds = self.idle_seconds.or_else(configured).unwrap_or(DEFAULT_IDLE_SECONDS);
        let mut command = Command::new(hub_program()?);
        command
            .arg(format!("--port={}", self.client.address().port))
            .arg(format!("--exit-when-idle={idle_seconds}"))
            .env(AUTOSTART_VARIABLE, "1")
            .current_dir(vtable_client::state::create_folder()?)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            // Closed once the hub answers, which then drops its log.
            .stderr(Stdio::piped());
        detach::spawn(&mut command)
    }
}

impl Backend for RemoteHub {
    async fn call(
        &self,
        tool: &str,
        args: &Arguments,
        caller: &Caller,
        stage: Option<&watch::Sender<Stage>>,
    ) -> Result<ResultJson> {
        match self.client.call_reporting(tool, args, caller, stage).await {
            // The client gives this code only for a call that changed nothing.
            Err(error) if error.code == Code::NoHub => {
                self.ensure_running().await?;
                self.client.call_reporting(tool, args, caller, stage).await
            }
            outcome => outcome,
        }
    }

    async fn bridge_script(&self) -> Result<String> {
        self.ensure_running().await?;
        self.client.bridge_script().await
    }
}

/// What a hub that has exited gave as its error.
async fn cause_of_exit(mut hub: Child) -> Option<String> {
    hub.try_wait().ok()??;
    let log = hub.wait_with_output().await.ok()?.stderr;
    Some(String::from_utf8_lossy(&log).split_once("error: ")?.1.trim().to_owned())
}

/// The hub beside this program, which is of the same build, or else the one on PATH.
fn hub_program() -> io::Result<PathBuf> {
    let beside = env::current_exe()?.with_file_name(HUB_NAME).with_extension(env::consts::EXE_EXTENSION);
    Ok(if beside.is_file() { beside } else { HUB_NAME.into() })
}
