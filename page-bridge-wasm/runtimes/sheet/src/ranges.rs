//! Many cells as few ranges.

use std::collections::BTreeMap;

use super::address::{Area, Pos};

const LISTED: usize = 40;

/// Such as `B2:C9, E4`.
pub fn listed(cells: Vec<Pos>) -> Option<String> {
    let all = covering(cells);
    let texts = all.iter().take(LISTED).map(Area::to_string).chain((all.len() > LISTED).then(|| "…".into()));
    texts.reduce(|list, range| list + ", " + &range)
}

/// Ranges that hold exactly `positions`: the runs down each column, joined with their equals beside them.
fn covering(mut positions: Vec<Pos>) -> Vec<Area> {
    positions.sort_by_key(|pos| (pos.col, pos.row));
    let runs = positions.chunk_by(|above, pos| (above.col, above.row + 1) == (pos.col, pos.row));
    // By their first and last row, and their last column.
    let mut open = BTreeMap::<_, Pos>::new();
    for Area { first, last } in runs.filter_map(|run| Area::around(run.iter().copied())) {
        let beside = last.col.checked_sub(1).and_then(|col| open.remove(&(first.row, Pos { col, ..last })));
        open.insert((first.row, last), beside.unwrap_or(first));
    }
    open.into_iter().map(|((_, last), first)| Area { first, last }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_joined() {
        let cells =
            ["B2:C4", "D2:D3", "B6"].into_iter().flat_map(|text| Area::parse(text).unwrap().positions());
        let ranges: Vec<_> = covering(cells.collect()).iter().map(Area::to_string).collect();
        assert_eq!(ranges, ["D2:D3", "B2:C4", "B6"]);
    }
}
