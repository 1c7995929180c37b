use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

/// No limit lasts longer, and a mistaken header should not silence a tier until the program is restarted.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// How long the server asks to be left alone.
pub fn read(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    let date = |name| httpdate::parse_http_date(header(name)?).ok();
    // The server's own clock, if it shows it, since ours may differ.
    let until_date = || date("retry-after")?.duration_since(date("date").unwrap_or(now)).ok();
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
    let wait = seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(LONGEST)).or_else(until_date);
    wait.map(|wait| wait.min(LONGEST))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(headers: &[(&'static str, &str)]) -> Option<u128> {
        let headers = headers.iter().map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let now = httpdate::parse_http_date("Sun, 01 Mar 2026 12:00:00 GMT").unwrap();
        read(&headers, now).map(|wait| wait.as_millis())
    }

    #[test]
    fn reads_seconds_and_dates() {
        for (value, expected) in [
            ("7", Some(7000)),
            ("1.5", Some(1500)),
            ("0", Some(0)),
            ("Sun, 01 Mar 2026 12:00:30 GMT", Some(30_000)),
            ("Sunday, 01-Mar-26 12:00:30 GMT", Some(30_000)),
            ("Sun, 01 Mar 2026 11:00:00 GMT", None),
            ("99999999999", Some(LONGEST.as_millis())),
            ("1e999", Some(LONGEST.as_millis())),
            ("-1", None),
            ("NaN", None),
            ("soon", None),
        ] {
            assert_eq!(millis(&[("retry-after", value)]), expected, "{value}");
        }
    }

    #[test]
    fn prefers_milliseconds_that_it_can_read() {
        assert_eq!(millis(&[("retry-after", "1"), ("retry-after-ms", "250")]), Some(250));
        assert_eq!(millis(&[("retry-after", "1"), ("retry-after-ms", "soon")]), Some(1000));
    }

    #[test]
    fn goes_by_the_clock_of_the_server() {
        let headers = [("date", "Sun, 01 Mar 2026 09:00:00 GMT"), ("retry-after", "Sun, 01 Mar 2026 09:00:05 GMT")];
        assert_eq!(millis(&headers), Some(5000));
    }
}
