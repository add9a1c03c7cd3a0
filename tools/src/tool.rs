//! What a tool's declaration holds.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::files::FileRole;
use crate::request::{MaxBytes, Reader};
use crate::{Call, Parameter, Replay, Result, Secret, TabId};

/// What a tool does to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Reads,
    /// Nothing, and it may take long about it, so other calls go ahead meanwhile.
    Waits,
    /// Changes where calls go, and nothing in a page.
    Routes,
    /// Changes what the user sees, and no data.
    Shows,
    /// Writes a file, and changes nothing in a page.
    Saves,
    /// Opens or closes the hub's own tabs, at any address.
    Browses,
    /// Clicks or types, and so may do whatever the page lets a user do.
    Acts,
    /// Changes the app's data.
    Writes,
}

/// One declared tool.
#[derive(Debug)]
pub struct Tool {
    /// `family_action`.
    pub name: &'static str,
    /// What the model reads.
    pub description: &'static str,
    /// The result's keys, for the reference.
    pub returns: &'static str,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether the page runs it, rather than the hub.
    pub in_page: bool,
    /// Whether a replay may call it, and what a recorded step expects.
    pub replay: Replay,
    /// The arguments that may hold a password.
    pub secrets: &'static [Secret],
    /// Those of the group that it shares with other tools, then its own.
    pub(crate) declared: [&'static [Parameter]; 2],
    pub(crate) read: fn(&Reader<'_>) -> Result<Call>,
}

/// A tool in the shape that MCP and `GET /api/tools` list it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    /// The tool's name.
    pub name: &'static str,
    /// What the model reads.
    pub description: &'static str,
    /// A flat JSON Schema.
    pub input_schema: Map<String, Value>,
    /// What a client may assume.
    pub annotations: Annotations,
}

/// MCP's hints. Each costs the model tokens, so one that would tell a client nothing is left out.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    /// It changes nothing.
    pub read_only_hint: bool,
    /// It may overwrite or remove data. MCP gives this no meaning for a tool that only reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive_hint: Option<bool>,
    /// Calling it twice is the same as once. Likewise, and the default is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent_hint: Option<bool>,
    /// It reaches beyond the pages that the user attached.
    pub open_world_hint: bool,
}

const READING_TAB: Parameter = Parameter::of::<Option<TabId>>("tab", "Default: the primary tab.");
const WRITING_TAB: Parameter = Parameter::of::<TabId>("tab", "The `tab` from an earlier result.");
const MAX_BYTES: Parameter =
    Parameter::of::<Option<MaxBytes>>("max_bytes", "Result size. Default 10000, at most 1000000.");
const MAX_IMAGE_BYTES: Parameter = Parameter::of::<Option<MaxBytes>>(
    "max_bytes",
    "The image shrinks to fit. Default 400000, at most 1000000.",
);

impl Parameter {
    /// Whether it is one that the tools of a page all have.
    pub(crate) fn is_common(&self) -> bool {
        [READING_TAB, WRITING_TAB, MAX_BYTES].iter().any(|common| common.description == self.description)
    }
}

impl Tool {
    /// The part of the name that `--tools` selects by.
    pub fn family(&self) -> &'static str {
        self.name.split_once('_').map_or(self.name, |(family, _)| family)
    }

    /// Whether it requires `tab`, is accepted by the primary alone, and is refused by a read-only hub.
    pub fn is_writing(&self) -> bool {
        matches!(self.effect, Effect::Shows | Effect::Acts | Effect::Writes)
    }

    /// Whether its result may hold an [`crate::image::Image`].
    pub fn returns_image(&self) -> bool {
        self.declared().any(|parameter| parameter.file_role == Some(FileRole::Image))
    }

    fn declared(&self) -> impl Iterator<Item = &Parameter> {
        self.declared.into_iter().flatten()
    }

    /// The declared arguments, then those that every tool of its kind has.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let tab = if self.is_writing() { &WRITING_TAB } else { &READING_TAB };
        let max_bytes = if self.returns_image() { &MAX_IMAGE_BYTES } else { &MAX_BYTES };
        self.declared().chain([tab, max_bytes].into_iter().filter(|_| self.in_page))
    }

    /// Whether it has an argument of this name.
    pub fn takes(&self, argument: &str) -> bool {
        self.parameters().any(|parameter| parameter.name == argument)
    }

    /// The tool as clients list it.
    pub fn definition(&self) -> Definition {
        self.definition_with(|_| true)
    }

    pub(crate) fn definition_with(&self, is_listed: fn(&Parameter) -> bool) -> Definition {
        let listed = || self.parameters().filter(|p| is_listed(p));
        let properties: Map<_, _> = listed().map(|p| (p.name.to_owned(), p.schema())).collect();
        let required: Vec<_> = listed().filter(|p| p.required).map(|p| p.name).collect();
        let mut input_schema =
            Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            input_schema.insert("required".into(), required.into());
        }
        let (destructive_hint, idempotent_hint) = match self.effect {
            Effect::Reads | Effect::Waits => (None, None),
            Effect::Routes | Effect::Shows => (Some(false), Some(true)),
            // An export may replace a file of the user's data. A picture is saved only if asked, and over a picture.
            Effect::Saves => (Some(!self.returns_image()), Some(true)),
            Effect::Browses | Effect::Acts | Effect::Writes => (Some(true), None),
        };
        let annotations = Annotations {
            read_only_hint: matches!(self.effect, Effect::Reads | Effect::Waits),
            destructive_hint,
            idempotent_hint,
            open_world_hint: self.effect == Effect::Browses && self.takes("url"),
        };
        Definition { name: self.name, description: self.description, input_schema, annotations }
    }
}
