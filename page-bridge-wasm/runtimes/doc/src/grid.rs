//! A table as rows and columns, with the cell that covers each place.

use std::ops::Range;

use super::adapter::Part;

/// More would be a few bytes of spans standing for a vast table.
const MAX_PLACES: usize = 1_000_000;

#[derive(Clone)]
pub struct Cell<'a> {
    pub part: &'a Part,
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

pub struct Grid<'a> {
    pub cells: Vec<Cell<'a>>,
    pub height: usize,
    pub width: usize,
}

impl<'a> Grid<'a> {
    /// None unless the cells cover a rectangle, each place once.
    pub fn of(table: &'a Part) -> Option<Self> {
        let span = |cell: &Part, name| cell.count(name).unwrap_or(1).clamp(1, MAX_PLACES);
        let height = table.children.len();
        let width = table
            .children
            .first()?
            .children
            .iter()
            .try_fold(0_usize, |sum, cell| sum.checked_add(span(cell, "colspan")))?;
        height.checked_mul(width).filter(|places| (1..=MAX_PLACES).contains(places))?;
        // For each column, the first row that no cell covers yet.
        let (mut free, mut cells) = (vec![0; width], Vec::new());
        for (row, parts) in table.children.iter().enumerate() {
            let mut col = 0;
            for part in &parts.children {
                col = (col..width).find(|col| free.get(*col) == Some(&row))?;
                let (rows, cols) = (row..row + span(part, "rowspan"), col..col + span(part, "colspan"));
                free.get_mut(cols.clone()).filter(|all| all.iter().all(|own| *own == row))?.fill(rows.end);
                cells.push(Cell { part, rows, cols });
            }
        }
        free.iter().all(|row| *row == height).then_some(Self { cells, height, width })
    }

    pub fn at(&self, row: usize, col: usize) -> Option<&Cell<'a>> {
        self.cells.iter().find(|cell| cell.rows.contains(&row) && cell.cols.contains(&col))
    }
}

/// How many tables are no rectangle. The editor would mend such a one in a way of its own.
pub fn ragged_tables(root: &Part) -> usize {
    root.all()
        .filter(|part| {
            !part.kind.is_leaf && !part.kind.holds_text && part.kind.is_table() && Grid::of(part).is_none()
        })
        .count()
}
