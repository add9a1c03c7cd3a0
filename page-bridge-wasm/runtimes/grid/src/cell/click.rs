//! `vtable_cell_click`.

use std::cell::Cell as Flag;
use std::rc::Rc;

use bridge_engine::grid::Cell;
use bridge_engine::reply::{Json, Reply};
use bridge_grid::{EventLog, Evidence, GridGeometry, PartKind};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use bridge_page::controls::actionable::{Actionable, wait_until_actionable};
use bridge_page::dom::geometry::Point;
use bridge_page::dom::{self, wait};
use bridge_page::js::Listener;
use bridge_page::labels::text_of;
use serde::Serialize;
use vtable_tools::catalog::cell::{Button, CellClick};
use vtable_tools::{Code, Result, clip};
use web_sys::{Element, Node};

use super::analysis::EDITOR;
use super::click_point::ClickPoint;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::PageTables;

/// A grid reports a click within a frame or two; this is only spent when it never does.
const EVIDENCE_WITHIN_MS: f64 = 400.0;
const DRAWN_WITHIN_MS: f64 = 8000.0;
const MENU_WITHIN_MS: f64 = 1000.0;
const MENU_ITEM: &str = "[role^=menuitem]";

#[derive(Serialize)]
struct Body<'a> {
    table: &'a str,
    #[serde(flatten)]
    at: Cell,
    #[serde(flatten)]
    point: Point,
    verified: bool,
    evidence: Vec<Evidence>,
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
    let (button, count) =
        (args.button.unwrap_or(Button::Left), args.count.map_or(1, |count| count.get() as u32));
    // An analysis calls an editable cell's target "editor", which is the cell itself.
    let wanted = args
        .target
        .as_deref()
        .filter(|target| *target != EDITOR)
        .or((args.item.is_some() && button == Button::Left).then_some(PartKind::Menu.name()));
    call.may_commit()?;
    let click_point = ClickPoint::find(&target, wanted, tables, tools).await?;
    let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
    let mut click = Click::make(&target, click_point, wanted, (button, count), &action, call).await?;

    let (mut note, item_clicked) = (None, Rc::new(Flag::new(false)));
    if let Some(item) = &args.item {
        click.proofs = &[Evidence::ItemClicked];
        // The menu was opened, so this is no longer a refusal with nothing changed.
        if let Err(error) = choose_item(&*target.grid, item, &action, &item_clicked).await {
            target.grid.close_menu();
            note = Some(error.message);
        }
    }
    let evidence = || {
        click
            .evidence()
            .into_iter()
            .chain(item_clicked.get().then_some(Evidence::ItemClicked))
            .collect::<Vec<_>>()
    };
    let is_verified = || evidence().iter().any(|sign| click.proofs.contains(sign));
    let wait_ms = if args.verify == Some(false) || note.is_some() { 0.0 } else { EVIDENCE_WITHIN_MS };
    let verified = wait::until(wait_ms, || is_verified().then_some(())).await.is_some();
    let effects = action.finish().await;

    let grid = &*target.grid;
    tools.own_editor.replace(grid.typing_in().map(|at| (target.table.name.clone(), at)));
    let note = note.or_else(|| {
        (!verified && wait_ms > 0.0).then(|| {
            format!(
                "The click was sent once, but {} gave no sign of it. Look before you click again.",
                grid.library()
            )
        })
    });
    let is_doubtful = click.click_point.part.as_ref().is_some_and(|part| part.cue.is_none());
    let note = note.or_else(|| {
        is_doubtful.then(|| "The target has no pointer cursor, so it may be disabled or mere text.".into())
    });
    let body = Body {
        table: &target.table.name,
        at: click.click_point.at,
        point: click.click_point.point,
        verified,
        evidence: evidence(),
        note,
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

/// Presses an item of the menu that has just opened, and sets `clicked` if the item hears of it. "Parent > Child"
/// goes through a submenu.
async fn choose_item(
    grid: &dyn GridGeometry,
    path: &str,
    action: &Action,
    clicked: &Rc<Flag<bool>>,
) -> Result<()> {
    let mut steps = path.split(" > ").peekable();
    while let Some(step) = steps.next() {
        // While a menu slides in, its items pass through each other's places.
        action.settle().await;
        let Actionable { element, point } =
            wait_until_actionable(MENU_WITHIN_MS, || menu_item(grid, step)).await?;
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

fn menu_item(grid: &dyn GridGeometry, label: &str) -> Result<Element> {
    let (surface, selectors) = (grid.surface(), grid.selectors().menu_item.into_iter().chain([MENU_ITEM]));
    let documents = surface.owner_document().into_iter().chain([dom::document()]).map(Node::from);
    let (mut roots, selector) = (
        Vec::from_iter(dom::root_of(surface).into_iter().chain(documents)),
        Vec::from_iter(selectors).join(", "),
    );
    roots.dedup();
    let items: Vec<_> =
        roots.iter().flat_map(|root| dom::select(root, &selector)).filter(dom::is_shown).collect();
    let is_label = |element: &Element| text_of(element).to_lowercase() == label.trim().to_lowercase();
    // An item may have an icon, a shortcut or an arrow as text beside its label.
    let has_label = |item: &Element| {
        let is_own = |part: &Element| part.closest(&selector).ok().flatten().as_ref() == Some(item);
        dom::select(item, "*").any(|part| is_own(&part) && is_label(&part))
    };
    for is_wanted in [&is_label as &dyn Fn(&Element) -> bool, &has_label] {
        if let [item] = items.iter().filter(|item| is_wanted(item)).collect::<Vec<_>>()[..] {
            return Ok(item.clone());
        }
    }
    let labels: Vec<_> = items.iter().take(15).map(|item| clip(&text_of(item), 30).into_owned()).collect();
    Err(Code::NotFound.error(format!(
        "Nothing was chosen: the menu has no one item \"{}\". It has: {}.",
        clip(label, 40),
        labels.join(", ")
    )))
}
