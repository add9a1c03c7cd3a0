//! Frames by name.

use bridge_page::dom::frames::{LABEL_CHARS, label, names};
use bridge_page::dom::geometry::frames_around;
use bridge_page::dom::roots::Roots;
use bridge_page::dom::tree::is_within;
use bridge_page::dom::{content_document, document, is_shown};
use bridge_page::host::tab_of;
use bridge_page::labels::{best, list, quoted};
use bridge_page::mask::regions;
use vtable_tools::{Code, Result, clip};
use web_sys::{Document, Element};

/// The part of the page that a `frame` argument names.
pub enum Region {
    Everywhere,
    /// The top document, without its frames.
    Top,
    /// A frame element, with the frames inside it.
    Frame(Element),
}

impl Region {
    pub fn named(name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(Self::Everywhere) };
        if name == "top" {
            return Ok(Self::Top);
        }
        let mut frames = Roots::of_page().frames;
        frames.retain(|frame| !regions::is_masked(frame));
        let by_name = frames.iter().flat_map(|frame| names(frame).into_iter().map(move |name| (frame, name)));
        let mut named: Vec<_> =
            best(by_name, name, |(_, name)| name.clone()).into_iter().map(|(frame, _)| frame).collect();
        named.dedup();
        if named.iter().any(|frame| is_shown(frame)) {
            named.retain(|frame| is_shown(frame));
        }
        let labels = |frames: &[&Element]| list(frames.iter().map(|frame| quoted(&label(frame))));
        let name = clip(name, LABEL_CHARS);
        match named[..] {
            [] => Err(Code::NotFound.error(format!(
                "The page has no frame `{name}`. Besides top, its frames are: {}.",
                labels(&frames.iter().collect::<Vec<_>>())
            ))),
            [frame] if content_document(frame).is_none() => {
                Err(Code::Unsupported.error(match tab_of(frame) {
                    Some(tab) => {
                        format!("The frame `{name}` is of another origin. Pass its own `tab`, {tab}.")
                    }
                    None => format!("The frame `{name}` is of another origin, and out of reach."),
                }))
            }
            [frame] if !is_shown(frame) => {
                Err(Code::NotFound
                    .error(format!("The frame `{name}` is hidden. Open its tab in the app first.")))
            }
            [frame] => Ok(Self::Frame(frame.clone())),
            _ => Err(Code::Ambiguous.error(format!("Several frames are like `{name}`: {}.", labels(&named)))),
        }
    }

    pub fn holds(&self, element: &Element) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Top => frames_around(element).next().is_none(),
            Self::Frame(frame) => element != frame && is_within(element, frame),
        }
    }

    pub fn document(&self) -> Option<Document> {
        match self {
            Self::Frame(frame) => content_document(frame),
            _ => Some(document()),
        }
    }

    pub fn root(&self) -> Option<Element> {
        self.document()?.document_element()
    }
}
