//! Takes the picture out of a page's result, to be saved.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use vtable_tools::image::Image;
use vtable_tools::{Code, Result};

pub const FORMATS: &[(&str, ())] = &[(".png", ())];
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The picture's bytes, and the rest of the result. The page is not trusted to have sent a picture.
pub fn take_png(result: &RawValue) -> Result<(Vec<u8>, Map<String, Value>)> {
    Image::take_from(result)
        .and_then(|(image, rest)| Some((BASE64_STANDARD.decode(image.base64).ok()?, rest)))
        .filter(|(bytes, _)| bytes.starts_with(PNG_SIGNATURE))
        .ok_or_else(|| {
            Code::PageError.error("The page sent no PNG image, so nothing was saved. Reload the page.")
        })
}

/// Adds the keys of `paths` that fit. The file is written by now, so a result is shortened rather than refused.
pub fn with_paths(
    mut result: Map<String, Value>,
    paths: [(&str, String); 2],
    max_bytes: usize,
) -> Map<String, Value> {
    for (key, path) in paths {
        result.insert(key.into(), path.into());
        if serde_json::to_vec(&result).is_ok_and(|json| json.len() > max_bytes) {
            result.shift_remove(key);
        }
    }
    result
}
