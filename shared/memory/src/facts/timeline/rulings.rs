//! What a person's word does to a timeline.

use jiff::Timestamp;

use super::{REACH, Timeline, Verdicts};
use crate::{
    Target,
    facts::spell::{End, Said, Spell},
    form::Form,
};

impl<'a> Timeline<'a> {
    pub(super) fn rule(
        &mut self,
        fact: &Target,
        replacement: Option<Said<'a>>,
        made_at: Timestamp,
        verdicts: &Verdicts,
    ) {
        let named =
            fact.contents.iter().filter_map(|it| self.by_content.get(it)).flat_map(|it| it.iter().rev().take(REACH));
        let fits = |spell: &Spell| spell.qualifier.zip(fact.qualifier).is_none_or(|(ours, theirs)| ours == theirs);
        let old = named.copied().filter(|&at| fits(&self.spells[at])).max_by_key(|&at| (self.spells[at].stands(), at));
        let Some(old) = old else {
            replacement.and_then(|said| self.affirm(said, verdicts));
            return;
        };
        let Spell { end, successor, .. } = self.spells[old];
        self.spells[old].ruled_at = Some(made_at);
        match replacement {
            // To correct a fact to its own value is to vouch for it.
            Some(said) if end.is_none() && self.spells[old].value == said.claim.value => {
                self.affirm(said, verdicts);
            }
            Some(said) if end.is_none() => {
                self.set_end(old, Some(End::Retracted));
                self.vacated = Some(old);
                let new = self.affirm(said, verdicts);
                new.into_iter().for_each(|new| self.spells[new].ruled_at = Some(made_at));
                self.spells[old].successor = new.filter(|&new| new != old);
            }
            Some(said) => {
                let new = self.begin(said, Form::of(said.claim.key, &said.claim.value));
                self.file(said, new);
                self.replace(old, new);
                self.set_end(new, end);
                self.spells[new].successor = successor;
                (self.spells[new].from, self.spells[new].ruled_at) = (self.spells[old].from, Some(made_at));
            }
            None => {
                self.set_end(old, Some(End::Retracted));
                for displaced in std::mem::take(&mut self.spells[old].displaced) {
                    if ![end, self.spells[displaced].end].contains(&Some(End::Retracted)) {
                        self.set_end(displaced, end);
                        self.spells[displaced].successor = successor.filter(|&it| it != displaced);
                    }
                }
            }
        }
    }
}
