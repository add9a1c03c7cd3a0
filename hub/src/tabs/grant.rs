//! What the browser extension vouches for about a tab. It has that from the browser and the user, never from the page,
//! so it overrides what the page says of itself. No I/O.

use std::collections::VecDeque;

use serde::Deserialize;
use vtable_tools::wire::{Mode, PageInfo, Refusal};
use vtable_tools::{Code, Result, TabId, Tool};

use crate::limits::MAX_TABS;
use crate::origin::Origin;

const KEPT_OWNERS: usize = 8 * MAX_TABS;

#[derive(Clone, Debug, Deserialize)]
pub struct Grant {
    pub origin: Origin,
    /// What the user has chosen for the site.
    pub mode: Mode,
    /// The browser's name for this load of the page or frame.
    pub document: String,
    /// The same for a page and the frames in it.
    pub browser_tab: String,
    pub is_frame: bool,
}

impl Grant {
    /// A page may make its mode stricter, and name any address of its own origin.
    pub fn correct(&self, page: PageInfo) -> PageInfo {
        let is_own = Origin::of_url(&page.url).as_ref() == Some(&self.origin);
        let url = if is_own { page.url } else { self.origin.to_string() };
        PageInfo { url, mode: page.mode.max(self.mode), ..page }
    }

    pub fn permit(&self, tool: &Tool) -> Result<()> {
        if self.mode == Mode::Read && tool.is_writing() {
            return Err(Code::Denied.error(format!(
                "{} is a writing tool, and the user lets agents only read {}. Nothing was changed. Only they can \
                 change that, with the browser extension's button.",
                tool.name, self.origin
            )));
        }
        Ok(())
    }

    pub fn is_page_of(&self, frame: &Self) -> bool {
        !self.is_frame && frame.is_frame && self.browser_tab == frame.browser_tab
    }
}

/// The document that each recent tab id belongs to, so that no other page can take an id while its tab is away.
#[derive(Default)]
pub struct Owners(VecDeque<(TabId, String)>);

impl Owners {
    pub fn claim(&mut self, id: &TabId, grant: &Grant) -> std::result::Result<(), Refusal> {
        if self.0.iter().any(|(known, document)| known == id && *document != grant.document) {
            return Err(Refusal::TabTaken);
        }
        // A document has one id, so no page can push out those of others.
        self.0.retain(|(_, document)| *document != grant.document);
        self.0.truncate(KEPT_OWNERS - 1);
        self.0.push_front((id.clone(), grant.document.clone()));
        Ok(())
    }
}
