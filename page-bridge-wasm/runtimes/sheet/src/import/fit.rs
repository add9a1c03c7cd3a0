//! Makes a file's content what the workbook can hold, and may.

use std::collections::{BTreeMap, BTreeSet};

use bridge_page::clock::keep_alive;
use vtable_tools::Result;
use vtable_tools::files::Scalar;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::Workbook;
use vtable_tools::workbook::formula::{Kind, tokens};

use super::listed;
use crate::adapter::Book;
use crate::dates::Epoch;
use crate::formula::{EXTERNAL_LINK, Formula};
use crate::number_format::is_date_format;

/// Returns warnings, besides the `losses` that it notes.
pub fn to(
    book: &Book,
    file: &mut Workbook,
    appends: bool,
    allows_network: bool,
    losses: &mut Losses,
) -> Result<Vec<String>> {
    let shows_none = !appends && file.sheets.iter().all(|sheet| sheet.is_hidden);
    if let Some(first) = file.sheets.first_mut().filter(|_| shows_none) {
        first.is_hidden = false;
    }
    for format in file.styles.iter_mut().map(|style| &mut style.number_format) {
        if !format.as_deref().map_or(Ok(true), |pattern| book.is_valid_format(pattern))? {
            losses
                .note(&format!("Univer can't show the number format {}", format.take().unwrap_or_default()));
        }
    }
    convert_dates(file, book.epoch, losses);
    let (own_names, host_names) = (file.all_names().cloned().collect::<Vec<_>>(), book.defined_names()?);
    let rules = Rules {
        has_function: &book.function_test()?,
        allows_network,
        withholds: appends && book.sheets()?.iter().any(|sheet| !sheet.protection.withheld.is_empty()),
        sheets: file.sheets.iter().map(|sheet| sheet.name.to_uppercase()).collect(),
        names: if appends { [own_names, host_names].concat() } else { own_names },
    };
    for names in file.sheets.iter_mut().map(|sheet| &mut sheet.names).chain([&mut file.names]) {
        let count = names.len();
        names.retain(|(_, text)| rules.danger(text).is_none());
        (names.len()..count)
            .for_each(|_| losses.note("Defined names that reach outside the file were left out"));
    }
    let mut dropped = BTreeMap::<_, Vec<_>>::new();
    for sheet in &mut file.sheets {
        for cell in &mut sheet.cells {
            let Some(formula) = &cell.formula else { continue };
            keep_alive();
            // With no result to put in its place, a formula that only fails says more than an empty cell.
            let lacking = || rules.missing_function(formula).filter(|_| cell.value != Scalar::Null);
            if let Some(why) = rules.danger(formula).or_else(lacking) {
                dropped.entry(why).or_default().push(format!("{}!{}", sheet.name, cell.pos()));
                (cell.formula, cell.spills_to) = (None, None);
            }
        }
    }
    let warning = |(why, cells): (String, Vec<_>)| {
        format!("Formulas that {why} were replaced by their results in the file, if any: {}.", listed(&cells))
    };
    Ok(dropped.into_iter().map(warning).collect())
}

/// A date stays the same day. A time of day or a duration is the same number in both systems.
fn convert_dates(file: &mut Workbook, epoch: Epoch, losses: &mut Losses) {
    let shift = Epoch::new(file.counts_from_1904).offset() - epoch.offset();
    let is_date = |style: usize| file.styles.get(style)?.number_format.as_deref().map(is_date_format);
    for cell in file.sheets.iter_mut().flat_map(|sheet| &mut sheet.cells).filter(|_| shift != 0.0) {
        if let (Scalar::Number(serial), Some(true)) = (&mut cell.value, is_date(cell.style)) {
            *serial += shift;
            losses.note(
                "Only one of the file and the workbook counts days from 1904. Cells with a date format were \
                 converted; a date held as a plain number is off by 1462 days",
            );
        }
    }
}

struct Rules<'a> {
    has_function: &'a dyn Fn(&str) -> bool,
    allows_network: bool,
    /// Whether the sheets that stay have cells that the user may not see.
    withholds: bool,
    /// The file's, in upper case.
    sheets: BTreeSet<String>,
    /// All that a formula could use.
    names: Vec<(String, String)>,
}

/// Each reason follows "Formulas that".
impl Rules<'_> {
    fn danger(&self, text: &str) -> Option<String> {
        let formula = Formula::scan(text).expand(&self.names);
        let mut sheets = formula.references.iter().filter_map(|(sheet, _)| sheet.as_ref());
        let may_leave_file =
            formula.may_read_anything() || sheets.any(|sheet| !self.sheets.contains(&sheet.to_uppercase()));
        match formula.network_use() {
            Some(EXTERNAL_LINK) => Some("link to another file".into()),
            Some(function) if !self.allows_network => Some(format!("reach the network with {function}")),
            _ => (self.withholds && may_leave_file).then(|| "could read view-protected cells".into()),
        }
    }

    fn missing_function(&self, text: &str) -> Option<String> {
        let all = tokens(text);
        // LET and a defined name can each give a LAMBDA a name.
        let is_defined = |name: &str| {
            let words = all.iter().filter(|(kind, _)| *kind == Kind::Word).map(|(_, word)| *word);
            words.chain(self.names.iter().map(|(name, _)| &**name)).any(|own| own.to_uppercase() == name)
        };
        let mut called =
            all.iter().filter(|(kind, _)| *kind == Kind::Function).map(|(_, name)| name.to_uppercase());
        let missing = called.find(|name| !(self.has_function)(name) && !is_defined(name))?;
        Some(format!("use {missing}, which Univer lacks,"))
    }
}
