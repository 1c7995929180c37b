//! Whether a question is for the calls, the knowledge base or both.

use callmem_index::{Candidate, Entry, Found, Term};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::Question;

/// What an entry gains, beside its cosine, by having every term of the question.
const COVERAGE_WEIGHT: f32 = 0.3;
const SIGN_WEIGHT: f32 = 0.15;
/// Leaving out a place loses its hits, while keeping it only costs a little room, so the lead must be clear.
const CLEAR_LEAD: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Place {
    Calls,
    Knowledge,
    #[default]
    All,
}

/// Chooses by how well the best entry of each place fits. A question about the past leans to the calls, and one
/// about rules to the knowledge base. A place whose best entry has a word that the other lacks altogether stays.
pub fn route(question: &Question, calls: &Found, knowledge: &Found) -> Place {
    let (Some((call_fit, call)), Some((section_fit, section))) = (best(question, calls), best(question, knowledge))
    else {
        return if knowledge.candidates.is_empty() { Place::Calls } else { Place::Knowledge };
    };
    let adds_to = |entry: &Entry, other: &Found| {
        let mut counted = question.terms.iter().zip(&other.statistics.entries_with_term);
        counted.any(|(term, &count)| count == 0 && entry.terms.contains(term))
    };
    let is_past = !question.periods.is_empty() || question.says("did, was, were, said, told, promised");
    let is_about_rules = question.says("policy, procedure, rule, allowed, how do, how to");
    match call_fit - section_fit + SIGN_WEIGHT * (f32::from(is_past) - f32::from(is_about_rules)) {
        lead if lead >= CLEAR_LEAD && !adds_to(section, calls) => Place::Calls,
        lead if lead <= -CLEAR_LEAD && !adds_to(call, knowledge) => Place::Knowledge,
        _ => Place::All,
    }
}

fn best<'a>(question: &Question, found: &'a Found) -> Option<(f32, &'a Entry)> {
    let fits = found.candidates.iter().filter(|it| it.is_admitted).map(|Candidate { entry, similarity, .. }| {
        let held = |terms: &[Term]| terms.iter().filter(|term| entry.terms.contains(term)).count() as f32;
        let coverage = held(&question.terms) / question.terms.len() as f32;
        (similarity + COVERAGE_WEIGHT * coverage + held(&question.exact).min(1.0), entry)
    });
    fits.max_by(|a, b| a.0.total_cmp(&b.0))
}
