//! `onCall`, and the functions that it returns to hear how a call ended.

use bridge_engine::reply::Json;
use bridge_page::js::{self, Js};
use vtable_tools::wire::Arguments;
use vtable_tools::{Error, Result};

use crate::attachment::Attachments;
use crate::bridge::notify;

pub struct OutcomeListeners(Vec<Js>);

fn parse(json: &str) -> Result<Js> {
    Js::global().get("JSON").call("parse", (json,))
}

/// Tells each `onCall`, which gets a copy of its own.
pub fn announce(attachments: &Attachments, tool: &str, args: &Arguments) -> Result<OutcomeListeners> {
    let mut listeners = Vec::new();
    for attachment in attachments.all().iter().filter(|attachment| attachment.on_call.is_function()) {
        let args = parse(&serde_json::Value::from(args.clone()).to_string())?;
        let call = Js::object([("tool", tool.into()), ("args", args.into())]);
        match attachment.on_call.apply(&Js::UNDEFINED, (call,)) {
            Ok(answer) => listeners.extend(Some(answer).filter(Js::is_function)),
            Err(error) => js::warn(&format!("a callback given to attachBridge failed. {}", error.message)),
        }
    }
    Ok(OutcomeListeners(listeners))
}

impl OutcomeListeners {
    pub fn tell_result(&self, result: &Json) {
        for listener in &self.0 {
            notify(listener, (Js::object([("result", parse(&result.0).unwrap_or_default().into())]),));
        }
    }

    pub fn tell_error(&self, error: &Error) {
        for listener in &self.0 {
            let error = [("code", error.code.name().into()), ("message", error.message.as_str().into())];
            notify(listener, (Js::object([("error", Js::object(error).into())]),));
        }
    }
}
