use std::fmt::Display;

use axum::{
    Json,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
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
    BadRange,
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
}

impl Code {
    pub fn because(self, detail: impl Display) -> Problem {
        let status = self.status();
        let title = status.canonical_reason().unwrap_or_default().into();
        Problem { code: self, status: status.as_u16(), title, detail: detail.to_string() }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::BadRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::InvalidInput | Self::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            Self::BadRange => StatusCode::RANGE_NOT_SATISFIABLE,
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
    pub fn being_erased() -> Self {
        Code::Conflict.because("something with the same id is being erased; try again in a moment")
    }

    pub fn no_key() -> Self {
        Code::Unauthorized.because("send a valid key as `Authorization: Bearer KEY`")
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
        (self.code.status(), [(CONTENT_TYPE, crate::media::PROBLEM)], Json(self)).into_response()
    }
}
