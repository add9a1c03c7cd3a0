//! Reading cells. Univer's model holds the values of view-protected cells like any other, so they are dropped here.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use bridge_page::js::Js;
use vtable_tools::Result;
use vtable_tools::workbook::GENERAL;

use super::layout::read_style;
use super::{Sheet, json, sparse};
use crate::address::{Area, Pos};
use crate::cell::{Cell, Cells};
use crate::number_format::TEXT_FORMAT;

/// Univer's `CellValueType`.
const STRING: u8 = 1;
pub const NUMBER: u8 = 2;
pub const BOOLEAN: u8 = 3;
const FORCED_STRING: u8 = 4;
/// Of its `FormulaType`.
pub const ARRAY_FORMULA: u8 = 2;

/// Rich text, and the kind and extent of an array formula.
pub const EXTRAS: [&str; 3] = ["p", "ft", "fd"];

impl Sheet {
    /// The cells of `area` that the user may see and that show something, with what array formulas spill.
    pub fn cells(&self, area: Area) -> Result<Cells> {
        let mut cells = self.entered(area)?;
        for (pos, raw) in within(&self.of_arrays("getArrayFormulaCellData")?, area) {
            let cell = cells.entry(pos).or_default();
            if cell.value == Value::Null {
                cell.value = value(&raw);
            }
        }
        cells.retain(|pos, cell| !cell.is_empty() && self.protection.shows(*pos));
        Ok(cells)
    }

    /// For each array formula, the last cell that it fills.
    pub fn spills(&self) -> Result<BTreeMap<Pos, Pos>> {
        let ranges = within(&self.of_arrays("getArrayFormulaRange")?, Area::ALL);
        // One with a single result is known only by its mark.
        let is_marked = |raw: &Js| raw.get("ft").index() == Some(ARRAY_FORMULA.into());
        let marked =
            within(&self.matrix()?, Area::ALL).filter(|(_, raw)| is_marked(raw)).map(|(pos, _)| (pos, pos));
        Ok(marked.chain(ranges.filter_map(|(pos, range)| Some((pos, super::area(&range)?.last)))).collect())
    }

    fn of_arrays(&self, method: &'static str) -> Result<Js> {
        let formulas = self.facade.call("getRange", (0, 0))?.get("_formulaDataModel");
        Ok(formulas.call(method, ())?.at(&self.book.id).at(&self.id))
    }

    /// What has been entered in `area`, as far as the user may see it.
    pub fn entered(&self, area: Area) -> Result<Cells> {
        let mut cells = self.stored(area)?;
        cells.retain(|_, cell| !cell.is_empty());
        Ok(cells)
    }

    /// The same, with the empty cells that have a style.
    pub fn stored(&self, area: Area) -> Result<Cells> {
        self.read(within(&self.matrix()?, area).filter(|(pos, _)| self.protection.shows(*pos)))
    }

    /// Changes with what is entered in the sheet, and with how it looks, but not with a calculation.
    pub fn fingerprint(&self) -> Result<u64> {
        let (mut hasher, mut looks) = (DefaultHasher::new(), BTreeMap::new());
        let plain = self.look(&Js::NULL, false);
        for (pos, raw) in within(&self.matrix()?, Area::ALL) {
            let (is_formula, style) = (has_formula(&raw), raw.get("s"));
            let id = if style.is_object() { json("stringify", style)? } else { style }.text();
            let look = looks.entry((id, is_formula)).or_insert_with(|| self.look(&raw, is_formula));
            let entered = if is_formula { Value::Null } else { value(&raw) };
            if entered != Value::Null || *look != plain {
                (pos, entered.to_text(), matches!(entered, Value::Text(_)), look).hash(&mut hasher);
            }
        }
        (serde_json::to_string(&self.layout()?).ok(), self.is_hidden()?).hash(&mut hasher);
        Ok(hasher.finish())
    }

    /// A cell's own style as text, less the number format that a calculation may give a formula.
    fn look(&self, raw: &Js, is_formula: bool) -> Option<String> {
        let mut style = read_style(&self.own_style(raw).unwrap_or_default());
        style.number_format.take_if(|_| is_formula);
        serde_json::to_string(&style).ok()
    }

    /// Every formula. Those in view-protected cells are for the bridge's own checks, and never for a result.
    pub fn all_formulas(&self) -> Result<Cells> {
        self.read(within(&self.matrix()?, Area::ALL).filter(|(_, raw)| has_formula(raw)))
    }

    /// The cells that Univer keeps anything for, if only a style.
    pub fn stored_positions(&self) -> Result<Vec<Pos>> {
        Ok(within(&self.matrix()?, Area::ALL).map(|(pos, _)| pos).collect())
    }

    fn matrix(&self) -> Result<Js> {
        self.model.call("getCellMatrix", ())?.call("getMatrix", ())
    }

    fn read(&self, raws: impl Iterator<Item = (Pos, Js)>) -> Result<Cells> {
        let (mut cells, mut sharers) = (Cells::new(), Vec::new());
        for (pos, raw) in raws {
            let extra = |name| Some((name, json("stringify", raw.get(name).present()?).ok()?.text()));
            let extras = EXTRAS.into_iter().filter_map(extra).collect();
            let cell =
                Cell { value: value(&raw), formula: text(&raw, "f"), format: self.own_format(&raw), extras };
            sharers.extend(text(&raw, "si").filter(|_| cell.formula.is_none()).map(|id| (pos, id)));
            cells.insert(pos, cell);
        }
        if !sharers.is_empty() {
            self.resolve_shared(sharers, &mut cells)?;
        }
        Ok(cells)
    }

    /// A filled-down formula is kept once, and the other cells hold its id.
    fn resolve_shared(&self, sharers: Vec<(Pos, String)>, cells: &mut Cells) -> Result<()> {
        let source = |(pos, raw): (Pos, Js)| Some((text(&raw, "si")?, (pos, text(&raw, "f")?)));
        let sources: BTreeMap<_, _> = within(&self.matrix()?, Area::ALL).filter_map(source).collect();
        let engine = self.book.api.call("getFormula", ())?;
        for (pos, id) in sharers {
            if let (Some((from, formula)), Some(cell)) = (sources.get(&id), cells.get_mut(&pos)) {
                let (right, down) = (pos.col as f64 - from.col as f64, pos.row as f64 - from.row as f64);
                cell.formula = engine.call("moveFormulaRefOffset", (formula, right, down))?.string();
                keep_alive();
            }
        }
        Ok(())
    }

    /// Only a number has a format.
    pub fn displayed(&self, pos: Pos, value: &Value) -> Result<String> {
        Ok(match value {
            Value::Number(_) => {
                let shown = self.model.call("getCell", (pos.row, pos.col))?.get("v").present();
                shown.map_or_else(|| value.to_text(), |shown| shown.text())
            }
            Value::Bool(flag) => flag.to_string().to_uppercase(),
            other => other.to_text(),
        })
    }
}

/// Under a number format, Univer shows the plain text "007" as 7.00.
pub fn text_type(text: &str, format: Option<&str>) -> u8 {
    let is_formatted = format.is_some_and(|format| ![GENERAL, TEXT_FORMAT].contains(&format));
    if is_formatted && text.trim().parse::<f64>().is_ok() { FORCED_STRING } else { STRING }
}

pub fn has_formula(raw: &Js) -> bool {
    raw.get("f").is_truthy() || raw.get("si").is_truthy()
}

fn within(matrix: &Js, area: Area) -> impl Iterator<Item = (Pos, Js)> + use<> {
    let rows = sparse(matrix).filter(move |(row, _)| (area.first.row..=area.last.row).contains(row));
    let cells = rows.flat_map(|(row, cells)| {
        keep_alive();
        sparse(&cells).map(move |(col, raw)| (Pos { row, col }, raw))
    });
    cells.filter(move |(pos, _)| area.holds(*pos))
}

fn text(raw: &Js, name: &'static str) -> Option<String> {
    raw.get(name).string().filter(|text| !text.is_empty())
}

/// The type may be missing, and may disagree with the value: true is kept as 1.
fn value(raw: &Js) -> Value {
    if let Some(stream) = text(raw, "p.body.dataStream") {
        let text = stream.strip_suffix("\r\n").unwrap_or(&stream).replace('\r', "\n");
        return Value::Text(text.replace(|c: char| c.is_control() && !c.is_whitespace(), ""));
    }
    let Some(stored) = raw.get("v").present() else { return Value::Null };
    let kind = raw.get("t").index().and_then(|kind| u8::try_from(kind).ok());
    match (kind, stored.number(), stored.raw().as_bool()) {
        (Some(STRING | FORCED_STRING), ..) => Value::Text(stored.text()),
        (Some(BOOLEAN), ..) | (.., Some(_)) => {
            Value::Bool(matches!(stored.text().to_lowercase().as_str(), "1" | "true"))
        }
        (_, Some(number), _) if number.is_nan() => Value::Null,
        (_, Some(number), _) => Value::Number(number),
        (Some(NUMBER), ..) => {
            stored.text().parse().map_or_else(|_| Value::Text(stored.text()), Value::Number)
        }
        _ => Value::Text(stored.text()),
    }
}
