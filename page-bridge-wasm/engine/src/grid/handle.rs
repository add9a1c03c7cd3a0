//! How the engine holds on to the app's objects without knowing what they are.

use std::any::Any;
use std::rc::Rc;

use crate::value::Value;

/// Something that only the adapter that made it looks into. The adapter also decides which are equal.
#[derive(Clone)]
pub struct Handle(Rc<dyn Comparable>);

trait Comparable: Any {
    fn equals(&self, other: &Handle) -> bool;
}

impl<T: Any + PartialEq> Comparable for T {
    fn equals(&self, other: &Handle) -> bool {
        other.get() == Some(self)
    }
}

impl Handle {
    pub fn new(content: impl Any + PartialEq) -> Self {
        Self(Rc::new(content))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(other)
    }
}

/// One of the app's records, which can still be read after it has left the grid.
///
/// Two are equal if the adapter knows them for the same record: one object, or one key where the library has keys.
/// Failing that, the engine looks for an app's copy of a record by its values.
#[derive(Clone, PartialEq)]
pub struct Record(pub Handle);

/// A value as a record holds it.
#[derive(Clone, Default)]
pub struct Stored {
    pub value: Value,
    /// The app's own form of it, so that an undo puts back the very `Date`. None where the record lacks the key.
    pub original: Option<Handle>,
}
