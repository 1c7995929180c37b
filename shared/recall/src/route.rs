//! Whether a question is for the calls, the knowledge base or both.

use callmem_index::Found;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::Question;

/// What an entry gains, beside its cosine, by having every term of the question.
const COVERAGE_WEIGHT: f32 = 0.3;
const SIGN_WEIGHT: f32 = 0.15;
/// Leaving out a place loses its hits, while keeping it only costs a little room, so the lead must be clear.
const CLEAR_LEAD: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Place {
    Calls,
    Knowledge,
    #[default]
    All,
}

/// Chooses by how well the best entry of each place fits. A question about the past leans to the calls, and one
/// about rules to the knowledge base.
pub fn route(question: &Question, calls: &Found, knowledge: &Found) -> Place {
    let (Some(calls), Some(knowledge)) = (best_fit(question, calls), best_fit(question, knowledge)) else {
        return if knowledge.candidates.is_empty() { Place::Calls } else { Place::Knowledge };
    };
    let is_past = !question.periods.is_empty() || question.says("did, was, were, said, told, promised");
    let is_about_rules = question.says("policy, procedure, rule, allowed, how do, how to");
    match calls - knowledge + SIGN_WEIGHT * (f32::from(is_past) - f32::from(is_about_rules)) {
        CLEAR_LEAD.. => Place::Calls,
        lead if lead <= -CLEAR_LEAD => Place::Knowledge,
        _ => Place::All,
    }
}

fn best_fit(question: &Question, found: &Found) -> Option<f32> {
    let fits = found.candidates.iter().filter(|it| it.is_admitted).map(|it| {
        let has = |term: &&_| it.entry.terms.contains(term);
        let coverage = question.terms.iter().filter(has).count() as f32 / question.terms.len() as f32;
        it.similarity + COVERAGE_WEIGHT * coverage + f32::from(question.exact.iter().any(|term| has(&term)))
    });
    fits.max_by(f32::total_cmp)
}
