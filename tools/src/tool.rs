//! What a declaration holds, and the macro that writes one.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::files::FileRole;
use crate::request::{MaxBytes, Reader};
use crate::{Call, Parameter, Result, TabId};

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
    pub(crate) own_parameters: &'static [Parameter],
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
const WRITING_TAB: Parameter = Parameter::of::<TabId>("tab", "The `tab` of your last read.");
const MAX_BYTES: Parameter =
    Parameter::of::<Option<MaxBytes>>("max_bytes", "Result size. Default 10000, at most 1000000.");
const MAX_IMAGE_BYTES: Parameter = Parameter::of::<Option<MaxBytes>>(
    "max_bytes",
    "The image shrinks to fit. Default 400000, at most 1000000.",
);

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
        self.own_parameters.iter().any(|parameter| parameter.file_role == Some(FileRole::Image))
    }

    /// The declared arguments, then those that every tool of its kind has.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let tab = if self.is_writing() { &WRITING_TAB } else { &READING_TAB };
        let max_bytes = if self.returns_image() { &MAX_IMAGE_BYTES } else { &MAX_BYTES };
        self.own_parameters.iter().chain([tab, max_bytes].into_iter().filter(|_| self.in_page))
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
            Effect::Saves => (Some(true), Some(true)),
            Effect::Browses | Effect::Acts | Effect::Writes => (Some(true), None),
        };
        let annotations = Annotations {
            read_only_hint: matches!(self.effect, Effect::Reads | Effect::Waits),
            destructive_hint,
            idempotent_hint,
            open_world_hint: self.effect == Effect::Browses,
        };
        Definition { name: self.name, description: self.description, input_schema, annotations }
    }
}

/// A field's name without the `r#` that a keyword needs.
pub(crate) const fn unraw(field: &'static str) -> &'static str {
    match field.as_bytes() {
        [b'r', b'#', ..] => field.split_at(2).1,
        _ => field,
    }
}

/// Declares the tools of one handler. Each becomes a struct of typed arguments, a variant of the handler's
/// enum, and an entry of `TOOLS`; doc comments become the descriptions.
macro_rules! tools {
    (
        #[doc = $enum_doc:literal]
        enum $calls:ident in Call::$handler:ident, in_page: $in_page:literal;
        $(
            $(#[doc = $doc:literal])+
            $effect:ident $name:literal $args:ident {
                $($(#[doc = $field_doc:literal])+ $field:ident: $type:ty,)*
            } -> $returns:literal
        )+
    ) => {
        #[doc = $enum_doc]
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "there is one value for each call")]
        pub enum $calls {
            $(#[doc = concat!("`", $name, "`")] $args($args),)+
        }

        $(
            $(#[doc = $doc])+
            #[derive(Debug)]
            pub struct $args {
                $($(#[doc = $field_doc])+ pub $field: $type,)*
            }
        )+

        pub(super) const TOOLS: &[$crate::Tool] = &[$($crate::Tool {
            name: $name,
            description: concat!($($doc),+).trim_ascii(),
            // The bridge has no use for it, and every page would download it.
            returns: if cfg!(target_arch = "wasm32") { "" } else { $returns },
            effect: $crate::Effect::$effect,
            in_page: $in_page,
            own_parameters: &[$(
                $crate::Parameter::of::<$type>($crate::tool::unraw(stringify!($field)), concat!($($field_doc),+)),
            )*],
            read: |_reader| {
                let args = $args { $($field: _reader.get($crate::tool::unraw(stringify!($field)))?,)* };
                Ok($crate::Call::$handler($calls::$args(args)))
            },
        },)+];
    };
}
pub(crate) use tools;
