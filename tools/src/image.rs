//! A picture in a result. The page puts it there; the hub takes it out to save it, and the shim to show it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{Code, Error};

/// Of a JPEG, from 0 to 1.
pub const JPEG_QUALITY: f64 = 0.7;
/// Image pixels for each of the page's own. With fewer, not even the layout can be made out.
pub const LEAST_DENSITY: f64 = 0.125;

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
    /// The encodings to try, best first. Only a PNG is saved.
    pub fn choices(is_saved: bool) -> &'static [Self] {
        if is_saved { &[Self::Png] } else { &[Self::Png, Self::Jpeg] }
    }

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

/// An image with what a result says of it.
#[derive(Debug, Serialize)]
pub struct Picture {
    /// SHA-256.
    digest: String,
    bytes: usize,
    width: u32,
    height: u32,
    #[serde(flatten)]
    image: Image,
    /// Its width as a share of the original's.
    #[serde(skip)]
    scale: f64,
}

impl Picture {
    /// `size` gives the width and the height, if need be from the image's bytes.
    pub fn new(image: Image, scale: f64, size: impl FnOnce(&[u8]) -> (u32, u32)) -> Self {
        let bytes = BASE64_STANDARD.decode(&image.base64).unwrap_or_default();
        let digest = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let (width, height) = size(&bytes);
        Self { digest, bytes: bytes.len(), width, height, image, scale }
    }

    /// What the caller should know if it was shrunk.
    pub fn note(&self) -> Option<String> {
        (self.scale < 1.0).then(|| format!("Shrunk to {:.0}% to fit max_bytes.", self.scale * 100.0))
    }
}

/// The scale to try after one whose best encoding took `taken` bytes of `room`. An error once `least` has failed.
pub fn smaller_scale(scale: f64, least: f64, taken: usize, room: usize) -> Result<f64, Error> {
    if scale <= least {
        return Err(Code::TooLarge
            .error("No useful picture fits in max_bytes. Raise it, or picture one cell or a box."));
    }
    // The size goes roughly with the area.
    Ok((scale * (room as f64 / taken as f64).sqrt().clamp(0.5, 0.9)).max(least))
}
