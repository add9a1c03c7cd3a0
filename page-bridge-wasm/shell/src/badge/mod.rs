//! The user's controls: what agents may do and are doing, pause, the edits, and the questions of `mode: "ask"`.

mod activity;
mod container;
mod language;
mod node;
mod notice;
mod panel;
mod question;
mod summary;
mod view;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bridge_engine::history::State as EditState;
use bridge_engine::reply::Reply;
use bridge_page::consent::Prompt;
use bridge_page::dom::document;
use bridge_page::js::{self, Js};
use bridge_page::title::{MARKS, MarkedTitle};
use vtable_tools::limits::DEFAULT_RESULT_BYTES;
use vtable_tools::wire::{Mode, Reversal, Role};
use vtable_tools::{Code, Error};
use wasm_bindgen_futures::spawn_local;

use crate::access::{self, Scope};
use crate::bridge::{Bridge, Status};
use crate::link;
pub use activity::Activity;
use container::Container;
pub use language::Language;
use notice::{Attempt, Notice};
use view::State;

/// A click that was meant for whatever was there a moment ago must not answer.
const ANSWER_AFTER_MS: f64 = 500.0;

#[derive(Clone, PartialEq)]
enum Command {
    Toggle,
    Close,
    Move,
    Pause(Scope),
    Resume,
    TakeOver,
    /// Undoes an edit, or redoes it if it is undone.
    Revert(String),
    Approve(u32),
    Deny(u32),
    ShowCall,
    ShowError,
    Dismiss,
}

#[derive(Default)]
pub struct Badge {
    container: RefCell<Option<Rc<Container>>>,
    is_open: Cell<bool>,
    pub activity: Activity,
    notice: RefCell<Option<Rc<Notice>>>,
    /// The question that is shown, and since when.
    showing: Cell<Option<(u32, f64)>>,
    can_answer: Cell<bool>,
    /// Whether the details of a question are open, and those of a notice.
    shows_call: Cell<bool>,
    shows_error: Cell<bool>,
    title: Cell<Option<MarkedTitle>>,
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
        badge.can_answer.set(false);
    }
    badge.mark_title();
    let notice = badge.notice.borrow().clone().filter(|_| bridge.is_active());
    let known = badge.container.borrow().clone();
    if !can_be_shown() || !has_pill && first.is_none() && notice.is_none() {
        // It stays, empty, for as long as it must keep a double click from the app.
        let Some(left) = known.as_ref().map(|own| own.double_click_ms_left()).filter(|left| *left > 0.0)
        else {
            return drop(badge.container.take());
        };
        spawn_local(async move {
            js::sleep(left).await;
            BadgePrompt.refresh();
        });
    }
    let Some(container) = known.or_else(|| Container::new(on_command).ok().map(Rc::new)) else { return };
    badge.container.replace(Some(container.clone()));
    let state = State { bridge, questions, has_pill, notice, language: Language::of_page() };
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
    badge.mark_title();
    if document().hidden() {
        badge.showing.set(Some((id, js::now())));
    } else if js::now() - since >= ANSWER_AFTER_MS && !badge.can_answer.replace(true) {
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

    fn is_read_only(&self) -> bool {
        Bridge::of_page().map_or(true, |bridge| bridge.attachments.mode() == Mode::Read)
    }
}

fn on_command(command: Command) {
    let Ok(bridge) = Bridge::of_page() else { return };
    let badge = &bridge.badge;
    let toggle = |flag: &Cell<bool>| flag.set(!flag.get());
    if matches!(command, Command::Approve(_) | Command::Deny(_)) && !badge.can_answer.get() {
        return;
    }
    if !matches!(command, Command::ShowCall | Command::ShowError) {
        badge.notice.take();
        badge.shows_error.set(false);
    }
    match command {
        Command::Toggle => toggle(&badge.is_open),
        Command::Close => badge.is_open.set(false),
        Command::Move => {
            badge.container.borrow().clone().into_iter().for_each(|container| container.change_sides())
        }
        Command::Pause(scope) => access::pause(&bridge, scope),
        Command::Resume => access::resume(&bridge),
        Command::TakeOver => link::take_over(),
        Command::Revert(edit) => spawn_local(revert(bridge.clone(), edit)),
        Command::Approve(id) => bridge.consent.answer(id, true),
        Command::Deny(id) => bridge.consent.answer(id, false),
        Command::ShowCall => toggle(&badge.shows_call),
        Command::ShowError => toggle(&badge.shows_error),
        Command::Dismiss => {}
    }
    refresh(&bridge);
}

async fn revert(bridge: Rc<Bridge>, edit: String) {
    let reply = Reply::new(bridge.tab.clone(), DEFAULT_RESULT_BYTES as usize);
    let is_redo = bridge.history.is_undone(&edit);
    let (to, attempt) =
        if is_redo { (EditState::Applied, Attempt::Redo) } else { (EditState::Undone, Attempt::Undo) };
    let error = bridge.history.revert_for_user(&edit, to, &reply).await.err();
    if let Some(error) = error.clone() {
        let changed = (error.code == Code::Conflict).then(|| bridge.history.changed_since(&edit)).flatten();
        bridge.badge.notice.replace(Some(Rc::new(Notice { attempt, error, changed })));
    }
    link::report_reversal(Reversal {
        edit,
        is_redo,
        error: error.map(|error| error.code.error(error.message)),
    });
    refresh(&bridge);
}

/// Tells the user that a call which they approved has failed.
pub fn report_failed_approval(bridge: &Bridge, error: &Error) {
    // The hub withdraws a call without saying why.
    let is_observers = error.code == Code::Timeout && bridge.status() == Status::Connected(Role::Observer);
    let error = if is_observers { Code::NotPrimary.error(&error.message) } else { error.clone() };
    bridge.badge.notice.replace(Some(Rc::new(Notice { attempt: Attempt::Approval, error, changed: None })));
    refresh(bridge);
}

impl Badge {
    fn mark_title(&self) {
        let title = self.title.take();
        if self.showing.get().is_some() {
            let mut title = title.unwrap_or_default();
            title.keep(Language::of_page().of(MARKS));
            self.title.set(Some(title));
        }
    }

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
