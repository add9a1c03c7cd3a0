//! Follows the editor's own undo stack, to tell the history when the user undoes or redoes an agent's edit.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use vtable_tools::limits::HISTORY_EDITS;

use super::adapter::{Depths, Direction, TransactionId, Upcoming};
use super::change::{Footprint, Recording, Restored};
use super::document::Document;
use super::editors::TrackedEditor;

/// One press of Ctrl+Z. It stays empty if it is none of the bridge's.
pub type Step = Rc<OnceCell<Rc<Footprint>>>;

/// The top of each of the editor's two stacks, as far down as the bridge has seen them grow.
#[derive(Default)]
pub struct UndoStack {
    done: RefCell<Vec<Step>>,
    undone: RefCell<Vec<Step>>,
    /// For the transaction that the bridge is dispatching.
    own: RefCell<Option<Step>>,
    reversal: RefCell<Option<Reversal>>,
}

/// The user's undo or redo of an edit, until the editor has shown it.
struct Reversal {
    id: TransactionId,
    of: Rc<Footprint>,
    step: Step,
    old: Document,
    recording: Recording,
    restored: Restored,
    own_splices: usize,
}

fn keep_top(stack: &RefCell<Vec<Step>>, count: usize) {
    let stack = &mut *stack.borrow_mut();
    stack.drain(..stack.len().saturating_sub(count));
}

impl UndoStack {
    /// Also returns the step that `dispatch` puts on the stack.
    pub fn adding<T>(&self, dispatch: impl FnOnce() -> T) -> (T, Step) {
        let step = Step::default();
        self.own.replace(Some(step.clone()));
        let outcome = dispatch();
        self.own.take();
        (outcome, step)
    }

    pub fn before(&self, upcoming: &Upcoming, known: &Rc<TrackedEditor>) {
        let (depths, own) = (upcoming.depths(), self.own.take());
        // The editor forgets its oldest steps, what could be redone once there is a new one, or all when it is reset.
        let Depths { done, undone } =
            depths.map_or(Depths { done: HISTORY_EDITS, undone: HISTORY_EDITS }, |(before, _)| before);
        keep_top(&self.done, done);
        keep_top(&self.undone, undone);
        let direction = match depths {
            Some(_) => upcoming.direction(),
            None if own.is_none() => self.direction_by_content(upcoming),
            None => None,
        };
        let has_grown = |depth: fn(Depths) -> usize, otherwise: bool| {
            depths.map_or(otherwise, |(before, after)| depth(before) != depth(after))
        };
        let (from, to, has_grown) = match direction {
            None if has_grown(|depths| depths.done, own.is_some()) => {
                return self.done.borrow_mut().push(own.unwrap_or_default());
            }
            None => return,
            Some(Direction::Undo) => (&self.done, &self.undone, has_grown(|depths| depths.undone, true)),
            Some(Direction::Redo) => (&self.undone, &self.done, has_grown(|depths| depths.done, true)),
        };
        let (reversed, step) = (from.borrow_mut().pop(), Step::default());
        to.borrow_mut().extend(has_grown.then(|| step.clone()));
        if let Some(of) = reversed.and_then(|reversed| reversed.get().cloned())
            && let Ok(old) = Document::open(known)
        {
            let restored = of.places_in(&old.version).map(|places| of.restored(&places)).unwrap_or_default();
            let (id, own_splices, recording) =
                (upcoming.id(), upcoming.own_splices(), Recording::start(&old));
            self.reversal.replace(Some(Reversal { id, of, step, old, recording, restored, own_splices }));
        }
    }

    /// With a stack that can't be read, an undo shows in the document's coming back to what it was.
    fn direction_by_content(&self, upcoming: &Upcoming) -> Option<Direction> {
        let goes_back = |stack: &RefCell<Vec<Step>>| {
            let top = stack.borrow().last().and_then(|step| step.get().cloned());
            upcoming.changes_document() && top.is_some_and(|top| top.before == upcoming.version())
        };
        let stacks = [(&self.done, Direction::Undo), (&self.undone, Direction::Redo)];
        stacks.into_iter().find(|(stack, _)| goes_back(stack)).map(|(_, direction)| direction)
    }

    pub fn after(&self, id: &TransactionId) {
        let reversal = self.reversal.borrow_mut().take_if(|reversal| reversal.id == *id);
        let Some(Reversal { of, step, old, recording, restored, own_splices, .. }) = reversal else { return };
        let recorded = recording.finish(&old, own_splices, &restored);
        if let Ok(edit) = recorded.map(|recorded| recorded.into_edit(&old, Some(&of))) {
            step.set(edit.footprint.clone()).ok();
            edit.tell_history();
        }
    }
}
