//! Calls that wait for the user, and calls whose caller hangs up.

use super::*;

impl Rig {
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
    let mut rig = Rig::new();
    let (mut write, _read) = (rig.asking_write(), rig.read());
    rig.approve();
    rig.reply(1);
    assert_eq!(rig.proceeded, 0);
    rig.pong(rig.last_ping, 1000.0);
    assert_eq!((rig.proceeded, rig.calls.len()), (1, 2));
    rig.wait(SILENCE);
    assert_eq!(failure(&mut write), Some(Code::OutcomeUnknown));
}

#[test]
fn a_question_that_nobody_answers_is_taken_back() {
    let mut rig = Rig::new();
    let mut write = rig.asking_write();
    rig.work(APPROVAL_TIME - SECOND);
    assert_eq!(failure(&mut write), None);
    rig.work(SECOND);
    rig.approve();
    rig.pong(rig.last_ping, 1000.0);
    assert_eq!((failure(&mut write), rig.withdrawn, rig.proceeded), (Some(Code::Timeout), 1, 0));
}

#[test]
fn a_page_that_falls_silent_while_it_asks_has_changed_nothing() {
    let mut rig = Rig::new();
    let mut write = rig.asking_write();
    rig.wait(SILENCE);
    assert_eq!((failure(&mut write), rig.withdrawn), (Some(Code::Unresponsive), 1));
}

#[test]
fn an_approval_after_the_caller_has_gone_runs_nothing() {
    let mut rig = Rig::new();
    drop(rig.asking_write());
    rig.approve();
    rig.pong(rig.last_ping, 1000.0);
    assert_eq!((rig.withdrawn, rig.proceeded), (1, 0));
}

#[test]
fn a_running_write_that_is_withdrawn_keeps_its_turn_until_the_page_replies() {
    let mut rig = Rig::new();
    drop(rig.running_write());
    let _read = rig.read();
    rig.work(SECOND);
    assert_eq!((rig.withdrawn, rig.calls.len()), (1, 1));
    rig.reply(0);
    assert_eq!(rig.calls.len(), 2);
}
