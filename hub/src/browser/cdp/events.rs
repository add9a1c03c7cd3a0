//! The events that the hub listens to. No header is even parsed, but those of a document under `allow_wasm`.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use super::SessionId;
use super::commands::{DragData, Header, results};

macro_rules! events {
    ($($name:ident = $method:literal { $($field:ident: $type:ty),* })+) => {
        results! { $($name { $($field: $type),* })+ }

        pub enum Event {
            $($name($name),)+
        }

        impl Event {
            /// None for an event of another kind.
            pub(super) fn parse(method: &str, params: &RawValue) -> Option<Self> {
                let parsed = match method {
                    $($method => serde_json::from_str(params.get()).map(Self::$name),)+
                    _ => return None,
                };
                parsed.inspect_err(|_| tracing::warn!("The browser's {method} was not understood")).ok()
            }
        }
    };
}

events! {
    Attached = "Target.attachedToTarget" { session_id: SessionId, target_info: Target, waiting_for_debugger: bool }
    Detached = "Target.detachedFromTarget" { session_id: SessionId }
    Crashed = "Inspector.targetCrashed" {}

    FrameAttached = "Page.frameAttached" { frame_id: String, parent_frame_id: String }
    FrameDetached = "Page.frameDetached" { frame_id: String, reason: String }
    FrameNavigated = "Page.frameNavigated" { frame: Frame }
    Loaded = "Page.loadEventFired" {}
    DialogOpened = "Page.javascriptDialogOpening" {
        r#type: String, message: Text, default_prompt: Option<Text>, frame_id: Option<String>
    }
    DragBegan = "Input.dragIntercepted" { data: DragData }

    ContextCreated = "Runtime.executionContextCreated" { context: Context }
    ContextDestroyed = "Runtime.executionContextDestroyed" { execution_context_id: i64 }
    ContextsCleared = "Runtime.executionContextsCleared" {}
    BindingCalled = "Runtime.bindingCalled" { name: String, payload: Text, execution_context_id: i64 }
    ConsoleCalled = "Runtime.consoleAPICalled" { r#type: String, args: Vec<Logged>, execution_context_id: i64 }
    Thrown = "Runtime.exceptionThrown" { exception_details: Exception }
    EntryAdded = "Log.entryAdded" { entry: LogEntry }

    RequestSent = "Network.requestWillBeSent" {
        request_id: String, request: Request, frame_id: Option<String>, r#type: Option<String>,
        redirect_response: Option<Response>
    }
    Responded = "Network.responseReceived" { request_id: String, response: Response }
    RequestFailed = "Network.loadingFailed" {
        request_id: String, error_text: String, canceled: Option<bool>, blocked_reason: Option<String>
    }
    SourceKnown = "Network.responseReceivedExtraInfo" { request_id: String, resource_i_p_address_space: Option<String> }
    RequestPaused = "Fetch.requestPaused" {
        request_id: String, request: Request, network_id: Option<String>, response_error_reason: Option<String>,
        response_status_code: Option<u16>, response_headers: Option<Vec<Header>>
    }
}

results! {
    Target { target_id: String, opener_id: Option<String> }
    Frame { id: String, parent_id: Option<String>, url: String, unreachable_url: Option<String> }
    Context { id: i64, origin: String, aux_data: Option<ContextData> }
    ContextData { is_default: bool, frame_id: Option<String> }
    Logged { r#type: String, subtype: Option<String>, value: Option<Box<RawValue>>, description: Option<Text> }
    Exception {
        text: Text, exception: Option<Logged>, url: Option<String>, line_number: u32, execution_context_id: Option<i64>
    }
    LogEntry { source: String, level: String, text: Text }
    Request { method: String, url: String }
    Response { status: usize }
}

/// A string from a page, which may hold half of a surrogate pair.
#[derive(Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into()))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}
