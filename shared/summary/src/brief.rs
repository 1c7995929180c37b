//! What an agent should know on picking up a call.

mod calls;
mod facts;
mod line;
mod promises;

use callmem_domain::{CallTime, Citation, estimate_tokens};
use callmem_memory::{Commitment, Fact, Key};
use jiff::{Timestamp, civil::Date, tz::Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::calls::{RECENT_CALLS, RecentCall};
pub(crate) use self::line::{Line, Rank};
use self::line::{Part, Section};
use crate::{
    Digest, Sentence,
    wording::{count, inline},
};

const MAX_TOKENS: usize = 800;
/// What the latest call left behind is worth a line for this many days, even if it is otherwise stale.
const LAST_CALL_MATTERS_FOR: i64 = 365;

/// Everything that a brief is made from.
#[derive(Clone, Debug)]
pub struct Known {
    pub customer: String,
    pub now: Timestamp,
    pub calls: u64,
    /// Those that no longer stand too.
    pub facts: Vec<Fact>,
    pub commitments: Vec<Commitment>,
    /// Up to [`RECENT_CALLS`], newest first.
    pub recent: Vec<Digest>,
    pub narrative: Vec<Sentence>,
}

/// The brief as text, and the same things as data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    pub customer: String,
    pub text: String,
    pub citations: Vec<Citation>,
    pub tokens: usize,
    pub calls: u64,
    pub facts: Vec<Fact>,
    pub preferences: Vec<Fact>,
    /// Every one that is still owed, though the text may only count some.
    pub commitments: Vec<Commitment>,
    pub recent_calls: Vec<RecentCall>,
    pub repeat_contact: Option<Sentence>,
    pub narrative: Vec<Sentence>,
}

impl Known {
    pub fn brief(&self) -> Brief {
        let mut lines = self.lines();
        let mut room = MAX_TOKENS;
        lines.retain(|line| room.checked_sub(estimate_tokens(&line.text())).map(|left| room = left).is_some());
        // Headings and the like take a little more.
        while estimate_tokens(&self.text(&lines)) > MAX_TOKENS && lines.pop().is_some() {}
        let text = self.text(&lines);
        let mut brief = Brief {
            customer: self.customer.clone(),
            tokens: estimate_tokens(&text),
            text,
            calls: self.calls,
            commitments: self.commitments.iter().filter(|promise| promise.is_owed()).cloned().collect(),
            ..Brief::default()
        };
        lines.sort_by_key(|line| line.section);
        for line in lines {
            let new: Vec<_> = line.citations.iter().filter(|cited| !brief.citations.contains(cited)).cloned().collect();
            brief.citations.extend(new);
            match line.part {
                Part::Facts(facts) if facts.iter().all(|fact| matches!(fact.key, Key::ContactBy | Key::Preference)) => {
                    brief.preferences.extend(facts.into_iter().cloned());
                }
                Part::Facts(facts) => brief.facts.extend(facts.into_iter().cloned()),
                Part::Promise(promise) => brief.commitments.extend((!promise.is_owed()).then(|| promise.clone())),
                Part::Call(call) => brief.recent_calls.push(call),
                Part::Repeat(sentence) => brief.repeat_contact = Some(sentence),
                Part::Narrative(sentence) => brief.narrative.push(sentence.clone()),
            }
        }
        brief
    }

    /// For a caller who may not be the customer: how much is known, and nothing that was said.
    pub fn unverified_brief(&self) -> Brief {
        let owed = self.commitments.iter().filter(|promise| promise.is_owed()).count();
        let text = format!(
            "An unverified caller, who may be a customer with {} and {} still owed. \
             Verify who they are before you give or change any details.",
            count(self.calls, "call"),
            count(owed as u64, "commitment"),
        );
        let (customer, tokens) = (self.customer.clone(), estimate_tokens(&text));
        Brief { customer, text, tokens, calls: self.calls, ..Brief::default() }
    }

    /// Whatever is worth saying, once each, and what matters most first.
    pub(crate) fn lines(&self) -> Vec<Line<'_>> {
        let narrative = self.narrative.iter().map(|sentence| Line {
            cited_text: sentence.text.clone(),
            ..Line::new(Rank::Narrative, Section::History, Part::Narrative(sentence), sentence.citations.clone())
        });
        let mut all = [facts::lines(self), promises::lines(self), calls::lines(self), narrative.collect()].concat();
        all.sort_by_key(|line| line.rank);
        let mut lines: Vec<Line> = Vec::new();
        for of_rank in all.chunk_by(|a, b| a.rank == b.rank) {
            let most = lines.len() + of_rank[0].rank.most();
            for line in of_rank {
                if lines.len() < most {
                    lines.extend(line.clone().beyond(&lines));
                }
            }
        }
        lines
    }

    fn text(&self, lines: &[Line]) -> String {
        let name = lines.iter().find(|line| line.section == Section::Who).map(|name| inline(&name.cited_text));
        let id = inline(&self.customer);
        let who = name.map_or(format!("Customer {id}"), |name| format!("{name} (customer {id})"));
        let mut text =
            format!("{who}: {}{}.", count(self.calls, "call"), calls::how_long_ago(self).unwrap_or_default());
        for section in Section::LISTED {
            let mut shown: Vec<String> = lines.iter().filter(|it| it.section == section).map(Line::text).collect();
            if section == Section::Owed {
                shown.extend(promises::untold(self, lines));
            }
            match section {
                _ if shown.is_empty() => {}
                Section::History => text += &format!("\n\n{}\n{}", section.title(), shown.join(" ")),
                _ => text += &format!("\n\n{}\n- {}", section.title(), shown.join("\n- ")),
            }
        }
        text
    }

    /// On the calendar of a call made at `time`.
    fn today(&self, time: Option<CallTime>) -> Date {
        time.map_or(Offset::UTC, CallTime::offset).to_datetime(self.now).date()
    }

    /// What is undated is never old.
    fn days_since(&self, time: Option<CallTime>) -> i64 {
        time.map_or(0, |then| self.today(time).duration_since(then.date()).as_hours() / 24)
    }

    fn is_from_the_last_call(&self, evidence: &[Citation]) -> bool {
        let last = self.recent.first().filter(|call| self.days_since(call.started_at) <= LAST_CALL_MATTERS_FOR);
        last.is_some_and(|call| evidence.iter().any(|cited| cited.conversation == call.conversation))
    }
}
