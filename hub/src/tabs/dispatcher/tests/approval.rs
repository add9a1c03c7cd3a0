//! Calls that wait for the user, and calls whose caller hangs up.

use super::*;

impl Harness {
    fn running_write(&mut self) -> Pending {
        let write = self.write();
        self.pong(self.last_ping, 1000.0);
        write
    }

    fn asking_write(&mut self) -> Pending {
        let write = self.running_write();
        self.dispatcher.asking(self.calls[0].id, self.now);
        self.advance();
        write
    }

    fn approve(&mut self) {
        self.dispatcher.approved(self.calls[0].id, self.now);
        self.advance();
    }
}

#[test]
fn an_approved_call_waits_for_the_running_read_and_for_a_sign_of_life() {
    let mut harness = Harness::new();
    let (mut write, _read) = (harness.asking_write(), harness.read());
    harness.approve();
    harness.reply(1);
    assert_eq!(harness.proceeded, 0);
    harness.pong(harness.last_ping, 1000.0);
    assert_eq!((harness.proceeded, harness.calls.len()), (1, 2));
    harness.wait(SILENCE);
    assert_eq!(failure(&mut write), Some(Code::OutcomeUnknown));
}

#[test]
fn a_question_that_nobody_answers_is_taken_back() {
    let mut harness = Harness::new();
    let mut write = harness.asking_write();
    harness.work(APPROVAL_TIME - SECOND);
    assert_eq!(failure(&mut write), None);
    harness.work(SECOND);
    harness.approve();
    harness.pong(harness.last_ping, 1000.0);
    assert_eq!((failure(&mut write), harness.withdrawn, harness.proceeded), (Some(Code::Timeout), 1, 0));
}

#[test]
fn a_page_that_falls_silent_while_it_asks_has_changed_nothing() {
    let mut harness = Harness::new();
    let mut write = harness.asking_write();
    harness.wait(SILENCE);
    assert_eq!((failure(&mut write), harness.withdrawn), (Some(Code::Unresponsive), 1));
}

#[test]
fn an_approval_after_the_caller_has_gone_runs_nothing() {
    let mut harness = Harness::new();
    drop(harness.asking_write());
    harness.approve();
    harness.pong(harness.last_ping, 1000.0);
    assert_eq!((harness.withdrawn, harness.proceeded), (1, 0));
}

#[test]
fn a_running_write_that_is_withdrawn_keeps_its_turn_until_the_page_replies() {
    let mut harness = Harness::new();
    drop(harness.running_write());
    let _read = harness.read();
    harness.work(SECOND);
    assert_eq!((harness.withdrawn, harness.calls.len()), (1, 1));
    harness.reply(0);
    assert_eq!(harness.calls.len(), 2);
}
