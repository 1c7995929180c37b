use callmem_domain::{CallTime, Zone};
use callmem_formats::{read_manifest, read_time};
use jiff::{Timestamp, tz::TimeZone};
use proptest::{prelude::*, sample::select};

use crate::{assert_starts, options, seeded};

const NEW_YORK: &str = "America/New_York";

#[track_caller]
fn time(text: &str, zone: &str, order: &str) -> String {
    read_time(text, &options(zone, order)).map_or_else(|error| error.to_string(), |time| time.to_string())
}

#[test]
fn a_time_that_says_everything_needs_no_option_and_heeds_no_zone() {
    for text in [
        "2026-03-05 14:30:00 -0500",
        "20260305T143000-05",
        "2026-03-05T14:30[America/New_York]",
        "2026/03/05 14:30 America/New_York",
        "Thu, 05 Mar 2026 14:30:00 -0500",
        "Thu Mar  5 14:30:00 EST 2026",
        "Thu Mar 05 2026 14:30:00 GMT-0500 (Eastern Standard Time)",
        "Thursday, March 5th, 2026 at 2:30\u{202f}p.m. UTC-5",
        "05/Mar/2026:14:30:00 -05:00",
        "05.03.2026 14:30:00,000 EST",
    ] {
        assert_eq!(time(text, "", ""), "2026-03-05T14:30:00-05:00", "{text}");
        assert_eq!(time(text, "Asia/Tokyo", ""), "2026-03-05T14:30:00-05:00", "{text}");
    }
}

#[test]
fn a_zone_settles_a_missing_offset_by_the_season() {
    for text in ["2026-03-05 14:30", "5-Mar-26 2:30PM", "20260305143000", "46086.604167", "2026-03-05 14:30 ET"] {
        assert_starts(time(text, "", ""), "`started_at` cannot be read: the time has no UTC offset");
        assert_eq!(time(text, NEW_YORK, ""), "2026-03-05T14:30:00-05:00", "{text}");
    }
    assert_eq!(time("July 1, 2026 12:05 AM", NEW_YORK, ""), "2026-07-01T00:05:00-04:00");
    assert_eq!(time("2026-07-01", "+05:30", ""), "2026-07-01T00:00:00+05:30");
    assert_eq!(time("2026-07-01 9:00 IST", "Asia/Kolkata", ""), "2026-07-01T09:00:00+05:30");
    assert_starts(time("2026-07-01 9:00 IST", NEW_YORK, ""), "`started_at` cannot be read: the abbreviation");
}

#[test]
fn a_count_since_1970_is_put_on_the_callers_calendar() {
    assert_eq!(time("1772739000", "", ""), "2026-03-05T19:30:00Z");
    assert_eq!(time("1772739000000", NEW_YORK, ""), "2026-03-05T14:30:00-05:00");
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    assert_starts(time("03/05/2026 10:00", NEW_YORK, ""), "`started_at` is ambiguous");
    assert_eq!(time("03/05/2026 10:00", "UTC", "dmy"), "2026-05-03T10:00:00Z");
    assert_eq!(time("3/5/26 10:00", "UTC", "mdy"), "2026-03-05T10:00:00Z");
    assert_eq!(time("15/05/2026 10:00", "UTC", ""), "2026-05-15T10:00:00Z");
    assert_starts(time("15/05/2026 10:00", "UTC", "mdy"), "`started_at` has its day and month the other way");
}

#[test]
fn a_columns_other_dates_settle_the_order() {
    let first = |others: &str| {
        let rows = read_manifest(format!("file,started_at\na,03/05/2026\n{others}").as_bytes(), &options("UTC", ""));
        rows.map(|rows| rows[0].details.started_at.unwrap().to_string())
    };
    assert_eq!(first("b,15/05/2026\n").unwrap(), "2026-05-03T00:00:00Z");
    assert_eq!(first("b,03/15/2026\n").unwrap(), "2026-03-05T00:00:00Z");
    assert_starts(first("b,03/15/2026\nc,15/05/2026\n").unwrap_err(), "line 2: `started_at` is ambiguous");
}

#[test]
fn what_is_no_time_or_no_zone_is_refused() {
    for text in
        ["yesterday", "10:30", "31/31/2026", "2026-02-30 10:00Z", "March 2026", "4155550132", "3/5/2026 14:00 AM"]
    {
        assert_starts(time(text, "UTC", ""), "`started_at` cannot be read: it is not a time");
    }
    for name in ["", "Eastern", "UTC+2", "../UTC"] {
        assert!(name.parse::<Zone>().is_err(), "{name}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_time_reads_back(
        second in 1_000_000_000..1_999_999_999_i64,
        spelling in select(&["%F %T %z", "%-m/%-d/%Y %-I:%M:%S %p %:z", "%a, %d %b %Y %T %Z", "%B %-d, %y %T %Q", "%s"][..]),
    ) {
        let there = Timestamp::from_second(second).unwrap().to_zoned(TimeZone::get(NEW_YORK).unwrap());
        // In the hour that autumn repeats, a zone's name cannot tell which is meant.
        prop_assume!(there.hour() != 1);
        let expected = CallTime::new(there.timestamp(), there.offset()).to_string();
        prop_assert_eq!(time(&there.strftime(spelling).to_string(), NEW_YORK, "mdy"), expected);
    }
}
