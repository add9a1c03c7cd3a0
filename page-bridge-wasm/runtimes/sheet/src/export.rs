//! `sheet_export_xlsx`: the whole workbook as the user may see it.

use std::collections::BTreeSet;

use bridge_engine::reply::{Json, Reply};
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::clock::keep_alive;
use vtable_tools::files::Scalar;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::{self, Style, Workbook};
use vtable_tools::{Code, Result};

use super::adapter::Sheet;
use super::address::Area;
use super::cell::Cell;
use super::dates::Epoch;
use super::formula::Formula;
use super::open;
use crate::Workbooks;

struct Export {
    styles: Vec<Style>,
    names: Vec<(String, String)>,
    allows_network: bool,
    withholds: bool,
    losses: Losses,
}

pub async fn handle(books: &Workbooks, call: &CallContext, reply: &Reply) -> Result<Json> {
    let book = open(books)?;
    if !book.may_export()? {
        return Err(Code::Denied.error("The workbook is protected: the user may not export it."));
    }
    if !book.calculated().await {
        return Err(Code::Busy.error("Univer is still calculating, so nothing was saved. Call again."));
    }
    let sheets = book.again()?.sheets()?;
    let mut export = Export {
        styles: Vec::new(),
        names: book.defined_names()?,
        allows_network: books.options.allows_network_formulas(),
        withholds: sheets.iter().any(|sheet| !sheet.protection.withheld.is_empty()),
        losses: Losses::default(),
    };
    let mut defined = book.scoped_names()?;
    defined.retain(|name| export.allows_network || Formula::scan(&name.text).network_use().is_none());
    let names_of = |sheet: Option<&String>| {
        let own = defined.iter().filter(|name| name.sheet.as_ref() == sheet);
        own.map(|name| (name.name.clone(), name.text.clone())).collect()
    };
    let sheets =
        sheets.iter().map(|sheet| export.sheet(sheet, names_of(Some(&sheet.id)))).collect::<Result<_>>()?;
    let Export { styles, mut losses, .. } = export;
    for plugin in book.plugins_in_use()? {
        losses.note(&format!("What Univer keeps as {plugin} was left out"));
    }
    let file =
        Workbook { sheets, styles, names: names_of(None), counts_from_1904: book.epoch == Epoch::Of1904 };
    call.hub_transfer()?.save(&file, &losses.warnings(), reply)
}

impl Export {
    fn sheet(&mut self, sheet: &Sheet, names: Vec<(String, String)>) -> Result<workbook::Sheet> {
        let (mut filled, spills) = (sheet.cells(Area::ALL)?, sheet.spills()?);
        let styled = sheet.stored_positions()?.into_iter().filter(|pos| sheet.protection.shows(*pos));
        let positions: BTreeSet<_> = styled.chain(filled.keys().copied()).collect();
        let mut cells = Vec::new();
        for pos in positions {
            keep_alive();
            let Cell { value, formula, extras, .. } = filled.remove(&pos).unwrap_or_default();
            if extras.iter().any(|(name, _)| *name == "p") {
                self.losses.note("Rich text, links and images in cells became plain text");
            }
            let formula = formula.filter(|formula| self.keeps(formula));
            let spill = spills.get(&pos).filter(|_| formula.is_some());
            cells.push(workbook::Cell {
                row: pos.row,
                col: pos.col,
                value: match value {
                    Value::Null => Scalar::Null,
                    Value::Bool(flag) => Scalar::Bool(flag),
                    Value::Number(number) if number.is_finite() => Scalar::Number(number),
                    other => Scalar::Text(other.to_text()),
                },
                formula,
                spills_to: spill.map(|last| [last.row, last.col]),
                style: self.number_of(sheet.style(pos)?),
            });
        }
        for range in &sheet.protection.withheld {
            self.losses.note(&format!("The view-protected range {}!{range} was left out", sheet.name));
        }
        Ok(workbook::Sheet {
            name: sheet.name.clone(),
            is_hidden: sheet.is_hidden()?,
            cells,
            merges: sheet.merges()?.into_iter().map(Area::corners).collect(),
            layout: sheet.layout()?,
            names,
        })
    }

    fn keeps(&mut self, formula: &str) -> bool {
        // Excel would run one that Univer leaves alone.
        let reaches = Formula::scan(formula).expand(&self.names).network_use().is_some();
        if reaches && !self.allows_network {
            self.losses.note("Formulas that reach the network were saved as their results");
            return false;
        }
        if self.withholds {
            self.losses
                .note("Formulas were saved as their results, since they may read cells that are left out");
        }
        !self.withholds
    }

    fn number_of(&mut self, style: Style) -> usize {
        self.styles.iter().rposition(|known| *known == style).unwrap_or_else(|| {
            self.styles.push(style);
            self.styles.len() - 1
        })
    }
}
