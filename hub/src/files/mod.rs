//! The files that calls name. `folder` decides what a path may reach; `read` and `write` turn bytes into tables
//! and back, `docx` into documents and `workbook` into workbooks, free of I/O; this module runs them off the async
//! thread.

mod archive;
mod color;
mod docx;
mod folder;
mod formula;
mod image;
mod inputs;
mod login;
#[cfg(test)]
mod malformed;
mod output;
mod read;
mod replay;
pub mod storage_state;
mod workbook;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use vtable_tools::files::{FileArguments, OutputSummary};
use vtable_tools::limits::{MAX_FILE_BYTES, MAX_RAW_BYTES};
use vtable_tools::{Code, Error, Partial, Result, TabId};

pub use self::folder::Folder;
use self::folder::SafePath;
pub use self::inputs::Inputs;
use crate::limits::{FILE_TIME, MAX_FILE_JOBS, MAX_INPUT_FILES};

pub struct Files {
    folder: Folder,
    read_only: bool,
    jobs: Arc<Semaphore>,
}

/// Where a call's output is to go.
#[derive(Clone)]
pub struct Target<Format = output::Format> {
    path: SafePath,
    format: Format,
    overwrite: bool,
}

#[derive(Deserialize)]
struct Reported {
    #[serde(default)]
    partial: Vec<Partial>,
    tab: TabId,
    #[serde(flatten)]
    summary: OutputSummary,
}

/// The result of a call that saved a file.
#[derive(Serialize)]
pub struct Saved {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    partial: Vec<Partial>,
    tab: TabId,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    full_path: Option<String>,
    #[serde(flatten)]
    extent: output::Extent,
    warnings: Vec<String>,
}

impl Files {
    pub fn new(folder: Folder, read_only: bool) -> Self {
        Self { folder, read_only, jobs: Arc::new(Semaphore::new(MAX_FILE_JOBS)) }
    }

    /// Checks the path at which the call is to save what the page sends, if it has one.
    pub async fn target(&self, arguments: &FileArguments) -> Result<Option<Target>> {
        let Some((content, path)) = &arguments.output else { return Ok(None) };
        self.check_path(path, &output::formats(*content), arguments.overwrite).await.map(Some)
    }

    /// The same for an image.
    pub async fn image_target(&self, arguments: &FileArguments) -> Result<Option<Target<()>>> {
        let Some(path) = &arguments.image else { return Ok(None) };
        self.check_path(path, image::FORMATS, arguments.overwrite).await.map(Some)
    }

    async fn check_path<F: Copy>(
        &self,
        path: &str,
        formats: &[(&str, F)],
        overwrite: bool,
    ) -> Result<Target<F>> {
        let path = self.folder.path(path)?;
        let format = path.format(formats)?;
        let (folder, checked) = (self.folder.clone(), path.clone());
        match blocking(move || folder.holds(&checked)).await? {
            true if self.read_only => Err(Code::Denied.error(format!(
                "{path} exists, and a hub started with --read-only replaces no file. Choose another path."
            ))),
            true if !overwrite => Err(path.taken()),
            _ => Ok(Target { path, format, overwrite: overwrite && !self.read_only }),
        }
    }

    /// Reads the files that the call names.
    pub async fn read(&self, arguments: &FileArguments) -> Result<Inputs> {
        let imports = arguments.document.iter().chain(&arguments.workbook).count();
        let count = arguments.inputs.len() + arguments.raw_inputs.len() + imports;
        if count > MAX_INPUT_FILES {
            return Err(Code::TooLarge.error(format!("A call may read at most {MAX_INPUT_FILES} files.")));
        }
        let hints = read::Hints::of(arguments)?;
        if count == 0 {
            return Ok(Inputs::default());
        }
        let encoding = read::encoding(arguments.encoding.as_deref())?;
        let (folder, arguments) = (self.folder.clone(), arguments.clone());
        self.run_limited(move || {
            let mut inputs = Inputs::default();
            for (name, hints) in arguments.inputs.iter().zip(&hints) {
                let (path, sheet) = read::split_sheet(name);
                let path = folder.path(path)?;
                let format = path.format(read::FORMATS)?;
                let table = read::table(&content_of(&folder, &path)?, format, encoding, sheet, hints);
                inputs.add(table.map_err(about(&path))?)?;
            }
            if let Some(name) = &arguments.document {
                let path = folder.path(name)?;
                path.format(docx::READ_FORMATS)?;
                let document =
                    docx::read(&archive::mended(&content_of(&folder, &path)?)).map_err(about(&path))?;
                inputs.add_raw(path.name(), &serde_json::to_vec(&document).expect("it is a plain struct"));
            }
            if let Some(name) = &arguments.workbook {
                let path = folder.path(name)?;
                path.format(workbook::READ_FORMATS)?;
                let book = workbook::read(&archive::mended(&content_of(&folder, &path)?));
                inputs.add_raw(
                    path.name(),
                    &book.and_then(|book| workbook::to_json(&book)).map_err(about(&path))?,
                );
            }
            let mut room = MAX_RAW_BYTES;
            for name in &arguments.raw_inputs {
                let path = folder.path(name)?;
                let bytes = folder.read(&path, room)?.ok_or_else(|| {
                    Code::TooLarge.error(format!(
                        "With {path} the files come to over {} MiB, the most that one call hands to a page.",
                        MAX_RAW_BYTES >> 20
                    ))
                })?;
                login::refuse(&path, &bytes)?;
                room -= bytes.len();
                inputs.add_raw(path.name(), &bytes);
            }
            Ok(inputs)
        })
        .await
    }

    /// Where a browser finds the files that the call hands to the app.
    pub fn full_paths(&self, arguments: &FileArguments) -> Result<Vec<String>> {
        arguments.raw_inputs.iter().map(|name| Ok(self.folder.full_path(&self.folder.path(name)?))).collect()
    }

    /// Writes what the page sent. The disk is not touched until the whole content is ready, so a call that
    /// fails, runs out of time or is withdrawn before then leaves nothing behind.
    pub async fn save(&self, target: Target, result: &RawValue, parts: Vec<Box<RawValue>>) -> Result<Saved> {
        let Target { path, format, overwrite } = target;
        let Reported { partial, tab, summary: OutputSummary { rows, mut warnings } } =
            serde_json::from_str(result.get()).map_err(write::malformed_output)?;
        let (file, extent) = self.run_limited(move || output::file(&parts, rows, format)).await?;
        warnings.extend(file.warnings);
        let full_path = Some(self.folder.full_path(&path));
        let saved = Saved { partial, tab, path: path.as_str().into(), full_path, extent, warnings };
        let folder = self.folder.clone();
        blocking(move || folder.write(&path, &file.bytes, overwrite)).await?;
        Ok(saved)
    }

    /// Writes the result's image, and returns the result with the file's path in its place.
    pub async fn save_image(
        &self,
        target: Target<()>,
        result: &RawValue,
        max_bytes: usize,
    ) -> Result<Map<String, Value>> {
        let Target { path, overwrite, .. } = target;
        let (bytes, result) = image::take_png(result)?;
        let paths = [("path", path.as_str().into()), ("full_path", self.folder.full_path(&path))];
        let folder = self.folder.clone();
        blocking(move || folder.write(&path, &bytes, overwrite)).await?;
        Ok(image::with_paths(result, paths, max_bytes))
    }

    /// Limits how many jobs run at once. One that times out keeps its place until it ends, which the size limits bound.
    async fn run_limited<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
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

/// The bytes of a file that the hub is to make sense of.
fn content_of(folder: &Folder, path: &SafePath) -> Result<Vec<u8>> {
    let too_large =
        || Code::TooLarge.error(format!("{path} is over {} MiB. Split it.", MAX_FILE_BYTES >> 20));
    let bytes = folder.read(path, MAX_FILE_BYTES)?.ok_or_else(too_large)?;
    login::refuse(path, &bytes)?;
    Ok(bytes)
}

/// A reader's error is worded to follow the file's name.
fn about(path: &SafePath) -> impl Fn(Error) -> Error {
    move |error| error.code.error(format!("{path} {}", error.message))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    // A parser may panic on a damaged file.
    let crashed = |_| Code::BadFile.error("The hub failed on the content of the file. Nothing was changed.");
    spawn_blocking(work).await.map_err(crashed)?
}

impl Saved {
    pub fn within(self, max_bytes: usize) -> Self {
        shortened(self, max_bytes, |saved| (&mut saved.full_path, &mut saved.warnings))
    }
}

/// The file is written by now, so a result that is too long is shortened rather than refused. `spare` gives its
/// full path and its warnings.
pub fn shortened<T: Serialize>(
    mut result: T,
    max_bytes: usize,
    spare: impl Fn(&mut T) -> (&mut Option<String>, &mut Vec<String>),
) -> T {
    let fits = |result: &T| serde_json::to_vec(result).is_ok_and(|json| json.len() <= max_bytes);
    if !fits(&result) {
        *spare(&mut result).0 = None;
    }
    let all = spare(&mut result).1.len();
    for kept in (0..all).rev() {
        if fits(&result) {
            break;
        }
        let warnings = spare(&mut result).1;
        warnings.truncate(kept);
        warnings.push(format!("{} more did not fit in max_bytes.", all - kept));
    }
    result
}
