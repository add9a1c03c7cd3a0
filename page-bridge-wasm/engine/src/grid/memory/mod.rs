//! A grid in memory, with an app around it, for testing the engine natively.

mod adapter;
pub mod event_loop;
mod page;
pub mod server_app;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

pub use page::{Page, Session, history_args, reply};
use vtable_tools::Result;

use super::Extent;
use crate::value::Value;

/// The grid's columns. All but the first have an editor.
pub const FIELDS: [&str; 4] = ["id", "name", "qty", "note"];

/// One of the app's objects.
#[derive(Clone, Default)]
pub struct Object(Rc<Node>);

#[derive(Default)]
struct Node {
    values: RefCell<BTreeMap<String, Value>>,
    children: List,
}

/// One of the app's arrays.
#[derive(Clone, Default)]
pub struct List(pub Rc<RefCell<Vec<Object>>>);

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Object {
    pub fn new(id: usize, qty: usize) -> Self {
        let object = Self::default();
        object.set("id", Value::Number(id as f64));
        object.set("name", Value::Text(format!("item {id}")));
        object.set("qty", Value::Number(qty as f64));
        object
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.0.values.borrow().get(key).cloned()
    }

    pub fn number(&self, key: &str) -> usize {
        self.get(key).unwrap().to_text().parse().unwrap()
    }

    pub fn set(&self, key: &str, value: Value) {
        self.0.values.borrow_mut().insert(key.into(), value);
    }

    pub fn children(&self) -> &List {
        &self.0.children
    }
}

impl List {
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        Self(Rc::new(RefCell::new(objects.into_iter().collect())))
    }

    fn deep_copy(&self) -> Self {
        let copy =
            |Object(node): &Object| Node { values: node.values.clone(), children: node.children.deep_copy() };
        Self::of(self.0.borrow().iter().map(|object| Object(Rc::new(copy(object)))))
    }

    /// Depth first, each with the index of its parent.
    pub fn flatten(&self) -> Vec<(Object, Option<usize>)> {
        let mut pending: Vec<_> = self.0.borrow().iter().rev().map(|root| (root.clone(), None)).collect();
        let mut all = Vec::new();
        while let Some((object, parent)) = pending.pop() {
            pending.extend(
                object.children().0.borrow().iter().rev().map(|child| (child.clone(), Some(all.len()))),
            );
            all.push((object, parent));
        }
        all
    }
}

/// Hears of a write to a record's field, and may do anything.
pub type Listener = Rc<dyn Fn(&App, &Object, &str) -> Result<()>>;

/// What a test sets up and looks at. The engine sees it only through the grid traits.
pub struct App {
    pub roots: RefCell<List>,
    pub is_tree: bool,
    /// The library knows its records by id, and not as objects.
    pub is_keyed: bool,
    /// The adapter stops after the first step.
    pub is_read_only: bool,
    pub extent: Extent,
    pub is_sorted_by_qty: Cell<bool>,
    /// The filter shows the records with at least this much.
    pub least_qty: Cell<usize>,
    /// The validator refuses more.
    pub most_qty: Cell<usize>,
    pub validates_later: bool,
    /// Writes wait here, if it is set, until [`App::store_pending`].
    pub pending: Option<RefCell<Vec<(usize, String, Value)>>>,
    pub listener: RefCell<Option<Listener>>,
}

impl App {
    /// With ids from 1.
    pub fn with_quantities(quantities: &[usize]) -> Self {
        Self {
            roots: List::of((1..).zip(quantities).map(|(id, qty)| Object::new(id, *qty))).into(),
            is_tree: false,
            is_keyed: false,
            is_read_only: false,
            extent: Extent::Whole,
            is_sorted_by_qty: false.into(),
            least_qty: 0.into(),
            most_qty: usize::MAX.into(),
            validates_later: false,
            pending: None,
            listener: None.into(),
        }
    }

    pub fn on_change(&self, listener: impl Fn(&App, &Object, &str) -> Result<()> + 'static) {
        self.listener.replace(Some(Rc::new(listener)));
    }

    pub fn objects(&self) -> Vec<Object> {
        self.roots.borrow().flatten().into_iter().map(|(object, _)| object).collect()
    }

    pub fn object(&self, id: usize) -> Object {
        self.objects().into_iter().find(|object| object.number("id") == id).unwrap()
    }

    /// One field of each record, in the app's own order.
    pub fn numbers(&self, key: &str) -> Vec<usize> {
        self.objects().iter().map(|object| object.number(key)).collect()
    }

    /// Replaces every object and array with a copy, as an immutable store does.
    pub fn copy_records(&self) {
        let copy = self.roots.borrow().deep_copy();
        self.roots.replace(copy);
    }

    /// Renders again with the writes that it was handed.
    pub fn store_pending(&self) {
        self.copy_records();
        for (id, key, value) in self.pending.as_ref().unwrap().take() {
            self.object(id).set(&key, value);
        }
    }

    fn passes_filter(&self, object: &Object) -> bool {
        object.get("qty").is_none() || object.number("qty") >= self.least_qty.get()
    }

    /// All the records, in the order of the grid's rows. It changes with every write to what it is sorted by.
    fn screen(&self) -> Vec<Object> {
        let mut objects = self.objects();
        if self.is_sorted_by_qty.get() {
            objects.sort_by_key(|object| object.number("qty"));
        }
        objects
    }
}
