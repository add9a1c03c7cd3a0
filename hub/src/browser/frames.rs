//! What the hub knows of one window: its frames, their documents, and which of those have a bridge. No I/O.

use std::collections::HashMap;
use std::sync::Arc;

use super::cdp::SessionId;
use super::outpost::Outpost;

/// Frames can't nest deeper, so a walk up that goes on longer is in a loop.
const DEEPEST: usize = 1000;

#[derive(Default)]
pub struct Frames(HashMap<String, Frame>);

#[derive(Default)]
pub struct Frame {
    pub parent: Option<String>,
    /// Its document in a process of its own, and that in its parent's. While a frame moves it has both, and the two
    /// processes' events come in any order: a busy parent tells of the first, blank document after the real one.
    pub apart: Option<Document>,
    pub beside_parent: Option<Document>,
    /// The request for its next document, while that is under way.
    pub navigation: Option<String>,
}

pub struct Document {
    pub session: SessionId,
    pub context: i64,
    pub origin: String,
    pub home: Home,
}

/// Which bridge serves a document.
pub enum Home {
    /// The injected script has not said, and for an error page never will.
    Unknown,
    /// None yet: this is a popup's first, blank document, whose script context the next one may take over.
    Blank,
    /// That of its parent, which is of the same origin.
    Shared,
    Own(Arc<Outpost>),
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
            self.0.keys().filter(|inner| self.lineage(inner).any(|(own, _)| own == id)).cloned().collect();
        inside.iter().for_each(|inner| drop(self.0.remove(inner)));
    }

    /// Forgets a session's documents, or the one of them with this context.
    pub fn unload(&mut self, session: &str, context: Option<i64>) {
        for document in self.0.values_mut().flat_map(Frame::documents) {
            document.take_if(|own| {
                own.session == session && context.is_none_or(|context| context == own.context)
            });
        }
    }

    pub fn in_context(&mut self, session: &str, context: i64) -> Option<(&String, &mut Document)> {
        let is_it = |document: &&mut Document| document.session == session && document.context == context;
        (self.0.iter_mut()).find_map(|(id, frame)| Some((id, frame.documents().flatten().find(is_it)?)))
    }

    pub fn end_navigation(&mut self, request: &str) {
        self.0.values_mut().for_each(|frame| drop(frame.navigation.take_if(|own| own == request)));
    }

    /// The frame and those around it, innermost first.
    pub fn lineage(&self, id: &str) -> impl Iterator<Item = (&String, &Frame)> {
        let parent = |(_, frame): &(&String, &Frame)| self.0.get_key_value(frame.parent.as_ref()?);
        std::iter::successors(self.0.get_key_value(id), parent).take(DEEPEST)
    }

    /// The bridge that serves a frame's present document.
    pub fn serving(&self, id: &str) -> Option<&Arc<Outpost>> {
        let mut homes = self.lineage(id).map(|(_, frame)| frame.home());
        match homes.find(|home| !matches!(home, Home::Shared))? {
            Home::Own(outpost) => Some(outpost),
            _ => None,
        }
    }

    /// The bridge that serves the document which holds a frame.
    pub fn around(&self, id: &str) -> Option<&Arc<Outpost>> {
        self.serving(self.get(id)?.parent.as_ref()?)
    }

    pub fn outposts(&self) -> impl Iterator<Item = &Arc<Outpost>> {
        self.0
            .values()
            .filter_map(|frame| if let Home::Own(outpost) = frame.home() { Some(outpost) } else { None })
    }

    pub fn is_navigating(&self, id: &str) -> bool {
        self.lineage(id).any(|(_, frame)| frame.navigation.is_some())
    }
}

impl Frame {
    pub fn home(&self) -> &Home {
        self.apart.as_ref().or(self.beside_parent.as_ref()).map_or(&Home::Unknown, |document| &document.home)
    }

    fn documents(&mut self) -> impl Iterator<Item = &mut Option<Document>> {
        [&mut self.apart, &mut self.beside_parent].into_iter()
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        if let Home::Own(outpost) = &self.home {
            outpost.end(crate::tabs::Ending::Left(vtable_tools::wire::Departure::Unloaded));
        }
    }
}
