//! An editor's document at one moment, with the ids of its nodes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use vtable_tools::{Code, Result, clip};

use super::adapter::{Part, Schema, Version};
use super::editors::{Id, TrackedEditor};
use super::positions::Anchor;

/// Past this many ids, those of nodes that are gone are forgotten, though the user might yet bring one back.
const MAX_IDS: usize = 100_000;

pub struct Document {
    pub known: Rc<TrackedEditor>,
    pub schema: Schema,
    pub version: Version,
    pub root: Part,
    by_position: RefCell<BTreeMap<usize, Rc<Id>>>,
    /// None for an id that several nodes have, as a pasted copy may.
    unique_ids: BTreeMap<String, Option<usize>>,
}

impl Document {
    pub fn open(known: &Rc<TrackedEditor>) -> Result<Self> {
        if !known.editor.is_live() {
            return Err(Code::Conflict.error(format!("The app has closed document {}.", known.name)));
        }
        let (schema, version) = (Schema::of(&known.editor), known.editor.version());
        known.tracker.catch_up(&version);
        let root = version.root(&schema)?;
        let mut unique_ids = BTreeMap::new();
        for (id, part) in root.all().filter_map(|part| Some((part.unique_id()?, part))) {
            unique_ids.entry(id).and_modify(|pos| *pos = None).or_insert(Some(part.outer.start));
        }
        let (mut ids, mut by_position) = (known.ids.borrow().clone(), BTreeMap::new());
        for id in &ids {
            let by_unique_id = id.unique_id.borrow().as_ref().and_then(|own| *unique_ids.get(own)?);
            // The position first, since tiptap 2's UniqueID may leave its id on the empty half of a split node.
            let part = [id.marker.pos.get(), by_unique_id].into_iter().find_map(|pos| root.at(pos?));
            id.marker.pos.set(part.map(|part| part.outer.start));
            if let Some(part) = part {
                id.unique_id.replace(part.unique_id());
                by_position.entry(part.outer.start).or_insert_with(|| id.clone());
            }
        }
        if ids.len() > MAX_IDS {
            ids.retain(|id| id.marker.pos.get().is_some());
        }
        known.ids.replace(ids);
        Ok(Self { known: known.clone(), schema, version, root, by_position: by_position.into(), unique_ids })
    }

    pub fn id_of(&self, part: &Part) -> String {
        let issue = || {
            let id = Rc::new(Id {
                name: format!("n{}", self.known.last_id.next("nodes")),
                marker: self.known.tracker.mark(Anchor::Node, part.outer.start),
                unique_id: part.unique_id().into(),
                seen: part.node.clone().into(),
            });
            self.known.ids.borrow_mut().push(id.clone());
            id
        };
        let known = self.by_position.borrow().get(&part.outer.start).cloned();
        let id = known.unwrap_or_else(issue);
        self.by_position.borrow_mut().insert(part.outer.start, id.clone());
        id.name.clone()
    }

    /// By the bridge's id, or by UniqueID's.
    pub fn part(&self, node_id: &str) -> Result<&Part> {
        let own = self.known.ids.borrow().iter().find(|id| id.name == node_id).map(|id| id.marker.pos.get());
        let name = clip(node_id, 60);
        let pos = match (own, self.unique_ids.get(node_id)) {
            (None, Some(None)) => {
                return Err(Code::Ambiguous
                    .error(format!("Several nodes have the id {name}. Use an id from doc_read.")));
            }
            (own, unique) => own.or(unique.copied()).flatten(),
        };
        pos.and_then(|pos| self.root.at(pos)).ok_or_else(|| {
            Code::NotFound.error(format!("The document has no node {name} now. Read it again with doc_read."))
        })
    }

    /// The same for a write that drops the node's content, or counts on its order.
    pub fn part_as_seen(&self, node_id: &str) -> Result<&Part> {
        let part = self.part(node_id)?;
        match self.id_at(part).is_none_or(|id| is_as_seen(&id, part)) {
            true => Ok(part),
            false => Err(Code::Conflict.error(format!(
                "Someone has changed {node_id} since it was read. Nothing was changed; read it again with doc_read."
            ))),
        }
    }

    pub fn known_id_of(&self, part: &Part) -> Option<String> {
        self.id_at(part).map(|id| id.name.clone())
    }

    fn id_at(&self, part: &Part) -> Option<Rc<Id>> {
        self.by_position.borrow().get(&part.outer.start).cloned()
    }

    pub fn note_seen(&self, part: &Part) {
        self.id_at(part).map(|id| id.seen.replace(part.node.clone()));
    }

    /// The ids whose nodes are as an agent knows them.
    pub fn ids_as_seen(&self) -> Vec<Rc<Id>> {
        let all = self.by_position.borrow().clone();
        let is_current =
            |(pos, id): &(usize, Rc<Id>)| self.root.at(*pos).is_some_and(|part| is_as_seen(id, part));
        all.into_iter().filter(is_current).map(|(_, id)| id).collect()
    }
}

fn is_as_seen(id: &Id, part: &Part) -> bool {
    let seen = id.seen.borrow().clone();
    seen.has_content_of(&part.node)
}
