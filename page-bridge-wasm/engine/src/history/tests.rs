use std::cell::Cell;

use vtable_tools::catalog::page::{History as Args, HistoryAction};

use super::*;
use crate::reply::Reply;

/// Moves a shared number from `before` to `after`.
struct Step {
    number: Number,
    before: usize,
    after: usize,
    cells: usize,
}

impl Change for Step {
    fn counts(&self) -> Counts {
        Counts { cells: self.cells, ..Counts::default() }
    }

    fn differences(&self, _: usize, _: usize) -> Vec<Difference> {
        Vec::new()
    }

    fn revert(&self) -> Result<(Rc<dyn Change>, Report)> {
        if *self.number.borrow() != self.after {
            return Err(Code::Conflict.error("changed since"));
        }
        self.number.replace(self.before);
        Ok((
            Rc::new(Self { number: self.number.clone(), before: self.after, after: self.before, ..*self }),
            Report::default(),
        ))
    }
}

type Number = Rc<RefCell<usize>>;

fn counted_to(last: usize) -> (impl Fn(HistoryAction, Option<&str>) -> Option<Code>, Number) {
    counted_in_edits_of(1, last)
}

fn counted_in_edits_of(
    cells: usize,
    last: usize,
) -> (impl Fn(HistoryAction, Option<&str>) -> Option<Code>, Number) {
    let edits = Cell::new(1);
    let (history, number) =
        (History::new(Mask::default(), move || edits.replace(edits.get() + 1)), Rc::new(RefCell::new(last)));
    for before in 0..last {
        let origin = Origin::new("test".into(), String::new(), "count", "");
        history.record(origin, Rc::new(Step { number: number.clone(), before, after: before + 1, cells }));
    }
    let reply = Reply { tab: "t".to_owned().try_into().unwrap(), max_bytes: 500 };
    let act = move |action, edit: Option<&str>| {
        history
            .handle(
                &Args {
                    action,
                    edit: edit.map(Into::into),
                    offset: None,
                    path: None,
                    overwrite: false,
                    accept_dialog: false,
                },
                &|_, _| {},
                &reply,
            )
            .err()
            .map(|error| error.code)
    };
    (act, number)
}

#[test]
fn undo_and_redo_retrace_their_steps() {
    let (act, number) = counted_to(2);
    use HistoryAction::{Redo, Undo};
    for (action, error, expected) in [
        (Redo, Some(Code::NotFound), 2),
        (Undo, None, 1),
        (Undo, None, 0),
        (Undo, Some(Code::NotFound), 0),
        (Redo, None, 1),
        (Redo, None, 2),
    ] {
        assert_eq!((act(action, None), *number.borrow()), (error, expected));
    }
}

#[test]
fn a_refused_undo_stays_on_the_list() {
    let (act, number) = counted_to(2);
    assert_eq!(act(HistoryAction::Undo, Some("e1")), Some(Code::Conflict));
    assert_eq!([act(HistoryAction::Undo, Some("e2")), act(HistoryAction::Undo, Some("e1"))], [None, None]);
    assert_eq!(*number.borrow(), 0);
}

#[test]
fn the_oldest_edits_are_forgotten() {
    for (act, _) in [(1, HISTORY_EDITS + 1), (HISTORY_CHANGES / 4, 5)]
        .map(|(cells, last)| counted_in_edits_of(cells, last))
    {
        assert_eq!(
            [act(HistoryAction::List, Some("e1")), act(HistoryAction::List, Some("e2"))],
            [Some(Code::NotFound), None]
        );
    }
}
