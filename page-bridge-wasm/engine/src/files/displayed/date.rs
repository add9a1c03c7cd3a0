//! A displayed date as a spreadsheet's serial number. The number is what the text reads, so a day stays that day in
//! any time zone.

use vtable_tools::notation::date::{DAY_MS, Order, Padding, SERIAL_OF_1970, Written};

use super::{Kept, Shown, unknown};
use crate::value::Value;

/// How far from UTC a zone may be.
const MAX_OFFSET_MS: i64 = 14 * 3_600_000;
/// March 1900, before which spreadsheets disagree.
const FIRST_SERIAL: f64 = 61.0;
const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

/// A date in late December does not show whether its column pads, but another may.
pub fn padding(cells: &[Shown]) -> Padding {
    let dates = cells
        .iter()
        .filter_map(|(_, text)| ORDERS.into_iter().find_map(|order| Written::read(text.trim(), order)));
    dates
        .map(|date| date.padding())
        .fold(Padding::ALL, |all, own| Padding { date: all.date && own.date, hour: all.hour && own.hour })
}

pub fn read(stored: &Value, text: &str, order: Order, padding: Padding) -> Result<(f64, String), Kept> {
    let shown = Written::read(text.trim(), order).ok_or_else(|| unknown(stored, text))?;
    let serial = shown.clock as f64 / DAY_MS as f64 + SERIAL_OF_1970;
    if serial >= FIRST_SERIAL && is_borne_out(stored, &shown, order) {
        Ok((serial, shown.number_format(padding)))
    } else {
        Err(Kept::Unknown(text.into()))
    }
}

fn is_borne_out(stored: &Value, shown: &Written<'_>, order: Order) -> bool {
    let is_near = |moment: f64| {
        let (earliest, latest) =
            (shown.clock - MAX_OFFSET_MS, shown.clock + shown.precision() + MAX_OFFSET_MS);
        (earliest as f64..latest as f64).contains(&moment)
    };
    let serial_ms = |days: f64| (days - SERIAL_OF_1970) * DAY_MS as f64;
    let text = stored.to_text();
    let compact = || Some(format!("{}-{}-{}", text.get(..4)?, text.get(4..6)?, text.get(6..)?));
    let is_near_text =
        |text: &str| Written::read(text.trim(), order).is_some_and(|own| is_near(own.moment() as f64));
    match text.trim().parse::<f64>() {
        Ok(number) => {
            [number, number * 1000.0, serial_ms(number)].into_iter().any(is_near)
                || compact().is_some_and(|day| is_near_text(&day))
        }
        Err(_) => is_near_text(&text),
    }
}
