//! Random tables in each stored form, and random queries and edits. Each must give what a plain model gives on the true
//! values, or else a note or a refusal. The model has whole cents and day numbers, and its own ways to write them.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;

const SEEDS: u64 = 400;
const ROWS: usize = 14;
const HOUR_MS: i64 = 3_600_000;
/// 1 January 2025. The model's days are counted from there, and stay within that year.
const NEW_YEAR_MS: i64 = 1_735_689_600_000;
const MONTH_DAYS: [i64; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

fn month_and_day(mut day: i64) -> (usize, i64) {
    let mut month = 0;
    while day >= MONTH_DAYS[month] {
        (day, month) = (day - MONTH_DAYS[month], month + 1);
    }
    (month + 1, day + 1)
}

fn iso(day: i64) -> String {
    let (month, day) = month_and_day(day);
    format!("2025-{month:02}-{day:02}")
}

fn digits(cents: i64, group: &str, point: char) -> String {
    let (whole, cents) = (cents.abs() / 100, cents.abs() % 100);
    let whole =
        if whole < 1000 { whole.to_string() } else { format!("{}{group}{:03}", whole / 1000, whole % 1000) };
    format!("{whole}{point}{cents:02}")
}

fn sign(cents: i64) -> &'static str {
    if cents < 0 { "-" } else { "" }
}

fn number(cents: i64) -> Value {
    Value::Number(cents as f64 / 100.0)
}

type Form = fn(i64) -> Value;

const MONEY_FORMS: [Form; 6] = [
    number,
    |cents| text(&format!("{}{}", sign(cents), digits(cents, "", '.'))),
    |cents| text(&format!("{}{}", sign(cents), digits(cents, ",", '.'))),
    |cents| text(&format!("{}{} €", sign(cents), digits(cents, ".", ','))),
    |cents| text(&format!("{}${}", sign(cents), digits(cents, ",", '.'))),
    |cents| text(&if cents < 0 { format!("({})", digits(cents, ",", '.')) } else { digits(cents, ",", '.') }),
];

/// The first four are moments: midnight in Shanghai.
const DATE_FORMS: [Form; 9] = [
    |day| Value::Number((NEW_YEAR_MS + (24 * day - 8) * HOUR_MS) as f64),
    |day| Value::Number(((NEW_YEAR_MS + (24 * day - 8) * HOUR_MS) / 1000) as f64),
    |day| Value::Date(format!("{}T16:00:00.000Z", iso(day - 1))),
    |day| text(&format!("{}T16:00:00Z", iso(day - 1))),
    |day| text(&iso(day)),
    |day| text(&format!("2025/{}/{}", month_and_day(day).0, month_and_day(day).1)),
    |day| text(&format!("{:02}.{:02}.2025", month_and_day(day).1, month_and_day(day).0)),
    |day| text(&format!("{}/{}/2025", month_and_day(day).0, month_and_day(day).1)),
    |day| text(&format!("{:02}/{:02}/2025", month_and_day(day).1, month_and_day(day).0)),
];

/// A column's true values, and how it stores them.
struct Model {
    truth: Vec<Option<i64>>,
    stored: Vec<Value>,
    form: Form,
}

impl Model {
    /// It starts with `telling`, which show all of the form: a write can't follow what no value shows.
    fn new(rng: &mut Rng, form: Form, telling: &[i64], random: fn(&mut Rng) -> i64) -> Self {
        let blank = [Value::Null, text("")][rng.usize(..2)].clone();
        let (blanks, others) = (rng.u8(..3), ROWS - telling.len());
        let mut truth: Vec<_> = telling.iter().copied().map(Some).collect();
        truth.extend((0..others).map(|_| (rng.u8(..10) >= blanks).then(|| random(rng))));
        Self { stored: truth.iter().map(|own| own.map_or(blank.clone(), form)).collect(), truth, form }
    }

    fn present(&self) -> impl Iterator<Item = (usize, i64)> {
        self.truth.iter().enumerate().filter_map(|(row, own)| Some((row, (*own)?)))
    }

    fn rows_where(&self, test: impl Fn(i64) -> bool) -> Vec<Value> {
        self.present().filter(|(_, own)| test(*own)).map(|(row, _)| Value::Number(row as f64)).collect()
    }

    fn random_value(&self, rng: &mut Rng) -> i64 {
        rng.choice(self.present().collect::<Vec<_>>()).unwrap().1
    }

    fn sorted(&self) -> Vec<Value> {
        let mut rows: Vec<_> = (0..ROWS).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(self.truth[*row]));
        rows.into_iter().map(|row| self.stored[row].clone()).collect()
    }

    fn after(&self, change: impl Fn(i64) -> i64) -> Vec<Value> {
        self.truth
            .iter()
            .zip(&self.stored)
            .map(|(own, stored)| own.map_or(stored.clone(), |own| (self.form)(change(own))))
            .collect()
    }
}

fn comparison(rng: &mut Rng) -> (&'static str, fn(&i64, &i64) -> bool) {
    [
        ("<", i64::lt as fn(&i64, &i64) -> bool),
        ("<=", i64::le),
        (">", i64::gt),
        (">=", i64::ge),
        ("=", i64::eq),
        ("!=", i64::ne),
    ][rng.usize(..6)]
}

/// SQL, and its one column of results. For an edit, the column that it sets, as it should be afterwards.
fn random_case(rng: &mut Rng, [amt, other, due]: &[Model; 3], is_moment: bool) -> (String, Vec<Value>) {
    let ((operator, holds), cents, day) = (comparison(rng), amt.random_value(rng), due.random_value(rng));
    let (amount, percent, days) =
        (format!("{}{}", sign(cents), digits(cents, "", '.')), rng.i64(50..150), rng.i64(1..30));
    let local = if is_moment && rng.u8(..4) > 0 { ", 'localtime'" } else { "" };
    let scaled = move |cents: i64| (cents * percent + 50 * cents.signum()) / 100;
    let amounts = || amt.present().map(|(_, own)| own);
    match rng.u8(..15) {
        0 => (
            format!("SELECT _row FROM t WHERE amt {operator} {amount}"),
            amt.rows_where(|own| holds(&own, &cents)),
        ),
        1 => (
            format!("SELECT _row FROM t WHERE amt * 3 - {amount} {operator} amt + amt"),
            amt.rows_where(|own| holds(&own, &cents)),
        ),
        2 => ("SELECT amt FROM t ORDER BY amt DESC, _row".into(), amt.sorted()),
        3 => ("SELECT sum(amt) FROM t".into(), vec![number(amounts().sum())]),
        4 => ("SELECT max(amt) FROM t".into(), vec![(amt.form)(amounts().max().unwrap())]),
        5 => (
            format!("SELECT sum(round(amt * {percent} / 100.0, 2)) FROM t"),
            vec![number(amounts().map(scaled).sum())],
        ),
        6 => {
            let sql = "SELECT DISTINCT a._row FROM t a JOIN t b ON a.amt = b.other ORDER BY 1";
            (sql.into(), amt.rows_where(|own| other.truth.contains(&Some(own))))
        }
        7 => (
            format!("SELECT _row FROM t WHERE due {operator} '{}'", iso(day)),
            due.rows_where(|own| holds(&own, &day)),
        ),
        8 => (
            format!("SELECT _row FROM t WHERE date(due{local}) {operator} '{}'", iso(day)),
            due.rows_where(|own| holds(&own, &day)),
        ),
        9 => ("SELECT due FROM t ORDER BY 1 DESC, _row".into(), due.sorted()),
        10 => {
            let mut months = BTreeMap::new();
            due.present().for_each(|(_, own)| *months.entry(month_and_day(own).0).or_insert(0.0) += 1.0);
            let sql =
                format!("SELECT count(*) FROM t WHERE due IS NOT NULL GROUP BY strftime('%m', due{local})");
            (sql, months.into_values().map(Value::Number).collect())
        }
        11 => (format!("UPDATE t SET amt = round(amt * {percent} / 100.0, 2)"), amt.after(scaled)),
        12 => {
            let copied = other.truth.iter().map(|own| own.map_or(Value::Null, amt.form));
            ("UPDATE t SET amt = other".into(), copied.collect())
        }
        13 => (format!("UPDATE t SET due = date(due{local}, '+{days} days')"), due.after(|own| own + days)),
        _ => (
            format!("UPDATE t SET due = '{}' WHERE due IS NOT NULL", iso(day + days)),
            due.after(|_| day + days),
        ),
    }
}

#[test]
fn answers_agree_with_a_plain_model_or_say_that_they_may_not() {
    let mut counts = BTreeMap::new();
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let money = |rng: &mut Rng| {
            let form = MONEY_FORMS[rng.usize(..MONEY_FORMS.len())];
            Model::new(rng, form, &[123_450, -705], |rng| {
                if rng.bool() { rng.i64(-4..9) * 2525 } else { rng.i64(-99_999..9_999_999) }
            })
        };
        let date_form = rng.usize(..DATE_FORMS.len());
        // In some tables no day is past the 12th, so that nothing tells the day from the month.
        let days = if rng.u8(..5) == 0 {
            |rng: &mut Rng| [31, 59, 90][rng.usize(..3)] + rng.i64(0..12)
        } else {
            |rng: &mut Rng| rng.i64(1..330)
        };
        let models = [money(rng), money(rng), Model::new(rng, DATE_FORMS[date_form], &[62], days)];
        let columns =
            ["amt", "other", "due"].into_iter().zip(models.iter().map(|model| model.stored.clone()));
        let tables = Fakes::of(vec![("t", columns.collect())]).in_shanghai();
        for _ in 0..12 {
            let (sql, expected) = random_case(rng, &models, date_form < 4);
            let outcome = if sql.starts_with("SELECT") {
                let (rows, notes) = tables.answer(&sql).unwrap();
                notes.is_empty().then(|| rows.concat()).ok_or("queries with a note")
            } else {
                let column = if sql.contains("SET amt") { 0 } else { 2 };
                let after = |staged: Staged| {
                    (0..ROWS)
                        .map(|row| {
                            staged
                                .updated
                                .get(&row)
                                .map_or(&models[column].stored[row], |cells| &cells[&column])
                                .clone()
                        })
                        .collect()
                };
                tables.stage(&sql).map(after).map_err(|_| "edits refused")
            };
            if let Ok(actual) = &outcome {
                // A result has no Dates, only their text.
                let as_read = |value: &Value| {
                    if let (Value::Date(date), true) = (value, sql.starts_with("SELECT")) {
                        text(date)
                    } else {
                        value.clone()
                    }
                };
                assert_eq!(
                    *actual,
                    expected.iter().map(as_read).collect::<Vec<_>>(),
                    "seed {seed}: {sql}\n{:?}",
                    tables.0[0].columns
                );
            }
            *counts.entry(outcome.err().unwrap_or("right")).or_insert(0) += 1;
        }
    }
    println!("{counts:?}");
    // A note on everything would pass otherwise.
    assert!(counts["right"] > SEEDS * 12 * 9 / 10, "{counts:?}");
}
