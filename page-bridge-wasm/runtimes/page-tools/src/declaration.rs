//! Reads the `tools` option, so that a faulty tool fails at attach and not at an agent's first call.

use std::rc::Rc;

use bridge_page::bad_option;
use bridge_page::js::Js;
use serde::Serialize;
use serde_json::{Value, json};
use vtable_tools::Result;

use super::run::to_json;
use super::schema::Schema;

const KEYS: [&str; 5] = ["name", "description", "inputSchema", "readOnly", "execute"];
const MAX_NAME_BYTES: usize = 64;

/// Serializes as `page_tools` lists it.
#[derive(Serialize)]
pub struct PageTool {
    pub name: String,
    pub description: String,
    #[serde(rename = "inputSchema")]
    pub input_schema: Value,
    #[serde(rename = "readOnly")]
    pub is_read_only: bool,
    #[serde(skip)]
    pub(super) schema: Schema,
    #[serde(skip)]
    pub(super) execute: Js,
    /// `this` for `execute`.
    #[serde(skip)]
    pub object: Js,
}

impl PageTool {
    pub fn from_option(option: &Js) -> Result<Vec<Rc<Self>>> {
        if !option.is_nullish() && !option.is_array() {
            return Err(bad_option(&format!("takes `tools` as a list of {{ {} }}", KEYS.join(", "))));
        }
        let mut tools: Vec<Rc<Self>> = Vec::new();
        for (index, object) in option.items().enumerate() {
            let refusal = |fault: &str| bad_option(&format!("can't take `tools[{index}]`: {fault}"));
            let tool = Self::read(object).map_err(|fault| refusal(&fault))?;
            if tools.iter().any(|other| other.name == tool.name) {
                return Err(refusal(&format!("an earlier one is also called {}", tool.name)));
            }
            tools.push(Rc::new(tool));
        }
        Ok(tools)
    }

    fn read(object: Js) -> std::result::Result<Self, String> {
        // A misspelt `inputSchema` or `readOnly` must not pass for a missing one.
        if let Some(unknown) = object.keys().iter().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(format!("a tool has no `{unknown}`, only {}", KEYS.join(", ")));
        }
        let name = (object.get("name").string().filter(|name| is_name(name)))
            .ok_or("`name` must be 1 to 64 letters, digits, `_`, `-` or `.`")?;
        let description = (object.get("description").string().filter(|text| !text.trim().is_empty()))
            .ok_or("`description` must say what it does")?;
        let execute =
            Some(object.get("execute")).filter(Js::is_function).ok_or("`execute` must be a function")?;
        let is_read_only = (object.get("readOnly").present())
            .map_or(Some(false), |flag| flag.raw().as_bool())
            .ok_or("`readOnly` must be true or false")?;
        let input_schema = match object.get("inputSchema").present() {
            Some(schema) => to_json(&schema).map_err(|why| format!("`inputSchema` is not JSON: {why}"))?,
            None => json!({ "type": "object", "properties": {}, "additionalProperties": false }),
        };
        if !input_schema.is_object() || input_schema.get("type").is_some_and(|kind| kind != "object") {
            return Err("`inputSchema` must be a JSON Schema of type \"object\"".into());
        }
        let schema = Schema::read(&input_schema)?;
        Ok(Self { name, description, input_schema, is_read_only, schema, execute, object })
    }
}

/// What both MCP and WebMCP allow.
fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed)
}
