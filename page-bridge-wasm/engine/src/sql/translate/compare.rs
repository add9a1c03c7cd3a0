//! Comparisons: which meaning their sides are compared by.

use sqlite3_parser::ast::{Expr, Operator};

use super::scope::Scope;
use super::select::Query;
use super::typed::{Type, Typed};
use super::{Result, Translator, Unsupported, commas, written};
use crate::sql::conversion::{Conversion, Misfit, Target};
use crate::types::{Form, is_blank, is_plain};

/// The other side of an equality is written twice, so a long one is not.
const MAX_HINT_BYTES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Order,
    Equality,
    /// The equality of UNION and its like, where any values may meet.
    Distinctness,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Numbers,
    Dates,
}

/// One side of a comparison, which may have several columns.
pub enum Operand<'a> {
    Row(Vec<Typed<'a>>),
    Query(Query<'a>),
}

impl<'a> Operand<'a> {
    pub fn column(&mut self, index: usize) -> Vec<&mut Typed<'a>> {
        match self {
            Self::Row(values) => values.get_mut(index).into_iter().collect(),
            Self::Query(query) => query.results(index).collect(),
        }
    }
}

impl Translator<'_> {
    pub(super) fn operand<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Operand<'a>> {
        Ok(match expr {
            Expr::Parenthesized(row) if row.len() > 1 => Operand::Row(self.list(row, scope)?),
            Expr::Subquery(select) => match self.select(select, scope)? {
                query if query.columns.len() > 1 => Operand::Query(query),
                query => Operand::Row(vec![Typed { source: Some(expr), ..self.scalar(query) }]),
            },
            _ => Operand::Row(vec![self.inexact(expr, scope)?]),
        })
    }

    pub(super) fn render(&mut self, operand: Operand<'_>) -> String {
        match operand {
            Operand::Row(values) if values.len() == 1 => {
                commas(values.into_iter().map(|value| self.exact(value)))
            }
            Operand::Row(values) => format!("({})", commas(values)),
            Operand::Query(query) => self.single_row(query),
        }
    }

    /// Makes each of their columns comparable.
    pub(super) fn align(&mut self, operands: &mut [Operand<'_>], comparison: Comparison) {
        for index in 0.. {
            match operands
                .iter_mut()
                .flat_map(|operand| operand.column(index))
                .collect::<Vec<_>>()
                .as_mut_slice()
            {
                [] => break,
                values => self.make_comparable(values, comparison),
            }
        }
    }

    pub(super) fn comparison<'a>(
        &mut self,
        left: &'a Expr<'a>,
        operator: Operator,
        right: &'a Expr<'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Typed<'a>> {
        use Operator::*;
        let is_order = matches!(operator, Less | LessEquals | Greater | GreaterEquals);
        let (mut sides, sign) =
            ([self.operand(left, scope)?, self.operand(right, scope)?], written(&operator));
        self.align(&mut sides, if is_order { Comparison::Order } else { Comparison::Equality });
        let mut hints = String::new();
        if let [Operand::Row(left), Operand::Row(right)] = &sides
            && let ([left], [right]) = (left.as_slice(), right.as_slice())
        {
            // Half of the last decimal tells them apart, and spares each row a call of a function.
            if is_order
                && (left.is_inexact || right.is_inexact)
                && let (Some(one), Some(other)) = (left.ty.scale(), right.ty.scale())
            {
                self.is_rewritten = true;
                let minus = if matches!(operator, Less | GreaterEquals) { "-" } else { "" };
                return Ok(Typed::whole(format!(
                    "({} - {} {sign} {minus}5e-{})",
                    left.sql,
                    right.sql,
                    one.max(other) + 1
                )));
            }
            // With decimals unknown, a constant is moved by what counts as binary error.
            if let (true, Some(bound)) = (is_order && left.is_inexact, right.constant()) {
                self.is_rewritten = true;
                let towards = if matches!(operator, Less | GreaterEquals) { "-" } else { "+" };
                return Ok(Typed::whole(format!(
                    "({} {sign} {} {towards} {:e})",
                    left.sql,
                    right.sql,
                    bound.abs().min(f64::MAX) * 2.0 * f64::EPSILON
                )));
            }
            if operator == Equals {
                hints = self.lookup_hints(left, right);
            }
        }
        let [left, right] = sides.map(|side| self.render(side));
        Ok(Typed::whole(format!("({left} {sign} {right}{hints})")))
    }

    /// SQLite can't look a row up by `lower(x)`, so a join on it would be quadratic. `x MATCH y` is always true, and
    /// lets the table offer just the rows whose `x` is like `y`.
    fn lookup_hints(&mut self, left: &Typed<'_>, right: &Typed<'_>) -> String {
        let hint = |own: &Typed<'_>, other: &Typed<'_>| {
            let is_cheap_to_repeat = other.sql.len() <= MAX_HINT_BYTES
                && !other.sql.contains("SELECT")
                && !other.sql.contains("random(");
            let is_needed =
                (!own.is_column() || other.is_collated) && other.sql.contains("\".\"") && !other.is_inexact;
            own.key
                .as_ref()
                .filter(|_| is_needed && is_cheap_to_repeat)
                .map(|key| format!(" AND {key} MATCH {}", other.sql))
        };
        let hints: String = [hint(left, right), hint(right, left)].into_iter().flatten().collect();
        self.is_rewritten |= !hints.is_empty();
        hints
    }

    /// BETWEEN and IN.
    pub(super) fn membership<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        let (lhs, not, others) = match expr {
            Expr::Between { lhs, not, start, end } => {
                (lhs, not, vec![self.operand(start, scope)?, self.operand(end, scope)?])
            }
            Expr::InList { lhs, not, rhs } => (
                lhs,
                not,
                rhs.unwrap_or_default()
                    .iter()
                    .map(|item| self.operand(item, scope))
                    .collect::<Result<_>>()?,
            ),
            Expr::InSelect { lhs, not, rhs } => (lhs, not, vec![Operand::Query(self.select(rhs, scope)?)]),
            _ => return Err(Unsupported("IN with a table's name")),
        };
        let mut operands: Vec<_> = [self.operand(lhs, scope)?].into_iter().chain(others).collect();
        let is_range = matches!(expr, Expr::Between { .. });
        self.align(&mut operands, if is_range { Comparison::Order } else { Comparison::Equality });
        let mut sides = operands.into_iter().enumerate().map(|(index, operand)| match (operand, expr) {
            (Operand::Query(query), Expr::InSelect { .. }) if index > 0 => query.sql(),
            (operand, _) => self.render(operand),
        });
        let (value, others) = (sides.next().unwrap_or_default(), sides.collect::<Vec<_>>());
        let test = if is_range {
            format!("BETWEEN {}", others.join(" AND "))
        } else {
            format!("IN ({})", commas(others))
        };
        Ok(Typed::whole(format!("({value} {}{test})", if *not { "NOT " } else { "" })))
    }

    /// None if SQLite compares them rightly as they are.
    pub(super) fn domain(&self, values: &[&Typed<'_>], comparison: Comparison) -> Option<Domain> {
        let values: Vec<_> = values.iter().filter(|value| !matches!(value.ty, Type::Null)).collect();
        let is_equality = comparison != Comparison::Order;
        let is_wordy = |value: &Typed<'_>| {
            value.text.as_ref().is_some_and(|text| !text.contains(|c: char| c.is_ascii_digit()))
        };
        // Working out a column's type takes time, and no number or date is equal to a word.
        if values.len() < 2 || (is_equality && values.iter().skip(1).all(|value| is_wordy(value))) {
            return None;
        }
        let types: Vec<_> = values.iter().map(|value| (**value, value.ty.column_type())).collect();
        let any = |test: &dyn Fn(&Typed<'_>, &Form) -> bool| {
            types.iter().any(|(value, own)| test(value, &own.form))
        };
        let is_text_column = |value: &Typed<'_>, form: &Form| {
            value.ty.origin().is_some()
                && !value.ty.is_boolean()
                && matches!(
                    form,
                    Form::Text
                        | Form::Other
                        | Form::MergingCodes(..)
                        | Form::UnclearDate(_)
                        | Form::UnclearNumber(_)
                )
        };
        if is_equality && any(&is_text_column) {
            return None;
        }
        // Text in any other notation would be sorted by its first letter.
        let has_day = !is_equality
            && any(&|value, _| value.text.is_some() && is_iso_day(value))
            && !any(&|_, form| *form == Form::Number);
        if has_day || any(&|value, _| value.ty.is_date()) {
            let is_count = |value: &Typed<'_>| value.ty.column_type().holds_numbers();
            let mut units = types.iter().filter_map(|(_, own)| own.stored_as());
            let unit = units.next();
            if !(values.iter().all(|value| is_count(value)) && units.all(|other| Some(other) == unit)) {
                return values.iter().any(|value| !is_iso_day(value)).then_some(Domain::Dates);
            }
        } else if !any(&|value, form| {
            value.ty.is_boolean() || matches!(form, Form::Number | Form::Decimal(_) | Form::Duration { .. })
        }) {
            return None;
        }
        let has_number_affinity = any(&|value, form| value.is_column() && *form == Form::Number);
        let has_text_affinity = any(&|value, form| value.is_column() && matches!(form, Form::Decimal(_)));
        let is_fine = |value: &Typed<'_>, form: &Form| match (form, &value.text) {
            _ if !value.ty.column_type().is_uniform() => false,
            (Form::Number, _) if is_equality && has_text_affinity => {
                value.is_column() || value.sql.parse::<i64>().is_ok()
            }
            (Form::Decimal(form), _) => {
                is_equality && value.is_column() && form.is_bare() && form.decimals == 0
            }
            (_, Some(text)) => {
                is_plain(text) && (has_number_affinity || (has_text_affinity && !text.contains('.')))
            }
            _ => value.ty.is_plain_number(),
        };
        // Texts such as 1.1 and 1.10 may be versions, where the column does not fix their decimals.
        let is_as_written = |value: &Typed<'_>, form: &Form| {
            value.text.is_some() || matches!(form, Form::Decimal(form) if form.is_bare() && !form.is_fixed)
        };
        let is_left = !any(&|value, form| !is_fine(value, form))
            || (is_equality
                && any(&|value, _| value.text.is_some())
                && !any(&|value, form| !is_as_written(value, form)));
        (!is_left).then_some(Domain::Numbers)
    }

    pub(super) fn make_comparable(&mut self, values: &mut [&mut Typed<'_>], comparison: Comparison) {
        let all: Vec<_> = values.iter().map(|value| &**value).collect();
        if comparison != Comparison::Distinctness {
            self.check_comparison(&all, comparison);
        }

        let misfit = match comparison {
            Comparison::Order => Misfit::Doubt,
            _ if all.iter().filter_map(|value| value.text.as_deref()).any(|text| is_blank(text.into())) => {
                Misfit::Keep
            }
            _ => Misfit::KeepText,
        };
        match self.domain(&all, comparison) {
            Some(Domain::Dates) => self.make_dates(values, misfit),
            Some(Domain::Numbers) => {
                // A literal is written in the way of the column that it is compared with.
                let notation =
                    all.iter().map(|value| value.ty.column_type()).find(|own| own.stored_as().is_some());
                for value in values {
                    **value = match &notation {
                        Some(notation)
                            if value.text.is_some()
                                || (matches!(value.ty, Type::Text)
                                    && matches!(notation.form, Form::Duration { .. })) =>
                        {
                            self.convert(
                                value,
                                Conversion::new(value.label(), notation.clone(), Target::Number, misfit),
                            )
                        }
                        _ => self.number((**value).clone(), misfit),
                    };
                }
            }
            None => {}
        }
    }
}

pub fn is_iso_day(value: &Typed<'_>) -> bool {
    let column_type = value.ty.column_type();
    match &value.text {
        Some(text) => {
            matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', _])
        }
        None => {
            matches!(value.ty, Type::Date { is_day: true, .. })
                || (column_type.is_uniform() && column_type.date().is_some_and(|date| date.is_iso_day()))
        }
    }
}
