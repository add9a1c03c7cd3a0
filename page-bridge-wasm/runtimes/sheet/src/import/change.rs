//! An import in the history: some sheets went and others came, and taking that back swaps them again.

use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{Change, Counts, Difference, Outcome, Report, SAMPLE, What};
use bridge_engine::run::Run;
use vtable_tools::workbook::Workbook;
use vtable_tools::{Code, Error, Result};

use super::of_sheet;
use crate::adapter::{Book, Permission, Sheet, Step};
use crate::address::Area;
use crate::formula_snapshot::FormulaSnapshot;

#[derive(Clone)]
pub struct Names {
    gone: Vec<String>,
    come: Vec<String>,
}

impl Names {
    pub fn of(old: &[Sheet], file: &Workbook) -> Self {
        let gone = old.iter().map(|sheet| sheet.name.clone()).collect();
        Self { gone, come: file.sheets.iter().map(|sheet| sheet.name.clone()).collect() }
    }

    pub fn differences(&self) -> Vec<Difference> {
        let gone = self.gone.iter().map(|name| of_sheet(name, What::Deleted { deleted: 1, before: None }));
        let come = self.come.iter().map(|name| of_sheet(name, What::Inserted { inserted: 1, after: None }));
        gone.chain(come).collect()
    }
}

pub fn check_may_swap(book: &Book, going: &[Sheet]) -> Result<()> {
    book.check_may_add_sheet()?;
    going.iter().try_for_each(|sheet| sheet.check_may(Permission::DeleteSheet, Area::ALL))?;
    book.check_not_typing(|_, _| true)
}

pub struct Swap {
    book: Book,
    step: Step,
    names: Names,
    /// These two are from just afterwards: the workbook's formulas, and each sheet that came, by its id.
    formulas: u64,
    contents: Vec<(String, u64)>,
}

impl Swap {
    /// Also returns the ids of the new sheets.
    pub fn run(book: &Book, old: &[Sheet], file: &Workbook) -> Result<(Self, Vec<String>)> {
        let mut ids = Vec::new();
        let step = book.as_one_step(|| book.import(file, !old.is_empty()).map(|new| ids = new))?;
        Ok((Self::note(book.clone(), step, Names::of(old, file), |id| ids.contains(id))?, ids))
    }

    fn note(book: Book, step: Step, names: Names, has_come: impl Fn(&String) -> bool) -> Result<Self> {
        let take = || {
            let come = book.sheets()?.into_iter().filter(|sheet| has_come(&sheet.id));
            let contents =
                come.map(|sheet| Ok((sheet.id.clone(), sheet.fingerprint()?))).collect::<Result<_>>()?;
            Ok((FormulaSnapshot::take(&book)?.fingerprint()?, contents))
        };
        let unknown = |error: Error| Code::OutcomeUnknown.error(format!("The change ran. {}", error.message));
        let (formulas, contents) = take().map_err(unknown)?;
        Ok(Self { book, step, names, formulas, contents })
    }

    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
        let conflict =
            |cause: &str| Code::Conflict.error(format!("{cause} since that edit. Nothing was changed."));
        let book = self.book.again()?;
        let (before, mut going) = (book.sheets()?, Vec::new());
        for (id, content) in &self.contents {
            let sheet = before.iter().find(|sheet| sheet.id == *id);
            let sheet = sheet.ok_or_else(|| conflict("A sheet that it brought has been deleted"))?;
            if sheet.fingerprint()? != *content {
                return Err(conflict(&format!("{} has changed", sheet.name)));
            }
            going.push(sheet.clone());
        }
        if FormulaSnapshot::take(&book)?.fingerprint()? != self.formulas {
            return Err(conflict("Sheets, formulas, merges or protection have changed"));
        }
        check_may_swap(&book, &going)?;
        let step = book.reverse(&self.step)?;
        let Names { gone: come, come: gone } = self.names.clone();
        let done =
            Self::note(book, step, Names { gone, come }, |id| before.iter().all(|sheet| sheet.id != *id))?;
        let report =
            Report { counts: done.counts(), changes: done.differences(0, SAMPLE), ..Report::default() };
        Ok((Rc::new(done), report))
    }
}

impl Change for Swap {
    fn counts(&self) -> Counts {
        Counts { inserted: self.names.come.len(), deleted: self.names.gone.len(), ..Counts::default() }
    }

    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        self.names.differences().into_iter().skip(offset).take(count).collect()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(self.take_back())
    }
}
