//! Puts back what the user had set in a grid, where the app's re-render after an edit has wiped it.

use std::rc::Rc;

use vtable_tools::Result;

use super::change::TableChange;
use super::identity::{self, RecordRef};
use crate::grid::{Aspect, Setting, Subset};
use crate::table::{Identity, Table};
use crate::value::Value;

/// The sort, the filter and the ticks of a table before an edit.
pub struct UsersView {
    /// Only those that were set to something.
    settings: Vec<Setting>,
    /// The rows that were ticked, by field.
    ticks: Vec<(String, Vec<usize>)>,
}

fn aspects_in_use(table: &Table) -> Vec<Aspect> {
    let arrangement = table.grid.arrangement();
    let all = [(Aspect::Filter, arrangement.filter.is_empty()), (Aspect::Sort, arrangement.sort.is_empty())];
    all.into_iter().filter(|(_, is_unset)| !is_unset).map(|(aspect, _)| aspect).collect()
}

fn ticked_rows(table: &Table, field: &str) -> Result<Vec<usize>> {
    let states = table.values(table.field(field)?)?.column()?;
    Ok((0..states.len()).filter(|&row| states.value(row) == Value::Number(1.0)).collect())
}

impl UsersView {
    pub fn of(table: &Table, change: &TableChange) -> Result<Self> {
        let in_use = aspects_in_use(table);
        let mut settings =
            table.grid.view().filter(|_| !in_use.is_empty()).map(|view| view.settings()).unwrap_or_default();
        settings.retain(|setting| in_use.contains(&setting.aspect));
        let toggles = table.fields.iter().filter(|field| field.toggle().is_some());
        let untouched = toggles.filter(|field| change.cells.iter().all(|cell| cell.field != field.name));
        let ticks = untouched.map(|field| Ok((field.name.clone(), ticked_rows(table, &field.name)?)));
        let mut ticks = ticks.collect::<Result<Vec<_>>>()?;
        ticks.retain(|(_, rows)| !rows.is_empty());
        Ok(Self { settings, ticks })
    }

    /// Returns a note on what was wiped, if anything was.
    pub fn restore(self, before: &Table, after: &Table, identity: &Rc<Identity>) -> Result<Option<String>> {
        let (in_use, mut restored, mut lost) = (aspects_in_use(after), Vec::new(), Vec::new());
        for setting in self.settings.iter().filter(|setting| !in_use.contains(&setting.aspect)) {
            // Where a server sorts, the grid's own order of the page could be another.
            let may_restore = setting.aspect != Aspect::Sort || after.partial().is_none();
            let is_back = may_restore && after.view().and_then(|view| view.restore_wiped(setting)).is_ok();
            if is_back { &mut restored } else { &mut lost }.push(setting.aspect.name());
        }
        for (name, rows) in self.ticks {
            let Some((field, column)) =
                after.field(&name).ok().and_then(|field| Some((field, field.toggle()?)))
            else {
                continue;
            };
            if !ticked_rows(after, &name)?.is_empty() {
                continue;
            }
            let ticked: Vec<_> = rows.into_iter().map(|row| RecordRef::new(before, row, identity)).collect();
            let found =
                identity::find(after, ticked.iter())?.into_iter().flatten().map(|row| after.records.get(row));
            // A tick that the record itself holds is the app's to clear.
            let is_grids = |record: &_| {
                !matches!(
                    after.value(record, field).unwrap_or_default().value,
                    Value::Bool(_) | Value::Json(_)
                )
            };
            let mut records: Vec<_> = found.filter(is_grids).collect();
            let mut shown = after.grid.shown(Subset::These(&records))?.into_iter();
            records.retain(|_| shown.next() == Some(true));
            if !records.is_empty() && after.writer().is_err() {
                lost.push("ticks");
            } else if !records.is_empty() {
                after.writer()?.restore_ticks(&records, column)?;
                restored.push("ticks");
            }
        }
        restored.dedup();
        let sentence = |what: Vec<&str>, ending: &str| {
            (!what.is_empty()).then(|| {
                format!("The app's re-render wiped the {} of {}{ending}.", what.join(", "), after.name)
            })
        };
        let sentences: Vec<_> = [sentence(restored, "; the bridge put that back"), sentence(lost, "")]
            .into_iter()
            .flatten()
            .collect();
        Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
    }
}
