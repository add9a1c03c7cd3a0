//! What a page and the browser that hosts it say to each other, in tabs that the hub runs. The page works out
//! where and what; the browser does it, so that the app sees trusted input.

use serde::{Deserialize, Serialize};

/// A place in the viewport of the bridge's own window, in CSS pixels. A point has no size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Something that only the browser can do. Each leaves no button or key held.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    /// Moves the mouse.
    Move(Area),
    /// Presses and lets go of a button.
    Click {
        /// Where.
        at: Area,
        /// The right button instead of the left.
        is_right: bool,
        /// Twice.
        is_double: bool,
    },
    /// Drags with the left button, from the first point to the second.
    Drag(Area, Area),
    /// Presses keys in this order, and lets go in the opposite one.
    Press(Vec<Key>),
    /// Puts text at the caret.
    Insert(String),
    /// One step of dragging the call's files in from outside the browser.
    Carry(Carry, Area),
    /// Gives the call's files to the input that the page holds ready.
    Choose,
    /// Takes a picture for the call's result. The page never gets it, since it may show other origins.
    Capture {
        /// Of what.
        area: Area,
        /// The most bytes of base64.
        room: usize,
    },
}

/// The steps of [`Service::Carry`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are the DOM's events")]
pub enum Carry {
    Enter,
    Over,
    Drop,
    Leave,
}

/// A key, as keyboard events name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    /// What it means.
    pub key: String,
    /// Where it is.
    pub code: String,
    /// Its legacy number.
    pub key_code: u32,
}

/// What the hub asks a page about one of its frames of another origin, whose own bridge can't see out of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameQuestion {
    /// Where a point of the frame is, once it is in sight and uncovered.
    Reach(Area),
    /// Where a part of the frame is now.
    Locate(Area),
    /// Whether keys would go to the frame. The answer's area means nothing.
    HasFocus,
}

/// Something that the browser saw a page do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    /// How long ago.
    pub ms_ago: f64,
    /// What.
    pub what: Happening,
}

/// The content of a [`Seen`]. Headers and bodies are no part of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Happening {
    /// A line of the console.
    Logged {
        /// How bad it is.
        level: Level,
        /// The arguments, each as text.
        parts: Vec<String>,
        /// The script's address, and the line.
        source: Option<(String, u32)>,
    },
    /// A request that was answered or failed.
    Requested {
        /// As in GET.
        method: String,
        /// Where to.
        url: String,
        /// How it ended.
        ending: RequestEnding,
    },
    /// A native dialog, which the hub has answered.
    Dialog {
        /// alert, confirm, prompt or beforeunload.
        kind: String,
        /// Its text.
        text: String,
        /// The answer.
        accepted: bool,
    },
}

/// How bad a line of the console is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the console's levels")]
pub enum Level {
    Log,
    Warning,
    Error,
    Uncaught,
}

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RequestEnding {
    /// With an HTTP status.
    Status(usize),
    /// With no response, for this reason.
    Error(String),
}

impl RequestEnding {
    /// Whether the app did not get what it asked for.
    pub fn is_failure(&self) -> bool {
        !matches!(self, Self::Status(..400))
    }
}
