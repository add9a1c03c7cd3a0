//! The words by which a row calls itself a total.

use crate::files::read::sheet::{Cell, Row};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "total", "totals", "subtotal", "subtotals", "sum", "summe", "zwischensumme", "gesamtsumme", "gesamt", "insgesamt",
    "ergebnis", "gesamtergebnis", "totale", "totales", "totaal", "subtotaal", "totalt", "summa", "suma", "razem",
    "toplam", "итого", "итог", "всего",
];
/// In scripts that put no space around a word.
const UNSPACED_WORDS: &[&str] =
    &["合计", "总计", "小计", "汇总", "合計", "總計", "小計", "総計", "集計", "합계", "소계", "총계"];
/// These are common in names too, so they count only as a whole label.
const WHOLE_LABELS: &[&str] = &["all", "overall", "average", "mean", "平均"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    Plain,
    /// Such as "North Total", or the film "Total Recall".
    HasWord,
    /// "Total" and no more.
    IsWord,
}

pub fn label(row: &Row<'_>) -> Label {
    let texts =
        row.cells.iter().filter_map(|(_, cell)| if let Cell::Text(text) = cell { Some(text) } else { None });
    texts.map(|text| label_of(text)).max().unwrap_or(Label::Plain)
}

fn label_of(text: &str) -> Label {
    let text = text.trim().trim_end_matches([':', '：']).to_lowercase();
    let unspaced: String = text.split_whitespace().collect();
    if WORDS.contains(&text.trim_start_matches("grand ")) || UNSPACED_WORDS.contains(&&*unspaced) {
        Label::IsWord
    } else if WHOLE_LABELS.contains(&&*text)
        || text.split(|c: char| !c.is_alphabetic()).any(|word| WORDS.contains(&word))
        || UNSPACED_WORDS.iter().any(|word| unspaced.contains(word))
    {
        Label::HasWord
    } else {
        Label::Plain
    }
}

/// A quick look at the first cell.
pub fn starts_with_word(row: &Row<'_>) -> bool {
    let [(_, Cell::Text(text)), ..] = &row.cells[..] else { return false };
    let text = text.trim().trim_end_matches([':', '：']);
    let is_word = |word: &&str| text.eq_ignore_ascii_case(word);
    WORDS.iter().chain(UNSPACED_WORDS).chain(&["grand total"]).any(is_word)
}
