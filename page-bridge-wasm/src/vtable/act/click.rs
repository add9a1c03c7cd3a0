//! `vtable_cell_click`.

use serde::Serialize;
use vtable_tools::catalog::cell::{Button, CellClick};
use vtable_tools::{Code, Result, clip};

use super::aim::Aim;
use super::analysis::EDITOR;
use super::target::{Target, cell_name};
use crate::action::Action;
use crate::bridge::Bridge;
use crate::dom::geometry::{Point, hit, rect_of};
use crate::dom::{lineage, wait};
use crate::js::Js;
use crate::reply::{Json, Reply};
use crate::turn::Turn;
use crate::vtable::adapter::{Cell, Grid, Hearing, MarkKind, SHAPE_CLICKED};
use crate::vtable::catalog::Page;

/// VTable reports a click within a frame or two; this is only spent when it never does.
const EVIDENCE_WITHIN_MS: f64 = 400.0;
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
    bridge: &Bridge,
    turn: &Turn,
    reply: &Reply,
) -> Result<Json> {
    let target = Target::resolve(page, &cell_name!(args))?;
    let (button, count) =
        (args.button.unwrap_or(Button::Left), args.count.map_or(1, |count| count.get() as u32));
    // An analysis calls an editable cell's target "editor", which is the cell itself.
    let wanted = args
        .target
        .as_deref()
        .filter(|target| *target != EDITOR)
        .or((args.item.is_some() && button == Button::Left).then_some(MarkKind::Menu.name()));
    turn.may_commit()?;
    let aim = Aim::take(&target, wanted, page, bridge).await?;
    let action = Action::begin(bridge, args.accept_dialog)?;
    let mut click = Click::make(&target, aim, wanted, (button, count), &action, turn).await?;

    let mut note = None;
    if let Some(item) = &args.item {
        // The menu was opened, so this is no longer a refusal with nothing changed.
        match choose_item(target.grid(), item, &action).await {
            Ok(()) => click.proofs = &["dropdown_menu_click", ITEM_CLICKED],
            Err(error) => {
                target.grid().close_menu();
                (click.proofs, note) = (&[], Some(error.message));
            }
        }
    }
    let item_clicked = args.item.is_some() && note.is_none();
    let evidence =
        || click.evidence().into_iter().chain(item_clicked.then_some(ITEM_CLICKED)).collect::<Vec<_>>();
    let is_verified = || evidence().iter().any(|sign| click.proofs.contains(sign));
    let patience = if args.verify == Some(false) || note.is_some() { 0.0 } else { EVIDENCE_WITHIN_MS };
    let verified = wait::until(patience, || is_verified().then_some(())).await.is_some();
    let effects = action.finish().await;

    let grid = target.grid();
    bridge.cells.own_editor.replace(grid.typing_in().map(|at| (target.table.name.clone(), at)));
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
        turn: &Turn,
    ) -> Result<Self> {
        let grid = target.grid();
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
        turn.may_commit()?;
        let sent = action.input.click(click.aim.point, button, count).await;
        sent.map(|()| click).map_err(|error| {
            Code::OutcomeUnknown.error(format!("The click was cut short. {}", error.message))
        })
    }

    fn evidence(&self) -> Vec<&'static str> {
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

/// Presses an item of the menu that has just opened. "Parent > Child" goes through a submenu.
async fn choose_item(grid: &Grid, path: &str, action: &Action) -> Result<()> {
    let mut steps = path.split(" > ").peekable();
    while let Some(step) = steps.next() {
        let is_wanted = |(label, _): &(String, Point)| label.to_lowercase() == step.trim().to_lowercase();
        let found = wait::until(MENU_WITHIN_MS, || {
            Some(menu_items(grid).into_iter().filter(is_wanted).collect::<Vec<_>>())
                .filter(|found| !found.is_empty())
        })
        .await;
        let Some([(_, point)]) = found.as_deref() else {
            let labels: Vec<_> = menu_items(grid)
                .into_iter()
                .take(15)
                .map(|(label, _)| clip(&label, 30).into_owned())
                .collect();
            return Err(Code::NotFound.error(format!(
                "Nothing was chosen: the menu has no one item \"{}\". It has: {}.",
                clip(step, 40),
                labels.join(", ")
            )));
        };
        if steps.peek().is_some() {
            action.input.move_to(*point).await?
        } else {
            action.input.click(*point, Button::Left, 1).await?
        }
    }
    Ok(())
}

/// The label and the point of each item that can be pressed now.
fn menu_items(grid: &Grid) -> Vec<(String, Point)> {
    let mut roots = vec![
        grid.canvas().call("getRootNode", ()).unwrap_or_default(),
        grid.canvas().get("ownerDocument"),
        Js::global().get("document"),
    ];
    roots.dedup();
    let items = roots
        .iter()
        .flat_map(|root| root.call("querySelectorAll", (MENU_ITEMS,)).unwrap_or_default().items());
    let reachable = |item: Js| {
        let point = rect_of(&item).centre();
        lineage(&hit(point)?.element)
            .any(|element| element == item)
            .then(|| (item.get("innerText").text().trim().to_owned(), point))
    };
    items.filter_map(reachable).collect()
}
