//! The values of one key, as each claim and ruling leaves them.

use std::collections::{BTreeSet, HashMap};

use callmem_domain::{Mode, Role};
use jiff::Timestamp;

use super::{
    Dispute, Event,
    clash::Arrival,
    spell::{End, Said, Spell},
};
use crate::{FactStatus, Key, Mark, Outcome, Target, form::Form};

/// How many values a claim is compared with, besides those written the same, so that the fold stays linear.
const REACH: usize = 16;

type Verdicts = HashMap<(Mark, Mark), Outcome>;

#[derive(Default)]
pub(super) struct Timeline<'a> {
    pub spells: Vec<Spell<'a>>,
    standing: BTreeSet<usize>,
    by_subject: HashMap<Mark, Vec<usize>>,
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

    /// Gives the spell that the claim begins or adds to.
    fn affirm(&mut self, said: Said<'a>, verdicts: &Verdicts) -> Option<usize> {
        let form = Form::of(said.claim.key, &said.claim.value);
        let (mut mode, mut has_predecessor) = (said.claim.mode, false);
        // An undated call may be from the time when an old value held.
        let known = self.same(said, &form).filter(|&at| self.spells[at].stands() || said.at.is_none());
        let (at, is_news) = if let Some(at) = known {
            let spell = &mut self.spells[at];
            let before = (spell.qualifier, spell.is_extra);
            spell.hear(said, form.clone());
            spell.is_extra &= !matches!(mode, Mode::Update | Mode::Correction);
            (at, spell.stands() && before != (spell.qualifier, spell.is_extra))
        } else if said.claim.key == Key::Address && form.is_fragment() && !self.standing.is_empty() {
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
        self.by_subject.entry(said.entry.subject).or_default().push(at);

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
                self.spells[at].displaced.push(rival);
            }
            Outcome::Correction => self.replace(rival, at),
            Outcome::NoClash | Outcome::Unclear => {}
        }
    }

    /// Takes in that a value is wrong or past. `modes` are those of the call's claims on this key.
    fn deny(&mut self, said: Said<'a>, modes: &BTreeSet<Mode>) {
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
        self.by_subject.entry(said.entry.subject).or_default().push(at);
        self.vacated = Some(at);
    }

    fn rule(&mut self, fact: &Target, replacement: Option<Said<'a>>, made_at: Timestamp, verdicts: &Verdicts) {
        let named =
            fact.subjects.iter().filter_map(|it| self.by_subject.get(it)).flat_map(|it| it.iter().rev().take(REACH));
        let fits = |spell: &Spell| spell.qualifier.zip(fact.qualifier).is_none_or(|(ours, theirs)| ours == theirs);
        let old = named.copied().filter(|&at| fits(&self.spells[at])).max_by_key(|&at| (self.spells[at].stands(), at));
        let Some(old) = old else {
            replacement.and_then(|said| self.affirm(said, verdicts));
            return;
        };
        let end = self.spells[old].end;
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
            }
            Some(said) => {
                let new = self.begin(said, Form::of(said.claim.key, &said.claim.value));
                self.by_subject.entry(said.entry.subject).or_default().push(new);
                self.replace(old, new);
                self.set_end(new, end);
                (self.spells[new].from, self.spells[new].ruled_at) = (self.spells[old].from, Some(made_at));
            }
            None => {
                self.set_end(old, Some(End::Retracted));
                for displaced in std::mem::take(&mut self.spells[old].displaced) {
                    if ![end, self.spells[displaced].end].contains(&Some(End::Retracted)) {
                        self.set_end(displaced, end);
                    }
                }
            }
        }
    }

    /// The spell that has the claim's value: one that stands if there is one, and of those the best fit.
    fn same(&self, said: Said, form: &Form) -> Option<usize> {
        let alike = self.by_subject.get(&said.entry.subject).into_iter().flatten().rev().take(REACH).copied();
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

    fn oppose(&mut self, one: usize, other: usize) {
        self.spells[one].rivals.push(other);
        self.spells[other].rivals.push(one);
    }

    fn set_end(&mut self, at: usize, end: Option<End>) {
        self.spells[at].end = end;
        match end {
            Some(_) => self.standing.remove(&at),
            None => self.standing.insert(at),
        };
    }
}
