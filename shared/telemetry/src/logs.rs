use std::io;

use tracing::{Level, Metadata};
use tracing_subscriber::{
    EnvFilter, Layer, Registry,
    filter::{FilterExt, filter_fn},
};

use crate::{LogFormat, SettingsError, is_ours};

/// The libraries that may be heard, and from what level. Others log the addresses and bodies of requests.
const HEARD: [(&str, Level); 5] = [
    ("ort", Level::TRACE),
    // It warns of every statement that waited a second for another process's lock.
    ("sqlx", Level::ERROR),
    ("async_nats", Level::WARN),
    ("librdkafka", Level::WARN),
    ("rdkafka", Level::WARN),
];

pub fn layer(filter: &str, format: LogFormat) -> Result<impl Layer<Registry> + use<>, SettingsError> {
    let wanted = EnvFilter::builder().parse(filter)?;
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    let lines = match format {
        LogFormat::Text => lines.with_target(false).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    Ok(lines.with_filter(filter_fn(may_be_heard).and(wanted)))
}

fn may_be_heard(metadata: &Metadata) -> bool {
    let library = metadata.target().split("::").next();
    is_ours(metadata) || HEARD.iter().any(|(name, level)| library == Some(name) && metadata.level() <= level)
}
