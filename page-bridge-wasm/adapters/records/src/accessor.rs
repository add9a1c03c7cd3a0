//! Reads and writes the value that an [`Accessor`] names in a JavaScript object.

use bridge_engine::grid::Accessor;
use bridge_page::js::{Js, repeated};
use vtable_tools::{Code, Result};

use crate::{js_of, loops};

pub trait Access {
    /// A string, an array of keys or a function, as [`loops::read`] takes it.
    fn to_js(&self) -> Js;

    /// The keys that lead from `record` to the value.
    fn keys_in(&self, record: &Js) -> Vec<&str>;

    /// The value in one record. A computed one gets no cell.
    fn get(&self, record: &Js) -> Result<Js> {
        loops::read_one(record, self.to_js())
    }

    /// Stores `value`, or removes the key if it is undefined.
    fn store(&self, record: &Js, value: &Js) -> Result<()> {
        let (holder, key) = self.holder(record)?;
        if *value == Js::UNDEFINED && !holder.is_array() {
            holder.delete(key)
        } else {
            holder.put(key, value)
        }
    }

    /// The object that holds the value, and its key there.
    fn holder(&self, record: &Js) -> Result<(Js, &str)> {
        let keys = self.keys_in(record);
        let (key, parents) =
            keys.split_last().ok_or_else(|| Code::NotEditable.error("The app computes this field."))?;
        let holder = parents.iter().fold(record.clone(), |holder, key| holder.at(*key));
        if !holder.is_object() {
            return Err(Code::NotEditable
                .error(format!("The record has no `{}` to hold `{key}`.", parents.join("."))));
        }
        Ok((holder, key))
    }

    /// Stores `value` in a record that is being made, with the objects on the way to it.
    fn fill(&self, record: &Js, value: &Js) -> Result<()> {
        let mut holder = record.clone();
        for key in self.keys_in(record).split_last().map_or(&[][..], |(_, parents)| parents) {
            if !holder.at(*key).is_object() {
                holder.put(*key, Js::object([]))?;
            }
            holder = holder.at(*key);
        }
        self.store(record, value)
    }
}

impl Access for Accessor {
    fn to_js(&self) -> Js {
        match self {
            Self::Key(key) => Js::of(repeated(key)),
            Self::Path(keys) => keys.iter().collect(),
            Self::Computed(function) => js_of(function),
        }
    }

    fn keys_in(&self, record: &Js) -> Vec<&str> {
        match self {
            Self::Key(key) if key.contains('.') && !record.has(key) => key.split('.').collect(),
            Self::Key(key) => vec![key],
            Self::Path(keys) => keys.iter().map(String::as_str).collect(),
            Self::Computed(_) => Vec::new(),
        }
    }
}
