//! Connects the runtimes, none of which knows another.

use std::ops::ControlFlow;
use std::rc::Rc;

use bridge_ag_grid::AgGridLibrary;
use bridge_engine::files::{FileTables, Transfer};
use bridge_engine::sql::{Catalog, Provider};
use bridge_engine::value::Value;
use bridge_grid::Library;
use bridge_grid_tools::GridTools;
use bridge_html::HtmlLibrary;
use bridge_page::clock::keep_alive;
use bridge_page::consent::Proposal;
use bridge_page::dom::geometry::Point;
use bridge_page::dom::scopes::Scope;
use bridge_page_adapters::PageAdapters;
use bridge_sheet::Workbooks;
use bridge_vtable::VTableLibrary;
use vtable_tools::Result;
use web_sys::Element;

/// The adapters. Where two claim an instance, the first has it.
pub fn grid_libraries() -> Vec<Box<dyn Library>> {
    vec![
        Box::new(VTableLibrary::default()),
        Box::new(PageAdapters),
        Box::new(AgGridLibrary),
        Box::new(HtmlLibrary::install()),
    ]
}

/// The tables that one call's SQL may name: grids, then its files, then sheets.
pub fn catalog(
    grids: Rc<dyn Provider>,
    transfer: Option<&Rc<Transfer>>,
    workbooks: &Rc<Workbooks>,
) -> Catalog {
    let files = transfer.map(|transfer| Rc::new(FileTables::of(transfer)) as _);
    Catalog::new(
        [Some(grids), files, Some(workbooks.provider())].into_iter().flatten().collect(),
        keep_alive,
        bridge_page::time_zone::utc_offset,
    )
}

pub struct TablesForUi(pub Rc<GridTools>);

impl bridge_ui::Tables for TablesForUi {
    fn has_grid(&self) -> bool {
        self.0.registry.seem_present(&Scope::all().collect::<Vec<_>>())
    }

    fn describe(&self, is_listed: &dyn Fn(&Element) -> bool) -> Vec<String> {
        self.0.table_lines(is_listed)
    }

    fn surfaces(&self) -> Vec<(String, Element)> {
        self.0.surfaces()
    }

    fn recheck_point(&self, analysis_id: &str, point: Point) -> Result<()> {
        self.0.recheck_point(analysis_id, point)
    }

    fn proposal_at(&self, analysis_id: &str, point: Point) -> Result<Proposal> {
        self.0.proposal_at(analysis_id, point)
    }

    fn query(&self, sql: &str, on_row: &mut dyn FnMut(Vec<Value>) -> ControlFlow<()>) -> Result<Vec<String>> {
        let catalog = self.0.catalog();
        catalog.query(sql, on_row).map(|_| catalog.doubt_notes())
    }
}
