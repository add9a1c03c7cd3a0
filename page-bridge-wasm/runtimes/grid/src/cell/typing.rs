//! `vtable_cell_type`.

use bridge_engine::edit::{TypedEdit, check_editable};
use bridge_engine::grid::Cell;
use bridge_engine::history::{Settlement, SideEffects};
use bridge_engine::reply::{Json, Reply, first};
use bridge_engine::run::Run;
use bridge_engine::value::Value;
use bridge_grid::{Evidence, GridGeometry, OpenEditor};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use bridge_page::controls;
use bridge_page::dom::geometry::rect_of;
use bridge_page::dom::{self, wait};
use bridge_page::js::Js;
use bridge_page::labels::text_of;
use bridge_page::watch::overlay::Kind;
use serde::Serialize;
use vtable_tools::catalog::cell::{Button, CellType};
use vtable_tools::{Code, Result};
use web_sys::Element;

use super::click::Click;
use super::click_point::ClickPoint;
use super::target::{CellName, Target};
use crate::GridTools;
use crate::tables::{PageTables, finder};

const OPENS_WITHIN_MS: f64 = 500.0;
/// An editor may render its control after fetching something.
const CONTROL_WITHIN_MS: f64 = 2000.0;
const VALIDATES_WITHIN_MS: f64 = 20_000.0;
const CONTROLS: &str = "input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false]), [role=combobox]";

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    table: &'a str,
    #[serde(flatten)]
    at: Cell,
    accepted: bool,
    value: Value,
    text: Value,
    /// Why it was not accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Value>,
    edit: Option<&'a str>,
    #[serde(flatten)]
    settlement: Settlement<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    side_effects: Option<SideEffects<'a>>,
}

pub async fn handle(
    args: &CellType,
    tables: &PageTables,
    tools: &GridTools,
    call: &CallContext,
    reply: &Reply,
) -> Result<Json> {
    let target = Target::resolve(tables, &CellName::of(&args.cell))?;
    let (grid, refuse) = (&*target.grid, |why: &str| Code::NotEditable.error(why));
    let (Some(field), Some(row)) =
        (target.field().or_else(|| target.table.field(args.cell.field.as_deref()?).ok()), target.row)
    else {
        return Err(refuse("The cell shows no field of a record. Name one by `field` and `where`."));
    };
    if field.toggle().is_some() {
        return Err(refuse("The cell is a control with no text. Press it with vtable_cell_click."));
    }
    check_editable(&target.table, row, field)?;
    grid.check_typing()?;
    call.may_commit()?;
    let click_point = ClickPoint::find(&target, None, tables, tools).await?;
    let (at, edit) =
        (click_point.at, TypedEdit::start(&target.table, row, field, &args.text, finder(&tools.registry))?);

    let alerts_before = alerts(grid);
    let action = Action::begin(&tools.watch, call, args.accept_dialog)?;
    let editor = open(&target, click_point, &action, call).await?;
    let edit = edit.observe().inspect_err(|_| editor.cancel())?;
    let typed = type_into(&*editor, grid, &args.text, &action).await;
    let new_alert = alerts(grid).into_iter().rfind(|alert| !alerts_before.contains(alert));
    let was_left_open = editor.is_open();
    // What is left open would block the user, and the next call.
    editor.cancel();
    drop(editor);
    tools.own_editor.take();

    let unknown = |error: vtable_tools::Error| {
        Code::OutcomeUnknown
            .error(format!("The text was typed, but the cell can't be read back. {}", error.message))
    };
    let mut seen = edit.finish(&Run::new(call, args.wait_ms, false)).await.map_err(unknown)?;
    let effects = action.effects().without_pending();
    let edit = call.record_outcome("vtable_cell_type", &args.text, &mut seen.outcome);
    let report = seen.outcome.report;
    report.check_whole(edit.as_deref(), reply)?;
    let complaint = match typed {
        Err(error) if edit.is_none() => return Err(error),
        typed => typed.unwrap_or_default(),
    };
    let is_as_typed = [seen.value.to_text(), seen.text.to_text()].contains(&args.text);
    let accepted = !was_left_open && (seen.has_changed || is_as_typed);
    let message = (!accepted).then(|| {
        let said = effects
            .overlays
            .iter()
            .rfind(|overlay| overlay.kind != Kind::Dropdown && !overlay.text.is_empty());
        Value::Text(
            said.map(|overlay| overlay.text.clone())
                .or(new_alert.map(|(_, text)| text))
                .or(complaint)
                .unwrap_or_else(|| "The app refused it and gave no reason.".into()),
        )
        .brief()
    });
    // Each change takes some 100 bytes, and the rest of the result needs most of a small max_bytes.
    let room = reply.max_bytes / 1000;
    let body = Body {
        notes: first(&report.notes, room),
        settlement: report.settlement(room),
        table: &target.table.name,
        at,
        accepted,
        value: seen.value.brief(),
        text: seen.text.brief(),
        message,
        edit: edit.as_deref(),
        side_effects: report.side_effects(room),
    };
    effects.reply(reply, &body)
}

/// The messages shown in the flow of the grid's document, where they are no overlays.
fn alerts(grid: &dyn GridGeometry) -> Vec<(Element, String)> {
    let alerts = grid
        .surface()
        .owner_document()
        .into_iter()
        .flat_map(|document| dom::select(&document, "[role=alert]"));
    alerts
        .map(|alert| (alert.clone(), text_of(&alert)))
        .filter(|(alert, text)| !text.is_empty() && rect_of(alert).width > 0.0)
        .collect()
}

/// Opens the editor as the app expects its user to.
async fn open(
    target: &Target,
    click_point: ClickPoint,
    action: &Action,
    call: &CallContext,
) -> Result<Box<dyn OpenEditor>> {
    let (grid, at) = (&*target.grid, click_point.at);
    grid.open_editor()?.inspect(|left_open| left_open.cancel());
    let is_open = || grid.typing_in().is_some_and(|open| grid.range_at(at).contains(open)).then_some(());
    let clicks = grid.clicks_to_edit();
    let click =
        Click::make(target, click_point, None, (Button::Left, clicks.unwrap_or(1)), action, call).await?;
    // An app may open its editors from a key or a handler of its own, and a slow page takes two clicks for singles.
    let was_missed =
        || clicks.is_none() || (clicks == Some(2) && !click.evidence().contains(&Evidence::DblclickCell));
    if wait::until(if clicks.is_some() { OPENS_WITHIN_MS } else { 0.0 }, is_open).await.is_none()
        && was_missed()
    {
        target.confirm(at)?;
        grid.start_editing(at)?;
    }
    let editor = grid.open_editor()?.filter(|_| is_open().is_some());
    let editor =
        editor.ok_or_else(|| Code::NotEditable.error("The app did not open an editor for the cell."))?;
    target.confirm(at).inspect_err(|_| editor.cancel()).map(|()| editor)
}

/// Returns what the control itself says is wrong, if anything.
async fn type_into(
    editor: &dyn OpenEditor,
    grid: &dyn GridGeometry,
    text: &str,
    action: &Action,
) -> Result<Option<String>> {
    let control = wait::until(CONTROL_WITHIN_MS, || control_of(editor, grid)).await.ok_or_else(|| {
        Code::Unsupported.error("The editor has nothing to type in. Double-click the cell and use ui_snapshot and ui_interact, or use vtable_edit.")
    })?;
    if controls::is_select(&action.profile(), &control) {
        controls::choose(action, &control, text).await?;
    } else {
        controls::fill(action, &control, text).await?;
        // In a textarea Enter is a line break.
        if editor.is_open() && !dom::matches(&control, "textarea") {
            action.input.press("Enter").await?;
        }
    }
    if editor.is_open() {
        // A framework hands the value to its editor a moment later.
        action.settle().await;
        editor.finish()?;
    }
    if wait::until(VALIDATES_WITHIN_MS, || (!editor.is_validating()).then_some(())).await.is_none() {
        return Err(Code::OutcomeUnknown
            .error("The app's validator has not answered, and may still accept the text."));
    }
    Ok(["validationMessage", "title"]
        .iter()
        .find_map(|name| dom::text_property(&control, name).filter(|message| !message.is_empty())))
}

/// The editor's one control: the one with the focus, or else the first that it claims.
fn control_of(editor: &dyn OpenEditor, grid: &dyn GridGeometry) -> Option<Element> {
    let root = dom::root_of(grid.surface())?;
    let is_internal =
        |element: &Element| grid.selectors().internal_input.is_some_and(|own| dom::matches(element, own));
    let is_control = |element: &Element| {
        dom::matches(element, CONTROLS) && !is_internal(element) && rect_of(element).width > 0.0
    };
    let is_in_grid = |element: &Element| dom::ancestors(element).any(|around| around == grid.container());
    let focused = dom::as_element(Js::of(&root).get("activeElement"));
    focused.filter(|element| is_control(element) && (editor.owns(element) || is_in_grid(element))).or_else(
        || {
            dom::select(&root, CONTROLS)
                .find(|element| is_in_grid(element) && is_control(element) && editor.owns(element))
        },
    )
}
