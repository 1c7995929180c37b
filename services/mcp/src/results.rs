//! What the tools give: what the routes do, cut down to fit in a model's context.

use callmem_domain::{CallTime, Role, Status};
use callmem_http::search::{Hit, HitKind, Hits};
use callmem_memory::{Commitment, Fact};
use callmem_summary::Source;
use schemars::JsonSchema;
use serde::Serialize;

const PAGE: usize = 40;
const MOST_CITATIONS: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct Memory {
    facts: Vec<Fact>,
    commitments: Vec<Commitment>,
    /// There is more; give this as `offset` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Passages {
    /// Best first.
    passages: Vec<Passage>,
    /// Steps of the search that were left out, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Passage {
    kind: HitKind,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    customer: Option<String>,
    /// When the call began.
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<CallTime>,
    /// Who said it.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    citations: Vec<Source>,
}

#[derive(Serialize, JsonSchema)]
pub struct Cited {
    pub text: String,
    pub citations: Vec<Source>,
    /// What the text lacks, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Remembered {
    /// The `conversation` by which the note is cited.
    pub id: String,
    /// Once it is `complete`, the other tools find it. It is stored even while `queued`.
    pub status: Status,
}

impl Memory {
    /// A page of each list, with only the latest of each item's evidence.
    pub fn page(facts: Vec<Fact>, commitments: Vec<Commitment>, offset: usize) -> Self {
        let next_offset = offset.checked_add(PAGE).filter(|&next| next < facts.len().max(commitments.len()));
        let mut facts = Vec::from_iter(facts.into_iter().skip(offset).take(PAGE));
        let mut commitments = Vec::from_iter(commitments.into_iter().skip(offset).take(PAGE));
        let of_facts = facts.iter_mut().map(|fact| &mut fact.evidence);
        for evidence in of_facts.chain(commitments.iter_mut().map(|commitment| &mut commitment.evidence)) {
            evidence.drain(..evidence.len().saturating_sub(MOST_CITATIONS));
        }
        Self { facts, commitments, next_offset }
    }
}

impl From<Hits> for Passages {
    fn from(Hits { hits, gaps, .. }: Hits) -> Self {
        Self { passages: hits.iter().map(Passage::from).collect(), gaps }
    }
}

impl From<&Hit> for Passage {
    fn from(hit: &Hit) -> Self {
        let mut citations = Vec::from_iter(hit.citations().into_iter().take(MOST_CITATIONS).map(Source::Call));
        let (kind, role) = match hit {
            Hit::Turn(turn) => (HitKind::Turn, Some(turn.role)),
            Hit::Fact(_) => (HitKind::Fact, None),
            Hit::Summary(_) => (HitKind::Summary, None),
            Hit::Document(it) => {
                let document = it.document.clone();
                citations.push(Source::Document { document, section: it.section, start: it.start, end: it.end });
                (HitKind::Document, None)
            }
        };
        let (customer, started_at) = hit.caller().map(|(customer, time)| (customer.into(), time)).unzip();
        Self { kind, text: hit.text().into(), customer, started_at: started_at.flatten(), role, citations }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn pages_hold_every_fact_once_with_its_latest_evidence() {
        let evidence =
            Vec::from_iter((0..9).map(|turn| json!({"conversation": "c", "turn": turn, "start": 0, "end": 1})));
        let fact = |id: usize| {
            let (time, id) = ("2026-03-05T10:00:00Z", id.to_string());
            json!({"id": id, "key": "detail", "value": "", "status": "current", "learnt_at": time, "tier": "span", "evidence": evidence})
        };
        let facts: Vec<Fact> = serde_json::from_value((0..2 * PAGE).map(fact).collect()).unwrap();
        let page = |offset| Memory::page(facts.clone(), Vec::new(), offset);
        let pages = Vec::from_iter(std::iter::successors(Some(page(0)), |last| last.next_offset.map(page)));
        assert_eq!(pages.len(), 2);
        assert!(pages.iter().flat_map(|page| &page.facts).map(|it| &it.id).eq(facts.iter().map(|it| &it.id)));
        assert_eq!(json!(pages[1].facts[0].evidence), json!(evidence[6..]));
        assert!(page(usize::MAX).facts.is_empty());
    }
}
