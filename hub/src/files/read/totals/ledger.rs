//! Keeps the sums of the rows so far, and compares the next row with them.

use std::collections::BTreeMap;

use vtable_tools::notation::duration;
use vtable_tools::notation::number::{Mark, Numeral, is_placeholder};

use crate::files::read::sheet::{Cell, Row};

/// How many groups back a sum may start: for any row, and for one that may total the subtotals above it.
const NEAR_STARTS: usize = 2;
const FAR_STARTS: usize = 200;

/// A cell's number by each decimal mark, since the columns have no types yet.
pub type Figure = [f64; 2];

/// What a column adds up to, from the top.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: Figure,
    /// How many of its figures are not zero.
    addends: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: Sum,
    /// The part of the sum that comes from rows that may be subtotals themselves.
    suspected: Sum,
    filled: usize,
    largest: f64,
}

/// How a row's figures compare with the sums of some rows above it.
#[derive(Clone, Copy, Default)]
pub struct Agreement {
    pub equal: usize,
    pub unequal: usize,
    /// The most that any of the equal ones adds up.
    pub addends: usize,
    /// Which of the ledger's starts those rows follow, if not the top.
    start: Option<usize>,
}

/// The rows so far, without the totals.
#[derive(Default)]
pub struct Ledger {
    /// Sparse, because a sheet's columns may be far apart.
    columns: BTreeMap<usize, Tally>,
    rows: usize,
    /// The sums at each place where a group may have begun.
    starts: Vec<BTreeMap<usize, Sum>>,
}

impl Sum {
    fn add(&mut self, figure: Figure) {
        self.value = [self.value[0] + figure[0], self.value[1] + figure[1]];
        self.addends += usize::from(figure[0] != 0.0);
    }

    fn without(self, part: Self) -> Self {
        Self {
            value: [self.value[0] - part.value[0], self.value[1] - part.value[1]],
            addends: self.addends - part.addends,
        }
    }

    fn equals(self, figure: Figure) -> bool {
        self.value.into_iter().zip(figure).any(|(sum, figure)| {
            // Each of the parts may have been rounded to the cent.
            let is_rounded = sum.fract() != 0.0 && self.addends > 1;
            let rounding =
                if is_rounded { (0.0051 * self.addends as f64).min(figure.abs() * 2e-4) } else { 0.0 };
            (sum - figure).abs() <= rounding + figure.abs() * 1e-12
        })
    }
}

impl Ledger {
    pub fn add(&mut self, row: &Row<'_>, figures: &[(usize, Figure)], is_suspect: bool) {
        self.rows += usize::from(row.cells.len() > 1 && !is_suspect);
        let mut figures = figures.iter().peekable();
        for (column, _) in &row.cells {
            let tally = self.columns.entry(*column).or_default();
            tally.filled += usize::from(!is_suspect);
            if let Some((_, figure)) = figures.next_if(|(own, _)| own == column) {
                tally.sum.add(*figure);
                tally.largest = tally.largest.max(figure[0].min(figure[1]));
                if is_suspect {
                    tally.suspected.add(*figure);
                }
            }
        }
        if is_suspect {
            self.start_group();
        }
    }

    /// Passes a total. It covers the groups that began after its own start.
    pub fn close(&mut self, agreement: Agreement) {
        if agreement.equal > 0 {
            self.starts.truncate(agreement.start.map_or(0, |start| start + 1));
        }
        self.start_group();
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    fn start_group(&mut self) {
        // Only the latest are ever looked at.
        if self.starts.len() == 2 * FAR_STARTS {
            self.starts.drain(..FAR_STARTS);
        }
        let summed = self.columns.iter().filter(|(_, tally)| tally.sum.addends > 0);
        self.starts.push(summed.map(|(column, tally)| (*column, tally.sum)).collect());
    }

    /// The best, of the sums from the top and from the latest starts.
    pub fn agreement(&self, figures: &[(usize, Figure)], may_cover_groups: bool) -> Agreement {
        let reach = if may_cover_groups { FAR_STARTS } else { NEAR_STARTS };
        let compare = |start: Option<usize>, left_out: &dyn Fn(usize, &Tally) -> Sum| {
            let mut agreement = Agreement { start, ..Agreement::default() };
            for (column, figure) in figures.iter().filter(|(_, figure)| figure[0] != 0.0) {
                let sum = self.columns.get(column).map(|tally| tally.sum.without(left_out(*column, tally)));
                match sum.filter(|sum| sum.equals(*figure)) {
                    Some(sum) => {
                        (agreement.equal, agreement.addends) =
                            (agreement.equal + 1, agreement.addends.max(sum.addends))
                    }
                    None => agreement.unequal += 1,
                }
            }
            agreement
        };
        let of_groups = self.starts.iter().enumerate().rev().take(reach).map(|(start, sums)| {
            compare(Some(start), &|column, _| sums.get(&column).copied().unwrap_or_default())
        });
        let without_suspects = may_cover_groups.then(|| compare(None, &|_, tally| tally.suspected));
        let all = of_groups.chain(without_suspects).chain([compare(None, &|_, _| Sum::default())]);
        all.max_by_key(|agreement| (agreement.equal, agreement.addends)).unwrap_or_default()
    }

    /// Whether the row leaves out what nearly every record has, or has a word where `record` has a value.
    pub fn is_odd(&self, row: &Row<'_>, record: &Row<'_>) -> bool {
        record.cells.iter().any(|(column, usual)| match row.cell(*column) {
            None => self.columns.get(column).is_some_and(|tally| tally.filled * 10 >= self.rows * 9),
            Some(cell @ Cell::Text(text)) => {
                usual.is_value() && !cell.is_value() && !is_placeholder(text.trim())
            }
            Some(_) => false,
        })
    }

    pub fn is_below_parts(&self, figures: &[(usize, Figure)]) -> bool {
        let is_below = |(column, figure): &(usize, Figure)| {
            self.columns
                .get(column)
                .is_some_and(|tally| figure[0].max(figure[1]) < tally.largest.min(tally.sum.value[0]))
        };
        !figures.is_empty() && figures.iter().all(is_below)
    }
}

pub fn figure(cell: &Cell<'_>) -> Option<Figure> {
    let text = match cell {
        Cell::Number(number) => return Some([*number; 2]),
        Cell::Text(text) => text.trim(),
        _ => return None,
    };
    // Most numbers are plain, and most other text starts with a letter.
    let may_be_grouped = text.bytes().nth_back(3) == Some(b'.');
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    } else if let Some(number) =
        text.parse().ok().filter(|number: &f64| number.is_finite() && !may_be_grouped)
    {
        return Some([number; 2]);
    }
    let Some(numeral) = Numeral::of(text) else {
        return duration::seconds(text).map(|seconds| [seconds as f64; 2]);
    };
    let (point, comma) = (numeral.value(Mark::Point), numeral.value(Mark::Comma));
    Some([point.or(comma)?, comma.or(point)?])
}
