//! The JavaScript API: `attachBridge` and the handle that it resolves to.

use std::fmt::Display;
use std::rc::Rc;

use bridge_page::bad_option;
use bridge_page::call::CallContext;
use bridge_page::js::Js;
use bridge_page::profile::Profile;
use bridge_page::recovery::{self, persistent};
use bridge_page_adapters::{Adapter, PageAdapters};
use js_sys::Promise;
use vtable_tools::wire::Arguments;
use vtable_tools::{Code, Error, Result, catalog};
use wasm_bindgen::prelude::*;

use crate::attachment::{Attachment, EXTENSION_SOCKET};
use crate::bridge::Bridge;
use crate::link::{self, Hub, Transport};

const OPTIONS: &[&str] = &[
    "url",
    "token",
    "mode",
    "mask",
    "maskRegions",
    "badge",
    "tables",
    "grids",
    "types",
    "keys",
    "sources",
    "runtimes",
    "networkFormulas",
    "tools",
    "profile",
    "webmcp",
    "onStatus",
    "onAccess",
    "onCall",
    "onView",
];
/// Set by the loader.
const FROM_SCRIPT_TAG: &str = "fromScriptTag";

/// A component that joined a script tag's link, and ended it by unmounting, gets it back when it mounts again.
const SCRIPT_TAGS_HUB: &str = "scriptTagsHub";

/// Adds the attachment that the loader knows by `id`, and returns the tab's id. All of a page's attachments share one
/// tab, which leaves when the last one detaches.
#[wasm_bindgen]
pub fn attach(id: u32, options: JsValue) -> std::result::Result<String, JsValue> {
    attach_with(id, &Js::of(options)).map_err(rejection)
}

/// What the loader calls in the hub's own browser, before the page can attach.
#[wasm_bindgen(js_name = attachHosted)]
pub fn attach_hosted(binding: JsValue) -> std::result::Result<(), JsValue> {
    let bridge = Bridge::of_page().map_err(rejection)?;
    let transport = Transport::Hosted(Js::of(binding));
    link::connect(&bridge, Hub { url: String::new(), token: String::new(), transport });
    bridge.watch.start();
    Ok(())
}

fn attach_with(id: u32, options: &Js) -> Result<String> {
    // First, because a page may have a link already, which a mistake in another option would leave unmasked.
    bridge_page::mask::extend(options).and(bridge_page::mask::publish())?;
    // An option that is silently ignored, such as a mask, would leave the page less safe than its author thinks.
    let is_known = |key: &str| OPTIONS.contains(&key) || [FROM_SCRIPT_TAG, EXTENSION_SOCKET].contains(&key);
    if let Some(unknown) = options.keys().iter().find(|key| !is_known(key)) {
        return Err(bad_option(&format!("has no option `{unknown}`. It takes: {}", OPTIONS.join(", "))));
    }
    let attachment =
        Rc::new(Attachment::from_options(id, options, !options.get(FROM_SCRIPT_TAG).is_truthy())?);
    let hub = match (options.get("url").string(), options.get("token").string()) {
        (Some(url), Some(token)) if url.starts_with("ws://") || url.starts_with("wss://") => {
            Some(Hub { url, token, transport: Transport::WebSocket })
        }
        (Some(url), None) if attachment.is_of_extension => Some(Hub {
            url,
            token: String::new(),
            transport: Transport::Extension(options.get(EXTENSION_SOCKET)),
        }),
        (None, None) => None,
        _ => return Err(bad_option("needs both `url` (ws://127.0.0.1:4399/bridge) and `token`, or neither")),
    };
    let adapters = Adapter::from_option(&options.get("grids"))?;
    let profiles = adapters.iter().map(Adapter::profile).chain([options.get("profile")]);
    let profiles = profiles.map(|profile| Profile::from_option(&profile)).collect::<Result<Vec<_>>>()?;
    let bridge = Bridge::of_page()?;
    bridge_grid_tools::declare_tables(options)?;
    // Before the names, which may be for their grids.
    PageAdapters::attach(id, &adapters);
    bridge.grids.registry.name_all(&options.get("tables")).inspect_err(|_| PageAdapters::detach(id))?;
    profiles.into_iter().for_each(|profile| bridge.watch.profiles.add(profile));
    bridge.watch.start();
    if !attachment.is_held {
        persistent::set(SCRIPT_TAGS_HUB, hub.as_ref().map(Hub::to_persistent).unwrap_or_default());
    }
    if let Some(hub) = hub
        .or_else(|| Hub::from_persistent(&persistent::get(SCRIPT_TAGS_HUB)).filter(|_| !bridge.is_active()))
    {
        link::connect(&bridge, hub);
    }
    bridge.attach(&attachment);
    Ok(bridge.tab.to_string())
}

/// Runs a tool in this page, with no hub involved.
#[wasm_bindgen]
pub fn call(attachment: u32, tool: JsValue, args: JsValue) -> Promise {
    let tool = Js::of(tool).text();
    let bridge = Bridge::of_page().ok().filter(|bridge| bridge.attachments.has(attachment));
    let name = tool.clone();
    let running = async move {
        let bridge = bridge
            .ok_or_else(|| Code::TabGone.error("This handle was detached. Call attachBridge again."))?;
        call_from_page(&bridge, &name, args, &bridge.new_call("page".into(), Rc::default())).await
    };
    recovery::promise(&tool, running, |error| Err(rejection(error)))
}

/// Ends an attachment.
#[wasm_bindgen]
pub fn detach(attachment: u32) {
    Bridge::of_page().iter().for_each(|bridge| bridge.detach(attachment));
}

/// Runs a tool for a caller inside the page, from and to JavaScript values.
pub async fn call_from_page(bridge: &Bridge, tool: &str, args: JsValue, call: &CallContext) -> Result<Js> {
    let json = Js::global().get("JSON");
    let not_json =
        |why: &dyn Display| Code::BadArguments.error(format!("The arguments must be a JSON object. {why}"));
    let args = json.call("stringify", (args,)).map_err(|error| not_json(&error.message))?.string();
    let mut args: Arguments =
        serde_json::from_str(args.as_deref().unwrap_or("{}")).map_err(|error| not_json(&error))?;
    // The page can mean no tab but itself.
    if catalog::find(tool)?.is_writing() {
        args.entry("tab").or_insert_with(|| bridge.tab.to_string().into());
    }
    let result = bridge.execute(tool, &args, call).await?;
    json.call("parse", (result.0,))
}

/// An `Error` whose `code`, `message` and `details` also survive `JSON.stringify` and spreading.
fn rejection(error: Error) -> JsValue {
    let rejection = Js::global().get("Error").construct(()).unwrap_or_default();
    rejection.set("code", error.code.name()).and_then(|()| rejection.set("message", error.message)).ok();
    details_of(error.details).map(|details| rejection.set("details", details));
    rejection.into()
}

/// An error's `details` as a JavaScript value.
pub fn details_of(details: Option<Box<serde_json::Value>>) -> Option<Js> {
    Js::global().get("JSON.parse").try_apply(&Js::of(details?.to_string()))
}
