//! Whether a grid shows only some of the app's rows, by the pager beside it and by the reply that its rows came from.

use std::collections::HashSet;
use std::rc::Rc;

use bridge_engine::edit::{Contents, contents};
use bridge_engine::grid::Extent;
use bridge_engine::table::{Environment, Table};
use bridge_grid::Class;
use bridge_page::clock::keep_alive;
use bridge_page::pager::{Pager, Surroundings};
use bridge_page::profile::Profile;
use bridge_page::watch::list_reply::ListReply;
use bridge_page::watch::traffic::Traffic;
use bridge_page::{dom, mask};
use web_sys::Element;

use crate::listing::{Bound, Listing};

/// How far from the grid a pager may be if its numbers fit the grid's rows, and if it has none to check.
const FITTING_GAP_PX: f64 = 400.0;
const UNCHECKED_GAP_PX: f64 = 64.0;
/// With fewer rows, a request for that many is too likely to be a coincidence.
const LEAST_PAGE_SIZE: usize = 10;

pub struct Evidence<'a> {
    pub table: &'a Table,
    pub bound: &'a Bound,
    pub listing: &'a Listing,
    pub profile: Rc<Profile>,
    pub traffic: Rc<Traffic>,
}

impl Evidence<'_> {
    /// None if nothing speaks either way.
    pub fn extent(&self) -> Option<Extent> {
        let (reply, rows) = (self.reply(), self.table.top_level_count());
        let replied_total = reply.as_ref().and_then(|reply| reply.total);
        if let Some(pager) = self.pager() {
            let total = pager.total.or(replied_total.filter(|total| *total > rows));
            return Some(if pager.last > 1 { Extent::Part { total } } else { Extent::Whole });
        }
        let is_html = self.bound.class == Class::Html;
        let has_pages = |near: &Surroundings<'_>| {
            Pager::is_unreadable_near(near, &self.profile, UNCHECKED_GAP_PX, is_html)
        };
        let may_be_a_page =
            is_html || (self.bound.class == Class::Grid && self.table.arrangement().paging.is_none());
        if may_be_a_page && self.in_surroundings(has_pages) {
            return Some(Extent::Part { total: replied_total.filter(|total| *total > rows) });
        }
        match (reply, replied_total) {
            (Some(reply), Some(total)) if total > reply.count.max(rows) => {
                Some(Extent::Part { total: Some(total) })
            }
            (Some(reply), None) if reply.has_more || (reply.has_earlier && rows <= reply.count + 1) => {
                Some(Extent::Part { total: None })
            }
            (Some(_), Some(_)) => Some(Extent::Whole),
            (Some(_), None) => None,
            (None, _) => {
                let was_asked_for =
                    rows >= LEAST_PAGE_SIZE && self.traffic.unseen_page_sizes().contains(&rows);
                was_asked_for.then_some(Extent::Part { total: None })
            }
        }
    }

    /// The app's pager for these rows, and not one that pages the grid's own records.
    pub fn pager(&self) -> Option<Pager> {
        let pagers = self.in_surroundings(|near| Pager::around(near, &self.profile));
        pagers.into_iter().find(|pager| {
            self.bound.grid.has_pager(&pager.element) || (self.fits(pager) && !self.is_anothers(pager))
        })
    }

    fn others(&self) -> impl Iterator<Item = &Bound> {
        self.listing.grids.iter().filter(|other| other.grid.surface() != self.bound.grid.surface())
    }

    fn in_surroundings<T>(&self, look: impl FnOnce(&Surroundings<'_>) -> T) -> T {
        let others: Vec<_> = self.others().map(|other| other.grid.surface().clone()).collect();
        look(&Surroundings {
            list: self.bound.grid.surface(),
            others: &others,
            is_own: &|pager| self.bound.grid.has_pager(pager),
            is_bystander: &|rival, pager| self.is_bystander(rival, pager),
        })
    }

    /// Whether `rival` is an HTML table, such as one of totals, that the numbers show not to have the pager.
    fn is_bystander(&self, rival: &Element, pager: &Pager) -> bool {
        let is_it = |other: &&Bound| other.class == Class::Html && other.grid.surface().contains(Some(rival));
        let rows = match self.others().find(is_it) {
            Some(other) if other.grid.has_pager(&pager.element) => return false,
            Some(other) => match self.open(other) {
                Some(table) if table.records.extent == Extent::Whole => table.top_level_count(),
                _ => return false,
            },
            // One that is not listed only lays something out.
            None if dom::matches(rival, "table") => 0,
            None => return false,
        };
        let own_rows = self.table.top_level_count();
        let reply = self.reply().filter(|_| rows != own_rows);
        // Only a last page is that short.
        let is_too_short =
            rows < LEAST_PAGE_SIZE / 2 && own_rows >= LEAST_PAGE_SIZE && pager.page != Some(pager.last);
        is_too_short
            || match pager.total {
                Some(total) => {
                    !is_page_of(rows, total, pager) || reply.is_some_and(|own| own.total == Some(total))
                }
                None => {
                    reply.is_some_and(|own| own.has_more || own.total.is_some_and(|total| total > own.count))
                }
            }
    }

    /// By its markup, or for an HTML table, because a library's grid has it or this table lies in a row of its list.
    fn is_anothers(&self, pager: &Pager) -> bool {
        let has_it = |other: &Bound| {
            let theirs = |table: Table| {
                let (profile, traffic) = (self.profile.clone(), self.traffic.clone());
                Evidence { table: &table, bound: other, listing: self.listing, profile, traffic }.pager()
            };
            let around = other.grid.surface();
            (around.contains(Some(self.bound.grid.surface())) && !around.contains(Some(&pager.element)))
                || (other.class != Class::Html
                    && self.open(other).and_then(theirs).is_some_and(|own| own.element == pager.element))
        };
        self.others().any(|other| {
            other.grid.has_pager(&pager.element) || (self.bound.class == Class::Html && has_it(other))
        })
    }

    fn open(&self, other: &Bound) -> Option<Table> {
        Table::open_columns(&other.name, &other.data(), &Environment::new(mask::of_page(), keep_alive)).ok()
    }

    fn fits(&self, pager: &Pager) -> bool {
        let (rows, own) = (self.table.top_level_count(), self.table.grid.arrangement().paging);
        if own.is_some_and(|own| {
            own.pages > 1
                && (own.pages == pager.last || pager.may_have_more)
                && pager.total.is_none_or(|total| total <= rows)
        }) {
            return false;
        }
        match pager.total {
            Some(total) if total <= rows && pager.last > 1 => false,
            // How many rows its page has can't be seen.
            Some(_) if self.bound.class == Class::Html && self.table.records.extent != Extent::Whole => {
                pager.gap_px <= UNCHECKED_GAP_PX
            }
            Some(total) => pager.gap_px <= FITTING_GAP_PX && (rows == 0 || is_page_of(rows, total, pager)),
            None => pager.gap_px <= UNCHECKED_GAP_PX,
        }
    }

    /// The latest one that begins as the grid's rows do, or ends so.
    pub fn reply(&self) -> Option<Rc<ListReply>> {
        let lists = Some(self.traffic.lists()).filter(|lists| !lists.is_empty())?;
        let records = &self.table.records;
        let last = (0..records.rows()).rev().find(|row| records.parent(*row).is_none())?;
        let ends = [0, last].map(|row| contents(self.table, &records.get(row)).unwrap_or_default());
        let id = self.table.id_field().map(|field| &field.name);
        let is_from = |list: &ListReply, record: &Contents, replied: &HashSet<String>| {
            let is_most = |count: usize| 2 * count > record.len();
            let same = || record.iter().filter(|(_, value)| replied.contains(&value.to_text()));
            // Edits change a record's values, but not its id or which fields it has.
            is_most(same().count())
                || (same().any(|(name, _)| Some(name) == id)
                    && is_most(record.iter().filter(|(name, _)| list.has_field(name)).count()))
        };
        let own = lists
            .iter()
            .find(|list| ends.iter().zip(&list.ends).any(|(own, end)| is_from(list, own, end)))?;
        // Of an endless list, the latest part tells whether more follow.
        let is_endless = self.table.top_level_count() > own.count + 1;
        Some(lists.iter().find(|list| is_endless && list.is_like(own)).unwrap_or(own).clone())
    }
}

/// Whether the pager's present page could have about so many rows. The app may have added or removed one since.
fn is_page_of(rows: usize, total: usize, pager: &Pager) -> bool {
    let sizes = match pager.last {
        1 => return rows.abs_diff(total) <= 1,
        _ if pager.page.is_none() => return true,
        last if pager.may_have_more => 1..=(total - 1) / (last - 1),
        last => total.div_ceil(last)..=(total - 1) / (last - 1),
    };
    let on_page =
        |size: usize| if pager.page == Some(pager.last) { total - size * (pager.last - 1) } else { size };
    sizes.into_iter().any(|size| rows.abs_diff(on_page(size)) <= 1)
}
