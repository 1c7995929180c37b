//! The moments at which one fact took another's place.

use callmem_domain::{CallTime, Citation};
use callmem_memory::{Fact, FactStatus, Key};

use crate::wording::{on, quoted, what};

pub(super) struct Change<'a> {
    pub at: CallTime,
    old: &'a Fact,
    new: &'a Fact,
}

/// Oldest first. A value that was only corrected never held, so it makes no change.
pub(super) fn changes(facts: &[Fact]) -> impl DoubleEndedIterator<Item = Change<'_>> {
    let held = || facts.iter().filter(|fact| fact.status != FactStatus::Retracted && fact.key != Key::Reference);
    let mut changes = Vec::new();
    for (old, at) in held().filter_map(|fact| Some((fact, fact.valid_to?))) {
        let successors =
            held().filter(|new| (new.key, new.valid_from) == (old.key, Some(at)) && new.value != old.value);
        let is_alike =
            |new: &&Fact| new.qualifier == old.qualifier || new.qualifier.is_none() || old.qualifier.is_none();
        let new = successors.filter(is_alike).min_by_key(|new| new.qualifier != old.qualifier);
        changes.extend(new.map(|new| Change { at, old, new }));
    }
    changes.sort_by_key(|change| (change.at.instant(), change.new.key, change.new.qualifier, &change.old.value));
    changes.dedup_by_key(|change| &change.new.id);
    changes.into_iter()
}

impl Change<'_> {
    pub fn with_values(&self) -> String {
        let (old, new) = (quoted(&self.old.value), quoted(&self.new.value));
        format!("{} the {} changed from {old} to {new}.", on(Some(self.at)), what(self.new))
    }

    pub fn without_values(&self) -> String {
        format!("The {} changed {}.", what(self.new), on(Some(self.at)))
    }

    pub fn evidence(&self) -> impl Iterator<Item = Citation> {
        self.old.evidence.first().into_iter().chain(self.new.evidence.first()).cloned()
    }
}
