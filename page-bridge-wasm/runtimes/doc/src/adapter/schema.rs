//! What an editor accepts, and making nodes and marks of it.

use std::rc::Rc;

use bridge_page::js::Js;
use serde_json::{Map, Value};
use vtable_tools::{Code, Error, Result, clip};

use super::{Editor, Mark, Node, from_json, to_json};

/// Each extension declares its own, so they have no fixed shape.
pub type Attrs = Map<String, Value>;

/// Of a node or a mark.
pub struct Type {
    pub name: String,
    pub is_mark: bool,
    /// Every attribute but UniqueID's; null where it has no default.
    pub defaults: Attrs,
    pub required: Vec<String>,
    /// The attribute in which the UniqueID extension keeps a node's id.
    pub id_attribute: Option<String>,
    pub is_inline: bool,
    pub is_leaf: bool,
    pub holds_text: bool,
    pub is_code: bool,
    pub(super) live: Js,
}

pub struct Schema {
    /// The nodes, then the marks.
    pub types: Vec<Rc<Type>>,
    live: Js,
}

impl Schema {
    pub fn of(editor: &Editor) -> Self {
        let live = editor.0.get("schema");
        let mut extensions = editor.0.get("extensionManager.extensions").items();
        let ids =
            extensions.find(|one| one.get("name").text() == "uniqueID").unwrap_or_default().get("options");
        let id_attribute = |name: &str| {
            let types = ids.get("types");
            let has_one = types.string().is_some() || types.items().any(|own| own.text() == name);
            ids.get("attributeName").string().filter(|_| has_one)
        };
        let mut types = Vec::new();
        for (all, is_mark) in [(live.get("nodes"), false), (live.get("marks"), true)] {
            for name in all.keys() {
                let id_attribute = id_attribute(&name).filter(|_| !is_mark);
                types.push(Rc::new(Type::read(all.at(&name), name, is_mark, id_attribute)));
            }
        }
        Self { types, live }
    }

    pub fn named(&self, name: &str) -> Option<&Rc<Type>> {
        self.types.iter().find(|kind| kind.name == name)
    }

    pub(super) fn type_of(&self, node: &Js) -> Result<Rc<Type>> {
        let live = node.get("type");
        let found = self.types.iter().find(|kind| kind.live == live);
        found
            .cloned()
            .ok_or_else(|| Code::PageError.error("The document has a node of another editor's schema."))
    }

    /// `text` may not be empty.
    pub fn text(&self, text: &str, marks: &[Mark]) -> Result<Node> {
        self.live.call("text", (text, Mark::list(marks))).map(Node)
    }

    pub fn line_break(&self) -> Option<&Rc<Type>> {
        self.named("hardBreak")
    }

    /// The type for pictures. Apps give it names of their own, and it is what an `<img>` is read as.
    pub fn image(&self) -> Option<&Rc<Type>> {
        self.named("image").or_else(|| self.types.iter().find(|kind| kind.is_image()))
    }

    /// Text as `parent` holds it, where a line feed may be a node.
    pub fn lines(&self, text: &str, marks: &[Mark], parent: &Type) -> Result<Vec<Node>> {
        let text = text.replace("\r\n", "\n");
        let mut nodes = Vec::new();
        for (index, line) in text.split(|c| c == '\n' && !parent.is_code).enumerate() {
            if index > 0 {
                let kind = self
                    .line_break()
                    .ok_or_else(|| Code::InvalidValue.error("This editor has no line breaks."))?;
                nodes.push(kind.node(None, &Attrs::new(), &[], marks)?);
            }
            if !line.is_empty() {
                nodes.push(self.text(line, marks)?);
            }
        }
        Ok(nodes)
    }

    /// The kind of block that bare text in `parent` goes into.
    pub fn text_block_in(&self, parent: &Type) -> Option<&Rc<Type>> {
        let first = parent.live.get("contentMatch.defaultType");
        let blocks =
            self.named("paragraph").into_iter().chain(self.types.iter().filter(|kind| kind.live == first));
        blocks.into_iter().find(|kind| kind.holds_text)
    }
}

impl Type {
    fn read(live: Js, name: String, is_mark: bool, id_attribute: Option<String>) -> Self {
        let attrs = live.get("attrs");
        let mut names = attrs.keys();
        names.retain(|name| Some(name) != id_attribute.as_ref());
        let flag = |path| live.get(path).is_truthy();
        Self {
            name,
            is_mark,
            defaults: names
                .iter()
                .map(|name| (name.clone(), to_json(&attrs.at(name).get("default"))))
                .collect(),
            required: names.into_iter().filter(|name| attrs.at(name).get("isRequired").is_truthy()).collect(),
            id_attribute,
            is_inline: flag("isInline"),
            is_leaf: flag("isLeaf"),
            holds_text: flag("inlineContent"),
            is_code: flag("spec.code"),
            live,
        }
    }

    /// A text of its specification: `content`, `group`, `marks`, `excludes` or `tableRole`.
    pub fn spec(&self, name: &str) -> Option<String> {
        self.live.get("spec").at(name).string()
    }

    pub fn is_table(&self) -> bool {
        self.spec("tableRole").is_some_and(|role| role == "table")
    }

    pub fn is_image(&self) -> bool {
        let is_any_img = |selector: String| selector == "img" || selector.starts_with("img[src]");
        self.name == "image" || (self.defaults.contains_key("src") && self.selectors().any(is_any_img))
    }

    /// tiptap's image does so unless it has `allowBase64`.
    pub fn drops_data_urls_from_html(&self) -> bool {
        self.selectors().any(|selector| selector.contains(r#":not([src^="data:"])"#))
    }

    fn selectors(&self) -> impl Iterator<Item = String> {
        self.live.get("spec.parseDOM").items().filter_map(|rule| rule.get("tag").string())
    }

    /// As its first child, or as its second.
    pub fn allows_child(&self, child: &Self) -> bool {
        let first = self.live.get("contentMatch");
        let mut places = first.get("next").items().map(|edge| edge.get("next")).chain([first.clone()]);
        places.any(|place| place.call("matchType", (&child.live,)).is_ok_and(|next| next.is_object()))
    }

    pub fn allows_mark(&self, mark: &Self) -> bool {
        self.live.call("allowsMarkType", (&mark.live,)).is_ok_and(|allows| allows.is_truthy())
    }

    /// Whether two marks can't be on the same text.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let excludes = |one: &Self, other: &Self| {
            one.live.call("excludes", (&other.live,)).is_ok_and(|it| it.is_truthy())
        };
        excludes(self, other) || excludes(other, self)
    }

    /// `attrs` are laid over those of `base`, which are taken as they are, since not all may be JSON.
    pub(super) fn attributes(base: Option<&Js>, attrs: &Attrs) -> Result<Js> {
        let own = base.map(|base| base.get("attrs")).unwrap_or_default();
        Js::global().get("Object").call("assign", (Js::object([]), own, from_json(&attrs.clone().into())?))
    }

    /// A node that is valid throughout.
    pub fn node(&self, base: Option<&Node>, attrs: &Attrs, content: &[Node], marks: &[Mark]) -> Result<Node> {
        let attrs = Self::attributes(base.map(|base| &base.0), attrs)?;
        let node = self.live.call("createChecked", (attrs, Node::list(content), Mark::list(marks)));
        node.map(Node).map_err(|error| self.refusal(&error))
    }

    /// The same with whatever its type requires around `content`; None if that can't be.
    pub fn filled(&self, attrs: &Attrs, content: &[Node], marks: &[Mark]) -> Option<Node> {
        let attrs = Self::attributes(None, attrs).ok()?;
        let node = self.live.call("createAndFill", (attrs, Node::list(content), Mark::list(marks))).ok()?;
        node.call("check", ()).ok().map(|_| Node(node))
    }

    pub fn mark(self: &Rc<Self>, base: Option<&Mark>, attrs: &Attrs) -> Result<Mark> {
        let attrs = Self::attributes(base.map(|base| &base.live), attrs)?;
        let live = self.live.call("create", (attrs,)).map_err(|error| self.refusal(&error))?;
        Ok(Mark { kind: self.clone(), live })
    }

    /// ProseMirror's complaint, with what it would take.
    pub fn refusal(&self, thrown: &Error) -> Error {
        let said = clip(thrown.message.trim_start_matches("The page threw: "), 200);
        let takes = self.spec("content").map(|content| format!(" A {} holds `{content}`.", self.name));
        Code::InvalidValue.error(format!("The editor refuses this: {said}{}", takes.unwrap_or_default()))
    }
}
