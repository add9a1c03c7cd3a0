//! Why tabs left and why pages were refused, kept so that an error can name its cause. No I/O.

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use vtable_tools::TabId;
use vtable_tools::wire::{Departure, Refusal};

use crate::origin::Origin;

const KEPT_DEPARTURES: usize = 64;
const KEPT_REJECTIONS: usize = 3;
/// A refused page that is still open keeps trying, so an older refusal is no longer the cause of anything.
const REJECTION_MATTERS_FOR: Duration = Duration::from_secs(10 * 60);
/// For this long, the pages of an earlier hub may still be on their way back.
const NEW_HUB_FOR: Duration = Duration::from_secs(30);
const WAYS_TO_GET_A_TAB: &str = "\
To get a tab, call browser_open with the page's address; that browser is not signed in. For a page in their own browser, \
the user can load the extension that `vtable-hub extension` sets up and press its button there, or use the bookmarklet or \
the script tag that `vtable-hub snippet` prints.";

/// How a tab's link ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The page said why.
    Left(Departure),
    /// The link broke, and the page gave no reason.
    Lost,
    /// The page sent something that the hub could not read.
    Malformed,
    /// Its process in the hub's own browser died, or that browser did.
    Crashed,
    /// The user removed its origin from those allowed.
    Disallowed,
}

impl Ending {
    pub const TRAPPED: Self = Self::Left(Departure::Trapped);

    pub fn next_step(self) -> &'static str {
        match self {
            Self::Left(Departure::Unloaded) => "A page that is loaded again has a new tab id.",
            Self::Left(Departure::Frozen) => "It comes back when the user switches to it.",
            Self::Left(Departure::Detached) => "The page has to attach again.",
            Self::Left(Departure::Trapped) => {
                "It comes back in a moment, with an empty page_history; if it does not, reload the page."
            }
            Self::Left(Departure::Revoked) => "Only the user can allow its site again.",
            Self::Crashed => "browser_open loads the page again.",
            Self::Disallowed => "Only the user can allow it again.",
            Self::Lost | Self::Malformed => "If it is still open, it reconnects by itself.",
        }
    }
}

/// Follows "Tab X".
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Left(Departure::Unloaded) => "was closed, reloaded or navigated away",
            Self::Left(Departure::Frozen) => "was frozen by the browser",
            Self::Left(Departure::Detached) => "detached its bridge",
            Self::Left(Departure::Trapped) => "had a fault in its bridge",
            Self::Left(Departure::Revoked) => "was turned off by the user in the browser extension",
            Self::Crashed => "crashed, or its browser did",
            Self::Disallowed => "was disconnected, since its site is no longer allowed,",
            Self::Lost => "lost its connection",
            Self::Malformed => "was cut off for a malformed or oversized message",
        })
    }
}

/// Why a page did not become a tab.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// It has no http or https origin.
    NoOrigin,
    /// Its origin is not allowed.
    Origin(Origin),
    /// Its hello was refused.
    Hello(Origin, Refusal),
    /// A browser extension did not show its token.
    Unpaired,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoOrigin => f.write_str(
                "A page with no web origin, such as a file, was refused; serve it with `vtable-hub --static DIR`",
            ),
            Self::Origin(origin) => write!(
                f,
                "A page from {origin} was refused for its origin; if the user trusts that site, they can run \
                 `vtable-hub allow {origin}`"
            ),
            Self::Unpaired => f.write_str(
                "A browser extension that is not paired with this hub was refused; `vtable-hub extension` pairs it",
            ),
            Self::Hello(origin, refusal) => write!(f, "A page from {origin} was refused: {}", refusal.reason()),
        }
    }
}

/// The latest departures and refusals, newest first.
pub struct DisconnectLog {
    hub_started: Instant,
    departures: VecDeque<(TabId, Ending, Instant)>,
    rejections: VecDeque<(Rejection, Instant)>,
}

impl DisconnectLog {
    pub fn new(hub_started: Instant) -> Self {
        Self { hub_started, departures: VecDeque::new(), rejections: VecDeque::new() }
    }

    pub fn departed(&mut self, tab: TabId, ending: Ending, now: Instant) {
        self.departures.truncate(KEPT_DEPARTURES - 1);
        self.departures.push_front((tab, ending, now));
    }

    /// Returns whether this is a new refusal, and not a page trying again.
    pub fn rejected(&mut self, rejection: Rejection, now: Instant) -> bool {
        let repeated = self.rejections.iter().position(|(earlier, _)| *earlier == rejection);
        self.rejections.remove(repeated.unwrap_or(KEPT_REJECTIONS - 1));
        self.rejections.push_front((rejection, now));
        repeated.is_none()
    }

    pub fn forget(&mut self, rejection: &Rejection) {
        self.rejections.retain(|(earlier, _)| earlier != rejection);
    }

    /// Why `tab` is not connected.
    pub fn why_gone(&self, tab: &TabId, now: Instant) -> String {
        match self.departures.iter().find(|(departed, ..)| departed == tab) {
            Some((_, ending, at)) => format!("Tab {tab} {ending} {}. {}", ago(*at, now), ending.next_step()),
            None => format!("Tab {tab} is not connected, and this hub has no record of it."),
        }
    }

    pub fn last_ending_of(&self, tab: &TabId) -> Option<Ending> {
        self.departures.iter().find(|(departed, ..)| departed == tab).map(|(_, ending, _)| *ending)
    }

    /// The recent refusals, a sentence each.
    pub fn rejections(&self, now: Instant) -> impl Iterator<Item = String> {
        let recent = self.rejections.iter().filter(move |(_, at)| now - *at < REJECTION_MATTERS_FOR);
        recent.map(move |(rejection, at)| format!("{rejection} ({}).", ago(*at, now)))
    }

    /// Why there is no tab at all.
    pub fn why_no_tab(&self, now: Instant) -> String {
        let mut sentences = vec!["No page is connected.".to_owned()];
        sentences.extend(self.rejections(now));
        sentences.extend(self.departures.front().map(|(tab, ..)| self.why_gone(tab, now)));
        if self.departures.is_empty() && now - self.hub_started < NEW_HUB_FOR {
            sentences.push(
                "The hub has only just started; a page that was attached before returns by itself.".into(),
            );
        }
        sentences.push(WAYS_TO_GET_A_TAB.into());
        sentences.join(" ")
    }
}

fn ago(then: Instant, now: Instant) -> String {
    match (now - then).as_secs() {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds => format!("{} h ago", seconds / 3600),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_site(number: usize) -> Rejection {
        Rejection::Origin(format!("https://site{number}.test").parse().unwrap())
    }

    #[test]
    fn a_page_that_keeps_trying_does_not_crowd_out_other_causes() {
        let (mut disconnects, now) = (DisconnectLog::new(Instant::now()), Instant::now());
        let is_new = [0, 1, 1, 1, 1].map(|site| disconnects.rejected(from_site(site), now));
        assert_eq!(is_new, [true, true, false, false, false]);
        assert!(disconnects.why_no_tab(now).contains("site0"));
    }

    #[test]
    fn only_a_new_hub_expects_pages_to_return() {
        let now = Instant::now();
        let expects = |later| DisconnectLog::new(now).why_no_tab(now + later).contains("returns by itself");
        assert_eq!([Duration::ZERO, NEW_HUB_FOR].map(expects), [true, false]);
    }

    #[test]
    fn refusals_are_few_and_expire() {
        let (mut disconnects, now) = (DisconnectLog::new(Instant::now()), Instant::now());
        for site in 0..100 {
            disconnects.rejected(from_site(site), now);
        }
        assert_eq!(disconnects.rejections(now).count(), KEPT_REJECTIONS);
        assert_eq!(disconnects.rejections(now + REJECTION_MATTERS_FOR).count(), 0);
    }

    #[test]
    fn the_latest_departure_says_why_a_tab_is_gone() {
        let (mut disconnects, now) = (DisconnectLog::new(Instant::now()), Instant::now());
        let tab = TabId::try_from("a".to_owned()).unwrap();
        disconnects.departed(tab.clone(), Ending::Lost, now);
        disconnects.departed(tab.clone(), Ending::Left(Departure::Frozen), now);
        let cause = disconnects.why_gone(&tab, now + Duration::from_secs(300));
        assert!(cause.starts_with("Tab a was frozen by the browser 5 min ago."), "{cause}");
    }
}
