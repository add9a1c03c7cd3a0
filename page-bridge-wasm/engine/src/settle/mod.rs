//! Waits for an app to finish what a write, or a page turn, has set off, and for nothing else.
//!
//! A page can't be asked what caused a timer or a request. So work counts as the app's answer if it starts right after
//! the write or after other work that counts, and a request counts as a save if it carries what was written.

mod answer;
mod request;
mod saves;
#[cfg(test)]
mod tests;
mod writes;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use request::{Ending, Precedent, Request};
pub use saves::{Fate, Saves};
use vtable_tools::wire::Step;
pub use writes::Write;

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

struct FollowedTimer {
    timer: Rc<Timer>,
    due: f64,
    wait: Wait,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    /// Until it seems too long to be a part of the app's answer.
    WhilePlausible,
    No,
    Yes,
}

pub struct Settling {
    observation: Box<dyn Observation>,
    pub saves: Saves,
    timers: Vec<FollowedTimer>,
    /// Requests whose bodies are still being read, and whether each was prompted.
    unread: Vec<(Rc<Request>, bool)>,
    /// Requests that may bring the rows again, and when each began.
    reads: Vec<(Rc<Request>, f64)>,
    has_failed_read: bool,
    has_good_read: bool,
    /// By what the work is.
    rounds: HashMap<String, u32>,
    quiet_frames: u32,
    /// When a save last ended.
    last_answer: f64,
}

impl Settling {
    /// Comes before `writes` are made.
    pub fn begin(observation: Box<dyn Observation>, writes: Vec<Write>) -> Self {
        let (timers, unread, reads, has_failed_read, has_good_read, rounds, quiet_frames, last_answer) =
            Default::default();
        Self {
            observation,
            saves: Saves::of(writes),
            timers,
            unread,
            reads,
            has_failed_read,
            has_good_read,
            rounds,
            quiet_frames,
            last_answer,
        }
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

    /// Whether a request that may bring rows is under way.
    pub fn is_reading(&self) -> bool {
        !self.reads.is_empty() || !self.unread.is_empty()
    }

    pub fn has_good_read(&self) -> bool {
        self.has_good_read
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

    /// When the first of the timers is due that seemed too long to wait for.
    pub fn next_timer_due(&self) -> Option<f64> {
        self.timers.iter().filter(|own| own.wait == Wait::No).map(|own| own.due).min_by(f64::total_cmp)
    }

    /// Has the timers that are due by then waited for after all.
    pub fn await_timers_until(&mut self, due: f64) {
        self.timers.iter_mut().filter(|own| own.due <= due).for_each(|own| own.wait = Wait::Yes);
    }

    /// Whether nothing is left but timers, long after every write has had its answer. They animate a toast, or the like.
    pub fn has_only_late_timers(&self) -> bool {
        self.saves.are_all_answered()
            && self.reads.is_empty()
            && self.unread.is_empty()
            && self.now() - self.last_answer > TIMER_AFTER_MESSAGE_MS
    }

    pub fn set_timers_aside(&mut self) {
        self.timers.iter_mut().for_each(|own| own.wait = Wait::No);
    }

    /// Goes on after a [`Self::wait`] that ran out, for as long as it takes.
    pub async fn finish(&mut self) {
        while !self.advance(false).await {}
    }

    /// Lets one frame pass, and returns whether the app has finished.
    pub async fn advance(&mut self, is_waiting: bool) -> bool {
        self.observation.next_frame(is_waiting).await;
        let has_ended = self.drop_ended();
        let is_prompted = has_ended || self.quiet_frames < QUIET_FRAMES || self.saves.is_one_ending();
        let (mut counted, mut has_begun) = (HashSet::new(), false);
        let earlier = std::mem::take(&mut self.unread).into_iter();
        let earlier = earlier.map(|(request, was_prompted)| (Work::Request(request), was_prompted));
        let new = self.observation.take_work().into_iter().map(|work| (work, is_prompted));
        for (work, is_prompted) in earlier.chain(new) {
            has_begun |= self.admit(work, is_prompted, &mut counted);
        }
        self.drop_ended();
        self.set_long_timers_aside();
        self.quiet_frames = if has_ended || has_begun { 0 } else { self.quiet_frames + 1 };
        self.quiet_frames >= QUIET_FRAMES && self.pending().is_empty()
    }

    /// What the app is still waiting for.
    pub fn pending(&self) -> Vec<String> {
        let requests = self
            .saves
            .in_flight()
            .chain(self.reads.iter().map(|(read, _)| read))
            .chain(self.unread.iter().map(|(request, _)| request))
            .map(|request| request.label.clone());
        let timer = self.awaited_timers().next().map(|timer| format!("a timer of {} ms", timer.delay_ms));
        requests.chain(timer).collect()
    }

    fn awaited_timers(&self) -> impl Iterator<Item = &Rc<Timer>> {
        self.timers.iter().filter(|own| own.wait != Wait::No).map(|own| &own.timer)
    }

    fn drop_ended(&mut self) -> bool {
        let before = self.awaited_timers().count() + self.reads.len();
        self.timers.retain(|own| !own.timer.is_over.get());
        self.has_failed_read |= self.reads.iter().any(|(read, _)| read.has_failed());
        self.has_good_read |=
            self.reads.iter().any(|(read, _)| read.is_over() && !read.has_failed() && !read.is_aborted());
        self.reads.retain(|(read, _)| !read.is_over());
        let (has_ended, now) = (self.awaited_timers().count() + self.reads.len() < before, self.now());
        self.reads.retain(|(read, began)| read.precedent != Precedent::None || now - began < UNKNOWN_READ_MS);
        let has_saved = self.saves.note_ended();
        if has_saved {
            self.rounds.clear();
            self.last_answer = now;
        }
        has_saved || has_ended
    }

    /// `counted` is the work whose round this frame has counted already.
    fn admit(&mut self, work: Work, is_prompted: bool, counted: &mut HashSet<String>) -> bool {
        let kind = match &work {
            Work::Request(request) if request.content.get().is_none() && !request.is_over() => {
                self.unread.push((request.clone(), is_prompted));
                return false;
            }
            Work::Request(request) if self.saves.admit(request, is_prompted) => {
                self.rounds.clear();
                return true;
            }
            Work::Request(request) if is_prompted && request.may_bring_rows() => request.label.clone(),
            Work::Timer(timer) if is_prompted && timer.delay_ms <= LONGEST_DEBOUNCE_MS => {
                timer.delay_ms.to_string()
            }
            _ => return false,
        };
        let rounds = self.rounds.entry(kind.clone()).or_default();
        *rounds += u32::from(counted.insert(kind));
        match work {
            _ if *rounds > ROUNDS => return false,
            Work::Timer(timer) => {
                let (due, is_plausible) =
                    (self.now() + timer.delay_ms, timer.delay_ms <= self.longest_timer());
                let wait = if is_plausible { Wait::WhilePlausible } else { Wait::No };
                self.timers.push(FollowedTimer { timer, due, wait });
                return is_plausible;
            }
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

    fn set_long_timers_aside(&mut self) {
        let mut longest = self.longest_timer();
        if self.awaited_timers().any(|timer| timer.delay_ms > TIMER_AFTER_MESSAGE_MS)
            && !self.saves.are_partly_sent()
            && !self.messages().is_empty()
        {
            longest = longest.min(TIMER_AFTER_MESSAGE_MS);
        }
        let is_long =
            |own: &&mut FollowedTimer| own.wait == Wait::WhilePlausible && own.timer.delay_ms > longest;
        self.timers.iter_mut().filter(is_long).for_each(|own| own.wait = Wait::No);
    }
}

fn report_after(waited_ms: f64, caller: &dyn Caller) {
    if waited_ms > PROGRESS_AFTER_MS {
        caller.progress(Step::Settling);
    }
}
