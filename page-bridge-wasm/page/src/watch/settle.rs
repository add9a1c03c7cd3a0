//! Follows the page through one action, and waits for it to settle.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, Window};

use super::activity::Activity;
use super::content::Overlay;
use super::hook::Hook;
use super::monitor::Monitor;
use super::overlay::candidates;
use crate::clock::keep_alive;
use crate::dom::{Animation, wait};
use crate::js::{self, Js};

const LONGEST_WAIT_MS: f64 = 3000.0;
/// Libraries let up to two frames pass between the steps of opening a popup.
const QUIET_FRAMES: u32 = 3;
/// Longer timers are how toasts close and sessions expire, and are no part of an answer.
const SHORT_TIMER_MS: f64 = 200.0;
/// Timers within this of each other count as the same, so that a loop with jitter is still seen to repeat.
const TIMER_STEP_MS: f64 = 50.0;
/// A longer animation is a progress bar, not an entrance.
const ENTRANCE_MS: f64 = 1000.0;

pub struct Observation {
    monitor: Rc<Monitor>,
    activity: Rc<Activity>,
    ended_busy: Cell<bool>,
}

impl Observation {
    pub(super) fn begin(monitor: Rc<Monitor>, accept_dialog: bool) -> Self {
        monitor.refresh();
        let activity = Rc::new(Activity::new(monitor.event_log.latest(), accept_dialog));
        monitor.follow(activity.clone());
        Self { monitor, activity, ended_busy: Cell::new(false) }
    }

    pub async fn settle(&self) {
        let (give_up_at, mut quiet_frames) = (js::now() + LONGEST_WAIT_MS, 0);
        self.activity.set_settling(true);
        while quiet_frames < QUIET_FRAMES && keep_alive() < give_up_at {
            wait::next_frame().await;
            let is_busy = self.activity.was_busy() || self.is_overlay_moving();
            quiet_frames = if is_busy { 0 } else { quiet_frames + 1 };
        }
        self.activity.set_settling(false);
        self.activity.stop_awaiting();
        self.ended_busy.set(quiet_frames < QUIET_FRAMES && self.activity.overdue().is_none());
    }

    /// What kept the page from settling, if it did not.
    pub fn pending(&self) -> Option<String> {
        self.activity.overdue().or_else(|| self.ended_busy.get().then(|| "changes to the page".into()))
    }

    pub fn overlays(&self) -> Vec<Overlay> {
        self.monitor.scan_overlays();
        self.monitor.event_log.overlays_since(self.activity.began)
    }

    fn is_overlay_moving(&self) -> bool {
        let is_brief = |animation: &Animation| animation.end_time().is_some_and(|end| end <= ENTRANCE_MS);
        let overlays = candidates(&self.monitor.profiles.current());
        let moves_overlay =
            |target: Element| overlays.matches(&target) || !overlays.within(&target).is_empty();

        !wait::is_hidden()
            && (self.monitor.roots().into_iter().flat_map(|root| Animation::running_in(&root)))
                .any(|animation| is_brief(&animation) && animation.target().is_some_and(moves_overlay))
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.monitor.unfollow(&self.activity);
    }
}

/// Makes a window's short timers count as work.
pub(super) fn hook_timers(window: &Window, monitor: &Weak<Monitor>) -> Option<Hook> {
    let monitor = monitor.clone();
    Hook::new(&Js::of(window), "setTimeout", move |call| {
        let timer = call.proceed()?;
        let delay = call.args.at(1).number().unwrap_or(0.0).max(0.0);
        let is_work = |monitor: &Rc<Monitor>| {
            delay <= SHORT_TIMER_MS && !monitor.grids.is_own_timer(&call.args.item(0), delay)
        };
        if let Some(monitor) = monitor.upgrade().filter(is_work) {
            let work = monitor.begin_work(format!(
                "a timer of up to {} ms",
                (delay / TIMER_STEP_MS).ceil() * TIMER_STEP_MS
            ));
            // A timer with the same delay fires just after the page's, however late a hidden tab runs both.
            spawn_local(async move {
                js::sleep(delay).await;
                work.end();
            });
        }
        Ok(timer)
    })
}
