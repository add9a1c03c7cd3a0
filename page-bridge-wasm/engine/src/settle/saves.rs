//! Follows the requests that save an edit's writes, and tells what became of each write.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value as Json;

use super::answer::{Answer, text_of};
use super::request::{Ending, Request};
use super::writes::{Carried, Likelihood, Write, Writes};
use crate::value::Value;

/// What the requests say of one write.
pub enum Fate {
    /// None was seen to carry it.
    Unsent,
    InFlight,
    /// `message` is any that the answer had.
    Answered {
        message: Option<String>,
    },
    /// The request failed, or its answer said so. `is_shared` if that may have been meant for other records.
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
    /// They are of more than one record.
    is_batch: bool,
    answer: OnceCell<Answer>,
    is_over: bool,
}

/// The requests that are likeliest to be the save of one write, in their order.
#[derive(Clone, Default)]
struct Tries {
    likelihood: Likelihood,
    saves: Vec<usize>,
    /// Since then the app has sent another value for the cell.
    is_superseded: bool,
}

pub struct Saves {
    writes: Writes,
    saves: Vec<Save>,
    /// By write.
    tries: Vec<Tries>,
}

impl Saves {
    pub(super) fn of(writes: Vec<Write>) -> Self {
        Self { tries: vec![Tries::default(); writes.len()], writes: Writes::new(writes), saves: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.saves.is_empty()
    }

    /// Takes `request` if it is a save, and returns whether it is.
    pub(super) fn admit(&mut self, request: &Rc<Request>, is_prompted: bool) -> bool {
        let rated = match self.writes.carried_by(request, is_prompted) {
            Some(Carried::These(rated)) => rated,
            Some(Carried::Unknown) => Vec::new(),
            None => return false,
        };
        for &(write, likelihood) in &rated {
            let Some(tries) = self.tries.get_mut(write) else { continue };
            if likelihood > tries.likelihood {
                *tries = Tries { likelihood, ..Tries::default() };
            }
            if likelihood == tries.likelihood {
                tries.saves.push(self.saves.len());
            }
            tries.is_superseded |= tries.likelihood.has_pair
                && tries.likelihood == Likelihood { has_pair: true, ..likelihood }
                && !likelihood.has_pair;
        }
        let writes: Vec<_> = rated.into_iter().map(|(write, _)| write).collect();
        let keys: HashSet<_> =
            writes.iter().filter_map(|&write| Some(&self.writes.all.get(write)?.key)).collect();
        self.saves.push(Save {
            request: request.clone(),
            is_batch: keys.len() > 1 || (writes.is_empty() && self.writes.all.len() > 1),
            writes: Some(writes).filter(|writes| !writes.is_empty()),
            answer: OnceCell::new(),
            is_over: false,
        });
        true
    }

    /// Returns whether any has ended since this was last asked.
    pub(super) fn note_ended(&mut self) -> bool {
        let ended = self.saves.iter_mut().filter(|save| !save.is_over && save.request.is_over());
        ended.map(|save| save.is_over = true).count() > 0
    }

    /// Whether the app has the status of one, and may be acting on that, while its body is still being read.
    pub(super) fn is_one_ending(&self) -> bool {
        self.saves.iter().any(|save| !save.is_over && save.request.status.get().is_some())
    }

    /// Without a POST that only mentions writes whose real save is known.
    pub(super) fn in_flight(&self) -> impl Iterator<Item = &Rc<Request>> {
        let may_be_saved_by = move |index: usize, write: usize| {
            self.tries.get(write).is_some_and(|Tries { likelihood, saves, .. }| {
                saves.contains(&index) || !(likelihood.is_change || likelihood.is_to_record)
            })
        };
        let matters = move |(index, save): &(usize, &Save)| match &save.writes {
            _ if save.request.method != "POST" => true,
            Some(writes) => writes.iter().any(|&write| may_be_saved_by(*index, write)),
            None => (0..self.tries.len()).any(|write| may_be_saved_by(*index, write)),
        };
        let open = self.saves.iter().enumerate().filter(|(_, save)| !save.is_over);
        open.filter(matters).map(|(_, save)| &save.request)
    }

    /// Whether no write still waits for its save, or for another try.
    pub(super) fn are_all_sent(&self) -> bool {
        let is_sent = |save: &Save| !save.request.has_failed() && !save.request.is_aborted();
        (0..self.tries.len()).all(|write| self.save_of(write).is_some_and(is_sent))
    }

    pub(super) fn are_all_answered(&self) -> bool {
        let is_answered = |write| matches!(self.fate(write), Fate::Answered { .. } | Fate::Refused { .. });
        !self.is_empty() && self.in_flight().next().is_none() && (0..self.tries.len()).all(is_answered)
    }

    /// Whether the app has sent some of the writes and not yet the others, as a queue does.
    pub(super) fn are_partly_sent(&self) -> bool {
        [true, false].iter().all(|is| self.tries.iter().any(|tries| tries.saves.is_empty() == *is))
    }

    pub fn is_superseded(&self, write: usize) -> bool {
        self.tries.get(write).is_some_and(|tries| tries.is_superseded)
    }

    /// The one that decides: a failure that no try at the same address makes up for, or else the last that stands.
    /// If no request names any record, the last stands for all.
    fn save_of(&self, write: usize) -> Option<&Save> {
        let Tries { likelihood, saves, .. } = self.tries.get(write)?;
        let tries = || saves.iter().filter_map(|&index| Some((index, self.saves.get(index)?)));
        let stands = |save: &Save| !save.request.is_aborted() && !self.is_refusal(save, write);
        let is_last_word = |(index, failed): &(usize, &Save)| {
            self.is_refusal(failed, write)
                && !tries().any(|(other, save)| {
                    (other > *index || likelihood.has_pair)
                        && save.request.is_like(&failed.request)
                        && stands(save)
                })
        };
        let standing = || tries().rfind(|(_, save)| stands(save)).or_else(|| tries().next_back());
        let for_all = || self.saves.last().filter(|_| self.saves.iter().all(|save| save.writes.is_none()));
        tries().rfind(is_last_word).or_else(standing).map(|(_, save)| save).or_else(for_all)
    }

    /// None until it is in.
    fn answer<'a>(&self, save: &'a Save) -> Option<&'a Answer> {
        let Ending::Answered { body, .. } = save.request.ending.get()? else { return None };
        let write = self.writes.all.get(save.writes.iter().flatten().next().copied().unwrap_or(0))?;
        Some(save.answer.get_or_init(|| {
            let sent: HashSet<_> = save.request.scalars().iter().map(|scalar| scalar.name).collect();
            Answer::read(body, write, &|name| write.has_field(name) || sent.contains(name))
        }))
    }

    fn last_key(&self, write: usize) -> Option<&String> {
        self.writes.all.get(write)?.key.last().map(|(_, text)| text)
    }

    /// The reason, if the answer names the write's record as refused.
    fn own_refusal<'a>(&self, save: &'a Save, write: usize) -> Option<&'a Option<String>> {
        self.answer(save)?.refused.get(self.last_key(write)?)
    }

    fn is_refusal(&self, save: &Save, write: usize) -> bool {
        let is_declined = |answer: &Answer| {
            let is_spared = !answer.refused.is_empty()
                && self.last_key(write).is_some_and(|key| answer.accepted.contains(key));
            answer.is_declined && !is_spared
        };
        save.request.has_failed()
            || self.own_refusal(save, write).is_some()
            || self.answer(save).is_some_and(is_declined)
    }

    pub fn fate(&self, write: usize) -> Fate {
        let Some(save @ Save { request, .. }) = self.save_of(write) else { return Fate::Unsent };
        match request.ending.get() {
            None => Fate::InFlight,
            Some(Ending::Aborted) => Fate::Unsent,
            Some(_) if self.is_refusal(save, write) => {
                let (own, is_one_of_many) =
                    (self.own_refusal(save, write), save.writes.is_none() && self.saves.len() > 1);
                Fate::Refused {
                    message: own.cloned().flatten().or_else(|| request.message()),
                    failure: request.failure(),
                    is_shared: own.is_none() && save.is_batch && (is_one_of_many || !request.has_failed()),
                }
            }
            Some(_) => Fate::Answered { message: request.message() },
        }
    }

    /// What the server's answer says that it stored in a cell. The app must have sent the value as it
    /// was written and under the field's own name, since it may also convert the answer.
    pub fn stored(&self, write: usize) -> Option<Value> {
        let (Write { key, cell, .. }, request) = (self.writes.all.get(write)?, &self.save_of(write)?.request);
        let ((field, _), Ending::Answered { body, .. }) = (cell.as_ref()?, request.ending.get()?) else {
            return None;
        };
        let is_record = |json: &&Json| {
            key.iter().all(|(name, own)| json.get(name).is_some_and(|json| text_of(json) == *own))
        };
        let stored = match [body].into_iter().chain(body.as_object()?.values()).find(is_record)?.get(field)? {
            Json::String(text) => Value::Text(text.clone()),
            Json::Bool(flag) => Value::Bool(*flag),
            other => Value::Number(other.as_f64()?),
        };
        self.tries.get(write)?.likelihood.has_pair.then_some(stored)
    }

    /// How a request failed that can't be tied to any one write.
    pub fn stray_failure(&self) -> Option<String> {
        let has_failed = |save: &&Save| {
            save.request.has_failed() || self.answer(save).is_some_and(|answer| answer.is_declined)
        };
        self.saves
            .iter()
            .filter(|save| save.writes.is_none())
            .find(has_failed)
            .map(|save| save.request.failure())
    }
}
