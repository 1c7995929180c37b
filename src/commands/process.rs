//! `ingest`, `extract` and `transcribe`: send files in, and print their calls in the same order as they are done.

mod crew;
mod report;

use std::collections::HashSet;

use anyhow::{Result, bail};
use callmem_domain::Goal;
use callmem_http::{ImportOptions, imports::Load};
use callmem_runtime::Failure;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    Outcome,
    names::StableNames,
    send::{Courier, Route},
};
use crate::{
    args::Calls,
    inputs::{Inputs, Manner, Sources},
    output::{Meter, Output, Tally},
    venue::Venue,
};

/// How many conversations may be sent ahead of the one to be printed next.
const AHEAD: usize = 32;
/// Of more files than this, people get a line a call.
const PRINTED_WHOLE: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Finish,
    Queue,
    Rehearse,
}

pub struct Job<'a> {
    venue: &'a Venue,
    pub output: &'a Output,
    mode: Mode,
    names: StableNames,
    tally: Tally,
    outcome: Outcome,
    /// What a rehearsal would have sent.
    pub load: Load,
    pub has_queued: bool,
    pub is_brief: bool,
    /// Whether there was more than one file to account for.
    has_many: bool,
}

/// What is left to do after some files were sent.
#[derive(Default)]
pub struct Round {
    /// The conversations that may have background work.
    ids: HashSet<String>,
    /// The places of the files that may well be taken if they are sent again.
    pub put_off: HashSet<usize>,
}

/// `extract` and `transcribe`.
pub async fn run(calls: Calls, venue: &Venue, output: &Output) -> Result<Outcome> {
    let mut job = Job::new(venue, output, Mode::Finish);
    let ended = job.once(Sources::new(calls, ImportOptions::default(), Manner::Apart, None)?).await;
    job.close(ended)
}

impl<'a> Job<'a> {
    pub fn new(venue: &'a Venue, output: &'a Output, mode: Mode) -> Self {
        let (names, tally, load) = Default::default();
        let outcome = Outcome::Done;
        Self { venue, output, mode, names, tally, outcome, load, has_queued: false, is_brief: false, has_many: false }
    }

    /// Sends what is there now.
    pub async fn once(&mut self, mut sources: Sources) -> Result<()> {
        self.output.working_on(Some("looking for calls".as_ref()));
        let inputs = async {
            let files = sources.list().await?;
            sources.describe(files, self.output).await
        };
        let inputs = inputs.await;
        self.output.working_on(None);
        let inputs = inputs?;
        self.is_brief = self.venue.goal == Goal::Memory && inputs.files.len() > PRINTED_WHOLE;

        let crew = self.crew().await?;
        crew.beside(async {
            let all = inputs.leaders().collect();
            let Round { ids, .. } = self.send(inputs, all).await?;
            // No process may be left to do the background work.
            for id in ids.iter().filter(|_| self.venue.goal == Goal::Memory && self.mode == Mode::Finish) {
                self.venue.client.outwait(id).await?;
            }
            Ok(())
        })
        .await?;
        if self.tally.has_no_calls() {
            bail!("none of the files is a recording or a transcript");
        }
        Ok(())
    }

    /// Sends the inputs that are in these places.
    pub async fn send(&mut self, inputs: Inputs, places: Vec<usize>) -> Result<Round> {
        self.has_many |= inputs.files.len() > 1 || self.is_brief;
        let (sender, mut receiver) = mpsc::channel(AHEAD);
        let (mut meter, replace) = (Meter::new(places.iter().map(|&at| inputs.weight(at))), inputs.replaces());
        let courier = Courier { client: self.venue.client.clone(), goal: self.venue.goal, route: self.route(), sender };
        // A task of its own, or a slow reader of our output would stall it in the middle of a transaction.
        let sending = AbortOnDropHandle::new(tokio::spawn(courier.send_all(inputs, places)));
        let mut round = Round::default();
        while let Some(sent) = receiver.recv().await {
            let (weight, is_work) = (sent.weight, sent.fate.is_work());
            meter.show(&sent.file, self.output);
            self.report(sent, replace, &mut round).await?;
            meter.advance(weight, is_work);
        }
        self.output.working_on(None);
        sending.await.map_err(Failure::from)??;
        Ok(round)
    }

    /// Accounts for the files, however the job ended.
    pub fn close(self, ended: Result<()>) -> Result<Outcome> {
        let is_ingest = self.venue.goal == Goal::Memory;
        if self.tally.has_skipped_files() || is_ingest && (self.has_many || self.tally.total() > 1) {
            self.output.table(&self.tally);
        }
        ended.map(|()| self.outcome)
    }

    fn route(&self) -> Route {
        match (&self.venue.app, self.venue.goal) {
            _ if self.mode == Mode::Rehearse => Route::Nowhere,
            (None, Goal::Records) => Route::Job("/v1/extractions"),
            (None, Goal::Transcript) => Route::Job("/v1/transcriptions"),
            _ => Route::Import,
        }
    }
}
