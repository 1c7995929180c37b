use axum::{
    body::to_bytes,
    extract::{FromRequest, Request},
};
use serde::de::DeserializeOwned;

use crate::{Code, Problem};

const MAX_BYTES: usize = 256 << 10;

/// A small JSON body. One that will not do is refused with a problem document, which does not quote it.
pub struct Payload<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Payload<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let too_large = |_| Code::TooLarge.because(format!("the body must arrive whole, in at most {MAX_BYTES} bytes"));
        let bytes = to_bytes(request.into_body(), MAX_BYTES).await.map_err(too_large)?;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| {
            let fault = if error.is_data() { "has a missing, unknown or ill-typed field" } else { "is not JSON" };
            Code::BadRequest.because(format!("the body {fault}, at line {} column {}", error.line(), error.column()))
        })
    }
}
