//! A GROUP BY gives the same whether or not its table is summarized first.

use fastrand::Rng;

use super::*;

const KEYS: [&str; 7] = [
    r#"["a", "A", "a ", "", null]"#,
    r#"[1, true, 0, false, null]"#,
    r#"[0, -0.0, 0.5, 7]"#,
    r#"["7", "7.0", 7, "x"]"#,
    r#"["1,000.00", "1000.00", "2.50", ""]"#,
    r#"["2025/3/1", "2025/3/2", "2025/4/1"]"#,
    r#"[1740758400000, 1740844800000]"#,
];
const AMOUNTS: [&str; 9] = [
    "[1, 2, 7, -7, 300, null]",
    "[0.1, 0.2, 0.3, 7, 19.99, null]",
    "[0.1, 0.2, 7, 1e300, -1e300]",
    "[9007199254740991, 1, 7]",
    "[88495.57522123895, -88495.57522123895, 88528.3185840708, -88528.3185840708]",
    "[1e13, -1e13, 0.01]",
    r#"[1, 7, ""]"#,
    r#"["1.50", "7.00", "0.10"]"#,
    "[null]",
];

fn random_table(rng: &mut Rng, rows: usize) -> Fakes {
    let mut column = |pools: &[&str]| {
        let pool = values(pools[rng.usize(..pools.len())]);
        (0..rows).map(|_| pool[rng.usize(..pool.len())].clone()).collect()
    };
    let columns = vec![
        ("k", column(&KEYS)),
        ("j", column(&KEYS)),
        ("x", column(&AMOUNTS)),
        ("y", column(&AMOUNTS[..2])),
    ];
    Fakes::of(vec![("t", columns)]).in_shanghai()
}

/// It has `TEST` where a further condition can go.
fn random_query(rng: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    // A quotient is rounded, since its last binary digit depends on the order of adding.
    let aggregates = [
        "count(*)",
        "count(1)",
        "count(x)",
        "count(j)",
        "count(DISTINCT j)",
        "sum(x)",
        "sum(t.y)",
        "round(sum(y) / count(*), 9)",
        "sum(DISTINCT y)",
        "sum(y * 2)",
        "sum(y) FILTER (WHERE x > 1)",
        "total(x)",
        "round(avg(y), 9)",
        "max(y)",
        "median(y)",
        "length(group_concat(y))",
        "length(jsonb_group_array(y))",
        "max(rowid)",
        "min(_row)",
        "(SELECT count(*) FROM t)",
        "(SELECT sum(y))",
        "sum(count(*)) OVER ()",
        "rank() OVER (ORDER BY sum(y))",
    ];
    let conditions = [
        "1",
        "y > 0.2",
        "y >= 0.3 AND x < 7",
        "7 > y",
        "y <= 7 AND (j IS NULL OR y > 1)",
        "x >= 7",
        "j = 'a'",
        "y > 1e9",
    ];
    let (key, one, other) = (
        pick(&["k", "k", "k COLLATE NOCASE", "typeof(k)", "lower(k)", "y"]),
        pick(&aggregates),
        pick(&aggregates),
    );
    let (more, having) =
        (pick(&["", "", ", j"]), pick(&["", "", "HAVING count(*) > 20", "HAVING sum(y) > 100"]));
    format!(
        "SELECT {key} AS own, {one}, {other} FROM t WHERE {} AND TEST GROUP BY own{more} {having} ORDER BY 2, 3, 1",
        pick(&conditions)
    )
}

/// With how often the clock was read, which SQLite does after every so many steps.
fn with_steps<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = clock();
    (work(), clock() - start)
}

#[test]
fn a_summary_changes_no_answer_and_no_note() {
    let mut summarized = 0;
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let tables = random_table(rng, 600);
        for _ in 0..20 {
            let sql = random_query(rng);
            let (actual, few) = with_steps(|| tables.answer(&sql.replace("TEST", "1")));
            let (expected, all) = with_steps(|| tables.answer(&sql.replace("TEST", "_row IS NOT 0.5")));
            assert_eq!(actual, expected, "seed {seed}: {sql}");
            summarized += usize::from(few + 2.0 < all);
        }
    }
    assert!(summarized > 50, "{summarized}");
}

#[test]
fn a_random_sample_is_of_rows_and_not_of_classes() {
    let tables = Fakes::of(vec![("t", vec![("k", vec![text("a"); 1000])])]);
    let rows = tables.rows("SELECT count(*) BETWEEN 1 AND 999 FROM t WHERE random() > 0 GROUP BY k").unwrap();
    assert_eq!(rows, [[Value::Number(1.0)]]);
}
