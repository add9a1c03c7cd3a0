//! A write is put in its column's stored form, or refused.

use vtable_tools::Code;

use super::*;

/// What the first record is given.
fn set(tables: &Fakes, expression: &str) -> Result<Value> {
    let staged = tables.stage(&format!("UPDATE t SET due = {expression} WHERE _row = 0"))?;
    Ok(staged.updated[&0][&0].clone())
}

#[test]
fn a_value_is_put_in_the_columns_form() {
    for (column, expression, expected) in [
        (r#"["250.00", "99.00"]"#, "due * 1.1", r#""275.00""#),
        (r#"["250.00", "99.00"]"#, "'12.5'", r#""12.50""#),
        (r#"["$1,234.50", "($3.00)"]"#, "-due", r#""($1,234.50)""#),
        (r#"["1.234,50 €"]"#, "due * 1000", r#""1.234.500,00 €""#),
        (r#"["12.5%"]"#, "due + 0.01", r#""13.5%""#),
        (r#"["7:45"]"#, "due + 0.5", r#""8:15""#),
        (r#"["1.9", "2.3"]"#, "'1.10'", r#""1.10""#),
        (r#"["12", "34"]"#, "'007'", r#""007""#),
        ("[10.1]", "due * 3", "30.3"),
        (r#"["R$ 1.234,50"]"#, "due * 2", r#""R$ 2.469,00""#),
        (r#"["¥1,200", "¥99"]"#, "due * 2", r#""¥2,400""#),
        (r#"["5%"]"#, "(CAST(due AS REAL) + 1) || '%'", r#""6%""#),
        (r#"["8", "10"]"#, "'XL'", r#""XL""#),
        (r#"["1.2", "1.9"]"#, "'2.0.1'", r#""2.0.1""#),
        (r#"["2025-01-05"]"#, "CAST('call back' AS TEXT)", r#""call back""#),
        (r#"["250.00"]"#, "CAST(due * 1.1 AS TEXT)", r#""275.00""#),
        (r#"["", "1.00"]"#, "printf('%.2f', due * 1.1)", r#""""#),
        ("[1740758400000]", "date(due, 'localtime') || ' 17:00'", "1740819600000"),
        (r#"["2025/3/1"]"#, "date(due, '+7 day')", r#""2025/3/8""#),
        (r#"["31.01.2025"]"#, "'2025-06-03'", r#""03.06.2025""#),
        (r#"["2025-03-01 09:30"]"#, "datetime(due, '+1 hour')", r#""2025-03-01 10:30""#),
        (r#"["2025-03-01T09:30:00+08:00"]"#, "datetime(due, '+1 day')", r#""2025-03-02T09:30:00+08:00""#),
        ("[1740758400000]", "date(due, 'localtime', '+30 days')", "1743350400000"),
        ("[1740758400000]", "datetime(due, '+30 days')", "1743350400000"),
        ("[1740758400000]", "'2025-06-30'", "1751212800000"),
        ("[1740758400000]", "unixepoch('2025-06-30')", "1751241600000"),
        ("[1740787200]", "date(due, '+30 days')", "1743379200"),
        (r#"["D:2025-02-28T16:00:00.000Z"]"#, "'2025-06-30'", r#""D:2025-06-29T16:00:00.000Z""#),
        ("[5]", "NULL", "null"),
        ("[5]", "nullif(due, 5)", "null"),
        ("[5, null]", "(SELECT due FROM t WHERE _row = 1)", "null"),
        ("[5]", "CASE WHEN due > 1 THEN NULL ELSE due / 0 END", "null"),
        (r#"["", 5]"#, "due + 1", r#""""#),
    ] {
        let stored = set(&table("due", column).in_shanghai(), expression);
        assert_eq!(
            stored.map_err(|error| error.message),
            Ok(values(&format!("[{expected}]")).remove(0)),
            "{expression} on {column}"
        );
    }
}

#[test]
fn what_does_not_fit_is_refused_with_advice_that_works() {
    for (column, expression, advice, advised) in [
        (r#"["250.00"]"#, "'12,5 EUR'", "a plain number", "12.5"),
        (r#"["10.50"]"#, "due * 1.03", "round(…, 2)", "round(due * 1.03, 2)"),
        (r#"["12%"]"#, "15", "Write 0.15", "0.15"),
        (r#"["120%"]"#, "130", "Write 0.15", "1.3"),
        (r#"["10.00"]"#, "printf('%.2f', due / 0)", "gave nothing", "coalesce(printf('%.2f', due / 0), due)"),
        (r#"["2025-03-01"]"#, "'next friday'", "ISO 8601", "'2025-06-30'"),
        (r#"["2025-03-01"]"#, "'2025-02-30'", "ISO 8601", "'2025-02-28'"),
        (r#"["2025-03-01"]"#, "'2025-06-30 14:00'", "date() around", "date('2025-06-30 14:00')"),
        (r#"["2025-03-01"]"#, "date(due, '+7 dayz')", "gave nothing", "coalesce(date(due, '+7 dayz'), due)"),
        (
            "[1740758400000]",
            "date(due, '+30 days')",
            "date(due, 'localtime')",
            "date(due, 'localtime', '+30 days')",
        ),
        (r#"["01/02/2025"]"#, "'2025-06-30'", "unknown order", "strftime('%d/%m/%Y', '2025-06-30')"),
        (r#"["1,200"]"#, "1300", "unknown decimal mark", "printf('%,d', 1300)"),
        ("[1740758400000]", "2025", "ISO 8601", "'2025-06-30 14:00'"),
        ("[5]", "due / 0", "NULLIF(…, NULL)", "NULLIF(due / 0, NULL)"),
        (
            "[5]",
            "(SELECT due FROM t WHERE 0)",
            "no matching row",
            "coalesce((SELECT due FROM t WHERE 0), due)",
        ),
        ("[5]", "CASE WHEN due > 9 THEN 1 END", "no ELSE", "CASE WHEN due > 9 THEN 1 ELSE due END"),
        (r#"["12 kg"]"#, "(due + 1) || ' kg'", "CAST(due AS REAL)", "(CAST(due AS REAL) + 1) || ' kg'"),
    ] {
        let tables = table("due", column).in_shanghai();
        let error = set(&tables, expression).unwrap_err();
        assert!(
            error.code == Code::InvalidValue && error.message.contains(advice),
            "{expression} on {column}: {error}"
        );
        set(&tables, advised).unwrap();
    }
}

#[test]
fn an_offset_follows_the_pages_summer_time() {
    let tables = table("due", r#"["2025-07-01T00:00:00-04:00"]"#);
    let in_new_york =
        Fakes(tables.0, |moment| if moment < 1_741_503_600_000 { -5 * 3_600_000 } else { -4 * 3_600_000 });
    assert_eq!(set(&in_new_york, "'2025-01-15'").unwrap(), text("2025-01-15T00:00:00-05:00"));
}

fn with_source(keys: &str, amounts: &str) -> Fakes {
    Fakes::of(vec![
        ("t", vec![("qty", values("[1, 2]")), ("id", values(r#"["R1", "R2"]"#))]),
        ("f", vec![("id", values(keys)), ("n", values(amounts))]),
    ])
}

#[test]
fn two_source_rows_for_one_record_are_ambiguous() {
    let (differing, equal) =
        (with_source(r#"["R2", "R1", "R1"]"#, "[9, 5, 6]"), with_source(r#"["R1", "R1"]"#, "[5, 5]"));
    let copy = "UPDATE t SET qty = f.n FROM f WHERE t.id = f.id";
    let error = differing.stage(copy).unwrap_err();
    assert!(
        error.code == Code::Ambiguous && error.message.contains("id = 'R1' has 2 source rows (f, _row 1, 2)"),
        "{error}"
    );
    assert_eq!(
        differing.stage("UPDATE t SET qty = (SELECT n FROM f WHERE f.id = t.id)").unwrap_err().code,
        Code::Ambiguous
    );
    assert_eq!(equal.stage(copy).unwrap().matched(), 1);
    assert_eq!(
        equal.stage("UPDATE t AS x SET qty = qty + n FROM f WHERE x.id = f.id").unwrap_err().code,
        Code::Ambiguous
    );
    let summed = differing
        .stage("UPDATE t SET qty = s.n FROM (SELECT id, sum(n) AS n FROM f GROUP BY id) s WHERE t.id = s.id");
    assert_eq!(summed.unwrap().updated[&0][&0], Value::Number(11.0));
}

#[test]
fn a_copied_empty_cell_clears_and_a_missing_row_does_not() {
    let join = "UPDATE t SET qty = f.n FROM t u LEFT JOIN f ON f.id = u.id WHERE u.id = t.id";
    let staged = with_source(r#"["R1", "R2"]"#, r#"["", "1,200.00"]"#).stage(join).unwrap();
    assert_eq!([0, 1].map(|row| staged.updated[&row][&0].clone()), [Value::Null, Value::Number(1200.0)]);
    assert_eq!(with_source(r#"["R1"]"#, "[7]").stage(join).unwrap_err().code, Code::InvalidValue);
}

#[test]
fn new_records_get_the_form_too() {
    let staged = table("x", r#"["1,234.50"]"#)
        .stage("INSERT INTO t VALUES (1000), ('2.5'); INSERT INTO t (x) SELECT sum(x) FROM t RETURNING x");
    let stored: Vec<_> = staged.unwrap().inserted.iter().map(|cells| cells[&0].to_text()).collect();
    assert_eq!(stored, ["1,000.00", "2.50", "2,237.00"]);
}
