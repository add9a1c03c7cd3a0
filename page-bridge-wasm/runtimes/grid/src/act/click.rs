//! `vtable_cell_click`.

use std::cell::Cell as Flag;
use std::rc::Rc;

use bridge_engine::reply::{Json, Reply};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use bridge_page::controls::actionable::{Actionable, wait_until_actionable};
use bridge_page::dom::geometry::Point;
use bridge_page::dom::is_shown;
use bridge_page::dom::wait;
use bridge_page::js::{Js, Listener};
use bridge_page::labels::text_of;
use bridge_page::dom::select;
use serde::Serialize;
use vtable_tools::catalog::cell::{Button, CellClick};
use vtable_tools::{Code, Result, clip};

use super::aim::Aim;
use super::analysis::EDITOR;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::adapter::{Cell, Grid, Hearing, MarkKind, SHAPE_CLICKED};
use crate::catalog::Page;

/// VTable reports a click within a frame or two; this is only spent when it never does.
const EVIDENCE_WITHIN_MS: f64 = 400.0;
const FILLED_IN_WITHIN_MS: f64 = 8000.0;
const MENU_WITHIN_MS: f64 = 1000.0;
const MENU_ITEMS: &str = ".vtable__menu-element--shown .vtable__menu-element__item, [role^=menuitem]";

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(flatten)]
    at: Cell,
    #[serde(flatten)]
    point: Point,
    verified: bool,
    evidence: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub async fn handle(
    args: &CellClick,
    page: &Page,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let target = Target::resolve(page, &CellName::of(&args.cell))?;
    let (button, count) =
        (args.button.unwrap_or(Button::Left), args.count.map_or(1, |count| count.get() as u32));
    // An analysis calls an editable cell's target "editor", which is the cell itself.
    let wanted = args
        .target
        .as_deref()
        .filter(|target| *target != EDITOR)
        .or((args.item.is_some() && button == Button::Left).then_some(MarkKind::Menu.name()));
    call.may_commit()?;
    let aim = Aim::take(&target, wanted, page, tools).await?;
    let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
    let mut click = Click::make(&target, aim, wanted, (button, count), &action, call).await?;

    let (mut note, item_clicked) = (None, Rc::new(Flag::new(false)));
    if let Some(item) = &args.item {
        click.proofs = &[ITEM_CLICKED];
        // The menu was opened, so this is no longer a refusal with nothing changed.
        if let Err(error) = choose_item(target.grid(), item, &action, &item_clicked).await {
            target.grid().close_menu();
            note = Some(error.message);
        }
    }
    let evidence =
        || click.evidence().into_iter().chain(item_clicked.get().then_some(ITEM_CLICKED)).collect::<Vec<_>>();
    let is_verified = || evidence().iter().any(|sign| click.proofs.contains(sign));
    let patience = if args.verify == Some(false) || note.is_some() { 0.0 } else { EVIDENCE_WITHIN_MS };
    let verified = wait::until(patience, || is_verified().then_some(())).await.is_some();
    let effects = action.finish().await;

    let grid = target.grid();
    tools.cells.own_editor.replace(grid.typing_in().map(|at| (target.table.name.clone(), at)));
    let note = note.or_else(|| {
        (!verified && patience > 0.0).then(|| {
            "The click was sent once, but VTable gave no sign of it. Look before you click again.".into()
        })
    });
    let is_doubtful = click.aim.mark.as_ref().is_some_and(|mark| mark.evidence.is_none());
    let note = note.or_else(|| {
        is_doubtful.then(|| "The target has no pointer cursor, so it may be disabled or mere text.".into())
    });
    let body = Body {
        table: &target.table.name,
        at: click.aim.at,
        point: click.aim.point,
        verified,
        evidence: evidence(),
        note,
    };
    effects.reply(reply, &body)
}

const ITEM_CLICKED: &str = "item_clicked";
const SELECTED: &str = "selected";
const EDITOR_OPENED: &str = "editor_opened";
const LOOK_CHANGED: &str = "look_changed";

/// A click that has been sent.
pub struct Click {
    grid: Grid,
    aim: Aim,
    hearing: Hearing,
    /// The signs of which any one shows that it arrived.
    proofs: &'static [&'static str],
    was_selected: bool,
    was_editing: bool,
    look: String,
}

impl Click {
    pub async fn make(
        target: &Target,
        first: Aim,
        wanted: Option<&str>,
        (button, count): (Button, u32),
        action: &Action,
        call: &CallContext,
    ) -> Result<Self> {
        let grid = target.grid();
        if button == Button::Right || first.mark.as_ref().is_some_and(|mark| mark.kind == MarkKind::Menu) {
            wait::until(FILLED_IN_WITHIN_MS, || (!grid.is_filling_in()).then_some(())).await;
        }
        action.input.move_to(first.point).await?;
        wait::next_task().await;
        // Hovering may redraw the cell, and an icon that it shows can't be pressed until its image has loaded.
        let aim = Aim::once_uncovered(target, first.at, wanted).await?;
        let click = Self {
            hearing: grid.listen(grid.extent(aim.at), aim.mark.as_ref())?,
            proofs: proofs(aim.mark.as_ref().map(|mark| mark.kind), button, count),
            was_selected: is_selected(grid, aim.at),
            was_editing: grid.typing_in() == Some(aim.at),
            look: grid.look(aim.at),
            grid: grid.clone(),
            aim,
        };
        grid.forget_last_click()?;
        call.may_commit()?;
        let sent = action.input.click(click.aim.point, button, count).await;
        sent.map(|()| click).map_err(|error| {
            Code::OutcomeUnknown.error(format!("The click was cut short. {}", error.message))
        })
    }

    pub fn evidence(&self) -> Vec<&'static str> {
        let (grid, at) = (&self.grid, self.aim.at);
        let mut evidence = self.hearing.heard();
        evidence.dedup();
        if grid.is_live() {
            let signs = [
                (SELECTED, !self.was_selected && is_selected(grid, at)),
                (
                    EDITOR_OPENED,
                    !self.was_editing && grid.typing_in().is_some_and(|open| grid.extent(at).contains(open)),
                ),
                (LOOK_CHANGED, grid.look(at) != self.look),
            ];
            evidence.extend(signs.iter().filter(|(_, holds)| *holds).map(|(sign, _)| sign));
        }
        evidence
    }
}

fn is_selected(grid: &Grid, at: Cell) -> bool {
    grid.selection().iter().any(|block| block.contains(at))
}

/// That the cell was clicked does not show that the thing in it was.
fn proofs(kind: Option<MarkKind>, button: Button, count: u32) -> &'static [&'static str] {
    match kind {
        _ if button == Button::Right => &["contextmenu_cell", "show_menu"],
        _ if count == 2 => &["dblclick_cell", EDITOR_OPENED],
        None => &["click_cell", SELECTED, EDITOR_OPENED],
        Some(MarkKind::Sort) => &["sort_click"],
        Some(MarkKind::Menu) => &["dropdown_icon_click", "show_menu"],
        Some(MarkKind::Expand) => &["tree_hierarchy_state_change"],
        Some(MarkKind::Checkbox) => &["checkbox_state_change", LOOK_CHANGED],
        Some(MarkKind::Radio) => &["radio_state_change", LOOK_CHANGED],
        Some(MarkKind::Switch) => &["switch_state_change", LOOK_CHANGED],
        Some(MarkKind::Button) => &["button_click", SHAPE_CLICKED],
        Some(MarkKind::Icon) => &["icon_click", SHAPE_CLICKED],
        Some(MarkKind::Link | MarkKind::Custom) => &[SHAPE_CLICKED, "click_cell", LOOK_CHANGED],
    }
}

/// Presses an item of the menu that has just opened, and sets `clicked` if the item hears of it. "Parent > Child"
/// goes through a submenu.
async fn choose_item(grid: &Grid, path: &str, action: &Action, clicked: &Rc<Flag<bool>>) -> Result<()> {
    let mut steps = path.split(" > ").peekable();
    while let Some(step) = steps.next() {
        // While a menu slides in, its items pass through each other's places.
        action.settle().await;
        let Actionable { element, point } =
            wait_until_actionable(MENU_WITHIN_MS, || menu_item(grid, step).map(Js::unchecked_into)).await?;
        if steps.peek().is_some() {
            action.input.move_to(point).await?;
        } else {
            let clicked = clicked.clone();
            let _listener = Listener::new(&element, "click", move |_| clicked.set(true))?;
            action.input.click(point, Button::Left, 1).await?;
        }
    }
    Ok(())
}

fn menu_item(grid: &Grid, label: &str) -> Result<Js> {
    let canvas = grid.canvas();
    let mut roots =
        vec![canvas.call("getRootNode", ())?, canvas.get("ownerDocument"), Js::global().get("document")];
    roots.dedup();
    let items: Vec<_> = roots.iter().flat_map(|root| select(&bridge_page::js::Js::of((root).clone()).unchecked_into::<web_sys::Node>(), MENU_ITEMS)).filter(is_shown).collect();
    let is_wanted = |item: &&web_sys::Element| text_of(&bridge_page::js::Js::of((item).clone()).unchecked_into::<web_sys::Element>()).to_lowercase() == label.trim().to_lowercase();
    if let [item] = items.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
        return Ok(Js::of(item));
    }
    let labels: Vec<_> = items.iter().take(15).map(|item| clip(&text_of(item), 30).into_owned()).collect();
    Err(Code::NotFound.error(format!(
        "Nothing was chosen: the menu has no one item \"{}\". It has: {}.",
        clip(label, 40),
        labels.join(", ")
    )))
}
