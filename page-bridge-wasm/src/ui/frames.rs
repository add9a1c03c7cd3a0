//! Frames by name.

use vtable_tools::{Code, Result, clip};

use super::wording::{best, list, quoted};
use crate::dom::geometry::frames_around;
use crate::dom::tree::{attribute, is_shown, is_within};
use crate::host::tab_of;
use crate::js::Js;
use crate::watch::roots::Roots;

const LABEL_CHARS: usize = 60;

/// The part of the page that a `frame` argument names.
pub enum Region {
    Everywhere,
    /// The top document, without its frames.
    Top,
    /// A frame element, with the frames inside it.
    Frame(Js),
}

/// The first is the one that results use.
pub fn names(frame: &Js) -> Vec<String> {
    let own = ["title", "name", "id"].into_iter().filter_map(|name| attribute(frame, name));
    let address = attribute(frame, "src").map(|_| frame.get("src").text());
    own.chain(address).chain(["iframe".into()]).collect()
}

/// An address loses its query, which can hold a token.
pub fn label(frame: &Js) -> String {
    let name = names(frame).into_iter().next().unwrap_or_default();
    let name = if name.contains("://") { name.split(['?', '#']).next().unwrap_or_default() } else { &name };
    name.chars().take(LABEL_CHARS).collect()
}

/// The label of the frame that an element is in.
pub fn label_around(element: &Js) -> Option<String> {
    frames_around(element).next().as_ref().map(label)
}

impl Region {
    pub fn named(name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(Self::Everywhere) };
        if name == "top" {
            return Ok(Self::Top);
        }
        let frames = Roots::of_page().frames;
        let by_name = frames.iter().flat_map(|frame| names(frame).into_iter().map(move |name| (frame, name)));
        let mut named: Vec<_> =
            best(by_name, name, |(_, name)| name.clone()).into_iter().map(|(frame, _)| frame).collect();
        named.dedup();
        if named.iter().any(|frame| is_shown(frame)) {
            named.retain(|frame| is_shown(frame));
        }
        let labels = |frames: &[&Js]| list(frames.iter().map(|frame| quoted(&label(frame))));
        let name = clip(name, LABEL_CHARS);
        match named[..] {
            [] => Err(Code::NotFound.error(format!(
                "The page has no frame `{name}`. Besides top, its frames are: {}.",
                labels(&frames.iter().collect::<Vec<_>>())
            ))),
            [frame] if frame.get("contentDocument").is_nullish() => {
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

    pub fn holds(&self, element: &Js) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Top => frames_around(element).next().is_none(),
            Self::Frame(frame) => element != frame && is_within(element, frame),
        }
    }

    pub fn root(&self) -> Js {
        match self {
            Self::Frame(frame) => frame.get("contentDocument.documentElement"),
            _ => Js::global().get("document.documentElement"),
        }
    }
}
