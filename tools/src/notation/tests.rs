use super::date::{DAY_MS, Order, Padding, Written, calendar_day, canonical, days_of, is_date, iso};
use super::duration;

#[test]
fn dates_are_read_as_people_write_them() {
    for (text, expected) in [
        ("2025/3/1", "2025-03-01"),
        ("2025年3月1日 下午3:05", "2025-03-01 15:05"),
        ("1 Mar 2025", "2025-03-01"),
        ("31-jan-25", "2025-01-31"),
        ("September 9, 2025, 12:00:07 AM", "2025-09-09 00:00:07"),
        ("1/15/2024 9:05\u{202F}PM", "2024-01-15 21:05"),
        ("12/14/69", "1969-12-14"),
        ("2024-02-29T08:30:00.25", "2024-02-29 08:30:00.250"),
    ] {
        assert_eq!(iso(text, Order::MonthFirst).as_deref(), Some(expected), "{text}");
    }
    assert_eq!(iso("01.03.2025", Order::DayFirst).as_deref(), Some("2025-03-01"));
}

#[test]
fn what_only_looks_like_a_date_is_none() {
    for text in [
        "2025-02-29",
        "2025-13-01",
        "2025-00-10",
        "1.2.10",
        "10-11-12",
        "2025/3-1",
        "2025-03-01 24:00",
        "2025-03-01 9",
        "2025-03-01 13:00 PM",
        "2025-03-01 09:00 ",
        "2025-03-01 09:00+8",
        "0999-01-01",
        "Ma 1 2025",
        "2025-03",
        "",
    ] {
        assert!(!is_date(text), "{text}");
    }
}

#[test]
fn a_zone_gives_the_moment() {
    for text in ["2025-03-01T00:00:00+08:00", "2025-02-28T16:00:00.000Z", "2025-02-28 10:30 -0530"] {
        assert_eq!(
            canonical(Written::read(text, Order::DayFirst).unwrap().moment()),
            "2025-02-28 16:00:00",
            "{text}"
        );
    }
}

#[test]
fn another_date_is_written_in_the_same_way() {
    let clock = Written::read("2026-07-04 00:08:09.010", Order::DayFirst).unwrap().clock;
    for (example, expected) in [
        ("2025/3/1", "2026/7/4"),
        ("31.01.2025 23:59", "04.07.2026 00:08"),
        ("2025年3月1日", "2026年7月4日"),
        ("1 March 2025", "4 July 2026"),
        ("14/3/25 9:05 pm", "4/7/26 12:08 am"),
        ("2025-03-01T08:00:00.000000+08:00", "2026-07-04T00:08:09.010000+08:00"),
    ] {
        let example = Written::read(example, Order::DayFirst).unwrap();
        assert_eq!(example.rewrite(clock, example.padding()).unwrap(), expected);
    }
    let short = Written::read("1/2/25", Order::DayFirst).unwrap();
    assert_eq!(short.rewrite(days_of(2070, 1, 1) * DAY_MS, Padding::ALL), None);
}

#[test]
fn every_day_follows_the_one_before() {
    assert_eq!((days_of(1970, 1, 1), days_of(2000, 3, 1)), (0, 11_017));
    for days in -30_000..50_000 {
        let ((year, month, day), next) = (calendar_day(days), calendar_day(days + 1));
        assert!([(year, month, day + 1), (year, month + 1, 1), (year + 1, 1, 1)].contains(&next));
        assert_eq!(days_of(year, month, day), days);
    }
}

#[test]
fn durations_are_read_and_written() {
    let texts = ["7:45", "-0:30", "132:05:10", "7:5", "7:60", "1:2:3", "+7:45", "7"];
    assert_eq!(
        texts.map(duration::seconds),
        [Some(27_900), Some(-1800), Some(475_510), None, None, None, None, None]
    );
    assert_eq!([duration::text(-1800, 1, false), duration::text(27_910, 2, true)], ["-0:30", "07:45:10"]);
}
