//! What differs between two versions of a document, in nodes.

use std::ops::Range;

use bridge_engine::history::What;
use bridge_engine::value::Value;
use bridge_page::clock::keep_alive;

use super::adapter::Part;
use super::positions::Region;
use super::text::{Line, plain};
use super::xml::Writer;

/// Positions on either side of a change in a block.
const CONTEXT: usize = 30;

pub struct Described<'a> {
    /// The node as it now is, or as it was if it has been removed.
    pub part: &'a Part,
    pub what: What,
}

pub fn describe<'a>(before: &'a Part, after: &'a Part, regions: &[Region]) -> Vec<Described<'a>> {
    let mut all = Vec::new();
    for region in regions {
        keep_alive();
        let (old, new) = (before.around(&region.before), after.around(&region.after));
        if old.kind.holds_text && new.kind.holds_text {
            let wider = |range: &Range<usize>| range.start.saturating_sub(CONTEXT)..range.end + CONTEXT;
            all.push(Described {
                part: new,
                what: changed((old, wider(&region.before)), (new, wider(&region.after))),
            });
            continue;
        }
        let (old, new) = (starting_in(old, &region.before), starting_in(new, &region.after));
        if old.len() == new.len() {
            let pairs = old
                .into_iter()
                .zip(new)
                // An import replaces even the blocks that stay the same, which UniqueID then gives new ids.
                .filter(|(old, new)| !old.is_like(new))
                .map(|(old, new)| (changed((old, old.inner.clone()), (new, new.inner.clone())), new));
            all.extend(pairs.map(|(what, part)| Described { part, what }));
            continue;
        }
        all.extend(
            old.into_iter().map(|part| Described {
                part,
                what: What::Deleted { deleted: 1, before: Some(content(part)) },
            }),
        );
        all.extend(new.into_iter().map(|part| Described {
            part,
            what: What::Inserted { inserted: 1, after: Some(content(part)) },
        }));
    }
    all
}

/// The outermost nodes that start in `range`.
fn starting_in<'a>(parent: &'a Part, range: &Range<usize>) -> Vec<&'a Part> {
    let meeting =
        parent.children.iter().filter(|child| child.outer.start < range.end && range.start < child.outer.end);
    let starts = meeting.filter(|child| !child.is_text());
    starts
        .flat_map(
            |child| if range.contains(&child.outer.start) { vec![child] } else { starting_in(child, range) },
        )
        .collect()
}

fn tag(part: &Part) -> String {
    Writer::new(0..0, None).tag(part)
}

fn content(part: &Part) -> Value {
    Value::Text(Some(plain(part)).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| tag(part))).brief()
}

/// By the first way of looking that shows a difference.
fn changed(old: (&Part, Range<usize>), new: (&Part, Range<usize>)) -> What {
    let look = |field, (part, range): &(&Part, Range<usize>)| match field {
        "text" => {
            Line::all_in(part).map(|line| line.text(&line.between(range))).collect::<Vec<_>>().join("\n")
        }
        "node" => tag(part),
        _ => Writer::new(range.clone(), None).finish(&part.children, true),
    };
    let field =
        ["text", "node"].into_iter().find(|field| look(field, &old) != look(field, &new)).unwrap_or("format");
    let [before, after] = [old, new].map(|side| Value::Text(look(field, &side)).brief());
    What::Changed { field: Some(field.into()), before, after, displayed: Default::default() }
}
