//! A transaction in the making. Nothing may be awaited between its start and its dispatch.

use std::ops::Range;

use bridge_page::js::Js;
use vtable_tools::{Code, Result};

use super::part::is_equal;
use super::{Attrs, Editor, Mark, Node, Part, Type, Version, from_json, steps};
use crate::positions::Splice;

/// The name of prosemirror-history's key. Without it the user's Ctrl+Z would take their typing along.
const CLOSE_HISTORY: &str = "closeHistory$";

/// A stretch of a document, which may start or end inside a node.
#[derive(Clone)]
pub struct Slice(pub(super) Js);

impl PartialEq for Slice {
    fn eq(&self, other: &Self) -> bool {
        is_equal(&self.0, &other.0)
    }
}

pub struct Draft {
    editor: Js,
    transaction: Js,
    /// The class of exact replacements. The transaction's own `replace` would add and drop nodes to make one fit.
    replace_step: Js,
}

impl Draft {
    pub fn new(editor: &Editor) -> Result<Self> {
        editor.check_writable()?;
        let (state, version) = (editor.0.get("state"), editor.version());
        let scratch = state.get("tr").call("replaceWith", (0, version.size(), version.0.get("content")))?;
        let replace_step = scratch.get("steps").at(0).get("constructor");
        Ok(Self { editor: editor.0.clone(), transaction: state.get("tr"), replace_step })
    }

    pub fn version(&self) -> Version {
        Version(self.transaction.get("doc"))
    }

    pub fn splices(&self) -> Vec<Splice> {
        steps::splices(&self.transaction)
    }

    pub fn replace(&self, range: &Range<usize>, nodes: &[Node]) -> Result<()> {
        let doc = self.transaction.get("doc");
        let fragment = doc.get("content.constructor").call("fromArray", (Node::list(nodes),))?;
        let slice = doc.call("slice", (0, 0))?.get("constructor").construct((fragment, 0, 0))?;
        self.put(range, &Slice(slice))
    }

    pub fn put(&self, range: &Range<usize>, slice: &Slice) -> Result<()> {
        let step = self.replace_step.construct((range.start, range.end, &slice.0))?;
        self.transaction.call("step", (step,)).map(drop)
    }

    pub fn set_attrs(&self, pos: usize, attrs: &Attrs) -> Result<()> {
        let set = |(name, value)| {
            self.transaction.call("setNodeAttribute", (pos, name, from_json(value)?)).map(drop)
        };
        attrs.iter().try_for_each(set)
    }

    /// It keeps the attributes that both types have.
    pub fn set_type(&self, part: &Part, kind: &Type, attrs: &Attrs) -> Result<()> {
        let attrs = Type::attributes(Some(&part.node.0), attrs)?;
        self.transaction.call("setNodeMarkup", (part.outer.start, &kind.live, attrs)).map(drop)
    }

    pub fn add_mark(&self, range: &Range<usize>, mark: &Mark) -> Result<()> {
        self.transaction.call("addMark", (range.start, range.end, &mark.live)).map(drop)
    }

    pub fn remove_mark(&self, range: &Range<usize>, kind: &Type) -> Result<()> {
        self.transaction.call("removeMark", (range.start, range.end, &kind.live)).map(drop)
    }

    /// Runs a command of the table extension on the cells from one to the other.
    pub fn on_cells(&self, command: &'static str, anchor: usize, head: usize) -> Result<()> {
        let chain = self.editor.get("commandManager").call("createChain", (&self.transaction,))?;
        let cells = Js::object([("anchorCell", anchor.into()), ("headCell", head.into())]);
        let has_worked = chain.call("setCellSelection", (cells,))?.call(command, ())?.call("run", ())?;
        match has_worked.is_truthy() {
            true => Ok(()),
            false => Err(Code::InvalidValue.error(format!("The editor's {command} refuses these cells."))),
        }
    }

    /// As one step of the user's undo stack, with their selection and pending marks as they were.
    pub fn dispatch(&self, moves_nothing: bool) -> Result<()> {
        let (transaction, state) = (&self.transaction, self.editor.get("state"));
        if moves_nothing || transaction.get("selectionSet").is_truthy() {
            let mut bookmark = state.get("selection").call("getBookmark", ())?;
            if !moves_nothing {
                bookmark = bookmark.call("map", (transaction.get("mapping"),))?;
            }
            transaction.call("setSelection", (bookmark.call("resolve", (transaction.get("doc"),))?,))?;
        }
        transaction.call("setStoredMarks", (state.get("storedMarks"),))?;
        let fenced = |transaction: &Js| {
            self.editor.get("view").call("dispatch", (transaction.call("setMeta", (CLOSE_HISTORY, true))?,))
        };
        let outcome = fenced(transaction);
        fenced(&self.editor.get("state.tr")).and(outcome).map(drop)
    }
}
