//! What to say when a browser has nowhere to show its window.

use std::env;

use vtable_tools::{Code, Error};

/// What Chromium logs when it can't open an X11 or a Wayland display.
pub const FAILURE_LOG: &str = "The platform failed to initialize";

/// The cause, and what the user can do.
pub fn missing() -> String {
    let named = ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().filter_map(|name| {
        env::var(name).ok().filter(|value| !value.is_empty()).map(|value| format!("{name}={value}"))
    });
    let cause = match named.collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => {
            "DISPLAY is not set for it, and some MCP clients don't pass it on".to_owned()
        }
        named => format!("the browser could not open {named}"),
    };
    format!(
        "The hub has no display: {cause}. For a window, the user can run `vtable-hub stop`, then `vtable-hub` in a \
         terminal on the desktop."
    )
}

pub fn refusal() -> Error {
    Code::Unsupported.error(format!("{} Or pass `headless`: true.", missing()))
}
