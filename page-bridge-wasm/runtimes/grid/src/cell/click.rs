//! `vtable_cell_click`.

use std::cell::Cell as Flag;
use std::rc::Rc;

use bridge_engine::grid::{Cell, SortKey};
use bridge_engine::reply::{Json, Reply};
use bridge_grid::{EventLog, Evidence, GridGeometry, PartKind};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use bridge_page::dom::geometry::Point;
use bridge_page::dom::wait;
use serde::Serialize;
use vtable_tools::catalog::cell::{Button, CellClick};
use vtable_tools::{Code, Result, clip};

use super::analysis::EDITOR;
use super::click_point::{ClickPoint, name_of};
use super::menu::{self, OpenMenu};
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::PageTables;

/// A grid reports a click within a frame or two; this is only spent when it never does.
const EVIDENCE_WITHIN_MS: f64 = 400.0;
const DRAWN_WITHIN_MS: f64 = 8000.0;

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(flatten)]
    at: Cell,
    #[serde(flatten)]
    point: Point,
    verified: bool,
    evidence: Vec<Evidence>,
    /// The grid's, if the click was on a sort icon or has changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    sort: Option<Vec<SortKey>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub async fn handle(
    args: &CellClick,
    tables: &PageTables,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let target = Target::resolve(tables, &CellName::of(&args.cell))?;
    let grid = &*target.grid;
    let (button, count) =
        (args.button.unwrap_or(Button::Left), args.count.map_or(1, |count| count.get() as u32));
    // An analysis calls an editable cell's target "editor", which is the cell itself.
    let named = args.target.as_deref().filter(|target| *target != EDITOR);
    let wanted = named.or((args.item.is_some() && button == Button::Left).then_some(PartKind::Menu.name()));
    call.may_commit()?;
    let (sort_before, items_before) = (grid.arrangement().sort, menu::shown_items(grid));
    // Another click would close the menu again.
    let open = tools
        .own_menu
        .take()
        .filter(|menu| args.item.is_some() && menu.is_open_for(&target, named, args.button));
    let (action, click, at, point) = match open {
        Some(OpenMenu { at, point, .. }) => {
            (Action::begin(&tools.watch, call, args.accept_dialog)?, None, at, point)
        }
        None => {
            let click_point = ClickPoint::find(&target, wanted, tables, tools).await?;
            let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
            if args.item.is_some() {
                grid.close_menu();
            }
            let click = Click::make(&target, click_point, wanted, (button, count), &action, call).await?;
            let ClickPoint { at, point, .. } = click.click_point;
            (action, Some(click), at, point)
        }
    };

    let (mut note, item_clicked) = (None, Rc::new(Flag::new(false)));
    // The menu was opened, so this is no longer a refusal with nothing changed.
    if let Some(item) = &args.item
        && let Err(error) = menu::choose_item(grid, item, &action, &item_clicked).await
    {
        grid.close_menu();
        note = Some(error.message);
    }
    let evidence = || {
        let of_click = click.iter().flat_map(Click::evidence);
        Vec::from_iter(of_click.chain(item_clicked.get().then_some(Evidence::ItemClicked)))
    };
    let proofs =
        click.as_ref().filter(|_| args.item.is_none()).map_or(&[Evidence::ItemClicked][..], |own| own.proofs);
    let is_proven = || evidence().iter().any(|sign| proofs.contains(sign));
    let wait_ms = if args.verify == Some(false) || note.is_some() { 0.0 } else { EVIDENCE_WITHIN_MS };
    let has_arrived = wait::until(wait_ms, || is_proven().then_some(())).await.is_some();
    let effects = action.finish().await;

    tools.own_editor.replace(grid.typing_in().map(|at| (target.table.name.clone(), at)));
    tools.own_menu.replace(OpenMenu::left_by_click(&target, (at, point), (wanted, button), &items_before));
    let own = click.as_ref().filter(|_| args.item.is_none());
    let has_answer = !effects.overlays.is_empty() || evidence().contains(&Evidence::LookChanged);
    let is_inert = !has_answer && own.is_some_and(Click::seems_inert);
    let unverified = (!has_arrived && wait_ms > 0.0).then(|| {
        format!(
            "The click was sent once, but {} gave no sign of it. Look before you click again.",
            grid.library()
        )
    });
    let sort = grid.is_live().then(|| grid.arrangement().sort);
    let is_about_sort = evidence().contains(&Evidence::SortClick);
    let body = Body {
        table: &target.table.name,
        at,
        point,
        verified: has_arrived && !is_inert,
        evidence: evidence(),
        sort: sort.filter(|sort| is_about_sort || *sort != sort_before),
        note: note.or(unverified).or_else(|| own?.doubt(has_answer)),
    };
    effects.reply(reply, &body)
}

/// A click that has been sent.
pub struct Click {
    grid: Rc<dyn GridGeometry>,
    click_point: ClickPoint,
    events: Box<dyn EventLog>,
    /// The signs of which any one shows that it arrived.
    proofs: &'static [Evidence],
    was_selected: bool,
    was_editing: bool,
    fingerprint: String,
}

impl Click {
    pub async fn make(
        target: &Target,
        first: ClickPoint,
        wanted: Option<&str>,
        (button, count): (Button, u32),
        action: &Action,
        call: &CallContext,
    ) -> Result<Self> {
        let grid = &*target.grid;
        if button == Button::Right || first.part.as_ref().is_some_and(|part| part.kind == PartKind::Menu) {
            wait::until(DRAWN_WITHIN_MS, || (!grid.is_drawing()).then_some(())).await;
        }
        action.input.move_to(first.point).await?;
        wait::next_task().await;
        // Hovering may redraw the cell, and an icon that it shows can't be pressed until its image has loaded.
        let click_point = ClickPoint::once_uncovered(target, first.at, wanted).await?;
        let click = Self {
            events: grid.listen(grid.range_at(click_point.at), click_point.part.as_ref())?,
            proofs: proofs(click_point.part.as_ref().map(|part| part.kind), button, count),
            was_selected: is_selected(grid, click_point.at),
            was_editing: grid.typing_in() == Some(click_point.at),
            fingerprint: grid.fingerprint(click_point.at),
            grid: target.grid.clone(),
            click_point,
        };
        grid.forget_last_click()?;
        call.may_commit()?;
        let sent = action.input.click(click.click_point.point, button, count).await;
        if click.events.was_stopped() {
            return Err(Code::Conflict.error(
                "The row changed as the mouse went down on it, so the click was kept from the app. Look, and try again.",
            ));
        }
        sent.map(|()| click).map_err(|error| {
            Code::OutcomeUnknown.error(format!("The click was cut short. {}", error.message))
        })
    }

    /// Whether nothing says that its target takes a press. Apps draw a disabled button so.
    fn seems_inert(&self) -> bool {
        self.click_point.part.as_ref().is_some_and(|part| part.cue.is_none()) && !self.events.has_listener()
    }

    /// Why it may not have done what was meant, although it arrived. `has_answer` is whether the app showed anything.
    fn doubt(&self, has_answer: bool) -> Option<String> {
        match &self.click_point.part {
            _ if has_answer => None,
            Some(_) if self.seems_inert() => Some(
                "The target has no pointer cursor and no listener, and the app showed no answer. It is disabled, or mere text."
                    .into(),
            ),
            Some(part) => {
                part.cue.is_none().then(|| "The target has no pointer cursor, so it may be disabled or mere text.".into())
            }
            None => {
                let parts = self.grid.is_live().then(|| self.grid.parts(self.click_point.at))?;
                let button = parts.iter().find(|part| part.kind == PartKind::Button)?;
                let advice = if button.disabled { "which is disabled" } else { "for which pass `target`" };
                Some(format!("The cell was clicked, and not its button \"{}\", {advice}.", clip(name_of(button), 40)))
            }
        }
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let (grid, at) = (&*self.grid, self.click_point.at);
        let mut evidence = self.events.heard();
        evidence.dedup();
        if grid.is_live() {
            let signs = [
                (Evidence::Selected, !self.was_selected && is_selected(grid, at)),
                (
                    Evidence::EditorOpened,
                    !self.was_editing
                        && grid.typing_in().is_some_and(|open| grid.range_at(at).contains(open)),
                ),
                (Evidence::LookChanged, grid.fingerprint(at) != self.fingerprint),
            ];
            evidence.extend(signs.iter().filter(|(_, holds)| *holds).map(|(sign, _)| sign));
        }
        evidence
    }
}

fn is_selected(grid: &dyn GridGeometry, at: Cell) -> bool {
    grid.selection().iter().any(|block| block.contains(at))
}

/// That the cell was clicked does not show that the thing in it was.
fn proofs(kind: Option<PartKind>, button: Button, count: u32) -> &'static [Evidence] {
    match kind {
        _ if button == Button::Right => &[Evidence::ContextmenuCell, Evidence::ShowMenu],
        _ if count == 2 => &[Evidence::DblclickCell, Evidence::EditorOpened],
        None => &[Evidence::ClickCell, Evidence::Selected, Evidence::EditorOpened],
        Some(PartKind::Sort) => &[Evidence::SortClick],
        Some(PartKind::Menu) => &[Evidence::DropdownIconClick, Evidence::ShowMenu],
        Some(PartKind::Expand) => &[Evidence::TreeHierarchyStateChange],
        Some(PartKind::Checkbox) => &[Evidence::CheckboxStateChange, Evidence::LookChanged],
        Some(PartKind::Radio) => &[Evidence::RadioStateChange, Evidence::LookChanged],
        Some(PartKind::Switch) => &[Evidence::SwitchStateChange, Evidence::LookChanged],
        Some(PartKind::Button) => &[Evidence::ButtonClick, Evidence::ShapeClicked],
        Some(PartKind::Icon) => &[Evidence::IconClick, Evidence::ShapeClicked],
        Some(PartKind::Link | PartKind::Custom) => {
            &[Evidence::ShapeClicked, Evidence::ClickCell, Evidence::LookChanged]
        }
    }
}
