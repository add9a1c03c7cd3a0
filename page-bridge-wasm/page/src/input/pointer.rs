//! The events that a mouse makes, in a browser's order, with the focus change that a real press would cause.

use std::cell::RefCell;

use vtable_tools::host::Service;
use vtable_tools::{Code, Result};
use web_sys::{Element, PointerEventInit};

use super::events::{bubbling, dispatch, set_point};
use super::{Button, Input, focus};
use crate::dom::geometry::{Hit, Point, hit};
use crate::dom::{self, WeakElement, ancestors, window_of};
use crate::user_focus::note_agents_focus;

thread_local! {
    /// The element that the pointer was last over. It stays there between calls.
    static HOVERED: RefCell<WeakElement> = RefCell::default();
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The button that changed, and those held.
    button: i16,
    buttons: u16,
    clicks: u32,
}

impl State {
    fn of(button: Button, is_down: bool, clicks: u32) -> Self {
        let (button, bit) = if button == Button::Right { (2, 2) } else { (0, 1) };
        Self { button, buttons: if is_down { bit } else { 0 }, clicks }
    }
}

fn under(point: Point) -> Result<Hit> {
    hit(point).ok_or_else(|| {
        Code::Covered.error(format!("The point ({:.0}, {:.0}) is outside the viewport.", point.x, point.y))
    })
}

/// Returns false if a listener prevented the default.
fn fire(name: &str, at: &Hit, state: State, related: Option<&Element>) -> Result<bool> {
    let is_edge = name.ends_with("enter") || name.ends_with("leave");
    let is_pointer = name.starts_with("pointer");
    let init = if is_edge { PointerEventInit::new() } else { bubbling() };
    init.set_view(window_of(&at.element).as_ref());
    set_point(&init, at.client)?;
    init.set_button(if name == "pointermove" { -1 } else { state.button });
    init.set_buttons(state.buttons);
    init.set_detail(if is_pointer { 0 } else { state.clicks.cast_signed() });
    init.set_related_target(related.map(AsRef::as_ref));
    init.set_pointer_id(1);
    init.set_pointer_type("mouse");
    init.set_is_primary(true);
    let kind = if is_pointer || matches!(name, "click" | "auxclick" | "contextmenu") {
        "PointerEvent"
    } else {
        "MouseEvent"
    };
    dispatch(&at.element, kind, name, &init)
}

fn fire_both(what: &str, at: &Hit, state: State, related: Option<&Element>) -> Result<()> {
    ["pointer", "mouse"]
        .iter()
        .try_for_each(|kind| fire(&format!("{kind}{what}"), at, state, related).map(drop))
}

fn move_with(point: Point, state: State) -> Result<Hit> {
    let now = under(point)?;
    let last = HOVERED.replace(WeakElement::new(&now.element)).get();
    if last.as_ref() != Some(&now.element) {
        let on = |element: &Element| Hit { element: element.clone(), client: now.client };
        let (left, entered): (Vec<_>, Vec<_>) =
            (last.iter().flat_map(ancestors).collect(), ancestors(&now.element).collect());
        if let Some(last) = last.as_ref().filter(|last| last.is_connected()) {
            fire_both("out", &on(last), state, Some(&now.element))?;
            left.iter()
                .filter(|element| !entered.contains(element))
                .try_for_each(|element| fire_both("leave", &on(element), state, Some(&now.element)))?;
        }
        fire_both("over", &now, state, last.as_ref())?;
        entered
            .iter()
            .rev()
            .filter(|element| !left.contains(element))
            .try_for_each(|element| fire_both("enter", &on(element), state, last.as_ref()))?;
    }
    fire_both("move", &now, state, None).map(|()| now)
}

fn move_focus(pressed: &Element) -> Result<()> {
    match ancestors(pressed).find(|element| dom::matches(element, focus::FOCUSABLE)) {
        Some(element) => focus::focus(&element),
        None => focus::blur(),
    }
}

impl Input {
    pub async fn move_to(&self, point: Point) -> Result<()> {
        match &self.host {
            Some(host) => host.ask(Service::Move(point.into())).await,
            None => move_with(point, State::default()).map(drop),
        }
    }

    /// Moves with the left button held.
    pub(super) async fn drag_to(&self, point: Point) -> Result<()> {
        move_with(point, State::of(Button::Left, true, 0)).map(drop)
    }

    /// `clicks` counts this press among those of a double click.
    pub(super) async fn down(&self, point: Point, button: Button, clicks: u32) -> Result<Element> {
        let (at, state) = (under(point)?, State::of(button, true, clicks));
        let wants_mouse_events = fire("pointerdown", &at, state, None)?;
        if !wants_mouse_events || fire("mousedown", &at, state, None)? {
            move_focus(&at.element)?;
        }
        if button == Button::Right {
            fire("contextmenu", &at, state, None)?;
        }
        Ok(at.element)
    }

    /// `pressed` is what `down` returned. The click goes to what both it and the element under the point lie in.
    pub(super) async fn up(
        &self,
        point: Point,
        button: Button,
        clicks: u32,
        pressed: &Element,
    ) -> Result<()> {
        let (at, state) = (under(point)?, State::of(button, false, clicks));
        fire_both("up", &at, state, None)?;
        let around: Vec<_> = ancestors(pressed).collect();
        let Some(element) = ancestors(&at.element).find(|element| around.contains(element)) else {
            return Ok(());
        };
        let at = Hit { element, ..at };
        fire(if button == Button::Left { "click" } else { "auxclick" }, &at, state, None)?;
        if button == Button::Left && clicks == 2 {
            fire("dblclick", &at, state, None)?;
        }
        Ok(())
    }

    /// Moves to the point and clicks `count` times.
    pub async fn click(&self, point: Point, button: Button, count: u32) -> Result<()> {
        self.move_to(point).await?;
        if let Some(host) = &self.host {
            let (is_right, is_double) = (button == Button::Right, count == 2);
            return host
                .ask(Service::Click { at: point.into(), is_right, is_double })
                .await
                .map(|()| note_agents_focus());
        }
        for clicks in 1..=count {
            let pressed = self.down(point, button, clicks).await?;
            // Frameworks render between the two halves of a real click. A double click has no time for that.
            if count == 1 {
                dom::wait::next_task().await;
            }
            self.up(point, button, clicks, &pressed).await?;
        }
        note_agents_focus();
        Ok(())
    }
}
