use callmem_domain::{Details, ReadOptions};
use callmem_formats::{Pattern, PatternError};
use jiff::{Timestamp, tz::TimeZone};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{assert_starts, seeded};

fn read(pattern: &str, path: &str) -> Result<Details, String> {
    let options = ReadOptions { timezone: "America/New_York".parse().ok(), date_order: None };
    pattern.parse::<Pattern>().unwrap().read(path, &options).map_err(|error| error.to_string())
}

#[test]
fn a_name_gives_its_fields() {
    let (winter, summer) = ("2026-03-05T10:00:07-05:00", "2026-07-05T22:15:00-04:00");
    for (pattern, path, expected) in [
        (
            "{customer}/{started_at:%Y%m%d_%H%M%S}_{agent}.wav",
            "/mnt/calls/cust_42/20260305_100007_j.smith.WAV",
            json!({"customer": "cust_42", "started_at": winter, "metadata": {"agent": "j.smith"}}),
        ),
        (
            "{started_at:%Y/%m/%d}/{id}-{started_at:%I%M%p}.*",
            "2026/07/05/a.1-1015PM.mp3",
            json!({"id": "a.1", "started_at": summer}),
        ),
        ("{started_at:%d%b%y %H.%M}.wav", "05Jul26 22.15.wav", json!({"started_at": summer})),
        ("*-{started_at:%s.%f}.wav", "q-1-1772722807.41.wav", json!({"started_at": winter})),
        ("{started_at:%FT%T.%fZ}.wav", "2026-03-05T15:00:07.123Z.wav", json!({"started_at": winter})),
        ("{started_at:%Y%j%H%z}.wav", "202606410+05:30.wav", json!({"started_at": "2026-03-05T10:00:00+05:30"})),
        ("{started_at:%Y%m%d}.wav", "20260305.wav", json!({"started_at": "2026-03-05T00:00:00-05:00"})),
        ("{started_at}.wav", "2026-03-05 10:00:07.wav", json!({"started_at": winter})),
        ("{{{Phone}}}_*.wav", "{+14155550132}_.wav", json!({"identifiers": {"phone": "+14155550132"}})),
        ("{customer_id}_{queue}.wav", "NULL_Zoë.wav", json!({"metadata": {"queue": "Zoë"}})),
    ] {
        assert_eq!(read(pattern, path), Ok(serde_json::from_value(expected).unwrap()), "{pattern}");
    }
}

#[test]
fn a_name_that_is_in_doubt_is_refused() {
    for (pattern, path, expected) in [
        ("{customer}.wav", "ann.mp3", "its name does not fit"),
        ("{customer}/{id}.wav", "a.wav", "its name does not fit"),
        ("{customer}_{agent}.wav", "cust_42_bob.wav", "its name fits --pattern in more than one way"),
        ("{customer}_*.wav", "cust_42_1.wav", "its name fits --pattern in more than one way"),
        ("{started_at:%Y%m%d}.wav", "20260230.wav", "`started_at` cannot be read"),
        ("{id}_a.wav", ".._a.wav", "`id` should be more than dots"),
    ] {
        assert_starts(read(pattern, path).unwrap_err(), expected);
    }
}

#[test]
fn a_pattern_that_could_mislead_is_refused() {
    use PatternError::*;
    for (pattern, expected) in [
        ("{customer.wav", Brace),
        ("customer}.wav", Brace),
        ("{}.wav", Name),
        ("{customer}/{customer_id}.wav", Repeated("customer_id".into())),
        ("{agent:%Y}.wav", Format),
        ("{started_at:%Y%m%e}.wav", Specifier),
        ("{started_at:%m%d}.wav", PartOfTime),
        ("{started_at:%F %I%M}.wav", PartOfTime),
        ("{customer}{agent}.wav", Touching),
        ("*.wav", NoField),
        (&"a".repeat(257), TooLong(256)),
    ] {
        assert_eq!(pattern.parse::<Pattern>().unwrap_err(), expected, "{pattern}");
    }
    let needs_timezone = |pattern: &str| pattern.parse::<Pattern>().unwrap().needs_timezone();
    assert_eq!(
        ["{started_at:%F}", "{started_at:%F%z}", "{started_at:%s}", "{id}"].map(needs_timezone),
        [true, false, false, false]
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_was_written_is_read_back(
        folders in "([a-z_]{1,5}/){0,3}",
        customer in "c[a-z0-9_.é-]{1,12}",
        agent in "[A-Za-z0-9_. ]{1,12}",
        second in 1_000_000_000..4_000_000_000i64,
        format in prop::sample::select(&["%Y%m%d_%H%M%SZ", "%F %T%z", "%s", "%d%B%Y-%I%M%S%p_UTC", "%Y%j%TZ"][..]),
    ) {
        let instant = Timestamp::from_second(second).unwrap();
        let path = format!("{folders}{customer}/{}_{agent}.wav", instant.to_zoned(TimeZone::UTC).strftime(format));
        let details = read(&format!("{{customer}}/{{started_at:{format}}}_{{agent}}.wav"), &path).unwrap();
        prop_assert_eq!(details.started_at.map(|time| time.instant()), Some(instant));
        prop_assert_eq!((details.customer, &details.metadata["agent"]), (Some(customer), &Value::from(agent)));
    }

    #[test]
    fn two_fields_are_told_apart_only_if_there_is_one_way(name in "[a_]{1,8}") {
        let cuts = Vec::from_iter((1..name.len() - 1).filter(|&at| &name[at..=at] == "_"));
        let expected = <[usize; 1]>::try_from(cuts).ok().map(|[at]| name[..at].to_owned());
        prop_assert_eq!(read("{id}_{agent}", &name).ok().and_then(|details| details.id), expected);
    }

    #[test]
    fn no_pattern_or_name_panics(pattern in r"(\{(id|a|started_at(:(%[YmdsbzjIp]|Z){1,4})?)\}|[*{}/_.é%])+", path in "[0-9a/_.+Zé]{0,24}") {
        if let Ok(pattern) = pattern.parse::<Pattern>() {
            let _ = pattern.read(&path, &ReadOptions::default());
        }
    }
}
