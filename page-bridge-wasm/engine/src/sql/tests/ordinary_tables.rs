//! Lookups and sorting lose no row, and plain columns answer as ordinary SQLite tables do.

use rusqlite::Connection;

use super::*;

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

/// One that means what it stores.
fn plain_column(rng: &mut fastrand::Rng) -> Vec<Value> {
    let is_plain = |values: &Vec<Value>| {
        let column_type = ColumnType::infer(&values.iter().cloned().collect(), Hints::default());
        column_type.is_uniform() && column_type.stored_as().is_none() && !values.contains(&text(""))
    };
    std::iter::repeat_with(|| random_column(rng, 12)).find(is_plain).unwrap()
}

/// As often as not, one of texts that read as no number.
fn column_of_words(rng: &mut fastrand::Rng) -> Vec<Value> {
    let pool = ["a", "A", "a ", "a\0", "仓", "7x", "x7", "0x7"].map(text);
    let word = |rng: &mut fastrand::Rng| pool.get(rng.usize(..=pool.len())).cloned().unwrap_or_default();
    if rng.bool() { (0..12).map(|_| word(rng)).collect() } else { plain_column(rng) }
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
        "0.30000000000000004",
        "'a'",
        "''",
        "NULL",
        "1",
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
        format!("SELECT _row FROM a WHERE {p} = CAST(coalesce(nullif({k}, ''), 0) AS {cast})"),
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

fn random_numbers(rng: &mut fastrand::Rng) -> Vec<Value> {
    let has_only_numbers =
        |values: &Vec<Value>| values.iter().all(|value| matches!(value, Value::Number(_) | Value::Null));
    std::iter::repeat_with(|| random_column(rng, 12)).find(has_only_numbers).unwrap()
}

fn random_range_query(rng: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let [p, q, r] = [(); 3].map(|()| pick(&["x", "y", "_row"]));
    let [k, l] = [(); 2].map(|()| pick(&["7", "7.0", "'7'", "0", "-0.0", "0.3", "0.5", "1e300", "NULL"]));
    let join = pick(&["JOIN", "LEFT JOIN", "FULL JOIN"]);
    let queries = [
        format!("SELECT _row FROM a WHERE {p} > {k} AND {q} <= {l}"),
        format!("SELECT min(_row), count(*) FROM a WHERE {q} >= {k} GROUP BY {p}"),
        format!("SELECT _row FROM a WHERE {k} > {p} OR {q} BETWEEN {l} AND 7 OR ({p}, {r}) > (7, 1)"),
        format!("SELECT _row FROM a WHERE {p} < {k} ORDER BY {q} DESC, _row LIMIT 3"),
        format!("SELECT a._row, b._row FROM a {join} b ON b.{p} < {k} AND a.{q} > {l}"),
        format!("SELECT a._row, b._row FROM a {join} b ON a.{q} = b.{r} WHERE b.{p} >= {k}"),
    ];
    queries[rng.usize(..queries.len())].clone()
}

#[test]
fn queries_agree_with_ordinary_tables() {
    let compared = compare_with_ordinary_tables(300, plain_column, random_query);
    assert!(compared > 7500, "{compared}");
}

#[test]
fn joins_on_words_agree_with_ordinary_tables() {
    let compared = compare_with_ordinary_tables(80, column_of_words, random_query);
    assert!(compared > 1800, "{compared}");
}

#[test]
fn ranges_of_numbers_agree_with_ordinary_tables() {
    let compared = compare_with_ordinary_tables(40, random_numbers, random_range_query);
    assert!(compared > 1000, "{compared}");
}

/// Returns how many queries were compared, which leaves out those whose reply has a note.
fn compare_with_ordinary_tables(
    seeds: u64,
    column: fn(&mut fastrand::Rng) -> Vec<Value>,
    query: fn(&mut fastrand::Rng) -> String,
) -> usize {
    let mut compared = 0;
    for seed in 0..seeds {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut table = |name| (name, vec![("x", column(rng)), ("y", column(rng))]);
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
            let sql = format!("SELECT * FROM ({}) ORDER BY 1", query(rng));
            let mut statement = plain.prepare(&sql).unwrap();
            let width = statement.column_count();
            let expected = statement.query_map([], |row| {
                Ok((0..width)
                    .map(|i| row.get_unwrap::<_, Option<i64>>(i).map_or(String::new(), |n| n.to_string()))
                    .collect())
            });
            let mut expected: Vec<Vec<String>> = expected.unwrap().map(|row| row.unwrap()).collect();
            let (actual, notes) =
                tables.answer(&sql).unwrap_or_else(|error| panic!("seed {seed}: {sql}: {error}"));
            if !notes.is_empty() {
                continue;
            }
            compared += 1;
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
    compared
}

#[test]
fn a_join_by_meaning_finds_what_a_scan_finds() {
    let typed = [
        r#"["7.00", "0.30", "1,000.00", "", "x"]"#,
        r#"["2025/3/1", "2025/3/2"]"#,
        r#"["2025-03-01", "2025-03-02"]"#,
        r#"["D:2025-02-28T16:00:00.000Z"]"#,
    ];
    for seed in 0..1500 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut table = |name| {
            (
                name,
                vec![(
                    "x",
                    if rng.bool() { random_column(rng, 8) } else { values(typed[rng.usize(..typed.len())]) },
                )],
            )
        };
        let tables = Fakes::of(vec![table("a"), table("b")]).in_shanghai();
        let mut side = |column| {
            ["X", "X", "lower(X)", "trim(upper(X))", "X COLLATE NOCASE", "X COLLATE RTRIM"][rng.usize(..6)]
                .replace('X', column)
        };
        let condition = format!("{} = {}", side("a.x"), side("b.x"));
        let pairs = |condition: &str| {
            tables
                .rows(&format!("SELECT a._row, b._row FROM a LEFT JOIN b ON {condition} ORDER BY 1, 2"))
                .unwrap()
        };
        assert_eq!(
            pairs(&condition),
            pairs(&format!("coalesce({condition}, 0)")),
            "seed {seed}: {condition}"
        );
    }
}
