//! Refuses an `UPDATE … FROM` in which one record has several source rows.

use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, Result};
use vtable_tools::Code;

use super::conversion::{literal, owned};
use super::doubts::Doubt;
use super::quoted;

const LISTED_ROWS: usize = 10;

/// A query that lists the pairs by record, where SQLite would use one of several without a word. Its columns are the
/// record's position, its key, the source row's position, and then the values to be set.
pub struct MatchCheck {
    pub sql: String,
    /// The name of the column by which records are matched.
    pub key: String,
    /// The source table, and its column of positions, which is empty if it has none.
    pub source: (String, &'static str),
    /// Whether a value depends on the cell that it replaces, so that even equal rows would each count.
    pub accumulates: bool,
}

/// The source rows of one record.
struct Matches {
    record: i64,
    key: SqlValue,
    positions: Vec<SqlValue>,
    values: Vec<SqlValue>,
    is_ambiguous: bool,
}

impl MatchCheck {
    pub fn run(&self, db: &Connection) -> Result<Option<Doubt>> {
        let mut statement = db.prepare(&self.sql)?;
        let width = statement.column_count();
        let (mut rows, mut current) = (statement.query([])?, None::<Matches>);
        while let Some(row) = rows.next()? {
            let value = |index| row.get_ref(index).map(owned);
            let (record, values) = (row.get(0)?, (3..width).map(value).collect::<Result<Vec<_>>>()?);
            match &mut current {
                Some(known) if known.record == record => {
                    known.is_ambiguous |= self.accumulates || known.values != values;
                    known.positions.push(value(2)?);
                }
                Some(known) if known.is_ambiguous => break,
                _ => {
                    current = Some(Matches {
                        record,
                        key: value(1)?,
                        positions: vec![value(2)?],
                        values,
                        is_ambiguous: false,
                    })
                }
            }
        }
        Ok(current.filter(|matches| matches.is_ambiguous).map(|matches| self.doubt(&matches)))
    }

    fn doubt(&self, matches: &Matches) -> Doubt {
        let positions: Vec<_> = matches
            .positions
            .iter()
            .take(LISTED_ROWS)
            .map(|position| literal(ValueRef::from(position)))
            .collect();
        let rows = match &self.source {
            (_, "") => String::new(),
            (table, place) => format!(" ({table}, {place} {})", positions.join(", ")),
        };
        let message = format!(
            "The record with {} = {} has {} source rows{rows}, and only one would count. Make the source one row for each \
             key: FROM (SELECT key, sum(x) AS x FROM … GROUP BY key), or leave rows out with WHERE.",
            quoted(&self.key),
            literal(ValueRef::from(&matches.key)),
            matches.positions.len()
        );
        Doubt::refusing(Code::Ambiguous, message)
    }
}
