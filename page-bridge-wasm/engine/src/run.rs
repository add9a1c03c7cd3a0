//! What a write or a walk through pages knows of the call that it serves.

use vtable_tools::Result;
use vtable_tools::catalog::vtable::WaitMs;
use vtable_tools::limits::DEFAULT_WAIT_MS;
use vtable_tools::wire::Step;

use crate::Task;

pub trait Caller {
    /// Its name for itself.
    fn name(&self) -> &str;

    /// Refuses once the caller has gone, or the user has paused agents.
    fn may_continue(&self) -> Result<()>;

    /// Awaits the app's own `work`, until the call's time is up or its caller has gone.
    fn wait<'a>(&'a self, work: Task<'a, Result<()>>) -> Task<'a, Result<()>> {
        work
    }

    /// Called again and again during long work, which gives the call more time.
    fn progress(&self, step: Step);
}

/// The person at the page, who has no deadline.
pub struct User;

impl Caller for User {
    fn name(&self) -> &str {
        "the user"
    }

    fn may_continue(&self) -> Result<()> {
        Ok(())
    }

    fn progress(&self, _: Step) {}
}

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub caller: &'a dyn Caller,
    /// How long the app has to keep or refuse a write before the reply says that it is pending.
    pub wait_ms: f64,
    /// Whether to leave out the records that can't be changed, and change the rest.
    pub keeps_going: bool,
}

impl<'a> Run<'a> {
    pub fn new(caller: &'a dyn Caller, wait_ms: WaitMs, keeps_going: bool) -> Self {
        let wait_ms = wait_ms.map_or(DEFAULT_WAIT_MS.into(), |wait_ms| wait_ms.get() as f64);
        Self { caller, wait_ms, keeps_going }
    }
}
