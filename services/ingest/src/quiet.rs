//! Other systems are not told of old calls, which they would take for news.

use callmem_domain::CallTime;
use callmem_http::{ImportOptions, imports::Notify};
use jiff::{SignedDuration, Timestamp};

/// Long enough for Monday's batch to hold Friday's calls.
const RECENT: SignedDuration = SignedDuration::from_hours(3 * 24);

pub fn is_quiet(options: &ImportOptions, started_at: Option<CallTime>, now: Timestamp) -> bool {
    match options.notify.unwrap_or(Notify::All) {
        Notify::All => false,
        Notify::Recent => {
            started_at.map(CallTime::instant).or(options.modified_at).is_some_and(|it| now.duration_since(it) > RECENT)
        }
        Notify::None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_as_old_as_its_start_or_else_its_file() {
        let now = Timestamp::now();
        let ago = |hours: Option<i64>| hours.map(|hours| now - SignedDuration::from_hours(hours));
        for (notify, started, modified, expected) in [
            (Notify::Recent, Some(71), Some(900), false),
            (Notify::Recent, Some(73), Some(0), true),
            (Notify::Recent, None, Some(73), true),
            (Notify::Recent, None, None, false),
            (Notify::All, Some(900), None, false),
            (Notify::None, Some(0), None, true),
        ] {
            let options = ImportOptions { notify: Some(notify), modified_at: ago(modified), ..Default::default() };
            let is_quiet = is_quiet(&options, ago(started).map(CallTime::utc), now);
            assert_eq!(is_quiet, expected, "{notify:?} {started:?} {modified:?}");
        }
    }
}
