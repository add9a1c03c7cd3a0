//! The tools as an MCP server. [`Server`] speaks MCP on any rmcp transport and hands calls to a [`Backend`];
//! the `vtable-shim` program puts it on stdio in front of a [`RemoteHub`], and the hub serves it at `/mcp`.

// Anything but MCP on stdout corrupts the stream.
#![deny(clippy::print_stdout)]

mod detach;
mod family;
mod progress;
mod remote;
mod resources;
mod result_limit;
mod server;
mod signal;

pub use family::Family;
pub use remote::RemoteHub;
pub use resources::GUIDE;
pub use result_limit::ResultLimit;
pub use server::{Backend, Server};
pub use signal::stop_signal;
