//! Sends files to ingest, keeping a little ahead of whoever waits for the results.

use std::{
    path::{Path, PathBuf},
    pin::pin,
    time::Instant,
};

use anyhow::Result;
use axum::http::Request;
use callmem_domain::{Goal, ReadOptions, Turn};
use callmem_http::{Accepted, Client, Conversation, ImportOptions, Problem, client::lines};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::{
    fs::File,
    io::{AsyncRead, stdin},
    sync::mpsc,
};
use tokio_util::io::ReaderStream;

use crate::{inputs::Input, jobs::Line};

const READ_BYTES: usize = 256 << 10;

/// A conversation that was accepted, or a file or a line of one that was not.
pub struct Sent {
    pub file: PathBuf,
    pub client: Client,
    pub at: Instant,
    pub result: Result<Taken>,
}

pub enum Taken {
    Accepted(Accepted),
    Finished(Box<Finished>),
}

/// A conversation whose work is done, or has failed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Finished {
    pub accepted: Accepted,
    pub conversation: Conversation,
    /// For a transcription, the turns as they were heard or read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmasked: Option<Vec<Turn>>,
}

#[derive(Clone, Copy)]
pub enum Route {
    Import {
        replace: bool,
    },
    /// One that answers with finished conversations.
    Job(&'static str),
}

impl Finished {
    pub async fn wait(client: &Client, goal: Goal, accepted: Accepted) -> Result<Self, Problem> {
        let conversation = match goal {
            Goal::Records => client.summarized(&accepted.id).await?,
            Goal::Transcript | Goal::Memory => client.settled(&accepted.id).await?,
        };
        let is_heard = goal == Goal::Transcript && conversation.heading.error.is_none();
        let unmasked = if is_heard { Some(client.raw_transcript(&accepted.id).await?.turns) } else { None };
        Ok(Self { accepted, conversation, unmasked })
    }
}

/// Stops early if nobody is left to receive.
pub async fn send_all(inputs: Vec<(Input, Client)>, route: Route, reading: ReadOptions, sender: mpsc::Sender<Sent>) {
    for (input, client) in inputs {
        let (file, mut at) = (input.path.clone(), Instant::now());
        let mut results = pin!(stream::once(send(input, &client, route, reading.clone())).try_flatten());
        while let Some(result) = results.next().await {
            if sender.send(Sent { file: file.clone(), client: client.clone(), at, result }).await.is_err() {
                return;
            }
            at = Instant::now();
        }
    }
}

async fn send(
    Input { path, details }: Input,
    client: &Client,
    route: Route,
    ReadOptions { timezone, date_order }: ReadOptions,
) -> Result<impl Stream<Item = Result<Taken>> + use<>> {
    let details = details.map_err(anyhow::Error::msg)?;
    let (reader, source): (Box<dyn AsyncRead + Send + Unpin>, _) = if path == Path::new("-") {
        (Box::new(stdin()), None)
    } else {
        (Box::new(File::open(&path).await?), path.file_name().map(|name| name.display().to_string()))
    };
    let origin = source.as_ref().and(std::path::absolute(&path).ok()).map(|path| path.display().to_string());
    let replace = matches!(route, Route::Import { replace: true });
    let options = ImportOptions { details, replace, source, origin, timezone, date_order };
    let file = ReaderStream::with_capacity(reader, READ_BYTES);
    let taken = match route {
        Route::Import { .. } => client.import(&options, file).await?.map_ok(Taken::Accepted).left_stream(),
        Route::Job(path) => {
            let answer = lines(client.upload(Request::post(path), &options, file).await?);
            answer.map(|line| line.and_then(Line::into_result).map(Taken::Finished)).right_stream()
        }
    };
    Ok(taken.err_into())
}
