//! Hands SQLite the rows in the order that it asks for. Its own sorter copies every row, and is several times slower.

use super::Column;

/// A column, and whether it descends.
pub type Term = (usize, bool);

/// `rows`, which are among a table's first `count`, by `column`, with ties in the order that they had.
pub fn sorted_by(rows: &[usize], count: usize, column: &Column, descends: bool) -> Vec<usize> {
    let (mut buckets, highest) = column.ranks(count);
    if descends {
        buckets.iter_mut().for_each(|rank| *rank = highest - *rank);
    }
    // Each bucket's size, and then its next free place.
    let (mut places, mut sorted) = (vec![0; highest + 1], vec![0; rows.len()]);
    for &bucket in rows.iter().filter_map(|&row| buckets.get(row)) {
        if let Some(size) = places.get_mut(bucket) {
            *size += 1;
        }
    }
    let mut start = 0;
    for place in &mut places {
        (*place, start) = (start, start + *place);
    }
    for &row in rows {
        if let Some(&bucket) = buckets.get(row)
            && let Some(place) = places.get_mut(bucket)
            && let Some(slot) = sorted.get_mut(*place)
        {
            (*slot, *place) = (row, *place + 1);
        }
    }
    sorted
}
