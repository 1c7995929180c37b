use std::fmt::Display;

use axum::{
    Json,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use callmem_runtime::Failure;
use serde::{Deserialize, Serialize};

/// The stable name of what went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    BadRequest,
    Unauthorized,
    InvalidInput,
    TooLarge,
    Conflict,
    NotFound,
    Unavailable,
    ModelUnavailable,
    Internal,
}

/// An RFC 9457 problem document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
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
            Self::InvalidInput => StatusCode::UNPROCESSABLE_ENTITY,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Conflict => StatusCode::CONFLICT,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::Unavailable | Self::ModelUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl Problem {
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
        (self.code.status(), [(CONTENT_TYPE, "application/problem+json")], Json(self)).into_response()
    }
}
