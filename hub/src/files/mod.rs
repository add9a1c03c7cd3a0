//! The files that calls name. `folder` decides what a path may reach; `read` and `write` turn bytes into tables
//! and back, free of I/O; this module runs them off the async thread.

mod folder;
mod formula;
mod inputs;
mod read;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use vtable_tools::files::{FileArguments, OutputSummary};
use vtable_tools::{Code, Result, TabId};

pub use self::folder::Folder;
use self::folder::SafePath;
pub use self::inputs::Inputs;
use crate::limits::{FILE_TIME, MAX_FILE_JOBS, MAX_INPUT_FILES};
use crate::tabs::Answer;

pub struct Files {
    folder: Folder,
    read_only: bool,
    jobs: Arc<Semaphore>,
}

/// Where a call's output is to go.
#[derive(Clone)]
pub struct Target {
    path: SafePath,
    format: write::Format,
    overwrite: bool,
}

#[derive(Deserialize)]
struct Reported {
    tab: TabId,
    #[serde(flatten)]
    summary: OutputSummary,
}

/// The result of a call that saved a file.
#[derive(Serialize)]
pub struct Saved {
    tab: TabId,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    full_path: Option<String>,
    rows: usize,
    warnings: Vec<String>,
}

impl Files {
    pub fn new(folder: Folder, read_only: bool) -> Self {
        Self { folder, read_only, jobs: Arc::new(Semaphore::new(MAX_FILE_JOBS)) }
    }

    /// Checks the path that the call is to write, if it has one.
    pub async fn target(&self, arguments: &FileArguments) -> Result<Option<Target>> {
        let Some(path) = &arguments.output else { return Ok(None) };
        let path = self.folder.path(path)?;
        let format = path.format(write::FORMATS)?;
        let (folder, checked) = (self.folder.clone(), path.clone());
        match blocking(move || folder.holds(&checked)).await? {
            true if self.read_only => Err(Code::Denied.error(format!(
                "{path} exists, and a hub started with --read-only replaces no file. Choose another path."
            ))),
            true if !arguments.overwrite => Err(path.taken()),
            _ => Ok(Some(Target { path, format, overwrite: arguments.overwrite && !self.read_only })),
        }
    }

    /// Reads the files that the call names.
    pub async fn read(&self, arguments: &FileArguments) -> Result<Inputs> {
        if arguments.inputs.is_empty() {
            return Ok(Inputs::default());
        }
        if arguments.inputs.len() > MAX_INPUT_FILES {
            return Err(Code::TooLarge.error(format!("A call may read at most {MAX_INPUT_FILES} files.")));
        }
        let encoding = read::encoding(arguments.encoding.as_deref())?;
        let (folder, names) = (self.folder.clone(), arguments.inputs.clone());
        self.heavy(move || {
            let mut inputs = Inputs::default();
            for name in &names {
                let (path, sheet) = read::split_sheet(name);
                let path = folder.path(path)?;
                let format = path.format(read::FORMATS)?;
                let table = read::table(&folder.read(&path)?, format, encoding, sheet);
                inputs.add(table.map_err(|error| error.code.error(format!("{path} {}", error.message)))?)?;
            }
            Ok(inputs)
        })
        .await
    }

    /// Writes what the page sent. The disk is not touched until the whole content is ready, so a call that
    /// fails, runs out of time or is withdrawn before then leaves nothing behind.
    pub async fn save(&self, target: Target, answer: Answer) -> Result<Saved> {
        let Target { path, format, overwrite } = target;
        let Reported { tab, summary: OutputSummary { rows, mut warnings } } =
            serde_json::from_str(answer.result.get()).map_err(write::garbled)?;
        let file = self.heavy(move || write::table(&answer.output, rows, format)).await?;
        warnings.extend(file.warnings);
        let full_path = Some(self.folder.full_path(&path));
        let saved = Saved { tab, path: path.as_str().into(), full_path, rows, warnings };
        let folder = self.folder.clone();
        blocking(move || folder.write(&path, &file.bytes, overwrite)).await?;
        Ok(saved)
    }

    /// Work that has been given up runs to its end, which the limits on files keep near, and holds its place.
    async fn heavy<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let run = async {
            let place = self.jobs.clone().acquire_owned().await;
            blocking(move || {
                let _place = place;
                work()
            })
            .await
        };
        timeout(FILE_TIME, run).await.unwrap_or_else(|_| {
            Err(Code::Timeout.error(format!(
                "The hub did not finish with the file within {FILE_TIME:?}. Nothing was changed. Use fewer rows, \
                 or .csv, which is the quickest."
            )))
        })
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    // A parser may panic on a damaged file.
    let crashed = |_| Code::BadFile.error("The hub failed on the content of the file. Nothing was changed.");
    spawn_blocking(work).await.map_err(crashed)?
}

impl Saved {
    /// The file is written by now, so a result that is too long is shortened rather than refused.
    pub fn within(mut self, max_bytes: usize) -> Self {
        let fits = |saved: &Self| serde_json::to_vec(saved).is_ok_and(|json| json.len() <= max_bytes);
        if !fits(&self) {
            self.full_path = None;
        }
        let all = self.warnings.len();
        for kept in (0..all).rev() {
            if fits(&self) {
                break;
            }
            self.warnings.truncate(kept);
            self.warnings.push(format!("{} more did not fit in max_bytes.", all - kept));
        }
        self
    }
}
