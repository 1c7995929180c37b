//! Requests to a server.

use std::time::{Duration, Instant};

use axum::{
    body::{Body, HttpBody},
    http::{
        HeaderMap, HeaderValue, Request, Response, StatusCode,
        header::{AUTHORIZATION, CONTENT_LENGTH, RETRY_AFTER},
    },
};
use callmem_domain::Tenant;
use callmem_outbound::{client_for, root_cause};
use reqwest::Url;

use super::replay::Replay;
use crate::{Code, Problem, TENANT_HEADER};

/// How long one request goes on being sent to a server that puts it off.
const PATIENCE: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Remote {
    http: reqwest::Client,
    /// With no slash at its end.
    base: String,
}

impl Remote {
    pub fn new(url: &Url, key: &str, tenant: Option<&Tenant>) -> Result<Self, Problem> {
        let header = |text: &str| {
            HeaderValue::from_str(text).map_err(|_| Code::BadRequest.because("the key is not printable text"))
        };
        let mut bearer = header(&format!("Bearer {key}"))?;
        bearer.set_sensitive(true);
        let mut headers = HeaderMap::from_iter([(AUTHORIZATION, bearer)]);
        if let Some(tenant) = tenant {
            headers.insert(TENANT_HEADER, header(tenant.as_str())?);
        }
        let base = url.as_str().trim_end_matches('/').to_owned();
        let http = client_for(url).default_headers(headers).build().map_err(|error| unreachable(&base, &error))?;
        Ok(Self { http, base })
    }

    pub async fn send(&self, request: Request<Body>) -> Result<Response<Body>, Problem> {
        let (mut parts, body) = request.into_parts();
        let length = body.size_hint().exact();
        parts.headers.extend(length.map(|length| (CONTENT_LENGTH, length.into())));
        let (replay, deadline) = (Replay::new(body), Instant::now() + PATIENCE);
        // The URL parser would resolve these, and so name another route.
        if parts.uri.path().split('/').any(|segment| ["%2E", "%2E%2E"].contains(&segment)) {
            return Err(Code::BadRequest.because("the ids . and .. cannot be sent to a server"));
        }
        loop {
            let request = self.http.request(parts.method.clone(), format!("{}{}", self.base, parts.uri));
            let body = if length == Some(0) { Vec::new().into() } else { reqwest::Body::wrap_stream(replay.stream()) };
            let response = request.headers(parts.headers.clone()).body(body).send().await;
            let response = response.map_err(|error| match error.is_body() {
                true => Code::BadRequest.because(root_cause(&error)),
                false => unreachable(&self.base, &error),
            })?;
            match put_off_for(&response).filter(|&wait| Instant::now() + wait < deadline && replay.rewind()) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Ok(Response::from(response).map(Body::new)),
            }
        }
    }
}

fn put_off_for(response: &reqwest::Response) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER).and_then(|header| header.to_str().ok()?.parse::<u32>().ok());
    (response.status() == StatusCode::TOO_MANY_REQUESTS)
        .then(|| Duration::from_secs(seconds.unwrap_or(1).max(1).into()))
}

fn unreachable(base: &str, error: &reqwest::Error) -> Problem {
    Code::Unavailable.because(format!("cannot reach {base}: {}", root_cause(error)))
}
