//! Runs a page's tool, which may throw, hang or return anything.

use std::rc::Rc;

use bridge_engine::reply::{Json, Reply};
use bridge_page::call::CallContext;
use bridge_page::js::{self, Js};
use futures_util::future::{Either, select};
use serde_json::{Value, json};
use vtable_tools::catalog::page::CallTool;
use vtable_tools::limits::CALL_TIME;
use vtable_tools::{Code, Error, Result};
use wasm_bindgen::prelude::*;

use super::PageTool;

const LOOK_EVERY_MS: f64 = 100.0;
/// How long a tool that has been told to stop still has to say what became of it.
const GRACE_MS: f64 = 500.0;
/// `JSON.stringify` writes each of these as `{}`, which would pass for an answer.
const OPAQUE: [&str; 5] = ["Map", "Set", "Promise", "ArrayBuffer", "Blob"];

/// Takes no lock, so that the tool can itself use `bridge.call`.
pub async fn call(args: &CallTool, all: &[Rc<PageTool>], call: &CallContext, reply: &Reply) -> Result<Json> {
    let tool = super::checked(args, all)?;
    let arguments = Js::global().get("JSON").call("parse", (args.arguments.0.to_string(),))?;
    let controller = Js::global().get("AbortController").construct(())?;
    let context = Js::object([("signal", controller.get("signal").into())]);
    call.may_commit()?;
    let running = async { tool.execute.apply(&tool.object, (arguments, context))?.settled().await };
    let returned = match select(Box::pin(running), Box::pin(stop_when_unwanted(call, &controller))).await {
        Either::Left((outcome, _)) => outcome.map_err(|error| failed(&tool, &error.message))?,
        Either::Right(_) => return Err(unfinished(&tool)),
    };
    let result = to_json(&returned).map_err(|why| {
        let name = &tool.name;
        Code::PageError.error(format!("{name} has run, but what it returned is not JSON: {why}."))
    })?;
    fit(&tool, &result, reply)
}

async fn stop_when_unwanted(call: &CallContext, controller: &Js) {
    while call.may_continue().is_ok() {
        js::sleep(LOOK_EVERY_MS).await;
    }
    controller.call("abort", ()).ok();
    js::sleep(GRACE_MS).await;
}

fn failed(tool: &PageTool, cause: &str) -> Error {
    let doubt =
        if tool.is_read_only { "" } else { " The bridge can't tell whether it changed anything first." };
    Code::PageError.error(format!("{} failed. {cause}{doubt}", tool.name))
}

fn unfinished(tool: &PageTool) -> Error {
    let (name, seconds) = (&tool.name, CALL_TIME.as_secs());
    let cause =
        format!("{name} had not finished after {seconds} s, or when the call was cancelled or paused");
    match tool.is_read_only {
        true => Code::Timeout.error(format!("{cause}.")),
        false => {
            Code::OutcomeUnknown.error(format!("{cause}. It may yet take effect; read before trying again."))
        }
    }
}

/// A tool that may have changed things is never `too_large`, which would invite a second run.
fn fit(tool: &PageTool, result: &Value, reply: &Reply) -> Result<Json> {
    let whole = reply.sample(0, |_| json!({ "result": result }));
    if whole.is_ok() || tool.is_read_only {
        return whole;
    }
    let text = result.to_string();
    reply.sample(text.len().min(reply.max_bytes), |bytes| {
        json!({
            "truncated": true,
            "note": "The tool has run, and its result is past max_bytes. Calling it again would run it again.",
            "result_bytes": text.len(),
            "result_start": text.get(..text.floor_char_boundary(bytes)),
        })
    })
}

/// As `JSON.stringify` has it, but refusing what that would lose without a word. `undefined` is null.
pub fn to_json(value: &Js) -> std::result::Result<Value, String> {
    if value.is_nullish() {
        return Ok(Value::Null);
    }
    let replacer = Closure::<dyn Fn(JsValue, JsValue) -> std::result::Result<JsValue, JsValue>>::new(keep);
    let text = Js::global().get("JSON").call("stringify", (value, replacer.as_ref())).map_err(|error| {
        error.message.trim_start_matches("The page threw: ").trim_end_matches('.').to_owned()
    })?;
    serde_json::from_str(&text.string().ok_or("it is a function or a symbol")?)
        .map_err(|error| error.to_string())
}

fn keep(_key: JsValue, value: JsValue) -> std::result::Result<JsValue, JsValue> {
    let value = Js::of(value);
    // Going through Rust mends half a surrogate pair, which no JSON parser of Rust's accepts.
    if let Some(text) = value.string() {
        return Ok(text.into());
    }
    match value.at(js_sys::Symbol::to_string_tag()).string() {
        Some(kind) if OPAQUE.contains(&kind.as_str()) => Err(format!("it holds a {kind}").into()),
        _ if value.number().is_some_and(|number| !number.is_finite()) => {
            Err(format!("it holds {}", value.text()).into())
        }
        _ => Ok(value.into()),
    }
}
