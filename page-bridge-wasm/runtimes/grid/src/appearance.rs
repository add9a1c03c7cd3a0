//! How the cells of a whole column look, for SQL.

use std::rc::Rc;

use bridge_engine::grid::{Cell, Records, Subset};
use bridge_engine::table::{Appearance, Look};
use bridge_engine::value::Value;
use bridge_grid::PageGrid;
use bridge_page::clock::keep_alive;
use vtable_tools::Result;

pub struct GridAppearance(pub Rc<dyn PageGrid>);

impl Appearance for GridAppearance {
    fn looks(&self, records: &Records, line: usize, look: Look, limit: usize) -> Result<Vec<Option<Value>>> {
        let (grid, mut looks) = (self.0.clone().geometry()?, vec![None; records.rows()]);
        if look != Look::Clipped && grid.is_drawn_by_app(line) {
            return Ok(looks);
        }
        let would_clip = (look == Look::Clipped).then(|| grid.clip_predictor(line)).flatten();
        let read = |at: Cell, is_on_page: bool| {
            keep_alive();
            match look {
                Look::Color => grid.style(at).map(|style| style.color),
                Look::Background => grid.style(at).map(|style| style.background),
                Look::Clipped => {
                    let as_drawn = is_on_page.then(|| grid.is_clipped(at)).flatten();
                    as_drawn.or_else(|| would_clip.as_ref()?(at)).map(|flag| Value::Number(flag.into()))
                }
            }
        };
        let mut set = |row: Option<usize>, value| {
            row.and_then(|row| looks.get_mut(row))
                .into_iter()
                .zip([value])
                .for_each(|(slot, value)| *slot = value);
        };

        let dimensions = grid.dimensions();
        let in_sight = Vec::from_iter(dimensions.orient(grid.visible_lines()?).1);
        let middle = in_sight.get(in_sight.len() / 2).copied().unwrap_or(0);
        let mut alongs = Vec::from_iter(grid.alongs_of(Subset::All(records))?);
        alongs.sort_by_key(|along| along.abs_diff(middle));
        let cells: Vec<_> =
            alongs.into_iter().take(limit).map(|along| dimensions.cell_at(line, along)).collect();
        let shown = cells.iter().zip(grid.records_at(&cells)).filter_map(|(at, record)| Some((*at, record?)));
        let (cells, shown): (Vec<_>, Vec<_>) = shown.unzip();
        let mut is_left = records.present.clone();
        for (at, row) in cells.iter().zip(records.list.first_rows(&shown)?) {
            row.and_then(|row| is_left.get_mut(row)).into_iter().for_each(|flag| *flag = false);
            set(row, read(*at, true));
        }

        let mut left = Vec::from_iter((0..records.rows()).filter(|row| is_left.get(*row) == Some(&true)));
        if cells.len() + left.len() > limit {
            let passes_filter = grid.shown(Subset::All(records))?;
            left.sort_by_key(|row| passes_filter.get(*row) != Some(&true));
            left.truncate(limit - cells.len());
        }
        if !left.is_empty() {
            grid.look_off_page(Subset::Rows(records, &left), line, &mut |index, at| {
                set(left.get(index).copied(), read(at, false));
                Ok(())
            })?;
        }
        Ok(looks)
    }
}
