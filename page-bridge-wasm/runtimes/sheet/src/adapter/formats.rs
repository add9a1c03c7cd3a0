//! Number formats, and the dates that they make of numbers.

use bridge_engine::value::Value;
use bridge_page::js::Js;
use vtable_tools::Result;

use super::{Book, Sheet, matrix};
use crate::address::Pos;

impl Book {
    pub fn is_valid_format(&self, pattern: &str) -> Result<bool> {
        Ok(self.api.get("Util.numfmt").call("isValidFormat", (pattern,))?.is_truthy())
    }

    /// A number as `pattern` shows it, with English names for days and months.
    pub fn formatted(&self, number: f64, pattern: &str) -> Result<String> {
        let options = Js::object([("throws", false.into())]);
        Ok(self.api.get("Util.numfmt").call("format", (pattern, number, options))?.text())
    }

    /// The mutation that gives formulas their formats. Univer then calculates them again.
    pub fn setting_formats<'a>(
        &self,
        sheet: &str,
        formats: impl Iterator<Item = (Pos, Option<&'a str>)>,
    ) -> Result<Js> {
        let cells =
            matrix(formats.map(|(pos, format)| Ok((pos, Js::object([("s", only_format(format).into())])))))?;
        let params = Js::object([("subUnitId", sheet.into()), ("cellValue", cells.into())]);
        self.mutation("sheet.mutation.set-range-values", params)
    }
}

/// A style that Univer merges into a cell's own.
pub(super) fn only_format(pattern: Option<&str>) -> Js {
    Js::object([("n", pattern.map_or(Js::NULL, |pattern| Js::object([("pattern", pattern.into())])).into())])
}

impl Sheet {
    pub(super) fn raw(&self, pos: Pos) -> Result<Js> {
        self.model.call("getCellRaw", (pos.row, pos.col))
    }

    /// A stored cell has its style, or the id of one.
    pub(super) fn own_style(&self, raw: &Js) -> Option<Js> {
        let style = raw.get("s").present()?;
        if style.is_object() { Some(style) } else { self.book.styles.call("get", (style,)).ok() }
    }

    pub(super) fn own_format(&self, raw: &Js) -> Option<String> {
        self.own_style(raw)?.get("n.pattern").string()
    }

    /// The cell's own format, if it has one and a formula.
    pub fn formula_format(&self, pos: Pos) -> Option<String> {
        self.own_format(&self.raw(pos).ok().filter(super::cells::has_formula)?)
    }

    /// The cell's own, or else its row's or its column's.
    pub fn shown_format(&self, pos: Pos) -> Option<String> {
        self.composed_style(pos).ok()?.get("n.pattern").string()
    }

    /// A cell's value as a model should get it: with a date as a date.
    pub fn typed_value(&self, pos: Pos, value: &Value) -> Value {
        let format = matches!(value, Value::Number(_)).then(|| self.shown_format(pos));
        self.typed_as(format.flatten().as_deref(), value)
    }

    /// The number of the date in a cell, if it has one that the user may see.
    pub fn date_at(&self, pos: Pos) -> Option<f64> {
        let raw = self.raw(pos).ok().filter(|_| self.protection.shows(pos))?;
        let serial = raw.get("v").number()?;
        self.book.epoch.iso(serial, &self.own_format(&raw)?).map(|_| serial)
    }

    pub fn typed_as(&self, format: Option<&str>, value: &Value) -> Value {
        let date = match (value, format) {
            (Value::Number(serial), Some(format)) => self.book.epoch.iso(*serial, format),
            _ => None,
        };
        date.map_or_else(|| value.clone(), Value::Date)
    }
}
