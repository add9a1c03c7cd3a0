//! Puts a filter's condition to the records that the app loads later, as at a turn of its server's page.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_engine::grid::{Handle, Subset};
use bridge_engine::table::Table;
use vtable_tools::Result;

use crate::Registry;
use crate::tables::PageTables;

/// Changes when the app gives the grid another array, or adds more of its server's rows to the one that it has.
fn load_of(table: &Table) -> (Handle, Option<usize>) {
    (table.grid.source_id(&table.records), table.partial().map(|partial| partial.loaded))
}

/// The grid will hold the result, which therefore holds only its name.
pub fn on_reload(table: &Table, condition: &str, registry: &Rc<Registry>) -> Box<dyn Fn()> {
    let (name, condition, registry, last) =
        (table.name.clone(), condition.to_owned(), registry.clone(), RefCell::new(load_of(table)));
    let reapply = move || -> Result<()> {
        let tables = PageTables::new(&registry);
        let load = load_of(&tables.columns_of(Some(&name))?);
        if last.replace(load.clone()) == load {
            return Ok(());
        }
        let table = tables.table(Some(&name))?;
        table.view()?.extend_filter(Subset::Rows(&table.records, &tables.rows_where(&table, &condition)?))
    };
    Box::new(move || {
        if let Err(error) = reapply() {
            bridge_page::js::warn(&format!(
                "the agent's filter could not be put to the new rows. {}",
                error.message
            ));
        }
    })
}
