//! Function calls: what each wants its arguments as, and what it returns.

use sqlite3_parser::ast::{Distinctness, Expr, FunctionCallOrder, FunctionTail, Operator, Over};

use super::compare::Comparison;
use super::scope::Scope;
use super::typed::{Type, Typed};
use super::{Result, Translator, Unsupported, commas, unquoted};
use crate::sql::conversion::{Misfit, Target, stored_values};
use crate::sql::doubts::Doubt;
use crate::sql::functions::Site;
use crate::types::decimal::MAX_SCALE;
use crate::types::{Form, Zone};

const AGGREGATES: [&str; 9] = [
    "avg",
    "count",
    "group_concat",
    "json_group_array",
    "json_group_object",
    "median",
    "string_agg",
    "sum",
    "total",
];
/// An argument that is written twice could double the text at each level.
const MAX_REPEATED_BYTES: usize = 4000;
const MATHEMATICS: [&str; 15] = [
    "exp", "ln", "log", "log10", "log2", "mod", "pow", "power", "sqrt", "sin", "cos", "tan", "atan",
    "degrees", "radians",
];
const COUNTS: [&str; 9] = [
    "dense_rank",
    "instr",
    "json_array_length",
    "length",
    "ntile",
    "random",
    "rank",
    "row_number",
    "unicode",
];
const TEXTS: [&str; 11] = [
    "char",
    "concat",
    "concat_ws",
    "group_concat",
    "hex",
    "quote",
    "replace",
    "string_agg",
    "substr",
    "substring",
    "typeof",
];
/// A table can find its rows by these functions of a column.
const KEY_FUNCTIONS: [&str; 5] = ["lower", "upper", "trim", "ltrim", "rtrim"];

impl Translator<'_> {
    pub(super) fn call<'a>(&mut self, expr: &'a Expr<'a>, scope: &Scope<'_, 'a>) -> Result<Typed<'a>> {
        let (name, distinctness, arguments, order, tail) = match expr {
            Expr::FunctionCall { name, distinctness, args, order_by, filter_over } => {
                (name, *distinctness, args.unwrap_or_default(), order_by.as_ref(), filter_over)
            }
            Expr::FunctionCallStar { name, filter_over } => (name, None, [].as_slice(), None, filter_over),
            _ => return self.expr(expr, scope),
        };
        let (written_name, name) = (name.0, unquoted(name.0).to_ascii_lowercase());
        if name.starts_with('$') || name == "match" {
            return Err(Unsupported("one of the bridge's own functions"));
        }
        let is_aggregate = AGGREGATES.contains(&name.as_str())
            || (matches!(name.as_str(), "min" | "max") && arguments.len() == 1);
        let is_over_group = is_aggregate && tail.as_ref().is_none_or(|tail| tail.over_clause.is_none());
        self.saw_aggregate |= is_over_group;
        let is_distinct = distinctness == Some(Distinctness::Distinct);
        // A product is off by less than `round` allows for. A difference may be off by more.
        let is_product = matches!(arguments.first(), Some(Expr::Binary(left, Operator::Multiply, right)) if [left, right].iter().all(|side| matches!(side, Expr::Id(_) | Expr::Qualified(..) | Expr::Literal(_))));
        let takes_inexact = (matches!(name.as_str(), "sum" | "total" | "avg") && !is_distinct)
            || (name == "round" && is_product);
        let arguments = arguments.iter().map(|argument| {
            if takes_inexact { self.inexact(argument, scope) } else { self.expr(argument, scope) }
        });
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let order = self.order_by(order.map(|FunctionCallOrder::SortList(terms)| *terms), scope)?;
        let tail = self.tail(tail.as_ref(), scope)?;
        let render = |arguments: &[Typed<'_>]| {
            format!(
                "{written_name}({}{}{order}){tail}",
                if is_distinct { "DISTINCT " } else { "" },
                commas(arguments)
            )
        };
        let mut result = self.function(&name, arguments.clone(), is_distinct, &render);
        if is_over_group && !is_distinct && !matches!(name.as_str(), "min" | "max") {
            let is_plain = order.is_empty() && tail.is_empty() && result.sql == render(&arguments);
            match is_plain.then(|| self.over_shares(&name, &arguments, scope)).flatten() {
                Some(sql) => result.sql = sql,
                None => self.grouping = None,
            }
        } else if name == "random" || matches!(result.ty, Type::Unknown) {
            // A function that is not known here may be an aggregate too.
            self.grouping = None;
        }
        Ok(result)
    }

    fn tail<'a>(&mut self, tail: Option<&'a FunctionTail<'a>>, scope: &Scope<'_, 'a>) -> Result<String> {
        let filter = tail
            .and_then(|tail| tail.filter_clause)
            .map(|condition| self.expr(condition, scope))
            .transpose()?;
        let over = match tail.and_then(|tail| tail.over_clause) {
            Some(Over::Window(window)) => format!(" OVER {}", self.window(window, scope)?),
            Some(Over::Name(name)) => format!(" OVER {name}"),
            None => String::new(),
        };
        Ok(filter.map(|condition| format!(" FILTER (WHERE {})", condition.sql)).unwrap_or_default() + &over)
    }

    fn function<'a>(
        &mut self,
        name: &str,
        mut arguments: Vec<Typed<'a>>,
        is_distinct: bool,
        render: &dyn Fn(&[Typed<'_>]) -> String,
    ) -> Typed<'a> {
        let count = arguments.len();
        let first = arguments.first().cloned().unwrap_or_default();
        let mut each = |this: &mut Self, convert: &dyn Fn(&mut Self, Typed<'a>) -> Typed<'a>| {
            arguments = arguments.drain(..).map(|argument| convert(this, argument)).collect();
        };
        let as_number = |this: &mut Self, value| this.number(value, Misfit::Doubt);
        let keeps_values = KEY_FUNCTIONS.contains(&name)
            || ["abs", "avg", "coalesce", "ifnull", "median", "round"].contains(&name);
        let mut result = Typed { derived_from: first.column().filter(|_| keeps_values), ..Typed::default() };
        result.ty = match name {
            "date" | "time" | "datetime" | "julianday" | "unixepoch" | "strftime" => {
                return self.date_call(name, arguments);
            }
            "min" | "max" if count == 1 => return self.extreme(first, render),
            "timediff" => {
                each(self, &|this, value| this.read(&value, Target::Date(Zone::Utc), Misfit::DateArgument));
                Type::Text
            }
            "sum" | "total" | "avg" | "median" => {
                if matches!(first.ty.column_type().form, Form::Duration { .. }) {
                    self.doubt(Doubt::note(format!(
                        "`{}` holds durations, which were counted in hours: 7:45 is 7.75.",
                        first.label()
                    )));
                }
                each(self, &as_number);
                let scale = first.ty.scale();
                result.is_inexact = scale != Some(0);
                Type::Number(
                    scale
                        .filter(|_| matches!(name, "sum" | "total"))
                        .map(|scale| scale.max((name == "total").into())),
                )
            }
            "count" => {
                each(self, &|this, value| {
                    if is_distinct { this.group_key(value) } else { this.present(value) }
                });
                Type::Number(Some(0))
            }
            "round" => {
                each(self, &as_number);
                let places = arguments.get(1).map_or(Some(0.0), Typed::constant);
                Type::Number(places.map(|places| (places as u8).max(1)).filter(|scale| *scale <= MAX_SCALE))
            }
            "abs" | "ceil" | "ceiling" | "floor" | "trunc" | "sign" => {
                each(self, &as_number);
                Type::Number(first.ty.scale())
            }
            _ if MATHEMATICS.contains(&name) => {
                each(self, &as_number);
                Type::Number(None)
            }
            "min" | "max" => {
                self.make_comparable(&mut arguments.iter_mut().collect::<Vec<_>>(), Comparison::Order);
                self.unify(&mut arguments.iter_mut().collect::<Vec<_>>())
            }
            "nullif" => {
                self.make_comparable(&mut arguments.iter_mut().collect::<Vec<_>>(), Comparison::Distinctness);
                result.null_clears = true;
                arguments.first().map(|value| value.ty.clone()).unwrap_or_default()
            }
            "coalesce" | "ifnull" => {
                each(self, &Self::present);
                result.null_clears = arguments.last().is_some_and(|last| last.null_clears);
                self.unify(&mut arguments.iter_mut().collect::<Vec<_>>())
            }
            "iif" | "if" => {
                let results = arguments
                    .iter_mut()
                    .enumerate()
                    .filter(|(index, _)| index % 2 == 1 || index + 1 == count);
                let mut results: Vec<_> = results.map(|(_, value)| value).collect();
                result.null_clears = count % 2 == 1 && results.iter().all(|value| value.null_clears);
                self.unify(&mut results)
            }
            "lag" | "lead" | "first_value" | "last_value" | "nth_value" => {
                self.unify(&mut arguments.iter_mut().step_by(2).collect::<Vec<_>>())
            }
            "printf" | "format" => {
                let numbers = self.format_arguments(&mut arguments);
                // It prints NULL as 0, which would hide that an expression has failed.
                if self.is_writing
                    && !numbers.is_empty()
                    && numbers.iter().map(String::len).sum::<usize>() < MAX_REPEATED_BYTES
                {
                    return Typed::new(
                        format!("CASE WHEN {} NOTNULL THEN {} END", numbers.join(" + "), render(&arguments)),
                        Type::Text,
                    );
                }
                Type::Text
            }
            // With one argument they go by the column's form, and only drop what does not fit it.
            "to_number" if count == 1 => return self.read(&first, Target::Number, Misfit::Null),
            "to_date" if count == 1 => return self.read(&first, Target::Date(Zone::Utc), Misfit::Null),
            "to_number" => Type::Number(None),
            "to_date" => Type::Date { zone: None, is_day: false },
            "substr" | "substring"
                if arguments.get(1).and_then(Typed::constant).is_some_and(|start| start < 10.0) =>
            {
                arguments.splice(..1, [self.checked_for_day(first)]);
                Type::Text
            }
            _ if KEY_FUNCTIONS.contains(&name) => {
                result.key = first.key.filter(|_| count == 1);
                result.null_clears = first.null_clears;
                Type::Text
            }
            _ if TEXTS.contains(&name) => Type::Text,
            _ if COUNTS.contains(&name) => Type::Number(Some(0)),
            _ => Type::Unknown,
        };
        Typed { sql: render(&arguments), ..result }
    }

    /// The aggregates `min` and `max`. They choose by the meaning, and return what is stored.
    fn extreme<'a>(&mut self, value: Typed<'a>, render: &dyn Fn(&[Typed<'_>]) -> String) -> Typed<'a> {
        let (key, column_type) = (self.sort_key(value.clone()), value.ty.column_type());
        let (is_converted, sql) = (key.sql != value.sql, render(std::slice::from_ref(&key)));
        match value.ty.origin() {
            _ if !is_converted => Typed::new(sql, value.ty),
            Some(origin) if column_type.form != Form::Number => {
                let values =
                    origin.table.lock().column(origin.column).map(|column| {
                        stored_values(column, column_type, &mut self.functions.state().offsets)
                    });
                Typed::new(
                    self.call_site("$stored", &sql, Site::Stored(values.unwrap_or_default())),
                    value.ty,
                )
            }
            _ => Typed::new(sql, key.ty),
        }
    }

    /// Converts the arguments that a format prints as numbers. SQLite would round them by their binary value.
    /// Returns their SQL.
    fn format_arguments(&mut self, arguments: &mut [Typed<'_>]) -> Vec<String> {
        let mut numbers = Vec::new();
        let Some((Typed { text: Some(format), .. }, values)) = arguments.split_first_mut() else {
            return numbers;
        };
        let (format, mut values) = (format.replace("%%", ""), values.iter_mut());
        for directive in format.split('%').skip(1) {
            let (flags, rest) = directive
                .split_at(directive.find(|c: char| c.is_ascii_alphabetic() && c != 'l').unwrap_or(0));
            let Some(value) = values
                .nth(flags.matches('*').count())
                .filter(|_| rest.starts_with(['d', 'i', 'u', 'f', 'e', 'E', 'g', 'G']))
            else {
                continue;
            };
            *value = self.number(value.clone(), Misfit::Doubt);
            numbers.push(value.sql.clone());
            if let Some(places) = flags
                .split_once('.')
                .and_then(|(_, places)| places.parse::<u8>().ok())
                .filter(|_| rest.starts_with('f'))
            {
                self.is_rewritten = true;
                value.sql = format!("round({}, {places})", value.sql);
            }
        }
        numbers
    }
}
