//! The hidden columns that a table has only for SQL that names them: how each field's cells look, and `_selected`.
//! SQLite allows too few columns for every field to have them all. A real field of such a name comes first.

use vtable_tools::{Code, Result};

use super::Table;
use crate::grid::{Field, Records, Subset};
use crate::sql::{Column, quoted};
use crate::value::Value;

pub const SELECTED: &str = "_selected";
/// The app's style functions run for each cell, which is too slow for more.
const MAX_LOOKED_AT: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Color,
    Background,
    Clipped,
}

impl Look {
    pub const ALL: [Self; 3] = [Self::Color, Self::Background, Self::Clipped];

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Color => "$color",
            Self::Background => "$background",
            Self::Clipped => "$clipped",
        }
    }
}

/// How a grid's cells look, which only the page can tell.
pub trait Appearance {
    /// By row, for the cells on `line` of up to `limit` records, the nearest to the screen first. None where that
    /// is not known.
    fn looks(&self, records: &Records, line: usize, look: Look, limit: usize) -> Result<Vec<Option<Value>>>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnDemand {
    Selected,
    /// Of the field with this index.
    Look(usize, Look),
}

impl Table {
    /// Adds those that `sql` may name.
    pub(super) fn add_on_demand(&self, sql: &str) {
        let sql = sql.to_ascii_lowercase().replace("\"\"", "\"");
        let looks = Look::ALL.into_iter().filter(|look| sql.contains(look.suffix()));
        let looks =
            looks.flat_map(|look| (0..self.fields.len()).map(move |field| OnDemand::Look(field, look)));
        for column in looks.chain([OnDemand::Selected]) {
            let name = self.on_demand_name(column).to_ascii_lowercase();
            let is_taken = || self.fields.iter().any(|field| field.name.eq_ignore_ascii_case(&name));
            if sql.contains(&name) && !is_taken() && !self.on_demand.borrow().contains(&column) {
                self.on_demand.borrow_mut().push(column);
            }
        }
    }

    pub(super) fn on_demand_name(&self, column: OnDemand) -> String {
        match column {
            OnDemand::Selected => SELECTED.into(),
            OnDemand::Look(field, look) => {
                self.fields.get(field).map(|field| field.name.clone()).unwrap_or_default() + look.suffix()
            }
        }
    }

    pub(super) fn load_on_demand(&self, column: OnDemand) -> Result<Column> {
        let name = quoted(&self.on_demand_name(column));
        if self.grid.kind().is_pivot() || self.snapshot().is_some() {
            return Err(Code::Unsupported.error(format!(
                "{} has no {name}, since its records have no cells of their own. Use vtable_read_cells or vtable_cell_info.",
                self.name
            )));
        }
        match column {
            OnDemand::Selected => self.selected(),
            OnDemand::Look(field, look) => {
                self.looks(self.fields.get(field).and_then(Field::line), look, &name)
            }
        }
    }

    pub(super) fn stripe_note(&self) -> Option<String> {
        let note = || {
            format!(
                "Stripes that go by row number may differ for the records of {} that have no row now.",
                self.name
            )
        };
        self.has_off_page_backgrounds.get().then(note)
    }

    fn selected(&self) -> Result<Column> {
        let layout = self.layout()?;
        let (dimensions, mut is_selected) = (layout.dimensions(), vec![false; self.records.rows()]);
        let count = dimensions.orient((dimensions.cols, dimensions.rows)).1;
        for block in layout.selection() {
            let (_, (start, length)) =
                dimensions.orient(((block.col, block.width), (block.row, block.height)));
            let cells =
                (start..start.saturating_add(length).min(count)).map(|along| dimensions.cell_at(0, along));
            let cells: Vec<_> = cells.filter(|at| !self.is_unloaded(*at)).collect();
            let records: Vec<_> = layout.records_at(&cells).into_iter().flatten().collect();
            for row in self.records.list.first_rows(&records)?.into_iter().flatten() {
                is_selected.get_mut(row).into_iter().for_each(|flag| *flag = true);
            }
            self.keep_alive();
        }
        Ok(is_selected.into_iter().map(|flag| Value::Number(flag.into())).collect())
    }

    fn looks(&self, line: Option<usize>, look: Look, name: &str) -> Result<Column> {
        let line = line.ok_or_else(|| {
            Code::Unsupported.error(format!("{name} can't be told: the grid shows no column for that field."))
        })?;
        let appearance = self.environment.appearance.as_ref();
        let appearance = appearance.ok_or_else(|| self.grid.unsupported("see the cells of"))?;
        let looks = appearance.looks(&self.records, line, look, MAX_LOOKED_AT)?;
        let (all, known) = (self.records.count(), looks.iter().flatten().count());
        if look == Look::Background && known > self.layout()?.alongs_of(Subset::All(&self.records))?.len() {
            self.has_off_page_backgrounds.set(true);
        }
        if let unknown @ 1.. = all.saturating_sub(known) {
            let why = match known == MAX_LOOKED_AT {
                true => format!(
                    "only the {MAX_LOOKED_AT} nearest to the screen are looked at. Filter or scroll to others with vtable_view"
                ),
                false => format!(
                    "{} can't tell it for a cell that it has not drawn, or that the app draws. vtable_view scrolls to a \
                     record, and ui_screenshot shows it",
                    self.grid.library()
                ),
            };
            self.gaps
                .borrow_mut()
                .push(format!("{}.{name} is NULL for {unknown} of {all} records: {why}.", self.name));
        }
        Ok(looks.into_iter().map(Option::unwrap_or_default).collect())
    }
}
