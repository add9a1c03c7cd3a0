//! One thing that a tool does to the page as a person would, and what the page does in answer.

use std::cmp::Reverse;
use std::ops::Not;
use std::rc::Rc;

use bridge_engine::reply::{Json, Reply};
use serde::Serialize;
use vtable_tools::{Result, clip};

use crate::call::CallContext;
use crate::dom::wait;
use crate::input::Input;
use crate::profile::Profile;
use crate::user_focus::BorrowedFocus;
pub use crate::watch::content::Overlay;
use crate::watch::overlay::OpenOverlay;
use crate::watch::{Observation, Watch};

/// How long an overlay's text is once a result has to shrink, and once it has to drop overlays too.
const SHORT_CHARS: usize = 160;
const SHORTEST_CHARS: usize = 60;

/// Watches the page from before the first input until [`Action::finish`] or drop.
pub struct Action {
    pub input: Input,
    /// Dropped before the observation, which answers any dialog that the app raises on blur.
    focus: BorrowedFocus,
    observation: Observation,
    watch: Rc<Watch>,
}

/// The keys that every action's result has.
#[derive(Clone, Default, Serialize)]
pub struct Effects {
    pub trusted: bool,
    pub overlays: Vec<Overlay>,
    /// How many overlays there was no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    overlays_left_out: Option<usize>,
    #[serde(flatten)]
    unsettled: Option<Unsettled>,
    /// The app's animation frames do not run, so part of its answer may be yet to come.
    #[serde(skip_serializing_if = "Not::not")]
    tab_hidden: bool,
}

#[derive(Clone, Serialize)]
struct Unsettled {
    settled: bool,
    pending: String,
}

impl Action {
    pub fn begin(watch: &Rc<Watch>, call: &CallContext, accept_dialog: bool) -> Result<Self> {
        watch.grids.clear_page()?;
        Ok(Self {
            input: Input::new(call.host.clone()),
            focus: BorrowedFocus::for_action(watch)?,
            observation: watch.observe(accept_dialog)?,
            watch: watch.clone(),
        })
    }

    /// Returns as soon as the page has stopped changing.
    pub async fn settle(&self) {
        self.observation.settle().await;
    }

    /// The overlays and native dialogs that have appeared so far.
    pub fn overlays(&self) -> Vec<Overlay> {
        self.observation.overlays()
    }

    pub fn profile(&self) -> Rc<Profile> {
        self.watch.profile()
    }

    pub fn open_overlays(&self) -> Vec<OpenOverlay> {
        self.watch.open_overlays()
    }

    /// Settles first, and gives the user their focus back.
    pub async fn finish(self) -> Effects {
        self.settle().await;
        if self.focus.give_back() {
            self.settle().await;
        }
        self.effects()
    }

    /// For a caller that has waited in its own way.
    pub fn effects(self) -> Effects {
        self.watch.grids.close_masked_editors();
        let unsettled =
            |pending: String| Unsettled { settled: false, pending: clip(&pending, 100).into_owned() };
        Effects {
            trusted: self.input.is_trusted(),
            overlays: self.overlays(),
            overlays_left_out: None,
            unsettled: self.observation.pending().map(unsettled),
            tab_hidden: wait::is_hidden(),
        }
    }
}

impl Effects {
    /// For a result that says in its own keys whether the app has settled.
    pub fn without_pending(self) -> Self {
        Self { unsettled: None, ..self }
    }

    /// An action's result: its `own` keys, and as much of the effects as fits. The action has run, so this is
    /// never `too_large`; if even its own keys do not fit, they give way to `truncated`.
    pub fn reply(&self, reply: &Reply, own: &impl Serialize) -> Result<Json> {
        #[derive(Serialize)]
        struct Truncated {
            truncated: bool,
        }
        self.fit(reply, own).or_else(|_| self.fit(reply, &Truncated { truncated: true }))
    }

    fn fit<T: Serialize>(&self, reply: &Reply, own: &T) -> Result<Json> {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            own: &'a T,
            #[serde(flatten)]
            effects: Effects,
        }
        let all = self.overlays.len();
        reply.sample(all + 2, |size| {
            let effects = match size.checked_sub(all) {
                Some(2..) => self.clone(),
                Some(1) => self.shrunk(all, SHORT_CHARS),
                _ => self.shrunk(size, SHORTEST_CHARS),
            };
            Both { own, effects }
        })
    }

    /// Keeps what asks something of the user before what only tells, and the later before the earlier.
    fn shrunk(&self, count: usize, chars: usize) -> Self {
        let mut kept: Vec<_> = self.overlays.iter().enumerate().collect();
        kept.sort_by_cached_key(|(position, overlay)| (overlay.kind.is_transient(), Reverse(*position)));
        kept.truncate(count);
        kept.sort_by_key(|(position, _)| *position);
        Self {
            overlays: kept.iter().map(|(_, overlay)| overlay.shortened(chars)).collect(),
            overlays_left_out: Some(self.overlays.len() - kept.len()).filter(|count| *count > 0),
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::watch::overlay::Kind;

    fn result(max_bytes: usize, own: &Value) -> Value {
        let kinds = [Kind::Confirm].into_iter().chain([Kind::Toast; 9]);
        let overlays = kinds.map(|kind| Overlay::new(kind, "仓".repeat(400))).collect();
        let reply = Reply::new("abcdefg".to_owned().try_into().unwrap(), max_bytes);
        let json = Effects { overlays, ..Effects::default() }.reply(&reply, own).unwrap().0;
        assert!(json.len() <= max_bytes);
        serde_json::from_str(&json).unwrap()
    }

    #[test]
    fn texts_shrink_before_overlays_are_left_out() {
        let result = result(6000, &json!({ "verified": true }));
        assert_eq!(result["overlays"].as_array().unwrap().len(), 10);
        assert_eq!(result.get("overlays_left_out"), None);
    }

    #[test]
    fn the_smallest_result_keeps_the_dialog_and_counts_the_rest() {
        let result = result(500, &json!({ "verified": true }));
        let left_out = 10 - result["overlays"].as_array().unwrap().len();
        assert_eq!((&result["verified"], &result["overlays_left_out"]), (&json!(true), &json!(left_out)));
        assert_eq!(result["overlays"][0]["kind"], "confirm");
    }

    #[test]
    fn an_action_that_has_run_is_never_too_large() {
        assert_eq!(result(500, &json!({ "value": "x".repeat(600) }))["truncated"], true);
    }
}
