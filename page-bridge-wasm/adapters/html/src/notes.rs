//! What a reader must know so as not to mistake a table's rows.

use std::rc::Rc;

use bridge_engine::grid::Extent;
use bridge_engine::mask::PLACEHOLDER;
use bridge_engine::value::Value;
use bridge_page::dom::{matches, select};
use bridge_page::mask::regions;

use crate::contents::Reading;
use crate::markup::{CELLS, COLLAPSED, KITS, closest, is_own, number_in};
use crate::structure::{Role, Row};

const TOTAL_WORDS: &str = "total totals subtotal grandtotal sum gesamt summe gesamtsumme zwischensumme totale totaal \
                           soustotal итого всего 合计 总计 小计 汇总 合計 小計 합계 المجموع";

/// A name may begin with such a word too, so more words after it count only in the last row.
fn names_a_total(label: &str, is_last: bool) -> bool {
    let label = label.to_lowercase();
    let words: Vec<_> =
        label.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_total = |word: &str| TOTAL_WORDS.split(' ').any(|own| own == word);
    is_total(&words.concat())
        || words.last().is_some_and(|word| word.ends_with("total") && is_total(word))
        || (is_last && words.first().is_some_and(|word| is_total(word)))
}

/// Such as `1.234`, which SQL takes for a fraction.
fn may_have_thousands(value: &Value) -> bool {
    let Value::Text(text) = value else { return false };
    let digits = text.trim_matches(|letter: char| !letter.is_alphanumeric());
    digits.split_once('.').is_some_and(|(whole, rest)| {
        matches!(whole.parse::<u16>(), Ok(1..1000)) && rest.len() == 3 && rest.parse::<u16>().is_ok()
    })
}

pub fn about(name: &str, reading: &Reading) -> Vec<String> {
    let (surface, structure, columns) = (&reading.surface, &reading.structure, reading.columns());
    let records: Vec<_> = structure.with_role(Role::Record).collect();
    let (mut notes, is_part) = (Vec::new(), reading.extent() != Extent::Whole);
    if !matches(surface, KITS) && (is_part || matches(surface, "[role=grid], [role=treegrid]")) {
        notes.push(format!(
            "{name} is only what a grid has drawn, which may not be all of its rows and columns. For its records, \
             the page can add an adapter with attachBridge({{ grids }})."
        ));
    }
    if is_part && reading.scrolling().is_some() {
        notes.push(format!("To click in a row of {name} that is not drawn, collect it, then use vtable_view's scroll with `where`."));
    }
    if let Some(all) = number_in(surface, "aria-colcount").filter(|all| *all > structure.cols) {
        notes.push(format!("Only {} of the {all} columns of {name} are drawn, and covered.", structure.cols));
    }
    let left_out = [
        (structure.hidden_rows, "hidden row(s)"),
        (structure.with_role(Role::Footer).count(), "footer row(s), which vtable_read_cells shows"),
        (
            structure.with_role(Role::Aside).count(),
            "row(s) of titles or details, which vtable_read_cells shows",
        ),
    ];
    let left_out =
        left_out.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}"));
    let left_out: Vec<_> =
        left_out.chain(structure.has_hidden_cells.then(|| "hidden columns".into())).collect();
    if !left_out.is_empty() {
        notes.push(format!("{name} leaves out {}.", left_out.join("; ")));
    }
    let is_collapsed = |row: &&&Row| {
        matches(&row.element, COLLAPSED)
            || select(&row.element, COLLAPSED)
                .any(|icon| closest(&icon, CELLS).is_some_and(|cell| is_own(surface, &cell)))
    };
    if let collapsed @ 1.. = records.iter().filter(is_collapsed).count() {
        notes.push(format!(
            "{collapsed} row(s) of {name} are collapsed, and what is under them is not covered."
        ));
    }
    let spans_rows = |col: usize| {
        let mut pairs = records
            .iter()
            .zip(records.iter().skip(1))
            .filter_map(|(one, next)| one.cell(col).zip(next.cell(col)));
        pairs.any(|(one, next)| Rc::ptr_eq(one, next))
    };
    let spanning = columns.iter().enumerate().filter(|(col, _)| !reading.masks_col(*col) && spans_rows(*col));
    let spanning: Vec<_> = spanning.map(|(_, column)| column.heading.name.as_str()).collect();
    if !spanning.is_empty() {
        notes.push(format!(
            "In {name}, a cell that spans rows counts in each of them: {}.",
            spanning.join(", ")
        ));
    }
    let is_total = |row: &usize| {
        let mut texts = columns.iter().filter_map(|column| column.texts.get(*row));
        let label = texts.find(|text| text.contains(char::is_alphabetic));
        label.is_some_and(|label| names_a_total(label, row + 1 == records.len()))
    };
    let totals: Vec<_> = (0..records.len()).filter(is_total).take(20).map(|row| row.to_string()).collect();
    if !totals.is_empty() {
        notes.push(format!(
            "{name} seems to have totals among its rows. Leave them out with _row NOT IN ({}).",
            totals.join(", ")
        ));
    }
    for (_, column) in columns.iter().enumerate().filter(|(col, _)| !reading.masks_col(*col)) {
        if let Some(example) = column.values.iter().find(|value| may_have_thousands(value)) {
            notes.push(format!(
                "In {name}, {example} counts as a fraction in a sum. If its dot marks thousands, use to_number(\"{}\", ',').",
                column.heading.name.replace('"', "\"\"")
            ));
        }
    }
    let mut in_clear = columns.iter().enumerate().filter(|(col, _)| !reading.masks_col(*col));
    if regions::are_possible()
        && in_clear.any(|(_, column)| column.texts.iter().any(|text| text.contains(PLACEHOLDER)))
    {
        notes.push(format!("What the page masks in the cells of {name} reads as {PLACEHOLDER}."));
    }
    notes
}
