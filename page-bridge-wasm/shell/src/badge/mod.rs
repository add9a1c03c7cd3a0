//! The user's controls: the tab's role, pause, the last edits, and the questions of `mode: "ask"`.

mod container;
mod language;
mod view;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_engine::reply::Reply;
use bridge_page::consent::Prompt;
use bridge_page::dom::document;
use bridge_page::js::{self, Js};
use vtable_tools::Error;
use vtable_tools::limits::DEFAULT_RESULT_BYTES;
use wasm_bindgen_futures::spawn_local;

use crate::attachment::Mode;
use crate::bridge::Bridge;
use crate::link;
use container::Container;
pub use language::Language;
use view::{Command, State};

/// A click that was meant for whatever was there a moment ago must not approve.
const APPROVE_AFTER_MS: f64 = 500.0;

#[derive(Default)]
pub struct Badge {
    container: RefCell<Option<Rc<Container>>>,
    is_open: Cell<bool>,
    /// Why the last thing that the user asked for was not done.
    refusal: RefCell<Option<Error>>,
    /// The question that is shown, and since when.
    showing: Cell<Option<(u32, f64)>>,
    can_approve: Cell<bool>,
    /// How many of the browser's services are under way that the badge must be inert for, and hidden for.
    suspensions: Cell<(u32, u32)>,
}

/// The hub keeps trusted input away from the badge of a window's top document only.
pub fn can_be_shown() -> bool {
    !link::is_hosted() || Js::global().get("top") == Js::global()
}

/// Draws the badge as things stand, or takes it away.
pub fn refresh(bridge: &Bridge) {
    let (badge, questions) = (&bridge.badge, bridge.consent.questions());
    let has_pill = bridge.is_active() && bridge.attachments.show_badge();
    let first = questions.first().map(|question| question.id);
    if badge.showing.get().map(|(id, _)| id) != first {
        badge.showing.set(first.map(|id| (id, js::now())));
        badge.can_approve.set(false);
    }
    if !can_be_shown() || !has_pill && first.is_none() {
        return drop(badge.container.take());
    }
    let known = badge.container.borrow().clone();
    let Some(container) = known.or_else(|| Container::new(on_command).ok().map(Rc::new)) else { return };
    badge.container.replace(Some(container.clone()));
    let refusal = badge.refusal.borrow().clone();
    let state = State {
        bridge,
        questions,
        has_pill,
        is_open: badge.is_open.get(),
        can_approve: badge.can_approve.get(),
        refusal,
    };
    if let Err(error) = view::draw(&state).and_then(|drawing| container.show(drawing, first.is_some())) {
        js::warn(&format!("the badge could not be drawn. {}", error.message));
    }
    container.suspend(badge.suspensions.get());
}

/// Called again and again while a question waits: the app may open a modal dialog over it, or redraw the page.
fn keep_visible(bridge: &Bridge) {
    let badge = &bridge.badge;
    let Some((id, since)) = badge.showing.get() else { return };
    let container = badge.container.borrow().clone();
    if document().hidden() {
        badge.showing.set(Some((id, js::now())));
    } else if js::now() - since >= APPROVE_AFTER_MS && !badge.can_approve.replace(true) {
        refresh(bridge);
    } else if let Some(container) = container {
        container.place(true).ok();
    }
}

/// Asks the user through the page's badge.
pub struct BadgePrompt;

impl Prompt for BadgePrompt {
    fn is_available(&self) -> bool {
        can_be_shown()
    }

    fn refresh(&self) {
        Bridge::of_page().iter().for_each(|bridge| refresh(bridge));
    }

    fn keep_visible(&self) {
        Bridge::of_page().iter().for_each(|bridge| keep_visible(bridge));
    }

    fn show_refusal(&self, error: &Error) {
        let Ok(bridge) = Bridge::of_page() else { return };
        bridge.badge.refusal.replace(Some(error.clone()));
        bridge.badge.is_open.set(true);
        refresh(&bridge);
    }

    fn is_read_only(&self) -> bool {
        Bridge::of_page().map_or(true, |bridge| bridge.attachments.mode() == Mode::Read)
    }
}

fn on_command(command: Command) {
    let Ok(bridge) = Bridge::of_page() else { return };
    let badge = &bridge.badge;
    badge.refusal.take();
    match command {
        Command::Toggle => badge.is_open.set(!badge.is_open.get()),
        Command::Close => badge.is_open.set(false),
        Command::Move => {
            badge.container.borrow().clone().into_iter().for_each(|container| container.change_sides())
        }
        Command::Pause => bridge.consent.set_paused(!bridge.consent.is_paused()),
        Command::TakeOver => link::take_over(),
        Command::Undo(edit) => spawn_local(undo(bridge.clone(), edit)),
        Command::Approve(id) if badge.can_approve.get() => bridge.consent.answer(id, true),
        Command::Approve(_) => {}
        Command::Deny(id) => bridge.consent.answer(id, false),
    }
    refresh(&bridge);
}

async fn undo(bridge: Rc<Bridge>, edit: String) {
    let reply = Reply::new(bridge.tab.clone(), DEFAULT_RESULT_BYTES as usize);
    let refusal = bridge.history.undo(&edit, &reply).await.err();
    bridge.badge.refusal.replace(refusal);
    refresh(&bridge);
}

impl Badge {
    /// Starts or ends a time in which the badge is hidden, or else inert. Returns whether the page shows that.
    pub fn suspend(&self, is_hidden: bool, is_starting: bool) -> bool {
        let (inert, hidden) = self.suspensions.get();
        let counted =
            |count: u32| if is_starting { count.saturating_add(1) } else { count.saturating_sub(1) };
        self.suspensions.set(if is_hidden { (inert, counted(hidden)) } else { (counted(inert), hidden) });
        let container = self.container.borrow().clone();
        container.is_none_or(|container| container.suspend(self.suspensions.get()))
    }
}
