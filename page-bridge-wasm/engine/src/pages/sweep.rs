//! Goes through a grid that has only the rows that it draws, from top to bottom. Each screen must have the last row of
//! the one before, so that no row is missed or taken twice.

use std::rc::Rc;

use vtable_tools::wire::Step;
use vtable_tools::{Code, Error, Result};

use super::Walk;
use crate::grid::{Record, RowWindow, Subset};
use crate::run::Run;
use crate::settle::Settling;
use crate::table::{FindTables, Table};

/// How long an app that is at rest has to draw the rows that it was scrolled to.
const DRAWN_WITHIN_MS: f64 = 1500.0;
/// The same at the end, where only an app that loads on demand has more.
const MORE_WITHIN_MS: f64 = 300.0;
/// A header that sticks to the top shifts the rows that a grid draws, so it is scrolled this many rows less far. If
/// that brings no more within some frames, its screen is too small for that.
const OVERLAP_ROWS: usize = 3;
const FRAMES_WITH_OVERLAP: usize = 8;

pub struct Sweep<'a> {
    walk: &'a Walk<'a>,
    settling: Settling,
    run: &'a Run<'a>,
    /// The last row that was given, and where it was.
    last: Option<(Record, f64)>,
    /// The offset of a row a little above that.
    overlap: f64,
    screens: usize,
}

fn window_of(table: &Table) -> Result<&dyn RowWindow> {
    table.grid.row_window().ok_or_else(|| lost_place(table))
}

fn lost_place(table: &Table) -> Error {
    Code::Conflict.error(format!(
        "The rows of {} changed, or were not drawn, while it was scrolled through. Collect again, with the tab in front.",
        table.name
    ))
}

impl<'a> Sweep<'a> {
    pub fn begin(walk: &'a Walk<'a>, find: &FindTables, run: &'a Run<'a>) -> Result<Self> {
        Ok(Self {
            walk,
            settling: Settling::begin(find().observe()?, Vec::new()),
            run,
            last: None,
            overlap: 0.0,
            screens: 0,
        })
    }

    /// The next rows, with the table that has them. None after the last.
    pub async fn next(&mut self) -> Result<Option<(Rc<Table>, Vec<Record>)>> {
        let mut table = self.walk.table()?;
        let exact = self.last.as_ref().map_or(0.0, |(_, offset)| *offset);
        self.screens += 1;
        let (mut since, mut frames) = (self.settling.now(), 0);
        loop {
            self.walk.may_continue()?;
            self.run.caller.progress(Step::Paging { page: self.screens, pages: None });
            // Again in each frame, since an app that has turned a page may still be gliding to its top.
            window_of(&table)?.scroll_to(if frames < FRAMES_WITH_OVERLAP {
                self.overlap.min(exact)
            } else {
                exact
            });
            self.settling.advance(true).await;
            frames += 1;
            // The rows that are drawn meanwhile may be placeholders.
            if self.settling.is_reading() {
                since = self.settling.now();
                continue;
            }
            table = self.walk.table()?;
            let (window, waited) = (window_of(&table)?, self.settling.now() - since);
            match self.new_rows(&table, window) {
                Some(rows) if !rows.is_empty() => {
                    self.last = rows.last().map(|last| (last.clone(), window.offset_of(last)));
                    let earlier = table.records.get(table.records.rows().saturating_sub(OVERLAP_ROWS));
                    self.overlap = window.offset_of(&earlier);
                    return Ok(Some((table.clone(), rows)));
                }
                Some(_) if window.has_last_row() && waited > MORE_WITHIN_MS => return Ok(None),
                _ if waited > DRAWN_WITHIN_MS && frames > 2 * FRAMES_WITH_OVERLAP => {
                    return Err(lost_place(&table));
                }
                _ => {}
            }
        }
    }

    /// None unless the drawn rows join on to those that were given.
    fn new_rows(&self, table: &Table, window: &dyn RowWindow) -> Option<Vec<Record>> {
        let mut rows = Subset::All(&table.records).to_vec();
        let Some((last, offset)) = &self.last else { return window.has_first_row().then_some(rows) };
        // Rows may look alike, and their offsets shift as the grid learns their heights.
        let distance = |row: &Record| (window.offset_of(row) - offset).abs();
        let alike = rows.iter().enumerate().filter(|(_, row)| window.are_alike(row, last));
        let (place, _) = alike.min_by(|(_, one), (_, other)| distance(one).total_cmp(&distance(other)))?;
        Some(rows.split_off(place + 1))
    }
}
