//! What a customer's calls come to: a month, a year, or the story so far.

mod activity;
mod changes;
mod prose;

use std::{cmp::Reverse, collections::BTreeSet};

use callmem_domain::{CallTime, Citation};
use callmem_memory::{Commitment, CommitmentStatus, Fact};
use serde::Serialize;

use self::changes::changes;
pub use self::{activity::Activity, prose::Prose};
use crate::{
    Digest, Period, Sentence,
    brief::Rank,
    wording::{capitalised, count, day, on, party, quoted, subject},
};

/// The narrative tells of the latest years in which there were calls.
pub const NARRATED_YEARS: usize = 3;
const CHANGES: usize = 4;
const UNKEPT_PROMISES: usize = 8;
const KEPT_PROMISES: usize = 2;

/// A summary as it reads without an LLM, and all that an LLM is given to write it better. Two that are equal may
/// share one piece of prose, and no others may. Nothing in it depends on when it is read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Draft {
    notes: Vec<Note>,
    calls: u64,
    /// So many notes, from the first, are for an LLM alone: as they stand they would repeat the brief.
    unsaid: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Note {
    sentence: Sentence,
    /// The words of a promise that is still open, which prose may not leave out.
    owed: Option<String>,
}

impl Draft {
    /// `facts` include those that were superseded. They and the `commitments` may be of any time.
    pub fn of_period(activity: &Activity, facts: &[Fact], commitments: &[Commitment]) -> Self {
        let mut draft = Self { calls: activity.calls(), ..Self::default() };
        let Some((overview, cited)) = activity.overview() else { return draft };
        draft.say(overview, cited);
        activity.typical().into_iter().for_each(|call| draft.tell_of(call));
        let changes: Vec<_> = changes(facts).filter(|change| activity.period.holds(Some(change.at))).collect();
        for change in &changes[changes.len().saturating_sub(CHANGES)..] {
            draft.say(change.with_values(), change.evidence());
        }
        draft.tell_of_promises(activity.period, commitments);
        draft
    }

    /// The brief's narrative, from its years, oldest first. It leaves current facts and commitments to the brief.
    pub fn of_years(years: &[Activity], facts: &[Fact]) -> Self {
        let mut draft = Self { calls: years.iter().map(Activity::calls).sum(), ..Self::default() };
        // The brief lists a lone call, and there is no more to say.
        if draft.calls < 2 {
            return draft;
        }
        for (year, (overview, cited)) in years.iter().filter_map(|year| Some((year.period, year.overview()?))) {
            draft.say(format!("{}: {overview}", year.title()), cited);
        }
        if draft.calls <= Rank::Call.most() as u64 {
            draft.unsaid = draft.notes.len();
        }
        if let Some(call) = years.iter().rev().flat_map(Activity::sample).find(|call| call.complaint.is_some()) {
            // Otherwise the brief may quote it already, as the call's reason.
            let apart = call.reason.iter().zip(&call.complaint).all(|(reason, it)| !reason.span.overlaps(it.span));
            apart.then(|| draft.quote_complaint(call));
        }
        // Newest first, since a full brief leaves out the end.
        for change in changes(facts).rev().take(CHANGES) {
            draft.say(change.without_values(), change.evidence());
        }
        draft
    }

    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn sentences(&self) -> Vec<Sentence> {
        self.notes[self.unsaid..].iter().map(|note| note.sentence.clone()).collect()
    }

    /// The ids of the conversations that it draws on.
    pub fn sources(&self) -> BTreeSet<&str> {
        let citations = self.notes.iter().flat_map(|note| &note.sentence.citations);
        citations.map(|citation| citation.conversation.as_str()).collect()
    }

    fn say(&mut self, text: String, cited: impl IntoIterator<Item = Citation>) -> &mut Note {
        self.notes.push_mut(Note { sentence: Sentence::extractive(capitalised(&text), cited), owed: None })
    }

    fn tell_of(&mut self, call: &Digest) {
        let when = on(call.started_at);
        if let Some(reason) = &call.reason {
            let about = call.topics().next().map_or("said".into(), |topic| format!("asked about {}", subject(topic)));
            self.say(format!("{when} the customer {about}: {}", quoted(&reason.text)), [call.cite(reason.span)]);
        }
        self.quote_complaint(call);
        if let Some((outcome, ending)) = call.outcome.as_ref().zip(call.ending()) {
            let text = format!("{when} the matter was {}: {}", ending.label(), quoted(&outcome.text));
            self.say(text, [call.cite(outcome.span)]);
        }
    }

    fn quote_complaint(&mut self, call: &Digest) {
        let Some(complaint) = &call.complaint else { return };
        let words = quoted(&complaint.text);
        if !self.notes.iter().any(|note| note.sentence.text.ends_with(&words)) {
            self.say(format!("{} the customer complained: {words}", on(call.started_at)), [call.cite(complaint.span)]);
        }
    }

    fn tell_of_promises(&mut self, period: Period, commitments: &[Commitment]) {
        let mut made: Vec<_> = commitments.iter().filter(|promise| period.holds(promise.made_at)).collect();
        made.sort_by_key(|promise| Reverse((promise.made_at.map(CallTime::instant), &promise.evidence)));
        let (kept, unkept): (Vec<_>, Vec<_>) = made.into_iter().partition(|it| it.status == CommitmentStatus::Kept);
        let promised = |promise: &Commitment| format!("{} {} promised", on(promise.made_at), party(promise.by));

        for promise in kept.into_iter().take(KEPT_PROMISES).rev() {
            let text = format!("{} {}, which was kept.", promised(promise), quoted(&promise.text));
            self.say(text, promise.evidence.last().into_iter().chain(&promise.closed_by).cloned());
        }
        let (named, counted) = unkept.split_at(unkept.len().min(UNKEPT_PROMISES));
        for promise in named.iter().rev() {
            let due = promise.due.map(|due| format!(" (due {})", day(due))).unwrap_or_default();
            let text = format!("{} {}{due}, which is not known to be kept.", promised(promise), quoted(&promise.text));
            self.say(text, promise.evidence.last().cloned()).owed = Some(promise.text.clone());
        }
        if !counted.is_empty() {
            let text = format!("Also not known to be kept: {}.", count(counted.len() as u64, "earlier promise"));
            let cited = counted.iter().take(UNKEPT_PROMISES).filter_map(|promise| promise.evidence.last().cloned());
            self.say(text, cited).owed = Some(counted.len().to_string());
        }
    }
}
