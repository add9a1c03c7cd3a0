//! The SQL functions that the bridge adds. Those whose names start with `$` are for translated statements only.

use std::cell::{RefCell, RefMut};
use std::collections::{HashMap, HashSet};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, Error, Result};
use vtable_tools::Code;
use vtable_tools::notation::date::Order;
use vtable_tools::notation::number::Mark;

use super::conversion::{Conversion, Misfit, Offsets, Target, key_of, literal, owned};
use super::doubts::{Doubt, Doubts};
use super::summary::Shares;
use crate::types::{ColumnType, DateForm, Form, NumberForm, UtcOffset, Zone, decimal};

/// What an assignment gives for a NULL that was asked for: a blob, which no cell can be given otherwise.
pub const CLEARED: &[u8] = b"\0NULL";
pub const CLEARED_SQL: &str = "x'004E554C4C'";

/// What it puts before a text that was cast to one, which a column takes whatever its form.
pub const AS_TEXT: &[u8] = b"\0TEXT";
pub const AS_TEXT_SQL: &str = "x'0054455854'";

/// One place in a translated statement. Its function is given its index as the last argument.
pub enum Site {
    /// `$read(value)`.
    Read(Conversion),
    /// `$stored(meaning)`: the value that a column stores for it, by [`key_of`].
    Stored(HashMap<String, SqlValue>),
    /// `$divide(a, b)`, with the expression.
    Divide(String),
    /// `$only(value, position)`, with the table, and what its positions are called, if it has any.
    Only(String, &'static str),
    /// `$share(_row)`.
    Share(Shares),
}

/// What the functions of one call share with its translator.
pub struct State {
    pub sites: Vec<Site>,
    pub doubts: Doubts,
    pub offsets: Offsets,
    /// Each site speaks once.
    noted: HashSet<usize>,
}

#[derive(Clone)]
pub struct Functions(Rc<RefCell<State>>);

// SAFETY: a `Session` makes each of these and each connection that holds one, and none leaves its thread.
#[allow(unsafe_code, reason = "rusqlite asks for `Send`, although a page has one thread")]
unsafe impl Send for Functions {}
impl UnwindSafe for Functions {}
impl RefUnwindSafe for Functions {}

impl Functions {
    pub fn new(offset: UtcOffset) -> Self {
        let (sites, doubts, noted) = Default::default();
        Self(Rc::new(RefCell::new(State { sites, doubts, offsets: Offsets::new(offset), noted })))
    }

    pub fn state(&self) -> RefMut<'_, State> {
        self.0.borrow_mut()
    }

    pub fn register(&self, db: &Connection) -> Result<()> {
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        let add = |name: &str, arguments, function: fn(&Context<'_>, &Self) -> Result<SqlValue>| {
            let functions = self.clone();
            db.create_scalar_function(name, arguments, flags, move |context| function(context, &functions))
        };
        for arguments in [1, 2] {
            add("round", arguments, |context, _| round(context))?;
            add("to_number", arguments, |context, functions| explicit(context, functions, Target::Number))?;
            add("to_date", arguments, |context, functions| {
                explicit(context, functions, Target::Date(Zone::Utc))
            })?;
        }
        add("$read", 2, read)?;
        add("$stored", 2, stored)?;
        add("$share", 2, share)?;
        add("$divide", 3, divide)?;
        add("$exact", 2, |context, _| exact(context))?;
        // `x MATCH y` only offers a table a quick way to the rows that may equal `y`.
        add("match", 2, |_, _| Ok(SqlValue::Integer(1)))?;
        db.create_aggregate_function("$only", 3, flags, self.clone())
    }
}

fn site_of(context: &Context<'_>) -> Result<usize> {
    usize::try_from(context.get::<i64>(context.len().saturating_sub(1))?).map_err(|_| Error::InvalidQuery)
}

fn read(context: &Context<'_>, functions: &Functions) -> Result<SqlValue> {
    let (value, site, State { sites, doubts, offsets, noted }) =
        (context.get_raw(0), site_of(context)?, &mut *functions.state());
    let Some(Site::Read(conversion)) = sites.get(site) else { return Err(Error::InvalidQuery) };
    let (meaning, noticed) = conversion.apply(value, offsets);
    if let Some(noticed) = noticed.filter(|_| noted.insert(site)) {
        doubts.add(conversion.doubt(&noticed, value, offsets));
    }
    Ok(meaning)
}

/// `to_number` and `to_date`. A second argument names the decimal mark, or the order of day and month.
fn explicit(context: &Context<'_>, functions: &Functions, target: Target) -> Result<SqlValue> {
    let way = (context.len() > 1).then(|| context.get_raw(1).as_str().unwrap_or_default());
    let number_form = |mark| NumberForm::for_any(mark, context.get_raw(0).as_str().unwrap_or_default());
    let form = match (target == Target::Number, way) {
        (_, None) => Form::Text,
        (true, Some(".")) => Form::Decimal(number_form(Mark::Point)),
        (true, Some(",")) => Form::Decimal(number_form(Mark::Comma)),
        (false, Some("dmy")) => Form::Date(DateForm::text_in(Order::DayFirst)),
        (false, Some("mdy")) => Form::Date(DateForm::text_in(Order::MonthFirst)),
        _ => {
            return Err(Error::UserFunctionError(
                "to_number takes '.' or ',' after its value, and to_date 'dmy' or 'mdy'".into(),
            ));
        }
    };
    let conversion = Conversion::new(String::new(), ColumnType::of(form).into(), target, Misfit::Null);
    Ok(conversion.apply(context.get_raw(0), &mut functions.state().offsets).0)
}

fn stored(context: &Context<'_>, functions: &Functions) -> Result<SqlValue> {
    let (meaning, state) = (context.get_raw(0), functions.state());
    let Some(Site::Stored(values)) = state.sites.get(site_of(context)?) else {
        return Err(Error::InvalidQuery);
    };
    Ok(values.get(&key_of(meaning)).cloned().unwrap_or_else(|| owned(meaning)))
}

fn share(context: &Context<'_>, functions: &Functions) -> Result<SqlValue> {
    let (row, state) = (context.get::<i64>(0)?, functions.state());
    let Some(Site::Share(shares)) = state.sites.get(site_of(context)?) else {
        return Err(Error::InvalidQuery);
    };
    shares.get(&(row as usize)).cloned().ok_or(Error::InvalidQuery)
}

/// None for NULL. Text counts as SQLite counts it, where a statement could not be translated.
fn number_in(value: ValueRef<'_>) -> Option<f64> {
    (value != ValueRef::Null).then(|| super::lookup::as_number(value).unwrap_or(0.0))
}

fn round(context: &Context<'_>) -> Result<SqlValue> {
    let places = if context.len() > 1 { number_in(context.get_raw(1)) } else { Some(0.0) };
    let rounded = number_in(context.get_raw(0))
        .zip(places)
        .map(|(number, places)| decimal::round(number, places as u8));
    Ok(rounded.map_or(SqlValue::Null, SqlValue::Real))
}

/// Takes the binary error off a result that is known to have at most so many decimals, or with NULL, off one
/// that is all but a short decimal.
fn exact(context: &Context<'_>) -> Result<SqlValue> {
    Ok(match (context.get_raw(0), context.get::<Option<u8>>(1)?) {
        (ValueRef::Real(number), Some(scale)) => SqlValue::Real(decimal::round(number, scale)),
        (ValueRef::Real(number), None) => {
            SqlValue::Real(decimal::scale_of([number]).map_or(number, |scale| decimal::round(number, scale)))
        }
        (other, _) => owned(other),
    })
}

/// SQLite's own division, which notes a remainder that it drops.
fn divide(context: &Context<'_>, functions: &Functions) -> Result<SqlValue> {
    let (dividend, divisor) = (context.get_raw(0), context.get_raw(1));
    if let (ValueRef::Integer(dividend), ValueRef::Integer(divisor)) = (dividend, divisor)
        && let Some(quotient) = dividend.checked_div(divisor)
    {
        if dividend % divisor != 0 {
            let (site, State { sites, doubts, noted, .. }) = (site_of(context)?, &mut *functions.state());
            if let (Some(Site::Divide(label)), true) = (sites.get(site), noted.insert(site)) {
                doubts.add(Doubt::note(format!(
                    "`{label}` divides whole numbers, and dropped a remainder: {dividend} / {divisor} gave {quotient}. To keep \
                     it, multiply by 1.0 before dividing."
                )));
            }
        }
        return Ok(SqlValue::Integer(quotient));
    }
    let quotient = number_in(dividend).zip(number_in(divisor).filter(|divisor| *divisor != 0.0));
    Ok(quotient.map_or(SqlValue::Null, |(dividend, divisor)| SqlValue::Real(dividend / divisor)))
}

/// The first value of a subquery, and where it came from.
type First = Option<(SqlValue, String)>;

/// `$only`: whether a subquery has a row. It notes a second one that would give something else.
impl Aggregate<First, bool> for Functions {
    fn init(&self, _: &mut Context<'_>) -> Result<First> {
        Ok(None)
    }

    fn step(&self, context: &mut Context<'_>, first: &mut First) -> Result<()> {
        let (value, position) = (context.get_raw(0), || literal(context.get_raw(1)));
        let (first_value, first_position) = first.get_or_insert_with(|| (owned(value), position()));
        if ValueRef::from(&*first_value) != value {
            let (site, State { sites, doubts, noted, .. }) = (site_of(context)?, &mut *self.state());
            if let (Some(Site::Only(table, place)), true) = (sites.get(site), noted.insert(site)) {
                let row = |value: ValueRef<'_>, position: &str| {
                    let value = if value == ValueRef::Blob(CLEARED) { "NULL".into() } else { literal(value) };
                    if place.is_empty() { value } else { format!("{value} at {place} {position} of {table}") }
                };
                let (one, other) =
                    (row(ValueRef::from(&*first_value), first_position), row(value, &position()));
                doubts.add(Doubt::refusing(
                    Code::Ambiguous,
                    format!(
                        "A subquery gives several rows where only one counts: {one}, and {other}. Take their sum or max, or choose \
                         one with ORDER BY and LIMIT 1."
                    ),
                ));
            }
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, first: Option<First>) -> Result<bool> {
        Ok(first.flatten().is_some())
    }
}
