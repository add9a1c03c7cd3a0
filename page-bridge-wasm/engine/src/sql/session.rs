//! Compiles and runs the SQL of one call.

use std::ops::ControlFlow;
use std::rc::Rc;

use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, Statement};
use sqlite3_parser::Bump;
use sqlite3_parser::lexer::sql::Parser;
use vtable_tools::limits::SQL_TIME;
use vtable_tools::{Code, Result};

use super::column::{BOOLEAN, BOOLEAN_OR_OTHER};
use super::doubts::Doubt;
use super::explain::message;
use super::functions::Functions;
use super::sandbox::{self, Use, Uses};
use super::staging::Staging;
use super::translate::{Translation, Translator, Unsupported};
use super::vtab::Shared;
use super::{Catalog, Source, Staged, keywords};
use crate::value::{MAX_SAFE_INTEGER, Value};

/// Few enough that the hub hears from the page in between.
const COLUMNS_LOADED_TOGETHER: usize = 4;
/// The conversions can take a statement past one of SQLite's limits.
const TOO_LARGE: Unsupported = Unsupported("its size or form");

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Query,
    Edit,
}

pub struct Opened {
    pub name: String,
    pub source: Rc<dyn Source>,
    pub staging: Shared,
}

pub struct Session<'a> {
    pub catalog: &'a Catalog,
    pub tables: Vec<Opened>,
    functions: Functions,
}

impl<'a> Session<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, tables: Vec::new(), functions: Functions::new(catalog.utc_offset) }
    }

    pub fn query(
        mut self,
        sql: &str,
        visit: &mut dyn FnMut(Vec<Value>) -> ControlFlow<()>,
    ) -> Result<Vec<String>> {
        let db = self.connect_for(sql, Purpose::Query)?;
        // A compound's declared types are those of one of its parts, and say nothing of the others' rows.
        let is_compound = keywords::has_union(sql);
        let translated =
            self.translate(&mut Parser::new(&Bump::new(), sql.as_bytes())).and_then(|translation| {
                match translation {
                    Some(Translation { sql, is_rewritten: true, only_rows, .. }) => {
                        let statement = db.prepare(&sql).map_err(|_| TOO_LARGE)?;
                        only_rows.inspect(|(table, rows)| table.lock().keep_only(rows));
                        Ok(Some(statement))
                    }
                    _ => Ok(None),
                }
            });
        let translated = translated.unwrap_or_else(|Unsupported(obstacle)| {
            let message = format!(
                "The columns' types could not be followed through this SQL, because of {obstacle}. Numbers and dates that are \
                 stored as text were compared as text."
            );
            self.functions.state().doubts.add(Doubt::refusing(Code::SqlError, message));
            None
        });
        let run = || {
            let statement = Batch::new(&db, sql).next()?.ok_or(rusqlite::Error::InvalidQuery)?;
            let columns: Vec<_> = statement.columns().collect();
            let names = columns.iter().map(|column| column.name().to_owned()).collect();
            let holds_booleans =
                |declared| !is_compound && matches!(declared, Some(BOOLEAN | BOOLEAN_OR_OTHER));
            let booleans: Vec<_> = columns.iter().map(|column| holds_booleans(column.decl_type())).collect();
            let mut statement = translated.unwrap_or(statement);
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
        let names = run().map_err(|error| self.explain(&error));
        self.pass_doubts_on();
        names
    }

    pub fn stage(mut self, sql: &str) -> Result<Vec<(String, Staged)>> {
        let db = self.connect_for(sql, Purpose::Edit)?;
        let unsupported = |Unsupported(obstacle)| {
            Code::SqlError.error(format!(
                "The columns' types can't be followed through this SQL, because of {obstacle}. Nothing was changed. Write it more plainly."
            ))
        };
        let arena = Bump::new();
        let mut parser = Parser::new(&arena, sql.as_bytes());
        // One at a time, since a statement may change how many decimals a column has.
        while let Some(translation) = self.translate(&mut parser).map_err(unsupported)? {
            let mut statement = db.prepare(&translation.sql).map_err(|_| unsupported(TOO_LARGE))?;
            let mut run = || {
                if let Some(doubt) =
                    translation.match_check.as_ref().map(|check| check.run(&db)).transpose()?.flatten()
                {
                    self.functions.state().doubts.add(doubt);
                }
                statement.execute([])
            };
            let outcome = run().map_err(|error| self.explain(&error));
            self.pass_doubts_on();
            // A doubt tells why an expression failed, so it goes first.
            self.catalog.check_doubts().and(outcome)?;
        }
        let staged = self
            .tables
            .iter()
            .map(|table| (table.source.name().to_owned(), table.staging.lock().take_staged()));
        Ok(staged.filter(|(_, staged)| staged.matched() > 0).collect())
    }

    /// The next statement, if there is one.
    fn translate(&self, parser: &mut Parser<'_>) -> std::result::Result<Option<Translation>, Unsupported> {
        let command = parser.next().map_err(|_| Unsupported("its syntax"))?;
        let tables = self.tables.iter().map(|table| (table.name.as_str(), &table.staging)).collect();
        command.map(|command| Translator::new(tables, &self.functions).translate(&command)).transpose()
    }

    fn pass_doubts_on(&self) {
        self.catalog.doubts.borrow_mut().append(&mut self.functions.state().doubts);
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
                Err(error) => self.open_missing_table(&error, sql, purpose)?,
            }
        }
        for table in &self.tables {
            table.staging.lock().in_row_value_sql = keywords::has_row_value_in(sql);
            let missing = table.staging.lock().missing();
            for indexes in missing.chunks(COLUMNS_LOADED_TOGETHER) {
                for (&index, column) in indexes.iter().zip(table.source.load_all(indexes)?) {
                    table.staging.lock().load(index, column);
                }
                (self.catalog.clock)();
            }
            for gap in table.source.take_gaps() {
                self.functions.state().doubts.add(Doubt::refusing(Code::Unsupported, gap));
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
            self.functions.register(&db)?;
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
            // SQLite does not say which columns an INSERT names. `FIELD$text` and the like can't be written.
            Use::Insert { .. } => !(def.hidden && def.name.contains('$')),
            Use::Delete { .. } => false,
        });
        staging.wanted.extend(needed.map(|(index, _)| index));
        (!matches!(used, Use::Read { .. })).then_some(&*table.source)
    }

    /// Opens the table whose absence caused `error`, or explains `error`.
    fn open_missing_table(&mut self, error: &rusqlite::Error, sql: &str, purpose: Purpose) -> Result<()> {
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
        source.prepare_for(sql);
        let staging = match self.tables.iter().find(|table| table.source.name() == source.name()) {
            Some(alias) => alias.staging.clone(),
            None => {
                Shared::new(Staging::new(source.clone(), self.catalog.utc_offset, purpose == Purpose::Query))
            }
        };
        self.tables.push(Opened { name, source, staging });
        Ok(())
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
