//! Tells a table's records apart by their values, for when the app has replaced the objects.
//!
//! A key that the page declares settles it. Any other key may repeat in other data, as line numbers do in the next
//! order, so it needs support: from the record's other naming fields, or from the records around it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use vtable_tools::Result;
use vtable_tools::notation::date::is_date;

use super::Table;
use crate::grid::{Field, Record, Subset};
use crate::value::Value;

/// How many rows show which fields tell records apart: so many from the top, and so many from all over.
const SAMPLED_ROWS: usize = 12;
const SAMPLED_FIELDS: usize = 40;
const WITNESSES: usize = 7;
/// The last word of a field's name that makes it a name for something, even if it holds numbers.
const NAMING_WORDS: [&str; 7] = ["id", "uuid", "key", "no", "code", "number", "sku"];

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Basis {
    Declared,
    /// A field that is called an id, or a key that is known to be unique over all pages.
    Id,
    /// Fields that merely differ in the rows that were looked at.
    Distinct,
    /// No field does, so all of them together stand for a key.
    #[default]
    Contents,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Identity {
    basis: Basis,
    /// The fields by which a record is looked up.
    key: Vec<String>,
    /// Further fields that are expected to agree.
    support: Vec<String>,
    /// Some of the table's records. If most are still there, it still shows the same data.
    witnesses: Vec<Signature>,
    /// The words that all records had in common, by field. Another warehouse's rows may have the same ids and names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scope: Vec<(String, String)>,
}

/// A record's values in an [`Identity`]'s fields, and where it was.
#[derive(Clone, Serialize, Deserialize)]
pub struct Signature {
    pub values: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scope: Vec<String>,
    pub row: usize,
    /// How many rows the table had.
    pub rows: usize,
}

struct Sampled<'a> {
    field: &'a Field,
    values: Vec<Value>,
}

impl Sampled<'_> {
    fn filled(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(Value::to_text).filter(|text| !text.is_empty())
    }

    fn never_repeats(&self) -> bool {
        let mut seen = HashSet::new();
        self.filled().all(|text| seen.insert(text))
    }

    fn is_distinct(&self) -> bool {
        self.never_repeats() && self.filled().count() == self.values.len()
    }

    fn holds_text(&self) -> bool {
        self.values.iter().all(|value| matches!(value, Value::Text(_)))
    }

    /// Amounts, times and states change in a live feed. Names and codes do not.
    fn is_naming(&self) -> bool {
        has_naming_word(&self.field.name)
            || (self.holds_text() && self.is_distinct() && self.filled().all(|text| is_word(&text)))
    }

    fn common_word(&self) -> Option<(String, String)> {
        let [first @ Value::Text(word), _, ..] = &self.values[..] else { return None };
        (self.values.iter().all(|value| value == first) && is_word(word))
            .then(|| (self.field.name.clone(), word.clone()))
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && !is_date(text)
}

fn has_naming_word(name: &str) -> bool {
    let is_boundary = |before: &str, word: &str| {
        before.chars().last().is_none_or(|last| {
            !last.is_alphabetic() || (last.is_lowercase() && word.starts_with(char::is_uppercase))
        })
    };
    NAMING_WORDS.iter().any(|naming| {
        let parts = name.len().checked_sub(naming.len()).and_then(|start| name.split_at_checked(start));
        parts.is_some_and(|(before, word)| word.eq_ignore_ascii_case(naming) && is_boundary(before, word))
    })
}

fn sampled_rows(table: &Table) -> Vec<usize> {
    let all = table.records.rows();
    let rows = (0..all.min(SAMPLED_ROWS)).chain((SAMPLED_ROWS..all).step_by(all / SAMPLED_ROWS + 1));
    rows.filter(|row| table.records.has(*row)).collect()
}

impl Identity {
    /// One that holds while the fields in `changing` are written.
    pub fn of(table: &Table, changing: &[&str]) -> Result<Self> {
        let identity = match table.declared_key() {
            Some(key) => Self::new(Basis::Declared, key, []),
            None => Self::infer(table, &sampled_rows(table), changing)?,
        };
        Ok(identity.witnessed_in(table, &|_| false))
    }

    /// With other witnesses: rows of `table` that are there to stay.
    pub fn witnessed_in(self, table: &Table, may_leave: &dyn Fn(usize) -> bool) -> Self {
        let rows: Vec<_> = sampled_rows(table).into_iter().filter(|row| !may_leave(*row)).collect();
        let rows = rows.iter().step_by(rows.len().div_ceil(WITNESSES).max(1));
        Self {
            witnesses: rows
                .map(|&row| Signature {
                    scope: Vec::new(),
                    ..self.signature(table, &table.records.get(row), row)
                })
                .collect(),
            ..self
        }
    }

    fn new<'a>(
        basis: Basis,
        key: impl IntoIterator<Item = &'a Field>,
        support: impl IntoIterator<Item = &'a Field>,
    ) -> Self {
        let key: Vec<_> = key.into_iter().map(|field| field.name.clone()).collect();
        let support = support.into_iter().map(|field| field.name.clone()).filter(|name| !key.contains(name));
        Self { basis, support: support.collect(), key, ..Self::default() }
    }

    fn infer(table: &Table, rows: &[usize], changing: &[&str]) -> Result<Self> {
        let sample = |field| {
            let values = table.grid.values(Subset::Rows(&table.records, rows), field)?.column()?;
            Ok(Sampled { field, values: (0..rows.len()).map(|index| values.value(index)).collect() })
        };
        let steady = table.fields.iter().filter(|field| field.is_data() && !changing.contains(&&*field.name));
        let steady = steady.take(SAMPLED_FIELDS).map(sample).collect::<Result<Vec<_>>>()?;
        let all = || steady.iter().map(|sampled| sampled.field);
        let naming: Vec<_> = steady.iter().filter(|sampled| sampled.is_naming()).collect();
        let names = || naming.iter().map(|sampled| sampled.field);
        let scope = steady.iter().filter_map(Sampled::common_word).collect();
        if let Some(id) = table.id_field().map(sample).transpose()?.filter(Sampled::never_repeats) {
            return Ok(Self { scope, ..Self::new(Basis::Id, [id.field], names()) });
        }
        let first = steady.first().into_iter().chain(naming.iter().copied()).find(|own| own.is_distinct());
        let identity = match first {
            Some(first) if first.holds_text() => Self::new(Basis::Distinct, [first.field], names()),
            // A number may only count the rows, so it is no key without the names beside it, or else all the rest.
            Some(first) if names().any(|field| field.name != first.field.name) => {
                let others = names().filter(|field| field.name != first.field.name);
                Self::new(Basis::Distinct, [first.field].into_iter().chain(others), [])
            }
            Some(first) => Self::new(Basis::Distinct, [first.field], all()),
            None => Self::new(Basis::Contents, all(), []),
        };
        Ok(Self { scope, ..identity })
    }

    /// The same for finding records on any page, once their signatures are known to be unique over all.
    pub fn across_pages(self) -> Self {
        let basis = if self.basis == Basis::Declared { Basis::Declared } else { Basis::Id };
        Self { basis, witnesses: Vec::new(), ..self }
    }

    /// None if the records have nothing that could be called one.
    pub fn key(&self) -> Option<&[String]> {
        (self.basis != Basis::Contents).then_some(&self.key)
    }

    /// The key, where the app too is likely to know its records by it.
    pub fn apps_key(&self) -> Option<&[String]> {
        matches!(self.basis, Basis::Declared | Basis::Id).then_some(&self.key)
    }

    pub fn fields(&self) -> impl Iterator<Item = &String> {
        self.key.iter().chain(&self.support)
    }

    pub fn signature(&self, table: &Table, record: &Record, row: usize) -> Signature {
        let values = self.fields().map(|name| text_in(table, record, name)).collect();
        let scope = self.scope.iter().map(|(name, _)| text_in(table, record, name)).collect();
        Signature { values, scope, row, rows: table.records.rows() }
    }

    pub fn search<'a>(&'a self, table: &'a Table) -> CopySearch<'a> {
        let (by_key, present, in_scope) = Default::default();
        CopySearch { identity: self, table, by_key, present, in_scope }
    }
}

fn text_in(table: &Table, record: &Record, field: &str) -> String {
    let stored = table.field(field).and_then(|field| table.value(record, field));
    stored.map(|stored| stored.value.to_text()).unwrap_or_default()
}

/// Looks for records in a table as it is now.
pub struct CopySearch<'a> {
    identity: &'a Identity,
    table: &'a Table,
    /// The row that has each key, or None where several have.
    by_key: OnceCell<HashMap<Vec<String>, Option<usize>>>,
    /// Whether each witness is there.
    present: OnceCell<Vec<bool>>,
    /// Whether most rows still have each word of the scope.
    in_scope: OnceCell<Vec<bool>>,
}

impl CopySearch<'_> {
    /// The row of the record, if the evidence leaves no doubt.
    pub fn row_of(&self, wanted: &Signature) -> Option<usize> {
        let (table, scope) = (self.table, &self.identity.scope);
        let has =
            |row: usize, field: &str, word: &str| text_in(table, &table.records.get(row), field) == word;
        let is_still_common = |(field, word): &(String, String)| {
            let rows = sampled_rows(table);
            2 * rows.iter().filter(|row| has(**row, field, word)).count() >= rows.len()
        };
        let row = self.row_in_any_scope(wanted)?;
        let in_scope = || self.in_scope.get_or_init(|| scope.iter().map(is_still_common).collect());
        let mut words = scope.iter().zip(&wanted.scope).enumerate();
        words
            .all(|(index, ((field, _), own))| has(row, field, own) || in_scope().get(index) == Some(&true))
            .then_some(row)
    }

    pub fn row_in_any_scope(&self, wanted: &Signature) -> Option<usize> {
        let (row, is_exact) = self.candidate(wanted)?;
        let is_same_size = wanted.rows == self.table.records.rows();
        let is_sure = match self.identity.basis {
            Basis::Declared => true,
            Basis::Id => is_exact || self.is_same_data(Some(wanted)) == Some(true),
            // Once records have come or gone, it may be a twin that was not among the rows that were looked at.
            Basis::Distinct if !is_exact && !is_same_size => false,
            Basis::Contents if row != wanted.row || !is_same_size => false,
            Basis::Distinct | Basis::Contents => self.is_same_data(Some(wanted)).unwrap_or(is_exact),
        };
        is_sure.then_some(row)
    }

    /// Whether most of the witnesses are still there, leaving one record aside. None if there are no others.
    pub fn is_same_data(&self, besides: Option<&Signature>) -> Option<bool> {
        let witnesses = &self.identity.witnesses;
        let is_present = |witness| self.candidate(witness).is_some_and(|(_, is_exact)| is_exact);
        let present = self.present.get_or_init(|| witnesses.iter().map(is_present).collect());
        let others = witnesses.iter().zip(present);
        let others = others.filter(|(witness, _)| besides.is_none_or(|own| own.values != witness.values));
        let (all, found) = others.fold((0, 0), |(all, found), (_, is)| (all + 1, found + usize::from(*is)));
        (all > 0).then_some(2 * found > all)
    }

    /// A row with the same key, and whether the rest of the signature agrees too.
    fn candidate(&self, wanted: &Signature) -> Option<(usize, bool)> {
        let (records, key) = (&self.table.records, wanted.values.get(..self.identity.key.len())?);
        let is_exact =
            |row| self.identity.signature(self.table, &records.get(row), row).values == wanted.values;
        if wanted.rows == records.rows() && records.has(wanted.row) && is_exact(wanted.row) {
            return Some((wanted.row, true));
        }
        let row = (*self.by_key.get_or_init(|| self.index().unwrap_or_default()).get(key)?)?;
        Some((row, is_exact(row)))
    }

    fn index(&self) -> Result<HashMap<Vec<String>, Option<usize>>> {
        let columns = self.identity.key.iter().map(|name| self.table.stored(self.table.field(name)?));
        let (columns, mut rows) = (columns.collect::<Result<Vec<_>>>()?, HashMap::new());
        for row in 0..self.table.records.rows() {
            let key: Vec<_> = columns.iter().map(|column| column.value(row).to_text()).collect();
            if key.iter().any(|part| !part.is_empty()) {
                rows.entry(key).and_modify(|only| *only = None).or_insert(Some(row));
            }
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::has_naming_word;

    #[test]
    fn a_naming_word_must_be_a_whole_last_word() {
        assert!(["id", "SKU", "order_no", "productId", "zip code"].into_iter().all(has_naming_word));
        assert!(!["paid", "casino", "monkey", "id_of", "数量"].into_iter().any(has_naming_word));
    }
}
