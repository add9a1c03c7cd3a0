//! Waits for an app to finish what a write, or a page turn, has set off, and for nothing else.
//!
//! A page can't be asked what caused a timer or a request. So work counts as the app's answer if it starts right after
//! the write or after other work that counts, and a request counts as a save if it carries what was written.

mod request;
mod saves;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use request::{Ending, Precedent, Request};
pub use saves::{Fate, Saves, Write};
use vtable_tools::wire::Step;

use crate::Task;
use crate::run::{Caller, Run};

/// React renders in one task and runs its effects in another, at worst after the next paint.
const QUIET_FRAMES: u32 = 2;
/// How often in a row the same timer or the same request is waited for. More is a clock or a poll.
const ROUNDS: u32 = 3;
/// Once every write has been saved, only timers this short can still be part of the answer.
const SHORT_TIMER_MS: f64 = 200.0;
/// Until then a timer may be a debounced save. After a message to the user, a longer one only closes that.
const TIMER_AFTER_MESSAGE_MS: f64 = 1000.0;
const TIMER_WITHOUT_SERVER_MS: f64 = 2500.0;
const LONGEST_DEBOUNCE_MS: f64 = 10_000.0;
/// A request to an address that has not answered before may as well be a long poll.
const UNKNOWN_READ_MS: f64 = 1000.0;
const PROGRESS_AFTER_MS: f64 = 500.0;

/// Follows a page from its making until it is dropped.
pub trait Observation {
    /// In milliseconds.
    fn now(&self) -> f64;

    /// Resolves after the page's next frame. If nobody `is_waiting` for the answer, it may take longer.
    fn next_frame(&self, is_waiting: bool) -> Task<'_, ()>;

    /// What the app has started since this was last asked.
    fn take_work(&self) -> Vec<Work>;

    /// What the app has told its user so far, in toasts and dialogs.
    fn messages(&self) -> Vec<String>;

    /// Whether the page has ever made a request.
    fn uses_network(&self) -> bool;
}

pub enum Work {
    Timer(Rc<Timer>),
    Request(Rc<Request>),
}

pub struct Timer {
    pub delay_ms: f64,
    /// It has fired, or has been cleared.
    pub is_over: Cell<bool>,
}

pub struct Settling {
    observation: Box<dyn Observation>,
    pub saves: Saves,
    timers: Vec<Rc<Timer>>,
    /// Requests that may bring the rows again, and when each began.
    reads: Vec<(Rc<Request>, f64)>,
    has_failed_read: bool,
    /// By what the work is.
    rounds: HashMap<String, u32>,
    quiet_frames: u32,
}

impl Settling {
    /// Comes before `writes` are made.
    pub fn begin(observation: Box<dyn Observation>, writes: Vec<Write>) -> Self {
        let (timers, reads, has_failed_read, rounds, quiet_frames) = Default::default();
        Self { observation, saves: Saves::of(writes), timers, reads, has_failed_read, rounds, quiet_frames }
    }

    pub fn now(&self) -> f64 {
        self.observation.now()
    }

    pub fn messages(&self) -> Vec<String> {
        self.observation.messages()
    }

    pub fn has_failed_read(&self) -> bool {
        self.has_failed_read
    }

    /// Returns whether the app has finished. It gives a frame or two even if `run` has no time to wait.
    pub async fn wait(&mut self, run: &Run<'_>) -> bool {
        let (start, mut frames) = (self.now(), 0);
        self.quiet_frames = 0;
        while !self.advance(true).await {
            frames += 1;
            let waited = self.now() - start;
            let is_over = waited >= run.wait_ms || run.caller.may_continue().is_err();
            if is_over && frames >= QUIET_FRAMES && !self.pending().is_empty() {
                return false;
            }
            report_after(waited, run.caller);
        }
        true
    }

    /// Goes on after a [`Self::wait`] that ran out, for as long as it takes.
    pub async fn finish(&mut self) {
        while !self.advance(false).await {}
    }

    /// Lets one frame pass, and returns whether the app has finished.
    pub async fn advance(&mut self, is_waiting: bool) -> bool {
        self.observation.next_frame(is_waiting).await;
        let has_ended = self.drop_ended();
        let is_prompted = has_ended || self.quiet_frames < QUIET_FRAMES;
        let (mut counted, mut has_begun) = (HashSet::new(), false);
        for work in self.observation.take_work() {
            has_begun |= self.admit(work, is_prompted, &mut counted);
        }
        self.drop_ended();
        self.drop_long_timers();
        self.quiet_frames = if has_ended || has_begun { 0 } else { self.quiet_frames + 1 };
        self.quiet_frames >= QUIET_FRAMES && self.pending().is_empty()
    }

    /// What the app is still waiting for.
    pub fn pending(&self) -> Vec<String> {
        let requests = self
            .saves
            .in_flight()
            .chain(self.reads.iter().map(|(read, _)| read))
            .map(|request| request.label.clone());
        let timer = self.timers.first().map(|timer| format!("a timer of {} ms", timer.delay_ms));
        requests.chain(timer).collect()
    }

    fn drop_ended(&mut self) -> bool {
        let before = self.timers.len() + self.reads.len();
        self.timers.retain(|timer| !timer.is_over.get());
        self.has_failed_read |= self.reads.iter().any(|(read, _)| read.has_failed());
        self.reads.retain(|(read, _)| !read.is_over());
        let (has_ended, now) = (self.timers.len() + self.reads.len() < before, self.now());
        self.reads.retain(|(read, began)| read.precedent != Precedent::None || now - began < UNKNOWN_READ_MS);
        let has_saved = self.saves.note_ended();
        if has_saved {
            self.rounds.clear();
        }
        has_saved || has_ended
    }

    /// `counted` is the work whose round this frame has counted already.
    fn admit(&mut self, work: Work, is_prompted: bool, counted: &mut HashSet<String>) -> bool {
        let kind = match &work {
            Work::Request(request) if self.saves.admit(request, is_prompted) => {
                self.rounds.clear();
                return true;
            }
            Work::Request(request) if is_prompted && request.may_bring_rows() => request.label.clone(),
            Work::Timer(timer) if is_prompted && timer.delay_ms <= self.longest_timer() => {
                timer.delay_ms.to_string()
            }
            _ => return false,
        };
        let rounds = self.rounds.entry(kind.clone()).or_default();
        *rounds += u32::from(counted.insert(kind));
        match work {
            _ if *rounds > ROUNDS => return false,
            Work::Timer(timer) => self.timers.push(timer),
            Work::Request(request) => self.reads.push((request, self.observation.now())),
        }
        true
    }

    fn longest_timer(&self) -> f64 {
        match self.saves.are_all_sent() {
            true => SHORT_TIMER_MS,
            false if self.observation.uses_network() => LONGEST_DEBOUNCE_MS,
            false => TIMER_WITHOUT_SERVER_MS,
        }
    }

    fn drop_long_timers(&mut self) {
        let mut longest = self.longest_timer();
        if self.timers.iter().any(|timer| timer.delay_ms > TIMER_AFTER_MESSAGE_MS)
            && !self.messages().is_empty()
        {
            longest = longest.min(TIMER_AFTER_MESSAGE_MS);
        }
        self.timers.retain(|timer| timer.delay_ms <= longest);
    }
}

fn report_after(waited_ms: f64, caller: &dyn Caller) {
    if waited_ms > PROGRESS_AFTER_MS {
        caller.progress(Step::Settling);
    }
}
