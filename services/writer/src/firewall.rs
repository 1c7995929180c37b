//! What may be stored, whichever tier proposed it. A wrong write would poison every later read.

use std::collections::HashSet;

use callmem_domain::{MaskedTurn, Record};

/// The proposed records that are grounded in `turns`, each once. `first` is the number of the first turn.
pub fn admit(first: usize, turns: &[MaskedTurn], mut proposed: Vec<Record>) -> Vec<Record> {
    let turns: Vec<Vec<char>> = turns.iter().map(|turn| turn.text.as_str().chars().collect()).collect();
    let mut seen = HashSet::new();
    proposed.retain(|record| {
        let turn = record.span.turn.checked_sub(first).and_then(|at| turns.get(at));
        turn.is_some_and(|turn| is_grounded(turn, record)) && seen.insert((record.span, record.kind, record.topic))
    });
    proposed
}

/// Its text is the very words that it points at, and a secret shows nothing of itself.
fn is_grounded(turn: &[char], record: &Record) -> bool {
    let words = turn.get(record.span.chars());
    let quotes_them = words.is_some_and(|words| !words.is_empty() && record.text.chars().eq(words.iter().copied()));
    quotes_them && (!record.secret || record.value.is_none() && record.text.chars().all(|c| c == '*'))
}

#[cfg(test)]
mod tests {
    use callmem_domain::{MaskedText, RecordType, Role, Span, Tier, Turn};

    use super::*;

    fn record(turn: usize, start: usize, end: usize, text: &str) -> Record {
        Record {
            kind: RecordType::PersonName,
            span: Span { turn, start, end },
            text: text.into(),
            value: None,
            topic: None,
            due: None,
            fields: Default::default(),
            score: 1.0,
            tier: Tier::Span,
            pack: None,
            unsettled: Vec::new(),
            provisional: false,
            secret: false,
            stance: None,
        }
    }

    fn admitted(proposed: &[Record]) -> usize {
        let turn = Turn::new(Role::Customer, "Zoë, PIN 4821").map_text(|text| MaskedText::mask(&text, Some(9..13)));
        admit(0, &[turn], proposed.to_vec()).len()
    }

    #[test]
    fn admits_a_grounded_record_once() {
        assert_eq!(admitted(&[record(0, 0, 3, "Zoë"), record(0, 0, 3, "Zoë")]), 1);
        assert_eq!(admitted(&[Record { secret: true, ..record(0, 9, 13, "****") }]), 1);
    }

    #[test]
    fn refuses_what_was_not_said_there() {
        for invented in [record(0, 0, 3, "Zoe"), record(1, 0, 3, "Zoë"), record(0, 9, 14, "****"), record(0, 2, 2, "")]
        {
            assert_eq!(admitted(&[invented]), 0);
        }
    }

    #[test]
    fn refuses_a_secret_that_shows() {
        assert_eq!(admitted(&[Record { secret: true, value: Some("4821".into()), ..record(0, 9, 13, "****") }]), 0);
        assert_eq!(admitted(&[Record { secret: true, ..record(0, 0, 3, "Zoë") }]), 0);
    }
}
