//! What the hub calls in a page of its own browser, and what the browser extension calls, beside the link.

use bridge_page::dom::as_element;
use bridge_page::host;
use bridge_page::js::Js;
use vtable_tools::Code;
use wasm_bindgen::prelude::*;

use crate::bridge::Bridge;

/// Notes that a frame is now this tab, and returns the frame's names, its label first.
#[wasm_bindgen(js_name = meetFrame)]
pub fn meet_frame(frame: JsValue, tab: JsValue) -> Vec<String> {
    as_element(frame).map(|frame| host::register_frame(&frame, &tab)).unwrap_or_default()
}

/// Takes a `FrameQuestion` and gives a `Result<Area>`, both as JSON.
#[wasm_bindgen(js_name = askAboutFrame)]
pub async fn ask_about_frame(frame: JsValue, question: JsValue) -> String {
    let answer = match (as_element(frame), serde_json::from_str(&Js::of(question).text())) {
        (Some(frame), Ok(question)) => host::answer_about_frame(&frame, question).await,
        (None, _) => Err(Code::BadArguments.error("That is not a frame.")),
        (_, Err(error)) => Err(Code::BadArguments.error(error.to_string())),
    };
    serde_json::to_string(&answer).unwrap_or_default()
}

/// Covers masked cells before a picture, and uncovers them after. Gives a `Result<()>` as JSON; after an error either
/// time the hub keeps no picture.
#[wasm_bindgen(js_name = veilGrids)]
pub async fn veil_grids(is_starting: bool) -> String {
    let outcome = async { Bridge::of_page()?.grids.cover_for_picture(is_starting).await };
    serde_json::to_string(&outcome.await).unwrap_or_default()
}

/// Makes the badge inert around the browser's own input, or hides it around a picture. Returns whether it has.
#[wasm_bindgen(js_name = stepAside)]
pub fn step_aside(is_hidden: bool, is_starting: bool) -> bool {
    Bridge::of_page().is_ok_and(|bridge| {
        bridge.view_notices.suspend(is_hidden, is_starting);
        bridge.badge.suspend(is_hidden, is_starting)
    })
}

/// The page's grids as the user would know them, as JSON. It needs no attachment, so the extension can show them on a
/// site that agents may not use.
#[wasm_bindgen(js_name = outlineGrids)]
pub fn outline_grids() -> String {
    let outlines = Bridge::of_page().map(|bridge| bridge.grids.outlines()).unwrap_or_default();
    serde_json::to_string(&outlines).unwrap_or_default()
}
