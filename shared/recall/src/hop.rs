//! The second hop: from what a good hit mentions to where else that came up.

use callmem_domain::{Record, RecordType, Revision};
use callmem_extraction::exact_forms_of;
use callmem_index::{Candidate, Term};
use callmem_seal::HashKey;

use crate::{Question, Ranked, terms::query_terms};

const MOST_BRIDGES: usize = 8;
/// A thing that comes up in more turns than this leads nowhere in particular.
const MOST_MENTIONS: usize = 8;

/// The ways that lead on from one hit.
pub struct Hop {
    from: Revision,
    /// The terms of each thing that its turn names and the question does not.
    bridges: Vec<Vec<Term>>,
    linked: Vec<Revision>,
}

impl Hop {
    /// `linked` are the conversations that are known to be about the same things as `from`, the closest first.
    pub fn new(
        question: &Question,
        hashes: &HashKey,
        from: Revision,
        records: &[Record],
        linked: Vec<Revision>,
    ) -> Self {
        use RecordType::*;
        let terms = |record: &Record| match record.kind {
            _ if record.secret || !record.unsettled.is_empty() => None,
            Reference | Phone | Email => Some(exact_forms_of(record).iter().map(|form| hashes.term(form)).collect()),
            PersonName | Organization | Product | Address | Place => {
                Some(query_terms(hashes, &record.text, Vec::new()))
            }
            _ => None,
        };
        let is_new = |terms: &Vec<Term>| terms.iter().any(|term| !question.terms.contains(term));
        Self { from, bridges: records.iter().filter_map(terms).filter(is_new).take(MOST_BRIDGES).collect(), linked }
    }

    pub fn leads_nowhere(&self) -> bool {
        self.bridges.is_empty() && self.linked.is_empty()
    }

    /// The question, asking for the bridges too.
    pub fn widen(&self, question: &Question) -> Question {
        let mut wider = question.clone();
        wider.terms.extend(self.bridges.iter().flatten());
        wider.terms.sort_unstable();
        wider.terms.dedup();
        wider
    }

    /// Of what the wider question found, the best of each other conversation that a bridge or a link reaches.
    pub fn reach(&self, mut ranked: Vec<Ranked>) -> Vec<Ranked> {
        let mentions = |it: &Candidate, bridge: &[Term]| bridge.iter().all(|term| it.entry.terms.contains(term));
        let is_rare =
            |bridge: &&Vec<Term>| ranked.iter().filter(|it| mentions(&it.candidate, bridge)).count() <= MOST_MENTIONS;
        let bridges = Vec::from_iter(self.bridges.iter().filter(is_rare));
        let mut reached = vec![self.from];
        ranked.retain(|Ranked { candidate, .. }| {
            let call = candidate.id.revision;
            let is_reached = !reached.contains(&call)
                && (self.linked.contains(&call) || bridges.iter().any(|bridge| mentions(candidate, bridge)));
            reached.extend(is_reached.then_some(call));
            is_reached
        });
        ranked
    }
}
