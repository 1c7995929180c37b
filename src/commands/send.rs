//! Sends files to ingest, keeping a little ahead of whoever waits for the results.

use std::{
    path::{Path, PathBuf},
    pin::pin,
    time::Instant,
};

use anyhow::Result;
use callmem_http::{Accepted, Client, ImportOptions};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use tokio::{
    fs::File,
    io::{AsyncRead, stdin},
    sync::mpsc,
};
use tokio_util::io::ReaderStream;

use crate::inputs::Input;

const READ_BYTES: usize = 256 << 10;

/// A conversation that was accepted, or a file or a line of one that was not.
pub struct Sent {
    pub file: PathBuf,
    pub client: Client,
    pub at: Instant,
    pub result: Result<Accepted>,
}

/// Stops early if nobody is left to receive.
pub async fn send_all(inputs: Vec<(Input, Client)>, replace: bool, sender: mpsc::Sender<Sent>) {
    for (input, client) in inputs {
        let (file, mut at) = (input.path.clone(), Instant::now());
        let mut results = pin!(stream::once(send(input, &client, replace)).try_flatten());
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
    replace: bool,
) -> Result<impl Stream<Item = Result<Accepted>> + use<>> {
    let details = details.map_err(anyhow::Error::msg)?;
    let (reader, source): (Box<dyn AsyncRead + Send + Unpin>, _) = if path == Path::new("-") {
        (Box::new(stdin()), None)
    } else {
        (Box::new(File::open(&path).await?), path.file_name().map(|name| name.display().to_string()))
    };
    let origin = source.as_ref().and(std::path::absolute(&path).ok()).map(|path| path.display().to_string());
    let options = ImportOptions { details, replace, source, origin };
    Ok(client.import(&options, ReaderStream::with_capacity(reader, READ_BYTES)).await?.err_into())
}
