//! What `scripts/package.js` takes from a built hub, so that the npm package has the very bridge that it serves.

use serde_json::json;
use vtable_hub::{BRIDGE_SCRIPT, VERSION};
use vtable_tools::hubless;

pub fn parts() -> String {
    let of = |families| hubless::definitions(families).collect::<Vec<_>>();
    let tools = json!({
        "toolDefinitions": of(hubless::USUAL),
        "docToolDefinitions": of(&["doc"]),
        "sheetToolDefinitions": of(&["sheet"]),
    });
    json!({ "version": VERSION, "script": BRIDGE_SCRIPT, "tools": tools }).to_string()
}
