use std::{num::NonZeroU8, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::guard::Network;

const MINUTE: u32 = 60;
const HOUR: u32 = 60 * MINUTE;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WebhookSettings {
    /// The addresses or networks, such as `10.1.0.0/16`, that webhooks may go to although they are not public.
    #[schemars(with = "Vec<String>")]
    pub(crate) allow: Vec<Network>,
    /// The seconds that a receiver has to answer.
    timeout_s: NonZeroU8,
    /// The seconds between one failed attempt and the next. After the last, the delivery is given up.
    retry_after_s: Vec<u32>,
}

impl Default for WebhookSettings {
    fn default() -> Self {
        Self {
            allow: Vec::new(),
            timeout_s: const { NonZeroU8::new(15).unwrap() },
            retry_after_s: vec![
                5,
                5 * MINUTE,
                30 * MINUTE,
                2 * HOUR,
                5 * HOUR,
                10 * HOUR,
                14 * HOUR,
                20 * HOUR,
                24 * HOUR,
            ],
        }
    }
}

impl WebhookSettings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_s.get().into())
    }

    /// Up to an eighth is added by chance, so that what failed together does not return together.
    pub(crate) fn pause_after(&self, attempt: u32) -> Option<Duration> {
        let seconds = *self.retry_after_s.get(attempt.checked_sub(1)? as usize)?;
        let [chance] = callmem_seal::random();
        Some(Duration::from_secs(seconds.into()).mul_f64(1.0 + f64::from(chance) / 2048.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::EVENT_LIFETIME;

    #[test]
    fn ten_attempts_take_three_days_and_end_while_their_event_lasts() {
        let settings = WebhookSettings::default();
        let pauses: Vec<Duration> = (1..).map_while(|attempt| settings.pause_after(attempt)).collect();
        assert!(pauses.len() == 9 && pauses.is_sorted());
        assert!((Duration::from_hours(72)..EVENT_LIFETIME).contains(&pauses.iter().sum::<Duration>()));
    }
}
