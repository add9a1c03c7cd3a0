//! Hands SQLite the rows in the order that it asks for. Its own sorter copies every row, and is several times slower.

use super::Column;

/// A column, and whether it descends.
pub type Term = (usize, bool);

/// The same rows by `column`, with ties in the order that they had.
pub fn sorted_by(rows: &[usize], column: &Column, descends: bool) -> Vec<usize> {
    let (ranks, highest) = column.ranks(rows.len());
    let bucket = |row: usize| ranks.get(row).map_or(0, |&rank| if descends { highest - rank } else { rank });
    // Each bucket's size, and then its next free place.
    let mut places = vec![0; highest + 1];
    for &row in rows {
        if let Some(size) = places.get_mut(bucket(row)) {
            *size += 1;
        }
    }
    let mut start = 0;
    for place in &mut places {
        (*place, start) = (start, start + *place);
    }
    let mut sorted = vec![0; rows.len()];
    for &row in rows {
        if let Some(place) = places.get_mut(bucket(row))
            && let Some(slot) = sorted.get_mut(*place)
        {
            (*slot, *place) = (row, *place + 1);
        }
    }
    sorted
}
