//! The page's grids in a few words each, for a person.

use serde::Serialize;
use vtable_tools::clip;

use crate::tables::PageTables;

const TITLES: usize = 6;
const TITLE_CHARS: usize = 40;

#[derive(Serialize)]
pub struct Outline {
    /// Of its first columns.
    titles: Vec<String>,
    /// Those that the page holds.
    records: usize,
}

pub fn of_visible(tables: &PageTables) -> Vec<Outline> {
    let shown = tables.listing.grids.iter().filter(|bound| bound.visible && bound.master.is_none());
    let outlines = shown.filter_map(|bound| {
        let table = tables.table(Some(&bound.name)).ok()?;
        let columns =
            table.fields.iter().filter(|field| field.is_in_grid()).filter_map(|own| own.columns.first());
        let titles = columns.filter(|column| !column.title.is_empty()).take(TITLES);
        Some(Outline {
            titles: titles.map(|column| clip(&column.title, TITLE_CHARS).into_owned()).collect(),
            records: table.records.count(),
        })
    });
    outlines.collect()
}
