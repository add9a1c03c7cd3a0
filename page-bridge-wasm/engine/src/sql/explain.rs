//! Turns SQLite's errors into ones that say what to do.

use rusqlite::ErrorCode;
use vtable_tools::limits::{SQL_MEMORY_BYTES, SQL_TIME, SQL_VALUE_BYTES};
use vtable_tools::{Code, Error, clip};

use super::quoted;
use super::session::Session;

impl Session<'_> {
    pub fn explain(&self, error: &rusqlite::Error) -> Error {
        if let Some(refusal) = self.tables.iter().find_map(|table| table.staging.lock().refusal.take()) {
            return refusal;
        }
        let said = message(error);
        let said = clip(&said, 300);
        let code = match error {
            rusqlite::Error::SqlInputError { error, .. } => Some(error.code),
            other => other.sqlite_error_code(),
        };
        match code {
            Some(ErrorCode::OperationInterrupted) => Code::Timeout.error(format!(
                "The SQL was stopped after {} s. Narrow it, join on equal values, or bound its recursion.",
                SQL_TIME.as_secs()
            )),
            Some(ErrorCode::OutOfMemory) => Code::TooLarge
                .error(format!("The SQL needs more than {} MB. Sort or group fewer columns.", SQL_MEMORY_BYTES >> 20)),
            Some(ErrorCode::TooBig) => {
                Code::TooLarge.error(format!("The SQL makes a value larger than {} MB.", SQL_VALUE_BYTES >> 20))
            }
            Some(ErrorCode::AuthorizationForStatementDenied) => Code::SqlError
                .error("ATTACH, PRAGMA, transactions and DDL are off. Use WITH for a temporary table, and vtable_meta for columns."),
            _ if said.starts_with("no such table") => {
                let names: Vec<_> = self.catalog.tables().map(|(name, _)| quoted(&name)).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                Code::SqlError.error(format!("{said}. Tables: {names}. {}", self.catalog.unseen()).trim_end())
            }
            _ if said.starts_with("no such column") || said.contains("has no column named") || said.starts_with("cannot join using") => {
                Code::SqlError.error(format!("{said}. {}", self.column_lists()))
            }
            _ if said.ends_with("syntax error") => Code::SqlError
                .error(format!("{said}. This is SQLite; a column named like a keyword needs \"double quotes\".")),
            _ => Code::SqlError.error(said),
        }
    }

    fn column_lists(&self) -> String {
        let lists = self.tables.iter().map(|table| {
            let staging = table.staging.lock();
            let names: Vec<_> =
                staging.defs.iter().filter(|def| !def.hidden).map(|def| quoted(&def.name)).collect();
            let withheld = table.source.withheld().map(|note| note + " ").unwrap_or_default();
            format!("{withheld}Columns of {}: {}.", table.name, names.join(", "))
        });
        lists.collect::<Vec<_>>().join(" ")
    }
}

pub fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}
