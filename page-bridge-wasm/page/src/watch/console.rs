//! Records a window's warnings, errors and uncaught errors.

use std::rc::Weak;

use vtable_tools::host::Level;
use web_sys::Window;

use super::content::{TEXT_CHARS, name_of_window};
use super::event_log::{Event, Logged};
use super::hook::Hook;
use super::monitor::Monitor;
use super::privacy::{redact_url, redact_urls_in};
use crate::js::{Js, Listener, own_call};

const MOST_ARGUMENTS: usize = 16;

pub fn hook(window: &Window, monitor: &Weak<Monitor>) -> Vec<Hook> {
    let hook_one = |(method, level)| {
        let record = recorder(window, monitor, level);
        Hook::new(&Js::of(window).get("console"), method, move |call| {
            // Reading a logged object runs its getters, which may log in turn.
            own_call(|| {
                record(format(call.args.items().take(MOST_ARGUMENTS).map(|value| describe(&value))), None)
            });
            call.proceed()
        })
    };
    [("warn", Level::Warning), ("error", Level::Error)].into_iter().filter_map(hook_one).collect()
}

pub fn listen(window: &Window, monitor: &Weak<Monitor>) -> Vec<Listener> {
    let record = recorder(window, monitor, Level::Uncaught);
    let errors = Listener::new(window, "error", move |event| {
        let event = Js::of(event);
        let file = event.get("filename").string().filter(|file| !file.is_empty());
        let source = file.map(|file| format!("{}:{}", redact_url(&file), event.get("lineno").text()));
        record(describe(&event.get("error").or_else(|| event.get("message"))), source);
    });
    let record = recorder(window, monitor, Level::Uncaught);
    let rejections = Listener::new(window, "unhandledrejection", move |event| {
        record(describe(&Js::of(event).get("reason")), None)
    });
    [errors, rejections].into_iter().flatten().collect()
}

fn recorder(
    window: &Window,
    monitor: &Weak<Monitor>,
    level: Level,
) -> impl Fn(String, Option<String>) + use<> {
    let (window, monitor) = (window.clone(), monitor.clone());
    move |text, source| {
        let Some(monitor) = monitor.upgrade() else { return };
        let text = redact_urls_in(&monitor.passwords().redact(&text, TEXT_CHARS));
        let frame = name_of_window(&window);
        monitor.event_log.add(Event::Console(Logged { level, text, source, frame }));
    }
}

/// Joins the arguments as the console does, filling in `%s` and its like.
pub fn format(mut values: impl ExactSizeIterator<Item = String>) -> String {
    let template = values.next().unwrap_or_default();
    let (mut text, mut chars) = (String::new(), template.chars().peekable());
    while let Some(char) = chars.next() {
        match chars.next_if(|next| char == '%' && values.len() > 0 && "sdifoOc".contains(*next)) {
            Some('c') => drop(values.next()),
            Some(_) => text.extend(values.next()),
            None => text.push(char),
        }
    }
    values.fold(text, |text, value| format!("{text} {value}"))
}

/// Of an object only the message is read: the rest may be a request with its headers and body.
fn describe(value: &Js) -> String {
    if !value.is_object() {
        return value.text();
    }
    match (value.get("name").string(), value.get("message").string()) {
        (Some(name), Some(message)) => format!("{name}: {message}"),
        (None, Some(message)) => message,
        (_, None) => "[object]".into(),
    }
}
