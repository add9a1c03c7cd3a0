//! Dispatches a planned change, and takes it back later wherever the document has moved it.

use std::ops::Range;
use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::history::{Change, Counts, Difference, Outcome, Place, Report, SAMPLE, What};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::run::Run;
use bridge_engine::value::Value;
use bridge_page::call::CallContext;
use bridge_page::consent::{self, Proposal, ROWS_SHOWN, Row};
use bridge_page::dom::wait::is_hidden;
use serde::Serialize;
use vtable_tools::document::Statistics;
use vtable_tools::{Code, Error, Result};

use super::adapter::{Draft, Part, Slice, Version};
use super::describe::{Described, describe};
use super::document::Document;
use super::editors::TrackedEditor;
use super::grid::ragged_tables;
use super::position_tracker::Marker;
use super::positions::{Anchor, Effect, Region, Splice, regions};
use super::text::plain;

const MAX_FLASHES: usize = 200;

/// A change that has not been dispatched.
pub struct Plan {
    document: Document,
    draft: Draft,
    pub import: Option<Import>,
}

#[derive(Serialize)]
pub struct Import {
    pub statistics: Statistics,
    pub warnings: Vec<String>,
}

/// A writing call.
pub struct WriteCall<'a> {
    pub call: &'a CallContext,
    pub reply: &'a Reply,
    pub tool: &'static str,
    pub input: String,
}

impl WriteCall<'_> {
    pub async fn perform(&self, plan: impl Fn() -> Result<Plan>) -> Result<Json> {
        #[derive(Serialize)]
        struct Head<'a> {
            edit: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            statistics: Option<Statistics>,
            #[serde(skip_serializing_if = "Option::is_none")]
            warnings: Option<&'a [String]>,
        }
        consent::obtain(self.call, async || plan()?.proposal()).await?;
        let plan = plan()?;
        let (mut edit, mut report) = (None, Report::default());
        if plan.draft.version() != plan.document.version {
            plan.checked_root()?;
            self.call.may_commit()?;
            let (done, committed) = plan.commit(&[])?;
            (edit, report) = (Some(self.call.record(self.tool, &self.input, Rc::new(done))), committed);
        }
        // The change has been made, so the result must fit.
        let (import, most) = (plan.import.as_ref(), self.reply.max_bytes.saturating_sub(400) / 150);
        let warnings = import.map(|import| first(&import.warnings, most));
        report.reply(self.reply, &Head { edit, statistics: import.map(|import| import.statistics), warnings })
    }
}

/// One stretch that an edit replaced.
struct Patch {
    before: Slice,
    after: Slice,
    /// Where `after` lay at first, and where it lies now.
    range: Range<usize>,
    ends: [Rc<Marker>; 2],
    /// The ids and the ends of other patches that were in `before`, by their offsets.
    covered: Vec<(Rc<Marker>, usize)>,
}

struct Edit {
    known: Rc<TrackedEditor>,
    version: Version,
    patches: Vec<Patch>,
    differences: Vec<Difference>,
}

/// Those that differ, since a step may put back what was there.
fn real_regions(splices: &[Splice], before: &Version, after: &Version) -> Vec<Region> {
    let mut all = regions(splices);
    all.retain(|region| before.slice(&region.before).ok() != after.slice(&region.after).ok());
    all
}

fn difference(Described { part, what }: Described<'_>, node_id: Option<String>) -> Difference {
    Difference { place: Place::Node { node_id, r#type: part.kind.name.clone() }, what }
}

impl Plan {
    pub fn new(document: Document, draft: Draft) -> Self {
        Self { document, draft, import: None }
    }

    /// The tree that it would leave.
    fn checked_root(&self) -> Result<Part> {
        let root = self.draft.version().root(&self.document.schema)?;
        match ragged_tables(&root) > ragged_tables(&self.document.root) {
            true => {
                Err(Code::InvalidValue
                    .error("A table's rows would not be of one length. Nothing was changed."))
            }
            false => Ok(root),
        }
    }

    fn proposal(&self) -> Result<Proposal> {
        let (before, after) = (&self.document.root, self.checked_root()?);
        let regions = real_regions(&self.draft.splices(), &self.document.version, &self.draft.version());
        let all = describe(before, &after, &regions);
        let removed = all.iter().filter(|one| !matches!(one.what, What::Inserted { .. }));
        Ok(Proposal {
            changes: all.len(),
            values: removed.map(|one| (plain(one.part), Value::Null)).collect(),
            rows: all.into_iter().take(ROWS_SHOWN).map(|one| Row::from(difference(one, None))).collect(),
            ..Proposal::default()
        })
    }

    /// `restored` are markers that it brings back, with their positions.
    fn commit(&self, restored: &[(Rc<Marker>, usize)]) -> Result<(Edit, Report)> {
        let (old, known) = (&self.document, &self.document.known);
        let (editor, tracker) = (&known.editor, &known.tracker);
        let markers: Vec<_> =
            tracker.markers().into_iter().filter_map(|one| Some((one.pos.get()?, one))).collect();
        let (as_seen, planned) = (old.ids_as_seen(), self.draft.splices());
        let moves_nothing = planned.iter().all(|splice| splice.removed == splice.added);
        let (outcome, mut splices) = tracker.capture(|| self.draft.dispatch(moves_nothing));
        let version = editor.version();
        if version == old.version {
            outcome?;
            return Err(Code::NotEditable.error("The app refused the change, or put the old content back."));
        }
        if !tracker.catch_up(&version) {
            let (removed, added) = (old.version.size(), version.size());
            splices = vec![Splice { at: 0, removed, added, effect: Effect::ReplacesAll }];
        } else if let Some(added) = splices.get(planned.len()..) {
            // What the app's plugins added follows the planned steps.
            let is_lost = |marker: &Marker| marker.anchor != Anchor::Node || marker.pos.get().is_none();
            for (marker, pos) in restored.iter().filter(|(marker, _)| is_lost(marker)) {
                marker.pos.set(marker.anchor.follow(*pos, added));
            }
        }
        let record = || {
            let (new, regions) = (Document::open(known)?, real_regions(&splices, &old.version, &version));
            for id in &as_seen {
                id.marker.pos.get().and_then(|pos| new.root.at(pos)).inspect(|part| new.note_seen(part));
            }
            let mut differences = Vec::new();
            for one in describe(&old.root, &new.root, &regions) {
                let is_there = !matches!(one.what, What::Deleted { .. });
                if is_there && differences.len() < MAX_FLASHES && !is_hidden() {
                    editor.flash(one.part.outer.start).ok();
                }
                let node_id = if is_there { Some(new.id_of(one.part)) } else { old.known_id_of(one.part) };
                differences.push(difference(one, node_id));
            }
            let patch = |Region { before, after }: Region| {
                let is_covered = |(pos, marker): &&(usize, Rc<Marker>)| {
                    before.contains(pos) || (*pos == before.end && marker.anchor != Anchor::Node)
                };
                Ok(Patch {
                    before: old.version.slice(&before)?,
                    after: version.slice(&after)?,
                    ends: [tracker.mark(Anchor::Start, after.start), tracker.mark(Anchor::End, after.end)],
                    covered: markers
                        .iter()
                        .filter(is_covered)
                        .map(|(pos, one)| (one.clone(), pos - before.start))
                        .collect(),
                    range: after,
                })
            };
            let patches = regions.into_iter().map(patch).collect::<Result<_>>()?;
            Ok(Edit { known: known.clone(), version: version.clone(), patches, differences })
        };
        let edit = record().map_err(|error: Error| {
            Code::OutcomeUnknown.error(format!("The change ran. {}", error.message))
        })?;
        let notes = outcome.err().map(|error| format!("The change was made, and then: {}", error.message));
        let (counts, changes) = (edit.counts(), edit.differences(0, SAMPLE));
        Ok((edit, Report { counts, changes, notes: notes.into_iter().collect(), ..Report::default() }))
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
}

impl Edit {
    fn take_back(&self) -> Result<(Rc<dyn Change>, Report)> {
        let conflict =
            || Code::Conflict.error("That part of the document has been changed since. Nothing was changed.");
        let document = Document::open(&self.known)?;
        let draft = Draft::new(&self.known.editor)?;
        let is_as_left = document.version == self.version;
        let mut placed = Vec::new();
        for patch in &self.patches {
            let [start, end] = patch.ends.each_ref().map(|marker| marker.pos.get());
            // Typing where something was removed parts the two ends the wrong way round.
            let now =
                start.zip(end).map(|(start, end)| if patch.range.is_empty() { end..end } else { start..end });
            let range = if is_as_left { patch.range.clone() } else { now.ok_or_else(conflict)? };
            let is_in_order = placed.last().map_or(0, |last: &Range<usize>| last.end) <= range.start
                && range.start <= range.end;
            if !is_in_order || document.version.slice(&range).ok().as_ref() != Some(&patch.after) {
                return Err(conflict());
            }
            placed.push(range);
        }
        // From the end, with each marker kept by its distance from there.
        let mut restored = Vec::new();
        for (patch, range) in self.patches.iter().zip(&placed).rev() {
            draft.put(range, &patch.before).map_err(|_| conflict())?;
            let size = draft.version().size();
            restored.extend(
                patch
                    .covered
                    .iter()
                    .map(|(marker, offset)| (marker.clone(), size.saturating_sub(range.start + offset))),
            );
        }
        let size = draft.version().size();
        restored.iter_mut().for_each(|(_, pos)| *pos = size.saturating_sub(*pos));
        let plan = Plan::new(document, draft);
        plan.checked_root().map_err(|_| conflict())?;
        let (edit, report) = plan.commit(&restored)?;
        Ok((Rc::new(edit), report))
    }
}
