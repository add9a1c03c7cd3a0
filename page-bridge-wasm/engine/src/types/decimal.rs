//! Decimal results from binary numbers. A double stands for the decimal of 15 digits that is nearest to it.

/// The most decimals that are tracked through a calculation.
pub const MAX_SCALE: u8 = 12;
/// Below this, a double still tells one whole number from the next with room to spare.
const EXACT_BELOW: f64 = 1e15;

/// The 15 digits of `number`, and the power of ten that the last one counts.
fn digits_of(number: f64) -> Option<(u64, i32)> {
    let text = format!("{:.14e}", number.abs());
    let (digits, exponent) = text.split_once('e')?;
    Some((digits.replace('.', "").parse().ok()?, exponent.parse::<i32>().ok()? - 14))
}

/// Without what lies past its 15th digit.
pub fn significant(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// Rounds by decimal value, with halves away from zero, as a spreadsheet does.
pub fn round(number: f64, places: u8) -> f64 {
    let factor = (0..places.min(23)).fold(1.0, |factor, _| factor * 10.0);
    let scaled = number * factor;
    if !scaled.is_finite() || scaled.abs() >= EXACT_BELOW || places > 22 {
        return number;
    }
    // Only near a half does the decimal value decide otherwise than the binary one.
    let is_near_half = (scaled.abs().fract() - 0.5).abs() <= scaled.abs() * 1e-14;
    let exact = is_near_half.then(|| digits_of(number)).flatten().and_then(|(digits, exponent)| {
        let dropped = 10_u64.checked_pow(u32::try_from(-exponent - i32::from(places)).ok()?)?;
        Some((((digits + dropped / 2) / dropped) as f64).copysign(number))
    });
    // Adding zero turns -0 into 0.
    exact.unwrap_or_else(|| scaled.round_ties_even()) / factor + 0.0
}

/// The fewest decimals that show all of `numbers`, if a few do.
pub fn scale_of(numbers: impl IntoIterator<Item = f64>) -> Option<u8> {
    const MOST: u8 = 8;
    let (mut scale, mut factor) = (0, 1.0);
    for number in numbers {
        while !is_nearly_whole(number * factor) {
            (scale, factor) = (scale + 1, factor * 10.0);
            if scale > MOST {
                return None;
            }
        }
    }
    Some(scale)
}

#[inline]
fn is_nearly_whole(number: f64) -> bool {
    (number - number.round_ties_even()).abs() <= number.abs() * 2.0 * f64::EPSILON
}
