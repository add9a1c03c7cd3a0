//! An app's control for turning pages: which list it belongs to, what it says, and how it is pressed.

use vtable_tools::Result;
use web_sys::Element;

use crate::dom::geometry::{Rect, rect_of};
use crate::dom::{self, ancestors, is_rendered, text_property};
use crate::profile::{Profile, Selectors};

/// What else a pager may belong to.
const LISTS: &str = "table, ul, ol, [role=grid], [role=table], [role=list], [role=treegrid], .ant-list";
/// What starts something else, if it lies between a list and a pager.
const SECTIONS: &str = "h1, h2, h3, h4, h5, h6, [role=heading], article";
const DISABLED: &str = ":disabled, [aria-disabled=true], [class*=-disabled], .disabled";
const PRESSABLE: &str = "a, button, [role=button]";
/// A pager comes after its list, so one that lies below the pager counts as this much further off.
const BELOW_PX: f64 = 60.0;

pub struct Pager {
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

fn gap(one: Rect, other: Rect) -> f64 {
    let across = (one.x - other.right()).max(other.x - one.right()).max(0.0);
    across.hypot((one.y - other.bottom()).max(other.y - one.bottom()).max(0.0))
}

impl Pager {
    /// Those to which nothing is nearer than `list`, nearest first. `others` are the page's other grids.
    pub fn around(list: &Element, others: &[Element], profile: &Profile) -> Vec<Self> {
        let (aria, Some(root)) = (Profile::aria(), dom::root_of(list)) else { return Vec::new() };
        let pagers = Selectors::union([&profile.pager, &aria.pager]);
        let read = |element: Element| {
            let is_known = profile.pager.matches(&element);
            let is_wrapper = !is_known && !profile.pager.within(&element).is_empty();
            let gap_px = (!is_wrapper).then(|| gap_to_own(&element, list, others, &pagers))??;
            Self::read(&element, if is_known { profile } else { &aria }, gap_px)
        };
        let mut found: Vec<_> = pagers.within(&root).into_iter().filter_map(read).collect();
        found.sort_by(|one, other| one.gap_px.total_cmp(&other.gap_px));
        found
    }

    fn read(element: &Element, profile: &Profile, gap_px: f64) -> Option<Self> {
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
        Some(Self { page, last, total, may_have_more, gap_px, items, previous, next })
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
        dom::invoke(&pressed, "click", ()).map(|_| Some(to))
    }
}

/// How far `pager` is from the block around `list`. None if it belongs to something else.
fn gap_to_own(pager: &Element, list: &Element, others: &[Element], pagers: &Selectors) -> Option<f64> {
    let holder = ancestors(pager)
        .find(|outer| outer.contains(Some(list)))
        .filter(|_| is_rendered(pager) == is_rendered(list))?;
    let is_rival = |rival: &Element| {
        pagers.closest(rival).is_none()
            && !rival.contains(Some(list))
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
    let is_nearer = |rival: Element| {
        let is_small =
            is_rendered(&rival) && rect_of(&rival).y >= at.y && rect_of(&rival).bottom() <= at.bottom();
        !is_small && (block_of(&rival) == block_of(pager) || distance(&rival) < distance(list))
    };
    let is_between = |section: Element| {
        is_rendered(&section)
            && rect_of(&section).y >= rect_of(list).bottom()
            && rect_of(&section).bottom() <= at.y
    };
    let is_anothers =
        rivals.filter(is_rival).any(is_nearer) || dom::select(&holder, SECTIONS).any(is_between);
    block_of(list).filter(|_| !is_anothers).map(|block| gap(rect_of(&block), at))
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
