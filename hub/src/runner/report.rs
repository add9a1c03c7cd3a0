//! How a run went.

use std::time::Duration;

/// The outcome of a whole run. No value from the environment is in it.
pub struct Report {
    /// The replay's name.
    pub name: String,
    /// Why no step could run, if none could.
    pub setup_error: Option<String>,
    /// Every step, in order.
    pub steps: Vec<StepReport>,
}

/// The outcome of one step.
pub struct StepReport {
    /// From 1.
    pub number: usize,
    /// Its name, or else its call.
    pub title: String,
    /// With its retries.
    pub time: Duration,
    /// How it ended.
    pub verdict: Verdict,
}

/// How a step ended.
pub enum Verdict {
    /// As expected.
    Passed,
    /// Otherwise.
    Failed {
        /// What was expected, and what came.
        message: String,
        /// The full path of a picture of the window, or why there is none.
        screenshot: Result<String, String>,
    },
    /// It did not run, because something before it failed.
    Skipped,
}

impl Report {
    /// A run that ended before its first step.
    pub fn not_run(name: String, setup_error: String) -> Self {
        Self { name, setup_error: Some(setup_error), steps: Vec::new() }
    }

    /// How many steps passed, failed and were skipped.
    pub fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for step in &self.steps {
            match step.verdict {
                Verdict::Passed => counts[0] += 1,
                Verdict::Failed { .. } => counts[1] += 1,
                Verdict::Skipped => counts[2] += 1,
            }
        }
        counts
    }

    /// The time of all the steps.
    pub fn time(&self) -> Duration {
        self.steps.iter().map(|step| step.time).sum()
    }
}
