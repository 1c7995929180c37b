//! The values of one key, as each claim and ruling leaves them.

mod claims;
mod rulings;

use std::collections::{BTreeSet, HashMap};

use callmem_domain::Mode;
use jiff::Timestamp;

use super::{
    Dispute, Event,
    spell::{End, Said, Spell},
};
use crate::{FactStatus, Key, Mark, Outcome, form::Form};

/// How many values a claim is compared with, besides those written the same, so that the fold stays linear.
const REACH: usize = 16;

type Verdicts = HashMap<(Mark, Mark), Outcome>;

#[derive(Default)]
pub(super) struct Timeline<'a> {
    pub spells: Vec<Spell<'a>>,
    standing: BTreeSet<usize>,
    by_content: HashMap<Mark, BTreeSet<usize>>,
    unjudged: Vec<(usize, usize, Dispute<'a>)>,
    /// What the call in hand has given up, for its next new value to follow.
    vacated: Option<usize>,
}

impl<'a> Timeline<'a> {
    pub fn of(events: Vec<Event<'a>>, verdicts: &Verdicts) -> Self {
        let mut timeline = Self::default();
        let said = |event: &Event<'a>| if let Event::Said(said) = event { Some(*said) } else { None };
        for call in events.chunk_by(|a, b| said(a).zip(said(b)).is_some_and(|(a, b)| a.is_from_call_of(&b))) {
            let modes: BTreeSet<Mode> = call.iter().filter_map(said).map(|it| it.claim.mode).collect();
            timeline.vacated = None;
            for event in call {
                match *event {
                    Event::Said(said) if said.claim.affirms() => _ = timeline.affirm(said, verdicts),
                    Event::Said(said) => timeline.deny(said, &modes),
                    Event::Ruled { fact, replacement, made_at } => timeline.rule(fact, replacement, made_at, verdicts),
                }
            }
        }
        timeline
    }

    pub fn status(&self, spell: &Spell) -> FactStatus {
        match spell.end {
            Some(End::Retracted) => FactStatus::Retracted,
            Some(End::Superseded(_)) => FactStatus::Superseded,
            None if spell.rivals.iter().any(|&rival| self.spells[rival].stands()) => FactStatus::Disputed,
            None => FactStatus::Current,
        }
    }

    pub fn status_at(&self, spell: &Spell, time: Timestamp) -> Option<FactStatus> {
        if !spell.holds_at(time) {
            (spell.begins() <= time).then(|| self.status(spell))
        } else if spell.rivals.iter().any(|&rival| self.spells[rival].holds_at(time)) {
            Some(FactStatus::Disputed)
        } else {
            Some(FactStatus::Current)
        }
    }

    pub fn disputes(&self) -> impl Iterator<Item = Dispute<'a>> {
        let open =
            self.unjudged.iter().filter(|(one, other, _)| [one, other].iter().all(|it| self.standing.contains(it)));
        open.map(|&(.., dispute)| dispute)
    }

    /// The spell that has the claim's value: one that stands if there is one, and of those the best fit.
    fn same(&self, said: Said, form: &Form) -> Option<usize> {
        let alike = self.by_content.get(&said.entry.content).into_iter().flatten().rev().take(REACH).copied();
        let reach = if matches!(said.claim.key, Key::Name | Key::Address) { REACH } else { 0 };
        let standing = self.standing.iter().rev().take(reach).copied();
        let is_same = |&at: &usize| {
            let spell = &self.spells[at];
            // "It's Ann, not Anna" must not be taken for a short form.
            let is_alike = if said.claim.mode == Mode::Stated { Form::resembles } else { Form::agrees_with };
            said.claim.fits(spell.qualifier) && is_alike(form, &spell.form)
        };
        let candidates = alike.chain(standing).chain((0..self.spells.len()).rev().take(reach));
        let fit = |spell: &Spell| (spell.stands(), spell.qualifier == said.claim.qualifier, spell.form == *form);
        candidates.filter(is_same).max_by_key(|&at| (fit(&self.spells[at]), at))
    }

    fn begin(&mut self, said: Said<'a>, form: Form) -> usize {
        self.spells.push(Spell::new(said, form));
        self.standing.insert(self.spells.len() - 1);
        self.spells.len() - 1
    }

    /// Retracts `old`, as `new` was true all along.
    fn replace(&mut self, old: usize, new: usize) {
        self.set_end(old, Some(End::Retracted));
        self.spells[old].successor = Some(new);
        let Spell { from, qualifier, is_extra, .. } = self.spells[old];
        let displaced = std::mem::take(&mut self.spells[old].displaced);
        let spell = &mut self.spells[new];
        spell.from = [from, spell.from].into_iter().flatten().min_by_key(|time| time.instant());
        (spell.qualifier, spell.is_extra) = (spell.qualifier.or(qualifier), is_extra);
        spell.displaced.extend(displaced);
        for rival in self.spells[old].rivals.clone().into_iter().rev().filter(|&rival| rival != new).take(REACH) {
            self.oppose(new, rival);
        }
    }

    /// Lets the spell be found by this way of putting its value.
    fn file(&mut self, said: Said, at: usize) {
        self.by_content.entry(said.entry.content).or_default().insert(at);
    }

    fn oppose(&mut self, one: usize, other: usize) {
        self.spells[one].rivals.push(other);
        self.spells[other].rivals.push(one);
    }

    fn set_end(&mut self, at: usize, end: Option<End>) {
        (self.spells[at].end, self.spells[at].successor) = (end, None);
        match end {
            Some(_) => self.standing.remove(&at),
            None => self.standing.insert(at),
        };
    }
}
