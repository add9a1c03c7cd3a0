//! A table by `col` and `row`. Rows count from the header, over those that are drawn.

use std::collections::BTreeSet;
use std::rc::Rc;

use bridge_engine::grid::{Block, Cell, Dimensions, GridLayout, Record, Subset};
use bridge_engine::value::Value;
use bridge_page::dom::geometry::rect_of;
use vtable_tools::Result;

use crate::HtmlTable;
use crate::cells::{text_of, title_of};
use crate::contents::shown;
use crate::titles::headings;

impl GridLayout for HtmlTable {
    fn dimensions(&self) -> Dimensions {
        let structure = &self.reading().structure;
        let (cols, rows, header_rows) = (structure.cols, structure.rows.len(), structure.header_rows);
        Dimensions { cols, rows, header_rows, body_start: header_rows, ..Dimensions::default() }
    }

    fn visible_lines(&self) -> Result<(BTreeSet<usize>, BTreeSet<usize>)> {
        let reading = self.reading();
        let is_in_sight = |row: &web_sys::Element| {
            let scroller = reading.scrolling().map(|own| &own.scroller).filter(|own| own.contains(Some(row)));
            scroller.is_none_or(|scroller| rect_of(row).intersection(rect_of(scroller)).is_some())
        };
        let rows = reading.structure.rows.iter().enumerate();
        let rows =
            rows.filter(|(place, row)| *place < reading.structure.header_rows || is_in_sight(&row.element));
        Ok(((0..reading.structure.cols).collect(), rows.map(|(place, _)| place).collect()))
    }

    fn records_at(&self, cells: &[Cell]) -> Vec<Option<Record>> {
        let reading = self.reading();
        cells.iter().map(|at| reading.record_in(at.row)).collect()
    }

    fn alongs_of(&self, records: Subset<'_>) -> Result<BTreeSet<usize>> {
        let reading = self.reading();
        let along = |record: &Record| {
            let likely = shown(record).and_then(|own| reading.record_rows.get(own.index));
            likely
                .into_iter()
                .chain(&reading.record_rows)
                .copied()
                .find(|row| reading.record_in(*row).as_ref() == Some(record))
        };
        Ok(records.to_vec().iter().filter_map(along).collect())
    }

    fn unmasked_values(&self, cells: &[Cell], stored: bool) -> Result<Vec<Value>> {
        let reading = self.reading();
        let value = |at: &Cell| {
            let of_record =
                reading.record_rows.binary_search(&at.row).ok().zip(reading.columns().get(at.col));
            let row = reading.structure.rows.get(at.row)?;
            match of_record {
                Some((index, column)) if stored => column.values.get(index).cloned(),
                Some((index, column)) if row.starting_cell(at.col).is_some() => {
                    column.texts.get(index).cloned().map(Value::Text)
                }
                _ if at.row < reading.structure.header_rows => Some(Value::Text(title_of(row.cell(at.col)?))),
                _ => Some(Value::Text(text_of(row.cell(at.col)?))),
            }
        };
        Ok(cells.iter().map(|at| value(at).unwrap_or_default()).collect())
    }

    fn merges(&self, cells: &[Cell]) -> Result<Vec<(Cell, Block)>> {
        let structure = &self.reading().structure;
        let block = |at: &Cell| {
            let own = structure.cell(*at)?;
            let is_own =
                |col, row| structure.cell(Cell { col, row }).is_some_and(|other| Rc::ptr_eq(own, other));
            let col = (0..=at.col).rev().take_while(|col| is_own(*col, at.row)).last()?;
            let row = (0..=at.row).rev().take_while(|row| is_own(at.col, *row)).last()?;
            let width = (col..structure.cols).take_while(|col| is_own(*col, row)).count();
            let height = (row..structure.rows.len()).take_while(|row| is_own(col, *row)).count();
            (width * height > 1).then_some((*at, Block { col, row, width, height }))
        };
        Ok(cells.iter().filter_map(block).collect())
    }

    fn line_called(&self, name: &str) -> Option<usize> {
        let all = headings(&self.reading().structure);
        let mut called = all
            .iter()
            .enumerate()
            .filter(|(_, own)| own.title.eq_ignore_ascii_case(name) || own.name.eq_ignore_ascii_case(name));
        called.next().filter(|_| called.next().is_none()).map(|(col, _)| col)
    }
}
