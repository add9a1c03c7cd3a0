//! An app's control for turning pages: which list it belongs to, what it says, and how it is pressed.

use std::cell::Cell;
use std::rc::Rc;

use vtable_tools::{Code, Result};
use web_sys::Element;

use crate::dom::geometry::{Rect, rect_of};
use crate::dom::{self, ancestors, is_rendered, text_property};
use crate::js::{Js, Listener};
use crate::profile::{Profile, Selectors};

/// What else a pager may belong to.
const LISTS: &str = "table, ul, ol, [role=grid], [role=table], [role=list], [role=treegrid], .ant-list";
/// What starts something else, if it lies between a list and a pager.
const SECTIONS: &str = "h1, h2, h3, h4, h5, h6, [role=heading], article";
const DISABLED: &str = ":disabled, [aria-disabled=true], [class*=-disabled], .disabled";
const PRESSABLE: &str = "a, button, [role=button]";
/// What is called a pager, though no profile tells how to read it.
const CALLED_PAGER: &str = ":is([class*=paginat i], [class*=pager i], [class*=paging i]):not(body, html)";
/// A pager comes after its list, so one that lies below the pager counts as this much further off.
const BELOW_PX: f64 = 60.0;

/// How many elements may lie around a list and not around its pager.
const WRAPPERS: usize = 6;

/// The list whose pager is looked for, and what else is near.
pub struct Surroundings<'a> {
    pub list: &'a Element,
    /// The page's other grids.
    pub others: &'a [Element],
    /// Whether the markup makes a pager the list's own, wherever it is.
    pub is_own: &'a dyn Fn(&Element) -> bool,
    /// Whether another list is known not to have this pager, however near it is.
    pub is_bystander: &'a dyn Fn(&Element, &Pager) -> bool,
}

pub struct Pager {
    pub element: Element,
    /// From 1.
    pub page: Option<usize>,
    /// The last page that is known to exist.
    pub last: usize,
    /// How many rows it says there are.
    pub total: Option<usize>,
    /// It may show only the numbers near the present page.
    pub may_have_more: bool,
    /// Between it and the block that holds the list.
    pub gap_px: f64,
    items: Vec<(usize, Element)>,
    previous: Option<Element>,
    next: Option<Element>,
}

fn text_of(element: &Element) -> String {
    text_property(element, "textContent").unwrap_or_default()
}

/// The whole numbers in a text, with or without marks between their thousands.
fn numbers_in(text: &str) -> Vec<usize> {
    let (mut numbers, mut rest) = (Vec::<usize>::new(), text);
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (between, from) = rest.split_at(start);
        let (digits, after) =
            from.split_at(from.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(from.len()));
        let (number, is_group) =
            (digits.parse().unwrap_or(0), [",", ".", "'", "\u{a0}", "\u{202f}"].contains(&between));
        match numbers.last_mut().filter(|_| is_group && digits.len() == 3) {
            Some(last) => *last = last.saturating_mul(1000).saturating_add(number),
            None => numbers.push(number),
        }
        rest = after;
    }
    numbers
}

/// Whether it is a short line with words such as "Page 2 of 5".
fn tells_page(text: &str) -> bool {
    let is_numbered = |rest: &str| rest.trim_start().starts_with(|letter: char| letter.is_ascii_digit());
    text.split_whitespace().nth(30).is_none() && text.to_lowercase().split("page").skip(1).any(is_numbered)
}

fn gap(one: Rect, other: Rect) -> f64 {
    let across = (one.x - other.right()).max(other.x - one.right()).max(0.0);
    across.hypot((one.y - other.bottom()).max(other.y - one.bottom()).max(0.0))
}

impl Pager {
    /// Those to which nothing is nearer than the list, nearest first.
    pub fn around(near: &Surroundings<'_>, profile: &Profile) -> Vec<Self> {
        let (aria, Some(root)) = (Profile::aria(), dom::root_of(near.list)) else { return Vec::new() };
        let pagers = Selectors::union([&profile.pager, &aria.pager]);
        let read = |element: Element| {
            let is_known = profile.pager.matches(&element);
            let is_wrapper = !is_known && !profile.pager.within(&element).is_empty();
            let pager =
                (!is_wrapper).then(|| Self::read(&element, if is_known { profile } else { &aria }))??;
            let gap_px = gap_to_own(&element, near, &pagers, &|rival| (near.is_bystander)(rival, &pager))?;
            Some(Self { gap_px, ..pager })
        };
        let mut found: Vec<_> = pagers.within(&root).into_iter().filter_map(read).collect();
        found.sort_by(|one, other| one.gap_px.total_cmp(&other.gap_px));
        found
    }

    /// Whether something in the list or this near to it is called a pager, or tells a page's number, and offers another page, but can't be read.
    /// `looks_inside` is false for a grid whose own pager only goes through records that it holds.
    pub fn is_unreadable_near(
        near: &Surroundings<'_>,
        profile: &Profile,
        within_px: f64,
        looks_inside: bool,
    ) -> bool {
        let pagers = Selectors::union([&profile.pager, &Profile::aria().pager]);
        let leads_on = |control: Element| {
            let label = dom::attribute(&control, "aria-label").unwrap_or_default() + &text_of(&control);
            let label = label.trim().to_lowercase();
            let is_arrow =
                ["next", "prev", "›", "‹", "»", "«", "一页"].iter().any(|word| label.contains(word));
            (is_arrow || text_of(&control).trim().parse::<usize>().is_ok_and(|page| page > 1))
                && !ancestors(&control).take(2).any(|own| dom::matches(&own, DISABLED))
                && control
                    .closest("[class*=size i]")
                    .ok()
                    .flatten()
                    .is_none_or(|sizes| sizes.contains(Some(near.list)))
        };
        let is_near = |own: &Element| {
            if near.list.contains(Some(own)) {
                return looks_inside;
            }
            !near.others.iter().any(|other| other.contains(Some(own)) && !other.contains(Some(near.list)))
                && gap_to_own(own, near, &pagers, &|rival| own.contains(Some(rival)))
                    .is_some_and(|gap| gap <= within_px)
        };
        let called = dom::root_of(near.list).into_iter().flat_map(|root| dom::select(&root, CALLED_PAGER));
        let following = ancestors(near.list).take(WRAPPERS).filter_map(|own| own.next_element_sibling());
        called.chain(following.filter(|own| tells_page(&text_of(own)))).any(|own| {
            pagers.closest(&own).is_none()
                && pagers.within(&own).is_empty()
                && is_near(&own)
                && dom::select(&own, PRESSABLE).any(leads_on)
        })
    }

    fn read(element: &Element, profile: &Profile) -> Option<Self> {
        let (aria, number) =
            (Profile::aria(), |element: &Element| text_of(element).trim().parse::<usize>().ok());
        // A page's own profile may name no more than the pager itself.
        let part = |pick: fn(&Profile) -> &Selectors| {
            Some(pick(profile).within(element))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| pick(&aria).within(element))
        };
        let items: Vec<_> =
            part(|own| &own.pager_item).into_iter().filter_map(|item| Some((number(&item)?, item))).collect();
        let arrow = |named: Vec<Element>, words: &[&str]| {
            let says = |control: &Element| {
                words.iter().any(|word| text_of(control).trim().to_lowercase().starts_with(word))
            };
            let arrow = named.into_iter().next().or_else(|| dom::select(element, PRESSABLE).find(says));
            arrow.filter(|arrow| {
                ancestors(arrow).take_while(|outer| outer != element).all(|own| !dom::matches(&own, DISABLED))
            })
        };
        let previous = arrow(part(|own| &own.pager_previous), &["prev", "‹", "<", "上一页"]);
        let next = arrow(part(|own| &own.pager_next), &["next", "›", ">", "下一页"]);
        let typed = || {
            dom::select(element, "input:not([role=combobox])")
                .find_map(|input| dom::field_value(&input).parse().ok())
        };
        let page = part(|own| &own.pager_current)
            .iter()
            .find_map(number)
            .or_else(typed)
            .or(previous.is_none().then_some(1));
        if items.is_empty() && previous.is_none() && next.is_none() {
            return None;
        }
        let shown = items.iter().map(|(number, _)| *number).max().unwrap_or(1);
        let last = shown.max(page.unwrap_or(2) + usize::from(next.is_some()));
        let is_caption = |own: &Element| {
            dom::children(own).next().is_none()
                && own.closest(PRESSABLE).ok().flatten().is_none()
                && number(own).is_none()
        };
        let captions = || {
            dom::select(element, "span, div, p")
                .filter(|own| is_caption(own) && own.closest("[class*=select]").ok().flatten().is_none())
                .collect()
        };
        let captions =
            Some(profile.pager_total.within(element)).filter(|own| !own.is_empty()).unwrap_or_else(captions);
        // "Page 3 of 100" counts pages.
        let counts_pages = |text: &String| {
            text.to_lowercase().contains("page") && !text.contains('-') && !text.contains('–')
        };
        let counts = captions
            .iter()
            .map(text_of)
            .filter(|text| !counts_pages(text))
            .flat_map(|text| numbers_in(&text));
        let total = counts.max().filter(|total| *total > last || last == 1);
        let may_have_more = (next.is_some() || page.is_none())
            && (items.is_empty()
                || !profile.pager_item.within(element).iter().any(|item| !aria.pager_item.matches(item)));
        Some(Self {
            element: element.clone(),
            page,
            last,
            total,
            may_have_more,
            gap_px: 0.0,
            items,
            previous,
            next,
        })
    }

    pub fn has_only_arrows(&self) -> bool {
        self.items.is_empty()
    }

    /// Presses what leads nearest to `page`, and returns the page that it leads to. The focus stays where it is.
    /// `from` is for a pager that does not say which page is shown.
    pub fn step_towards(&self, from: Option<usize>, page: usize) -> Result<Option<usize>> {
        let Some(from) = self.page.or(from) else { return Ok(None) };
        let arrows = [self.previous.clone().zip(from.checked_sub(1)), self.next.clone().zip(Some(from + 1))];
        let arrows = arrows.into_iter().flatten().map(|(arrow, to)| (to, arrow));
        let best = arrows.chain(self.items.iter().cloned()).min_by_key(|(to, _)| to.abs_diff(page));
        let Some((to, control)) = best.filter(|(to, _)| to.abs_diff(page) < from.abs_diff(page)) else {
            return Ok(None);
        };
        let pressed = dom::select(&control, PRESSABLE).next().unwrap_or(control);
        press_without_leaving(&pressed).map(|()| Some(to))
    }
}

/// A link that the app does not take over would load another document, which ends the call and loses the user's page.
fn press_without_leaving(control: &Element) -> Result<()> {
    let is_link = dom::matches(control, "a[href]:not([href^='#'], [href^='javascript:' i])");
    let leaves = is_link || dom::matches(control, "form button:not([type=button])");
    let was_stopped = Rc::new(Cell::new(false));
    let stop = |window: web_sys::Window| {
        let was_stopped = was_stopped.clone();
        Listener::new(&window, if is_link { "click" } else { "submit" }, move |event| {
            was_stopped.set(!event.default_prevented());
            Js::of(event).call("preventDefault", ()).ok();
        })
    };
    let _listener = dom::window_of(control).filter(|_| leaves).map(stop).transpose()?;
    dom::invoke(control, "click", ())?;
    if was_stopped.get() {
        return Err(Code::Unsupported.error(
            "Its pager loads a new document for each page. Turn the pages with ui_interact, and query or export each.",
        ));
    }
    Ok(())
}

/// How far `pager` is from the block around `list`. None if it belongs to something else.
fn gap_to_own(
    pager: &Element,
    near: &Surroundings<'_>,
    pagers: &Selectors,
    is_bystander: &dyn Fn(&Element) -> bool,
) -> Option<f64> {
    let Surroundings { list, others, is_own, .. } = *near;
    if is_own(pager) {
        return Some(0.0);
    }
    let holder = ancestors(pager)
        .find(|outer| outer.contains(Some(list)))
        .filter(|_| is_rendered(pager) == is_rendered(list))?;
    let is_rival = |rival: &Element| {
        pagers.closest(rival).is_none()
            && !rival.contains(Some(list))
            && !list.contains(Some(rival))
            && !rival.contains(Some(pager))
            && is_rendered(rival) == is_rendered(list)
    };
    let rivals = dom::select(&holder, LISTS)
        .chain(others.iter().filter(|other| holder.contains(Some(other))).cloned());
    let (block_of, at) =
        (|inner: &Element| ancestors(inner).take_while(|outer| *outer != holder).last(), rect_of(pager));
    let distance = |element: &Element| {
        let rect = rect_of(element);
        gap(rect, at) + if rect.y >= at.bottom() { BELOW_PX } else { 0.0 }
    };
    // A small list beside the pager is a part of the same bar.
    let is_nearer = |rival: &Element| {
        let is_small =
            is_rendered(rival) && rect_of(rival).y >= at.y && rect_of(rival).bottom() <= at.bottom();
        !is_small && (block_of(rival) == block_of(pager) || distance(rival) < distance(list))
    };
    let is_between = |section: Element| {
        is_rendered(&section)
            && rect_of(&section).y >= rect_of(list).bottom()
            && rect_of(&section).bottom() <= at.y
    };
    let nearer: Vec<_> = rivals.filter(is_rival).filter(is_nearer).collect();
    if !nearer.iter().all(is_bystander) || dom::select(&holder, SECTIONS).any(is_between) {
        return None;
    }
    // What stands by in between, such as a table of totals, counts as a part of the list's block.
    let blocks = [block_of(list)?].into_iter().chain(nearer);
    blocks.map(|block| gap(rect_of(&block), at)).min_by(f64::total_cmp)
}

#[cfg(test)]
mod tests {
    use super::numbers_in;

    #[test]
    fn thousands_are_read_with_any_mark() {
        assert_eq!(numbers_in("1-50 of 5,000"), [1, 50, 5000]);
        assert_eq!(numbers_in("共 1200345 条, 2 页"), [1_200_345, 2]);
        assert_eq!(numbers_in("1.200.345 Zeilen"), [1_200_345]);
    }
}
