//! The arguments that a replay may not have, because they mean something in one load of a page only.

use serde_json::Value;
use vtable_tools::remark::is_ref;
use vtable_tools::wire::Arguments;
use vtable_tools::{Effect, Tool};

/// The first such argument, with what to use instead.
pub fn fault(tool: &Tool, args: &Arguments) -> Option<String> {
    let action = args.get("action").and_then(Value::as_str);
    args.iter().filter(|(_, value)| !value.is_null()).find_map(|(name, value)| {
        let remedy = match name.as_str() {
            "tab" => "leave it out, and name a popup by the step's `window`",
            "ref" if tool.takes(name) && !tool.takes("role") => "name the element by `css`",
            "ref" => "name the control by `role` and `name`",
            "value" if action == Some("drag") && value.as_str().is_some_and(is_ref) => {
                "it is a ref, so name the end of the drag by a CSS selector"
            }
            "x" | "y" | "analysis_id" => "use vtable_cell_click with `field`, `where` and `target`",
            "box" => "picture the viewport, a table or a cell",
            // There it is the place to move to, and names no cell.
            "col" if action == Some("move_column") => return None,
            // A document's table has no sort or paging to move its cells.
            "col" | "row" if tool.takes("node_id") => return None,
            "col" | "row" if tool.effect == Effect::Reads && tool.takes(name) && !tool.takes("where") => {
                "read the records with vtable_query"
            }
            "col" | "row" => "name the cell by `field` and `where`",
            "edit" => "leave it out, to mean the latest edit",
            "since" => "leave it out, to mean all since the page loaded",
            _ => return None,
        };
        Some(format!("`{name}` does not carry over to another load of the page; {remedy}"))
    })
}
