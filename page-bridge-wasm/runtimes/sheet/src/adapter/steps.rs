//! The user's undo stack: making a change one step of it, taking a step back, and finding the steps that they made.

use bridge_page::clock::keep_alive;
use bridge_page::js::{self, Js};
use bridge_page::recovery::persistent;
use vtable_tools::{Code, Result};

use super::Book;
use super::commands::vetoed;

const UNDO_SERVICE: &str = "univer.undo-redo.service";

/// One step of the user's undo stack, as Univer's own lists of mutations.
#[derive(Clone)]
pub struct Step {
    undo: Js,
    redo: Js,
}

/// A change that no command of Univer's makes, and its inverse.
#[derive(Clone, Default)]
pub struct Mutations {
    pub redo: Vec<Js>,
    pub undo: Vec<Js>,
}

impl Step {
    /// Has the user's own undo of it run these first.
    pub fn also_undoes(&self, mutations: Vec<Js>) -> Result<()> {
        mutations.into_iter().try_for_each(|mutation| self.undo.call("unshift", (mutation,)).map(drop))
    }
}

/// The steps that the agent made, or has read the outcome of.
fn known_steps() -> Js {
    persistent::get_or("sheet steps", || Js::of(js_sys::WeakSet::new()))
}

/// The id of the sheet that a step is about, if it is about one.
fn sheet_of(item: &Js) -> Option<String> {
    let of = |mutation: Js| {
        mutation.get("params.subUnitId").or_else(|| mutation.get("params.to.subUnitId")).string()
    };
    item.get("redoMutations").items().find_map(of)
}

impl Book {
    fn undo_stack(&self) -> Result<Js> {
        self.service(UNDO_SERVICE)?.call("_getUndoStack", (&self.id, true))
    }

    /// Runs commands as one step of the user's undo stack, all or nothing.
    pub fn as_one_step(&self, work: impl FnOnce() -> Result<()>) -> Result<Step> {
        let (history, stack) = (self.service(UNDO_SERVICE)?, self.undo_stack()?);
        let top = || stack.call("at", (-1,));
        let before = top()?;
        // The default mode keeps only the first command's undo, and so restores wrong values.
        let name = format!("vtable-bridge {} {}", js::now(), js_sys::Math::random());
        let group = history.call_if_present("beginUndoRedoGroup", (&self.id, name, "append"))?;
        let outcome = self.keeping_selection(work);
        group.call_if_present("dispose", ())?;
        let item = Some(top()?).filter(|item| *item != before).unwrap_or_default();
        let step = Step { undo: item.get("undoMutations"), redo: item.get("redoMutations") };
        if item.is_object() {
            known_steps().call("add", (&item,))?;
        }
        if outcome.is_err() && item.is_object() {
            stack.call("pop", ())?;
            history.call("_updateStatus", ())?;
            self.mutate(step.undo.items())?;
        }
        outcome.map(|()| step)
    }

    /// Takes a step back, as a new step, which it returns.
    pub fn reverse(&self, step: &Step) -> Result<Step> {
        self.as_one_step(|| {
            self.apply(Mutations { redo: step.undo.items().collect(), undo: step.redo.items().collect() })
        })
    }

    /// Runs mutations as a command would, within [`Self::as_one_step`].
    pub fn apply(&self, Mutations { redo, undo }: Mutations) -> Result<()> {
        if redo.is_empty() && undo.is_empty() {
            return Ok(());
        }
        self.mutate(redo.iter().cloned())?;
        let [redo, undo] = [redo, undo].map(|list| list.into_iter().collect::<Js>().into());
        let item =
            Js::object([("unitID", (&self.id).into()), ("undoMutations", undo), ("redoMutations", redo)]);
        self.service(UNDO_SERVICE)?.call("pushUndoRedo", (item,)).map(drop)
    }

    /// Runs mutations as a late part of `step`.
    pub fn add_to(&self, step: &Step, Mutations { redo, undo }: Mutations) -> Result<()> {
        self.mutate(redo.iter().cloned())?;
        redo.into_iter().try_for_each(|mutation| step.redo.call("push", (mutation,)).map(drop))?;
        step.also_undoes(undo)
    }

    pub(super) fn mutation(&self, id: &str, params: Js) -> Result<Js> {
        params.set("unitId", &self.id)?;
        Ok(Js::object([("id", id.into()), ("params", params.into())]))
    }

    fn mutate(&self, mutations: impl Iterator<Item = Js>) -> Result<()> {
        for (index, mutation) in mutations.enumerate() {
            let done = self.api.call("syncExecuteCommand", (mutation.get("id"), mutation.get("params")))?;
            match (done.is_truthy(), index) {
                (true, _) => keep_alive(),
                (false, 0) => return Err(vetoed()),
                (false, _) => {
                    return Err(
                        Code::OutcomeUnknown.error("The app stopped the change partway. Read the sheet.")
                    );
                }
            };
        }
        Ok(())
    }

    /// Notes that the agent has read the sheet with this id, or else the whole workbook.
    pub fn note_read(&self, sheet: Option<&str>) -> Result<()> {
        let is_read = |item: &Js| sheet.zip(sheet_of(item)).is_none_or(|(read, changed)| read == changed);
        let known = known_steps();
        self.undo_stack()?.items().filter(is_read).try_for_each(|item| known.call("add", (item,)).map(drop))
    }

    /// For each change of the user's that the agent has not read, the id of its sheet if it has one.
    pub fn unread_changes(&self) -> Result<Vec<Option<String>>> {
        let known = known_steps();
        let is_unread = |item: &Js| !known.call("has", (item,)).is_ok_and(|has| has.is_truthy());
        Ok(self.undo_stack()?.items().filter(is_unread).map(|item| sheet_of(&item)).collect())
    }
}
