use std::time::Instant;

use axum::{
    Router,
    extract::{MatchedPath, Request},
    middleware::{Next, from_fn},
    response::Response,
};
use tracing::{Instrument, field};

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Gives each request a span, and counts it. It goes by its route's pattern, since a path holds ids.
pub fn observed(routes: Router) -> Router {
    routes.layer(from_fn(observe))
}

async fn observe(request: Request, next: Next) -> Response {
    let method = METHODS.into_iter().find(|&known| request.method() == known).unwrap_or("other");
    let route = request.extensions().get().map_or("unmatched", MatchedPath::as_str).to_owned();
    let span = tracing::info_span!(
        "request",
        otel.name = format!("{method} {route}"),
        otel.kind = "server",
        otel.status_code = field::Empty,
        http.request.method = method,
        http.route = route,
        http.response.status_code = field::Empty,
    );
    let began = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status(), began.elapsed());

    span.record("http.response.status_code", i64::from(status.as_u16()));
    if status.is_server_error() {
        span.record("otel.status_code", "error");
    }
    tracing::debug!(parent: &span, seconds = took.as_secs_f64(), "answered");
    metrics::histogram!("callmem_http_request_seconds", "method" => method, "route" => route.clone()).record(took);
    let status = status.as_str().to_owned();
    metrics::counter!("callmem_http_requests_total", "method" => method, "route" => route, "status" => status)
        .increment(1);
    response
}
