use std::io::{self, Write};

use callmem_http::webhooks::{Event, FailedDelivery, Resent, Webhook};
use console::style;

use super::{
    Readable,
    text::{count, plain},
};

const TIME: &str = "%F %T UTC";

impl Readable for Webhook {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { id, url, pending, given_up, .. } = self;
        let events = Vec::from_iter(self.events.iter().map(<&str>::from)).join(", ");
        writeln!(out, "{}  {}  {pending} pending, {given_up} given up", style(plain(id)).bold(), plain(url))?;
        writeln!(out, "  {}", style(events).dim())?;
        self.secret.iter().try_for_each(|secret| writeln!(out, "  secret, shown only now: {}", plain(secret)))
    }
}

impl Readable for FailedDelivery {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let next = self.next_attempt.map_or("given up".into(), |time| format!("next at {}", time.strftime(TIME)));
        writeln!(out, "{}  {}  {}", style(plain(&self.event)).bold(), self.event_type, self.timestamp.strftime(TIME))?;
        writeln!(out, "  {}; {}, {next}", plain(&self.error), count(self.attempts as usize, "attempt"))
    }
}

impl Readable for Resent {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{} will be sent again", count(self.retried as usize, "event"))
    }
}

impl Readable for Event {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_string_pretty(self)?.lines().try_for_each(|line| writeln!(out, "{}", plain(line)))
    }
}
