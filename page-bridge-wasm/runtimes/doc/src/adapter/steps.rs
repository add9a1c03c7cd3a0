//! What a transaction's steps did to positions.

use bridge_page::js::Js;

use super::{Version, diff};
use crate::positions::{Effect, Splice};

pub struct Transaction {
    pub before: Version,
    pub after: Version,
    pub splices: Vec<Splice>,
}

impl Transaction {
    /// Those of a `transaction` event that changed the document.
    pub(super) fn all_of(event: &Js) -> Vec<Self> {
        let (own, appended) = (event.get("transaction"), event.get("appendedTransactions"));
        let all = [own.clone()].into_iter().chain(appended.items());
        let mut all: Vec<_> =
            all.filter(|one| one.get("docChanged").is_truthy()).map(|one| Self::read(&one)).collect();
        // tiptap 2 does not say what plugins have appended, nor that one has filtered the transaction out.
        let (before, after) = (Version(own.get("doc")), Version(event.get("editor.state.doc")));
        if !appended.is_array() && before.0 != after.0 {
            if after.0 == own.get("before") {
                return Vec::new();
            }
            all.push(Self { splices: diff::between(&before, &after), before, after });
        }
        all
    }

    fn read(transaction: &Js) -> Self {
        let (before, after) = (Version(transaction.get("before")), Version(transaction.get("doc")));
        Self { before, after, splices: splices(transaction) }
    }
}

pub(super) fn splices(transaction: &Js) -> Vec<Splice> {
    let steps = transaction.get("steps").items().zip(transaction.get("docs").items());
    let maps = transaction.get("mapping.maps").items();
    steps.zip(maps).flat_map(|((step, doc), map)| of_step(&step, &doc, &map)).collect()
}

/// The last first, so that each has the positions that it meets.
fn of_step(step: &Js, doc: &Js, map: &Js) -> Vec<Splice> {
    let numbers: Vec<_> = map.get("ranges").items().filter_map(|number| number.index()).collect();
    let number = |path| step.get(path).index();
    if numbers.is_empty() {
        // A mark or an attribute.
        let range = number("from").zip(number("to")).or(number("pos").map(|pos| (pos, pos + 1)));
        let restyle = |(at, to): (usize, usize)| {
            let size = to.saturating_sub(at);
            Splice { at, removed: size, added: size, effect: Effect::Restyles }
        };
        return range.map(restyle).into_iter().collect();
    }
    let swaps_tags = number("gapFrom").is_some() || number("slice.openStart") != number("slice.openEnd");
    let splice = |&[at, removed, added]: &[usize; 3]| {
        let effect = match (removed, added) {
            (1, 1) if swaps_tags => Effect::Restyles,
            (0, _) => Effect::Moves { lead: split_starts(step, doc, at) },
            _ if at == 0 && Some(removed) == doc.get("content.size").index() => Effect::ReplacesAll,
            _ => Effect::Moves { lead: 0 },
        };
        Splice { at, removed, added, effect }
    };
    numbers
        .as_chunks()
        .0
        .iter()
        .rev()
        .map(splice)
        .filter(|splice| splice.removed + splice.added > 0)
        .collect()
}

/// How many nodes the step splits at their very start, as Enter does before a paragraph's first letter.
fn split_starts(step: &Js, doc: &Js, at: usize) -> usize {
    let depth = |path| step.get(path).index().unwrap_or(0);
    let open = depth("slice.openStart").min(depth("slice.openEnd"));
    let Some(place) = (open > 0).then(|| doc.call("resolve", (at,)).ok()).flatten() else { return 0 };
    let starts_here = |up: &usize| {
        place
            .call("start", (place.get("depth").number().map(|depth| depth - *up as f64),))
            .ok()
            .and_then(|start| start.index())
            == at.checked_sub(*up)
    };
    if place.get("parent.content.size").is_truthy() { (0..open).take_while(starts_here).count() } else { 0 }
}
