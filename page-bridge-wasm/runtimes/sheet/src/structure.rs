//! Changes to rows, columns and sheets, and taking them back.

use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{Change, Counts, Difference, Outcome, Place, Report, What};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::run::Run;
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal, Row};
use bridge_page::dom::wait::pause;
use bridge_page::js;
use serde::Serialize;
use vtable_tools::{Code, Error, Result};

use super::adapter::{Book, Permission, Sheet, Step};
use super::address::{Area, Lines};
use super::formula_snapshot::FormulaSnapshot;
use super::open;
use super::shift_log::ShiftLog;
use crate::Workbooks;

/// Univer selects what follows deleted lines at most this often. Sooner, it does so from a timer, out of our reach.
const SELECTION_THROTTLE_MS: f64 = 310.0;

#[derive(Clone)]
pub enum Action {
    Insert(Lines),
    Delete(Lines),
    AddSheet,
    DeleteSheet,
    Rename(String),
}

/// An action, and the name of the sheet that it is for.
#[derive(Clone)]
pub struct Operation {
    pub sheet: String,
    pub action: Action,
}

impl Operation {
    fn inverse(&self) -> Self {
        let sheet = self.sheet.clone();
        match &self.action {
            Action::Insert(lines) => Self { sheet, action: Action::Delete(*lines) },
            Action::Delete(lines) => Self { sheet, action: Action::Insert(*lines) },
            Action::AddSheet => Self { sheet, action: Action::DeleteSheet },
            Action::DeleteSheet => Self { sheet, action: Action::AddSheet },
            Action::Rename(name) => Self { sheet: name.clone(), action: Action::Rename(sheet) },
        }
    }

    fn target(&self, book: &Book) -> Result<Sheet> {
        super::pick::sheet(book, Some(&self.sheet))
    }

    fn check_allowed(&self, book: &Book) -> Result<()> {
        let (wanted, area) = match self.action {
            Action::AddSheet => return book.check_may_add_sheet(),
            Action::Insert(lines) => (Permission::Insert(lines.axis), lines.area()),
            Action::Delete(lines) => (Permission::Delete(lines.axis), lines.area()),
            Action::DeleteSheet => (Permission::DeleteSheet, Area::ALL),
            Action::Rename(_) => (Permission::RenameSheet, Area::ALL),
        };
        self.target(book)?.check_may(wanted, area)?;
        book.check_not_typing(|_, _| true)
    }

    /// What has been entered in the cells that it would remove.
    fn removed_cells(&self, book: &Book) -> Result<Vec<(String, Value)>> {
        let area = match self.action {
            Action::Delete(lines) => lines.area(),
            Action::DeleteSheet => Area::ALL,
            _ => return Ok(Vec::new()),
        };
        Ok(self
            .target(book)?
            .entered(area)?
            .iter()
            .map(|(pos, cell)| (pos.to_string(), cell.input()))
            .collect())
    }

    fn run(&self, book: &Book) -> Result<()> {
        match &self.action {
            Action::Insert(lines) => self.target(book)?.insert(*lines),
            Action::Delete(lines) => self.target(book)?.delete(*lines),
            Action::AddSheet => book.add_sheet(&self.sheet),
            Action::DeleteSheet => self.target(book)?.remove(),
            Action::Rename(name) => self.target(book)?.rename(name),
        }
    }

    fn counts(&self) -> Counts {
        let none = Counts::default();
        match self.action {
            Action::Insert(lines) => Counts { inserted: lines.count, ..none },
            Action::Delete(lines) => Counts { deleted: lines.count, ..none },
            Action::AddSheet => Counts { inserted: 1, ..none },
            Action::DeleteSheet => Counts { deleted: 1, ..none },
            Action::Rename(_) => Counts { updated: 1, ..none },
        }
    }

    fn difference(&self) -> Difference {
        let (Counts { inserted, deleted, .. }, sheet) = (self.counts(), self.sheet.clone());
        let what = match &self.action {
            Action::Insert(_) | Action::AddSheet => What::Inserted { inserted, after: None },
            Action::Delete(_) | Action::DeleteSheet => What::Deleted { deleted, before: None },
            Action::Rename(name) => {
                let (before, after) = (Value::Text(sheet.clone()), Value::Text(name.clone()));
                What::Changed { field: Some("name".into()), before, after, displayed: Default::default() }
            }
        };
        let range = match self.action {
            Action::Insert(lines) | Action::Delete(lines) => Some(lines.area().to_string()),
            _ => None,
        };
        Difference { place: Place::Cells { sheet, range }, what }
    }

    /// The user is shown the cells that would go, too.
    fn proposal(&self, book: &Book) -> Result<Proposal> {
        self.check_allowed(book)?;
        let values = self.removed_cells(book)?;
        let lost = values.iter().map(|(pos, value)| Difference {
            place: Place::Cells { sheet: self.sheet.clone(), range: Some(pos.clone()) },
            what: What::Deleted { deleted: 1, before: Some(value.brief()) },
        });
        let rows =
            [self.difference()].into_iter().chain(lost).take(consent::ROWS_SHOWN).map(Row::from).collect();
        Ok(Proposal { rows, changes: 1 + values.len(), values, ..Proposal::default() })
    }
}

#[derive(Serialize)]
pub struct Head {
    pub edit: Option<String>,
}

/// Plans, asks, runs and records an operation. `plan` checks the call's arguments against the workbook.
pub async fn perform(
    tool: &'static str,
    plan: impl Fn(&Book) -> Result<Operation>,
    books: &Workbooks,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    consent::obtain(call, async || open(books).and_then(|book| plan(&book)?.proposal(&book))).await?;
    let book = open(books)?;
    let (operation, shift_log) = (plan(&book)?, books.shift_log(&book)?);
    operation.check_allowed(&book)?;
    let before = FormulaSnapshot::take(&book)?;
    call.may_commit()?;
    let step = book.as_one_step(|| operation.run(&book))?;
    let (ran_at, was_deletion) = (js::now(), matches!(operation.action, Action::Delete(_)));
    let place = Row::from(operation.difference()).place;
    let (done, report) = Done::note(book.clone(), operation, step, shift_log, &before)?;
    let head = Head { edit: Some(call.record(tool, &place, done)) };
    if before.has_formulas() {
        book.calculated().await;
    }
    if was_deletion {
        pause(ran_at + SELECTION_THROTTLE_MS - js::now()).await;
    }
    report.reply(reply, &head)
}

/// Univer's own undo step puts back all that its plugins keep, but is right only while nothing has moved, and
/// nothing new refers to cells.
struct Done {
    book: Book,
    operation: Operation,
    step: Step,
    fingerprint: u64,
    /// What the inverse would have removed just afterwards.
    removed_cells: Vec<(String, Value)>,
    shift_log: Rc<ShiftLog>,
    mark: usize,
}

impl Done {
    fn note(
        book: Book,
        operation: Operation,
        step: Step,
        shift_log: Rc<ShiftLog>,
        before: &FormulaSnapshot,
    ) -> Result<(Rc<dyn Change>, Report)> {
        let unknown = |error: Error| Code::OutcomeUnknown.error(format!("The change ran. {}", error.message));
        let snapshot = FormulaSnapshot::take(&book).map_err(unknown)?;
        let (fingerprint, removed_cells) = (
            snapshot.fingerprint().map_err(unknown)?,
            operation.inverse().removed_cells(&book).map_err(unknown)?,
        );
        let mut report =
            Report { counts: operation.counts(), changes: vec![operation.difference()], ..Report::default() };
        let broken = snapshot.broken();
        if broken.len() > before.broken().len() {
            report.notes.push(format!(
                "{} formula(s) now have #REF!: {}.",
                broken.len(),
                first(&broken, 10).join(", ")
            ));
        }
        Ok((
            Rc::new(Self {
                book,
                operation,
                step,
                fingerprint,
                removed_cells,
                mark: shift_log.mark(),
                shift_log,
            }),
            report,
        ))
    }
}

impl Change for Done {
    fn counts(&self) -> Counts {
        self.operation.counts()
    }

    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        [self.operation.difference()].into_iter().skip(offset).take(count).collect()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(self.take_back())
    }
}

impl Done {
    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
        let conflict =
            |cause| Err(Code::Conflict.error(format!("{cause} since that edit. Nothing was changed.")));
        let (book, inverse) = (self.book.again()?, self.operation.inverse());
        let snapshot = FormulaSnapshot::take(&book)?;
        if !self.shift_log.since(self.mark).is_empty() || snapshot.fingerprint()? != self.fingerprint {
            return conflict("Rows, columns, sheets, formulas, merges or protection have changed");
        }
        if inverse.removed_cells(&book)? != self.removed_cells {
            return conflict("The cells that this would remove have changed");
        }
        inverse.check_allowed(&book)?;
        let step = book.reverse(&self.step)?;
        Self::note(book, inverse, step, self.shift_log.clone(), &snapshot)
    }
}
