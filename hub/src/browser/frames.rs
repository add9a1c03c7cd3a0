//! What the hub knows of one window: its frames, their documents, and which of those have a bridge. No I/O.

use std::collections::HashMap;
use std::sync::Arc;

use super::cdp::SessionId;
use super::injected_bridge::InjectedBridge;

/// Frames can't nest deeper, so a walk up that goes on longer is in a loop.
const MAX_DEPTH: usize = 1000;

#[derive(Default)]
pub struct Frames(HashMap<String, Frame>);

#[derive(Default)]
pub struct Frame {
    pub parent: Option<String>,
    /// Its document in a process of its own, and that in its parent's. While a frame moves it has both, and the two
    /// processes' events come in any order: a busy parent reports the first, blank document after the real one.
    pub out_of_process: Option<Document>,
    pub in_parent_process: Option<Document>,
    /// The request for its next document, while that is under way.
    pub navigation: Option<String>,
}

pub struct Document {
    pub session: SessionId,
    pub execution_context: i64,
    pub origin: String,
    pub bridge_state: BridgeState,
}

/// Which bridge serves a document.
pub enum BridgeState {
    /// The injected script has not reported yet. On an error page it never does.
    Unknown,
    /// None yet: this is a popup's first, blank document, whose script context the next one may take over.
    Blank,
    /// That of its parent, which is of the same origin.
    Shared,
    Own(Arc<InjectedBridge>),
    /// None could be started, for this reason.
    Failed(vtable_tools::Error),
}

impl Frames {
    pub fn get(&self, id: &str) -> Option<&Frame> {
        self.0.get(id)
    }

    pub fn entry(&mut self, id: &str) -> &mut Frame {
        self.0.entry(id.into()).or_default()
    }

    pub fn remove(&mut self, id: &str) {
        let inside: Vec<_> =
            self.0.keys().filter(|inner| self.ancestors(inner).any(|(own, _)| own == id)).cloned().collect();
        inside.iter().for_each(|inner| drop(self.0.remove(inner)));
    }

    /// Forgets a session's documents, or the one of them with this context.
    pub fn unload(&mut self, session: &str, execution_context: Option<i64>) {
        for document in self.0.values_mut().flat_map(Frame::documents) {
            document.take_if(|own| {
                own.session == session
                    && execution_context
                        .is_none_or(|execution_context| execution_context == own.execution_context)
            });
        }
    }

    pub fn in_context(&mut self, session: &str, execution_context: i64) -> Option<(&String, &mut Document)> {
        let is_it = |document: &&mut Document| {
            document.session == session && document.execution_context == execution_context
        };
        (self.0.iter_mut()).find_map(|(id, frame)| Some((id, frame.documents().flatten().find(is_it)?)))
    }

    pub fn end_navigation(&mut self, request: &str) {
        self.0.values_mut().for_each(|frame| drop(frame.navigation.take_if(|own| own == request)));
    }

    /// The frame and its ancestors, innermost first.
    pub fn ancestors(&self, id: &str) -> impl Iterator<Item = (&String, &Frame)> {
        let parent = |(_, frame): &(&String, &Frame)| self.0.get_key_value(frame.parent.as_ref()?);
        std::iter::successors(self.0.get_key_value(id), parent).take(MAX_DEPTH)
    }

    /// The bridge that serves a frame's present document.
    pub fn serving(&self, id: &str) -> Option<&Arc<InjectedBridge>> {
        let mut states = self.ancestors(id).map(|(_, frame)| frame.bridge_state());
        match states.find(|bridge_state| !matches!(bridge_state, BridgeState::Shared))? {
            BridgeState::Own(bridge) => Some(bridge),
            _ => None,
        }
    }

    /// The bridge that serves the document which holds a frame.
    pub fn serving_parent(&self, id: &str) -> Option<&Arc<InjectedBridge>> {
        self.serving(self.get(id)?.parent.as_ref()?)
    }

    pub fn bridges(&self) -> impl Iterator<Item = &Arc<InjectedBridge>> {
        self.0.values().filter_map(|frame| {
            if let BridgeState::Own(bridge) = frame.bridge_state() { Some(bridge) } else { None }
        })
    }

    pub fn is_navigating(&self, id: &str) -> bool {
        self.ancestors(id).any(|(_, frame)| frame.navigation.is_some())
    }
}

impl Frame {
    pub fn bridge_state(&self) -> &BridgeState {
        self.out_of_process
            .as_ref()
            .or(self.in_parent_process.as_ref())
            .map_or(&BridgeState::Unknown, |document| &document.bridge_state)
    }

    fn documents(&mut self) -> impl Iterator<Item = &mut Option<Document>> {
        [&mut self.out_of_process, &mut self.in_parent_process].into_iter()
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        if let BridgeState::Own(bridge) = &self.bridge_state {
            bridge.end(crate::tabs::Ending::Left(vtable_tools::wire::Departure::Unloaded));
        }
    }
}
