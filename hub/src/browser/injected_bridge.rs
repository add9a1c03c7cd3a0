//! The bridge of one document in the hub's own browser, and its link: the page sends through a CDP binding, and the
//! hub through function calls. A frame of another origin has its own bridge, and is a tab of its own.

use std::convert::Infallible;
use std::mem::{Discriminant, discriminant};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use futures_util::{StreamExt, sink, stream};
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, watch};
use vtable_tools::host::{Area, FrameQuestion, Happening, Level, Seen};
use vtable_tools::limits::{EVENTS_PER_CLASS, MAX_FRAME_BYTES};
use vtable_tools::wire::{ToHub, ToPage};
use vtable_tools::{Code, Result, TabId, clip};

use super::Place;
use super::cdp::Cdp;
use super::cdp::commands::{Argument, CallFunction, GetFrameOwner, ResolveNode, Returned};
use super::window::{PORT, Window};
use crate::limits::LOAD_PAGE_TIME;
use crate::lock;
use crate::tabs::{Ending, FrameInfo};

/// A saved file comes as a thousand messages at once, at most.
const MAX_UNREAD: usize = 4096;
const MAX_UNSENT_EVENTS: usize = 20 * EVENTS_PER_CLASS;

pub struct InjectedBridge {
    pub frame: String,
    pub cdp: Cdp,
    execution_context: i64,
    inbox: mpsc::Sender<ToHub>,
    ending: watch::Sender<Option<Ending>>,
    tab: Mutex<Option<TabId>>,
    is_refused: AtomicBool,
    parent_link: Mutex<Option<ParentLink>>,
    unsent: Mutex<Vec<(Instant, Happening)>>,
}

/// How the badge stays out of the way of trusted input or a screenshot.
#[derive(Clone, Copy, PartialEq)]
pub enum BadgeMode {
    /// It takes neither the pointer nor the focus.
    Inert,
    /// It is not drawn.
    Hidden,
}

/// Connects a frame's bridge to that of its parent page.
#[derive(Clone)]
pub struct ParentLink {
    pub parent: Arc<InjectedBridge>,
    /// The frame's element, as an object in the parent.
    element: String,
    /// Its label, and what else a `frame` argument may call it.
    pub names: Vec<String>,
}

impl InjectedBridge {
    pub fn start(window: &Arc<Window>, frame: &str, cdp: &Cdp, execution_context: i64) -> Arc<Self> {
        let ((inbox, messages), (tab, is_refused, parent_link, unsent)) =
            (mpsc::channel(MAX_UNREAD), Default::default());
        let (frame, cdp, ending) = (frame.into(), cdp.clone(), watch::Sender::new(None));
        let bridge = Arc::new(Self {
            frame,
            cdp,
            execution_context,
            inbox,
            ending,
            tab,
            is_refused,
            parent_link,
            unsent,
        });
        tokio::spawn(bridge.clone().serve(Arc::downgrade(window), messages));
        bridge
    }

    /// Starts a bridge that was injected before its page came.
    pub fn begin(&self) {
        self.cdp.notify(self.invocation("begin", Vec::new()));
    }

    /// None until the bridge answers, and again once it has left.
    pub fn tab(&self) -> Option<TabId> {
        lock(&self.tab).clone().filter(|_| self.ending.borrow().is_none())
    }

    /// None for a window's top document.
    pub fn parent_link(&self) -> Option<ParentLink> {
        lock(&self.parent_link).clone()
    }

    pub fn receive(&self, text: &str) {
        let message = Some(text)
            .filter(|text| text.len() <= MAX_FRAME_BYTES)
            .and_then(|text| serde_json::from_str(text).ok());
        if message.is_none_or(|message| self.inbox.try_send(message).is_err()) {
            self.end(Ending::Malformed);
        }
    }

    /// Only the first reason is kept.
    pub fn end(&self, ending: Ending) {
        self.ending.send_modify(|own| *own = own.or(Some(ending)));
    }

    pub fn record_event(&self, happening: Happening) {
        let mut unsent = lock(&self.unsent);
        unsent.push((Instant::now(), happening));
        if unsent.len() > MAX_UNSENT_EVENTS {
            keep_latest(&mut unsent);
        }
    }

    /// Buffered events are sent along with a message, so the page has them before each call and is never woken for them.
    pub fn deliver(&self, message: Option<ToPage>) {
        if self.tab().is_none() {
            return;
        }
        let seen = |(at, what): (Instant, _)| Seen { ms_ago: at.elapsed().as_secs_f64() * 1000.0, what };
        let seen: Vec<_> = lock(&self.unsent).drain(..).map(seen).collect();
        let messages = (!seen.is_empty()).then_some(ToPage::Seen(seen)).into_iter().chain(message);
        let texts =
            messages.map(|message| serde_json::to_string(&message).expect("messages are plain structs"));
        self.cdp.notify(self.invocation("deliver", vec![Argument::Value(texts.collect())]));
    }

    /// The element that the page holds ready for the request that it has made, as an object's id.
    pub async fn requested_element(&self) -> Result<String> {
        let Returned { object_id, .. } = self.cdp.call(self.invocation("subject", Vec::new())).await?.result;
        object_id.ok_or_else(bad_frame_reply)
    }

    /// Keeps the badge out of the way until [`Self::return_badge`].
    pub async fn move_badge(&self, mode: BadgeMode) -> Result<()> {
        let call = CallFunction { return_by_value: true, ..self.badge_call(mode, true) };
        let has_moved = self.cdp.call(call).await?.result.value.is_some_and(|answer| answer == true);
        has_moved.then_some(()).ok_or_else(bad_frame_reply)
    }

    pub fn return_badge(&self, mode: BadgeMode) {
        self.cdp.notify(self.badge_call(mode, false));
    }

    fn badge_call(&self, mode: BadgeMode, is_on: bool) -> CallFunction {
        let is_hidden = mode == BadgeMode::Hidden;
        self.invocation("stepAside", vec![Argument::Value(is_hidden.into()), Argument::Value(is_on.into())])
    }

    /// Has the page cover what it masks, or uncover it and say whether it stayed covered.
    pub async fn mask_grids(&self, is_starting: bool) -> Result<()> {
        let call = self.invocation("veilGrids", vec![Argument::Value(is_starting.into())]);
        let answer = self.cdp.call(CallFunction { return_by_value: true, await_promise: true, ..call }).await;
        let answer = answer.ok().and_then(|answer| serde_json::from_str(answer.result.value?.as_str()?).ok());
        answer.unwrap_or_else(|| {
            Err(Code::Busy.error("No picture was taken, since a frame did not say what it masks. Try again."))
        })
    }

    /// Passes a question about this frame up to the top of its window.
    pub async fn ask_parents(&self, question: fn(Area) -> FrameQuestion, mut area: Area) -> Result<Area> {
        let mut parent_link = self.parent_link();
        while let Some(ParentLink { parent, element, .. }) = parent_link {
            let question = serde_json::to_string(&question(area)).map_err(|_| bad_frame_reply())?;
            let answer: String = parent.ask("askAboutFrame", element, question).await?;
            area = (serde_json::from_str::<Result<Area>>(&answer).map_err(|_| bad_frame_reply())?)
                .map_err(|error| Code::Covered.error(error.message))?;
            parent_link = parent.parent_link();
        }
        Ok(area)
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, element: String, text: String) -> Result<T> {
        let arguments = vec![Argument::ObjectId(element), Argument::Value(text.into())];
        let call =
            CallFunction { return_by_value: true, await_promise: true, ..self.invocation(method, arguments) };
        serde_json::from_value(self.cdp.call(call).await?.result.value.unwrap_or_default())
            .map_err(|_| bad_frame_reply())
    }

    fn invocation(&self, method: &str, arguments: Vec<Argument>) -> CallFunction {
        let function_declaration = format!("(a, b) => {}.{method}(a, b)", *PORT);
        CallFunction {
            function_declaration,
            execution_context_id: Some(self.execution_context),
            arguments,
            ..Default::default()
        }
    }

    /// A page says hello again when it wakes from being frozen.
    async fn serve(self: Arc<Self>, window: Weak<Window>, mut messages: mpsc::Receiver<ToHub>) {
        let mut ending = self.ending.subscribe();
        let from_page = stream::unfold((&mut messages, &mut ending), async |(messages, ending)| {
            let next = tokio::select! {
                biased;
                Some(message) = messages.recv() => Ok(message),
                Ok(ending) = ending.wait_for(Option::is_some) => Err(ending.unwrap_or(Ending::Lost)),
            };
            Some((next, (messages, ending)))
        });
        let mut from_page = Box::pin(from_page);
        while let (Some(Ok(ToHub::Hello { tab, page, clock, memory, .. })), Some(window)) =
            (from_page.next().await, window.upgrade())
        {
            let (shared, is_top) = (&window.context.browser.shared, self.frame == window.target);
            let frame_info = match is_top {
                true => Ok(None),
                false => self.attach_to_parent(&window, &tab).await.map(Some),
            };
            let frame =
                frame_info.as_ref().ok().and_then(|frame_info| Some(frame_info.as_ref()?.frame.clone()));
            let Some(link) = frame_info
                .ok()
                .and_then(|frame_info| shared.tabs.join(tab.clone(), page, memory, frame_info).ok())
            else {
                self.is_refused.store(true, Ordering::Relaxed);
                break;
            };
            shared.remember(tab.clone(), Place { window: window.number, frame });
            *lock(&self.tab) = Some(tab.clone());
            window.state.send_modify(|state| {
                if is_top && let Some(last) = state.last_tab.replace(tab.clone()) {
                    shared.tabs.pass_role(&last, &tab);
                }
            });
            let to_page = sink::unfold(&*self, async |bridge, message| {
                bridge.deliver(Some(message));
                Ok::<_, Infallible>(bridge)
            });
            link.run(clock, &mut from_page, to_page).await;
            lock(&self.tab).take();
            window.state.send_modify(|_| {});
        }
        self.end(Ending::Lost);
        window.upgrade().inspect(|window| window.state.send_modify(|_| {}));
    }

    /// Whether the bridge has not sent its hello yet.
    pub fn is_starting(&self) -> bool {
        self.tab().is_none() && self.ending.borrow().is_none()
    }

    /// Whether the hub had no room for it.
    pub fn was_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }

    pub fn has_crashed(&self) -> bool {
        *self.ending.borrow() == Some(Ending::Crashed)
    }

    /// Registers a frame's bridge with that of its parent page.
    async fn attach_to_parent(&self, window: &Window, tab: &TabId) -> Result<FrameInfo> {
        let ready = |state: &super::window::State| {
            let parent = state.frames.serving_parent(&self.frame)?;
            Some((parent.clone(), parent.tab()?, state.frames.serving(&window.target)?.tab()?))
        };
        let (parent, parent_tab, top) =
            window.until(LOAD_PAGE_TIME, ready).await.ok_or_else(bad_frame_reply)?;
        let owner = parent.cdp.call(GetFrameOwner { frame_id: self.frame.clone() }).await?;
        let resolve = ResolveNode {
            backend_node_id: owner.backend_node_id,
            execution_context_id: parent.execution_context,
        };
        let element = parent.cdp.call(resolve).await?.object.object_id.ok_or_else(bad_frame_reply)?;
        let names: Vec<String> = parent.ask("meetFrame", element.clone(), tab.to_string()).await?;
        let frame = clip(names.first().ok_or_else(bad_frame_reply)?, 60).replace(char::is_control, " ");
        *lock(&self.parent_link) = Some(ParentLink { parent, element, names });
        Ok(FrameInfo { parent: parent_tab, top, frame })
    }
}

fn bad_frame_reply() -> vtable_tools::Error {
    Code::PageError.error("The page around the frame did not answer as its bridge would.")
}

/// Keeps one more of each class than the page will, so that it knows that some were dropped.
fn keep_latest(events: &mut Vec<(Instant, Happening)>) {
    let mut counts = std::collections::HashMap::<(Discriminant<Happening>, Level), usize>::new();
    events.reverse();
    events.retain(|(_, happening)| {
        let level = match happening {
            Happening::Logged { level, .. } => *level,
            Happening::Requested { ending, .. } if ending.is_failure() => Level::Error,
            _ => Level::Log,
        };
        let count = counts.entry((discriminant(happening), level)).or_default();
        *count += 1;
        *count <= EVENTS_PER_CLASS + 1
    });
    events.reverse();
}
