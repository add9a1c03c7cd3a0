//! The menu that a click on a cell opens, and choosing an item from it.

use std::cell::Cell as Flag;
use std::rc::Rc;

use bridge_engine::grid::{Cell, Record};
use bridge_grid::GridGeometry;
use bridge_page::action::Action;
use bridge_page::controls::actionable::{Actionable, is_disabled, wait_until_actionable};
use bridge_page::dom::{self, geometry::Point};
use bridge_page::js::Listener;
use bridge_page::labels::text_of;
use vtable_tools::catalog::cell::Button;
use vtable_tools::{Code, Result, clip};
use web_sys::{Element, Node};

use super::target::Target;

const MENU_WITHIN_MS: f64 = 1000.0;
const MENU_ITEM: &str = "[role^=menuitem]";
/// VTable's menus, and some kits', say so only by a class.
const DISABLED_ITEM: &str = "[class*=item-disabled], .disabled, .is-disabled";

/// A menu that the agent's last click has left open.
pub struct OpenMenu {
    table: String,
    pub at: Cell,
    pub point: Point,
    record: Option<Record>,
    /// What was pressed in the cell, and with which button.
    target: Option<String>,
    button: Button,
    items: Vec<Element>,
}

impl OpenMenu {
    /// None unless items show now that did not `before` the click.
    pub fn left_by_click(
        cell: &Target,
        (at, point): (Cell, Point),
        (target, button): (Option<&str>, Button),
        before: &[Element],
    ) -> Option<Self> {
        let mut items = cell.grid.is_live().then(|| shown_items(&*cell.grid))?;
        items.retain(|item| !before.contains(item));
        let (table, record, target) = (cell.table.name.clone(), cell.record(), target.map(str::to_lowercase));
        (!items.is_empty()).then_some(Self { table, at, point, record, target, button, items })
    }

    /// Whether it still shows, and is the one that a call means. A call need not repeat `target` and `button`.
    pub fn is_open_for(&self, cell: &Target, target: Option<&str>, button: Option<Button>) -> bool {
        self.table == cell.table.name
            && cell.cell() == Ok(Some(self.at))
            && self.record == cell.record()
            && target.is_none_or(|target| self.target == Some(target.to_lowercase()))
            && button.is_none_or(|button| button == self.button)
            && self.items.iter().all(dom::is_shown)
    }
}

/// Presses an item of the menu that has just opened, and sets `clicked` if the item hears of it. "Parent > Child"
/// goes through a submenu.
pub async fn choose_item(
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

/// Those of every menu that shows in the grid's document or the top one.
pub fn shown_items(grid: &dyn GridGeometry) -> Vec<Element> {
    let (surface, selector) = (grid.surface(), item_selector(grid));
    let documents = surface.owner_document().into_iter().chain([dom::document()]).map(Node::from);
    let mut roots = Vec::from_iter(dom::root_of(surface).into_iter().chain(documents));
    roots.dedup();
    roots.iter().flat_map(|root| dom::select(root, &selector)).filter(dom::is_shown).collect()
}

fn item_selector(grid: &dyn GridGeometry) -> String {
    Vec::from_iter(grid.selectors().menu_item.into_iter().chain([MENU_ITEM])).join(", ")
}

fn menu_item(grid: &dyn GridGeometry, label: &str) -> Result<Element> {
    let (items, selector) = (shown_items(grid), item_selector(grid));
    if items.is_empty() {
        return Err(Code::NotFound.error(
            "Nothing was chosen: no menu is open after the click. If the click closed one, call again. For a context \
             menu, pass `button`: right.",
        ));
    }
    let is_label = |element: &Element| text_of(element).to_lowercase() == label.trim().to_lowercase();
    // An item may have an icon, a shortcut or an arrow as text beside its label.
    let has_label = |item: &Element| {
        let is_own = |part: &Element| part.closest(&selector).ok().flatten().as_ref() == Some(item);
        dom::select(item, "*").any(|part| is_own(&part) && is_label(&part))
    };
    for is_wanted in [&is_label as &dyn Fn(&Element) -> bool, &has_label] {
        if let [item] = items.iter().filter(|item| is_wanted(item)).collect::<Vec<_>>()[..] {
            if is_disabled(item) || dom::matches(item, DISABLED_ITEM) {
                return Err(Code::NotEditable
                    .error(format!("Nothing was chosen: \"{}\" is disabled.", clip(label, 40))));
            }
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
