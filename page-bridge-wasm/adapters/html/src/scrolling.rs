//! What scrolls a table's rows, and whether it keeps room for rows that are not drawn.

use bridge_engine::grid::{Record, RowWindow};
use bridge_page::dom::geometry::{Mapping, Rect};
use bridge_page::dom::{children, client_rect, html, invoke, matches, select, style, wait};
use bridge_page::js::Js;
use web_sys::Element;

use crate::HtmlTable;
use crate::contents::shown;
use crate::markup::{CELLS, VIRTUAL};
use crate::structure::{Role, Structure, raw_text};

/// How far outside the table its scroller may be.
const WRAPPERS: usize = 3;
/// Room for so many rows may be mere margins, in a kit's own scroller and in any other.
const SLACK_ROWS: (f64, f64) = (0.5, 2.5);

pub struct Scrolling {
    pub scroller: Element,
    pub is_virtual: bool,
    /// Whether room is kept for undrawn rows above those that are drawn, and below them.
    room: (bool, bool),
    /// In the viewport: where the content starts, and how much it is scaled.
    origin: (f64, f64),
}

fn span_of(element: &Element) -> (f64, f64) {
    client_rect(element).map_or((0.0, 0.0), |rect| (rect.top(), rect.bottom()))
}

fn scroll_top(scroller: &Element) -> f64 {
    Js::of(scroller).get("scrollTop").number().unwrap_or(0.0)
}

/// The innermost element that scrolls `row` and nothing but its table.
fn scroller_of(surface: &Element, row: &Element) -> Option<Element> {
    let is_only_content = |own: &Element, outer: &Element| {
        !matches(outer, CELLS)
            && children(outer).all(|other| other == *own || raw_text(&other).trim().is_empty())
    };
    let inside =
        std::iter::successors(row.parent_element(), |own| own.parent_element().filter(|_| own != surface));
    let outside = std::iter::successors(Some(surface.clone()), |own| {
        own.parent_element().filter(|outer| is_only_content(own, outer))
    });
    let scrolls = |own: &Element| {
        own.scroll_height() > own.client_height() + 1
            && ["auto", "scroll", "hidden"].contains(&style(own, "overflow-y").as_str())
    };
    inside.chain(outside.skip(1).take(WRAPPERS)).find(scrolls)
}

impl Scrolling {
    pub fn of(surface: &Element, structure: &Structure) -> Option<Self> {
        let mut body = structure.rows.iter().filter(|row| matches!(row.role, Role::Record | Role::Aside));
        let (count, first) = (structure.with_role(Role::Record).count().max(1), body.next()?);
        let last = body.next_back().unwrap_or(first);
        let scale = Mapping::of(surface).rect(Rect { height: 1.0, ..Default::default() }).height.max(0.01);
        let (start, end) = (span_of(&first.element).0, span_of(&last.element).1);
        let (content, scroller) = match scroller_of(surface, &first.element) {
            Some(own) => {
                let top = span_of(&own).0 + (f64::from(own.client_top()) - scroll_top(&own)) * scale;
                ((top, top + f64::from(own.scroll_height()) * scale), own)
            }
            // A table that the page itself scrolls is as high as all of its rows.
            None => {
                let page = surface.owner_document()?.scrolling_element()?;
                let room = f64::from(html(surface).offset_height()) - (end - start) / scale;
                (span_of(surface), Some(page).filter(|page| room > f64::from(page.client_height()))?)
            }
        };
        let height_of = |role| -> f64 {
            let own = structure.with_role(role).filter(|row| scroller.contains(Some(&row.element)));
            own.map(|row| span_of(&row.element)).map(|(top, bottom)| bottom - top).sum()
        };
        let caption: f64 = select(surface, ":scope > caption")
            .map(|own| span_of(&own))
            .map(|(top, bottom)| bottom - top)
            .sum();
        let row_height = (height_of(Role::Record) / count as f64).max(1.0);
        let (above, below) = (
            start - content.0 - height_of(Role::Header) - caption,
            content.1 - end - height_of(Role::Footer),
        );
        let slack = row_height * if matches(surface, VIRTUAL) { SLACK_ROWS.0 } else { SLACK_ROWS.1 };
        // Once it is at an end, what room is left there can only be a margin.
        let (offset, is_page) = (scroll_top(&scroller), matches(&scroller, "html, body"));
        let is_at_end =
            offset + f64::from(scroller.client_height()) >= f64::from(scroller.scroll_height()) - 1.0;
        let is_room =
            |room: f64, is_there: bool| room > if is_there { slack } else { row_height * SLACK_ROWS.0 };
        Some(Self {
            is_virtual: above.max(0.0) + below.max(0.0) > slack,
            room: (is_room(above, offset < 1.0), is_room(below, is_at_end)),
            origin: (if is_page { -offset } else { content.0 }, scale),
            scroller,
        })
    }

    /// It holds only until the table is scrolled.
    pub fn offset_of(&self, row: &Element) -> f64 {
        (span_of(row).0 - self.origin.0) / self.origin.1
    }
}

impl RowWindow for HtmlTable {
    fn offset(&self) -> f64 {
        self.reading().scrolling().map_or(0.0, |own| scroll_top(&own.scroller))
    }

    fn scroll_to(&self, offset: f64) {
        if let Some(Scrolling { scroller, .. }) = self.reading().scrolling() {
            let place = Js::object([("top", offset.into()), ("behavior", "instant".into())]);
            invoke(scroller, "scrollTo", (place,)).ok();
            // A tab in the background is told of no scroll.
            if wait::is_hidden() {
                let event = Js::global().get("Event").construct(("scroll",));
                event.and_then(|event| invoke(scroller, "dispatchEvent", (event,))).ok();
            }
        }
    }

    fn has_first_row(&self) -> bool {
        self.reading().scrolling().is_none_or(|own| !own.room.0)
    }

    fn has_last_row(&self) -> bool {
        self.reading().scrolling().is_none_or(|own| !own.room.1)
    }

    fn offset_of(&self, record: &Record) -> f64 {
        shown(record).map_or(0.0, |own| own.offset)
    }

    fn are_alike(&self, one: &Record, other: &Record) -> bool {
        shown(one).zip(shown(other)).is_some_and(|(one, other)| one.contents == other.contents)
    }
}
