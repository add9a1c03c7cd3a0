//! What a cell holds.

use std::collections::BTreeMap;

use bridge_engine::value::Value;

use super::address::Pos;

/// In reading order.
pub type Cells = BTreeMap<Pos, Cell>;

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// A formula's result, if it has one. A date is a number here.
    pub value: Value,
    /// With its `=`. A shared formula is given as it applies to this cell.
    pub formula: Option<String>,
    /// Its own number format, and not its row's or its column's.
    pub format: Option<String>,
    /// Univer's own properties that an undo must put back, such as rich text, as JSON.
    pub extras: Vec<(&'static str, String)>,
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.input() == Value::Null
    }

    /// What someone entered: the formula, or else the value.
    pub fn input(&self) -> Value {
        self.formula.clone().map_or_else(|| self.value.clone(), Value::Text)
    }

    pub fn has_input_of(&self, other: &Self) -> bool {
        self.formula == other.formula && (self.formula.is_some() || self.value == other.value)
    }

    pub fn has_input_and_format_of(&self, other: &Self) -> bool {
        self.has_input_of(other) && self.format == other.format
    }

    pub fn awaits_result(&self) -> bool {
        self.formula.is_some() && self.value == Value::Null
    }
}
