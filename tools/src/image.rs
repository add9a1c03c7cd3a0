//! A picture in a result. The page puts it there; the hub takes it out to save it, and the shim to show it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// How a picture is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageType {
    /// Exact.
    #[serde(rename = "image/png")]
    Png,
    /// Smaller, for some pictures.
    #[serde(rename = "image/jpeg")]
    Jpeg,
}

impl ImageType {
    /// As in `image/png`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }
}

/// The keys of a result that hold its picture.
#[derive(Debug, Serialize, Deserialize)]
pub struct Image {
    /// Its encoding.
    pub media_type: ImageType,
    /// Its bytes.
    #[serde(rename = "image")]
    pub base64: String,
}

impl Image {
    /// The picture in a result, if it has one, and the result without the picture's bytes.
    pub fn take_from(result: &RawValue) -> Option<(Self, Map<String, Value>)> {
        let image = serde_json::from_str(result.get()).ok()?;
        let mut rest: Map<String, Value> = serde_json::from_str(result.get()).ok()?;
        rest.shift_remove("image");
        Some((image, rest))
    }
}
