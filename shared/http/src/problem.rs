use std::{fmt::Display, time::Duration};

use axum::{
    Json,
    http::{
        StatusCode,
        header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{AppendHeaders, IntoResponse, Response},
};
use callmem_runtime::Failure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stable name of what went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    BadRequest,
    Unauthorized,
    /// The key lacks the scope, or is limited to one customer.
    Forbidden,
    InvalidInput,
    /// The `Idempotency-Key` was used for another request.
    KeyReused,
    TooLarge,
    Conflict,
    /// A legal hold forbids it.
    Held,
    NotFound,
    /// It was erased, and may not come back.
    Erased,
    MethodNotAllowed,
    RangeNotSatisfiable,
    /// The request stopped arriving.
    TimedOut,
    /// `Retry-After` says how many seconds to wait.
    TooManyRequests,
    Unavailable,
    ModelUnavailable,
    Internal,
}

/// An RFC 9457 problem document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub code: Code,
    pub status: u16,
    pub title: String,
    pub detail: String,
    /// Seconds after which to try again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
}

impl Code {
    pub fn because(self, detail: impl Display) -> Problem {
        let status = self.status();
        let title = status.canonical_reason().unwrap_or_default().into();
        Problem { code: self, status: status.as_u16(), title, detail: detail.to_string(), retry_after: None }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::InvalidInput | Self::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::Conflict | Self::Held => StatusCode::CONFLICT,
            Self::Erased => StatusCode::GONE,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::RangeNotSatisfiable => StatusCode::RANGE_NOT_SATISFIABLE,
            Self::TimedOut => StatusCode::REQUEST_TIMEOUT,
            Self::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::Unavailable | Self::ModelUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl Problem {
    pub fn put_off(cause: &str, wait: Duration) -> Self {
        Self { retry_after: Some(wait.as_secs_f64().ceil().max(1.0) as u64), ..Code::TooManyRequests.because(cause) }
    }

    pub fn no_method() -> Self {
        Code::MethodNotAllowed.because("the route has no such method")
    }

    pub fn being_erased() -> Self {
        Code::Conflict.because("something with the same id is being erased; try again in a moment")
    }

    pub fn no_key() -> Self {
        Code::Unauthorized.because("send a valid key as `Authorization: Bearer KEY`")
    }

    pub fn bad_cursor() -> Self {
        Code::BadRequest.because("the cursor is not one that a listing gave")
    }

    pub fn no_conversation() -> Self {
        Code::NotFound.because("there is no conversation with that id")
    }
}

impl<E: Into<Failure>> From<E> for Problem {
    fn from(error: E) -> Self {
        match error.into() {
            Failure::Outage(reason) => Code::Unavailable.because(reason),
            Failure::NoModel(reason) => Code::ModelUnavailable.because(reason),
            other => Code::Internal.because(other),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let challenge = (self.code == Code::Unauthorized).then(|| (WWW_AUTHENTICATE, "Bearer".to_owned()));
        let wait = self.retry_after.map(|seconds| (RETRY_AFTER, seconds.to_string()));
        (
            self.code.status(),
            AppendHeaders(challenge.into_iter().chain(wait)),
            [(CONTENT_TYPE, crate::media::PROBLEM)],
            Json(self),
        )
            .into_response()
    }
}
