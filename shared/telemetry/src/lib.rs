//! Logs, traces, metrics and probes. None of them holds call text, or an id as a user wrote it.

mod catalogue;
mod logs;
mod probes;
mod requests;
mod settings;
mod traces;

use opentelemetry_sdk::trace::SdkTracerProvider;
pub use probes::Probes;
pub use requests::observed;
pub use settings::{LogFormat, TelemetrySettings};
use tracing_subscriber::{layer::SubscriberExt, util::SubscriberInitExt};

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("log (CALLMEM_LOG): {0}; try info or callmem_runtime=debug")]
    Filter(#[from] tracing_subscriber::filter::ParseError),
    #[error("telemetry.otlp_url must be an address such as http://127.0.0.1:4318")]
    OtlpUrl,
    #[error("cannot export traces: {0}")]
    Exporter(#[from] opentelemetry_otlp::ExporterBuildError),
    #[error("telemetry.trace_ratio must be from 0 to 1")]
    TraceRatio,
}

/// Dropping it sends the spans that are left.
#[must_use]
pub struct Telemetry(Option<SdkTracerProvider>);

impl Telemetry {
    /// Starts logging what `filter` admits and, if the settings say where to, tracing. Call it once, outside any
    /// async runtime.
    pub fn start(filter: &str, settings: &TelemetrySettings) -> Result<Self, SettingsError> {
        let (logs, provider) = (logs::layer(filter, settings.log_format)?, traces::provider(settings)?);
        tracing_subscriber::registry().with(logs).with(provider.as_ref().map(traces::layer)).init();
        Ok(Self(provider))
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!("the last spans were not exported: {error}");
        }
    }
}

fn is_ours(metadata: &tracing::Metadata) -> bool {
    metadata.target().starts_with("callmem")
}
