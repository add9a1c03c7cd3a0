//! What an edit has written, and which of that a request carries.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::request::{Request, Scalar};

/// One changed cell, or one record that was added or removed, as a request might name it.
pub struct Write {
    /// The name and the value of each part of its record's key.
    pub key: Rc<[(String, String)]>,
    /// The name and the new value of the cell.
    pub cell: Option<(String, String)>,
    /// The table's fields. In a request or an answer these names are data, whatever they may mean elsewhere.
    pub fields: Rc<[String]>,
}

impl Write {
    pub(super) fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field == name)
    }
}

/// How surely a request is the save of a write, rather than a lock, a check or a log entry. The first field weighs most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likelihood {
    /// It has the cell's name or its value.
    pub has_cell: bool,
    /// It is no POST, which may mean anything.
    pub is_change: bool,
    pub is_to_record: bool,
    /// It has the value under the cell's name.
    pub has_pair: bool,
}

/// The writes that a request carries.
pub(super) enum Carried {
    These(Vec<(usize, Likelihood)>),
    /// It looks like a save, but names no record.
    Unknown,
}

pub(super) struct Writes {
    pub all: Vec<Write>,
    /// By the last part of the key. Most apps send nothing, so it is made at the first request.
    by_key: OnceCell<HashMap<String, Vec<usize>>>,
}

type Named<'a> = Vec<(usize, &'a Write)>;

impl Writes {
    pub fn new(all: Vec<Write>) -> Self {
        Self { all, by_key: OnceCell::new() }
    }

    /// None if it is no save. It `is_prompted` if it follows the write, or other work that counts.
    pub fn carried_by(&self, request: &Request, is_prompted: bool) -> Option<Carried> {
        let first = self.all.first()?;
        if request.only_reads() || request.is_telemetry(&|name| first.has_field(name)) {
            return None;
        }
        let scalars = request.scalars();
        let texts: HashSet<_> = scalars.iter().map(|scalar| scalar.text.as_str()).collect();
        let pairs: HashSet<_> = scalars.iter().map(|scalar| (scalar.name, scalar.text.as_str())).collect();
        let words: HashSet<_> =
            scalars.iter().map(|scalar| scalar.name).chain(texts.iter().copied()).collect();
        let any_name = |write: &Write, holds: &dyn Fn(&str, &str) -> bool| {
            write.cell.as_ref().is_some_and(|(field, value)| {
                field.rsplit('.').take(1).chain([&**field]).any(|name| holds(name, value))
            })
        };
        let names_field = |write: &Write| any_name(write, &|name, _| words.contains(name));
        let has_value = |write: &Write| any_name(write, &|_, value| texts.contains(value));

        let (is_change, by_path) = (request.method != "POST", self.named_by_path(request, &scalars));
        let is_to_record = !by_path.is_empty();
        // A key may stand under any name but a field's.
        let loosely = || {
            let others = scalars.iter().filter(|scalar| is_prompted && !first.has_field(scalar.name));
            let others: HashSet<_> = others.map(|scalar| scalar.text.as_str()).collect();
            self.keyed(others.into_iter()).collect()
        };
        let by_name = self.named_by_key(&scalars);
        let mut named =
            [by_name, by_path].into_iter().find(|named| !named.is_empty()).unwrap_or_else(loosely);
        // An app may send each cell of a record by itself.
        if named.iter().any(|(_, write)| names_field(write)) {
            named.retain(|(_, write)| write.cell.is_none() || names_field(write));
        }
        let rate = |(index, write): (usize, &Write)| {
            let has_cell = write.cell.is_none() || names_field(write) || has_value(write);
            let has_pair = any_name(write, &|name, value| pairs.contains(&(name, value)));
            (has_cell || is_change || is_to_record)
                .then_some((index, Likelihood { has_cell, is_change, is_to_record, has_pair }))
        };
        let rated: Vec<_> = named.into_iter().filter_map(rate).collect();
        if !rated.is_empty() {
            return Some(Carried::These(rated));
        }
        // A request that names none of the writes, yet has a key, is about another record.
        let names_other = |write: &Write| {
            write.cell.is_some()
                && write.key.iter().any(|(name, _)| scalars.iter().any(|scalar| scalar.name == name))
        };
        let is_save = self.all.iter().any(|own| names_field(own) && has_value(own) && !names_other(own))
            || (is_prompted && request.content().is_none())
            || (is_prompted && is_change && !self.all.iter().any(names_other));
        is_save.then_some(Carried::Unknown)
    }

    fn keyed<'a>(&self, texts: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (usize, &Write)> {
        let by_key = self.by_key.get_or_init(|| {
            let mut by_key = HashMap::<_, Vec<_>>::new();
            for (index, write) in self.all.iter().enumerate() {
                if let Some((_, text)) = write.key.last().filter(|(_, text)| !text.is_empty()) {
                    by_key.entry(text.clone()).or_default().push(index);
                }
            }
            by_key
        });
        let indexes = texts.filter_map(|text| by_key.get(text)).flatten();
        indexes.filter_map(|&index| Some((index, self.all.get(index)?)))
    }

    /// Keys under their own names, at the shallowest level that has such a name: a deeper `id` is a related record's.
    fn named_by_key(&self, scalars: &[Scalar<'_>]) -> Named<'_> {
        let names: HashSet<_> =
            self.all.iter().flat_map(|write| write.key.iter()).map(|(name, _)| name.as_str()).collect();
        let keys = || scalars.iter().filter(|scalar| names.contains(scalar.name));
        let depth = keys().map(|scalar| scalar.depth).min();
        let pairs: HashSet<_> = keys()
            .filter(|scalar| Some(scalar.depth) == depth)
            .map(|scalar| (scalar.name, &*scalar.text))
            .collect();
        let has_key = |write: &Write| write.key.iter().all(|(name, text)| pairs.contains(&(name, text)));
        self.keyed(pairs.iter().map(|(_, text)| *text)).filter(|(_, write)| has_key(write)).collect()
    }

    /// By the last segment that is a key, as in `/orders/7/lines/3`, unless the path goes on to something within that:
    /// to another number, or as in `/shops/1/update-item` to what an `itemId` in the body names.
    fn named_by_path(&self, request: &Request, scalars: &[Scalar<'_>]) -> Named<'_> {
        let has_key = |write: &Write| write.key.iter().all(|(_, text)| request.path.contains(text));
        let is_field = |name: &str| self.all.first().is_some_and(|write| write.has_field(name));
        let kinds: HashSet<_> = scalars
            .iter()
            .filter(|scalar| !is_field(scalar.name))
            .filter_map(|scalar| scalar.name.strip_suffix("Id").or_else(|| scalar.name.strip_suffix("_id")))
            .filter(|kind| !kind.is_empty())
            .map(str::to_lowercase)
            .collect();
        for segment in request.path.iter().rev() {
            let named: Named<'_> =
                self.keyed([&**segment].into_iter()).filter(|(_, write)| has_key(write)).collect();
            let is_within = || kinds.iter().any(|kind| segment.to_lowercase().contains(kind));
            if !named.is_empty() || segment.parse::<u64>().is_ok() || is_within() {
                return named;
            }
        }
        Vec::new()
    }
}
