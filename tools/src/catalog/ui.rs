//! Tools that read and work the page around the tables.

use serde_json::Value;

use crate::argument::{Argument, choice};
use crate::catalog::cell::Button;
use crate::declare::tools;
use crate::files::InputFiles;
use crate::wire::Arguments;
use crate::{Call, Expect, Int, Replay, Secret};

choice! {
    /// How much `ui_snapshot` covers.
    Scope { Focus = "focus", Page = "page" }
}

choice! {
    /// What `ui_interact` does.
    Gesture { Click = "click", Fill = "fill", Select = "select", Press = "press", Hover = "hover", Drag = "drag", Upload = "upload" }
}

tools! {
    /// A call to the `ui` runtime about the page's controls.
    enum UiCall in Call::Ui, in_page: true;

    /// List the page's controls, with refs for ui_interact, and its headings, alerts and tables.
    Reads "ui_snapshot" Snapshot {
        /// focus (the default) lists the open modal, drawer or dropdown, else the page and its active frame. page lists all.
        scope: Option<Scope>,
        /// Only this iframe: its title, name, id or address; or top.
        frame: Option<String>,
        /// Give the plain text instead of controls.
        text: bool,
        /// Controls or characters to skip, from next_offset.
        offset: Option<Int<0>>,
    } -> "`title`, the top `overlay`, `tables`, `notes` on what is left out, and `controls`: \
          `[{ref, role, name, value, states, error, frame}]`. With `text`, that key takes the place of `controls`, and \
          `offset` counts characters."
    replay: Replay::NotRecorded,
    secrets: [];

    /// Act on one element outside a grid, once it is ready, and report the dialogs and toasts that follow. Name it by
    /// one of: ref, role and name, text, css, xpath, or x, y and analysis_id.
    Acts "ui_interact" Interact {
        /// What to do.
        action: Gesture,
        /// From ui_snapshot.
        r#ref: Option<String>,
        /// Its ARIA role, such as button, tab or textbox.
        role: Option<String>,
        /// The whole accessible name.
        name: Option<String>,
        /// The element's whole text.
        text: Option<String>,
        /// A CSS selector.
        css: Option<String>,
        /// An XPath.
        xpath: Option<String>,
        /// The x of a target from vtable_analysis.
        x: Option<f64>,
        /// Its y.
        y: Option<f64>,
        /// From vtable_analysis.
        analysis_id: Option<String>,
        /// For fill, the text, or true or false for a checkbox. For select, the option's label. For press, keys such as
        /// Control+A. For drag, where to: a ref, a CSS selector or "dx,dy".
        value: Option<String>,
        /// For upload, paths in the hub's files folder, for a file input, its button or a drop zone.
        files: InputFiles,
        /// Search only this iframe, or top.
        frame: Option<String>,
        /// For click. Default left.
        button: Option<Button>,
        /// 2 for a double click.
        count: Option<Int<1, 2>>,
        /// How long to wait for the element. Default 3000, at most 15000.
        timeout_ms: Option<Int<0, 15000>>,
        /// Accept a native confirm(). Default: dismiss.
        accept_dialog: bool,
    } -> "`trusted`, `overlays`, and the `element` afterwards, as in `ui_snapshot`. After fill, `as_given` says whether \
          the control holds exactly `value`; after upload, `accepted` whether the page took the files."
    replay: Replay::Recorded(Expect::Keys(&["as_given", "accepted"])),
    secrets: [
        Secret {
            argument: "value",
            hide_in_logs: |args, has_succeeded| has_value(args) && may_type_text(args, has_succeeded),
            hide_in_replays: |call| matches!(call, Call::Ui(UiCall::Interact(Interact { action: Gesture::Fill, .. }))),
        },
        // It names the element, but a caller that gives no `value` may have taken it for the text to type.
        Secret {
            argument: "text",
            hide_in_logs: |args, has_succeeded| !has_value(args) && may_type_text(args, has_succeeded),
            hide_in_replays: |_| false,
        },
    ];
}

fn has_value(args: &Arguments) -> bool {
    args.get("value").is_some_and(|value| !value.is_null())
}

/// An action that is missing or misspelt may have been meant to type.
fn may_type_text(args: &Arguments, has_succeeded: bool) -> bool {
    match args.get("action").and_then(|action| Gesture::read(action).ok()) {
        Some(Gesture::Click | Gesture::Select | Gesture::Hover | Gesture::Drag | Gesture::Upload) => false,
        Some(Gesture::Press) if has_succeeded => {
            !args.get("value").and_then(Value::as_str).is_some_and(is_command)
        }
        Some(Gesture::Press | Gesture::Fill) | None => true,
    }
}

/// Whether keys that a page accepted, such as Enter or Control+A, type no character.
fn is_command(keys: &str) -> bool {
    let key = keys.to_ascii_lowercase();
    let key = key.trim_start_matches("shift+");
    key.chars().count() > 1 && key != "space"
}
