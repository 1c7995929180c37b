//! The little that is kept of a call for summaries of its customer.

use callmem_domain::{CallTime, Citation, Header, MaskedTurn, Record, RecordType, Span, Topic};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{
    Ending,
    call::{Call, Reach, quote},
};

/// Made from records and turns alone, so that no summary rests on another's wording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub conversation: String,
    pub started_at: Option<CallTime>,
    /// What it counts as, each with the words that show it.
    marks: Vec<(Mark, Span)>,
    pub(crate) reason: Option<Quote>,
    pub(crate) complaint: Option<Quote>,
    pub(crate) outcome: Option<Quote>,
}

/// Something that calls are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Call,
    Topic(Topic),
    Complaint,
    /// They asked for their data to be erased.
    Erasure,
    Ended(Ending),
}

/// Words of a call, less any value that can be a fact: it may have changed or been corrected since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub text: String,
    pub span: Span,
}

impl Mark {
    pub fn all() -> impl Iterator<Item = Self> {
        let topics = Topic::VARIANTS.iter().copied().map(Self::Topic);
        [Self::Call, Self::Complaint, Self::Erasure]
            .into_iter()
            .chain(topics)
            .chain(Ending::VARIANTS.iter().copied().map(Self::Ended))
    }

    /// Part of the stored format: counts are kept under its hash.
    pub fn name(self) -> String {
        match self {
            Self::Call => "call".into(),
            Self::Topic(topic) => format!("topic/{topic}"),
            Self::Complaint => "complaint".into(),
            Self::Erasure => "erasure".into(),
            Self::Ended(ending) => format!("ended/{ending}"),
        }
    }
}

impl Digest {
    /// None for a note, or a call without a word.
    pub fn of(header: &Header, turns: &[MaskedTurn], records: &[Record]) -> Option<Self> {
        let first_words = |(turn, said): (usize, &MaskedTurn)| {
            let start = said.text.as_str().chars().position(|c| !c.is_whitespace())?;
            Some(quote(said.text.as_str(), Span { turn, start, end: start + 1 }, Reach::Sentence, &[])?.1)
        };
        let opening = turns.iter().enumerate().find_map(first_words).filter(|_| !header.note)?;
        let call = Call::new(turns, records);
        let (requests, complaint, ending) = (call.requests(), call.complaint(), call.ending());

        let topics = requests.iter().filter_map(|it| Some((it.topic.filter(|&it| it != Topic::Other)?, it.span)));
        let mut marks = vec![(Mark::Call, requests.first().map_or(opening, |request| request.span))];
        marks.extend(topics.map(|(topic, span)| (Mark::Topic(topic), span)));
        marks.extend(complaint.map(|complaint| (Mark::Complaint, complaint.span)));
        let erasure = requests.iter().find(|request| request.kind == RecordType::ErasureRequest);
        marks.extend(erasure.map(|request| (Mark::Erasure, request.span)));
        marks.extend(ending.map(|(ending, record)| (Mark::Ended(ending), record.span)));

        let quote = |record: &Record, reach| Quote::of(&call, record, reach, records);
        Some(Self {
            conversation: header.id.clone(),
            started_at: header.started_at,
            marks,
            reason: requests.first().and_then(|request| quote(request, Reach::Sentence)),
            complaint: complaint.and_then(|complaint| quote(complaint, Reach::Sentence)),
            // A promise is followed up as a commitment.
            outcome: ending.filter(|it| it.0 != Ending::FollowUp).and_then(|(_, record)| quote(record, Reach::Clause)),
        })
    }

    /// Why they called, with no name, address or number in it.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_ref().map(|quote| quote.text.as_str())
    }

    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.marks.iter().map(|&(mark, _)| mark)
    }

    pub fn topics(&self) -> impl Iterator<Item = Topic> {
        self.marks().filter_map(|mark| if let Mark::Topic(topic) = mark { Some(topic) } else { None })
    }

    pub fn ending(&self) -> Option<Ending> {
        self.marks().find_map(|mark| if let Mark::Ended(ending) = mark { Some(ending) } else { None })
    }

    /// The words that show the mark, if the call has it.
    pub(crate) fn evidence(&self, mark: Mark) -> Option<Citation> {
        self.marks.iter().find(|(own, _)| *own == mark).map(|&(_, span)| self.cite(span))
    }

    pub(crate) fn cite(&self, span: Span) -> Citation {
        Citation { conversation: self.conversation.clone(), span }
    }
}

impl Quote {
    fn of(call: &Call, event: &Record, reach: Reach, records: &[Record]) -> Option<Self> {
        let details = |span: Span| records.iter().filter(move |it| it.kind.has_stance() && it.span.overlaps(span));
        let widest = call.words_around(event, reach).filter(|&(_, span)| details(span).all(|it| !it.kind.is_event()));
        let (said, span) = widest.or_else(|| call.words_around(event, Reach::Clause))?;

        let mut values: Vec<&Record> = details(span).filter(|detail| !detail.kind.is_event()).collect();
        values.sort_by_key(|value| value.span);
        let mut text = String::new();
        let mut last = None;
        for (at, c) in (span.start..).zip(said.chars()) {
            let value = values.iter().find(|value| value.span.chars().contains(&at));
            match value {
                None => text.push(c),
                Some(_) if last.is_some() => {}
                Some(value) if value.kind == RecordType::PersonName => text.push_str("[name]"),
                Some(value) => text.push_str(&format!("[{}]", value.kind)),
            }
            last = value;
        }
        Some(Self { text, span })
    }
}
