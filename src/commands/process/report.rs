//! Waits for each call that was sent, prints it, and counts it.

use std::{path::Path, time::Instant};

use anyhow::Result;
use callmem_domain::Goal;
use callmem_http::{Accepted, Code};

use super::{Job, Mode, Round};
use crate::{
    commands::{
        Outcome,
        send::{Fate, Finished, Refusal, Sent},
    },
    inputs::Skip,
    output::{Heard, InBrief, Verdict},
};

impl Job<'_> {
    pub(super) async fn report(&mut self, sent: Sent, replace: bool, round: &mut Round) -> Result<()> {
        let Sent { file, place, client, at, fate, .. } = sent;
        let (accepted, is_finished) = match fate {
            Fate::Accepted(accepted) => (accepted, false),
            Fate::Known { accepted, is_finished } => (accepted, is_finished),
            Fate::Finished(finished) => return self.print(&file, *finished, at),
            Fate::Weighed(load) => {
                self.load += load;
                self.tally.add(Verdict::ToIngest, load.calls, &file);
                return Ok(());
            }
            Fate::Skipped(skip) => {
                if skip == Skip::NoRow {
                    self.output.note(format_args!("{} waits for its row in the manifest", file.display()));
                }
                self.tally.add(Verdict::Skipped(skip), 1, &file);
                return Ok(());
            }
            Fate::Refused(refusal) => {
                round.put_off.extend(refusal.may_pass.then_some(place));
                self.refuse(&file, refusal);
                return Ok(());
            }
        };

        if !is_finished && !round.ids.insert(accepted.id.clone()) && replace && !accepted.unchanged {
            self.output.note(format_args!(
                "{}: {} replaces a call from earlier in this run",
                file.display(),
                accepted.id
            ));
        }
        let is_wanted = self.output.is_json() || !(self.is_brief && is_finished);
        match self.mode {
            Mode::Finish if is_wanted => {
                let id = accepted.id.clone();
                return match Finished::wait(&client, self.venue.goal, accepted).await {
                    Err(gone) if gone.code == Code::NotFound => {
                        self.refuse(&file, Code::Erased.because(format!("{id} was erased before it was done")).into());
                        Ok(())
                    }
                    finished => self.print(&file, finished?, at),
                };
            }
            Mode::Queue if is_wanted => self.output.print(&accepted)?,
            _ => {}
        }
        self.note_if_undated(&file, &accepted);
        self.has_queued |= self.mode == Mode::Queue && !is_finished;
        self.tally.add(verdict(&accepted, Verdict::Queued), 1, &file);
        Ok(())
    }

    fn note_if_undated(&self, file: &Path, accepted: &Accepted) {
        if let Some(cause) = &accepted.undated {
            self.output.note(format_args!("{}: the call is undated: {cause}", file.display()));
        }
    }

    fn refuse(&mut self, file: &Path, Refusal { reason, cause, .. }: Refusal) {
        self.output.error(format_args!("{}: {cause}", file.display()));
        self.tally.add(Verdict::Refused(reason), 1, file);
        self.outcome = Outcome::Failed;
    }

    fn print(&mut self, file: &Path, finished: Finished, sent_at: Instant) -> Result<()> {
        let Finished { accepted, mut conversation, unmasked } = finished;
        self.note_if_undated(file, &accepted);
        if let Some(cause) = conversation.heading.error.clone() {
            self.output.print(&conversation)?;
            let cause = format!("{} failed: {cause}", accepted.id);
            self.refuse(file, Refusal::new("failed while being read; see `callmem retry`", cause));
            return Ok(());
        }

        let is_brief = self.is_brief && !self.output.is_json();
        if let Some(turns) = unmasked {
            let mut heard = Heard { heading: conversation.heading, turns };
            self.names.apply(&accepted, &mut heard.heading.header, &heard.turns)?;
            self.output.print(&heard)?;
            conversation.heading = heard.heading;
        } else {
            if self.venue.goal == Goal::Records {
                self.names.apply(&accepted, &mut conversation.heading.header, &conversation.turns)?;
            }
            if is_brief {
                self.output.print(&InBrief(&conversation))?;
            } else {
                self.output.print(&conversation)?;
            }
        }
        let outcome = Outcome::of(&conversation, self.output);
        self.outcome = self.outcome.max(outcome);
        let done = match self.venue.goal {
            Goal::Memory if outcome == Outcome::Gaps => Verdict::Partial,
            Goal::Memory => Verdict::Ingested,
            Goal::Records | Goal::Transcript => Verdict::Read,
        };
        self.tally.add(verdict(&accepted, done), 1, file);

        let seconds = sent_at.elapsed().as_secs_f64();
        Ok(self.output.remark(match self.venue.goal {
            _ if is_brief => return Ok(()),
            _ if accepted.outranked => "  Already there, from another file of the same call.\n".into(),
            _ if accepted.unchanged => "  Already there, so nothing changed.\n".into(),
            Goal::Memory => format!("  Searchable after {seconds:.2} s.\n"),
            Goal::Records | Goal::Transcript => format!("  Done after {seconds:.2} s; nothing was stored.\n"),
        })?)
    }
}

fn verdict(accepted: &Accepted, if_new: Verdict) -> Verdict {
    match accepted {
        Accepted { outranked: true, .. } => Verdict::Outranked,
        // What an earlier run left queued is this one's work.
        Accepted { unchanged: true, status, .. } if status.is_settled() || if_new == Verdict::Queued => Verdict::Known,
        _ => if_new,
    }
}
