//! Dates in comparisons and in SQLite's date functions, which read only ISO 8601 and work in UTC.

use std::rc::Rc;

use vtable_tools::Code;

use super::typed::{Type, Typed};
use super::{Translator, commas};
use crate::sql::conversion::{Conversion, Misfit, Target, ZoneCheck};
use crate::sql::doubts::Doubt;
use crate::types::{ColumnType, DateForm, DateStorage, Form, Zone, read_date};

fn moments(storage: DateStorage) -> Type {
    Type::of_form(Form::Date(DateForm { storage, is_moment: true, has_utc_days: false }))
}

fn seconds() -> Type {
    moments(DateStorage::Count { unit_ms: 1000 })
}

fn is_word(value: Option<&Typed<'_>>, word: &str) -> bool {
    value.and_then(|value| value.text.as_ref()).is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
}

impl Translator<'_> {
    /// Converts the sides of a comparison.
    pub(super) fn make_dates(&mut self, values: &mut [&mut Typed<'_>], misfit: Misfit) {
        let zone = if values.iter().any(|value| value.ty.zone() == Some(Zone::Local)) {
            Zone::Local
        } else {
            Zone::Utc
        };
        let notation = values.iter().map(|value| value.ty.column_type()).find(|own| own.date().is_some());
        let form = notation.as_ref().and_then(|own| own.date());
        let times = values.iter().filter_map(|value| read_date(value.text.as_deref()?.into(), form).value());
        let bounds: Rc<[i64]> = times.filter(|time| !time.is_moment).map(|time| time.ms).collect();
        for value in values
            .iter_mut()
            .filter(|value| !matches!(value.ty, Type::Null | Type::Date { is_day: true, .. }))
        {
            let own = value.ty.column_type();
            let column_type = notation
                .clone()
                .filter(|_| own.date().is_none() && !matches!(value.ty, Type::Date { .. }))
                .unwrap_or_else(|| own.clone());
            let is_checked = own.date().is_some_and(|date| date.own_offset() == 0 && !date.has_utc_days);
            let zone_check = if is_checked { ZoneCheck::Bounds(bounds.clone()) } else { ZoneCheck::None };
            **value = self.convert(
                value,
                Conversion {
                    zone_check,
                    ..Conversion::new(value.label(), column_type, Target::Date(zone), misfit)
                },
            );
        }
    }

    /// Notes a LIKE pattern in ISO 8601 for dates that are stored otherwise.
    pub(super) fn check_date_pattern(&self, value: &Typed<'_>, pattern: &str) {
        let is_iso = |text: &str| {
            matches!(text.as_bytes(), [b'1' | b'2', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', ..])
        };
        let column_type = if is_iso(pattern) { value.ty.column_type() } else { return };
        let is_date = column_type.date().is_some() || matches!(column_type.form, Form::UnclearDate(_));
        let is_stored_otherwise =
            |form: &String| is_date && form != "Date" && !is_iso(form.trim_start_matches("text like "));
        if let Some(form) = column_type.stored_as().filter(is_stored_otherwise) {
            let message = format!(
                "`{0}` is stored as {form}, which is what a pattern sees. Match date({0}) instead.",
                value.label()
            );
            self.doubt(Doubt::refusing(Code::InvalidValue, message));
        }
    }

    /// For a function that cuts the day out of a moment's text.
    pub(super) fn checked_for_day<'a>(&mut self, value: Typed<'a>) -> Typed<'a> {
        let column_type = value.ty.column_type();
        match column_type.date() {
            Some(date) if date.is_moment && date.own_offset() == 0 && !column_type.holds_numbers() => {
                let zone_check = day_check(&column_type);
                self.convert(
                    &value,
                    Conversion {
                        zone_check,
                        ..Conversion::new(value.label(), column_type, Target::Unchanged, Misfit::Null)
                    },
                )
            }
            _ => value,
        }
    }

    /// `date`, `time`, `datetime`, `julianday`, `unixepoch` or `strftime`.
    pub(super) fn date_call<'a>(&mut self, name: &str, mut arguments: Vec<Typed<'a>>) -> Typed<'a> {
        let format = (name == "strftime" && !arguments.is_empty()).then(|| arguments.remove(0));
        let pattern = format.as_ref().and_then(|format| format.text.clone()).unwrap_or_default();
        let is_count = matches!(name, "julianday" | "unixepoch") || ["%s", "%J"].contains(&pattern.as_str());
        let shows_hour =
            name == "time" || ["%H", "%I", "%k", "%l", "%R", "%T"].iter().any(|part| pattern.contains(part));
        let is_now = arguments.is_empty() || is_word(arguments.first(), "now");
        let mut modifiers = arguments.split_off(arguments.len().min(1));
        let mut value = match arguments.pop() {
            Some(value) if !is_now => value,
            now => Typed {
                source: now.and_then(|now| now.source),
                ..Typed::new("strftime('%Y-%m-%dT%H:%M:%fZ')".into(), moments(DateStorage::Object))
            },
        };
        if is_word(modifiers.first(), "unixepoch") {
            modifiers.remove(0);
            if !value.ty.is_date() {
                let count = self.number(value, Misfit::Doubt);
                value = count.converted(count.sql.clone(), seconds());
            }
        }
        let (column_type, own_zone) = (value.ty.column_type(), value.ty.zone());
        let is_moment = column_type.date().is_some_and(|date| date.is_moment);
        // The page's zone is applied here, and `utc` on a moment only says that UTC is meant.
        let named = [("localtime", Zone::Local), ("utc", Zone::Utc)]
            .into_iter()
            .find(|(word, _)| is_moment && is_word(modifiers.first(), word));
        let last_named = modifiers.iter().rev().find_map(|word| {
            is_word(Some(word), "localtime")
                .then_some(Zone::Local)
                .or(is_word(Some(word), "utc").then_some(Zone::Utc))
        });
        if named.is_some() {
            modifiers.remove(0);
        }
        let zone_check = match () {
            () if !is_moment || is_count || last_named.is_some() || name == "datetime" => ZoneCheck::None,
            () if shows_hour => ZoneCheck::Hour,
            // An edit is not refused for the time of day at which it is made.
            () if is_now => ZoneCheck::Day { refuses: false },
            () => day_check(&column_type),
        };
        let is_left = matches!(value.ty, Type::Date { .. } | Type::Null)
            || (column_type.is_uniform() && column_type.date().is_some_and(DateForm::is_iso_day))
            || (!is_moment && ["auto", "julianday"].iter().any(|word| is_word(modifiers.first(), word)));
        if !is_left {
            let target = Target::Date(named.map_or(Zone::Utc, |(_, zone)| zone));
            let label = if is_now { "'now'".into() } else { value.label() };
            value = self.convert(
                &value,
                Conversion {
                    zone_check,
                    ..Conversion::new(label, column_type, target, Misfit::DateArgument)
                },
            );
        }
        let ty = match name {
            "date" | "datetime" => Type::Date { zone: last_named.or(own_zone), is_day: name == "date" },
            "unixepoch"
                if last_named.or(own_zone) != Some(Zone::Local)
                    && modifiers.iter().all(|word| !is_word(Some(word), "subsec")) =>
            {
                seconds()
            }
            "unixepoch" | "julianday" => Type::Number(None),
            _ => Type::Text,
        };
        Typed::new(format!("{name}({})", commas(format.into_iter().chain([value]).chain(modifiers))), ty)
    }
}

/// Where all moments are midnights in UTC, their UTC days are most likely the ones meant.
fn day_check(column_type: &ColumnType) -> ZoneCheck {
    ZoneCheck::Day { refuses: column_type.date().is_some_and(|date| !date.has_utc_days) }
}
