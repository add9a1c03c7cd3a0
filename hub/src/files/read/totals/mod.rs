//! Tells totals and subtotals from records. A record may happen to equal the sum of those above it, so that alone
//! only raises a doubt. It takes a second sign to be sure: a word such as "Total", or a shape that no record has.

mod label;
mod ledger;

use self::label::{Label, label, starts_with_word};
use self::ledger::{Agreement, Figure, Ledger, figure};
use super::sheet::{Cell, Row};
use crate::limits::MAX_FILE_CELLS;

/// More rows than this under the table are part of it.
pub const MAX_FOOTNOTES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Record,
    Doubtful,
    Total,
}

/// What speaks for a row being a total.
struct Signs {
    label: Label,
    agreement: Agreement,
    /// No record is above it, or none below.
    is_at_edge: bool,
    is_last: bool,
    /// Its shape is not that of the records.
    is_odd: bool,
    /// It has figures and no label.
    is_unnamed: bool,
    is_uncalculated: bool,
    /// It is a label and figures which may be totals, though rounded or stale: such are no smaller than their parts.
    is_plausible: bool,
}

/// Goes down the rows.
#[derive(Default)]
struct Walk<'r, 'a> {
    ledger: Ledger,
    last_record: Option<&'r Row<'a>>,
    /// Whether the row above may be a total.
    follows_sum: bool,
    has_sure_sum: bool,
    /// The rows that equal sums and are kept.
    suspects: Vec<usize>,
    /// The rows with a total's word that only repeat the row above, as the subtotal of one record does.
    repeats: Vec<usize>,
}

/// A verdict for each row. `declared` are the lines that the file calls totals.
pub fn judge(rows: &[Row<'_>], declared: &[usize]) -> Vec<Verdict> {
    let (mut walk, mut verdicts, end) = (Walk::default(), vec![Verdict::Record; rows.len()], end_of(rows));
    let mut figures = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if index * walk.ledger.width() > MAX_FILE_CELLS {
            // The table is about to be refused.
            break;
        }
        figures.clear();
        figures.extend(row.cells.iter().filter_map(|(column, cell)| Some((*column, figure(cell)?))));
        let signs = walk.signs(row, &figures, index >= end);
        verdicts[index] = if declared.contains(&row.line) { Verdict::Total } else { signs.verdict() };
        walk.pass((index, row), &figures, &signs, verdicts[index]);
    }
    if walk.has_sure_sum {
        walk.repeats.iter().for_each(|index| verdicts[*index] = Verdict::Total);
    }
    // One row in the middle that equals a sum is chance. Several that go on to the end of the table are a pattern.
    if walk.suspects.len() > 1 && walk.suspects.last() >= Some(&end) {
        walk.suspects.iter().for_each(|index| verdicts[*index] = Verdict::Doubtful);
    }
    verdicts
}

/// The first of the rows that have only remarks and totals below them.
fn end_of(rows: &[Row<'_>]) -> usize {
    let from_end = || rows.iter().rev().take(MAX_FOOTNOTES);
    let footnotes = from_end().take_while(|row| row.cells.len() == 1 || label(row) != Label::Plain).count();
    let remarks = from_end().take_while(|row| row.cells.len() == 1).count();
    rows.len().saturating_sub(footnotes.max(remarks + 1))
}

impl Signs {
    /// Whether some figure is the sum of several.
    fn adds_up(&self) -> bool {
        self.agreement.addends > 1
    }

    fn verdict(&self) -> Verdict {
        let Self { label, is_at_edge, is_last, is_odd, is_unnamed, is_uncalculated, is_plausible, .. } =
            *self;
        let Agreement { equal, unequal, addends, .. } = self.agreement;
        let all_fit = unequal == 0 && (equal > 0 || is_uncalculated);
        let is_sure = match label {
            Label::IsWord => self.adds_up() || all_fit || (is_last && is_plausible),
            Label::HasWord => {
                (self.adds_up() && (all_fit || is_odd))
                    || (all_fit && (is_odd || (is_last && is_uncalculated)))
            }
            Label::Plain => is_odd && all_fit && addends > 2 && (equal > 1 || is_unnamed || is_last),
        };
        let is_possible = match label {
            Label::IsWord => true,
            Label::HasWord => equal > 0 || is_odd || is_at_edge,
            Label::Plain => self.adds_up() && (is_odd || (is_last && (all_fit || addends > 2))),
        };
        match (is_sure, is_possible) {
            (true, _) => Verdict::Total,
            (_, true) => Verdict::Doubtful,
            _ => Verdict::Record,
        }
    }
}

impl<'r, 'a> Walk<'r, 'a> {
    fn signs(&self, row: &Row<'_>, figures: &[(usize, Figure)], is_last: bool) -> Signs {
        let is_uncalculated = |(_, cell): &(usize, Cell<'_>)| matches!(cell, Cell::Uncalculated { .. });
        let uncalculated = row.cells.iter().filter(|cell| is_uncalculated(cell)).count();
        let label = || if figures.len() + uncalculated > 0 { label(row) } else { Label::Plain };
        // A figure in the first column is the row's number.
        let key = self.last_record.and_then(|record| record.cells.first()).map(|(column, _)| *column);
        let amounts =
            figures.split_first().filter(|(first, _)| Some(first.0) == key).map_or(figures, |(_, rest)| rest);
        let is_short = self.last_record.is_none_or(|record| row.cells.len() < record.cells.len());
        let may_cover_groups = is_last || (self.follows_sum && (is_short || label() != Label::Plain));
        let agreement = self.ledger.agreement(amounts, may_cover_groups);
        // Reading every label would take longer than all the rest.
        let is_notable =
            agreement.equal > 0 || may_cover_groups || is_short || uncalculated > 0 || starts_with_word(row);
        let label = if is_notable { label() } else { Label::Plain };
        let is_odd = (agreement.addends > 1 || label != Label::Plain)
            && self.last_record.is_some_and(|record| self.ledger.is_odd(row, record));
        let words = row.cells.len() - figures.len() - uncalculated;
        Signs {
            label,
            agreement,
            is_at_edge: is_last || self.last_record.is_none(),
            is_last,
            is_odd,
            is_unnamed: words == 0 && key.is_some_and(|key| row.cell(key).is_none()),
            is_uncalculated: uncalculated > 0,
            is_plausible: is_last
                && starts_with_word(row)
                && words == 1
                && (is_odd || !self.ledger.is_below_parts(amounts)),
        }
    }

    fn pass(
        &mut self,
        (index, row): (usize, &'r Row<'a>),
        figures: &[(usize, Figure)],
        signs: &Signs,
        verdict: Verdict,
    ) {
        let Agreement { equal, unequal, .. } = signs.agreement;
        let is_repeat = verdict != Verdict::Total && signs.label != Label::Plain && equal > 0 && unequal == 0;
        self.follows_sum = true;
        if verdict == Verdict::Total || is_repeat {
            self.has_sure_sum |= signs.adds_up();
            self.repeats.extend(is_repeat.then_some(index));
            self.ledger.close(signs.agreement);
        } else if signs.adds_up() && (unequal == 0 || verdict == Verdict::Doubtful) {
            self.suspects.push(index);
            self.ledger.add(row, figures, true);
        } else {
            self.ledger.add(row, figures, false);
            self.follows_sum = false;
            if row.cells.len() > 1 || self.last_record.is_none() {
                self.last_record = Some(row);
            }
        }
    }
}
