//! The workers that a job needs beside it.

use anyhow::Result;
use callmem_domain::Goal;

use super::{Job, Mode};
use crate::{
    app::{App, Role},
    commands::working::{Interrupted, beside, interruption},
    output::Output,
    venue::Venue,
};

pub struct Crew<'a> {
    /// With none, the process still makes itself known, so that no other takes its uploads for abandoned.
    roles: Option<&'static [Role]>,
    venue: &'a Venue,
    output: &'a Output,
}

impl<'a> Job<'a> {
    /// Loads the models that every call needs, so that a missing one is one error and not one a call.
    pub async fn crew(&self) -> Result<Crew<'a>> {
        let roles = match (&self.venue.app, self.mode) {
            (None, _) | (_, Mode::Rehearse) => None,
            (Some(_), Mode::Queue) => Some(&[][..]),
            (Some(App { models, .. }), Mode::Finish) => {
                match self.venue.goal {
                    Goal::Transcript => drop(models.engine.get().await?),
                    Goal::Records => drop(models.pack.get().await?),
                    Goal::Memory => drop(tokio::try_join!(models.pack.get(), models.embedder.get())?),
                }
                Some(Role::ALL)
            }
        };
        Ok(Crew { roles, venue: self.venue, output: self.output })
    }
}

impl Crew<'_> {
    pub async fn beside<T>(self, job: impl Future<Output = Result<T>>) -> Result<T> {
        if let Some(roles) = self.roles {
            return beside(roles, self.venue, self.output, job).await;
        }
        let ended = tokio::select! {
            biased;
            () = interruption() => Err(Interrupted.into()),
            ended = job => ended,
        };
        self.output.working_on(None);
        ended
    }
}
