use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;

use rusqlite::Connection;
use vtable_tools::Code;

use super::*;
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
struct Fakes(Vec<Rc<Fake>>);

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
        )
    }

    fn rows(&self, sql: &str) -> Result<Vec<Vec<Value>>> {
        let mut rows = Vec::new();
        Catalog::new(vec![Rc::new(self.clone())], clock).query(sql, &mut |row| {
            rows.push(row);
            ControlFlow::Continue(())
        })?;
        Ok(rows)
    }

    fn json(&self, sql: &str) -> String {
        serde_json::to_string(&self.rows(sql).unwrap()).unwrap()
    }

    fn stage(&self, sql: &str) -> Result<Staged> {
        Ok(Catalog::new(vec![Rc::new(self.clone())], clock).stage(sql)?.pop().unwrap_or_default().1)
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn shop() -> Fakes {
    Fakes::of(vec![(
        "t1",
        vec![
            ("id", ["a", "b", "c", "d"].map(text).into()),
            ("price", [10.0, 10.5, 3.0, 4.0].map(Value::Number).into()),
            ("sold", [true, false, true, false].map(Value::Bool).into()),
            ("any", vec![Value::Number(0.0), Value::Bool(false), text(""), Value::Null]),
        ],
    )])
}

#[test]
fn only_the_columns_in_use_are_loaded() {
    let shop = shop();
    assert_eq!(shop.json("SELECT _row FROM t1 WHERE id = 'c'"), "[[2]]");
    shop.stage("UPDATE t1 SET price = 1 WHERE _row = 0").unwrap();
    assert_eq!(*shop.0[0].loaded.borrow(), ["id", "price"]);
}

#[test]
fn values_keep_their_types() {
    let shop = shop();
    assert_eq!(shop.json("SELECT price / 4 FROM t1 WHERE id = 'a'"), "[[2.5]]");
    assert_eq!(
        shop.json("SELECT any, sold FROM t1 ORDER BY id"),
        r#"[[0,true],[false,false],["",true],[null,false]]"#
    );
    assert_eq!(shop.json("SELECT sold FROM t1 WHERE id = 'b' UNION ALL SELECT 1"), "[[0],[1]]");
    assert_eq!(shop.json("SELECT 9007199254740993, 1e999"), r#"[["9007199254740993","Infinity"]]"#);
}

#[test]
fn later_statements_see_earlier_ones() {
    let staged = shop()
        .stage(
            "INSERT INTO t1(id, sold) VALUES ('e', 1), ('f', 0); UPDATE t1 SET price = 7 WHERE id IN ('a', 'b', 'e');
             DELETE FROM t1 WHERE id IN ('b', 'f'); UPDATE t1 SET price = price + v.column2
             FROM (VALUES ('a', 1), ('b', 1)) v WHERE id = v.column1",
        )
        .unwrap();
    assert_eq!(staged.updated, [(0, Cells::from([(1, Value::Number(8.0))]))].into());
    assert_eq!(staged.deleted, [1].into());
    assert_eq!(
        staged.inserted,
        [Cells::from([(0, text("e")), (1, Value::Number(7.0)), (2, Value::Bool(true))])]
    );
}

#[test]
fn a_query_can_only_read() {
    for (sql, code, expected) in [
        ("SELECT prise FROM t1", Code::SqlError, "Columns of t1: id, price, sold, any."),
        ("SELECT \"prise\" FROM t1", Code::SqlError, "Columns of t1"),
        ("SELECT * FROM orders", Code::SqlError, "Tables: t1."),
        ("DELETE FROM t1", Code::SqlError, "vtable_edit"),
        ("SELECT 1; SELECT 2", Code::SqlError, "one statement"),
        ("ATTACH ':memory:' AS x", Code::SqlError, "are off"),
        ("PRAGMA hard_heap_limit = 0", Code::SqlError, "are off"),
        ("CREATE TABLE x(a)", Code::SqlError, "are off"),
        ("VACUUM", Code::SqlError, "Only SELECT"),
        ("SELECT ?", Code::SqlError, "parameter"),
        (" -- nothing", Code::SqlError, "no statement"),
        ("SELECT zeroblob(1e9)", Code::TooLarge, "larger than"),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
            Code::Timeout,
            "5 s",
        ),
    ] {
        let error = shop().rows(sql).unwrap_err();
        assert!(error.code == code && error.message.contains(expected), "{sql}: {error}");
    }
}

#[test]
fn an_edit_refuses_what_it_cannot_stage() {
    for (sql, code) in [
        ("SELECT 1", Code::SqlError),
        ("BEGIN; DELETE FROM t1; COMMIT", Code::SqlError),
        ("INSERT OR /* c */ REPLACE INTO t1(id) VALUES ('a')", Code::SqlError),
        ("UPDATE t1 SET _row = 5", Code::NotEditable),
        ("UPDATE t1 SET rowid = 9", Code::NotEditable),
        ("UPDATE t1 SET price = x'00'", Code::InvalidValue),
        ("UPDATE t1 SET price = 9007199254740993", Code::InvalidValue),
    ] {
        assert_eq!(shop().stage(sql).unwrap_err().code, code, "{sql}");
    }
    assert_eq!(shop().stage("UPDATE t1 SET id = 'replace into' WHERE id = 'a'").unwrap().matched(), 1);
}

#[test]
fn a_join_on_a_key_is_not_quadratic() {
    // The clock counts SQLite's steps, and its limit is far below the 400 million pairs here.
    let keys = |prefix: &str| (0..20_000).map(|i| text(&format!("{prefix}{i}"))).collect::<Vec<_>>();
    let table = |name| (name, vec![("k", keys("K")), ("site", vec![text("north"); 20_000])]);
    let tables = Fakes::of(vec![table("a"), table("b")]);
    for join in [
        "a JOIN b USING (k)",
        "a LEFT JOIN b ON b.site = 'north' AND a.k = b.k WHERE a.site = 'north'",
        "a JOIN b ON a.site = b.site AND a.k = b.k",
        "a JOIN b ON a.k = b.k AND a.site = b.site",
    ] {
        assert_eq!(tables.json(&format!("SELECT count(*) FROM {join}")), "[[20000]]", "{join}");
    }
}

fn random_column(rng: &mut fastrand::Rng, rows: usize) -> Vec<Value> {
    let whole = [0.0, -0.0, 1.0, 2.0, 7.0, -7.0, 1e15].map(Value::Number);
    let fractions = [0.5, 7.0, 0.1 + 0.2, 0.3, 1e300].map(Value::Number);
    let texts =
        ["7", "007", " 7", "7.0", "7e0", "0.5", "0.3", "a", "A", "a ", "", "仓", "1", "inf"].map(text);
    let flags = [true, false].map(Value::Bool);
    let pools = [&whole[..], &fractions, &texts, &flags];
    let mut pool: Vec<_> = (0..rng.usize(1..3)).flat_map(|_| pools[rng.usize(..4)].to_vec()).collect();
    pool.push(Value::Null);
    (0..rows).map(|_| pool[rng.usize(..pool.len())].clone()).collect()
}

fn random_query(rng: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let literals = [
        "7",
        "7.0",
        "'7'",
        "'007'",
        "0",
        "-0.0",
        "0.5",
        "'0.5'",
        "0.1 + 0.2",
        "'a'",
        "''",
        "NULL",
        "1",
        "x'37'",
    ];
    let columns = ["x", "y", "_row"];
    let (p, q, r) = (pick(&columns), pick(&columns), pick(&columns));
    let (k, l) = (pick(&literals), pick(&literals));
    let collate = pick(&["", "", "", " COLLATE NOCASE", " COLLATE RTRIM"]);
    let join = pick(&["JOIN", "LEFT JOIN", "FULL JOIN"]);
    let cast = pick(&["TEXT", "INTEGER", "REAL"]);
    let queries = [
        format!("SELECT _row FROM a WHERE {p} = {k}{collate}"),
        format!("SELECT _row FROM a WHERE {p} = {k} AND {q} = {l}"),
        format!("SELECT _row FROM a WHERE {p} = {k} OR {q} = {l}"),
        format!("SELECT _row FROM a WHERE {p}{collate} IN ({k}, {l})"),
        format!("SELECT _row FROM a WHERE {p} IN (SELECT {q} FROM b)"),
        format!("SELECT _row FROM a WHERE ({p}, {r}) IN (SELECT {q}, y FROM b)"),
        format!("SELECT _row FROM a WHERE {p} = CAST({k} AS {cast})"),
        format!("SELECT _row, (SELECT count(*) FROM b WHERE b.{p} = a.{q}) FROM a"),
        format!("SELECT a._row, b._row FROM a {join} b ON a.{p} = b.{q}{collate}"),
        format!("SELECT a._row, b._row FROM a {join} b ON a.{p} = +b.{q} AND b.{r} = {k}"),
        format!("SELECT a._row, b._row FROM a {join} b ON a.{p} = b.{q} AND a.{r} = b.y"),
        format!("SELECT a._row, b._row FROM a {join} b USING (x)"),
        format!("SELECT min(_row), count(*) FROM a WHERE {q} IS NOT {k} GROUP BY {p}{collate}"),
        format!("SELECT min(_row), count(*) FROM a GROUP BY {p}, {q} ORDER BY {p} DESC, {q} LIMIT 4"),
        format!("SELECT min(_row) FROM a GROUP BY {p} LIMIT 3"),
        format!("SELECT count(*) FROM (SELECT DISTINCT {p}, {q} FROM a)"),
        format!("SELECT {p} IS {k}, {q} IS {l} FROM a ORDER BY {p}{collate} DESC, {q}, {p} LIMIT 5"),
        format!("SELECT {p} IS {k} FROM a ORDER BY {p} NULLS LAST LIMIT 5"),
        format!("SELECT min(a._row), count(*) FROM b {join} a ON a.{p} > b.{q} GROUP BY a.{r}"),
        format!("SELECT _row, rank() OVER (ORDER BY {p} DESC) FROM a"),
    ];
    queries[rng.usize(..queries.len())].clone()
}

#[test]
fn queries_agree_with_ordinary_tables() {
    for seed in 0..300 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut table = |name| (name, vec![("x", random_column(rng, 12)), ("y", random_column(rng, 12))]);
        let tables = Fakes::of(vec![table("a"), table("b")]);
        let plain = Connection::open_in_memory().unwrap();
        plain.pragma_update(None, "automatic_index", false).unwrap();
        for table in &tables.0 {
            let [x, y] = [0, 1].map(|column| table.load(column).unwrap());
            let (name, x_type, y_type) = (table.name, x.declared_type(), y.declared_type());
            plain.execute(&format!("CREATE TABLE {name}(x {x_type}, y {y_type}, _row INTEGER)"), []).unwrap();
            for row in 0..x.len() {
                let values = (x.sql_value(row), y.sql_value(row), row as i64);
                plain.execute(&format!("INSERT INTO {name} VALUES (?, ?, ?)"), values).unwrap();
            }
        }
        for _ in 0..30 {
            let sql = format!("SELECT * FROM ({}) ORDER BY 1", random_query(rng));
            let mut statement = plain.prepare(&sql).unwrap();
            let width = statement.column_count();
            let expected = statement.query_map([], |row| {
                Ok((0..width)
                    .map(|i| row.get_unwrap::<_, Option<i64>>(i).map_or(String::new(), |n| n.to_string()))
                    .collect())
            });
            let mut expected: Vec<Vec<String>> = expected.unwrap().map(|row| row.unwrap()).collect();
            let actual = tables.rows(&sql).unwrap_or_else(|error| panic!("seed {seed}: {sql}: {error}"));
            let mut actual: Vec<Vec<_>> =
                actual.iter().map(|row| row.iter().map(Value::to_text).collect()).collect();
            expected.sort();
            actual.sort();
            assert_eq!(
                actual, expected,
                "seed {seed}: {sql}\n{:?}\n{:?}",
                tables.0[0].columns, tables.0[1].columns
            );
        }
    }
}

#[test]
fn damaged_statements_are_run_or_refused() {
    let samples = [
        "SELECT id, sum(price) /* a */ FROM t1 WHERE (id, sold) IN (VALUES ('a', 1)) UNION SELECT [id], 2 FROM `t1` -- b",
        "UPDATE t1 SET price = price * 2 WHERE _row = 1; INSERT OR IGNORE INTO t1 (id) VALUES ('it''s')",
        "DELETE FROM t1 WHERE rowid >= 2 AND id LIKE 'c%' OR _row IN (1, 2.5, x'00')",
    ];
    vtable_mangle::texts(&samples, 1500, |sql| shop().rows(sql).is_ok() | shop().stage(sql).is_ok());
}
