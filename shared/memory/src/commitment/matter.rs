//! What a promise or a resolution is about, and whether two are about the same thing.

use callmem_domain::{MaskedTurn, Record, RecordType, Role, Span};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::telling::Telling;
use crate::{
    Statement,
    firewall::Call,
    words::{NEGATIONS, Words},
};

/// A reference or an amount is taken to be the subject for this many turns after it is named.
const TOPIC_TURNS: usize = 6;

/// A promise or a resolution, with the values that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub span: Span,
    pub text: String,
    pub by: Role,
    pub due: Option<Date>,
    pub reference: Option<Figure>,
    pub amount: Option<Figure>,
    /// The question that a resolution answers, as in "Did the refund come?" "Yes, that's sorted."
    #[serde(default)]
    pub question: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    value: String,
    /// It is in the remark's own sentence, and not just the last one named.
    is_own: bool,
}

pub(crate) fn remarks(is_note: bool, turns: &[MaskedTurn], records: &[Record]) -> Vec<Statement> {
    let call = Call::new(turns, records);
    let records = call.sound_records();
    let valued = |kind| Vec::from_iter(records.iter().copied().filter(|it| it.kind == kind && it.value.is_some()));
    let (references, amounts) = (valued(RecordType::Reference), valued(RecordType::Money));
    let remark = |record: &Record| {
        let (span, sentence) = (record.span, call.sentence(record.span));
        let (reference, amount) = (figure(&references, span, sentence), figure(&amounts, span, sentence));
        Remark {
            span,
            text: record.text.clone(),
            by: match is_note {
                // "Will ring her back" is the writer's own promise.
                true if !Words::of(&call.text(sentence)).starts_with("she|he|they|customer|caller") => Role::Agent,
                _ => call.role(span.turn),
            },
            due: record.due.flatten(),
            reference,
            amount,
            question: question_answered(&call, sentence).filter(|_| record.kind == RecordType::Resolution),
        }
    };
    let statement = |record: &&Record| match record.kind {
        RecordType::Commitment => Some(Statement::Promise(remark(record))),
        RecordType::Resolution if is_done(&call, record) => Some(Statement::Resolution(remark(record))),
        _ => None,
    };
    records.iter().filter_map(statement).collect()
}

/// Not "it still hasn't come", and not "has it come?".
fn is_done(call: &Call, resolution: &Record) -> bool {
    let words = Words::of(&resolution.text).after_any("no|yes");
    let is_asked = call.after(resolution.span).trim_start().starts_with('?') || resolution.text.ends_with('?');
    !is_asked && (!words.has(NEGATIONS) || words.has("no longer|no more|any more|anymore|again|wont be"))
}

/// The end of the turn before, if it asks whether something has happened and this sentence opens a reply other than no.
fn question_answered(call: &Call, sentence: Span) -> Option<String> {
    let question = call.text(call.last_sentence(sentence.turn.checked_sub(1)?));
    let asks_whether = Words::of(&question).after_any("and|so").starts_with("did|has|have|was|were|is|are");
    let opening = Words::of(&call.text(Span { start: 0, ..sentence }));
    let before = Words::of(&call.text(Span { start: 0, end: sentence.start, ..sentence })).after_any("yes|yeah");
    (asks_whether && before.is_empty() && !opening.starts_with("no|nope|not")).then(|| question.trim().into())
}

/// The value in the span, or else in its sentence, or else the last one named shortly before.
fn figure(records: &[&Record], span: Span, sentence: Span) -> Option<Figure> {
    let last_by = |limit: Span| {
        let earlier = records.partition_point(|it| (it.span.turn, it.span.start) < (limit.turn, limit.end));
        records[..earlier].last().copied()
    };
    let own = [span, sentence].into_iter().find_map(|place| last_by(place).filter(|it| it.span.overlaps(place)));
    let named = own.or(last_by(span).filter(|it| span.turn <= it.span.turn + TOPIC_TURNS))?;
    Some(Figure { value: named.value.clone()?, is_own: own.is_some() })
}

#[derive(Clone)]
pub(super) struct Matter<'a> {
    remark: &'a Remark,
    telling: Telling,
}

impl<'a> Matter<'a> {
    pub fn of(remark: &'a Remark) -> Self {
        let own = Telling::of(&remark.text);
        let asked = remark.question.as_deref().filter(|_| own.is_empty());
        Self { remark, telling: asked.map_or(own, Telling::of) }
    }

    /// How surely the two are about one thing, if they are at all.
    pub fn likeness(&self, other: &Self) -> Option<usize> {
        let (ours, theirs) = (self.remark, other.remark);
        let pairs = [(&ours.reference, &theirs.reference), (&ours.amount, &theirs.amount)];
        let pairs = pairs.map(|(ours, theirs)| ours.as_ref().zip(theirs.as_ref()));
        // Amounts are named in passing, so only a remark's own can tell against it.
        let [references, amounts] = pairs;
        if references.is_some_and(|(a, b)| a.value != b.value)
            || amounts.is_some_and(|(a, b)| a.value != b.value && a.is_own && b.is_own)
        {
            return None;
        }
        let shared = Vec::from_iter(pairs.into_iter().flatten().filter(|(a, b)| a.value == b.value));
        let (words, fewest, _) = self.telling.overlap(&other.telling);
        let is_alike = match self.telling.is_same_deed(&other.telling) {
            _ if self.telling.is_set_back_by(&other.telling) => false,
            Some(false) if self.telling.has_telling_deed() && other.telling.has_telling_deed() => false,
            _ if amounts.is_some_and(|(a, b)| a == b && a.is_own) => true,
            Some(false) => false,
            // One that says only "that's done" or "it has come" is known by its values.
            Some(true) if !shared.is_empty() => true,
            _ if !shared.is_empty() => words > 0 || fewest == 0,
            _ => words > 0 && words * 2 >= fewest,
        };
        is_alike.then_some(words + 2 * shared.len())
    }

    /// Whether it is the same promise again, which takes more than being about the same thing.
    pub fn repeats(&self, other: &Self) -> bool {
        let (words, fewest, most) = self.telling.overlap(&other.telling);
        let is_alike = words > 0 && (words * 2 > most || words == fewest && words * 2 == most);
        self.remark.by == other.remark.by && is_alike && self.likeness(other).is_some()
    }
}
