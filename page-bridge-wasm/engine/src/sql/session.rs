//! Compiles and runs the SQL of one call.

use std::ops::ControlFlow;
use std::rc::Rc;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, ErrorCode, Statement};
use vtable_tools::limits::{SQL_MEMORY_BYTES, SQL_TIME, SQL_VALUE_BYTES};
use vtable_tools::{Code, Error, Result, clip};

use super::column::{BOOLEAN, BOOLEAN_OR_OTHER};
use super::sandbox::{self, Use, Uses};
use super::staging::Staging;
use super::vtab::Shared;
use super::{Catalog, Source, Staged, keywords, quoted};
use crate::value::{MAX_SAFE_INTEGER, Value};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Query,
    Edit,
}

struct Opened {
    name: String,
    source: Rc<dyn Source>,
    staging: Shared,
}

pub struct Session<'a> {
    catalog: &'a Catalog,
    tables: Vec<Opened>,
}

impl<'a> Session<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, tables: Vec::new() }
    }

    pub fn query(
        mut self,
        sql: &str,
        visit: &mut dyn FnMut(Vec<Value>) -> ControlFlow<()>,
    ) -> Result<Vec<String>> {
        let db = self.connect_for(sql, Purpose::Query)?;
        // A compound's declared types are those of one of its parts, and say nothing of the others' rows.
        let is_compound = keywords::has_union(sql);
        let mut run = || {
            let mut statement = Batch::new(&db, sql).next()?.ok_or(rusqlite::Error::InvalidQuery)?;
            let columns: Vec<_> = statement.columns().collect();
            let names = columns.iter().map(|column| column.name().to_owned()).collect();
            let holds_booleans =
                |declared| !is_compound && matches!(declared, Some(BOOLEAN | BOOLEAN_OR_OTHER));
            let booleans: Vec<_> = columns.iter().map(|column| holds_booleans(column.decl_type())).collect();
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                let values =
                    booleans.iter().enumerate().map(|(i, &boolean)| Ok(output(row.get_ref(i)?, boolean)));
                if visit(values.collect::<rusqlite::Result<_>>()?).is_break() {
                    break;
                }
            }
            Ok(names)
        };
        run().map_err(|error| self.explain(&error))
    }

    pub fn stage(mut self, sql: &str) -> Result<Vec<(String, Staged)>> {
        let db = self.connect_for(sql, Purpose::Edit)?;
        let run = || {
            let mut batch = Batch::new(&db, sql);
            while let Some(mut statement) = batch.next()? {
                let mut rows = statement.query([])?;
                while rows.next()?.is_some() {}
            }
            Ok(())
        };
        run().map_err(|error| self.explain(&error))?;
        let staged = self
            .tables
            .iter()
            .map(|table| (table.source.name().to_owned(), table.staging.lock().take_staged()));
        Ok(staged.filter(|(_, staged)| staged.matched() > 0).collect())
    }

    /// A connection on which every table and column that `sql` uses is loaded.
    fn connect_for(&mut self, sql: &str, purpose: Purpose) -> Result<Connection> {
        if sql.contains('\0') {
            return Err(
                Code::SqlError.error("The SQL holds a NUL character, where SQLite would stop reading.")
            );
        }
        loop {
            let (db, uses) = self.connect()?;
            match self.survey(&db, &uses, sql, purpose) {
                Ok(verdict) => break verdict?,
                Err(error) => self.open_missing_table(&error)?,
            }
        }
        for table in &self.tables {
            table.staging.lock().in_row_value_sql = keywords::has_row_value_in(sql);
            let missing = table.staging.lock().missing();
            for index in missing {
                let column = table.source.load(index)?;
                table.staging.lock().load(index, column);
                (self.catalog.clock)();
            }
        }
        Ok(self.connect()?.0)
    }

    fn connect(&self) -> Result<(Connection, Uses)> {
        let uses = Uses::default();
        let clock = self.catalog.clock;
        let deadline = clock() + SQL_TIME.as_millis() as f64;
        let connect = || {
            let db = sandbox::open(uses.clone(), move || clock() > deadline)?;
            self.tables.iter().try_for_each(|table| table.staging.register(&db, &table.name))?;
            Ok(db)
        };
        Ok((connect().map_err(|error| self.explain(&error))?, uses))
    }

    /// Compiles each statement, noting the columns it uses. The inner result is whether `purpose` allows them.
    fn survey(
        &self,
        db: &Connection,
        uses: &Uses,
        sql: &str,
        purpose: Purpose,
    ) -> rusqlite::Result<Result<()>> {
        let mut batch = Batch::new(db, sql);
        let mut count = 0;
        while let Some(statement) = batch.next()? {
            count += 1;
            let written: Vec<_> = uses.take().iter().filter_map(|used| self.note(used)).collect();
            if let Some(refusal) = written.iter().find_map(|source| source.write_refusal()) {
                return Ok(Err(refusal));
            }
            if let Some(refusal) = refusal(&statement, purpose, !written.is_empty(), count) {
                return Ok(Err(Code::SqlError.error(refusal)));
            }
        }
        if purpose == Purpose::Edit && keywords::asks_for_upsert(sql) {
            return Ok(Err(Code::SqlError.error(
                "These tables have no keys, so REPLACE and OR IGNORE would add a duplicate. Use UPDATE or a plain INSERT.",
            )));
        }
        Ok(if count == 0 { Err(Code::SqlError.error("`sql` holds no statement.")) } else { Ok(()) })
    }

    /// Marks the columns that `used` needs. Returns the table of ours that it writes to, if any.
    fn note(&self, used: &Use) -> Option<&dyn Source> {
        let (Use::Read { table, .. }
        | Use::Update { table, .. }
        | Use::Insert { table }
        | Use::Delete { table }) = used;
        let table = self.tables.iter().find(|opened| opened.name.eq_ignore_ascii_case(table))?;
        let staging = &mut *table.staging.lock();
        let needed = staging.defs.iter().enumerate().filter(|(_, def)| match used {
            Use::Read { column, .. } | Use::Update { column, .. } => def.name == *column,
            // SQLite does not say which columns an INSERT names. Displayed text is costly and can't be written.
            Use::Insert { .. } => !(def.hidden && def.name.ends_with("$text")),
            Use::Delete { .. } => false,
        });
        staging.wanted.extend(needed.map(|(index, _)| index));
        (!matches!(used, Use::Read { .. })).then_some(&*table.source)
    }

    /// Opens the table whose absence caused `error`, or explains `error`.
    fn open_missing_table(&mut self, error: &rusqlite::Error) -> Result<()> {
        let wanted = message(error)
            .strip_prefix("no such table: ")
            .map(|name| name.trim_start_matches("main.").to_owned());
        let is_wanted =
            |name: &String| wanted.as_ref().is_some_and(|wanted| wanted.eq_ignore_ascii_case(name));
        let found = self.catalog.tables().find(|(name, _)| is_wanted(name));
        let Some((name, provider)) =
            found.filter(|(name, _)| self.tables.iter().all(|table| table.name != *name))
        else {
            return Err(self.explain(error));
        };
        let source = provider.open(&name)?;
        let staging = match self.tables.iter().find(|table| table.source.name() == source.name()) {
            Some(alias) => alias.staging.clone(),
            None => Shared::new(Staging::new(&*source)),
        };
        self.tables.push(Opened { name, source, staging });
        Ok(())
    }

    fn explain(&self, error: &rusqlite::Error) -> Error {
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

fn refusal(statement: &Statement<'_>, purpose: Purpose, writes: bool, count: usize) -> Option<&'static str> {
    match purpose {
        _ if statement.parameter_count() > 0 => {
            Some("The SQL has a parameter such as ? or :name. Write the value in.")
        }
        Purpose::Query if writes || !statement.readonly() => {
            Some("Only SELECT runs here. Change records with vtable_edit.")
        }
        Purpose::Query if count > 1 => Some("A query is one statement. Send the others in their own calls."),
        Purpose::Edit if !writes || statement.is_explain() != 0 => {
            Some("An edit holds only UPDATE, INSERT and DELETE statements. Read with vtable_query.")
        }
        _ => None,
    }
}

fn message(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

fn output(value: ValueRef<'_>, boolean: bool) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(flag @ (0 | 1)) if boolean => Value::Bool(flag == 1),
        // As a JSON number it would be rounded by whoever reads it.
        ValueRef::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER as u64 => {
            Value::Text(number.to_string())
        }
        ValueRef::Integer(number) => Value::Number(number as f64),
        ValueRef::Real(number) => Value::Number(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Value::Text(bytes.iter().map(|byte| format!("{byte:02X}")).collect()),
    }
}
