//! All of a workbook's formulas at one moment: what a write may not do to them, and what it did.

use std::hash::{DefaultHasher, Hash, Hasher};

use bridge_engine::history::{Difference, Place, What};
use bridge_page::clock::keep_alive;
use vtable_tools::{Code, Result};

use super::adapter::{Book, Sheet};
use super::address::{Area, Pos};
use super::cell::{Cell, Cells};
use super::formula::Formula;
use super::inferred::Inferred;
use super::pick::is_same_name;

const NETWORK_ADVICE: &str =
    "The page allows that only with attachBridge({ networkFormulas: true }). Nothing was changed.";

/// The sheet is None where there is none of that name.
type Ranges<'a> = Vec<(Option<&'a Sheet>, Area)>;

fn holds(ranges: &Ranges<'_>, sheet: &Sheet, pos: Pos) -> bool {
    ranges.iter().any(|(own, area)| area.holds(pos) && own.is_some_and(|own| own.id == sheet.id))
}

pub struct FormulaSnapshot {
    sheets: Vec<(Sheet, Cells)>,
    defined: Vec<(String, String)>,
}

impl FormulaSnapshot {
    pub fn take(book: &Book) -> Result<Self> {
        let sheets = book.sheets()?.into_iter().map(|sheet| sheet.all_formulas().map(|cells| (sheet, cells)));
        Ok(Self { sheets: sheets.collect::<Result<_>>()?, defined: book.defined_names()? })
    }

    fn formulas(&self) -> impl Iterator<Item = (&Sheet, Pos, &Cell)> {
        self.sheets.iter().flat_map(|(sheet, cells)| cells.iter().map(move |(pos, cell)| (sheet, *pos, cell)))
    }

    fn cell(&self, sheet: &Sheet, pos: Pos) -> Option<&Cell> {
        self.sheets.iter().find(|(own, _)| own.id == sheet.id)?.1.get(&pos)
    }

    fn visible(&self) -> impl Iterator<Item = (&Sheet, Pos, &Cell)> {
        self.formulas().filter(|(sheet, pos, _)| sheet.protection.shows(*pos))
    }

    pub fn has_formulas(&self) -> bool {
        self.formulas().next().is_some()
    }

    fn scan(&self, cell: &Cell) -> Option<Formula> {
        keep_alive();
        Some(Formula::scan(cell.formula.as_ref()?).expand(&self.defined))
    }

    /// The ranges that a formula on `home` reads.
    fn ranges<'a>(&'a self, home: &'a Sheet, formula: &Formula) -> Ranges<'a> {
        let mut ranges = Vec::new();
        for (name, area) in &formula.references {
            let called = |sheet: &&Sheet| {
                name.as_ref().map_or(sheet.id == home.id, |name| is_same_name(name, &sheet.name))
            };
            let known = ranges.len();
            ranges.extend(
                self.sheets.iter().map(|(sheet, _)| sheet).filter(called).map(|sheet| (Some(sheet), *area)),
            );
            if ranges.len() == known {
                ranges.push((None, *area));
            }
        }
        ranges
    }

    /// Refuses cells of an agent's that would reach the network, or show what the user may not see.
    pub fn check(&self, home: &Sheet, cells: &Cells, allows_network: bool) -> Result<()> {
        let withholds = self.sheets.iter().any(|(sheet, _)| !sheet.protection.withheld.is_empty());
        for (pos, formula) in cells.iter().filter_map(|(pos, cell)| Some((pos, self.scan(cell)?))) {
            if let Some(what) = formula.network_use().filter(|_| !allows_network) {
                return Err(Code::Denied
                    .error(format!("{pos} uses {what}, which reaches the network. {NETWORK_ADVICE}")));
            }
            let is_withheld = |(sheet, area): &(Option<&Sheet>, Area)| {
                sheet
                    .is_none_or(|sheet| sheet.protection.withheld.iter().any(|range| range.intersects(*area)))
            };
            if withholds
                && (formula.may_read_anything() || self.ranges(home, &formula).iter().any(is_withheld))
            {
                return Err(Code::Denied.error(format!(
                    "The formula for {pos} could read view-protected cells. Nothing was changed. Use plain references \
                     to cells that sheet_read does not list as withheld, without INDIRECT or OFFSET."
                )));
            }
        }
        match !allows_network
            && self.feeds_network(|ranges| cells.keys().any(|pos| holds(ranges, home, *pos)))
        {
            true => Err(Code::Denied.error(format!(
                "A formula that reaches the network, such as IMAGE, reads these cells. {NETWORK_ADVICE}"
            ))),
            false => Ok(()),
        }
    }

    /// Refuses new sheets that a formula of the app's could put into a request.
    pub fn check_new_sheets(&self) -> Result<()> {
        match self.feeds_network(|ranges| ranges.iter().any(|(sheet, _)| sheet.is_none())) {
            true => Err(Code::Denied.error(format!(
                "A formula that reaches the network, such as IMAGE, could read the new sheets. {NETWORK_ADVICE}"
            ))),
            false => Ok(()),
        }
    }

    /// Whether a formula of the app's would put new content into a request, by way of any others.
    fn feeds_network(&self, has_new_content: impl Fn(&Ranges<'_>) -> bool) -> bool {
        let scanned = self.formulas().filter_map(|(sheet, pos, cell)| Some((sheet, pos, self.scan(cell)?)));
        // A link is followed only if the user clicks it, and these are the app's own.
        let fetches = |formula: &Formula| formula.network_use().is_some_and(|what| what != "HYPERLINK");
        let (mut reached, mut others): (Vec<_>, Vec<_>) = scanned.partition(|(.., formula)| fetches(formula));
        while let Some((own, _, formula)) = reached.pop() {
            keep_alive();
            let ranges = self.ranges(own, &formula);
            if formula.may_read_anything() || has_new_content(&ranges) {
                return true;
            }
            reached.extend(others.extract_if(.., |(sheet, pos, _)| holds(&ranges, sheet, *pos)));
        }
        false
    }

    /// The formulas that are the same in `now`, but for their results.
    pub fn recalculated(&self, now: &Self) -> Vec<Difference> {
        let changed = now.visible().filter_map(|(sheet, pos, cell)| {
            let old = self.cell(sheet, pos)?;
            (old.formula == cell.formula && old.value != cell.value).then(|| {
                // The calculation may have given it its format.
                let before = if old.format == cell.format {
                    sheet.typed_value(pos, &old.value)
                } else {
                    sheet.typed_as(old.format.as_deref(), &old.value)
                };
                let (before, after) = (before.brief(), sheet.typed_value(pos, &cell.value).brief());
                let place = Place::Cells { sheet: sheet.name.clone(), range: Some(pos.to_string()) };
                Difference {
                    place,
                    what: What::Changed { field: None, before, after, displayed: Default::default() },
                }
            })
        });
        changed.collect()
    }

    /// The formulas that had no number format, and have one in `now`.
    pub fn inferred_formats(&self, now: &Self) -> Vec<Inferred> {
        let gained = now.formulas().filter_map(|(sheet, pos, cell)| {
            let old = self.cell(sheet, pos).filter(|old| old.formula == cell.formula && old.format.is_none());
            Some(Inferred { sheet: sheet.id.clone(), pos, format: old.and(cell.format.clone())? })
        });
        gained.collect()
    }

    /// The cells whose formulas have lost a reference.
    pub fn broken(&self) -> Vec<String> {
        let is_broken = |cell: &Cell| cell.formula.as_ref().is_some_and(|text| text.contains("#REF!"));
        let broken = self.visible().filter(|(.., cell)| is_broken(cell));
        broken.map(|(sheet, pos, _)| format!("{}!{pos}", sheet.name)).collect()
    }

    /// Changes with anything that refers to cells by position or to sheets by name.
    pub fn fingerprint(&self) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        for (sheet, _) in &self.sheets {
            let mut merges = sheet.merges()?;
            merges.sort_by_key(|merge| merge.first);
            (&sheet.id, &sheet.name, merges, &sheet.protection).hash(&mut hasher);
        }
        self.formulas().for_each(|(sheet, pos, cell)| (&sheet.id, pos, &cell.formula).hash(&mut hasher));
        self.defined.hash(&mut hasher);
        Ok(hasher.finish())
    }

    /// Each sheet's id and name.
    pub fn names(&self) -> Vec<(String, String)> {
        self.sheets.iter().map(|(sheet, _)| (sheet.id.clone(), sheet.name.clone())).collect()
    }
}
