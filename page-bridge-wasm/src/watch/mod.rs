//! Watching the page: what floats above it, what it logs and requests, and when it has come to rest.

pub mod overlay;
pub mod roots;
