//! What the engine and the tools ask of a grid, whichever library draws it.
//!
//! An adapter implements the steps in order, and may stop after any: [`GridRead`], [`GridWrite`], [`GridLayout`] with
//! [`GridView`], and last the geometry, which needs the DOM and so is declared in `bridge-grid`. A tool that needs a
//! step that the adapter lacks answers `unsupported`.

mod arrangement;
mod baseline;
mod column;
mod field;
mod handle;
mod layout;
#[cfg(test)]
pub(crate) mod memory;
mod read;
mod records;
mod simulation;
mod view;
mod window;
mod write;

pub use arrangement::{Arrangement, FilterRule, Paging, SortKey};
pub use baseline::{Baseline, ChangedCell};
pub use column::{Accessor, GridColumn, Place, Toggle};
pub use field::Field;
pub use handle::{Handle, Record, Stored};
pub use layout::{Block, Cell, Dimensions, Frozen, GridLayout};
pub use read::{GridRead, Kind, MaskedColumn, MaskedParts, Plugin, Sequence, Values};
pub use records::{Extent, Hold, RecordList, Records, Subset};
pub use simulation::{Simulation, Undo};
pub use view::{Aspect, Direction, Folds, GridView, Nodes, RecordSet, Setting, Sorter, Width};
use vtable_tools::{Code, Error};
pub use window::RowWindow;
pub use write::{
    Batch, DataCell, Editability, GridStructure, GridWrite, Inserted, Insertion, OnError, Purpose, Removal,
    Restructuring, Verdict,
};

/// One live grid, and the steps beyond reading that its adapter has.
pub trait Grid: GridRead + std::any::Any {
    fn writer(&self) -> Option<&dyn GridWrite> {
        None
    }

    fn layout(&self) -> Option<&dyn GridLayout> {
        None
    }

    fn view(&self) -> Option<&dyn GridView> {
        None
    }

    /// None unless it must be scrolled through to read all of its rows.
    fn row_window(&self) -> Option<&dyn RowWindow> {
        None
    }

    /// The refusal for a step that it lacks.
    fn unsupported(&self, action: &str) -> Error {
        unsupported(self.library(), action)
    }
}

/// The refusal for a step that an adapter lacks. `action` completes "can't …".
pub fn unsupported(library: &str, action: &str) -> Error {
    Code::Unsupported
        .error(format!("The bridge can't {action} a grid of {library}. vtable_query can read it."))
}
