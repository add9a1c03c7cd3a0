//! Tells the user why a key of theirs did nothing.

use std::cell::Cell;

use vtable_tools::Result;
use wasm_bindgen_futures::spawn_local;

use crate::dom::{create_styled, document, invoke, prefers_chinese};
use crate::js::{self, Js, thrown};
use crate::recovery::Cleanup;

const SHOWN_MS: f64 = 4000.0;
const ENGLISH: &str =
    "The agent moved the focus, so your key was held back. To go on here, click, or pause and press Tab.";
const CHINESE: &str = "智能体移动了焦点，您的按键已被拦下。如需在此操作，请点击，或稍停后按 Tab 键。";
const STYLE: &str = "position:fixed;inset:12px 12px auto;margin:0 auto;width:fit-content;z-index:2147483647;\
                     padding:8px 14px;border:0;border-radius:8px;background:#1f2937;color:#fff;\
                     font:14px/1.4 system-ui,sans-serif;pointer-events:none";

thread_local!(static IS_SHOWN: Cell<bool> = const { Cell::new(false) });

pub fn show() {
    if !IS_SHOWN.replace(true) {
        spawn_local(async {
            show_briefly().await.ok();
            IS_SHOWN.set(false);
        });
    }
}

async fn show_briefly() -> Result<()> {
    let page = document();
    let (host, note) =
        (page.create_element("vtable-bridge-hint").map_err(thrown)?, create_styled(&page, STYLE)?);
    note.set_text_content(Some(if prefers_chinese() { CHINESE } else { ENGLISH }));
    note.set_attribute("role", "alert")
        .and_then(|()| note.set_attribute("popover", "manual"))
        .map_err(thrown)?;
    // Closed, so that no tool takes it for a message of the app's.
    invoke(&host, "attachShadow", (Js::object([("mode", "closed".into())]),))?.call("append", (&note,))?;
    let removal = Cleanup::new(&Js::of(&host), "remove", ());
    Js::of(page.document_element()).call("append", (&host,))?;
    // As a popover it lies above a modal <dialog>.
    invoke(&note, "showPopover", ()).ok();
    js::sleep(SHOWN_MS).await;
    removal.run()
}
