//! Tables in memory, for the tests in this folder.

mod decimals;
mod differential;
mod meanings;
mod ordinary_tables;
mod statements;
mod summaries;
mod writes;

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use super::*;
use crate::types::UtcOffset;
use crate::value::Value;

type Columns = Vec<(&'static str, Vec<Value>)>;

struct Fake {
    name: &'static str,
    columns: Columns,
    loaded: RefCell<Vec<&'static str>>,
}

impl Source for Fake {
    fn name(&self) -> &str {
        self.name
    }

    fn columns(&self) -> Vec<ColumnDef> {
        let visible = self.columns.iter().map(|(name, _)| ColumnDef { name: (*name).into(), hidden: false });
        visible.chain([ColumnDef { name: POSITION.into(), hidden: true }]).collect()
    }

    fn present(&self) -> Vec<bool> {
        vec![true; self.columns[0].1.len()]
    }

    fn load(&self, column: usize) -> Result<Column> {
        self.loaded.borrow_mut().push(self.columns[column].0);
        Ok(self.columns[column].1.iter().cloned().collect())
    }
}

#[derive(Clone)]
struct Fakes(Vec<Rc<Fake>>, UtcOffset);

impl Provider for Fakes {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|table| table.name.into()).collect()
    }

    fn notes(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn open(&self, name: &str) -> Result<Rc<dyn Source>> {
        Ok(self.0.iter().find(|table| table.name == name).unwrap().clone())
    }
}

/// Each reading is a millisecond later, so that time limits are reached without waiting.
fn clock() -> f64 {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    NOW.replace(NOW.get() + 1.0)
}

impl Fakes {
    fn of(tables: Vec<(&'static str, Columns)>) -> Self {
        Self(
            tables
                .into_iter()
                .map(|(name, columns)| Rc::new(Fake { name, columns, loaded: RefCell::default() }))
                .collect(),
            |_| 0,
        )
    }

    /// On a page that is eight hours ahead of UTC.
    fn in_shanghai(self) -> Self {
        Self(self.0, |_| 8 * 3_600_000)
    }

    fn catalog(&self) -> Catalog {
        Catalog::new(vec![Rc::new(self.clone())], clock, self.1)
    }

    /// The rows, and the notes.
    fn answer(&self, sql: &str) -> Result<(Vec<Vec<Value>>, String)> {
        let (catalog, mut rows) = (self.catalog(), Vec::new());
        catalog.query(sql, &mut |row| {
            rows.push(row);
            ControlFlow::Continue(())
        })?;
        Ok((rows, catalog.notes()?.join(" ")))
    }

    fn rows(&self, sql: &str) -> Result<Vec<Vec<Value>>> {
        Ok(self.answer(sql)?.0)
    }

    /// Of a query that must get no note.
    #[track_caller]
    fn json(&self, sql: &str) -> String {
        let (rows, notes) = self.answer(sql).unwrap();
        assert_eq!(notes, "", "{sql}");
        serde_json::to_string(&rows).unwrap()
    }

    fn stage(&self, sql: &str) -> Result<Staged> {
        Ok(self.catalog().stage(sql)?.pop().unwrap_or_default().1)
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// A column from a JSON array, in which `D:` starts a Date.
fn values(json: &str) -> Vec<Value> {
    let value = |value: serde_json::Value| match value {
        serde_json::Value::Null => Value::Null,
        serde_json::Value::Bool(flag) => Value::Bool(flag),
        serde_json::Value::Number(number) => Value::Number(number.as_f64().unwrap()),
        serde_json::Value::String(own) => {
            own.strip_prefix("D:").map_or_else(|| text(&own), |date| Value::Date(date.into()))
        }
        other => Value::Json(other.to_string()),
    };
    serde_json::from_str::<Vec<_>>(json).unwrap().into_iter().map(value).collect()
}

/// One table, `t`, with one column.
fn table(name: &'static str, json: &str) -> Fakes {
    Fakes::of(vec![("t", vec![(name, values(json))])])
}
