//! Sends files to ingest, keeping a little ahead of whoever waits for the results.

mod fate;

use std::{
    iter,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use axum::http::Request;
use callmem_domain::Goal;
use callmem_http::{
    Client, Code, ImportOptions, Problem,
    client::lines,
    imports::{KnownFile, Load},
};
pub use fate::{Fate, Finished, Refusal};
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::mpsc;

use crate::{
    inputs::{
        Body, File, Input, Inputs, Obstacle, Skip,
        content::{AT_ONCE, Content},
    },
    jobs::Line,
};

const LOOKED_UP_AT_ONCE: usize = 100;
/// How long a file goes on being sent to a server that puts it off.
const PATIENCE: Duration = Duration::from_secs(5 * 60);

/// What became of a file, or of one call in it.
pub struct Sent {
    pub file: PathBuf,
    /// Among the inputs.
    pub place: usize,
    pub client: Client,
    pub at: Instant,
    /// Its share of the input's weight.
    pub weight: u64,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Import,
    /// One that answers with finished conversations.
    Job(&'static str),
    /// Files are only weighed.
    Nowhere,
}

pub struct Courier {
    pub client: Client,
    pub goal: Goal,
    pub route: Route,
    pub sender: mpsc::Sender<Sent>,
}

/// The fates of a file's calls, and about how many there will be.
type Fates = (usize, BoxStream<'static, Fate>);

impl Courier {
    pub async fn send_all(self, inputs: Inputs, places: Vec<usize>) -> Result<()> {
        // One file may replace the call of the next, which an earlier answer would not show.
        let batches = places.chunks(if inputs.replaces() { 1 } else { LOOKED_UP_AT_ONCE });
        // Calls are sent in order, so that which of two with one id is taken is not left to chance.
        let at_once = if self.route == Route::Nowhere { AT_ONCE } else { 1 };
        for places in batches {
            let batch = Vec::from_iter(places.iter().map(|&place| (place, inputs.weight(place), inputs.input(place))));
            let known = self.look_up(batch.iter().map(|(.., input)| input.wanted()).collect()).await?;
            let deliver = |((place, weight, input), known)| self.deliver(place, weight, input, known);
            stream::iter(batch).zip(known).map(deliver).buffer_unordered(at_once).try_collect::<()>().await?;
        }
        Ok(())
    }

    /// Goes on for ever. What cannot be found out is taken to be new.
    async fn look_up(&self, files: Vec<Option<ImportOptions>>) -> Result<BoxStream<'static, KnownFile>, Problem> {
        let new = stream::repeat_with(KnownFile::default);
        if self.goal != Goal::Memory || files.iter().flatten().all(|options| options.version.is_none()) {
            return Ok(new.boxed());
        }
        match self.client.look_up_files(files.into_iter().map(Option::unwrap_or_default).collect()).await {
            Ok(known) => Ok(known.map(Result::unwrap_or_default).chain(new).boxed()),
            // No file would fare better.
            Err(problem) if [Code::Unauthorized, Code::Forbidden, Code::Unavailable].contains(&problem.code) => {
                Err(problem)
            }
            Err(_) => Ok(new.boxed()),
        }
    }

    async fn deliver(&self, place: usize, weight: u64, mut input: Input, known: KnownFile) -> Result<()> {
        let client = match self.goal {
            Goal::Memory => self.client.clone(),
            // Where nothing is stored, each file is a tenant of its own, so that two files may use one id.
            Goal::Records | Goal::Transcript => self.client.for_tenant(format!("file-{place}").parse()?),
        };
        let (spares, mut known, mut is_taken) = (std::mem::take(&mut input.spares), Some(known), false);
        let mut left = weight;
        for Input { file, options, .. } in iter::once(input).chain(spares) {
            let mut at = Instant::now();
            let (mut count, mut fates) = match known.take().filter(|known| !known.calls.is_empty()) {
                _ if is_taken => only(Fate::Skipped(Skip::Copy)),
                Some(KnownFile { calls, finished: is_finished }) => (
                    calls.len(),
                    stream::iter(calls).map(move |accepted| Fate::Known { accepted, is_finished }).boxed(),
                ),
                None => self.send(&file, options, &client).await.unwrap_or_else(|refusal| only(Fate::Refused(refusal))),
            };
            while let Some(fate) = fates.next().await {
                is_taken |= !matches!(&fate, Fate::Skipped(_) | Fate::Refused(Refusal { is_unreadable: true, .. }));
                let weight = left / count.max(1) as u64;
                (left, count) = (left - weight, count.saturating_sub(1));
                let sent = Sent { file: file.path.clone(), place, client: client.clone(), at, weight, fate };
                self.sender.send(sent).await.map_err(|_| anyhow::anyhow!("nobody is waiting for the calls"))?;
                at = Instant::now();
            }
        }
        Ok(())
    }

    async fn send(
        &self,
        file: &File,
        options: Result<ImportOptions, String>,
        client: &Client,
    ) -> Result<Fates, Refusal> {
        match &file.obstacle {
            Some(Obstacle::Skip(skip)) => return Ok(only(Fate::Skipped(*skip))),
            Some(Obstacle::Unreadable(cause)) => return Err(Refusal::unreadable(cause)),
            Some(Obstacle::Unsettled) | None => {}
        }
        let (content, body) = file.examine(&options.as_ref().map(ImportOptions::reading).unwrap_or_default()).await?;
        let options = options.map_err(|cause| Refusal::new("could not be filed by the manifest or pattern", cause));
        match content {
            Content::Junk(skip) => Ok(only(Fate::Skipped(skip))),
            Content::Records(all) if all.iter().all(Result::is_ok) => Ok(only(Fate::Skipped(Skip::UnusedRecords))),
            Content::Records(all) => {
                let faults = Vec::from_iter(all.into_iter().filter_map(Result::err).map(Refusal::unreadable));
                Ok((faults.len(), stream::iter(faults).map(Fate::Refused).boxed()))
            }
            Content::Unreadable(cause) => Err(Refusal::unreadable(cause)),
            content if self.route == Route::Nowhere => options.map(drop).and(weigh(file, content, body).await),
            Content::Transcripts(all) => {
                Ok((all.calls + all.faults.len(), self.upload(file, body, &options?, client).await?))
            }
            Content::Recording => Ok((1, self.upload(file, body, &options?, client).await?)),
        }
    }

    async fn upload(
        &self,
        file: &File,
        mut body: Option<Body>,
        options: &ImportOptions,
        client: &Client,
    ) -> Result<BoxStream<'static, Fate>, Refusal> {
        let began = Instant::now();
        loop {
            let body = match body.take() {
                Some(body) => body,
                None => file.open().await?,
            };
            let taken = match self.route {
                Route::Job(path) => client.upload(Request::post(path), options, body).await.map(|answer| {
                    lines(answer).map(|line| line.and_then(Line::into_result).map(Fate::Finished)).boxed()
                }),
                _ => client.import(options, body).await.map(|calls| calls.map_ok(Fate::Accepted).boxed()),
            };
            match taken {
                // The client keeps only the start of a body to send again.
                Err(Problem { retry_after: Some(seconds), .. })
                    if file.version.is_some() && began.elapsed() < PATIENCE =>
                {
                    tokio::time::sleep(Duration::from_secs(seconds).min(PATIENCE)).await;
                }
                taken => return Ok(taken?.map(|fate| fate.unwrap_or_else(|it| Fate::Refused(it.into()))).boxed()),
            }
        }
    }
}

async fn weigh(file: &File, content: Content, body: Option<Body>) -> Result<Fates, Refusal> {
    match content {
        Content::Transcripts(all) => {
            let load = Load { calls: all.calls as u64, words: all.words as u64, audio_seconds: 0 };
            let faults = all.faults.into_iter().map(|cause| Fate::Refused(Refusal::unreadable(cause)));
            Ok((1, stream::iter(iter::once(Fate::Weighed(load)).chain(faults)).boxed()))
        }
        _ => {
            let seconds = file.seconds(body).await.map_err(Refusal::unreadable)?;
            Ok(only(Fate::Weighed(Load { calls: 1, words: 0, audio_seconds: seconds.round() as u64 })))
        }
    }
}

fn only(fate: Fate) -> Fates {
    (1, stream::iter([fate]).boxed())
}
