//! The content of a call's files, on its way from the hub or to it. The hub keeps the paths.

pub mod displayed;
mod output;
mod table;
mod transfer;

pub use output::Output;
pub use table::FileTables;
pub use transfer::{File, Inbox, Transfer};
use vtable_tools::{Code, Error};

pub fn needs_hub() -> Error {
    Code::Unsupported.error(
        "Only the hub reads and writes files, so bridge.call can't name any. Make this call through the hub.",
    )
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Code::PageError
        .error(format!("A file's content was damaged between the hub and the page: {cause}. Try again."))
}
