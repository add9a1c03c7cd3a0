//! The page's editors, and the ids that their nodes have been given.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use bridge_engine::mask::refusal;
use bridge_page::dom::scopes::Scope;
use bridge_page::js::Js;
use bridge_page::recovery::persistent::Counter;
use vtable_tools::{Code, Result, clip};

use super::adapter::{Editor, Listener, Node, Transaction, TransactionId, Upcoming};
use super::document::Document;
use super::position_tracker::{Marker, PositionTracker};
use super::seen::Seen;
use super::undo_stack::UndoStack;

/// A node's id is the bridge's own, and short. It follows the node by position, and by UniqueID where there is one.
pub struct Id {
    pub name: String,
    pub marker: Rc<Marker>,
    pub unique_id: RefCell<Option<String>>,
    /// The node as an agent last read or wrote it.
    pub seen: RefCell<Node>,
}

/// An editor that a call has used. Only then is it listened to.
pub struct TrackedEditor {
    /// `d1`, `d2`, …
    pub name: String,
    pub editor: Editor,
    pub tracker: PositionTracker,
    pub undo_stack: UndoStack,
    pub seen: Seen,
    pub ids: RefCell<Vec<Rc<Id>>>,
    /// Shared by all editors, so that an id also tells its document.
    pub last_id: Rc<Counter>,
}

impl Listener for Weak<TrackedEditor> {
    fn before(&self, upcoming: &Upcoming) {
        if let Some(known) = self.upgrade() {
            known.seen.before(upcoming);
            known.undo_stack.before(upcoming, &known);
        }
    }

    fn after(&self, id: &TransactionId, changes: Vec<Transaction>) {
        if let Some(known) = self.upgrade() {
            known.tracker.follow(changes, &known.editor.version());
            known.undo_stack.after(id);
        }
    }
}

pub struct Editors {
    /// Gives the editor that the page has handed over, if it has.
    given: Box<dyn Fn() -> Option<Js>>,
    known: RefCell<Vec<Rc<TrackedEditor>>>,
    last_number: Counter,
    last_id: Rc<Counter>,
}

impl Editors {
    pub fn new(given: impl Fn() -> Option<Js> + 'static) -> Self {
        let (known, last_number, last_id) = Default::default();
        Self { given: Box::new(given), known, last_number, last_id }
    }

    /// Whether there is one in `scope`.
    pub fn seem_in(scope: &Scope) -> bool {
        Editor::all_in(scope).next().is_some()
    }

    /// The document called `name`, or that has `node_id`, or the only one that the user can see.
    pub fn open(&self, name: Option<&str>, node_id: Option<&str>) -> Result<Document> {
        // One that the page hands over is the only one that it wants used.
        let mut found: Vec<_> = match (self.given)() {
            Some(given) => Editor::new(given).map(|editor| (editor, true)).into_iter().collect(),
            None => Scope::all().flat_map(|scope| Editor::all_in(&scope).collect::<Vec<_>>()).collect(),
        };
        if found.extract_if(.., |(editor, _)| editor.is_masked()).count() > 0 && found.is_empty() {
            return Err(refusal("The document"));
        }
        found.sort_by_key(|(_, is_visible)| !is_visible);
        let visible = found.iter().filter(|(_, is_visible)| *is_visible).count();
        let all = found.into_iter().map(|(editor, _)| self.register(editor)).collect::<Result<Vec<_>>>()?;
        let has_node =
            |known: &&Rc<TrackedEditor>| known.ids.borrow().iter().any(|id| Some(&*id.name) == node_id);
        let picked = match name {
            Some(name) => all.iter().find(|known| known.name.eq_ignore_ascii_case(name)),
            None => all.iter().find(has_node).or(all.first().filter(|_| all.len() == 1 || visible == 1)),
        };
        match (picked, name.or(node_id)) {
            (Some(known), _) => Document::open(known),
            _ if all.is_empty() => Err(Code::NoRuntime.error("This page has no tiptap editor right now.")),
            (None, Some(name)) => Err(Code::NotFound.error(format!(
                "The page has no `{}`. Documents: {}.",
                clip(name, 60),
                listing(&all)
            ))),
            (None, None) => Err(Code::Ambiguous.error(format!("Pass `doc`: one of {}.", listing(&all)))),
        }
    }

    fn register(&self, editor: Editor) -> Result<Rc<TrackedEditor>> {
        let mut all = self.known.borrow().clone();
        all.retain(|known| known.editor.is_live());
        if let Some(known) = all.iter().find(|known| known.editor == editor) {
            return Ok(known.clone());
        }
        let known = Rc::new(TrackedEditor {
            name: format!("d{}", self.last_number.next("documents")),
            tracker: PositionTracker::default(),
            undo_stack: UndoStack::default(),
            seen: Seen::new(&editor),
            ids: RefCell::default(),
            last_id: self.last_id.clone(),
            editor,
        });
        known.editor.listen(Rc::downgrade(&known))?;
        all.push(known.clone());
        self.known.replace(all);
        Ok(known)
    }
}

fn listing(all: &[Rc<TrackedEditor>]) -> String {
    let start =
        |known| Document::open(known).map(|document| super::text::plain(&document.root)).unwrap_or_default();
    let lines: Vec<_> =
        all.iter().map(|known| format!("{} ({:?})", known.name, clip(&start(known), 40))).collect();
    lines.join(", ")
}
