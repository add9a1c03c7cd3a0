//! Records by row, in an array.

use std::any::Any;

use bridge_engine::grid::{Extent, Handle, Hold, Record, RecordList, Records, Subset};
use bridge_page::js::Js;
use bridge_page::recovery::persistent;
use vtable_tools::Result;

use crate::{js_of, loops, record};

struct JsList(Js);

impl RecordList for JsList {
    fn get(&self, row: usize) -> Record {
        record(self.0.item(row))
    }

    fn first_rows(&self, records: &[Record]) -> Result<Vec<Option<usize>>> {
        loops::positions(&self.0, &array_of(Subset::These(records))?)
    }

    fn first_repeat(&self, records: &[Record]) -> Result<Option<[usize; 2]>> {
        loops::first_repeat(&self.0, &array_of(Subset::These(records))?)
    }
}

/// `roots` may have holes where nothing is loaded. A node's children are under the first of `child_keys` that it has.
pub fn read_records(roots: Js, child_keys: &[&str], hold: Hold, extent: Extent) -> Result<Records> {
    let (nodes, parents) = match (child_keys, hold) {
        ([], Hold::InPlace) => (roots.clone(), Vec::new()),
        ([], Hold::Copy) => (roots.call("slice", ())?, Vec::new()),
        _ => loops::flatten(&roots, child_keys)?,
    };
    let present = loops::presence(&nodes)?;
    Ok(Records { list: Box::new(JsList(nodes)), source: Handle::new(roots), present, parents, extent })
}

/// Stands for the app's array without keeping it alive.
pub fn source_id(records: &Records) -> Handle {
    let (ids, roots) = (Js::of(persistent::weak_map("sourceIds")), records.roots());
    let known = ids.call("get", (&roots,)).ok().and_then(Js::present);
    let id = known.unwrap_or_else(|| Js::object([]));
    ids.call("set", (roots, &id)).ok();
    Handle::new(id)
}

/// What [`read_records`] made [`Records`] of.
pub trait JsRecords {
    /// The array of all of them, by row.
    fn nodes(&self) -> Js;
    fn node(&self, row: usize) -> Js;
    /// The app's own array of the top level.
    fn roots(&self) -> Js;
}

impl JsRecords for Records {
    fn nodes(&self) -> Js {
        (&*self.list as &dyn Any).downcast_ref().map(|JsList(nodes)| nodes.clone()).unwrap_or_default()
    }

    fn node(&self, row: usize) -> Js {
        self.nodes().item(row)
    }

    fn roots(&self) -> Js {
        js_of(&self.source)
    }
}

/// It may be the app's own array, so it must not be changed.
pub fn array_of(records: Subset<'_>) -> Result<Js> {
    match records {
        Subset::All(records) => Ok(records.nodes()),
        Subset::Rows(records, rows) => loops::pick(&records.nodes(), rows),
        Subset::These(records) => Ok(records.iter().map(|record| js_of(&record.0)).collect()),
    }
}
