//! `ingest`, `extract` and `transcribe`: send files in, and print their calls in the same order as they are done.

use std::{collections::HashSet, fmt::Display, path::Path, time::Instant};

use anyhow::Result;
use callmem_domain::Goal;
use callmem_http::{Client, Code};
use callmem_runtime::Failure;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    Outcome,
    names::StableNames,
    send::{Finished, Route, Sent, Taken, send_all},
    working::with_workers,
};
use crate::{
    app::App,
    args::Calls,
    inputs,
    output::{Heard, Output},
    venue::Venue,
};

/// How many conversations may be sent ahead of the one to be printed next.
const AHEAD: usize = 32;

pub struct Job<'a> {
    pub venue: &'a Venue,
    pub output: &'a Output,
    pub replace: bool,
    pub names: StableNames,
}

impl Job<'_> {
    pub async fn run(mut self, calls: Calls) -> Result<Outcome> {
        let reading = calls.times.reading();
        let inputs = inputs::gather(calls, self.output)?.into_iter().enumerate();
        let inputs = inputs.map(|(number, input)| Ok((input, self.client_for(number)?))).collect::<Result<_>>()?;
        self.load_models().await?;
        let (venue, output) = (self.venue, self.output);
        let job = async {
            let (sender, receiver) = mpsc::channel(AHEAD);
            // A task of its own, or a slow reader of our output would stall it in the middle of a transaction.
            let mut sending = AbortOnDropHandle::new(tokio::spawn(send_all(inputs, self.route(), reading, sender)));
            tokio::select! {
                biased;
                Err(bug) = &mut sending => Err(Failure::from(bug).into()),
                outcome = self.print_all(receiver) => outcome,
            }
        };
        with_workers(venue, output, job).await
    }

    fn route(&self) -> Route {
        match (&self.venue.app, self.venue.goal) {
            (None, Goal::Records) => Route::Job("/v1/extractions"),
            (None, Goal::Transcript) => Route::Job("/v1/transcriptions"),
            _ => Route::Import { replace: self.replace },
        }
    }

    /// Where nothing is stored, each file is a tenant of its own, so that two files may use one id.
    fn client_for(&self, file: usize) -> Result<Client> {
        Ok(match self.venue.goal {
            Goal::Memory => self.venue.client.clone(),
            Goal::Records | Goal::Transcript => self.venue.client.for_tenant(format!("file-{file}").parse()?),
        })
    }

    /// Loads the models that every call needs, so that a missing one is one error and not one a call.
    async fn load_models(&self) -> Result<()> {
        let Some(App { models, .. }) = &self.venue.app else { return Ok(()) };
        match self.venue.goal {
            Goal::Transcript => drop(models.engine.get().await?),
            Goal::Records => drop(models.pack.get().await?),
            Goal::Memory => drop(tokio::try_join!(models.pack.get(), models.embedder.get())?),
        }
        Ok(())
    }

    async fn print_all(&mut self, mut receiver: mpsc::Receiver<Sent>) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        let mut ids = HashSet::new();
        while let Some(Sent { file, client, at, result }) = receiver.recv().await {
            let of_call = match result {
                Ok(Taken::Finished(finished)) => self.print(&file, *finished, at)?,
                Ok(Taken::Accepted(accepted)) => {
                    if !ids.insert(accepted.id.clone()) && self.replace && !accepted.unchanged {
                        self.output.note(format_args!(
                            "{}: {} replaces a call from earlier in this run",
                            file.display(),
                            accepted.id
                        ));
                    }
                    self.output.working_on(Some(&file));
                    let id = accepted.id.clone();
                    let finished = Finished::wait(&client, self.venue.goal, accepted).await;
                    self.output.working_on(None);
                    match finished {
                        Err(gone) if gone.code == Code::NotFound => {
                            self.fail(&file, format_args!("{id} was erased before it was done"))
                        }
                        finished => self.print(&file, finished?, at)?,
                    }
                }
                Err(refusal) => self.fail(&file, refusal),
            };
            outcome = outcome.max(of_call);
        }
        if self.venue.goal == Goal::Memory {
            // No process may be left to do the sleep-time work.
            for id in &ids {
                self.venue.client.outwait(id).await?;
            }
        }
        Ok(outcome)
    }

    fn fail(&self, file: &Path, cause: impl Display) -> Outcome {
        self.output.error(format_args!("{}: {cause}", file.display()));
        Outcome::Failed
    }

    fn print(&mut self, file: &Path, finished: Finished, sent_at: Instant) -> Result<Outcome> {
        let Finished { accepted, mut conversation, unmasked } = finished;
        if let Some(cause) = conversation.heading.error.clone() {
            self.output.print(&conversation)?;
            return Ok(self.fail(file, format_args!("{} failed: {cause}", accepted.id)));
        }

        if let Some(cause) = &accepted.undated {
            self.output.note(format_args!("{}: the call is undated: {cause}", file.display()));
        }
        let mut outcome = Outcome::Done;
        if let Some(turns) = unmasked {
            let mut heard = Heard { heading: conversation.heading, turns };
            self.names.apply(&accepted, &mut heard.heading.header, &heard.turns)?;
            self.output.print(&heard)?;
        } else {
            if self.venue.goal == Goal::Records {
                self.names.apply(&accepted, &mut conversation.heading.header, &conversation.turns)?;
            }
            self.output.print(&conversation)?;
            outcome = Outcome::of(&conversation, self.output);
        }
        let seconds = sent_at.elapsed().as_secs_f64();
        self.output.remark(match self.venue.goal {
            _ if accepted.unchanged => "  Already there, so nothing changed.\n".into(),
            Goal::Memory => format!("  Searchable after {seconds:.2} s.\n"),
            Goal::Records | Goal::Transcript => format!("  Done after {seconds:.2} s; nothing was stored.\n"),
        })?;
        Ok(outcome)
    }
}
