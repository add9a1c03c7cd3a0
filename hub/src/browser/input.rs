//! Trusted input: the events of a mouse and a keyboard, sent through the browser. Points are in the top viewport.

use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::time::sleep;
use vtable_tools::host::{Area, Carry, Key};
use vtable_tools::{Code, Result};

use super::cdp::commands::{DragData, DragEvent, InterceptDrags, KeyEvent, MouseEvent};
use super::instance::Kind;
use super::window::Window;

const DRAG_STEPS: u32 = 10;
/// Drag libraries follow the pointer once a frame.
const DRAG_STEP: Duration = Duration::from_millis(17);
const MODIFIERS: [(&str, u32); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", SHIFT)];
const SHIFT: u32 = 8;
const COPY_LINK_OR_MOVE: i32 = 1 | 2 | 16;

fn moving(Area { x, y, .. }: Area, is_held: bool) -> MouseEvent {
    let button = if is_held { "left" } else { "none" };
    MouseEvent { r#type: "mouseMoved", x, y, button, buttons: is_held.into(), click_count: 0 }
}

fn pressing(Area { x, y, .. }: Area, is_right: bool, is_down: bool, click_count: u32) -> MouseEvent {
    let (button, bit) = if is_right { ("right", 2) } else { ("left", 1) };
    let (r#type, buttons) = if is_down { ("mousePressed", bit) } else { ("mouseReleased", 0) };
    MouseEvent { r#type, x, y, button, buttons, click_count }
}

impl Window {
    pub async fn move_mouse(&self, to: Area) -> Result<()> {
        self.cdp.call(moving(to, false)).await.map(drop)
    }

    pub async fn click(&self, at: Area, is_right: bool, is_double: bool) -> Result<()> {
        if is_double {
            // Apps time a double click themselves, so nothing waits between its halves.
            let halves = [(true, 1), (false, 1), (true, 2), (false, 2)];
            let sent = halves.map(|(is_down, count)| self.cdp.call(pressing(at, is_right, is_down, count)));
            return try_join_all(sent).await.map(drop);
        }
        let pressed = self.cdp.call(pressing(at, is_right, true, 1)).await;
        self.cdp.call(pressing(at, is_right, false, 1)).await.and(pressed).map(drop)
    }

    pub async fn drag(&self, from: Area, to: Area) -> Result<()> {
        self.state.send_modify(|state| state.drag = None);
        // HTML's drag and drop would go to the system's own loop, which ignores simulated moves.
        self.cdp.notify(InterceptDrags { enabled: true });
        let dragged = self.drag_until_release(from, to).await;
        self.cdp.notify(InterceptDrags { enabled: false });
        self.cdp.call(pressing(to, false, false, 1)).await.and(dragged).map(drop)
    }

    async fn drag_until_release(&self, from: Area, to: Area) -> Result<()> {
        self.move_mouse(from).await?;
        self.cdp.call(pressing(from, false, true, 1)).await?;
        let mut drag_data = None;
        // The last point comes twice: a target learns that it was entered, and then where the pointer rests.
        for step in (1..=DRAG_STEPS).chain([DRAG_STEPS]) {
            let part = f64::from(step) / f64::from(DRAG_STEPS);
            let at = Area { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part, ..to };
            let begun = self.state.borrow().drag.clone();
            match begun {
                Some(data) if drag_data.replace(data.clone()).is_none() => {
                    self.send_drag_event(Carry::Enter, at, data).await?
                }
                Some(data) => self.send_drag_event(Carry::Over, at, data).await?,
                None => drop(self.cdp.call(moving(at, true)).await?),
            }
            sleep(DRAG_STEP).await;
        }
        match drag_data {
            Some(data) => self.send_drag_event(Carry::Drop, to, data).await,
            None => Ok(()),
        }
    }

    pub async fn drag_files(&self, step: Carry, at: Area, files: Vec<String>) -> Result<()> {
        let data = DragData { items: Vec::new(), files, drag_operations_mask: COPY_LINK_OR_MOVE };
        if let Carry::Leave = step {
            // A cancelled drag sends no dragleave, and the app's drop zone would stay up.
            self.send_drag_event(Carry::Over, Area { x: -1.0, y: -1.0, ..at }, data.clone()).await?;
        }
        self.send_drag_event(step, at, data).await
    }

    async fn send_drag_event(&self, step: Carry, Area { x, y, .. }: Area, data: DragData) -> Result<()> {
        let r#type = match step {
            Carry::Enter => "dragEnter",
            Carry::Over => "dragOver",
            Carry::Drop => "drop",
            Carry::Leave => "dragCancel",
        };
        self.cdp.call(DragEvent { r#type, x, y, data }).await.map(drop)
    }

    /// The keys go down in this order, and come up in the opposite one.
    pub async fn press(&self, keys: &[Key]) -> Result<()> {
        if self.context.browser.kind != Kind::Headless && is_paste(keys) {
            return Err(Code::Denied.error("Pasting would hand the page the user's own clipboard. Use fill."));
        }
        let downs = (1..=keys.len()).map(|held| key_event(&keys[held - 1], &keys[..held], true));
        let ups = (0..keys.len()).rev().map(|held| key_event(&keys[held], &keys[..held], false));
        let mut outcome = Ok(());
        for event in downs.chain(ups) {
            outcome = outcome.and(self.cdp.call(event).await.map(drop));
        }
        outcome
    }
}

/// The browser goes by a key's number, whatever it is called.
fn is_paste(keys: &[Key]) -> bool {
    const V: u32 = 86;
    const INSERT: u32 = 45;
    let holds = |name: &str| keys.iter().any(|held| held.key == name);
    let has = |key_code| keys.iter().any(|held| held.key_code == key_code);
    has(V) && (holds("Control") || holds("Meta")) || has(INSERT) && holds("Shift") || holds("Paste")
}

fn key_event(Key { key, code, key_code }: &Key, held: &[Key], is_down: bool) -> KeyEvent {
    let is_held = |name: &str| held.iter().any(|held| held.key == name);
    let modifiers = MODIFIERS.iter().filter(|(name, _)| is_held(name)).map(|(_, bit)| bit).sum();
    let typed = if key == "Enter" { "\r" } else { key };
    let text = (is_down && typed.chars().count() == 1 && modifiers & !SHIFT == 0).then(|| typed.to_owned());
    // The browser on macOS leaves these to its menus, which no simulated key reaches. The clipboard's are left out.
    let command = match key.as_str() {
        _ if !is_down || !(is_held("Control") || is_held("Meta")) => None,
        "a" => Some("selectAll"),
        "z" => Some("undo"),
        "Z" | "y" => Some("redo"),
        _ => None,
    };
    let r#type = match (is_down, &text) {
        (true, Some(_)) => "keyDown",
        (true, None) => "rawKeyDown",
        (false, _) => "keyUp",
    };
    let (key, code, commands) = (key.clone(), code.clone(), command.into_iter().collect());
    KeyEvent { r#type, modifiers, key, code, windows_virtual_key_code: *key_code, text, commands }
}
