//! Shows in the tab's title that a question waits, and keeps that mark out of what agents read.

use crate::js::Js;
use crate::recovery::Cleanup;

/// In English and in Chinese.
pub const MARKS: (&str, &str) = ("● Approve? ·", "● 待批准 ·");

/// The title that the app has given to a document.
pub fn of(document: &Js) -> String {
    document.get("title").text().replace(MARKS.0, "").replace(MARKS.1, "").trim().into()
}

/// The mark is there for as long as this lives.
pub struct MarkedTitle {
    document: Js,
    restoring: Option<Cleanup>,
}

impl Default for MarkedTitle {
    fn default() -> Self {
        // A frame of another origin can't reach the tab's.
        Self {
            document: Js::global().get("top.document").or_else(|| Js::global().get("document")),
            restoring: None,
        }
    }
}

impl MarkedTitle {
    /// Called again and again, since the app may set another title.
    pub fn keep(&mut self, mark: &str) {
        if !self.document.get("title").text().contains(mark) {
            let own = of(&self.document);
            self.document.set("title", format!("{mark} {own}")).ok();
            self.restoring =
                Some(Cleanup::new(&Js::global().get("Reflect"), "set", (&self.document, "title", own)));
        }
    }
}

impl Drop for MarkedTitle {
    fn drop(&mut self) {
        self.document.set("title", of(&self.document)).ok();
    }
}
