//! The calls of one tab: their order, their deadlines, and when the page counts as stuck. No I/O and no clock:
//! the owner reports events with the time, calls [`Dispatcher::advance`], and sends what that returns.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use serde_json::value::RawValue;
use vtable_client::api;
use vtable_tools::limits::{ANSWER_WITHIN, APPROVAL_TIME, HEARTBEAT, SILENCE};
use vtable_tools::remark::Remark;
use vtable_tools::wire::{CallId, InputPart, Outcome, PageCall, PageTime, Role, Step, ToPage};
use vtable_tools::{Effect, TabId};

use super::Ending;
use super::job::{Failure, Job, ServiceHandler};
use crate::limits::{
    LOAD_TIME, LONG_CALL_TIME, MAX_BACKGROUND_CALLS, MAX_WAITING_CALLS, QUEUE_TIME, REPLY_TIME,
};

#[cfg(test)]
mod tests;

pub struct Dispatcher {
    tab: TabId,
    /// The primary, when it is another tab.
    other_primary: Option<TabId>,
    announced_role: Option<Role>,
    /// Each with the time at which it stops waiting.
    waiting: VecDeque<(Job, Instant)>,
    current: Option<(Job, Stage)>,
    /// Calls that wait for something in the page, or for its user. Once sent, they block no other call.
    background: Vec<(Job, Stage)>,
    /// The latest reading of the page's clock, and when it arrived.
    clock: (PageTime, Instant),
    last_activity: Instant,
    /// When the first ping since `last_heard` went out.
    unanswered_since: Option<Instant>,
    next_heartbeat: Instant,
    last_ping: u64,
    last_pong: u64,
    outbox: Vec<ToPage>,
}

#[derive(Clone, Copy)]
enum Stage {
    /// A write is held back until the page answers this ping, so that a stuck page leaves no doubt. The values of
    /// files go ahead of their call in the same way, a part for each answer, so no ping ever waits behind many.
    Probing { serial: u64, since: Instant, give_up_at: Instant },
    /// The page has the call. Each report of progress moves `reply_by`.
    Sent { at: Instant, reply_by: Instant },
    /// The page has put it to the user. Once approved, it takes its turn again, under the rules of a new call.
    Asking { since: Instant },
}

fn is_running((job, stage): &(Job, Stage), id: CallId) -> bool {
    job.id == id && matches!(stage, Stage::Sent { .. })
}

impl Dispatcher {
    pub fn new(tab: TabId, clock: PageTime, now: Instant) -> Self {
        Self {
            tab,
            other_primary: None,
            announced_role: None,
            waiting: VecDeque::new(),
            current: None,
            background: Vec::new(),
            clock: (clock, now),
            last_activity: now,
            unanswered_since: None,
            next_heartbeat: now + HEARTBEAT,
            last_ping: 0,
            last_pong: 0,
            outbox: Vec::new(),
        }
    }

    pub fn submit(&mut self, job: Job, now: Instant) {
        self.drop_withdrawn();
        if self.waiting.len() >= MAX_WAITING_CALLS {
            return job.refuse(Failure::QueueFull);
        }
        job.call.progress.enter(api::Stage::Queued);
        self.waiting.push_back((job, now + QUEUE_TIME));
    }

    /// Moves the running call to the background. It may ask once.
    pub fn asking(&mut self, id: CallId, now: Instant) {
        let may_ask = |call: &mut (Job, Stage)| is_running(call, id) && !call.0.has_asked;
        let Some((mut job, _)) = self.current.take_if(may_ask) else { return };
        job.has_asked = true;
        if self.background.len() >= MAX_BACKGROUND_CALLS {
            return self.refuse(job, Failure::TooManyInBackground);
        }
        job.call.progress.enter(api::Stage::AwaitingApproval);
        self.background.push((job, Stage::Asking { since: now }));
    }

    /// The call goes next, before the data that the user has just looked at can age.
    pub fn approved(&mut self, id: CallId, now: Instant) {
        let is_asking =
            |(job, stage): &mut (Job, Stage)| job.id == id && matches!(stage, Stage::Asking { .. });
        if let Some((job, _)) = self.background.extract_if(.., is_asking).next() {
            job.call.progress.enter(api::Stage::Queued);
            self.waiting.push_front((job, now + QUEUE_TIME));
        }
    }

    /// Any message is a sign of life.
    pub fn note_activity(&mut self, now: Instant) {
        self.last_activity = now;
        self.unanswered_since = None;
    }

    pub fn pong(&mut self, serial: u64, clock: PageTime, now: Instant) {
        self.clock = (clock, now);
        self.last_pong = serial;
    }

    /// Gives the running call its time to reply afresh, up to a limit.
    pub fn progress(&mut self, id: CallId, step: Step, now: Instant) {
        if let Some((job, Stage::Sent { at, reply_by })) =
            self.current.as_mut().filter(|(job, _)| job.id == id)
        {
            *reply_by = now.min(*at + LONG_CALL_TIME) + REPLY_TIME;
            job.call.progress.enter(api::Stage::InPage(step));
        }
    }

    /// Content for any call but the running one is ignored.
    pub fn output(&mut self, id: CallId, part: Box<RawValue>) {
        if let Some((job, _)) = self.current.as_mut().filter(|current| is_running(current, id))
            && let Err(failure) = job.collect(part)
        {
            self.fail_current(failure);
        }
    }

    /// Who serves the requests of this call, if it is the running one.
    pub fn service_handler(&self, id: CallId) -> Option<Arc<dyn ServiceHandler>> {
        self.current.as_ref().filter(|current| is_running(current, id))?.0.call.service_handler.clone()
    }

    /// Sends a message with the next [`Self::advance`].
    pub fn enqueue(&mut self, message: ToPage) {
        self.outbox.push(message);
    }

    pub fn remark(&self, id: CallId, remark: Remark) {
        if let Some((job, _)) = self.current.as_ref().filter(|current| is_running(current, id)) {
            job.call.remarks.add(remark);
        }
    }

    /// A reply to a call that is not running is late, and is ignored.
    pub fn reply(&mut self, id: CallId, outcome: Outcome) {
        let current = self.current.take_if(|current| is_running(current, id));
        if let Some((job, _)) =
            current.or_else(|| self.background.extract_if(.., |(job, _)| job.id == id).next())
        {
            job.finish(outcome);
        }
    }

    /// Fails everything, because the link has ended.
    pub fn close(mut self, ending: Ending) {
        self.fail_current(Failure::Gone(ending));
        self.refuse_waiting(&Failure::Gone(ending));
        mem::take(&mut self.background).into_iter().for_each(|call| self.fail(call, Failure::Gone(ending)));
    }

    /// Acts on what has happened, and returns the messages for the page. Taking `primary` here means that a
    /// write is checked against the role at the moment it is sent.
    pub fn advance(&mut self, primary: Option<&TabId>, now: Instant) -> Vec<ToPage> {
        self.announce_role(primary);
        self.expire(now);
        self.drop_withdrawn();
        let is_probed =
            |(_, stage): &mut _| matches!(*stage, Stage::Probing { serial, .. } if serial <= self.last_pong);
        if let Some((job, Stage::Probing { give_up_at, .. })) = self.current.take_if(is_probed)
            && let Some(job) = self.still_to_run(job)
        {
            if job.call.inputs.parts.is_empty() {
                self.send(job, now);
            } else {
                self.probe(job, give_up_at, now);
            }
        }
        while self.current.is_none()
            && let Some((job, _)) = self.waiting.pop_front()
        {
            if let Some(job) = self.still_to_run(job) {
                self.start(job, now);
            }
        }
        if now >= self.next_heartbeat {
            self.ping(now);
        }
        mem::take(&mut self.outbox)
    }

    /// When to call [`Self::advance`] again if nothing else happens.
    pub fn wake_at(&self) -> Instant {
        let running = self.current.iter().chain(&self.background).map(|call| self.deadline(call).0);
        let waiting = self.waiting.iter().map(|&(_, until)| until);
        running.chain(waiting).fold(self.next_heartbeat, Instant::min)
    }

    /// Since when the page has owed the hub a message.
    pub fn unanswered_since(&self) -> Option<Instant> {
        self.unanswered_since
    }

    fn announce_role(&mut self, primary: Option<&TabId>) {
        self.other_primary = primary.filter(|&primary| *primary != self.tab).cloned();
        let role = if self.other_primary.is_some() { Role::Observer } else { Role::Primary };
        if self.announced_role.replace(role) != Some(role) {
            self.outbox.push(ToPage::Role(role));
        }
    }

    /// When a job fails if the page stays quiet, and why.
    fn deadline(&self, (job, stage): &(Job, Stage)) -> (Instant, Failure) {
        match *stage {
            Stage::Probing { since, give_up_at, .. } if give_up_at < since + ANSWER_WITHIN => {
                (give_up_at, Failure::SlowToLoad)
            }
            Stage::Probing { since, .. } => (since + ANSWER_WITHIN, Failure::NoAnswer),
            Stage::Sent { at, .. } if !job.call.may_change_page && self.has_not_answered(at) => {
                (at + ANSWER_WITHIN, Failure::NoAnswer)
            }
            Stage::Sent { reply_by, .. } if reply_by < self.last_activity + SILENCE => {
                (reply_by, Failure::Overdue)
            }
            Stage::Asking { since } if since + APPROVAL_TIME < self.last_activity + SILENCE => {
                (since + APPROVAL_TIME, Failure::NotApproved)
            }
            Stage::Sent { .. } | Stage::Asking { .. } => (self.last_activity + SILENCE, Failure::FellSilent),
        }
    }

    fn has_not_answered(&self, ping_sent: Instant) -> bool {
        self.unanswered_since.is_some_and(|since| since <= ping_sent)
    }

    fn expire(&mut self, now: Instant) {
        for call in mem::take(&mut self.background) {
            match self.deadline(&call) {
                (at, failure) if at <= now => self.fail(call, failure),
                _ => self.background.push(call),
            }
        }
        let deadline = self.current.as_ref().map(|call| self.deadline(call));
        if let Some((_, failure)) = deadline.filter(|&(at, _)| at <= now) {
            // The calls behind a stuck one would only find the same, one after another.
            if matches!(failure, Failure::NoAnswer | Failure::FellSilent) {
                self.refuse_waiting(&failure);
            }
            self.fail_current(failure);
        }
        self.refuse_waiting_if(|_, until| until <= now, &Failure::QueuedTooLong);
    }

    /// A write that the page is running stays until its reply, which says whether it was too late to stop.
    fn drop_withdrawn(&mut self) {
        self.refuse_waiting_if(|job, _| job.is_withdrawn(), &Failure::Withdrawn);
        let withdrawn: Vec<_> = self.background.extract_if(.., |(job, _)| job.is_withdrawn()).collect();
        withdrawn.into_iter().for_each(|call| self.fail(call, Failure::Withdrawn));
        if let Some((job, Stage::Sent { .. })) = &mut self.current
            && job.is_withdrawn()
            && !mem::replace(&mut job.is_withdraw_sent, true)
        {
            self.outbox.push(ToPage::Withdraw(job.id));
        }
    }

    fn still_to_run(&mut self, job: Job) -> Option<Job> {
        let failure = match self.other_primary.clone().filter(|_| job.call.tool.is_writing()) {
            Some(primary) => Failure::NotPrimary { primary },
            None if job.is_withdrawn() => Failure::Withdrawn,
            None => return Some(job),
        };
        self.refuse(job, failure);
        None
    }

    fn start(&mut self, job: Job, now: Instant) {
        if job.call.tool.effect == Effect::Waits && self.background.len() >= MAX_BACKGROUND_CALLS {
            job.refuse(Failure::TooManyInBackground);
        } else if job.call.may_change_page || !job.call.inputs.parts.is_empty() {
            self.probe(job, now + LOAD_TIME, now);
        } else {
            self.ping(now);
            self.send(job, now);
        }
    }

    fn probe(&mut self, mut job: Job, give_up_at: Instant, now: Instant) {
        for (series, values) in job.call.inputs.next_parts() {
            self.outbox.push(ToPage::Input(InputPart { id: job.id, series, values }));
        }
        self.ping(now);
        self.current = Some((job, Stage::Probing { serial: self.last_ping, since: now, give_up_at }));
    }

    fn send(&mut self, mut job: Job, now: Instant) {
        // A reading was taken before it arrived, so this estimate of the page's clock can only be behind. A stale
        // one makes the page drop a call that it could have run, and never run one that was given up.
        let (PageTime(reading), arrived) = self.clock;
        let start_by = PageTime(reading + (now - arrived + ANSWER_WITHIN).as_secs_f64() * 1000.0);
        job.call.progress.enter(api::Stage::Running);
        let sent = Stage::Sent { at: now, reply_by: now + REPLY_TIME };
        if job.has_asked {
            self.outbox.push(ToPage::Proceed { id: job.id, start_by });
            self.current = Some((job, sent));
            return;
        }
        self.outbox.push(ToPage::Call(PageCall {
            id: job.id,
            tool: job.call.tool.name.to_owned(),
            args: mem::take(&mut job.call.args),
            files: mem::take(&mut job.call.inputs.tables),
            raw_files: mem::take(&mut job.call.inputs.raw_files),
            client: job.call.caller.clone().into(),
            is_audited: job.call.remarks.is_audited,
            start_by,
        }));
        match job.call.tool.effect {
            Effect::Waits => self.background.push((job, sent)),
            _ => self.current = Some((job, sent)),
        }
    }

    fn ping(&mut self, now: Instant) {
        self.last_ping += 1;
        self.unanswered_since.get_or_insert(now);
        self.next_heartbeat = now + HEARTBEAT;
        self.outbox.push(ToPage::Ping { serial: self.last_ping });
    }

    fn fail_current(&mut self, failure: Failure) {
        if let Some(call) = self.current.take() {
            self.fail(call, failure);
        }
    }

    fn fail(&mut self, (job, stage): (Job, Stage), failure: Failure) {
        match stage {
            Stage::Probing { .. } | Stage::Asking { .. } => self.refuse(job, failure),
            Stage::Sent { .. } => {
                self.outbox.push(ToPage::Withdraw(job.id));
                job.give_up(failure);
            }
        }
    }

    fn refuse(&mut self, job: Job, failure: Failure) {
        if job.has_asked {
            self.outbox.push(ToPage::Withdraw(job.id));
        }
        job.refuse(failure);
    }

    fn refuse_waiting(&mut self, failure: &Failure) {
        self.refuse_waiting_if(|_, _| true, failure);
    }

    fn refuse_waiting_if(&mut self, is_over: impl Fn(&Job, Instant) -> bool, failure: &Failure) {
        for (job, until) in mem::take(&mut self.waiting) {
            if is_over(&job, until) {
                self.refuse(job, failure.clone());
            } else {
                self.waiting.push_back((job, until));
            }
        }
    }
}
