//! Queries go by what a column means, and note what was probably not meant.

use super::*;

const MONEY: &str = r#"["1234.50", "99.00", "250.00"]"#;
/// Local midnight of 1 March and noon of 15 March in Shanghai.
const MOMENTS: [&str; 4] = [
    r#"["D:2025-02-28T16:00:00.000Z", "D:2025-03-15T04:00:00.000Z"]"#,
    r#"["2025-02-28T16:00:00Z", "2025-03-15T04:00:00Z"]"#,
    "[1740758400000, 1742011200000]",
    "[1740758400, 1742011200]",
];

#[test]
fn values_are_compared_sorted_and_summed_by_their_meaning() {
    for (column, sql, expected) in [
        (r#"["", 50, 7]"#, "x FROM t WHERE x > 10", "[[50]]"),
        (
            r#"["", 50, 7]"#,
            "avg(x), count(x), max(x), min(x), sum(x IS NULL), sum(x = '') FROM t",
            "[[28.5,2,50,7,1,1]]",
        ),
        (r#"["", 50, 7]"#, "x, coalesce(x, 0) FROM t ORDER BY x DESC", r#"[[50,50],[7,7],["",0]]"#),
        (
            r#"["", 50, 7]"#,
            "sum(x != 7), sum(x IS NOT 7), sum(x IN ('', 7)), sum(x = x) FROM t",
            "[[1,2,2,2]]",
        ),
        (r#"["n/a", 50, "7"]"#, "sum(x) FROM t", "[[57]]"),
        (MONEY, "x FROM t WHERE x > 500", r#"[["1234.50"]]"#),
        (MONEY, "x FROM t WHERE x = 1234.5", r#"[["1234.50"]]"#),
        (MONEY, "x FROM t WHERE x > '500'", r#"[["1234.50"]]"#),
        (MONEY, "max(x), min(x), sum(x), sum(x / 2) FROM t", r#"[["1234.50","99.00",1583.5,791.75]]"#),
        (
            r#"["1,234.50"]"#,
            "printf('%d%% %.2f', 1, x * 1.1), CAST(x AS REAL) FROM t",
            r#"[["1% 1357.95",1234.5]]"#,
        ),
        (r#"["1.234,50 €", "-7,25 €"]"#, "sum(x) FROM t", "[[1227.25]]"),
        (r#"["$1,200.00", "($200.00)"]"#, "sum(x) FROM t", "[[1000]]"),
        (r#"["12%", "7.5%"]"#, "x FROM t WHERE x > '10%' AND x < 0.5", r#"[["12%"]]"#),
        (r#"["5", "5.00", "10.50"]"#, "count(*) FROM t GROUP BY x", "[[2],[1]]"),
        (r#"["10", "9", "100"]"#, "x FROM t WHERE x != 100 ORDER BY x", r#"[["9"],["10"]]"#),
        (r#"["10:15", "7:45"]"#, "x FROM t WHERE x > '8:00' AND x < 11", r#"[["10:15"]]"#),
        (r#"["2025/3/1", "2025/10/2"]"#, "x FROM t WHERE x < '2025-06-01'", r#"[["2025/3/1"]]"#),
        (
            r#"["2025/3/1", "2025/10/2"]"#,
            "max(x), date(min(x), '+7 day') FROM t",
            r#"[["2025/10/2","2025-03-08"]]"#,
        ),
        (r#"["31/01/2025", "02/03/2025"]"#, "strftime('%m', x) FROM t WHERE x = '2025-03-02'", r#"[["03"]]"#),
        (
            r#"["2025-03-01", ""]"#,
            "x FROM t WHERE x < '2025/6/1' AND strftime('%Y', x) = 2025",
            r#"[["2025-03-01"]]"#,
        ),
        (r#"["2025-03-01T09:00:00Z"]"#, "count(*) FROM t WHERE x < datetime('2025-03-01 10:00')", "[[1]]"),
        (
            r#"["USD 1200.00", "USD 99.00"]"#,
            "max(x), sum(to_number(x || '', '.')) FROM t",
            r#"[["USD 1200.00",1299]]"#,
        ),
        (r#"["1 234,50 kr", "12,50 kr"]"#, "sum(x) FROM t", "[[1247]]"),
        (r#"["$1,200", "$99"]"#, "sum(x) FROM t", "[[1299]]"),
        (
            r#"["09:30", "13:00"]"#,
            "x, time('7:45') FROM t WHERE x < time('12:00')",
            r#"[["09:30","07:45:00"]]"#,
        ),
        (
            r#"["03/15/2025", "12/01/2025"]"#,
            "CAST(x AS DATE) FROM t WHERE x < '2025-06-01'",
            r#"[["2025-03-15"]]"#,
        ),
        ("[0.1, 0.2]", "sum(x), sum(x) = 0.3, sum(x * 3) > 0.9, avg(x) FROM t", "[[0.3,1,0,0.15]]"),
        (
            "[10.5]",
            "round(x * 1.03, 2), round(-x * 1.03, 2), printf('%.2f', x * 1.03) FROM t",
            r#"[[10.82,-10.82,"10.82"]]"#,
        ),
        ("[0.3]", "x / 3 >= 0.1, x / 3 < 0.1, x / 3 > 0.0999 FROM t", "[[1,0,1]]"),
        ("[1.15]", "CAST(x * 100 AS INTEGER), x / 100, 1.0 / 3 FROM t", "[[115,0.0115,0.3333333333333333]]"),
    ] {
        assert_eq!(table("x", column).json(&format!("SELECT {sql}")), expected, "{sql} on {column}");
    }
    let decimal_objects = ["\"10.50\"", "\"2.25\""].map(|json| Value::Json(json.into()));
    assert_eq!(
        Fakes::of(vec![("t", vec![("x", decimal_objects.into())])]).json("SELECT sum(x) FROM t"),
        "[[12.75]]"
    );
}

#[test]
fn a_large_amount_is_no_date() {
    for (name, column) in
        [("amount_due", "[150000000, 250000000]"), ("budget", "[180000000000, 450000000000]")]
    {
        assert_eq!(table(name, column).stage(&format!("UPDATE t SET {name} = 50000")).unwrap().matched(), 2);
    }
}

#[test]
fn codes_stay_text() {
    for (column, code) in [
        (r#"["007", "7", "12"]"#, "007"),
        (r#"["1.10", "1.1", "1.2"]"#, "1.10"),
        (r#"["1.10", "2.3", "1.5"]"#, "1.10"),
        (r#"["12345678901234567890", "12345678901234567891"]"#, "12345678901234567891"),
    ] {
        assert_eq!(
            table("x", column).json(&format!("SELECT x FROM t WHERE x = '{code}'")),
            format!("[[\"{code}\"]]")
        );
        assert_eq!(table("x", column).json("SELECT count(DISTINCT x) = count(*) FROM t"), "[[1]]");
    }
}

#[test]
fn moments_go_by_the_pages_zone_when_asked_and_get_a_note_in_utc() {
    for column in MOMENTS {
        let page = table("due", column).in_shanghai();
        assert_eq!(
            page.json("SELECT strftime('%m', due, 'localtime'), count(*) FROM t GROUP BY 1"),
            r#"[["03",2]]"#
        );
        assert_eq!(page.json("SELECT date(due, 'utc') FROM t LIMIT 1"), r#"[["2025-02-28"]]"#);
        assert_eq!(
            page.json("SELECT count(*) FROM t WHERE due > '2025-03-10' AND due < unixepoch('2025-04-01')"),
            "[[1]]"
        );
        for sql in
            ["SELECT strftime('%m', due) FROM t GROUP BY 1", "SELECT due FROM t WHERE due >= '2025-03-01'"]
        {
            let notes = page.answer(sql).unwrap().1;
            assert!(notes.contains("date(due, 'localtime')"), "{sql} on {column}: {notes}");
            assert_eq!(table("due", column).answer(sql).unwrap().1, "", "in UTC itself");
        }
    }
    assert!(
        table("due", MOMENTS[1])
            .in_shanghai()
            .answer("SELECT substr(due, 1, 7) FROM t")
            .unwrap()
            .1
            .contains("localtime")
    );
    assert_eq!(
        table("due", MOMENTS[2])
            .in_shanghai()
            .json("SELECT date(due / 1000, 'unixepoch', 'localtime') FROM t LIMIT 1"),
        r#"[["2025-03-01"]]"#
    );
}

#[test]
fn what_was_probably_not_meant_gets_a_note_whose_advice_works() {
    for (column, sql, note, advised, expected) in [
        ("[15, 4]", "x / 2", "15 / 2 gave 7", "x * 1.0 / 2", "[[7.5],[2]]"),
        (r#"[5, 6, "TBD"]"#, "sum(x)", "holds 'TBD'", "sum(to_number(x))", "[[11]]"),
        (r#"["12 kg", "3 kg"]"#, "sum(x)", "It was read as 12", "sum(CAST(x AS REAL))", "[[15]]"),
        (r#"["1,234", "2,500"]"#, "sum(x)", "decimal mark", "sum(to_number(x, '.'))", "[[3734]]"),
        (r#"["1,234", "12,500"]"#, "max(x)", "thousands or decimals", "max(to_number(x, ','))", "[[12.5]]"),
        (r#"["1.1", "1.10"]"#, "sum(x)", "taken for codes", "sum(to_number(x))", "[[2.2]]"),
        (
            r#"["01/02/2025", "03/01/2025"]"#,
            "max(x)",
            "the day or the month",
            "max(to_date(x, 'dmy'))",
            r#"[["2025-02-01"]]"#,
        ),
        (r#"["2025-03-01"]"#, "x + 30", "is a date", "date(x, '+30 days')", r#"[["2025-03-31"]]"#),
        (r#"["2025-03-01"]"#, "x > 'last week'", "not plainly a date", "x > '2025-02-22'", "[[1]]"),
        (r#"["12%", "7%"]"#, "x > 10", "Write '10%'", "x > '10%'", "[[1],[0]]"),
        (r#"["12%", "7%"]"#, "avg(x) > 5", "Write '5%'", "avg(x) > '5%'", "[[1]]"),
        (r#"["1.200 €", "99 €"]"#, "max(x)", "thousands or decimals", "max(to_number(x, ','))", "[[1200]]"),
        (
            r#"["20250305"]"#,
            "x > '2025-03-01'",
            "with substr",
            "substr(x, 1, 4) || '-' || substr(x, 5, 2) > '2025-02'",
            "[[1]]",
        ),
        (r#"["03/15/2025"]"#, "x LIKE '2025-03%'", "Match date(x)", "date(x) LIKE '2025-03%'", "[[1]]"),
        ("[true, false]", "x = 'true'", "need no quotes", "x = true", "[[1],[0]]"),
        ("[1, 2]", "x = 'one'", "holds numbers", "x = 1", "[[1],[0]]"),
        (
            "[1, 2]",
            "(SELECT x FROM t)",
            "1 at _row 0 of t, and 2",
            "(SELECT x FROM t ORDER BY x DESC LIMIT 1)",
            "[[2],[2]]",
        ),
    ] {
        let notes = table("x", column).answer(&format!("SELECT {sql} FROM t")).unwrap().1;
        assert!(notes.contains(note), "{sql} on {column}: {notes}");
        assert_eq!(table("x", column).json(&format!("SELECT {advised} FROM t")), expected);
    }
    assert_eq!(table("x", "[15]").rows("SELECT x / 2 FROM t").unwrap(), [[Value::Number(7.0)]]);
    assert_eq!(table("x", "[14, 4]").json("SELECT x / 2 FROM t"), "[[7],[2]]");
}
