//! Tidies the clauses that the model pointed at.

use callmem_domain::{RecordType, Topic};

use crate::{
    finding::Finding,
    line::Line,
    text::{Cursor, Weight, unbroken},
};

/// The events among `findings`, less those that are disowned, with overlapping ones of a type and topic made one.
pub(crate) fn settle(mut findings: Vec<Finding>, lines: &[Line]) -> Vec<Finding> {
    findings.retain(|it| it.may_overlap() && !is_disowned(it, &lines[it.turn]));
    findings.retain_mut(|it| trim(it, &lines[it.turn]));
    findings.sort_by_key(|it| (it.kind, it.topic, it.place()));
    findings.dedup_by(|next, kept| {
        let is_alike = (next.kind, next.topic, next.turn) == (kept.kind, kept.topic, kept.turn);
        let is_same = is_alike && next.tokens.start < kept.tokens.end;
        if is_same {
            kept.tokens.end = kept.tokens.end.max(next.tokens.end);
            kept.score = kept.score.max(next.score);
            kept.doubtful &= next.doubtful;
        }
        is_same
    });
    findings
}

/// Leaves a clause of whole words, without the fillers and conjunctions around it; false if that leaves nothing.
fn trim(event: &mut Finding, line: &Line) -> bool {
    let is_part = |&at: &usize| {
        let token = &line.tokens[at];
        token.weight != Weight::Hesitation && !token.is("and|but|,|.|;|:|?|!|-")
    };
    let mut parts = unbroken(&line.tokens, event.tokens.clone()).filter(is_part);
    parts.next().map(|first| event.tokens = first..parts.next_back().unwrap_or(first) + 1).is_some()
}

/// Whether the clause names its action only to decline it: "I'm not calling to cancel".
fn is_disowned(event: &Finding, line: &Line) -> bool {
    let action = match (event.kind, event.topic) {
        (RecordType::Request, Some(Topic::Cancel)) => {
            "cancel|cancelling|canceling|cancellation|close|closing|terminate"
        }
        (RecordType::Request, Some(Topic::Refund)) => "refund|refunded|money",
        (RecordType::Request, Some(Topic::DisputeCharge)) => "dispute|disputing",
        (RecordType::Request, Some(Topic::ChangeDetails)) => "change|changing|update|updating",
        (RecordType::Request, Some(Topic::Transfer)) => "transfer",
        (RecordType::Request, Some(Topic::Claim)) => "claim",
        (RecordType::Request, Some(Topic::Booking)) => "book|reserve",
        (RecordType::Request, Some(Topic::Order)) => "order|buy",
        (RecordType::Request, Some(Topic::SignUp)) => "sign|open|join|subscribe",
        (RecordType::Escalation, _) => "manager|supervisor|escalate",
        (RecordType::ErasureRequest, _) => "delete|erase|remove|wipe|deleted|erased",
        _ => return false,
    };
    let mut mentions = event.tokens.clone().filter(|&at| line.tokens[at].is(action)).peekable();
    mentions.peek().is_some()
        && mentions.all(|at| (at.saturating_sub(10)..at).any(|from| declines(line.cursor(from), at)))
}

/// Whether a refusal starts at the cursor and leads straight up to the token `action`.
fn declines(mut cursor: Cursor, action: usize) -> bool {
    let is_refusal = cursor.eat("no need")
        || cursor.eat("don't|dont|not really|actually? want|wanna|need|wish|trying|looking|calling|asking|here|after")
        || cursor.eat("rather not")
        || !cursor.follows("why|you|they|i|we") && (cursor.eat("don't|dont") || cursor.eat("do not"));
    cursor.eat("you? to|for? speak|talk|make|file? to|with? a|an|the|my|your|any?");
    is_refusal && cursor.at == action
}
