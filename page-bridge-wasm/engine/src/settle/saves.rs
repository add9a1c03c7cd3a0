//! Works out which of the app's requests save which writes, and so what became of each.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value as Json;

use super::request::{Ending, Request, Scalar};
use crate::value::Value;

/// One changed cell, or one record that was added or removed, as a request might name it.
pub struct Write {
    /// The name and the value of each part of its record's key.
    pub key: Rc<[(String, String)]>,
    /// The name and the new value of the cell.
    pub cell: Option<(String, String)>,
}

/// What the requests say of one write.
pub enum Fate {
    /// None was seen to carry it.
    Unsent,
    InFlight,
    /// `message` is any that the answer had.
    Answered {
        message: Option<String>,
    },
    /// The request failed, or its answer said so. `is_shared` if it was one answer of 200 for several records.
    Refused {
        message: Option<String>,
        failure: String,
        is_shared: bool,
    },
}

struct Save {
    request: Rc<Request>,
    /// The writes that it carries. None if it names no record.
    writes: Option<Vec<usize>>,
    /// By its method or its address it can hardly be anything but a save.
    is_certain: bool,
    is_over: bool,
}

pub struct Saves {
    writes: Vec<Write>,
    /// By the last part of the key. Most apps send nothing, so it is made at the first request.
    by_key: OnceCell<HashMap<String, Vec<usize>>>,
    saves: Vec<Save>,
    /// By write, the save that decides it.
    deciding: Vec<Option<usize>>,
}

impl Saves {
    pub(super) fn of(writes: Vec<Write>) -> Self {
        Self { deciding: vec![None; writes.len()], writes, by_key: OnceCell::new(), saves: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.saves.is_empty()
    }

    /// Takes `request` if it is a save, and returns whether it is.
    pub(super) fn admit(&mut self, request: &Rc<Request>, is_prompted: bool) -> bool {
        if self.writes.is_empty() || request.only_reads() || request.is_telemetry() {
            return false;
        }
        let Some(save) = self.recognise(request, is_prompted) else { return false };
        for &write in save.writes.iter().flatten() {
            let Some(deciding) = self.deciding.get_mut(write) else { continue };
            // A retry overrules a failure, but a request that only mentions the write does not overrule its save.
            if save.is_certain
                || deciding.and_then(|index| self.saves.get(index)).is_none_or(|last| !last.is_certain)
            {
                *deciding = Some(self.saves.len());
            }
        }
        self.saves.push(save);
        true
    }

    fn recognise(&self, request: &Rc<Request>, is_prompted: bool) -> Option<Save> {
        let scalars = request.scalars();
        let texts: HashSet<_> = scalars.iter().map(|scalar| scalar.text.as_str()).collect();
        let words: HashSet<_> =
            scalars.iter().map(|scalar| scalar.name).chain(texts.iter().copied()).collect();
        let is_change = request.method != "POST";
        let names_field = |write: &Write| {
            write.cell.as_ref().is_some_and(|(field, _)| {
                field.rsplit('.').take(1).chain([&**field]).any(|name| words.contains(name))
            })
        };
        let has_value =
            |write: &Write| write.cell.as_ref().is_some_and(|(_, value)| texts.contains(value.as_str()));
        let is_about = |write: &Write| write.cell.is_none() || names_field(write) || has_value(write);

        let (by_name, by_path) = (self.named_by_key(&scalars), self.named_by_path(request));
        let is_certain = is_change || !by_path.is_empty();
        let loosely = || self.keyed(texts.iter().copied()).filter(|_| is_prompted).collect();
        let mut named =
            [by_name, by_path].into_iter().find(|named| !named.is_empty()).unwrap_or_else(loosely);
        // An app may send each cell of a record by itself.
        if named.iter().any(|(_, write)| names_field(write)) {
            named.retain(|(_, write)| write.cell.is_none() || names_field(write));
        }
        named.retain(|(_, write)| is_certain || is_about(write));
        let writes = (!named.is_empty()).then(|| named.into_iter().map(|(index, _)| index).collect());
        let is_save = writes.is_some()
            || self
                .writes
                .iter()
                .any(|write| names_field(write) && has_value(write) && !self.names_other(&scalars, write))
            || (is_prompted && request.content.is_none())
            || (is_prompted
                && is_change
                && !self.writes.iter().any(|write| self.names_other(&scalars, write)));
        is_save.then(|| Save { request: request.clone(), writes, is_certain, is_over: false })
    }

    /// Whether a request that names none of the writes has a key, which must then be another record's.
    fn names_other(&self, scalars: &[Scalar<'_>], write: &Write) -> bool {
        write.cell.is_some()
            && write.key.iter().any(|(name, _)| scalars.iter().any(|scalar| scalar.name == name))
    }

    fn keyed<'a>(&self, texts: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (usize, &Write)> {
        let by_key = self.by_key.get_or_init(|| {
            let mut by_key = HashMap::<_, Vec<_>>::new();
            for (index, write) in self.writes.iter().enumerate() {
                if let Some((_, text)) = write.key.last().filter(|(_, text)| !text.is_empty()) {
                    by_key.entry(text.clone()).or_default().push(index);
                }
            }
            by_key
        });
        texts
            .filter_map(|text| by_key.get(text))
            .flatten()
            .filter_map(|&index| Some((index, self.writes.get(index)?)))
    }

    /// Keys under their own names, at the shallowest level that has such a name: a deeper `id` is a related record's.
    fn named_by_key(&self, scalars: &[Scalar<'_>]) -> Vec<(usize, &Write)> {
        let names: HashSet<_> =
            self.writes.iter().flat_map(|write| write.key.iter()).map(|(name, _)| name.as_str()).collect();
        let keys = || scalars.iter().filter(|scalar| names.contains(scalar.name));
        let depth = keys().map(|scalar| scalar.depth).min();
        let pairs: HashSet<_> = keys()
            .filter(|scalar| Some(scalar.depth) == depth)
            .map(|scalar| (scalar.name, &*scalar.text))
            .collect();
        let has_key = |write: &Write| write.key.iter().all(|(name, text)| pairs.contains(&(name, text)));
        self.keyed(pairs.iter().map(|(_, text)| *text)).filter(|(_, write)| has_key(write)).collect()
    }

    /// By the last segment that is a key, as in `/orders/7/lines/3`.
    fn named_by_path(&self, request: &Request) -> Vec<(usize, &Write)> {
        let has_key = |write: &Write| write.key.iter().all(|(_, text)| request.path.contains(text));
        let named = |segment: &String| {
            Vec::from_iter(self.keyed([&**segment].into_iter()).filter(|(_, write)| has_key(write)))
        };
        request.path.iter().rev().map(named).find(|named| !named.is_empty()).unwrap_or_default()
    }

    /// Returns whether any has ended since this was last asked.
    pub(super) fn note_ended(&mut self) -> bool {
        let ended = self.saves.iter_mut().filter(|save| !save.is_over && save.request.is_over());
        ended.map(|save| save.is_over = true).count() > 0
    }

    /// Without those that only mention writes whose real save is known.
    pub(super) fn in_flight(&self) -> impl Iterator<Item = &Rc<Request>> {
        let has_certain_save = |&write: &usize| self.save_of(write).is_some_and(|save| save.is_certain);
        let matters = move |save: &&Save| match &save.writes {
            _ if save.is_certain => true,
            Some(writes) => !writes.iter().all(has_certain_save),
            None => !(0..self.writes.len()).all(|write| has_certain_save(&write)),
        };
        self.saves.iter().filter(|save| !save.is_over).filter(matters).map(|save| &save.request)
    }

    /// Whether no write still waits for its save, or for another try.
    pub(super) fn are_all_sent(&self) -> bool {
        let is_sent = |save: &Save| {
            !save.request.has_failed() && !matches!(save.request.ending.get(), Some(Ending::Aborted))
        };
        (0..self.writes.len()).all(|write| self.save_of(write).is_some_and(is_sent))
    }

    /// If no request names any record, the last stands for all.
    fn save_of(&self, write: usize) -> Option<&Save> {
        let for_all = || self.saves.last().filter(|_| self.saves.iter().all(|save| save.writes.is_none()));
        self.deciding.get(write).copied().flatten().and_then(|index| self.saves.get(index)).or_else(for_all)
    }

    pub fn fate(&self, write: usize) -> Fate {
        let Some(Save { request, writes, .. }) = self.save_of(write) else { return Fate::Unsent };
        let is_shared = || match writes {
            Some(writes) => {
                let key = |index: &usize| self.writes.get(*index).map(|write| &write.key);
                !request.has_failed() && writes.iter().any(|other| key(other) != key(&write))
            }
            None => self.writes.len() > 1 && (self.saves.len() > 1 || !request.has_failed()),
        };
        match request.ending.get() {
            None => Fate::InFlight,
            Some(Ending::Aborted) => Fate::Unsent,
            Some(_) if request.has_failed() || request.is_declined() => Fate::Refused {
                message: request.message(),
                failure: request.failure(),
                is_shared: is_shared(),
            },
            Some(_) => Fate::Answered { message: request.message() },
        }
    }

    /// What the server's answer says that it stored in a cell. The app must have sent the value as it
    /// was written and under the field's own name, since it may also convert the answer.
    pub fn stored(&self, write: usize) -> Option<Value> {
        let (Write { key, cell }, request) = (self.writes.get(write)?, &self.save_of(write)?.request);
        let ((field, asked), Ending::Answered { body, .. }) = (cell.as_ref()?, request.ending.get()?) else {
            return None;
        };
        let text = |json: &Json| json.as_str().map_or_else(|| json.to_string(), Into::into);
        let is_record = |json: &&Json| {
            key.iter().all(|(name, own)| json.get(name).is_some_and(|json| text(json) == *own))
        };
        let stored = [body].into_iter().chain(body.as_object()?.values()).find(is_record)?.get(field)?;
        let was_sent =
            || request.scalars().iter().any(|scalar| scalar.name == field && scalar.text == *asked);
        let stored = match stored {
            Json::String(text) => Value::Text(text.clone()),
            Json::Bool(flag) => Value::Bool(*flag),
            other => Value::Number(other.as_f64()?),
        };
        was_sent().then_some(stored)
    }

    /// How a request failed that can't be tied to any one write.
    pub fn stray_failure(&self) -> Option<String> {
        let mut stray = self.saves.iter().filter(|save| save.writes.is_none()).map(|save| &save.request);
        stray.find(|request| request.has_failed() || request.is_declined()).map(|request| request.failure())
    }
}
