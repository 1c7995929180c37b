//! One trace a conversation. Its id is the conversation's keyed hash, which every process has at hand, so no message
//! need carry one.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use opentelemetry::{
    Context, KeyValue, SpanId, TraceId,
    trace::{Link, SpanContext, TracerProvider},
};
use opentelemetry_otlp::WithExportConfig;
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{BatchSpanProcessor, Sampler, SdkTracerProvider, Span, SpanData, SpanExporter, SpanProcessor},
};
use tracing::{Level, Metadata, Subscriber};
use tracing_subscriber::{Layer, filter::filter_fn, registry::LookupSpan};

use crate::{SettingsError, TelemetrySettings, is_ours};

const SERVICE: &str = "callmem";
const PATH: &str = "/v1/traces";

pub fn provider(settings: &TelemetrySettings) -> Result<Option<SdkTracerProvider>, SettingsError> {
    let ratio = Some(settings.trace_ratio).filter(|it| (0.0..=1.0).contains(it)).ok_or(SettingsError::TraceRatio)?;
    let Some(url) = &settings.otlp_url else { return Ok(None) };
    callmem_outbound::choose_cryptography();
    let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().with_endpoint(endpoint(url)?).build()?;
    let batches = BatchSpanProcessor::builder(Complaining { exporter, is_failing: false.into() }).build();
    let mut resource = Resource::builder().with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    if std::env::var_os("OTEL_SERVICE_NAME").is_none() {
        resource = resource.with_service_name(SERVICE);
    }
    let provider = SdkTracerProvider::builder().with_sampler(Sampler::AlwaysOn).with_resource(resource.build());
    Ok(Some(provider.with_span_processor(ByConversation { ratio, next: batches }).build()))
}

pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(provider: &SdkTracerProvider) -> impl Layer<S> + use<S> {
    let is_traced = |metadata: &Metadata| is_ours(metadata) && *metadata.level() <= Level::DEBUG;
    let spans = tracing_opentelemetry::layer().with_tracer(provider.tracer(SERVICE));
    spans.with_location(false).with_threads(false).with_filter(filter_fn(is_traced))
}

fn endpoint(url: &str) -> Result<String, SettingsError> {
    let endpoint = format!("{}{PATH}", url.trim().trim_end_matches('/').trim_end_matches(PATH));
    let is_http = |uri: axum::http::Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    endpoint.parse().is_ok_and(is_http).then_some(endpoint).ok_or(SettingsError::OtlpUrl)
}

/// Moves each span that names a `conversation` into that one's trace, names it for its `stage`, and then samples. It
/// does so as the span ends, since which conversation it is about may be learnt only on the way.
#[derive(Debug)]
struct ByConversation<P> {
    ratio: f64,
    next: P,
}

impl<P: SpanProcessor> SpanProcessor for ByConversation<P> {
    fn on_start(&self, _: &mut Span, _: &Context) {}

    fn on_end(&self, mut span: SpanData) {
        let attribute = |key| span.attributes.iter().find(|it| it.key.as_str() == key).map(|it| it.value.to_string());
        if let Some(stage) = attribute("stage") {
            span.name = stage.into();
        }
        if let Some(trace) = attribute("conversation").and_then(|hash| TraceId::from_hex(&hash).ok()) {
            let old = span.span_context.clone();
            let context = |trace, span| SpanContext::new(trace, span, old.trace_flags(), false, Default::default());
            if span.parent_span_id != SpanId::INVALID {
                span.links.links.push(Link::with_context(context(old.trace_id(), span.parent_span_id)));
            }
            (span.span_context, span.parent_span_id) = (context(trace, old.span_id()), SpanId::INVALID);
        }
        if is_sampled(span.span_context.trace_id(), self.ratio) {
            self.next.on_end(span);
        }
    }

    fn force_flush(&self) -> OTelSdkResult {
        self.next.force_flush()
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.next.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.next.set_resource(resource);
    }
}

fn is_sampled(trace: TraceId, ratio: f64) -> bool {
    let lot = u128::from_be_bytes(trace.to_bytes()) as u32;
    f64::from(lot) < ratio * (f64::from(u32::MAX) + 1.0)
}

/// Says when exports begin to fail, where the library would be silent.
#[derive(Debug)]
struct Complaining<E> {
    exporter: E,
    is_failing: AtomicBool,
}

impl<E: SpanExporter> SpanExporter for Complaining<E> {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let exported = self.exporter.export(batch).await;
        if !self.is_failing.swap(exported.is_err(), Ordering::Relaxed) && exported.is_err() {
            // Not the cause, which quotes the address.
            tracing::warn!("spans are being dropped, since the collector at telemetry.otlp_url does not take them");
        }
        exported
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collector_is_named_with_or_without_its_path() {
        for url in ["http://otel:4318", "http://otel:4318/", "http://otel:4318/v1/traces"] {
            assert_eq!(endpoint(url).unwrap(), "http://otel:4318/v1/traces");
        }
        assert!(["otel:4318", "grpc://otel", "http://a b", ""].into_iter().all(|url| endpoint(url).is_err()));
    }

    #[test]
    fn the_share_of_traces_kept_is_the_ratio() {
        let traces = || (0..=u16::MAX).map(|number| TraceId::from(u128::from(number) * 0x1_0001));
        let kept = |ratio| traces().filter(|&trace| is_sampled(trace, ratio)).count();
        assert_eq!([0.0, 0.25, 1.0].map(kept), [0, 16_384, 65_536]);
    }
}
