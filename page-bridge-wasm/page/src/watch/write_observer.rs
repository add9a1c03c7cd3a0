//! Lends the engine the page's frames, timers, requests and messages, for the time that a write takes to settle.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use bridge_engine::Task;
use bridge_engine::settle::{Observation, Timer, Work};
use wasm_bindgen_futures::spawn_local;
use web_sys::Window;

use super::hook::Hook;
use super::messages::Messages;
use super::monitor::Monitor;
use super::traffic::Inbox;
use crate::clock::keep_alive;
use crate::dom::wait;
use crate::js::{self, Js};

/// How often the page is looked at once nobody waits for the answer.
const IDLE_POLL_MS: f64 = 100.0;
/// Longer than any timer that the engine waits for.
const LONGEST_TIMER_MS: f64 = 60_000.0;

pub struct WriteObserver {
    monitor: Rc<Monitor>,
    messages: Messages,
    inbox: Rc<Inbox>,
    /// Worked out once, since that takes a while.
    uses_network: Cell<Option<bool>>,
    _hooks: Vec<Hook>,
}

impl WriteObserver {
    pub fn begin(monitor: Rc<Monitor>) -> Self {
        let inbox = Rc::<Inbox>::default();
        monitor.traffic.follow(&inbox);
        let hooks = monitor
            .windows()
            .iter()
            .flat_map(|window| hook_timers(window, &monitor, &inbox))
            .flatten()
            .collect();
        Self {
            messages: Messages::begin(monitor.clone()),
            monitor,
            inbox,
            uses_network: Cell::new(None),
            _hooks: hooks,
        }
    }
}

fn hook_timers(window: &Window, monitor: &Monitor, inbox: &Rc<Inbox>) -> [Option<Hook>; 2] {
    let by_id = Rc::<RefCell<HashMap<usize, Rc<Timer>>>>::default();
    let (window, grids, inbox, running) =
        (Js::of(window), monitor.grids.clone(), inbox.clone(), by_id.clone());
    let set = Hook::new(&window, "setTimeout", move |call| {
        let (id, delay_ms) = (call.proceed()?, call.args.at(1).number().unwrap_or(0.0).max(0.0));
        if delay_ms > LONGEST_TIMER_MS || grids.is_own_timer(&call.args.item(0), delay_ms) {
            return Ok(id);
        }
        let (timer, key, running) = (
            Rc::new(Timer { delay_ms, is_over: Cell::new(false) }),
            Js::of(&id).index().unwrap_or(0),
            running.clone(),
        );
        running.borrow_mut().insert(key, timer.clone());
        inbox.borrow_mut().push(Work::Timer(timer));
        // A timer with the same delay fires just after the page's, however late a hidden tab runs both.
        spawn_local(async move {
            js::sleep(delay_ms).await;
            end(&running, key);
        });
        Ok(id)
    });
    let clear = Hook::new(&window, "clearTimeout", move |call| {
        call.args.at(0).index().into_iter().for_each(|key| end(&by_id, key));
        call.proceed()
    });
    [set, clear]
}

fn end(running: &RefCell<HashMap<usize, Rc<Timer>>>, key: usize) {
    running.borrow_mut().remove(&key).into_iter().for_each(|timer| timer.is_over.set(true));
}

impl Observation for WriteObserver {
    fn now(&self) -> f64 {
        keep_alive()
    }

    fn next_frame(&self, is_waiting: bool) -> Task<'_, ()> {
        if is_waiting { Box::pin(wait::next_frame()) } else { Box::pin(js::sleep(IDLE_POLL_MS)) }
    }

    fn take_work(&self) -> Vec<Work> {
        self.inbox.take()
    }

    fn messages(&self) -> Vec<String> {
        self.messages.all()
    }

    fn uses_network(&self) -> bool {
        let uses_network = self.uses_network.get().unwrap_or_else(|| self.monitor.traffic.has_any());
        self.uses_network.set(Some(uses_network));
        uses_network
    }
}
