//! What may run, and what is loaded for it.

use vtable_tools::Code;

use super::*;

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
    let table = |name| {
        (
            name,
            vec![
                ("k", keys("K")),
                ("site", vec![text("north"); 20_000]),
                ("money", keys("$")),
                ("number", (0..20_000).map(|i| Value::Number(i.into())).collect()),
            ],
        )
    };
    let tables = Fakes::of(vec![table("a"), table("b")]);
    for join in [
        "a JOIN b USING (k)",
        "a LEFT JOIN b ON b.site = 'north' AND a.k = b.k WHERE a.site = 'north'",
        "a JOIN b ON a.site = b.site AND a.k = b.k",
        "a JOIN b ON a.k = b.k AND a.site = b.site",
        "a JOIN b ON lower(a.k) = lower(b.k)",
        "a LEFT JOIN b ON a.k = trim(upper(b.k)) WHERE b.k NOT NULL",
        "a LEFT JOIN b ON a.k = b.k COLLATE NOCASE",
        "a JOIN b ON a.money = b.number",
        "a LEFT JOIN b ON a.number = b.money",
        "a WHERE EXISTS (SELECT 1 FROM b WHERE lower(b.k) = lower(a.k))",
    ] {
        assert_eq!(tables.json(&format!("SELECT count(*) FROM {join}")), "[[20000]]", "{join}");
    }
}

#[test]
fn every_form_of_statement_is_translated() {
    let tables = Fakes::of(vec![
        ("a", vec![("k", values("[1, 2, 3]")), ("amt", values(r#"["1,234.50", "99.00", "250.00"]"#))]),
        ("b", vec![("k", values("[2, 3, 4]")), ("sum", values("[99, 7.5, 1234.5]"))]),
    ]);
    for (sql, expected) in [
        ("SELECT * FROM a JOIN b USING (k) ORDER BY amt DESC", r#"[[3,"250.00",7.5],[2,"99.00",99]]"#),
        (
            "SELECT * FROM a NATURAL FULL JOIN b ORDER BY amt DESC, k LIMIT 2 OFFSET 2",
            r#"[[2,"99.00",99],[4,null,1234.5]]"#,
        ),
        (
            "SELECT a.*, 5 AS five FROM a GROUP BY five, k HAVING amt > 1000 ORDER BY 3",
            r#"[[1,"1,234.50",5]]"#,
        ),
        ("SELECT amt AS k FROM a ORDER BY k", r#"[["99.00"],["250.00"],["1,234.50"]]"#),
        ("SELECT amt x FROM a WHERE x > 500", r#"[["1,234.50"]]"#),
        ("SELECT \"max(amt)\" + 1 FROM (SELECT max(amt) FROM a)", "[[1235.5]]"),
        (
            "SELECT * FROM (SELECT * FROM a, b WHERE amt = sum) ORDER BY 1",
            r#"[[1,"1,234.50",4,1234.5],[2,"99.00",2,99]]"#,
        ),
        ("WITH big(x) AS MATERIALIZED (SELECT amt FROM a) SELECT sum(x) FROM big", "[[1583.5]]"),
        (
            "WITH RECURSIVE n(i, x) AS (SELECT 1, amt FROM a WHERE k = 1 UNION ALL SELECT i + 1, x * 2 FROM n WHERE i < 3) SELECT sum(x) FROM n",
            "[[8641.5]]",
        ),
        (
            "SELECT amt FROM a UNION ALL SELECT sum FROM b ORDER BY 1 DESC LIMIT 3 OFFSET 2",
            r#"[["250.00"],["99.00"],[99]]"#,
        ),
        ("SELECT amt FROM a EXCEPT SELECT sum FROM b ORDER BY amt", "[[250]]"),
        ("SELECT k FROM a WHERE amt IN (SELECT sum FROM b)", "[[1],[2]]"),
        ("SELECT k FROM a WHERE amt NOT IN (99, '250')", "[[1]]"),
        ("SELECT k FROM a WHERE (k, amt) IN (SELECT k, sum FROM b) AND (k, amt) = (2, 99)", "[[2]]"),
        ("SELECT k FROM a WHERE amt NOT BETWEEN 100 AND 1000", "[[1],[2]]"),
        ("SELECT k FROM a WHERE amt = (SELECT max(amt) FROM a)", "[[1]]"),
        ("SELECT (SELECT amt FROM a WHERE a.k = b.k) * 2 FROM b", "[[198],[500],[null]]"),
        ("SELECT k, max(amt) FROM a", r#"[[1,"1,234.50"]]"#),
        (
            "SELECT CASE amt WHEN 99 THEN 'low' ELSE iif(amt > 300, amt, - -amt) END FROM a",
            r#"[["1,234.50"],["low"],[250]]"#,
        ),
        (
            "SELECT rank() OVER w, sum(amt) OVER (w ROWS 1 PRECEDING), amt - lag(amt) OVER w FROM a WINDOW w AS (ORDER BY amt)",
            "[[1,99,null],[2,349,151],[3,1484.5,984.5]]",
        ),
        (
            "SELECT group_concat(k, '' ORDER BY amt DESC), count(*) FILTER (WHERE amt > 100) FROM a",
            r#"[["132",2]]"#,
        ),
        ("SELECT sum(amt * value) FROM a, json_each('[1, 2]') WHERE k = key", "[[2469]]"),
        (
            "SELECT max(amt, 100), coalesce(nullif(amt, 99), 0) FROM main.a WHERE a.rowid = 1 AND true",
            "[[100,0]]",
        ),
        (
            "SELECT count(*) FROM a x LEFT JOIN (b JOIN a y ON y.amt = b.sum) ON x.k = y.k WHERE y.k IS NULL",
            "[[1]]",
        ),
    ] {
        assert_eq!(tables.json(sql), expected, "{sql}");
    }
    let names =
        tables.catalog().query("SELECT sum( amt ), k, k FROM a", &mut |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(names, ["sum( amt )", "k", "k"]);
}

#[test]
fn what_cannot_be_translated_says_so() {
    let condition = "WHERE price IN ten";
    let (rows, notes) =
        shop().answer(&format!("WITH ten AS (SELECT 10) SELECT id FROM t1 {condition}")).unwrap();
    assert!(rows == [[text("a")]] && notes.contains("IN with a table's name"), "{notes}");
    assert_eq!(
        shop().stage(&format!("WITH ten AS (SELECT 10) DELETE FROM t1 {condition}")).unwrap_err().code,
        Code::SqlError
    );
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
