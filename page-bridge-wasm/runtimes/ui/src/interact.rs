//! `ui_interact`.

use bridge_engine::files::{File, Transfer};
use bridge_engine::mask::refusal;
use bridge_engine::reply::{Json, Reply};
use bridge_page::action::Action;
use bridge_page::call::CallContext;
use bridge_page::controls::actionable::{
    Actionable, is_disabled, visible_part, visible_point, wait_until_actionable,
};
use bridge_page::controls::select::{combobox_of, widget_of};
use bridge_page::controls::{choose, field_for, fill, take_focus};
use bridge_page::dom::geometry::{Point, hit, viewport};
use bridge_page::dom::select;
use bridge_page::dom::tree::{self, is_text_field};
use bridge_page::dom::{control_of, describe, is_shown, matches};
use bridge_page::input::focus::{FOCUSABLE, blur, focused};
use bridge_page::input::{Button, Chord};
use bridge_page::mask::{GridGuard, regions};
use bridge_page::user_focus::agents_focus;
use serde::Serialize;
use vtable_tools::catalog::ui::{Gesture, Interact};
use vtable_tools::remark::is_ref;
use vtable_tools::{Code, Error, Result};
use web_sys::Element;

use super::entry::{Entry, value_of};
use super::locator::{Description, Locator};
use super::replay::remark_on_field;
use super::upload::Receiver;
use crate::Ui;

const DEFAULT_TIMEOUT_MS: f64 = 3000.0;
const TOGGLE: &str = "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch]";

#[derive(Serialize)]
struct Body {
    #[serde(skip_serializing_if = "Option::is_none")]
    as_given: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<Entry>,
}

/// What to send. All that can refuse a call without touching the page has been checked by the time there is one.
enum Plan<'a> {
    Click(Point),
    Hover(Point),
    Drag(Point, Point),
    Fill(Element, &'a str),
    Toggle(Element, Point, bool),
    Select(Element, &'a str),
    Press(Option<Element>, &'a str),
    Upload(Receiver),
}

impl Plan<'_> {
    fn check_mask(&self, grids: &dyn GridGuard) -> Result<()> {
        grids.clear_page()?;
        let check_point = |point: &Point| {
            hit(*point).map_or(Ok(()), |hit| regions::check(&hit.element))?;
            grids.check_point(*point)
        };
        // Text that is copied or dragged could be put where the agent can read it.
        let check_selection =
            || if regions::are_selected() { Err(refusal("Some of the selected text")) } else { Ok(()) };
        match self {
            Self::Click(point) | Self::Hover(point) => check_point(point),
            Self::Drag(from, to) => check_point(from).and(check_point(to)).and_then(|()| check_selection()),
            Self::Press(target, keys) => {
                let chord = Chord::parse(keys)?;
                let Some(target) = target.clone().or_else(focused) else { return Ok(()) };
                // These two lead out of a region.
                if !matches!(chord.key.key.as_str(), "Tab" | "Escape") {
                    regions::check(&target).and_then(|()| check_selection())?;
                }
                grids.check_keys(&target, &chord)
            }
            Self::Fill(..) | Self::Toggle(..) | Self::Select(..) | Self::Upload(_) => Ok(()),
        }
    }
}

struct Interaction<'a> {
    args: &'a Interact,
    ui: &'a Ui,
    timeout_ms: f64,
    files: Vec<File>,
}

fn bad(message: &str) -> Error {
    Code::BadArguments.error(message)
}

pub async fn handle(args: &Interact, ui: &Ui, call: &CallContext, reply: &Reply) -> Result<Json> {
    let timeout_ms = timeout_of(args);
    let files = match (args.action, Transfer::files(call.transfer.as_deref())) {
        (Gesture::Upload, files) => files?,
        (_, Ok(_)) => return Err(bad("`files` is for upload.")),
        (_, Err(_)) => Vec::new(),
    };
    let interaction = Interaction { args, ui, timeout_ms, files };
    call.may_commit()?;
    let planned = interaction.plan().await;
    remark_on_field(args, ui, call, || match &planned {
        Ok((Plan::Fill(field, _) | Plan::Press(Some(field), _), _)) => Some(field.clone()),
        Ok((_, element)) => element.clone(),
        // A replay repeats the app's refusals too.
        Err(_) => locator_of(args).ok()??.find(ui).ok().filter(is_text_field),
    });
    let (plan, element) = planned?;
    plan.check_mask(&*ui.watch.grids)?;
    let before = element.as_ref().map(|element| Entry::of(ui, element));
    call.may_commit()?;
    let action = Action::begin(&ui.watch, call, args.accept_dialog)?;
    let accepted = interaction.send(&plan, &action).await?;
    let effects = action.finish().await;
    let as_given = match &plan {
        Plan::Fill(field, text) => Some(value_of(&ui.watch.profile(), field) == text.replace("\r\n", "\n")),
        Plan::Toggle(toggle, _, wanted) => Some(is_checked(toggle) == *wanted),
        _ => None,
    };
    let after =
        element.filter(|element| is_shown(&visible_part(element))).map(|element| Entry::of(ui, &element));
    let entry =
        after.or(before.map(|before| Entry { value: None, states: vec!["gone"], error: None, ..before }));
    effects.reply(reply, &Body { as_given, accepted, element: entry })
}

pub fn timeout_of(args: &Interact) -> f64 {
    args.timeout_ms.map_or(DEFAULT_TIMEOUT_MS, |timeout| timeout.get() as f64)
}

fn value_in(args: &Interact) -> Result<&str> {
    args.value.as_deref().ok_or_else(|| bad("This action needs `value`."))
}

pub fn locator_of(args: &Interact) -> Result<Option<Locator<'_>>> {
    let Interact { r#ref, role, name, text, css, xpath, frame, .. } = args;
    let [r#ref, role, name, text, css, xpath, frame] =
        [r#ref, role, name, text, css, xpath, frame].map(Option::as_deref);
    Description { r#ref, role, name, text, css, xpath, frame }.locator()
}

pub fn check_arguments(args: &Interact) -> Result<()> {
    if args.action != Gesture::Click && (args.button.is_some() || args.count.is_some()) {
        return Err(bad("`button` and `count` are for click."));
    }
    match args.action {
        Gesture::Click | Gesture::Hover | Gesture::Upload if args.value.is_some() => {
            Err(bad("This action takes no `value`."))
        }
        Gesture::Click | Gesture::Hover | Gesture::Upload => Ok(()),
        Gesture::Press => Chord::parse(value_in(args)?).map(drop),
        _ => value_in(args).map(drop),
    }
}

fn is_checked(toggle: &Element) -> bool {
    matches(toggle, "input:checked:not([aria-checked]), [aria-checked=true]")
}

impl<'a> Interaction<'a> {
    fn value(&self) -> Result<&'a str> {
        value_in(self.args)
    }

    /// With the element that the result describes.
    async fn plan(&self) -> Result<(Plan<'a>, Option<Element>)> {
        check_arguments(self.args)?;
        match (locator_of(self.args)?, self.args.x, self.args.y, &self.args.analysis_id) {
            (Some(locator), None, None, None) => self.plan_on(locator).await,
            (None, Some(x), Some(y), Some(analysis)) => {
                Ok((self.plan_at(Point { x, y }, analysis).await?, None))
            }
            (None, None, None, None) if self.args.action == Gesture::Press && self.args.frame.is_none() => {
                let element = agents_focus().or_else(focused).filter(|element| !matches(element, "body"));
                Ok((Plan::Press(agents_focus(), self.value()?), element))
            }
            _ => Err(bad(
                "Name the element in one way: ref, role and name, text, css, xpath, or x and y with the analysis_id of \
                 the vtable_analysis that gave them.",
            )),
        }
    }

    async fn plan_at(&self, point: Point, analysis: &str) -> Result<Plan<'a>> {
        let plan = match self.args.action {
            Gesture::Click => Plan::Click(point),
            Gesture::Hover => Plan::Hover(point),
            Gesture::Drag => Plan::Drag(point, self.end_of_drag(point, self.drop_target().await?)?),
            _ => {
                return Err(bad(
                    "A point takes click, hover or drag. To type into a cell, use vtable_cell_type.",
                ));
            }
        };
        self.ui.tables.recheck_point(analysis, point).map(|()| plan)
    }

    async fn plan_on(&self, locator: Locator<'a>) -> Result<(Plan<'a>, Option<Element>)> {
        locator.check(self.ui)?;
        if self.args.action == Gesture::Upload
            && let Some(input) = Receiver::named_input(locator, self.ui, self.timeout_ms).await?
        {
            return Ok((Plan::Upload(input), None));
        }
        let drop_target = if self.args.action == Gesture::Drag { self.drop_target().await? } else { None };
        let Actionable { element, point } =
            wait_until_actionable(self.timeout_ms, || self.usable(locator.find(self.ui)?)).await?;
        let plan = match self.args.action {
            Gesture::Click => Plan::Click(point),
            Gesture::Hover => Plan::Hover(point),
            Gesture::Drag => Plan::Drag(point, self.end_of_drag(point, drop_target)?),
            Gesture::Select => Plan::Select(element.clone(), self.value()?),
            Gesture::Press => Plan::Press(Some(key_target(&element)), self.value()?),
            Gesture::Upload => Plan::Upload(Receiver::of(&element, point)?),
            Gesture::Fill if matches(&element, TOGGLE) => {
                let wanted =
                    self.value()?.parse().map_err(|_| bad("For this control, `value` is true or false."))?;
                Plan::Toggle(element.clone(), point, wanted)
            }
            Gesture::Fill => Plan::Fill(field_for(&element, self.value()?)?, self.value()?),
        };
        Ok((plan, Some(element)))
    }

    /// What the action is really done to, if it can be done now.
    fn usable(&self, found: Element) -> Result<Element> {
        let control = tree::closest(&found, "label").and_then(|label| control_of(&label));
        let control = control.filter(|_| !matches(&found, FOCUSABLE)).unwrap_or_else(|| found.clone());
        regions::check(&control)?;
        let widget = widget_of(&self.ui.watch.profile(), &control);
        if self.args.action != Gesture::Hover
            && is_disabled(&widget.as_ref().map_or(control.clone(), combobox_of))
        {
            return Err(Code::NotEditable.error(format!("{} is disabled.", describe(&found))));
        }
        match self.args.action {
            Gesture::Click | Gesture::Hover | Gesture::Drag | Gesture::Upload => {
                // A select's own input may be a pixel wide, or lie under its text.
                Ok(widget.filter(|widget| combobox_of(widget) == found).unwrap_or(found))
            }
            Gesture::Fill if !matches(&control, TOGGLE) => {
                field_for(&control, self.value()?).map(|field| widget.unwrap_or(field))
            }
            _ => Ok(widget.unwrap_or(control)),
        }
    }

    fn drag_offset(&self) -> Option<(f64, f64)> {
        let (dx, dy) = self.args.value.as_ref()?.split_once(',')?;
        dx.trim().parse().ok().zip(dy.trim().parse().ok())
    }

    async fn drop_target(&self) -> Result<Option<Element>> {
        let value = Some(self.value()?);
        let description = match value.is_some_and(is_ref) {
            _ if self.drag_offset().is_some() => return Ok(None),
            true => Description { r#ref: value, ..Description::default() },
            false => Description { css: value, frame: self.args.frame.as_deref(), ..Description::default() },
        };
        let Some(locator) = description.locator()? else { return Ok(None) };
        locator.check(self.ui)?;
        Ok(Some(wait_until_actionable(self.timeout_ms, || locator.find(self.ui)).await?.element))
    }

    fn end_of_drag(&self, start: Point, target: Option<Element>) -> Result<Point> {
        let by_offset = self.drag_offset().map(|(dx, dy)| Point { x: start.x + dx, y: start.y + dy });
        let end = target.and_then(|target| visible_point(&visible_part(&target)).ok()).or(by_offset);
        end.filter(|end| viewport().contains(*end))
            .ok_or_else(|| Code::Covered.error("Both ends of a drag must be in the viewport at once."))
    }

    /// For an upload, returns whether the page took the files.
    async fn send(&self, plan: &Plan<'_>, action: &Action) -> Result<Option<bool>> {
        let (input, button) = (&action.input, self.args.button.unwrap_or(Button::Left));
        let sent = match plan {
            // These refuse only while the value is as it was.
            Plan::Fill(field, text) => return fill(action, field, text).await.map(|()| None),
            Plan::Select(widget, label) => {
                return choose(action, widget, label).await.map(|()| None);
            }
            Plan::Upload(receiver) => return receiver.give(&self.files, input).await.map(Some),
            Plan::Click(point) => {
                if let Some(analysis) = &self.args.analysis_id {
                    // An icon that shows on hover takes no press until it has been drawn.
                    input.move_to(*point).await?;
                    action.settle().await;
                    self.ui.tables.recheck_point(analysis, *point)?;
                }
                input.click(*point, button, self.args.count.map_or(1, |count| count.get() as u32)).await
            }
            Plan::Hover(point) => input.move_to(*point).await,
            Plan::Drag(from, to) => input.drag(*from, *to).await,
            Plan::Toggle(toggle, _, wanted) if is_checked(toggle) == *wanted => Ok(()),
            Plan::Toggle(_, point, _) => input.click(*point, button, 1).await,
            Plan::Press(target, keys) => {
                match target {
                    Some(body) if matches(body, "body") => blur()?,
                    Some(target) => take_focus(target).await?,
                    None => {}
                }
                input.press(keys).await
            }
        };
        sent.map(|()| None).map_err(|error| match error.code {
            // The hub finds these before it presses anything: the page around a frame in the way, or a paste.
            Code::Covered | Code::Denied if input.is_trusted() => error,
            _ => Code::OutcomeUnknown.error(format!("The input broke off part way. {}", error.message)),
        })
    }
}

/// The element, or else the only thing in it that takes keys, or else what around it does.
fn key_target(element: &Element) -> Element {
    let inner: Vec<_> = select(element, FOCUSABLE).collect();
    match &inner[..] {
        _ if matches(element, FOCUSABLE) => element.clone(),
        [only] => only.clone(),
        _ => tree::closest(element, FOCUSABLE).unwrap_or_else(|| combobox_of(element)),
    }
}
