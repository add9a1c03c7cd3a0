//! What the shim, the hub and the page agree on: the tools, the wire messages, the error codes and the
//! limits. This crate does no I/O and knows nothing of tokio, the DOM or MCP.

mod argument;
pub mod catalog;
mod declare;
pub mod document;
mod error;
pub mod files;
pub mod host;
pub mod hubless;
pub mod image;
pub mod limits;
pub mod losses;
pub mod notation;
mod partial;
pub mod reference;
pub mod remark;
mod replay;
mod request;
mod secret;
pub mod steps;
mod tool;
pub mod wire;
pub mod workbook;

pub use argument::{Block, Int, JsonObject, Kind, Parameter};
pub use catalog::Call;
pub use error::{Code, Error, Result, clip};
pub use partial::Partial;
pub use replay::{Expect, Replay};
pub use request::Request;
pub use secret::Secret;
pub use tool::{Annotations, Definition, Effect, Tool};
pub use wire::TabId;
