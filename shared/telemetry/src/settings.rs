use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Logs and traces.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TelemetrySettings {
    /// Whether logs are lines for people, or JSON objects.
    pub log_format: LogFormat,
    /// A collector that takes OTLP over HTTP, such as `http://127.0.0.1:4318`. Without one, nothing is traced.
    pub otlp_url: Option<String>,
    /// The share of traces to keep, from 0 to 1. Processes with the same share keep the same ones.
    pub trace_ratio: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    Text,
    Json,
}

impl Default for TelemetrySettings {
    fn default() -> Self {
        Self { log_format: LogFormat::Text, otlp_url: None, trace_ratio: 1.0 }
    }
}

/// Without the URL, which may hold a password.
impl fmt::Debug for TelemetrySettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TelemetrySettings").field("log_format", &self.log_format).finish_non_exhaustive()
    }
}
