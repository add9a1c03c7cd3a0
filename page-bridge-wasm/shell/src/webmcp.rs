//! Offers the tools to the browser's own agent, through `document.modelContext`.

use std::cell::RefCell;
use std::rc::Rc;

use bridge_page::call::Cancellation;
use bridge_page::js::{self, Js, Listener};
use bridge_page::recovery::{self, Cleanup};
use serde_json::{Value, json};
use vtable_tools::{Result, hubless};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::attach::{call_from_page, details_of};
use crate::bridge::Bridge;

/// A tool as it is registered, less its `execute`.
#[derive(PartialEq)]
struct Offer {
    name: String,
    json: String,
    is_pages_own: bool,
}

/// Each with what unregisters it.
#[derive(Default)]
pub struct Registrations(RefCell<Vec<(Offer, Cleanup)>>);

/// The tools are registered once for as long as any attachment asks for them, since a name can't be there twice.
pub fn refresh(bridge: &Bridge) {
    let context = Js::global().get("document.modelContext");
    let is_wanted = context.is_object() && bridge.attachments.all().iter().any(|one| one.offers_webmcp);
    let mut wanted = if is_wanted { offers(bridge) } else { Vec::new() };
    let (mut current, stale): (Vec<_>, _) =
        bridge.webmcp.0.take().into_iter().partition(|(offer, _)| wanted.contains(offer));
    for (_, removal) in stale {
        removal.run().ok();
    }
    wanted.retain(|offer| current.iter().all(|(registered, _)| registered != offer));
    for offer in wanted {
        match register(&context, &offer) {
            Ok(controller) => current.push((offer, Cleanup::new(&controller, "abort", ()))),
            Err(error) => warn(&offer.name, &error.message),
        }
    }
    bridge.webmcp.0.replace(current);
}

fn offers(bridge: &Bridge) -> Vec<Offer> {
    let offer = |name: &str, description: &str, schema: Value, is_read_only: bool, is_pages_own| {
        // Cells hold whatever anyone typed into them.
        let annotations = json!({ "readOnlyHint": is_read_only, "untrustedContentHint": true });
        let json = json!({ "name": name, "description": description, "inputSchema": schema, "annotations": annotations });
        Offer { name: name.into(), json: json.to_string(), is_pages_own }
    };
    let families = [hubless::USUAL, &bridge.runtimes()].concat();
    let mut offers: Vec<_> = hubless::definitions(&families)
        .map(|tool| {
            offer(
                tool.name,
                tool.description,
                tool.input_schema.into(),
                tool.annotations.read_only_hint,
                false,
            )
        })
        .collect();
    for tool in bridge.attachments.tools() {
        // One that has the name of a bridge's tool is still reached through page_call.
        if offers.iter().all(|taken| taken.name != tool.name) {
            offers.push(offer(
                &tool.name,
                &tool.description,
                tool.input_schema.clone(),
                tool.is_read_only,
                true,
            ));
        }
    }
    offers
}

fn register(context: &Js, offer: &Offer) -> Result<Js> {
    let tool = Js::global().get("JSON").call("parse", (&offer.json,))?;
    let (name, is_pages_own) = (Rc::<str>::from(offer.name.as_str()), offer.is_pages_own);
    let execute = Closure::<dyn Fn(JsValue, JsValue) -> js_sys::Promise>::new(move |args, options| {
        let (tool, args) = match is_pages_own {
            true => ("page_call".into(), Js::object([("name", (*name).into()), ("arguments", args)]).into()),
            false => (name.clone(), args),
        };
        recovery::promise(&tool, answer(tool.clone(), args, Js::of(options).get("signal")), refusal)
    });
    tool.set("execute", execute.into_js_value())?;
    let controller = Js::global().get("AbortController").construct(())?;
    let signal = controller.get("signal");
    let registering = context.call("registerTool", (tool, Js::object([("signal", (&signal).into())])))?;
    let name = offer.name.clone();
    spawn_local(async move {
        if let Err(error) = registering.settled().await
            && !signal.get("aborted").is_truthy()
        {
            warn(&name, &error.message);
        }
    });
    Ok(controller)
}

async fn answer(tool: Rc<str>, args: JsValue, signal: Js) -> Result<Js> {
    let cancellation = Rc::<Cancellation>::default();
    if signal.get("aborted").is_truthy() {
        cancellation.set();
    }
    let bridge = Bridge::of_page()?;
    let call = bridge.new_call("webmcp".into(), cancellation.clone());
    let _cancelling = signal
        .present()
        .map(|signal| Listener::new(&signal.unchecked_into(), "abort", move |_| cancellation.set()));
    call_from_page(&bridge, &tool, args, &call).await
}

/// It is a result too, because the browser keeps the reason of a rejection from its agent.
fn refusal(error: vtable_tools::Error) -> std::result::Result<JsValue, JsValue> {
    let (code, message) = (error.code.name().into(), error.message.into());
    let refusal = Js::object([("isError", true.into()), ("code", code), ("message", message)]);
    details_of(error.details).map(|details| refusal.set("details", details));
    Ok(refusal.into())
}

fn warn(name: &str, cause: &str) {
    js::warn(&format!("WebMCP did not take the tool {name}. {cause}"));
}
