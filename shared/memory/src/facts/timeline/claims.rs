//! What a claim does to a timeline.

use std::collections::BTreeSet;

use callmem_domain::{Mode, Role, Tier};

use super::{REACH, Timeline, Verdicts};
use crate::{
    Dispute, Key, Outcome,
    facts::{
        clash::Arrival,
        spell::{End, Said},
    },
    form::Form,
};

impl<'a> Timeline<'a> {
    /// Gives the spell that the claim begins or adds to.
    pub(super) fn affirm(&mut self, said: Said<'a>, verdicts: &Verdicts) -> Option<usize> {
        let form = Form::of(said.claim.key, &said.claim.value);
        let (mut mode, mut has_predecessor) = (said.claim.mode, false);
        // A postcode, given to pass a check, is no rival to the address.
        let is_scrap = said.claim.key == Key::Address && form.is_fragment() && said.claim.tier != Tier::Human;
        // An undated call may be from the time when an old value held.
        let known = self.same(said, &form).filter(|&at| self.spells[at].stands() || said.at.is_none());
        let (at, is_news) = if let Some(at) = known {
            let spell = &mut self.spells[at];
            let before = (spell.qualifier, spell.is_extra);
            spell.hear(said, form.clone());
            spell.is_extra &= !matches!(mode, Mode::Update | Mode::Correction);
            (at, spell.stands() && before != (spell.qualifier, spell.is_extra))
        } else if is_scrap && !self.standing.is_empty() {
            return None;
        } else {
            let at = self.begin(said, form.clone());
            self.spells[at].is_extra = mode == Mode::Addition;
            let can_follow = !said.claim.key.is_list() && mode != Mode::Addition || mode == Mode::Correction;
            if let Some(old) = self.vacated.take_if(|old| can_follow && said.claim.fits(self.spells[*old].qualifier)) {
                (mode, has_predecessor) = (self.follow(old, at, mode), true);
            }
            (at, true)
        };
        self.file(said, at);

        let spell = &self.spells[at];
        let arrival = Arrival { said, form: &form, mode, qualifier: spell.qualifier, has_predecessor };
        let others = self.standing.iter().rev().filter(|&&other| other != at).take(REACH);
        let others: Vec<_> = others.map(|&other| (other, &self.spells[other])).collect();
        let clashes = match is_news {
            true if !spell.is_extra => arrival.clashes(&others),
            false if spell.stands() && mode != Mode::Addition => {
                let rivals = others.iter().filter(|(other, _)| spell.rivals.contains(other));
                rivals.map(|&(other, rival)| (other, arrival.outcome(rival))).collect()
            }
            _ => Vec::new(),
        };
        clashes.into_iter().for_each(|(rival, outcome)| self.settle(said, at, rival, outcome, verdicts));
        Some(at)
    }

    /// Lets a new value take the place that its call has vacated. Gives how it then stands to the others.
    fn follow(&mut self, old: usize, new: usize, mode: Mode) -> Mode {
        let is_slip = self.spells[old].first().is_from_call_of(self.spells[new].first());
        self.spells[new].qualifier = self.spells[new].qualifier.or(self.spells[old].qualifier);
        self.spells[new].is_extra = self.spells[old].is_extra;
        self.spells[old].successor = Some(new);
        match self.spells[old].end {
            Some(End::Retracted) if is_slip && mode != Mode::Correction => mode,
            Some(End::Retracted) if is_slip => Mode::Stated,
            Some(End::Retracted) => {
                self.replace(old, new);
                Mode::Update
            }
            _ => Mode::Update,
        }
    }

    fn settle(&mut self, said: Said<'a>, at: usize, rival: usize, mut outcome: Outcome, verdicts: &Verdicts) {
        if outcome == Outcome::Unclear && !self.spells[at].rivals.contains(&rival) {
            let dispute = Dispute { earlier: self.spells[rival].last().entry, later: said.entry };
            match verdicts.get(&(dispute.earlier.id, dispute.later.id)) {
                Some(&verdict) => outcome = verdict,
                None => self.unjudged.push((at, rival, dispute)),
            }
            match outcome {
                Outcome::Unclear => self.oppose(at, rival),
                Outcome::NoClash => self.spells[at].is_extra = true,
                Outcome::Update | Outcome::Correction => {}
            }
        }
        match outcome {
            Outcome::Update => {
                self.set_end(rival, Some(End::Superseded(said.at)));
                self.spells[rival].successor = Some(at);
                self.spells[at].displaced.push(rival);
            }
            Outcome::Correction => self.replace(rival, at),
            Outcome::NoClash | Outcome::Unclear => {}
        }
    }

    /// Takes in that a value is wrong or past. `modes` are those of the call's claims on this key.
    pub(super) fn deny(&mut self, said: Said<'a>, modes: &BTreeSet<Mode>) {
        let form = Form::of(said.claim.key, &said.claim.value);
        let is_former = said.claim.mode == Mode::Former;
        let at = if let Some(at) = self.same(said, &form) {
            self.spells[at].hear(said, form);
            // "It's no longer that, I've moved" does not say that it never was.
            let is_past = is_former || modes.contains(&Mode::Update);
            if !self.spells[at].stands() || is_past && said.at.is_none() {
                return;
            }
            self.set_end(at, Some(if is_past { End::Superseded(said.at) } else { End::Retracted }));
            at
        } else if is_former || said.claim.by == Role::Customer && modes.iter().any(|&mode| mode < Mode::Withdrawn) {
            let at = self.begin(said, form);
            self.set_end(at, Some(if is_former { End::Superseded(said.at) } else { End::Retracted }));
            self.spells[at].from = said.at.filter(|_| !is_former);
            at
        } else {
            return;
        };
        self.file(said, at);
        self.vacated = Some(at);
    }
}
