//! A fresh in-memory SQLite connection that can do no more than a call may.

use std::sync::{Arc, Mutex};

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, Result};
use vtable_tools::limits::{SQL_MEMORY_BYTES, SQL_VALUE_BYTES};

/// What a statement does to a table, as SQLite reports while compiling it.
pub enum Use {
    Read { table: String, column: String },
    Update { table: String, column: String },
    Insert { table: String },
    Delete { table: String },
}

/// The uses that SQLite has reported and nobody has taken yet.
#[derive(Clone, Default)]
pub struct Uses(Arc<Mutex<Vec<Use>>>);

impl Uses {
    pub fn take(&self) -> Vec<Use> {
        self.0.lock().map(|mut uses| std::mem::take(&mut *uses)).unwrap_or_default()
    }
}

/// `expired` is polled while a statement runs, and stops it.
pub fn open(uses: Uses, expired: impl FnMut() -> bool + Send + 'static) -> Result<Connection> {
    let mut db = Connection::open_in_memory()?;
    db.prepare(&format!("PRAGMA hard_heap_limit = {SQL_MEMORY_BYTES}"))?.raw_query().next()?;
    // Otherwise a misspelt "column" is silently taken for a string.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, SQL_VALUE_BYTES as i32)?;
    // SQLite recurses on these two, and overflowing the stack would kill the WASM instance.
    db.set_limit(Limit::SQLITE_LIMIT_EXPR_DEPTH, 300)?;
    db.set_limit(Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)?;
    db.progress_handler(2000, Some(expired))?;
    db.authorizer(Some(move |context: AuthContext<'_>| {
        let used = match context.action {
            AuthAction::Select | AuthAction::Recursive | AuthAction::Function { .. } => {
                return Authorization::Allow;
            }
            AuthAction::Read { table_name, column_name } => {
                Use::Read { table: table_name.into(), column: column_name.into() }
            }
            AuthAction::Update { table_name, column_name } => {
                Use::Update { table: table_name.into(), column: column_name.into() }
            }
            AuthAction::Insert { table_name } => Use::Insert { table: table_name.into() },
            AuthAction::Delete { table_name } => Use::Delete { table: table_name.into() },
            _ => return Authorization::Deny,
        };
        uses.0.lock().map(|mut uses| uses.push(used)).ok();
        Authorization::Allow
    }))?;
    Ok(db)
}
