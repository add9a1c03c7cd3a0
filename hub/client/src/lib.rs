//! How a program on this machine finds the hub, makes sure that it is the hub, and calls it. The shim and the
//! hub's subcommands call through [`Client`]; the hub serves the shapes in [`api`].

mod address;
pub mod api;
mod client;
pub mod config;
mod connection;
pub mod state;
mod token;

pub use address::Address;
pub use client::Client;
pub use token::Token;

/// The environment variable that overrides the stored agent token.
pub const TOKEN_VARIABLE: &str = "VTABLE_HUB_TOKEN";
/// The environment variable that overrides the default [`Address`].
pub const URL_VARIABLE: &str = "VTABLE_HUB_URL";
/// Set for a hub that a shim starts, which always keeps the guards of the last one on its port.
pub const AUTOSTART_VARIABLE: &str = "VTABLE_HUB_AUTOSTART";
