//! A date or a formatted number that its column has no room for shows as `####`. So a write widens the column, as
//! typing in Excel does.

use std::collections::BTreeMap;

use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;
use vtable_tools::Result;
use vtable_tools::workbook::GENERAL;

use super::adapter::{Mutations, Permission, Sheet, TextMeasurer};
use super::address::{Area, Pos};
use super::cell::Cells;
use super::shift_log::{Event, follow};

/// Room for the fonts of whatever opens an export, in pixels.
pub const SPARE: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Widening {
    /// The cell that needed the most room.
    pos: Pos,
    from: f64,
    to: f64,
}

/// For what the cells at the positions of `written` show now.
pub fn needed(sheet: &Sheet, written: &Cells) -> Result<Vec<Widening>> {
    let area = Area::around(written.keys().copied());
    let Some(area) = area.filter(|area| sheet.check_may(Permission::SetWidths, *area).is_ok()) else {
        return Ok(Vec::new());
    };
    let (measurer, mut merges, mut widest) = (TextMeasurer::new()?, sheet.merges()?, BTreeMap::new());
    merges.retain(|merge| merge.intersects(area));
    for (pos, cell) in sheet.entered(area)? {
        let is_formatted =
            matches!(cell.value, Value::Number(_)) && cell.format.is_some_and(|format| format != GENERAL);
        if !is_formatted || !written.contains_key(&pos) || merges.iter().any(|merge| merge.holds(pos)) {
            continue;
        }
        keep_alive();
        let to = measurer.needed_width(&sheet.displayed(pos, &cell.value)?, &sheet.style(pos)?)?;
        if widest.get(&pos.col).is_none_or(|(_, most)| to > *most) {
            widest.insert(pos.col, (pos, to));
        }
    }
    let widening = |(pos, to): (Pos, f64)| {
        Some(Widening { pos, from: sheet.col_width(pos.col).filter(|from| *from < to)?, to: to + SPARE })
    };
    Ok(widest.into_values().filter_map(widening).collect())
}

/// The inverse of those that nobody has resized since, at their places after `events`.
pub fn inverse(all: &[Widening], sheet: &Sheet, events: &[Event]) -> Vec<Widening> {
    let back = |&Widening { pos, from, to }: &Widening| {
        let pos = follow(events, &sheet.id, pos).filter(|pos| sheet.col_width(pos.col) == Some(to))?;
        Some(Widening { pos, from: to, to: from })
    };
    all.iter().filter_map(back).collect()
}

pub fn mutations(all: &[Widening], sheet: &Sheet) -> Result<Mutations> {
    let each = |width: fn(&Widening) -> f64| {
        all.iter().map(|one| sheet.setting_width(one.pos.col, width(one))).collect::<Result<_>>()
    };
    Ok(Mutations { redo: each(|one| one.to)?, undo: each(|one| one.from)? })
}
