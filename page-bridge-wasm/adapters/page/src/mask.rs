//! Which columns show a masked field, and which elements show those columns.

use bridge_engine::grid::{MaskedColumn, MaskedParts};
use bridge_engine::mask::Mask;
use bridge_page::dom::{self, attribute};
use bridge_page::js::Js;
use bridge_page::recovery::persistent::Counter;
use bridge_records::loops;
use vtable_tools::Result;

use crate::AdaptedGrid;
use crate::columns::Column;

/// Lets a selector name the grid's element. It is set only in a grid that has something masked.
const MARK: &str = "data-vtable-bridge-grid";

impl AdaptedGrid {
    pub fn masked_in(&self, mask: &Mask, records: &Js) -> Result<MaskedParts> {
        // A `text` that throws on a stand-in for its record may have been about to read anything.
        let reads_masked = |text: &Js| {
            !loops::paths_read(records, text).is_ok_and(|paths| !paths.iter().any(|path| mask.covers(path)))
        };
        let is_masked = |column: &Column| {
            column.field.as_ref().is_some_and(|field| mask.covers(field))
                || column.text.as_ref().is_some_and(reads_masked)
        };
        let columns = self.declared_columns()?.into_iter().filter(is_masked).map(|column| MaskedColumn {
            field: column.field,
            line: column.described.place.line(),
            title: column.described.title,
            definition: column.described.definition,
        });
        Ok(MaskedParts { columns: columns.collect(), ..MaskedParts::default() })
    }

    /// Unless each masked column has a `selector`, all that is in the grid's element. None if that has no elements in
    /// it to cover, as a canvas.
    pub fn selectors_of(&self, parts: &MaskedParts) -> Option<Vec<String>> {
        if dom::matches(&self.element, "canvas") {
            return None;
        }
        if parts.columns.is_empty() && !parts.is_whole {
            return Some(Vec::new());
        }
        let (grid, columns) = (self.own_selector(), self.declared_columns().unwrap_or_default());
        let of_column = |masked: &MaskedColumn| {
            let column = columns.iter().find(|own| own.described.definition == masked.definition)?;
            let own =
                column.object.get("selector").string().filter(|own| self.element.matches(own).is_ok())?;
            Some(format!("{grid} :is({own})"))
        };
        let exact = parts.columns.iter().map(of_column).collect::<Option<_>>().filter(|_| !parts.is_whole);
        Some(exact.unwrap_or_else(|| vec![format!("{grid} > *")]))
    }

    fn own_selector(&self) -> String {
        let number = attribute(&self.element, MARK).and_then(|own| own.parse().ok()).unwrap_or_else(|| {
            let number: usize = Counter::default().next("markedGrids");
            self.element.set_attribute(MARK, &number.to_string()).ok();
            number
        });
        format!("[{MARK}=\"{number}\"]")
    }
}
