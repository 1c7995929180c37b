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
