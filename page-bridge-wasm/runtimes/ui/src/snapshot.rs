//! `ui_snapshot`.

use bridge_engine::reply::{Json, Reply, first};
use bridge_page::controls::select::scroller_of;
use bridge_page::dom::roots::Roots;
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{content_document, frames, is_opaque, is_read_only, is_shown, matches};
use bridge_page::host;
use bridge_page::js::Js;
use bridge_page::labels::{list, quoted, text_of};
use bridge_page::mask::regions;
use bridge_page::profile::{Profile, Selectors};
use bridge_page::watch::overlay::{Kind, OpenOverlay, options_of};
use serde::Serialize;
use vtable_tools::catalog::ui::{Scope, Snapshot};
use vtable_tools::{Result, clip};
use web_sys::Element;

use super::entry::Entry;
use super::layer::top_layer;
use super::naming::{content, name_of};
use super::page_text;
use super::region::Region;
use super::roles::{CLICKABLE, Part, elements_with_roles, is_control};
use crate::Ui;

const TEXT_CHARS: usize = 300;

#[derive(Serialize)]
struct Body<'a> {
    #[serde(flatten)]
    head: Option<&'a Head>,
    controls: &'a [Entry],
}

#[derive(Serialize)]
struct TextBody<'a> {
    #[serde(flatten)]
    head: Option<&'a Head>,
    text: String,
}

/// Only the first page has it.
#[derive(Serialize)]
struct Head {
    title: String,
    overlay: Option<TopOverlay>,
    tables: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize)]
struct TopOverlay {
    kind: Kind,
    r#ref: String,
    /// A list has none: its options are among the controls.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

pub fn handle(args: &Snapshot, ui: &Ui, reply: &Reply) -> Result<Json> {
    let (profile, region) = (ui.watch.profile(), Region::named(args.frame.as_deref())?);
    let is_focused = args.scope != Some(Scope::Page);
    let mut open = ui.watch.open_overlays();
    open.retain(|overlay| region.holds(&overlay.element));
    let layer = if is_focused { top_layer(&open) } else { Vec::new() };
    let mut notes = Vec::from_iter(regions::note());
    // Overlays come first, so that truncation keeps them; in the document they come last.
    let roots: Vec<_> = if layer.is_empty() {
        let overlays = open.iter().rev().filter(|overlay| !overlay.kind.is_transient());
        overlays.map(|overlay| overlay.element.clone()).chain(region.root()).collect()
    } else {
        notes.push("Only the open overlay is listed; scope page lists the rest.".into());
        layer.iter().rev().cloned().collect()
    };
    let passing: Vec<_> = open.iter().filter(|overlay| overlay.kind.is_transient()).collect();
    let active = if is_focused { active_frames(&profile, &region) } else { Vec::new() };
    let (mut foreign, mut inactive, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for root in &roots {
        parts.extend(elements_with_roles(&profile, root, |element| {
            if !matches(element, "iframe, frame") {
                return element == root || !roots.contains(element);
            }
            let is_related = |active: &Element| is_within(element, active) || is_within(active, element);
            if !is_shown(element) || matches!(region, Region::Top) {
                return false;
            } else if content_document(element).is_none() {
                foreign.push(element.clone());
            } else if layer.is_empty() && !active.is_empty() && !active.iter().any(is_related) {
                inactive.push(element.clone());
            } else {
                return true;
            }
            false
        }));
    }
    notes.extend(host::note_on_frames(&foreign));
    foreign.retain(|frame| host::tab_of(frame).is_none());
    for (frames, why) in
        [(&foreign, "of another origin, out of reach"), (&inactive, "left out; pass `frame`")]
    {
        if !frames.is_empty() {
            notes.push(format!(
                "Frames {why}: {}.",
                list(frames.iter().map(|frame| quoted(&frames::label(frame))))
            ));
        }
    }
    let top = open.iter().rfind(|overlay| !overlay.kind.is_transient());
    if top.is_some_and(|top| is_long_list(top, &profile)) {
        notes.push(
            "The list scrolls and may have more options; ui_interact's select reaches them all.".into(),
        );
    }
    parts.retain(|part| is_listed(part, &profile, &passing));

    let offset = args.offset.map_or(0, |offset| offset.get());
    let head = (offset == 0).then(|| Head {
        title: clip(&bridge_page::title::of(&Js::of(region.document())), 100).into(),
        overlay: top.map(|top| top_overlay(ui, top)),
        tables: ui
            .tables
            .describe(&|canvas| region.holds(canvas) && roots.iter().any(|root| is_within(canvas, root))),
        notes,
    });
    if args.text {
        let is_left_out = |element: &Element| {
            inactive.contains(element) || (matches!(region, Region::Top) && matches(element, "iframe, frame"))
        };
        let text = page_text::of(&roots, ui, &is_left_out);
        let letters: Vec<_> = text.chars().skip(offset).take(reply.max_bytes + 1).collect();
        return reply.page((offset, letters.len(), false), |count| TextBody {
            head: head.as_ref(),
            text: first(&letters, count).iter().collect(),
        });
    }
    let messages = passing.iter().map(|overlay| Entry::of_text(message_role(overlay.kind), &overlay.element));
    let messages: Vec<_> = messages.collect();
    let total = messages.len() + parts.len();
    // No entry is shorter than this, so the rest need not be described, nor given refs.
    let most = reply.max_bytes / r#"{"role":"tab","name":""}"#.len();
    let entries = parts.iter().skip(offset.saturating_sub(messages.len())).map(|part| entry(ui, part));
    let entries: Vec<_> = messages.iter().skip(offset).cloned().chain(entries).take(most).collect();
    reply.page((offset, entries.len(), offset + entries.len() < total), |count| Body {
        head: head.as_ref(),
        controls: first(&entries, count),
    })
}

fn active_frames(profile: &Profile, region: &Region) -> Vec<Element> {
    let is_active =
        |frame: &Element| profile.active_frame.matches(frame) && is_shown(frame) && region.holds(frame);
    Roots::of_page().frames.into_iter().filter(is_active).collect()
}

fn message_role(kind: Kind) -> &'static str {
    if kind == Kind::Tooltip { "tooltip" } else { "alert" }
}

fn is_listed(Part { element, role }: &Part, profile: &Profile, passing: &[&OpenOverlay]) -> bool {
    match role.as_str() {
        // A form's error is given with its control, and a toast before all else.
        "alert" | "status" | "heading" => {
            !text_of(element).is_empty()
                && !profile.form_error.matches(element)
                && profile.form_error.within(element).is_empty()
                && !passing.iter().any(|overlay| is_within(element, &overlay.element))
        }
        CLICKABLE => !name_of(profile, element).is_empty(),
        // A grid keeps a transparent input, only to hold the focus.
        "textbox" => is_opaque(element) || !is_read_only(element),
        role => is_control(role),
    }
}

fn entry(ui: &Ui, Part { element, role }: &Part) -> Entry {
    if is_control(role) { Entry::of(ui, element) } else { Entry::of_text(role, element) }
}

fn is_long_list(overlay: &OpenOverlay, profile: &Profile) -> bool {
    let option = options_of(&overlay.element, profile).pop();
    option.is_some_and(|option| scroller_of(&option, &overlay.element).is_some())
}

fn top_overlay(ui: &Ui, OpenOverlay { element, kind }: &OpenOverlay) -> TopOverlay {
    let text =
        (*kind != Kind::Dropdown).then(|| clip(&content(element, &Selectors::default()), TEXT_CHARS).into());
    TopOverlay { kind: *kind, r#ref: ui.refs.of(element), text }
}
