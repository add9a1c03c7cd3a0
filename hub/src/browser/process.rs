//! Finding, starting and ending a browser's process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, io};

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use vtable_tools::{Code, Result, clip};

use super::cdp::{Cdp, Events};

const PATH_VARIABLE: &str = "CHROME_PATH";
const EXIT_WITHIN: Duration = Duration::from_secs(5);
const USUAL_BROWSERS: [&str; 13] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];
const FLAGS: [&str; 14] = [
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    // No background requests, and nothing asks for the user's key ring.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--password-store=basic",
    "--use-mock-keychain",
    // A tab behind another runs at full speed, and a page that was left is gone.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-back-forward-cache",
    // Containers give /dev/shm 64 MB, which a large page outgrows.
    "--disable-dev-shm-usage",
];

pub struct Process {
    child: Child,
    job: system::Job,
    profile: TempDir,
    /// The last line of its standard error.
    last_stderr: watch::Receiver<String>,
}

/// Whether a browser's window would have somewhere to appear.
pub fn has_screen() -> bool {
    !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| env::var_os(name).is_some_and(|set| !set.is_empty()))
}

fn find(chosen: Option<&Path>) -> Result<PathBuf> {
    let chosen = chosen.map(PathBuf::from).or_else(|| env::var_os(PATH_VARIABLE).map(PathBuf::from));
    match chosen.filter(|path| !path.as_os_str().is_empty()) {
        Some(path) => which::which(&path).map_err(|_| {
            let path = path.display();
            Code::NotFound.error(format!(
                "The hub's --browser or {PATH_VARIABLE} is {path}, which is no program. {INSTALL_HINT}"
            ))
        }),
        None => (USUAL_BROWSERS.into_iter().find_map(|name| which::which(name).ok())).ok_or_else(|| {
            Code::NotFound.error(format!("No Chrome, Chromium or Edge was found. {INSTALL_HINT}"))
        }),
    }
}

const INSTALL_HINT: &str = "Install one (https://www.google.com/chrome, or `sudo apt-get install chromium`), or start the hub \
                   with --browser PATH. The other tools need none.";

impl Process {
    pub async fn start(chosen: Option<&Path>, headless: bool) -> Result<(Self, Cdp, Events)> {
        let program = find(chosen)?;
        let failed =
            |cause| Code::Unsupported.error(format!("{} could not be started: {cause}.", program.display()));
        let profile = tempfile::Builder::new().prefix("vtable-browser-").tempdir().map_err(failed)?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        let mut command = system::command(&program, profile.path());
        command.args(FLAGS).arg(profile_flag).args(headless.then_some("--headless")).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(failed)?;
        let job = system::Job::holding(&child).map_err(failed)?;
        let mut lines = BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n');
        let (last_line, last_stderr) = watch::channel(String::new());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_segment().await {
                // The lines after that one are only its consequences.
                if !last_line.borrow().contains(super::display::FAILURE_LOG) {
                    last_line.send_replace(String::from_utf8_lossy(&line).into());
                }
            }
        });
        let (cdp, events) = system::connect(&mut child, profile.path()).await?;
        Ok((Self { child, job, profile, last_stderr }, cdp, events))
    }

    /// Waits for a browser that was told to close, kills it if it does not, and removes its profile. Returns the last
    /// line of its standard error.
    pub async fn end(mut self) -> String {
        if timeout(EXIT_WITHIN, self.child.wait()).await.is_err() {
            system::kill(&mut self.child);
            let _ = self.child.wait().await;
        }
        self.job.close();
        let _ = tokio::task::spawn_blocking(|| self.profile.close()).await;
        clip(&self.last_stderr.borrow(), 400).into()
    }
}

#[cfg(unix)]
mod system {
    use rustix::process::{Pid, Signal, geteuid, kill_process_group};

    use super::*;

    /// The browser reads commands from descriptor 3, answers on 4, and exits when 3 is closed, as it is however the
    /// hub ends. No port is opened that another user could reach. The shell stays to remove the profile, again if a
    /// helper process was still writing to it.
    const WRAPPER: &str = r#"exec 3<&0 4>&1 </dev/null >/dev/null; "$@" & exec 3<&- 4>&-; wait; rm -rf "$0" || { sleep 1; rm -rf "$0"; }"#;

    /// The pipe and the process group do here what a job object does on Windows.
    pub struct Job;

    impl Job {
        pub fn holding(_browser: &Child) -> io::Result<Self> {
            Ok(Self)
        }

        pub fn close(self) {}
    }

    pub fn command(program: &Path, profile: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WRAPPER]).args([profile, program]).arg("--remote-debugging-pipe");
        // Chromium's sandbox does not start for root.
        command.args(geteuid().is_root().then_some("--no-sandbox"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        command
    }

    pub async fn connect(child: &mut Child, _profile: &Path) -> Result<(Cdp, Events)> {
        let (from, to) = child.stdout.take().zip(child.stdin.take()).expect("they are piped");
        Ok(crate::browser::cdp::transport::over_pipe(from, to))
    }

    pub fn kill(child: &mut Child) {
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        group.map(|group| kill_process_group(group, Signal::KILL));
    }
}

#[cfg(windows)]
mod system {
    use win32job::ExtendedLimitInfo;

    use super::*;
    use crate::browser::cdp::transport::Endpoint;

    /// Windows kills the browser and all that it has started when this handle is closed, as it is however the hub ends.
    pub struct Job(win32job::Job);

    impl Job {
        pub fn holding(browser: &Child) -> io::Result<Self> {
            let job =
                win32job::Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            job.assign_process(browser.raw_handle().expect("it has not been waited for") as isize)?;
            Ok(Self(job))
        }

        /// A helper process that stayed would keep the profile's files from being removed.
        pub fn close(self) {
            drop(self.0);
        }
    }

    pub fn command(program: &Path, _profile: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .arg("--remote-debugging-port=0")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .kill_on_drop(true);
        command
    }

    pub async fn connect(child: &mut Child, profile: &Path) -> Result<(Cdp, Events)> {
        while matches!(child.try_wait(), Ok(None)) {
            let announced =
                tokio::fs::read_to_string(profile.join("DevToolsActivePort")).await.unwrap_or_default();
            if let Some((port, path)) = announced.split_once('\n') {
                return Endpoint::parse(&format!("ws://127.0.0.1:{}{}", port.trim(), path.trim()))?
                    .connect()
                    .await;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Err(Code::Unsupported.error("The browser exited as soon as it was started."))
    }

    pub fn kill(child: &mut Child) {
        let _ = child.start_kill();
    }
}
