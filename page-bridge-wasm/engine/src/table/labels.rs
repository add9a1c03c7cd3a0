//! Fields that store a code and display its label, such as 30 for "Paid".
//!
//! The app's list of labels is hidden in its formatter. So the formatter is tried on values that no app has: what it
//! does with those is what it does with a code that it does not know.

use vtable_tools::notation::TypeName;
use vtable_tools::{Result, clip};

use super::field_types::Sample;
use super::{GridMask, Table};
use crate::grid::{Field, Record, Simulation, Stored, Subset};
use crate::value::Value;

const MAX_CODES: usize = 100;

pub struct Labels {
    /// The codes that records have.
    pub known: Vec<(Value, String)>,
    /// What an unknown code is displayed as, unless that is the code itself, or nothing.
    fallback: Option<String>,
    /// Whether some records have a code with no label, so that the app evidently takes those.
    has_unlabelled: bool,
    /// One to try values in.
    record: Record,
}

impl Labels {
    /// A sentence that tells what to write.
    pub fn listing(&self) -> String {
        let pairs: Vec<_> = self
            .known
            .iter()
            .take(20)
            .map(|(code, label)| format!("{code} for {}", clip(label, 40)))
            .collect();
        format!("The records have {}.", pairs.join(", "))
    }
}

/// Whether `text` has the code itself in it. The P of "Pending" is only that word's initial.
fn repeats(text: &str, code: &str) -> bool {
    let may_be_initial = code.chars().all(char::is_uppercase);
    text.split(code).skip(1).any(|after| !(may_be_initial && after.starts_with(char::is_lowercase)))
}

/// Whether `text` is a word for `code`, and not the code in another notation.
fn is_label(code: &Value, text: &str) -> bool {
    let is_notation = match code.to_text().parse::<f64>() {
        Ok(_) => text.contains(|c: char| c.is_ascii_digit()),
        Err(_) => repeats(text, &code.to_text()),
    };
    !is_notation && !["", "undefined", "null"].contains(&text.trim())
}

impl Table {
    /// None unless the field is one of codes.
    pub fn labels(&self, field: &Field, sample: &Sample) -> Result<Option<Labels>> {
        let is_declared = self.declared(field) == Some(TypeName::Code);
        let has_formatter = field.is_formatted() && !self.grid.has_only_text();
        if !has_formatter || !field.is_data() || (self.declared(field).is_some() && !is_declared) {
            return Ok(None);
        }
        let (mut codes, mut rows) = (Vec::new(), Vec::new());
        for (index, row) in sample.rows.iter().enumerate() {
            match sample.values.value(index) {
                code if code.to_text().is_empty() || codes.contains(&code) => {}
                code @ (Value::Number(_) | Value::Text(_)) if codes.len() < MAX_CODES => {
                    codes.push(code);
                    rows.push(*row);
                }
                _ => return Ok(None),
            }
        }
        let (Some(example), Some(row)) = (codes.first().cloned(), rows.first()) else { return Ok(None) };
        let (texts, all) = (self.texts(field, Subset::Rows(&self.records, &rows))?, codes.len());
        let pairs = codes.into_iter().enumerate().map(|(index, code)| (code, texts.value(index).to_text()));
        let known: Vec<_> = pairs
            .filter(|(code, text)| if is_declared { *text != code.to_text() } else { is_label(code, text) })
            .collect();
        if 2 * known.len() <= all {
            return Ok(None);
        }
        let record = self.records.get(*row);
        let strangers = match example {
            Value::Number(_) => [-987_654_321.0, 987_654_321.0].map(Value::Number),
            _ => ["!unknown", "~unknown"].map(|text| Value::Text(text.into())),
        };
        let is_echo = |code: &Value, text: &Option<String>| {
            text.as_ref().is_some_and(|text| text.contains(&code.to_text()))
        };
        let [one, other] =
            strangers.clone().map(|code| self.text_with(&record, field, &self.grid.to_stored(&code).ok()?));
        let fallback = match (one, other) {
            (one, other) if one == other => one,
            // A price column that says "Free" for 0 does that too.
            (one, other)
                if is_echo(&strangers[0], &one)
                    && is_echo(&strangers[1], &other)
                    && (known.len() > 1 || is_declared) =>
            {
                None
            }
            _ if is_declared => None,
            _ => return Ok(None),
        };
        Ok(Some(Labels { has_unlabelled: known.len() < all, known, fallback, record }))
    }

    /// Whether the app would display `value` as it does a code that it does not know.
    pub(crate) fn lacks_label(&self, field: &Field, labels: &Labels, value: &Stored) -> bool {
        let code = value.value.to_text();
        if labels.has_unlabelled || code.is_empty() || labels.known.iter().any(|(own, _)| *own == value.value)
        {
            return false;
        }
        let mut simulation = Simulation::on(&*self.grid);
        simulation.set(&labels.record, field, value)
            && self.text_of(&labels.record, field).is_none_or(|text| {
                let is_fallback = labels
                    .fallback
                    .as_ref()
                    .is_some_and(|own| *own == text && labels.known.iter().all(|(_, label)| label != own));
                is_fallback || repeats(&text, &code) || ["", "undefined", "null"].contains(&text.trim())
            })
    }

    fn text_with(&self, record: &Record, field: &Field, value: &Stored) -> Option<String> {
        let mut simulation = Simulation::on(&*self.grid);
        simulation.set(record, field, value).then(|| self.text_of(record, field))?
    }

    /// What the field's formatter makes of a record, if it has one and that shows nothing masked.
    pub fn formatted(&self, record: &Record, field: &Field) -> Option<String> {
        let may_show = field.is_formatted() && !self.shows_masked(field, std::slice::from_ref(record));
        may_show.then(|| self.text_of(record, field))?
    }

    /// None if the formatter throws, as it may well do on a value that it has never met.
    fn text_of(&self, record: &Record, field: &Field) -> Option<String> {
        Some(self.grid.displayed(Subset::one(record), field).ok()?.get(0).value.to_text())
    }

    /// Whether the field's formatter reads something masked in one of `records`, as they are now.
    pub(crate) fn shows_masked(&self, field: &Field, records: &[Record]) -> bool {
        let mask = GridMask::over(&self.grid, &self.environment.mask, Subset::These(records));
        !mask.is_ok_and(|mask| !field.columns.iter().any(|column| mask.hides_column(column)))
    }
}
