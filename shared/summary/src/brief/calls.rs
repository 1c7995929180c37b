//! The latest calls, and whether they are one matter coming back.

use std::cmp::Reverse;

use callmem_domain::{CallTime, Citation, Topic};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Known,
    line::{Line, Part, Rank, Section},
};
use crate::{
    Digest, Ending, Mark, Sentence,
    wording::{capitalised, count, day, list, subject},
};

/// How many of the latest calls a brief looks at.
pub const RECENT_CALLS: usize = 10;
/// In days. Calls this close are a repeat contact if they share a topic.
const SAME_MATTER_WITHIN: i64 = 30;
/// And calls this close, whatever they are about.
const ANY_MATTER_WITHIN: i64 = 7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RecentCall {
    pub conversation: String,
    pub started_at: Option<CallTime>,
    pub topics: Vec<Topic>,
    pub reason: Option<String>,
    pub complaint: bool,
    pub erasure_request: bool,
    pub outcome: Option<Ending>,
    pub citations: Vec<Citation>,
}

pub(super) fn lines(known: &Known) -> Vec<Line<'_>> {
    let repeat = repeat_contact(known).map(|(label, cited)| {
        let sentence = Sentence::extractive(format!("{}.", capitalised(&label)), cited);
        Line { label, ..Line::new(Rank::Repeat, Section::Calls, Part::Repeat(sentence.clone()), sentence.citations) }
    });
    repeat.into_iter().chain(known.recent.iter().take(Rank::Call.most()).map(line)).collect()
}

fn line(digest: &Digest) -> Line<'static> {
    let quoted = digest.reason.iter().map(|reason| digest.cite(reason.span));
    let marked = digest.marks().filter_map(|mark| digest.evidence(mark));
    let mut citations: Vec<Citation> = quoted.chain(marked).collect();
    citations.dedup_by(|later, earlier| later.span.overlaps(earlier.span));
    let call = RecentCall {
        conversation: digest.conversation.clone(),
        started_at: digest.started_at,
        topics: digest.topics().collect(),
        reason: digest.reason.as_ref().map(|reason| reason.text.clone()),
        complaint: digest.evidence(Mark::Complaint).is_some(),
        erasure_request: digest.evidence(Mark::Erasure).is_some(),
        outcome: digest.ending(),
        citations: citations.clone(),
    };
    let topics: Vec<_> = digest.topics().take(3).map(subject).collect();
    let when = digest.started_at.map_or("undated".into(), |time| day(time.date()));
    let about = if topics.is_empty() { String::new() } else { format!(", about {}", list(&topics)) };
    let remarks = [(call.complaint, "complained"), (call.erasure_request, "asked for their data to be erased")];
    let remarks = remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark));
    let remarks: Vec<_> = remarks.chain(call.outcome.map(Ending::label)).collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
    let reason = call.reason.clone();
    Line::new(Rank::Call, Section::Calls, Part::Call(call), citations)
        .quoting(format!("{when}{about}{remarks}"), reason.as_deref())
}

fn repeat_contact(known: &Known) -> Option<(String, Vec<Citation>)> {
    let last = known.recent.iter().find(|call| call.started_at.is_some())?;
    let age = |call: &Digest| known.days_since(call.started_at) - known.days_since(last.started_at);
    let within = |days| known.recent.iter().filter(move |call| call.started_at.is_some() && age(call) < days);
    let on_topic = |topic| within(SAME_MATTER_WITHIN).filter(move |call| call.topics().any(|own| own == topic));

    let topics = within(SAME_MATTER_WITHIN).flat_map(Digest::topics).filter(|&topic| on_topic(topic).count() > 1);
    let topic = topics.min_by_key(|&topic| Reverse(on_topic(topic).count()));
    let calls: Vec<&Digest> = topic.map_or_else(|| within(ANY_MATTER_WITHIN).collect(), |it| on_topic(it).collect());
    let [latest, .., earliest] = calls[..] else { return None };
    if known.days_since(latest.started_at) > super::LAST_CALL_MATTERS_FOR {
        return None;
    }
    let may_be_more = known.calls > RECENT_CALLS as u64 && within(SAME_MATTER_WITHIN).count() == RECENT_CALLS;
    let text = format!(
        "repeat contact: {}{} calls{} within {}",
        if may_be_more { "at least " } else { "" },
        calls.len(),
        topic.map(|topic| format!(" about {}", subject(topic))).unwrap_or_default(),
        count((age(earliest) - age(latest)).unsigned_abs() + 1, "day"),
    );
    Some((text, calls.iter().filter_map(|call| call.evidence(topic.map_or(Mark::Call, Mark::Topic))).collect()))
}

/// ", the last 3 days ago".
pub(super) fn how_long_ago(known: &Known) -> Option<String> {
    let ago = match u64::try_from(known.days_since(Some(known.recent.first()?.started_at?))).ok()? {
        0 => "today".into(),
        1 => "yesterday".into(),
        days @ ..60 => format!("{days} days ago"),
        days @ ..730 => format!("{} months ago", days / 30),
        days => format!("{} years ago", days / 365),
    };
    Some(format!(",{} {ago}", if known.calls > 1 { " the last" } else { "" }))
}
