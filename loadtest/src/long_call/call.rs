//! A long call, with known spans planted all through it.

use std::collections::HashSet;

use anyhow::Result;
use callmem_domain::{Record, RecordType, Role, Turn};
use callmem_inference::text::Pack;
use serde::Deserialize;

/// Far denser in records than real talk, so everything but the encoder has more to do than it usually would.
const TALK: &str = include_str!("../../../models/reference/calls.jsonl");
/// A prime, so that the planted turn falls at every place in a window.
const PLANT_EVERY: usize = 97;

const QUESTION: &str = "And who should the parcel be addressed to?";
const ANSWER: &str = "My name is Marisol Okafor, and you can reach me on 415 555 0132.";
pub const PLANTED_NAME: &str = "Marisol Okafor";
/// One that only the model can find, and one that rules settle.
const PLANTED: [(RecordType, &str); 2] = [(RecordType::PersonName, PLANTED_NAME), (RecordType::Phone, "+14155550132")];

pub struct LongCall {
    pub turns: Vec<Turn>,
}

impl LongCall {
    /// A call of about `tokens`, erring a hundredth on the long side.
    pub fn of(tokens: usize, pack: &Pack) -> Result<Self> {
        #[derive(Deserialize)]
        struct Call {
            turns: Vec<Turn>,
        }
        let calls: Vec<Call> = TALK.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let talk: Vec<Turn> = calls.into_iter().flat_map(|call| call.turns).collect();
        let with_turns = |count: usize| {
            let planted = [Turn::new(Role::Agent, QUESTION), Turn::new(Role::Customer, ANSWER)];
            let mut turns = Vec::new();
            for (at, turn) in talk.iter().cycle().take(count).enumerate() {
                turns.extend(planted.iter().filter(|_| at % PLANT_EVERY == 0).chain([turn]).cloned());
            }
            turns.extend(planted);
            turns
        };
        let sample_tokens = pack.bare_pass(&with_turns(talk.len()))?.tokens;
        Ok(Self { turns: with_turns((tokens * talk.len()).div_ceil(sample_tokens) * 101 / 100) })
    }

    pub fn repeated(&self, times: usize) -> Self {
        Self { turns: self.turns.iter().cycle().take(self.turns.len() * times).cloned().collect() }
    }

    /// Its turns as this many calls of like length.
    pub fn cut_into(&self, calls: usize) -> Vec<&[Turn]> {
        let start = |call: usize| call * self.turns.len() / calls;
        (0..calls).map(|call| &self.turns[start(call)..start(call + 1)]).collect()
    }

    /// How many of the planted spans are not among `records`.
    pub fn missed(&self, records: &[Record]) -> usize {
        let found: HashSet<_> =
            records.iter().map(|record| (record.span.turn, record.kind, record.value.as_deref())).collect();
        let answers = self.turns.iter().enumerate().filter(|(_, turn)| turn.text == ANSWER);
        let planted = answers.flat_map(|(at, _)| PLANTED.map(|(kind, value)| (at, kind, Some(value))));
        planted.filter(|span| !found.contains(span)).count()
    }
}
