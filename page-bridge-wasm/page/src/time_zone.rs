//! The time zone in which the page shows its dates.

use js_sys::Date;

use crate::js::Js;

/// Such as `Asia/Shanghai`.
pub fn name() -> Option<String> {
    Js::global()
        .get("Intl")
        .call("DateTimeFormat", ())
        .ok()?
        .call("resolvedOptions", ())
        .ok()?
        .get("timeZone")
        .string()
}

/// How many milliseconds its clock is ahead of UTC at a moment.
pub fn utc_offset(moment: i64) -> i64 {
    (Date::new(&(moment as f64).into()).get_timezone_offset() * -60_000.0) as i64
}
