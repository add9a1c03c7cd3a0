//! A small module of its own that unpacks the bridge. Browsers can be relied on only for gzip, which leaves the bridge
//! a quarter larger than Zstandard does.

use wasm_bindgen::prelude::*;

/// `length` is that of the result. None if `packed` is damaged.
#[wasm_bindgen]
pub fn unpack(packed: &[u8], length: usize) -> Option<Vec<u8>> {
    zstd::bulk::decompress(packed, length).ok()
}
