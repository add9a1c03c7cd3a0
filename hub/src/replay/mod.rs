//! Replays: lists of tool calls with their expected results, which run with no model. `format` is the file, `record`
//! writes one from what an agent did, and `runner` plays one in a managed browser.

mod expect;
mod format;
mod junit;
mod plan;
mod portable;
mod record;
mod report;
mod runner;
mod secrets;
mod windows;

pub use self::plan::Plan;
pub(crate) use self::record::Recorder;
pub use self::report::{Report, StepReport, Verdict};
pub use self::runner::{Run, run};
