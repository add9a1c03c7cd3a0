//! Waiting that also works in a hidden tab, where frames stop and a timer may take a minute.

use futures_channel::oneshot;
use futures_util::future::select;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::MessageChannel;

use super::{document, window};
use crate::clock::keep_alive;
use crate::js::{self, Js};

const POLL_MS: f64 = 8.0;
const FRAME_MS: f64 = 16.0;
/// A window that is covered may get no frames, though it does not say that it is hidden.
const SLOWEST_FRAME_MS: f64 = 100.0;

pub fn is_hidden() -> bool {
    document().hidden()
}

/// Lets the tasks that are already queued run. Messages are not throttled.
pub async fn next_task() {
    let (done, finished) = oneshot::channel();
    let Ok(channel) = MessageChannel::new() else { return };
    channel.port1().set_onmessage(Some(Closure::once_into_js(move || done.send(()).is_ok()).unchecked_ref()));
    if channel.port2().post_message(&0.into()).is_ok() {
        finished.await.ok();
    }
    channel.port1().close();
}

pub async fn pause(milliseconds: f64) {
    let end = js::now() + milliseconds;
    if !is_hidden() {
        return js::sleep(milliseconds).await;
    }
    while keep_alive() < end {
        next_task().await;
    }
}

pub async fn next_frame() {
    next_frame_within(SLOWEST_FRAME_MS).await;
}

pub async fn next_frame_within(milliseconds: f64) {
    if is_hidden() {
        return pause(FRAME_MS).await;
    }
    let frame = Promise::new(&mut |resolve, _| drop(window().request_animation_frame(&resolve)));
    select(Box::pin(Js::of(frame).settled()), Box::pin(js::sleep(milliseconds))).await;
    // The page's own callbacks for this frame may come after this one.
    next_task().await;
}

/// Asks `probe` until it has an answer or the time is up.
pub async fn until<T>(timeout_ms: f64, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let end = js::now() + timeout_ms;
    loop {
        let answer = probe();
        if answer.is_some() || keep_alive() >= end {
            return answer;
        }
        pause(POLL_MS).await;
    }
}
