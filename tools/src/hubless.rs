//! The tools as a page offers them by itself: to its own agent loop, and through WebMCP.

use serde_json::Value;

use crate::{Definition, Parameter, Tool, catalog};

/// It has no required argument that is a file, and yet does nothing without one.
const ONLY_HANDLES_FILES: &str = catalog::cell::DropFiles::TOOL.name;
/// A page can mean no tab but itself, and only the hub has files.
const HUB_ARGUMENTS: [&str; 3] = ["tab", "path", "overwrite"];
const HUB_ACTIONS: [&str; 2] = ["export", "upload"];
/// Starts the last sentence of `page_history`'s description.
const ABOUT_EXPORT: &str = " The action export";

/// The families that any page is offered. `doc` and `sheet` are for the pages that have them.
pub const USUAL: &[&str] = &["page", "vtable", "ui"];

/// The tools that `bridge.call` can run, less the arguments and actions that take a hub.
pub fn definitions(families: &[&str]) -> impl Iterator<Item = Definition> {
    catalog::all().filter(|tool| families.contains(&tool.family()) && runs_without_hub(tool)).map(|tool| {
        let mut definition = tool.definition_with(|parameter| !takes_hub(parameter));
        definition.description = tool.description.split(ABOUT_EXPORT).next().unwrap_or_default();
        let properties = definition.input_schema.get_mut("properties");
        if let Some(Value::Array(actions)) = properties.and_then(|all| all.get_mut("action")?.get_mut("enum"))
        {
            actions.retain(|action| HUB_ACTIONS.iter().all(|name| action != name));
        }
        definition
    })
}

fn runs_without_hub(tool: &Tool) -> bool {
    let needs_file = tool.parameters().any(|parameter| parameter.required && parameter.file_role.is_some());
    tool.in_page && !needs_file && tool.name != ONLY_HANDLES_FILES
}

fn takes_hub(parameter: &Parameter) -> bool {
    parameter.file_role.is_some() || HUB_ARGUMENTS.contains(&parameter.name)
}
