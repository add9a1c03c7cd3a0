//! Comparisons that were probably meant otherwise, such as one of a code with its label.

use vtable_tools::Code;

use super::Translator;
use super::compare::{Comparison, is_iso_day};
use super::typed::{Type, Typed};
use crate::sql::conversion::literal;
use crate::sql::doubts::Doubt;
use crate::sql::staging::TextMatch;
use crate::sql::{TEXT_SUFFIX, quoted};
use crate::types::decimal::significant;
use crate::types::{Form, Reading, is_blank, is_plain, read_date, read_number};

impl Translator<'_> {
    /// An equality with the wrong kind of value is simply false, and would say nothing.
    pub(super) fn check_comparison(&mut self, values: &[&Typed<'_>], comparison: Comparison) {
        let is_literal = |value: &Typed<'_>| value.text.is_some() || value.constant().is_some();
        for column in values.iter().filter(|value| value.column().is_some()).take(2) {
            if comparison == Comparison::Order || values.iter().any(|other| has_meaning(other)) {
                self.check_clear(column);
            }
            for other in values.iter().filter(|other| is_literal(other)) {
                match (&other.text, other.constant()) {
                    (Some(text), _) if self.check_label(column, text, false) => {}
                    (Some(text), _) if comparison == Comparison::Equality => {
                        self.check_literal(column, other, text)
                    }
                    (_, Some(number)) if number.abs() > 1.0 && column.is_percent() => {
                        let message = format!(
                            "`{}` holds percentages, where 1 is 100%, but is compared with {number}. Write '{number}%', or '{}%' if that is meant.",
                            column.label(),
                            significant(number * 100.0)
                        );
                        self.doubt(Doubt::refusing(Code::InvalidValue, message));
                    }
                    _ => {}
                }
            }
        }
    }

    fn check_literal(&mut self, column: &Typed<'_>, other: &Typed<'_>, text: &str) {
        let column_type = column.ty.column_type();
        let kind = match &column_type.form {
            _ if column_type.has_misfits || is_blank(text.into()) => return,
            _ if column.ty.is_boolean() && !is_plain(text) => "true and false, which need no quotes",
            Form::Decimal(form) if form.may_be_codes || is_plain(text) => return,
            Form::Number | Form::Decimal(_) | Form::Duration { .. }
                if read_number(text.into(), &column_type.form) == Reading::Misfit =>
            {
                "numbers"
            }
            Form::Date(form)
                if read_date(text.into(), Some(form)) == Reading::Misfit
                    && !(column_type.holds_numbers() && is_plain(text)) =>
            {
                "dates, such as '2025-06-30'"
            }
            _ => return,
        };
        self.doubt(Doubt::note(format!(
            "`{}` holds {kind}, so it is never {}.",
            column.label(),
            other.label()
        )));
    }

    /// Notes, and returns true, if `text` is what the column displays and not what it stores.
    pub(super) fn check_label(&mut self, column: &Typed<'_>, text: &str, is_part: bool) -> bool {
        let text_match = if is_part {
            TextMatch::Part
        } else if column.ty.origin().is_some() {
            TextMatch::Exact
        } else {
            TextMatch::AnyCase
        };
        let Some(origin) = column.column().filter(|own| {
            text.contains(char::is_alphabetic) || !Type::Column(own.clone()).column_type().holds_numbers()
        }) else {
            return false;
        };
        let Some((name, code)) = origin.table.lock().code_shown_as(origin.column, text, text_match) else {
            return false;
        };
        // What the column can read, such as '1,234.50', matches as it is.
        let column_type = column.ty.column_type();
        let is_read = column_type.date().map_or_else(
            || read_number(text.into(), &column_type.form).value().is_some(),
            |form| read_date(text.into(), Some(form)).value().is_some(),
        );
        if is_read && column_type.stored_as().is_some() && !is_part {
            return false;
        }
        let message = format!(
            "{} is what `{name}` displays; it stores {code} for that. Compare {}, or the stored value.",
            literal(text.into()),
            quoted(&format!("{name}{TEXT_SUFFIX}"))
        );
        self.doubt(Doubt::refusing(Code::InvalidValue, message));
        true
    }
}

/// Whether it is a number or a date, and not just a text that an unclear column might hold.
fn has_meaning(value: &Typed<'_>) -> bool {
    match &value.text {
        Some(text) => is_iso_day(value) || (is_plain(text) && text.len() > 3),
        None => value.ty.is_date() || matches!(value.ty.column_type().form, Form::Number | Form::Decimal(_)),
    }
}
