//! A file's columns fit its own fonts. The browser may have wider ones, and would show `####` for a date.

use std::collections::{BTreeMap, BTreeSet};

use bridge_page::clock::keep_alive;
use vtable_tools::Result;
use vtable_tools::files::Scalar;
use vtable_tools::losses::Losses;
use vtable_tools::workbook::{Line, Sheet, Style, Workbook};

use crate::adapter::{Book, TextMeasurer};
use crate::address::Area;
use crate::number_format::is_date_format;
use crate::widening::SPARE;

/// How many of a column's numbers in one style are measured from each end, in order of size.
const MEASURED: usize = 15;
/// For a date that has yet to be calculated: Wednesday 30 September 2026, 22:48.
const LONG_DATE: f64 = 46_295.95;

pub fn make_room(book: &Book, file: &mut Workbook, losses: &mut Losses) -> Result<()> {
    let measurer = TextMeasurer::new()?;
    for sheet in &mut file.sheets {
        for (index, needed) in needed_widths(book, &measurer, sheet, &file.styles)? {
            let layout = &mut sheet.layout;
            let own = layout.cols.iter_mut().find(|line| line.index == index);
            if own.as_ref().and_then(|line| line.pixels).or(layout.col_pixels).is_some_and(|has| has < needed)
            {
                let pixels = Some(needed + SPARE);
                match own {
                    Some(line) => line.pixels = pixels,
                    None => layout.cols.push(Line { index, pixels, is_hidden: false }),
                }
                losses.note("Columns that would show a number as #### were widened");
            }
        }
    }
    Ok(())
}

/// By column.
fn needed_widths(
    book: &Book,
    measurer: &TextMeasurer,
    sheet: &Sheet,
    styles: &[Style],
) -> Result<BTreeMap<usize, f64>> {
    let merged: BTreeSet<_> = sheet.merges.iter().map(|&corners| Area::from(corners).first).collect();
    let (mut groups, mut widths) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for cell in sheet.cells.iter().filter(|cell| !merged.contains(&cell.pos())) {
        let format = styles.get(cell.style).and_then(|style| style.number_format.as_deref());
        let number = match cell.value {
            Scalar::Number(number) => number,
            Scalar::Null if cell.formula.is_some() && format.is_some_and(is_date_format) => LONG_DATE,
            _ => continue,
        };
        groups.entry((cell.col, cell.style)).or_default().push(number);
    }
    for ((col, style), mut numbers) in groups {
        let Some(style @ Style { number_format: Some(pattern), .. }) = styles.get(style) else { continue };
        keep_alive();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        let largest = numbers.iter().skip(MEASURED).rev().take(MEASURED);
        for number in numbers.iter().take(MEASURED).chain(largest) {
            let needed = measurer.needed_width(&book.formatted(*number, pattern)?, style)?;
            let most = widths.entry(col).or_insert(needed);
            *most = needed.max(*most);
        }
    }
    Ok(widths)
}
