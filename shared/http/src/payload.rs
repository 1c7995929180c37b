use axum::{
    body::to_bytes,
    extract::{FromRequest, Request},
};
use serde::de::DeserializeOwned;

use crate::{Code, Limits, Problem};

/// A JSON body. One that will not do is refused with a problem document, which does not quote it.
pub struct Payload<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Payload<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let Limits { nesting: deepest, .. } = request.extensions().get().copied().unwrap_or_default();
        // The guard has already bounded it.
        let bytes = to_bytes(request.into_body(), usize::MAX).await;
        let bytes = bytes.map_err(|_| Code::BadRequest.because("the body could not be read to its end"))?;
        if nesting(&bytes) > deepest {
            return Err(Code::TooLarge.because(format!("the body can be nested at most {deepest} deep")));
        }
        serde_json::from_slice(&bytes).map(Self).map_err(malformed)
    }
}

fn malformed(error: serde_json::Error) -> Problem {
    // Other messages quote a value, which may be a secret.
    let fault = match error.to_string() {
        cause if cause.starts_with("missing field") => return Code::BadRequest.because(format!("the body: {cause}")),
        _ if error.is_data() => "has an unknown or ill-typed field",
        _ => "is not JSON",
    };
    Code::BadRequest.because(format!("the body {fault}, at line {} column {}", error.line(), error.column()))
}

fn nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut is_quoted) = (0usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, is_quoted) {
            (b'"', _) => is_quoted = !is_quoted,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
