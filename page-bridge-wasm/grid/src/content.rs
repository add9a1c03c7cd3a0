//! What is drawn in a cell, and what shows that a click on it arrived.

use bridge_engine::grid::Handle;
use bridge_engine::value::Value;
use bridge_page::dom::geometry::Rect;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    Sort,
    Menu,
    Expand,
    Checkbox,
    Radio,
    Switch,
    Button,
    Link,
    Icon,
    /// A shape of the app's own layout.
    Custom,
}

impl PartKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sort => "sort",
            Self::Menu => "menu",
            Self::Expand => "expand",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio",
            Self::Switch => "switch",
            Self::Button => "button",
            Self::Link => "link",
            Self::Icon => "icon",
            Self::Custom => "custom",
        }
    }
}

/// Why something is known to take a press.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Cue {
    #[serde(rename = "control")]
    Control,
    #[serde(rename = "icon function")]
    IconFunction,
    #[serde(rename = "pointer cursor")]
    PointerCursor,
    #[serde(rename = "editor")]
    Editor,
}

/// Something in a cell that a person might press.
#[derive(Clone)]
pub struct Part {
    pub kind: PartKind,
    pub label: String,
    /// With none it is only a candidate.
    pub cue: Option<Cue>,
    pub disabled: bool,
    pub area: Rect,
    /// The library's own shape or element.
    pub shape: Handle,
}

#[derive(Serialize)]
pub struct Style {
    pub color: Value,
    pub background: Value,
    pub font_size: Value,
    pub font_weight: Value,
    pub align: Value,
}

#[derive(Serialize)]
pub struct EditorInfo {
    pub kind: EditorKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Vec<Value>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EditorKind {
    List,
    Input,
    /// One of the app's own.
    Custom,
}

/// A sign that a click arrived, as results name it. An adapter reports its library's events as these.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    ClickCell,
    DblclickCell,
    ContextmenuCell,
    SortClick,
    DropdownIconClick,
    DropdownMenuClick,
    ShowMenu,
    TreeHierarchyStateChange,
    CheckboxStateChange,
    RadioStateChange,
    SwitchStateChange,
    ButtonClick,
    IconClick,
    /// The part's own shape was told of the click.
    ShapeClicked,
    // The tools see the rest for themselves.
    Selected,
    EditorOpened,
    LookChanged,
    ItemClicked,
}
