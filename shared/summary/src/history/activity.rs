//! The counts of a period's calls, and a few of the calls to show for them.

use std::{cmp::Reverse, collections::BTreeMap};

use callmem_domain::{CallTime, Citation, Topic};

use crate::{
    Digest, Ending, Mark, Period,
    wording::{count, list, subject},
};

const NAMED_TOPICS: usize = 4;
const QUOTED_CALLS: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub period: Period,
    /// How many calls have each mark.
    counts: BTreeMap<Mark, u64>,
    /// Newest first.
    sample: Vec<Digest>,
}

impl Activity {
    pub fn new(period: Period) -> Self {
        Self { period, counts: BTreeMap::new(), sample: Vec::new() }
    }

    /// Counts so many calls more, or fewer, as having the mark.
    pub fn count(&mut self, mark: Mark, calls: i64) {
        let count = self.counts.entry(mark).or_default();
        *count = count.saturating_add_signed(calls);
    }

    /// Adds one of the counted calls to those that can be quoted and cited.
    pub fn show(&mut self, call: Digest) {
        self.sample.push(call);
        self.sample.sort_by_key(|call| Reverse((call.started_at.map(CallTime::instant), call.conversation.clone())));
    }

    pub fn calls(&self) -> u64 {
        self.with(Mark::Call)
    }

    /// The marks that a summary would name, and has no call to cite for.
    pub fn unshown(&self) -> Vec<Mark> {
        let named = self.topics().into_iter().map(Mark::Topic);
        let marks = Mark::all().filter(|mark| !matches!(mark, Mark::Topic(_))).chain(named);
        marks.filter(|&mark| self.with(mark) > 0 && self.evidence(mark).is_none()).collect()
    }

    pub(super) fn sample(&self) -> impl Iterator<Item = &Digest> {
        self.sample.iter()
    }

    /// "3 calls, about a refund (2 calls) and a delivery; 2 with a complaint, 1 resolved." A count that no call can
    /// be cited for is left out.
    pub(super) fn overview(&self) -> Option<(String, Vec<Citation>)> {
        let mut cited = vec![self.evidence(Mark::Call)?];
        let mut counted = |mark| {
            cited.push(self.evidence(mark)?);
            Some(self.with(mark))
        };
        let is_one = self.calls() == 1;
        let about = |topic, calls| {
            if calls == 1 { subject(topic).into() } else { format!("{} ({calls} calls)", subject(topic)) }
        };
        let topics: Vec<String> =
            self.topics().into_iter().filter_map(|topic| Some(about(topic, counted(Mark::Topic(topic))?))).collect();
        let kinds = [
            (Mark::Complaint, "with a complaint"),
            (Mark::Erasure, "with a request to erase their data"),
            (Mark::Ended(Ending::Escalated), "escalated"),
            (Mark::Ended(Ending::Resolved), "resolved"),
            (Mark::Ended(Ending::FollowUp), "left with a promise"),
        ];
        let of_kind = |kind: &str, calls| if is_one { kind.into() } else { format!("{calls} {kind}") };
        let kinds: Vec<String> = kinds.iter().filter_map(|&(mark, kind)| Some(of_kind(kind, counted(mark)?))).collect();

        let topics = if topics.is_empty() { String::new() } else { format!(", about {}", list(&topics)) };
        let kinds = if kinds.is_empty() { String::new() } else { format!("; {}", kinds.join(", ")) };
        Some((format!("{}{topics}{kinds}.", count(self.calls(), "call")), cited))
    }

    /// The calls to quote, oldest first: the latest with a complaint, the latest of each leading topic, and then
    /// others, each with words of its own.
    pub(super) fn typical(&self) -> Vec<&Digest> {
        let complaint = self.sample.iter().position(|call| call.complaint.is_some());
        let latest_of = |topic| self.sample.iter().position(|call| call.topics().next() == Some(topic));
        let words = |at: usize| {
            let Digest { reason, complaint, outcome, .. } = &self.sample[at];
            [reason, complaint, outcome].into_iter().flatten().next().map(|quote| &quote.text)
        };
        let mut chosen: Vec<usize> = Vec::new();
        let leading = complaint.into_iter().chain(self.topics().into_iter().filter_map(latest_of));
        for at in leading.chain(0..self.sample.len()).filter(|&at| words(at).is_some()) {
            if chosen.len() < QUOTED_CALLS && chosen.iter().all(|&other| words(other) != words(at)) {
                chosen.push(at);
            }
        }
        chosen.sort();
        chosen.into_iter().rev().map(|at| &self.sample[at]).collect()
    }

    /// The commonest first.
    fn topics(&self) -> Vec<Topic> {
        let topic = |(&mark, &calls): (&Mark, &u64)| match mark {
            Mark::Topic(topic) if calls > 0 => Some((Reverse(calls), topic)),
            _ => None,
        };
        let mut topics: Vec<_> = self.counts.iter().filter_map(topic).collect();
        topics.sort();
        topics.into_iter().take(NAMED_TOPICS).map(|(_, topic)| topic).collect()
    }

    fn with(&self, mark: Mark) -> u64 {
        self.counts.get(&mark).copied().unwrap_or(0)
    }

    fn evidence(&self, mark: Mark) -> Option<Citation> {
        self.sample.iter().find_map(|call| call.evidence(mark))
    }
}
