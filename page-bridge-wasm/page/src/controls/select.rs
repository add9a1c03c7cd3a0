//! Choosing an option by its label, in a native select or a library's.

use vtable_tools::{Code, Result};
use wasm_bindgen::JsCast;
use web_sys::{Element, EventInit, HtmlOptionElement, HtmlSelectElement};

use super::actionable::{is_disabled, wait_until_actionable, with_hidden_tab_hint};
use super::fill;
use crate::action::Action;
use crate::clock::keep_alive;
use crate::dom::tree::{self, is_text_field};
use crate::dom::{
    self, ancestors, attribute, cast, describe, element_by_id, field_value, html, invoke, is_read_only,
    is_shown, matches, select, style, text_property, wait,
};
use crate::input::events::dispatch;
use crate::input::{Button, Input, focus};
use crate::js::{self, Js};
use crate::labels::{Similarity, best, list, normalize, quoted, similarity, text_of};
use crate::mask::regions;
use crate::profile::Profile;
use crate::watch::overlay::{Kind, options_of};

const OPEN_MS: f64 = 3000.0;
/// How long options may take to arrive, from a server behind a debounce.
const LOAD_MS: f64 = 1500.0;
const SCAN_MS: f64 = 8000.0;
const MOST_KEY_STEPS: usize = 300;
const COMBOBOX: &str = "[role=combobox], [aria-haspopup=listbox]";

/// The outermost element of the select that an element belongs to.
pub fn widget_of(profile: &Profile, element: &Element) -> Option<Element> {
    tree::closest(element, "select")
        .or_else(|| profile.select.closest(element))
        .or_else(|| tree::closest(element, COMBOBOX))
}

/// The part of a select that takes the focus and holds its ARIA state.
pub fn combobox_of(widget: &Element) -> Element {
    select(widget, COMBOBOX).next().unwrap_or_else(|| widget.clone())
}

/// What scrolls an option within its dropdown.
pub fn scroller_of(option: &Element, dropdown: &Element) -> Option<Element> {
    let overflows = |element: &Element| {
        element.scroll_height() > element.client_height() + 1 && style(element, "overflow-y") != "visible"
    };
    ancestors(option).skip(1).take_while(|around| tree::is_within(around, dropdown)).find(overflows)
}

pub fn is_select(profile: &Profile, element: &Element) -> bool {
    widget_of(profile, element).is_some()
}

/// Chooses the option with this label, or else the only one whose label holds it. A select that takes several
/// options keeps those it has. After an error the selection is as it was.
pub async fn choose(action: &Action, element: &Element, text: &str) -> Result<()> {
    let profile = action.profile();
    let root = widget_of(&profile, element).ok_or_else(|| {
        Code::BadArguments
            .error(format!("{} is not a select. Click it, and then the item.", describe(element)))
    })?;
    let combobox = combobox_of(&root);
    if is_disabled(&combobox) {
        return Err(Code::NotEditable.error(format!("{} is disabled.", describe(&root))));
    }
    if let Some(native) = cast(&root) {
        return choose_native(&action.input, native, text).await;
    }
    let widget = Widget { action, profile: &profile, root, combobox };
    let was_open = widget.dropdown().is_some();
    let outcome = widget.pick(text, was_open).await;
    action.settle().await;
    if outcome.is_err() && widget.search_box().is_some_and(|field| !field_value(&field).is_empty()) {
        widget.search("").await?;
    }
    if !was_open && widget.dropdown().is_some() {
        action.input.press("Escape").await?;
    }
    outcome
}

#[derive(Clone)]
struct Choice {
    element: Element,
    label: String,
    /// Where its list was scrolled to when it was seen.
    scroll_top: f64,
}

fn only(choices: &[Choice], text: &str) -> Result<Choice> {
    let labels = |choices: &[&Choice]| list(choices.iter().map(|choice| quoted(&choice.label)));
    match &best(choices, text, |choice| choice.label.clone())[..] {
        [only] => Ok((*only).clone()),
        [] => Err(Code::NotFound.error(format!(
            "No option is like {}. Options: {}.",
            quoted(text),
            labels(&choices.iter().collect::<Vec<_>>())
        ))),
        several => Err(Code::Ambiguous.error(format!(
            "Several options are like {}: {}.",
            quoted(text),
            labels(several)
        ))),
    }
}

fn enabled(option: Element) -> Result<Element> {
    match is_disabled(&option) {
        true => {
            Err(Code::InvalidValue.error(format!("The option {} is disabled.", quoted(&text_of(&option)))))
        }
        false => Ok(option),
    }
}

async fn choose_native(input: &Input, select: &HtmlSelectElement, text: &str) -> Result<()> {
    let choice =
        |element: Element| Choice { label: normalize(&option_label(&element)), element, scroll_top: 0.0 };
    let choices: Vec<_> = dom::select(select, "option")
        .filter(|option| !Js::of(option).get("hidden").is_truthy() && !regions::is_masked(option))
        .map(choice)
        .collect();
    let option: HtmlOptionElement = enabled(only(&choices, text)?.element)?.unchecked_into();
    focus::focus(select)?;
    if option.selected() {
        return Ok(());
    }
    if input.is_trusted() && choose_by_keys(input, select, &option).await? {
        return Ok(());
    }
    option.set_selected(true);
    input.announce_value(select)
}

/// A drop-down's list is no part of the page, and takes no pointer. It does take keys, and reports only the last stop.
async fn choose_by_keys(input: &Input, select: &HtmlSelectElement, option: &Element) -> Result<bool> {
    let is_stop = |option: &Element| !matches(option, ":disabled") && style(option, "display") != "none";
    let stops: Vec<_> = dom::select(select, "option").filter(is_stop).collect();
    let Some(position) = stops.iter().position(|stop| stop == option) else { return Ok(false) };
    let from_end = stops.len() - 1 - position;
    let (start, step, steps) =
        if position <= from_end { ("Home", "ArrowDown", position) } else { ("End", "ArrowUp", from_end) };
    if steps > MOST_KEY_STEPS || select.multiple() || select.size() > 1 {
        return Ok(false);
    }
    input.press("Space").await?;
    // Without the list, each key would be a change of its own.
    if !matches(select, ":open") {
        return Ok(false);
    }
    for key in [start].into_iter().chain(std::iter::repeat_n(step, steps)).chain(["Enter"]) {
        input.press(key).await?;
    }
    Ok(true)
}

struct Widget<'a> {
    action: &'a Action,
    profile: &'a Profile,
    root: Element,
    combobox: Element,
}

impl Widget<'_> {
    /// Its list, if that is open.
    fn dropdown(&self) -> Option<Element> {
        let expanded = attribute(&self.combobox, "aria-expanded");
        if expanded.as_deref() == Some("false") || !dom::is_on_page(&self.root) {
            return None;
        }
        let id =
            attribute(&self.combobox, "aria-controls").or_else(|| attribute(&self.combobox, "aria-owns"));
        let open =
            self.action.open_overlays().into_iter().rev().filter(|overlay| overlay.kind == Kind::Dropdown);
        let open: Vec<_> = open.map(|overlay| overlay.element).collect();
        let holds_list =
            |dropdown: &&Element| select(dropdown, "[id]").any(|inner| text_property(&inner, "id") == id);
        let by_id = || element_by_id(&self.combobox, id.as_ref()?);
        open.iter()
            .find(holds_list)
            .cloned()
            .or_else(|| by_id().filter(is_shown))
            .or_else(|| open.first().cloned())
    }

    fn search_box(&self) -> Option<Element> {
        Some(self.combobox.clone()).filter(|field| is_text_field(field) && !is_read_only(field))
    }

    fn drawn(&self) -> Vec<Choice> {
        let options = self.dropdown().map(|dropdown| options_of(&dropdown, self.profile)).unwrap_or_default();
        options
            .into_iter()
            .map(|element| Choice { label: text_of(&element), element, scroll_top: 0.0 })
            .collect()
    }

    fn labels(&self) -> Vec<String> {
        self.drawn().into_iter().map(|choice| choice.label).collect()
    }

    async fn search(&self, text: &str) -> Result<()> {
        fill(self.action, &self.combobox, text).await?;
        self.action.settle().await;
        Ok(())
    }

    async fn pick(&self, text: &str, is_open: bool) -> Result<()> {
        if !is_open {
            let point = wait_until_actionable(OPEN_MS, || Ok(self.root.clone())).await?.point;
            self.action.input.click(point, Button::Left, 1).await?;
            self.action.settle().await;
        }
        let choice = only(&self.candidates(text).await?, text)?;
        if let Some(scroller) = self.scroller() {
            scroll(&scroller, choice.scroll_top).await?;
        }
        let find = || {
            let drawn = self.drawn().into_iter().find(|drawn| drawn.label == choice.label);
            let gone =
                || Code::NotFound.error(format!("The option {} left the list.", quoted(&choice.label)));
            enabled(drawn.ok_or_else(gone)?.element)
        };
        let option = wait_until_actionable(OPEN_MS, find).await?;
        let takes_several = tree::closest(&option.element, "[aria-multiselectable=true]").is_some()
            || [&self.root, &option.element]
                .iter()
                .any(|part| self.profile.multi_select.closest(part).is_some());
        let is_chosen = matches(&option.element, "[aria-selected=true]")
            || self.profile.chosen_option.matches(&option.element);
        // There, a second click would take the option out again.
        if takes_several && is_chosen {
            return if self.search_box().is_some() { self.search("").await } else { Ok(()) };
        }
        self.action.input.click(option.point, Button::Left, 1).await
    }

    /// What a search for the text finds, or else every option.
    async fn candidates(&self, text: &str) -> Result<Vec<Choice>> {
        if self.search_box().is_some() && !text.is_empty() {
            let before = self.labels();
            self.search(text).await?;
            let closest = |labels: &[String]| labels.iter().filter_map(|label| similarity(label, text)).max();
            // Until the list changes it may be the old one, whose near miss is not the answer.
            let has_answer = || {
                let labels = self.labels();
                closest(&labels).filter(|closest| *closest == Similarity::Same || labels != before)
            };
            wait::until(LOAD_MS, has_answer).await;
            if closest(&self.labels()).is_some() {
                return self.scan().await;
            }
            // Ant Design searches in values, not labels, unless the app says otherwise.
            self.search("").await?;
        } else if wait::until(OPEN_MS, || self.dropdown()).await.is_none() {
            return Err(with_hidden_tab_hint(
                Code::NotFound.error(format!("{} opened no list.", describe(&self.root))),
            ));
        }
        wait::until(LOAD_MS, || self.drawn().pop()).await;
        self.scan().await
    }

    fn scroller(&self) -> Option<Element> {
        scroller_of(&self.drawn().pop()?.element, &self.dropdown()?)
    }

    /// Reads the list from end to end, since a match further down would make the first one ambiguous.
    async fn scan(&self) -> Result<Vec<Choice>> {
        let Some(scroller) = self.scroller() else { return Ok(self.drawn()) };
        let (mut all, mut last_drawn) = (Vec::new(), Vec::<Choice>::new());
        let first_top = scroll_top_of(&scroller);
        let (end, mut wanted_top, mut last_top) = (js::now() + SCAN_MS, 0.0, None);
        while keep_alive() < end {
            scroll(&scroller, wanted_top).await?;
            let (scroll_top, drawn) = (scroll_top_of(&scroller), self.drawn());
            let is_new = |choice: &&Choice| {
                !last_drawn.iter().any(|last| last.element == choice.element && last.label == choice.label)
            };
            all.extend(drawn.iter().filter(is_new).map(|choice| Choice { scroll_top, ..choice.clone() }));
            let drawn_height: f64 =
                drawn.iter().map(|choice| f64::from(html(&choice.element).offset_height())).sum();
            let is_all_drawn = drawn_height
                > f64::from(scroller.scroll_height()) - f64::from(scroller.client_height()) / 8.0;
            if is_all_drawn || last_top.replace(scroll_top).is_some_and(|last| scroll_top <= last) {
                return scroll(&scroller, first_top).await.map(|()| all);
            }
            (wanted_top, last_drawn) = (scroll_top + f64::from(scroller.client_height()), drawn);
        }
        Err(Code::TooLarge.error(format!(
            "The list goes on after {} options, and has no search that narrows it. Nothing was chosen.",
            all.len()
        )))
    }
}

/// web-sys would cut it to whole pixels.
fn scroll_top_of(element: &Element) -> f64 {
    Js::of(element).get("scrollTop").number().unwrap_or(0.0)
}

pub fn option_label(option: &Element) -> String {
    regions::masked_text(option).or_else(|| cast(option).map(HtmlOptionElement::label)).unwrap_or_default()
}

/// The browser's own scroll event would come with the next frame, which a hidden tab never draws.
async fn scroll(scroller: &Element, top: f64) -> Result<()> {
    invoke(scroller, "scrollTo", (Js::object([("top", top.into()), ("behavior", "instant".into())]),))?;
    dispatch(scroller, "Event", "scroll", &EventInit::new())?;
    // One task to draw the rows, and one to correct their heights.
    wait::next_task().await;
    wait::next_task().await;
    Ok(())
}
