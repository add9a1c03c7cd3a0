//! What an edit did to a document, and taking it back wherever the document has moved it.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{
    Change, Counts, Difference, Outcome, Place, Report, State, UserUndoListener, What,
};
use bridge_engine::run::Run;
use vtable_tools::{Code, Result};

use super::adapter::{Draft, Slice, Version};
use super::describe::{Described, describe};
use super::document::Document;
use super::edit::Plan;
use super::editors::TrackedEditor;
use super::position_tracker::Marker;
use super::positions::{Anchor, Effect, Region, Splice, regions};

/// Markers that taking an edit back brings back, with their positions.
pub type Restored = Vec<(Rc<Marker>, usize)>;

/// One stretch that an edit replaced.
struct Patch {
    before: Slice,
    after: Slice,
    /// Where the two lay at first.
    region: Region,
    /// Where `after` lies now.
    ends: [Rc<Marker>; 2],
    /// The ids and the ends of other patches that were in `before`, by their offsets.
    covered: Vec<(Rc<Marker>, usize)>,
}

/// What an edit, or an undo or a redo of it, has left in the document.
pub struct Footprint {
    pub before: Version,
    after: Version,
    patches: Vec<Patch>,
    /// What it made of the edit.
    state: State,
    /// Shared by an edit and all its undos and redos.
    listener: Rc<OnceCell<UserUndoListener>>,
}

pub struct Edit {
    known: Rc<TrackedEditor>,
    pub footprint: Rc<Footprint>,
    differences: Vec<Difference>,
}

/// Begun just before a transaction is shown.
pub struct Recording {
    markers: Vec<(usize, Rc<Marker>)>,
}

pub struct Recorded {
    pub new: Document,
    patches: Vec<Patch>,
    differences: Vec<Difference>,
    /// The nodes that the app's plugins added, such as a paragraph at the end.
    pub side_effects: Vec<Difference>,
    /// Where the nodes that it changed or added start.
    pub starts: Vec<usize>,
}

/// Those that differ, since a step may put back what was there.
pub fn real_regions(splices: &[Splice], before: &Version, after: &Version) -> Vec<Region> {
    let mut all = regions(splices);
    all.retain(|region| before.slice(&region.before).ok() != after.slice(&region.after).ok());
    all
}

pub fn difference(Described { part, what }: Described<'_>, node_id: Option<String>) -> Difference {
    Difference { place: Place::Node { node_id, r#type: part.kind.name.clone() }, what }
}

impl Recording {
    pub fn start(old: &Document) -> Self {
        let tracker = &old.known.tracker;
        tracker.start_capture();
        Self {
            markers: tracker.markers().into_iter().filter_map(|one| Some((one.pos.get()?, one))).collect(),
        }
    }

    /// The transaction had `own_splices`. What the app's plugins added follows them.
    pub fn finish(self, old: &Document, own_splices: usize, restored: &Restored) -> Result<Recorded> {
        let (tracker, version) = (&old.known.tracker, old.known.editor.version());
        let (mut splices, mut appended) = (tracker.end_capture(), Vec::new());
        if !tracker.catch_up(&version) {
            let (removed, added) = (old.version.size(), version.size());
            splices = vec![Splice { at: 0, removed, added, effect: Effect::ReplacesAll }];
        } else if let Some(added) = splices.get(own_splices..) {
            let is_lost = |marker: &Marker| marker.anchor != Anchor::Node || marker.pos.get().is_none();
            for (marker, pos) in restored.iter().filter(|(marker, _)| is_lost(marker)) {
                marker.pos.set(marker.anchor.follow(*pos, added));
            }
            let inserts = added.iter().enumerate().filter(|(_, splice)| splice.removed == 0);
            appended.extend(inserts.filter_map(|(index, splice)| {
                Anchor::Node.follow(splice.at, added.get(index + 1..)?).map(|at| at..at + splice.added)
            }));
        }
        let (new, regions) = (Document::open(&old.known)?, real_regions(&splices, &old.version, &version));
        let (mut differences, mut side_effects, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for one in describe(&old.root, &new.root, &regions) {
            let (is_there, start) = (!matches!(one.what, What::Deleted { .. }), one.part.outer.start);
            let node_id = if is_there { Some(new.id_of(one.part)) } else { old.known_id_of(one.part) };
            if matches!(one.what, What::Inserted { .. }) && appended.iter().any(|own| own.contains(&start)) {
                side_effects.push(difference(one, node_id));
            } else {
                starts.extend(is_there.then_some(start));
                differences.push(difference(one, node_id));
            }
        }
        let patches =
            regions.into_iter().map(|region| self.patch(region, old, &new)).collect::<Result<_>>()?;
        Ok(Recorded { new, patches, differences, side_effects, starts })
    }

    fn patch(&self, region: Region, old: &Document, new: &Document) -> Result<Patch> {
        let (Region { before, after }, tracker) = (&region, &old.known.tracker);
        let covered = self.markers.iter().filter(|(pos, marker)| {
            before.contains(pos) || (*pos == before.end && marker.anchor != Anchor::Node)
        });
        Ok(Patch {
            before: old.version.slice(before)?,
            after: new.version.slice(after)?,
            ends: [tracker.mark(Anchor::Start, after.start), tracker.mark(Anchor::End, after.end)],
            covered: covered.map(|(pos, one)| (one.clone(), pos - before.start)).collect(),
            region,
        })
    }
}

impl Recorded {
    /// `reverses` is what it takes back, if it is an undo or a redo.
    pub fn into_edit(self, old: &Document, reverses: Option<&Footprint>) -> Edit {
        let is_undo = reverses.is_some_and(|other| other.state == State::Applied);
        let footprint = Footprint {
            before: old.version.clone(),
            after: self.new.version,
            patches: self.patches,
            state: if is_undo { State::Undone } else { State::Applied },
            listener: reverses.map(|other| other.listener.clone()).unwrap_or_default(),
        };
        Edit { known: old.known.clone(), footprint: Rc::new(footprint), differences: self.differences }
    }
}

impl Footprint {
    /// Where each patch lies in `version`. None if one is no longer as it was written.
    pub fn places_in(&self, version: &Version) -> Option<Vec<Range<usize>>> {
        let is_as_left = *version == self.after;
        let mut places = Vec::<Range<usize>>::new();
        for Patch { region, ends, after, .. } in &self.patches {
            let range = match ends.each_ref().map(|marker| marker.pos.get()) {
                _ if is_as_left => region.after.clone(),
                // Typing where something was removed parts the two ends the wrong way round.
                [Some(_), Some(end)] if region.after.is_empty() => end..end,
                [start, end] => start?..end?,
            };
            let is_in_order =
                places.last().map_or(0, |last| last.end) <= range.start && range.start <= range.end;
            if !is_in_order || version.slice(&range).ok().as_ref() != Some(after) {
                return None;
            }
            places.push(range);
        }
        Some(places)
    }

    /// Once each of `places` has what it had before.
    pub fn restored(&self, places: &[Range<usize>]) -> Restored {
        let (mut restored, mut removed, mut added) = (Vec::new(), 0, 0);
        for (patch, place) in self.patches.iter().zip(places) {
            let start = place.start + added - removed;
            restored.extend(patch.covered.iter().map(|(marker, offset)| (marker.clone(), start + offset)));
            (removed, added) = (removed + place.len(), added + patch.region.before.len());
        }
        restored
    }
}

impl Change for Edit {
    fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for difference in &self.differences {
            *match difference.what {
                What::Changed { .. } => &mut counts.updated,
                What::Inserted { .. } => &mut counts.inserted,
                What::Deleted { .. } => &mut counts.deleted,
            } += 1;
        }
        counts
    }

    fn differences(&self, offset: usize, count: usize) -> Vec<Difference> {
        self.differences.iter().skip(offset).take(count).cloned().collect()
    }

    fn revert<'a>(&'a self, _: &'a Run<'a>) -> Task<'a, Result<Outcome>> {
        Outcome::at_once(self.take_back())
    }

    fn on_user_undo(&self, listener: UserUndoListener) {
        self.footprint.listener.set(listener).ok();
    }
}

impl Edit {
    /// For one that the user has made with the editor's own undo or redo.
    pub fn tell_history(self) {
        let footprint = self.footprint.clone();
        if let Some(listener) = footprint.listener.get() {
            listener(footprint.state, Rc::new(self));
        }
    }

    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
        let conflict =
            || Code::Conflict.error("That part of the document has been changed since. Nothing was changed.");
        let (document, footprint) = (Document::open(&self.known)?, &*self.footprint);
        let draft = Draft::new(&self.known.editor)?;
        let places = footprint.places_in(&document.version).ok_or_else(conflict)?;
        for (patch, place) in footprint.patches.iter().zip(&places).rev() {
            draft.put(place, &patch.before).map_err(|_| conflict())?;
        }
        let plan = Plan::new(document, draft);
        plan.checked_root().map_err(|_| conflict())?;
        let (edit, report) = plan.commit(Some(footprint), &footprint.restored(&places))?;
        Ok((Rc::new(edit), report))
    }
}
