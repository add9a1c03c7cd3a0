//! Splices between two versions, for changes whose steps can't be had.

use bridge_page::js::Js;

use super::part::is_equal;
use super::{NodeSet, Version};
use crate::positions::{Effect, Splice};

/// In the order in which they lead from `old` to `new`.
pub fn between(old: &Version, new: &Version) -> Vec<Splice> {
    let mut splices = Vec::new();
    of_content(&old.0, &new.0, 0, &mut splices);
    splices
}

fn size(node: &Js) -> usize {
    node.get("nodeSize").index().unwrap_or(0)
}

fn moves(at: usize, removed: usize, added: usize) -> Splice {
    Splice { at, removed, added, effect: Effect::Moves { lead: 0 } }
}

/// A node that a change leaves alone stays the same object, which tells how the others line up.
fn of_content(old: &Js, new: &Js, mut at: usize, splices: &mut Vec<Splice>) {
    if old.get("inlineContent").is_truthy() {
        return splices.extend(of_line(old, new, at));
    }
    let [old, new] = [old, new].map(|parent| parent.get("content.content"));
    let (in_old, in_new) = (NodeSet::of_list(&old), NodeSet::of_list(&new));
    let (mut olds, mut news) = (old.items().peekable(), new.items().peekable());
    loop {
        let (is_taken, is_given) = match (olds.peek(), news.peek()) {
            (None, None) => return,
            (Some(one), Some(other)) if one != other && in_new.holds(one) != in_old.holds(other) => {
                (in_old.holds(other), in_new.holds(one))
            }
            _ => (true, true),
        };
        let (one, other) = (olds.next_if(|_| is_taken), news.next_if(|_| is_given));
        match (&one, &other) {
            (Some(one), Some(other)) if one == other => {}
            (Some(one), Some(other)) if one.get("type") == other.get("type") => {
                if !one.call("sameMarkup", (other,)).is_ok_and(|is| is.is_truthy()) {
                    splices.push(Splice { at, removed: 1, added: 1, effect: Effect::Restyles });
                }
                of_content(one, other, at + 1, splices);
            }
            _ => splices.push(moves(at, one.as_ref().map_or(0, size), other.as_ref().map_or(0, size))),
        }
        at += other.as_ref().map_or(0, size);
    }
}

fn of_line(old: &Js, new: &Js, start: usize) -> Option<Splice> {
    let (one, other) = (old.get("content"), new.get("content"));
    if is_equal(&one, &other) {
        return None;
    }
    let from = one.call("findDiffStart", (&other,)).ok()?.index()?;
    let ends = one.call("findDiffEnd", (&other,)).ok()?;
    let (old_end, new_end) = (ends.get("a").index()?, ends.get("b").index()?);
    // Where letters repeat, the common start and the common end overlap.
    let overlap = from.saturating_sub(old_end.min(new_end));
    let splice = moves(start + from, old_end + overlap - from, new_end + overlap - from);
    let is_restyled = old_end == new_end && old.get("textContent") == new.get("textContent");
    Some(if is_restyled { Splice { effect: Effect::Restyles, ..splice } } else { splice })
}
