//! The dispatcher on a simulated clock.

use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::sync::oneshot::Receiver;
use vtable_client::api::Caller;
use vtable_tools::files::Series;
use vtable_tools::limits::FILE_PART_BYTES;
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Request, Result};

use super::*;
use crate::tabs::{Answer, TabCall};

mod approval;

type Pending = Receiver<Result<Answer>>;

const SECOND: Duration = Duration::from_secs(1);
const INSTANT: Duration = Duration::from_millis(1);

/// Tab `a`, whose clock read 1,000 ms when it attached.
struct Harness {
    dispatcher: Dispatcher,
    now: Instant,
    primary: TabId,
    calls: Vec<PageCall>,
    parts: usize,
    proceeded: usize,
    withdrawn: usize,
    last_ping: u64,
    submitted: u64,
}

fn id(name: &str) -> TabId {
    name.to_owned().try_into().unwrap()
}

/// The code that a call has failed with, or `None` while it is pending.
fn failure(pending: &mut Pending) -> Option<Code> {
    pending.try_recv().ok().map(|outcome| outcome.unwrap_err().code)
}

impl Harness {
    fn new() -> Self {
        let now = Instant::now();
        let dispatcher = Dispatcher::new(id("a"), PageTime(1000.0), now);
        Self {
            dispatcher,
            now,
            primary: id("a"),
            calls: Vec::new(),
            parts: 0,
            proceeded: 0,
            withdrawn: 0,
            last_ping: 0,
            submitted: 0,
        }
    }

    fn advance(&mut self) {
        for message in self.dispatcher.advance(Some(&self.primary), self.now) {
            match message {
                ToPage::Ping { serial } => self.last_ping = serial,
                ToPage::Call(call) => self.calls.push(call),
                ToPage::Input(_) => self.parts += 1,
                ToPage::Proceed { .. } => self.proceeded += 1,
                ToPage::Withdraw(_) => self.withdrawn += 1,
                _ => {}
            }
        }
    }

    /// Wakes the dispatcher only when it asks, so a deadline that `wake_at` forgets is missed.
    fn wait(&mut self, time: Duration) {
        let end = self.now + time;
        while self.dispatcher.wake_at() <= end {
            self.now = self.dispatcher.wake_at();
            self.advance();
        }
        self.now = end;
    }

    fn work(&mut self, time: Duration) {
        for _ in 0..time.as_secs() {
            self.dispatcher.note_activity(self.now);
            self.wait(SECOND);
        }
    }

    fn submit(&mut self, tool: &str, args: Value) -> Pending {
        let args: Arguments = serde_json::from_value(args).unwrap();
        let call = TabCall::new(&Request::check(tool, &args).unwrap(), args, Caller::default());
        self.submit_call(call)
    }

    /// A read whose files come to this many full parts.
    fn read_with_parts(&mut self, parts: usize) -> Pending {
        let args = Arguments::new();
        let mut call = TabCall::new(&Request::check("vtable_meta", &args).unwrap(), args, Caller::default());
        call.inputs.parts.resize(parts, (Series(0), to_raw_value(&"x".repeat(FILE_PART_BYTES)).unwrap()));
        self.submit_call(call)
    }

    fn submit_call(&mut self, call: TabCall) -> Pending {
        self.submitted += 1;
        let (job, pending) = Job::new(CallId(self.submitted), id("a"), call);
        self.dispatcher.submit(job, self.now);
        self.advance();
        pending
    }

    fn read(&mut self) -> Pending {
        self.submit("vtable_meta", json!({}))
    }

    fn write(&mut self) -> Pending {
        self.submit("vtable_edit", json!({ "tab": "a", "sql": "DELETE FROM t1", "expect_records": 1 }))
    }

    fn watch(&mut self) -> Pending {
        self.submit("ui_wait", json!({ "text": "Saved" }))
    }

    fn pong(&mut self, serial: u64, clock: f64) {
        self.dispatcher.note_activity(self.now);
        self.dispatcher.pong(serial, PageTime(clock), self.now);
        self.advance();
    }

    fn reply(&mut self, call: usize) {
        self.dispatcher.note_activity(self.now);
        self.dispatcher
            .reply(self.calls[call].id, Outcome::Result(RawValue::from_string("{}".into()).unwrap()));
        self.advance();
    }
}

#[test]
fn a_write_waits_for_the_pong_to_its_own_ping() {
    let mut harness = Harness::new();
    harness.wait(HEARTBEAT);
    let heartbeat = harness.last_ping;
    let _write = harness.write();
    harness.pong(heartbeat, 3000.0);
    assert!(harness.calls.is_empty(), "that pong may have been sent before the page blocked");
    harness.pong(harness.last_ping, 3000.0);
    assert_eq!(harness.calls.len(), 1);
}

#[test]
fn a_write_that_was_given_up_is_not_sent_when_the_page_wakes() {
    let mut harness = Harness::new();
    let mut write = harness.write();
    harness.wait(ANSWER_WITHIN - INSTANT);
    assert_eq!(failure(&mut write), None);
    // The pong and the deadline fall in the same turn.
    harness.now += INSTANT;
    harness.pong(harness.last_ping, 4000.0);
    assert_eq!(failure(&mut write), Some(Code::Unresponsive));
    assert!(harness.calls.is_empty());
}

#[test]
fn a_read_is_dropped_by_the_page_from_the_moment_that_it_fails() {
    let mut harness = Harness::new();
    harness.wait(SECOND);
    let mut read = harness.read();
    assert_eq!(harness.calls[0].start_by, PageTime(5000.0));
    harness.wait(ANSWER_WITHIN - INSTANT);
    assert_eq!(failure(&mut read), None);
    harness.wait(INSTANT);
    assert_eq!(failure(&mut read), Some(Code::Unresponsive));
}

#[test]
fn a_stale_pong_moves_the_deadline_earlier_and_never_later() {
    let mut harness = Harness::new();
    harness.wait(60 * SECOND);
    harness.pong(1, 3000.0);
    let _read = harness.read();
    assert_eq!(harness.calls[0].start_by, PageTime(6000.0), "the page's clock is at 61,000 by now");
}

#[test]
fn silence_fails_the_running_call_and_all_behind_it_at_once() {
    let mut harness = Harness::new();
    let mut calls = [harness.write(), harness.write(), harness.read()];
    harness.pong(harness.last_ping, 1000.0);
    harness.wait(SILENCE - INSTANT);
    assert_eq!(calls.each_mut().map(failure), [None; 3]);
    harness.wait(INSTANT);
    let expected = [Code::OutcomeUnknown, Code::Unresponsive, Code::Unresponsive];
    assert_eq!(calls.each_mut().map(failure), expected.map(Some));
    assert_eq!(harness.calls.len(), 1);
}

#[test]
fn a_page_that_works_without_end_runs_out_of_time_and_the_next_call_goes_ahead() {
    let mut harness = Harness::new();
    let (mut endless, mut early) = (harness.read(), harness.read());
    harness.work(QUEUE_TIME);
    assert_eq!((failure(&mut endless), failure(&mut early)), (None, Some(Code::Timeout)));
    let mut late = harness.read();
    harness.work(REPLY_TIME - QUEUE_TIME);
    assert_eq!(failure(&mut endless), Some(Code::Timeout));
    harness.reply(0);
    assert!(late.try_recv().is_err(), "the late reply is not taken for this call's");
    harness.reply(1);
    assert!(late.try_recv().unwrap().is_ok());
}

#[test]
fn progress_gives_a_call_more_time_up_to_a_limit() {
    let mut harness = Harness::new();
    let (mut long, mut waited) = (harness.read(), Duration::ZERO);
    while failure(&mut long).is_none() {
        harness.dispatcher.progress(harness.calls[0].id, Step::Settling, harness.now);
        harness.work(5 * SECOND);
        waited += 5 * SECOND;
    }
    assert_eq!(waited, LONG_CALL_TIME + REPLY_TIME);
}

#[test]
fn a_write_withdrawn_during_its_probe_is_not_sent() {
    let mut harness = Harness::new();
    drop(harness.write());
    harness.pong(harness.last_ping, 1000.0);
    assert!(harness.calls.is_empty());
}

#[test]
fn a_queued_write_meets_the_role_of_the_time_it_is_sent() {
    let mut harness = Harness::new();
    let (_read, mut write) = (harness.read(), harness.write());
    harness.primary = id("b");
    harness.reply(0);
    assert_eq!(failure(&mut write), Some(Code::NotPrimary));
    assert_eq!(harness.calls.len(), 1);
}

#[test]
fn files_go_a_part_at_a_time_and_the_call_gets_a_fresh_deadline() {
    let mut harness = Harness::new();
    let mut read = harness.read_with_parts(10);
    for sent in 1..=10 {
        assert_eq!((harness.parts, harness.calls.len()), (sent, 0));
        harness.wait(SECOND);
        harness.pong(harness.last_ping, 1000.0 + 1000.0 * sent as f64);
    }
    assert_eq!((harness.calls[0].start_by, failure(&mut read)), (PageTime(14_000.0), None));
}

#[test]
fn the_small_columns_of_a_wide_file_take_few_round_trips() {
    let (mut harness, args) = (Harness::new(), Arguments::new());
    let mut call = TabCall::new(&Request::check("vtable_meta", &args).unwrap(), args, Caller::default());
    call.inputs.parts.resize(900, (Series(0), to_raw_value(&[1234; 11]).unwrap()));
    let _read = harness.submit_call(call);
    for _ in 0..4 {
        harness.pong(harness.last_ping, 1000.0);
    }
    assert_eq!((harness.parts, harness.calls.len()), (900, 1));
}

#[test]
fn a_page_that_takes_files_in_too_slowly_never_gets_the_call() {
    let mut harness = Harness::new();
    let mut read = harness.read_with_parts(100);
    for _ in 0..LOAD_TIME.as_secs() {
        assert_eq!(failure(&mut read), None);
        harness.wait(SECOND);
        harness.pong(harness.last_ping, 1000.0);
    }
    assert_eq!((failure(&mut read), harness.calls.len()), (Some(Code::Timeout), 0));
}

#[test]
fn output_is_bounded() {
    let mut harness = Harness::new();
    let mut export = harness.submit("vtable_export", json!({ "path": "a.csv" }));
    let part = RawValue::from_string(format!("\"{}\"", "x".repeat(1 << 20))).unwrap();
    for _ in 0..vtable_tools::limits::MAX_FILE_BYTES >> 20 {
        assert_eq!(failure(&mut export), None);
        harness.dispatcher.output(harness.calls[0].id, part.clone());
    }
    assert_eq!(failure(&mut export), Some(Code::TooLarge));
}

#[test]
fn a_waiting_call_takes_its_turn_and_then_holds_up_nothing() {
    let mut harness = Harness::new();
    let (_earlier, mut watch, mut write) = (harness.read(), harness.watch(), harness.write());
    assert_eq!(harness.calls.len(), 1, "it must see what the earlier calls did");
    harness.reply(0);
    harness.pong(harness.last_ping, 1000.0);
    harness.reply(2);
    assert!(write.try_recv().unwrap().is_ok() && watch.try_recv().is_err());
    let mut read = harness.read();
    harness.reply(1);
    assert!(watch.try_recv().unwrap().is_ok() && read.try_recv().is_err());
}

#[test]
fn a_waiting_call_keeps_its_deadlines() {
    let mut harness = Harness::new();
    let mut endless = harness.watch();
    harness.work(REPLY_TIME - SECOND);
    assert_eq!(failure(&mut endless), None);
    harness.work(SECOND);
    assert_eq!(failure(&mut endless), Some(Code::Timeout));
    let mut unheard = harness.watch();
    harness.wait(ANSWER_WITHIN);
    assert_eq!(failure(&mut unheard), Some(Code::Unresponsive));
}

#[test]
fn waiting_calls_are_bounded_and_leave_room_for_others() {
    let mut harness = Harness::new();
    let _watches: Vec<_> = (0..MAX_BACKGROUND_CALLS).map(|_| harness.watch()).collect();
    assert_eq!(failure(&mut harness.watch()), Some(Code::Busy));
    let _read = harness.read();
    assert_eq!(harness.calls.len(), MAX_BACKGROUND_CALLS + 1);
}
