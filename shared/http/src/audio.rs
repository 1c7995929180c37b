//! A conversation's kept sound.

use axum::{body::Body, http::Request};
use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Code, Problem, client::segment};

/// The copy that is kept of a recording, with its secrets silenced.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KeptAudio {
    /// Its length, which is the recording's, so that each turn's times hold.
    pub seconds: f64,
    /// The size of the WAV file.
    pub bytes: u64,
}

impl Client {
    /// The kept sound, as a WAV file.
    pub async fn audio(&self, id: &str) -> Result<impl Stream<Item = Result<Bytes, Problem>> + use<>, Problem> {
        let body = self.send(Request::get(format!("/v1/conversations/{}/audio", segment(id))), Body::empty()).await?;
        Ok(body.into_data_stream().map_err(|error| Code::Internal.because(format!("the audio broke off: {error}"))))
    }
}
