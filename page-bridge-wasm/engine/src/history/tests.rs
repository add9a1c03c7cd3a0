use std::cell::Cell;

use vtable_tools::catalog::page::HistoryAction;

use super::*;
use crate::grid::memory::event_loop::block_on;
use crate::grid::memory::{App, Page, Session, history_args, reply};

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

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(self.take_back())
    }
}

impl Step {
    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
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
    let (history, number) = (
        History::new(Mask::default(), Session::default(), move || edits.replace(edits.get() + 1), drop),
        Rc::new(RefCell::new(last)),
    );
    for before in 0..last {
        let origin = Origin::new("test".into(), String::new(), "count", "");
        history.record(
            origin,
            Rc::new(Step { number: number.clone(), before, after: before + 1, cells }),
            None,
        );
    }
    let act = move |action, edit: Option<&str>| {
        let args = history_args(action, edit.map(Into::into));
        block_on(history.handle(&args, &User, &|_, _| {}, &reply())).err().map(|error| error.code)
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

#[test]
fn the_first_stored_format_is_still_read() {
    let mut page = Page::of([App::with_quantities(&[1, 9])]);
    page.storage.save(include_str!("../../../../tests/released/samples/history.json"));
    page.reload();
    assert_eq!(page.undo().unwrap_err().code, Code::Unsupported);
    page.history(HistoryAction::Undo, Some("e1".into())).unwrap();
    assert_eq!(page.app().numbers("qty"), [1, 2]);
}

#[test]
fn a_history_that_cannot_be_read_is_passed_over() {
    let sample = include_str!("../../../../tests/released/samples/history.json");
    for stored in ["", "{", &sample.replacen("1", "2", 1)] {
        let mut page = Page::of([App::with_quantities(&[1, 9])]);
        page.storage.save(stored);
        page.reload();
        assert_eq!(page.undo().unwrap_err().code, Code::NotFound);
    }
}
