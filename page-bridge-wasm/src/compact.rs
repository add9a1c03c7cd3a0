//! The standard library compiles its sort anew for each caller, for each `collect` into a B-tree and for each kind of
//! map: up to 5 kB a time, in a module that every page downloads. These share one copy.

use std::cmp::Ordering;

use vtable_tools::Result;

use crate::js::Js;

fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_unstable_by(|&one, &other| compare(one, other).then(one.cmp(&other)));
    order
}

pub trait SortOn<T> {
    /// A stable sort that works each key out once.
    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> SortOn<T> for Vec<T> {
    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        let order = order(keys.len(), &|one, other| keys.get(one).cmp(&keys.get(other)));
        let mut items: Vec<_> = self.drain(..).map(Some).collect();
        self.extend(order.into_iter().filter_map(|index| items.get_mut(index)?.take()));
    }
}

pub trait Gather: Iterator + Sized {
    /// `collect`, for a `BTreeMap` or a `BTreeSet`.
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut all = C::default();
        all.extend(self);
        all
    }
}

impl<I: Iterator> Gather for I {}

/// A few values by name, each worked out when it is first needed.
#[derive(Default)]
pub struct Few(Vec<(String, Js)>);

impl Few {
    pub fn get_or(&mut self, name: &str, make: &dyn Fn() -> Result<Js>) -> Result<Js> {
        if let Some((_, value)) = self.0.iter().find(|(own, _)| own == name) {
            return Ok(value.clone());
        }
        make().inspect(|value| self.0.push((name.into(), value.clone())))
    }
}
