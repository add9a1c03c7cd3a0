//! Hands SQLite the rows in the order that it asks for. Its own sorter copies every row, and is several times slower.

use super::Column;

/// A column, and whether it descends.
pub type Term = (usize, bool);

/// `rows` by `column`, with ties in the order that they had.
pub fn sorted_by(rows: &[usize], column: &Column, descends: bool) -> Vec<usize> {
    let (mut buckets, highest) = column.ranks(rows);
    if descends {
        buckets.iter_mut().for_each(|rank| *rank = highest - *rank);
    }
    // Each bucket's size, and then its next free place.
    let (mut places, mut sorted) = (vec![0; highest + 1], vec![0; rows.len()]);
    for &bucket in &buckets {
        if let Some(size) = places.get_mut(bucket) {
            *size += 1;
        }
    }
    let mut start = 0;
    for place in &mut places {
        (*place, start) = (start, start + *place);
    }
    for (&row, &bucket) in rows.iter().zip(&buckets) {
        if let Some(place) = places.get_mut(bucket)
            && let Some(slot) = sorted.get_mut(*place)
        {
            (*slot, *place) = (row, *place + 1);
        }
    }
    sorted
}
