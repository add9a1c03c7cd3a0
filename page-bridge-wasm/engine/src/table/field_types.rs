//! What a grid adds to its values when a field's type is worked out: how they are displayed, and what the page declares.

use vtable_tools::Result;
use vtable_tools::notation::TypeName;
use vtable_tools::notation::date::is_date;

use super::Table;
use crate::grid::{Field, Subset};
use crate::sql::Column;
use crate::types::{ColumnType, Hints};

/// How many records a description of a field looks at. SQL looks at all.
const SAMPLED_RECORDS: usize = 2000;

/// Some of a field's values, from all over its table.
pub struct Sample {
    pub rows: Vec<usize>,
    pub values: Column,
}

impl Table {
    pub(super) fn declared(&self, field: &Field) -> Option<TypeName> {
        let mut declared = self.environment.declared.iter().rev();
        declared.find(|(name, _)| name.eq_ignore_ascii_case(&field.name)).map(|(_, type_name)| *type_name)
    }

    pub(super) fn unknown_declarations(&self) -> Option<String> {
        let is_unknown = |name: &&str| self.field(name).is_err() && !self.mask.hides_field(name);
        let names: Vec<_> =
            self.environment.declared.iter().map(|(name, _)| name.as_str()).filter(is_unknown).collect();
        (!names.is_empty()).then(|| {
            format!("The page declares a type for {}, which {} does not have.", names.join(", "), self.name)
        })
    }

    /// `row_of` gives the table's row for one of `values`.
    pub(super) fn type_of(
        &self,
        field: &Field,
        values: &Column,
        row_of: &dyn Fn(usize) -> usize,
    ) -> ColumnType {
        let shows_date = |index| {
            let shown = self.grid.displayed(Subset::Rows(&self.records, &[row_of(index)]), field);
            shown.is_ok_and(|shown| is_date(&shown.get(0).value.to_text()))
        };
        let shows_date = field.is_formatted().then_some(&shows_date as _);
        ColumnType::infer(values, Hints { name: &field.name, declared: self.declared(field), shows_date })
    }

    pub fn sample(&self, field: &Field) -> Result<Sample> {
        let all = self.records.rows();
        // Not at even steps, which would miss most values of a column that repeats itself.
        let (step, mut offset) = (all.div_ceil(SAMPLED_RECORDS).max(1), 0_u32);
        let scattered = (0..all).step_by(step).map(|start| {
            offset = offset.wrapping_add(0x9E37_79B9);
            start + (offset >> 8) as usize % step
        });
        let rows: Vec<_> = scattered.filter(|row| self.records.has(*row)).collect();
        Ok(Sample { values: self.grid.values(Subset::Rows(&self.records, &rows), field)?.column()?, rows })
    }

    pub fn sampled_type(&self, field: &Field, sample: &Sample) -> ColumnType {
        self.type_of(field, &sample.values, &|index| sample.rows.get(index).copied().unwrap_or_default())
    }
}
