//! Money is right to the cent, by the `rust_decimal` crate's reckoning.

use rust_decimal::{Decimal, RoundingStrategy};

use super::*;

fn rounded(number: Decimal, places: u32) -> Decimal {
    number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero)
}

fn as_value(number: Decimal) -> Value {
    Value::Number(number.to_string().parse().unwrap())
}

#[test]
fn arithmetic_agrees_with_a_decimal_library() {
    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let most = 10_i64.pow(rng.u32(2..10));
        // Multiples of 5 and 25 cents make halves common.
        let step = [1, 5, 25][rng.usize(..3)];
        let mut amounts =
            || (0..250).map(|_| Decimal::new(rng.i64(-most..most) / step * step, 2)).collect::<Vec<_>>();
        let (a, b, rate) = (amounts(), amounts(), Decimal::new(rng.i64(1..2000), rng.u32(1..4)));
        let store = |amounts: &[Decimal]| {
            amounts
                .iter()
                .map(|own| if seed % 2 == 0 { as_value(*own) } else { text(&own.to_string()) })
                .collect()
        };
        let tables = Fakes::of(vec![("t", vec![("a", store(&a)), ("b", store(&b))])]);
        let sql = format!(
            "SELECT round(a * {rate}, 2), a + b, round(a - b, 1), round(a / 8, 2), round(a), sum(a) OVER (ORDER BY _row) FROM t"
        );
        let mut sum = Decimal::ZERO;
        for ((a, b), row) in a.iter().zip(&b).zip(tables.rows(&sql).unwrap()) {
            sum += a;
            let expected = [
                rounded(a * rate, 2),
                a + b,
                rounded(a - b, 1),
                rounded(a / Decimal::from(8), 2),
                rounded(*a, 0),
                sum,
            ];
            assert_eq!(row, expected.map(as_value), "seed {seed}: {a}, {b}, {rate}");
        }
        let totals = tables.rows("SELECT sum(a), round(avg(a), 2), sum(a - b) FROM t").unwrap();
        assert_eq!(
            totals,
            [[sum, rounded(sum / Decimal::from(250), 2), sum - b.iter().sum::<Decimal>()].map(as_value)],
            "seed {seed}"
        );
    }
}
