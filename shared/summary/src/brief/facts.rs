//! Which facts a brief gives, and in what words.

use std::cmp::Reverse;

use callmem_domain::{CallTime, Qualifier};
use callmem_memory::{Fact, FactStatus, Key, Label, is_a_need};

use super::{
    Known,
    line::{Line, Part, Rank, Section},
};
use crate::wording::{consent, day, what};

/// The number of an order, a ticket or a booking is of use for this many days after it was last said.
const REFERENCE_MATTERS_FOR: i64 = 90;

pub(super) fn lines(known: &Known) -> Vec<Line<'_>> {
    let mut facts: Vec<&Fact> = known.facts.iter().filter(|fact| fact.stands()).collect();
    facts.sort_by_key(|fact| (fact.key, Reverse(fact.last_said.map(CallTime::instant))));
    let (channels, others): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| fact.key == Key::ContactBy);
    let mut lines: Vec<Line> = others.into_iter().filter_map(|fact| line(known, fact)).collect();
    // Only a name that is not in doubt heads the brief.
    if let Some(name) = lines.iter_mut().find(|line| line.label == "name") {
        (name.rank, name.section) = (Rank::Name, Section::Who);
    }
    lines.extend(channels.chunk_by(|a, b| a.said == b.said).map(contact));
    lines
}

fn line<'a>(known: &Known, fact: &'a Fact) -> Option<Line<'a>> {
    let is_lasting = matches!(fact.qualifier, Some(Label::Kind(Qualifier::Account | Qualifier::Policy)));
    let is_fresh =
        || known.days_since(fact.last_said) <= REFERENCE_MATTERS_FOR || known.is_from_the_last_call(&fact.evidence);
    let (rank, section) = match fact.key {
        Key::Detail if is_a_need(&fact.value) => (Rank::Need, Section::Wishes),
        Key::Detail => (Rank::Detail, Section::Facts),
        Key::Preference => (Rank::Preference, Section::Wishes),
        Key::Reference if !is_lasting => is_fresh().then_some((Rank::Reference, Section::Facts))?,
        _ => (Rank::Particular, Section::Facts),
    };
    let is_quotation = matches!(fact.key, Key::Detail | Key::Preference);
    // A passing detail, or one side of a dispute, is weighed by its age.
    let is_dated = matches!(rank, Rank::Detail | Rank::Reference) || fact.status == FactStatus::Disputed;
    let said = fact.last_said.filter(|_| is_dated).map(|time| format!("said {}", day(time.date())));
    let remarks = disputed(fact).into_iter().chain(said.as_deref()).collect::<Vec<_>>().join(", ");
    let label = match (is_quotation, remarks.is_empty()) {
        (true, _) => remarks,
        (false, true) => what(fact),
        (false, false) => format!("{} ({remarks})", what(fact)),
    };
    let line = Line::new(rank, section, Part::Facts(vec![fact]), fact.evidence.last().into_iter().cloned().collect());
    Some(Line { label, cited_text: fact.value.clone(), is_quotation, ..line })
}

/// What one wish allows and rules out.
fn contact<'a>(facts: &[&'a Fact]) -> Line<'a> {
    let ruling = |fact: &&Fact| {
        let doubt = disputed(fact).map(|doubt| format!(" ({doubt})")).unwrap_or_default();
        consent(fact) + &doubt
    };
    let mut cited: Vec<_> = facts.iter().filter_map(|fact| fact.evidence.last().cloned()).collect();
    cited.dedup();
    let label = facts.iter().map(ruling).collect::<Vec<_>>().join("; ");
    Line::new(Rank::Contact, Section::Wishes, Part::Facts(facts.to_vec()), cited)
        .quoting(label, facts[0].said.as_deref())
}

fn disputed(fact: &Fact) -> Option<&'static str> {
    (fact.status == FactStatus::Disputed).then_some("disputed")
}
