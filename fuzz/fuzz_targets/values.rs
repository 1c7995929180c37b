//! The rules that read numbers, dates, amounts, addresses and secrets. Each line of the input is a turn.

#![no_main]

use std::sync::LazyLock;

use callmem_domain::{Candidate, RecordType, Role, Span, Turn, slice_chars};
use callmem_extraction::{ExtractionSettings, Extractor};

static RULES: LazyLock<Extractor> = LazyLock::new(|| Extractor::new(&ExtractionSettings::default()).unwrap());

libfuzzer_sys::fuzz_target!(|call: &str| {
    let said: Vec<&str> = call.lines().collect();
    let turns =
        said.iter().zip([Role::Agent, Role::Customer].into_iter().cycle()).map(|(&text, role)| Turn::new(role, text));
    let candidates: Vec<Candidate> = said.iter().enumerate().map(|(turn, text)| pointed_at(turn, text)).collect();
    let read = RULES.extract(turns.collect(), &candidates, "2024-02-29T23:30:00-05:00".parse().ok());

    for (masked, said) in read.turns.iter().zip(&said) {
        assert_eq!(masked.text.as_str().chars().count(), said.chars().count());
    }
    for record in read.records {
        assert_eq!(slice_chars(read.turns[record.span.turn].text.as_str(), record.span.chars()), Some(&*record.text));
        assert!(!record.secret || record.value.is_none());
    }
});

/// A model's guess at the turn's second half, of a type that the turn's length picks.
fn pointed_at(turn: usize, text: &str) -> Candidate {
    use RecordType::*;
    let kinds = [Date, Time, Money, Phone, Email, Reference, Address, Commitment, Password, PaymentCard, BirthDate];
    let end = text.chars().count();
    let (kind, span) = (kinds[end % kinds.len()], Span { turn, start: end / 2, end });
    Candidate { kind, span, score: 0.9, topic: None, doubtful: false, provisional: false }
}
