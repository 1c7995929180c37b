//! What is indexed of a turn, a fact, a sentence of a summary and a section of a document.

use std::ops::Range;

use callmem_domain::{MaskedTurn, Metadata, Record, RecordType};
use callmem_extraction::{Extractor, exact_forms_of};
use callmem_index::{Entry, Term, Vector};
use callmem_memory::{Claim, Key, Label};
use callmem_seal::HashKey;

use crate::{
    MAX_METADATA_PAIRS, Tag, metadata_pairs,
    numbering::{PER_TURN, number},
    passages::{Passage, passages},
    terms::{day_form, entry_terms, name_stems},
};

/// An entry that has yet to be embedded.
#[derive(Clone, Debug)]
pub struct Draft {
    pub text: String,
    number: usize,
    chars: Range<usize>,
    terms: Vec<Term>,
    tags: Vec<Term>,
}

impl Draft {
    pub fn embedded(self, vector: &[f32]) -> Entry {
        let Self { number, chars, terms, tags, .. } = self;
        Entry { number, chars, vector: Vector::quantise(vector), terms, tags }
    }
}

/// Drafts the entries of one conversation or document.
pub struct Drafter {
    hashes: HashKey,
    rules: Extractor,
    metadata: Vec<Term>,
}

impl Drafter {
    pub fn new(hashes: HashKey, rules: Extractor, metadata: &Metadata) -> Self {
        let pairs = metadata_pairs(metadata);
        let metadata = pairs.iter().take(MAX_METADATA_PAIRS).map(|pair| Tag::Metadata(pair).term(&hashes)).collect();
        Self { hashes, rules, metadata }
    }

    /// Turns that are numbered from `first`, and the facts that they claim. `records` are in the order of their turns.
    pub fn page(&self, first: usize, turns: &[MaskedTurn], records: &[Record], claims: &[Claim]) -> [Vec<Draft>; 2] {
        let (mut of_turns, mut of_facts) = (Vec::new(), Vec::new());
        for (at, turn) in (first..).zip(turns) {
            let records = in_turn(records, at);
            let tags = [self.voice_tags(turn), self.record_tags(records)].concat();
            for Passage { chars, text } in passages(turn) {
                let within = records.iter().filter(|it| it.span.start < chars.end && chars.start < it.span.end);
                let forms = within.flat_map(forms_of).collect();
                of_turns.push(self.draft(at, chars, text, forms, tags.clone()));
            }
            let claims = claims.iter().filter(|claim| claim.span.turn == at && claim.affirms());
            for (ordinal, Claim { key, qualifier, value, span, text, .. }) in claims.take(PER_TURN).enumerate() {
                let line = fact_line(*key, *qualifier, value, Some(text.as_str()).filter(|_| *key == Key::ContactBy));
                let label = qualifier.map(|label| Tag::Qualifier(label).term(&self.hashes));
                let tags = [&tags[..], label.as_slice()].concat();
                of_facts.push(self.draft(number(Some(at), ordinal), span.chars(), line, Vec::new(), tags));
            }
        }
        [of_turns, of_facts]
    }

    /// A summary's sentences, each with the turns that it cites. `records` are in the order of their turns.
    pub fn summary<'a>(
        &self,
        sentences: impl Iterator<Item = (&'a str, Vec<usize>)>,
        records: &[Record],
    ) -> Vec<Draft> {
        let draft = |(ordinal, (text, turns)): (usize, (&str, Vec<usize>))| {
            let only = turns.first().copied().filter(|first| turns.iter().all(|turn| turn == first));
            let tags = turns.iter().flat_map(|&turn| self.record_tags(in_turn(records, turn))).collect();
            self.draft(number(only, ordinal), 0..text.chars().count(), text.into(), Vec::new(), tags)
        };
        sentences.take(PER_TURN).enumerate().map(draft).collect()
    }

    /// The headings go in front, since a section seldom repeats what it is about.
    pub fn section(&self, number: usize, headings: &[String], chars: Range<usize>, text: &str) -> Draft {
        self.draft(number, chars, format!("{}\n{text}", headings.join(" > ")), Vec::new(), Vec::new())
    }

    fn draft(&self, number: usize, chars: Range<usize>, text: String, forms: Vec<String>, tags: Vec<Term>) -> Draft {
        let terms = entry_terms(&self.hashes, &text, [forms, self.rules.exact_forms(&text)].concat());
        let mut tags = [&tags[..], &self.metadata].concat();
        tags.sort_unstable();
        tags.dedup();
        Draft { text, number, chars, terms, tags }
    }

    fn voice_tags(&self, turn: &MaskedTurn) -> Vec<Term> {
        let names = turn.speaker.as_deref().map(name_stems).unwrap_or_default();
        let tags = names.iter().map(|name| Tag::Speaker(name)).chain([Tag::Role(turn.role)]);
        tags.map(|tag| tag.term(&self.hashes)).collect()
    }

    fn record_tags(&self, records: &[Record]) -> Vec<Term> {
        let tags = records.iter().flat_map(|it| it.topic.map(Tag::Topic).into_iter().chain([Tag::Type(it.kind)]));
        tags.map(|tag| tag.term(&self.hashes)).collect()
    }
}

/// "billing address: 12 Mill Lane", or "contact by text: no (never text me)".
pub fn fact_line(key: Key, qualifier: Option<Label>, value: &str, said: Option<&str>) -> String {
    let name = match (key, qualifier) {
        (Key::ContactBy, Some(channel)) => format!("contact by {channel}"),
        (_, Some(qualifier)) => format!("{qualifier} {key}"),
        (_, None) => key.to_string(),
    };
    format!("{name}: {value}{}", said.map(|said| format!(" ({said})")).unwrap_or_default())
}

fn in_turn(records: &[Record], turn: usize) -> &[Record] {
    let rest = &records[records.partition_point(|it| it.span.turn < turn)..];
    &rest[..rest.partition_point(|it| it.span.turn == turn)]
}

/// Its value, and the day that it comes to, so that "next Monday" is found by its date.
fn forms_of(record: &Record) -> Vec<String> {
    let said = record.value.as_ref().filter(|_| record.kind == RecordType::Date).and_then(|day| day.parse().ok());
    exact_forms_of(record).into_iter().chain(said.or(record.due.flatten()).map(day_form)).collect()
}
