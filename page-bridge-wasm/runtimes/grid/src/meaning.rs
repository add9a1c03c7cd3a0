//! What `vtable_meta` says of a field's meaning.

use bridge_engine::grid::Field;
use bridge_engine::sql::quoted;
use bridge_engine::table::Table;
use bridge_engine::types::{Form, Meaning};
use bridge_page::time_zone::utc_offset;
use serde::Serialize;
use serde::ser::Serializer;
use vtable_tools::{Result, clip};

use crate::meta::LISTED_OPTIONS;

/// 1 January and 1 July 2025, one of which has any summer time.
const SEASONS: [i64; 2] = [1_735_689_600_000, 1_751_328_000_000];

#[derive(Serialize)]
pub struct FieldMeaning {
    #[serde(skip_serializing_if = "Option::is_none")]
    meaning: Option<Meaning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stored_as: Option<String>,
    /// By code.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    labels: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels_in_all: Option<usize>,
    #[serde(skip)]
    form: Form,
}

fn as_map<S: Serializer>(pairs: &[(String, String)], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().cloned())
}

impl FieldMeaning {
    pub fn of(table: &Table, field: &Field) -> Result<Self> {
        let sample = table.sample(field)?;
        let column_type = table.sampled_type(field, &sample);
        let known = table.labels(field, &sample)?.map(|labels| labels.known).unwrap_or_default();
        let labels = known
            .iter()
            .take(LISTED_OPTIONS)
            .map(|(code, label)| (code.brief().to_text(), clip(label, 60).into_owned()));
        Ok(Self {
            meaning: if known.is_empty() {
                column_type.meaning().filter(|_| field.toggle().is_none())
            } else {
                Some(Meaning::Code)
            },
            stored_as: column_type.stored_as().filter(|_| known.is_empty()),
            labels: labels.collect(),
            labels_in_all: Some(known.len()).filter(|count| *count > LISTED_OPTIONS),
            form: column_type.form,
        })
    }

    pub fn unclear_note(&self, field: &Field) -> Option<String> {
        let (function, one, other) = match self.form {
            Form::UnclearNumber(_) => ("to_number", ".", ","),
            Form::UnclearDate(_) => ("to_date", "dmy", "mdy"),
            _ => return None,
        };
        Some(format!(
            "{0} can be read in two ways. Choose with {function}({0}, '{one}') or {function}({0}, '{other}').",
            quoted(&field.name)
        ))
    }
}

/// Where some field's days differ between UTC and the page.
pub fn zone_note<'a>(mut fields: impl Iterator<Item = (&'a Field, &'a FieldMeaning)>) -> Option<String> {
    let (field, _) = fields.find(|(_, own)| matches!(&own.form, Form::Date(date) if date.is_moment))?;
    SEASONS.iter().any(|moment| utc_offset(*moment) != 0).then(|| {
        format!("SQL takes moments in UTC. For the days that the page shows, write date({0}, 'localtime') or strftime('%Y-%m', {0}, 'localtime').", quoted(&field.name))
    })
}
