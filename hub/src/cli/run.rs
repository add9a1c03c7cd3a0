//! `vtable-hub run`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use clap::Args;
use vtable_client::Token;
use vtable_hub::runner::{self, Plan, Report, Run, StepReport, Verdict};
use vtable_hub::{BrowserSettings, Folder, Settings};

use super::serve::open_audit_log;
use super::{options, print};

const STEP_FAILED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

#[derive(Args)]
pub struct Options {
    /// The replay file
    file: PathBuf,
    /// The address to open [default: the file's]
    #[arg(value_name = "URL")]
    address: Option<String>,
    /// Write a JUnit XML report here
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// The only folder in which steps read and write files [default: that of FILE]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub async fn run(options: Options) -> ExitCode {
    let report = play(&options)
        .await
        .unwrap_or_else(|error| Report::not_run(options.file.display().to_string(), format!("{error:#}")));
    let [passed, failed, skipped] = report.counts();
    match &report.setup_error {
        Some(setup_error) => eprintln!("error: {setup_error}"),
        None => say(&format!("{passed} passed, {failed} failed, {skipped} skipped in {:.1?}", report.time())),
    }
    // Also when nothing ran, or CI would show the report of the run before.
    if let Some(Err(error)) = options.junit.map(|path| write_junit(&path, &report)) {
        eprintln!("error: {error:#}");
        return COULD_NOT_RUN.into();
    }
    match (report.setup_error, failed) {
        (Some(_), _) => COULD_NOT_RUN.into(),
        (None, 0) => ExitCode::SUCCESS,
        (None, _) => STEP_FAILED.into(),
    }
}

async fn play(Options { file, address, headed, out_dir, .. }: &Options) -> Result<Report> {
    let bytes = fs::read(file).with_context(|| format!("can't read {}", file.display()))?;
    let plan = Plan::read(&bytes, address.as_deref(), |name| env::var(name).ok())
        .with_context(|| format!("can't run {}", file.display()))?;
    let out_dir = out_dir.as_deref().unwrap_or_else(|| folder_of(file));
    let folder =
        Folder::create(out_dir).with_context(|| format!("can't use {} for files", out_dir.display()))?;
    let configured = options::Options::configured()?;
    let guards = configured.guards();
    let settings = Settings {
        // Nothing listens, so nobody has to know these.
        agent_token: Token::generate()?,
        page_token: Token::generate()?,
        allowed_origins: Vec::new(),
        site: None,
        folder,
        browser: BrowserSettings { program: configured.browser, origins: guards.browser_origin },
        read_only: guards.read_only == Some(true),
        exit_when_idle: None,
        audit_log: guards.audit_log.map(|path| open_audit_log(&path, &[out_dir])).transpose()?,
    };
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let failure_picture = format!("{}.failure.png", stem.trim_end_matches(".replay").trim_start_matches('.'));
    let run = Run { settings, headed: *headed, failure_picture };
    let progress = |step: &StepReport| say(&lines(step, plan.step_count()));
    Ok(runner::run(&plan, run, progress).await)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn write_junit(path: &Path, report: &Report) -> Result<()> {
    fs::create_dir_all(folder_of(path))
        .and_then(|()| fs::write(path, report.to_junit()))
        .with_context(|| format!("can't write the report to {}", path.display()))
}

fn lines(StepReport { number, title, time, verdict }: &StepReport, count: usize) -> String {
    let step = format!("{number}/{count} {title}");
    match verdict {
        Verdict::Passed => format!("ok   {step} ({} ms)", time.as_millis()),
        Verdict::Skipped => format!("skip {step}"),
        Verdict::Failed { message, screenshot } => {
            let screenshot = screenshot.clone().unwrap_or_else(|why| format!("none ({why})"));
            format!("FAIL {step}\n{message}\nscreenshot: {screenshot}").replace('\n', "\n     ")
        }
    }
}

/// A reader that has gone is no reason to stop a run half way.
fn say(text: &str) {
    print(text).ok();
}
