//! `ingest`, `extract` and `transcribe`: send files in, and print their calls in the same order as they are done.

use std::{collections::HashSet, fmt::Display, path::Path, time::Instant};

use anyhow::Result;
use callmem_domain::Goal;
use callmem_http::{Accepted, Client};
use callmem_runtime::Failure;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::{
    Outcome,
    names::StableNames,
    send::{Sent, send_all},
    working::with_workers,
};
use crate::{
    app::App,
    args::Calls,
    inputs,
    output::{Heard, Output},
};

/// How many conversations may be sent ahead of the one to be printed next.
const AHEAD: usize = 32;

pub struct Job<'a> {
    pub app: &'a App,
    pub output: &'a Output,
    pub replace: bool,
    pub names: StableNames,
}

impl Job<'_> {
    pub async fn run(mut self, calls: Calls) -> Result<Outcome> {
        let inputs = inputs::gather(calls, self.output)?.into_iter().enumerate();
        let inputs = inputs.map(|(number, input)| Ok((input, self.client_for(number)?))).collect::<Result<_>>()?;
        self.load_models().await?;
        let (app, output) = (self.app, self.output);
        let job = async {
            let (sender, receiver) = mpsc::channel(AHEAD);
            // A task of its own, or a slow reader of our output would stall it in the middle of a transaction.
            let mut sending = AbortOnDropHandle::new(tokio::spawn(send_all(inputs, self.replace, sender)));
            tokio::select! {
                biased;
                Err(bug) = &mut sending => Err(Failure::from(bug).into()),
                outcome = self.print_all(receiver) => outcome,
            }
        };
        with_workers(app, output, job).await
    }

    /// Where nothing is stored, each file is a tenant of its own, so that two files may use one id.
    fn client_for(&self, file: usize) -> Result<Client> {
        Ok(match self.app.goal {
            Goal::Memory => self.app.client.clone(),
            Goal::Records | Goal::Transcript => self.app.client.for_tenant(format!("file-{file}").parse()?),
        })
    }

    /// Loads the models that every call needs, so that a missing one is one error and not one a call.
    async fn load_models(&self) -> Result<()> {
        let models = &self.app.models;
        match self.app.goal {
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
                Ok(accepted) => {
                    if !ids.insert(accepted.id.clone()) && self.replace && !accepted.unchanged {
                        self.output.note(format_args!(
                            "{}: {} replaces a call from earlier in this run",
                            file.display(),
                            accepted.id
                        ));
                    }
                    self.print_when_settled(&client, &file, &accepted, at).await?
                }
                Err(refusal) => self.fail(&file, refusal),
            };
            outcome = outcome.max(of_call);
        }
        if self.app.goal == Goal::Memory {
            // No process may be left to do the sleep-time work.
            for id in &ids {
                self.app.client.summarized(id).await?;
            }
        }
        Ok(outcome)
    }

    fn fail(&self, file: &Path, cause: impl Display) -> Outcome {
        self.output.error(format_args!("{}: {cause}", file.display()));
        Outcome::Failed
    }

    async fn print_when_settled(
        &mut self,
        client: &Client,
        file: &Path,
        accepted: &Accepted,
        sent_at: Instant,
    ) -> Result<Outcome> {
        self.output.working_on(Some(file));
        let settled = match self.app.goal {
            Goal::Records => client.summarized(&accepted.id).await,
            Goal::Transcript | Goal::Memory => client.settled(&accepted.id).await,
        };
        self.output.working_on(None);
        let mut conversation = settled?;
        if let Some(cause) = conversation.heading.error.clone() {
            self.output.print(&conversation)?;
            return Ok(self.fail(file, format_args!("{} failed: {cause}", accepted.id)));
        }

        let mut outcome = Outcome::Done;
        if self.app.goal == Goal::Transcript {
            let mut heard =
                Heard { heading: conversation.heading, turns: client.raw_transcript(&accepted.id).await?.turns };
            self.names.apply(accepted, &mut heard.heading.header, &heard.turns)?;
            self.output.print(&heard)?;
        } else {
            if self.app.goal == Goal::Records {
                self.names.apply(accepted, &mut conversation.heading.header, &conversation.turns)?;
            }
            self.output.print(&conversation)?;
            outcome = Outcome::of(&conversation, self.output);
        }
        let seconds = sent_at.elapsed().as_secs_f64();
        self.output.remark(match self.app.goal {
            _ if accepted.unchanged => "  Already there, so nothing changed.\n".into(),
            Goal::Memory => format!("  Searchable after {seconds:.2} s.\n"),
            Goal::Records | Goal::Transcript => format!("  Done after {seconds:.2} s; nothing was stored.\n"),
        })?;
        Ok(outcome)
    }
}
