//! Holds a body to its limits as it arrives.

use std::{
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{body::Body, extract::Request, http::header::CONTENT_LENGTH, middleware::Next, response::Response};
use futures::{StreamExt, stream::try_unfold};
use tokio::time::timeout;

use crate::{Code, Problem};

/// A body that is too long or too slow is reported so, whatever the handler makes of its being cut off.
pub async fn within_limits(
    request: Request,
    next: Next,
    most_bytes: u64,
    patience: Option<Duration>,
) -> Result<Response, Problem> {
    let too_large = move || Code::TooLarge.because(format!("the body can be at most {most_bytes} bytes"));
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if declared > Some(most_bytes) {
        return Err(too_large());
    }
    let (parts, body) = request.into_parts();
    let (fault, patience) = (Arc::new(OnceLock::new()), patience.unwrap_or(Duration::MAX));
    let chunks = try_unfold((body.into_data_stream(), 0, fault.clone()), move |(mut body, length, fault)| async move {
        let problem = match timeout(patience, body.next()).await {
            Ok(None) => return Ok(None),
            Ok(Some(Err(error))) => return Err(io::Error::other(error)),
            Ok(Some(Ok(chunk))) => match length + chunk.len() as u64 {
                length if length > most_bytes => too_large(),
                length => return Ok(Some((chunk, (body, length, fault)))),
            },
            Err(_) => Code::TimedOut.because(format!("no more of the body came for {} seconds", patience.as_secs())),
        };
        Err(io::Error::other(fault.get_or_init(|| problem).clone()))
    });
    let response = next.run(Request::from_parts(parts, Body::from_stream(chunks.fuse()))).await;
    fault.get().cloned().map_or(Ok(response), Err)
}
