//! Word documents, to and from the tree of an editor. Both ways cover what editors hold, and say what they drop.

mod read;
mod write;

use url::Url;

pub use self::read::{Element, Package, read};
pub use self::write::write;

/// A .doc is let through to be told by its content, since many are a .docx under the wrong name, and the reverse.
pub const READ_FORMATS: &[(&str, ())] = &[(".docx", ()), (".doc", ())];

/// Word's own limits.
const LIST_LEVELS: usize = 9;
const TABLE_COLUMNS: usize = 63;

/// English Metric Units, in which drawings are measured, to a CSS pixel.
const EMUS_PER_PIXEL: f64 = 9525.0;

/// The `type` of an HTML list, and Word's name for it.
const NUMBER_FORMATS: [(&str, &str); 4] =
    [("a", "lowerLetter"), ("A", "upperLetter"), ("i", "lowerRoman"), ("I", "upperRoman")];

const UNSAFE_LINK: &str = "Links that are not http, https, mailto or tel addresses became plain text";

/// An address that runs no script and opens no local file, in the editor or in Word.
fn safe_link(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    matches!(url.scheme(), "http" | "https" | "mailto" | "tel").then(|| url.into())
}
