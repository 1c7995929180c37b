//! Which values a claim clashes with, and how.

use callmem_domain::{Mode, Qualifier};
use jiff::SignedDuration;

use super::spell::{Said, Spell};
use crate::{Key, Label, Outcome, form::Form};

/// People change their details and do not say so. But two values this close together more likely hide a mistake.
const TIME_TO_CHANGE: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A value arriving among those that stand.
pub(super) struct Arrival<'a, 'b> {
    pub said: Said<'a>,
    pub form: &'b Form,
    pub mode: Mode,
    pub qualifier: Option<Label>,
    /// The call itself says which value this one follows, so there is no other to look for.
    pub has_predecessor: bool,
}

impl Arrival<'_, '_> {
    pub fn clashes(&self, standing: &[(usize, &Spell)]) -> Vec<(usize, Outcome)> {
        let those = |test: &dyn Fn(&Spell) -> bool| Vec::from_iter(standing.iter().copied().filter(|(_, it)| test(it)));
        let is_near = |it: &Spell| self.said.claim.fits(it.qualifier) && it.form.is_near(self.form);
        let key = self.said.claim.key;
        let kind = |label| if let Some(Label::Kind(kind)) = label { Some(kind) } else { None };
        let same_slot = those(&|it| slot(key, kind(it.qualifier)) == slot(key, kind(self.qualifier)));
        let rivals = match (key, self.mode, kind(self.qualifier)) {
            (Key::Detail | Key::Preference, ..) | (_, Mode::Addition, _) => Vec::new(),
            (_, Mode::Correction, _) if those(&is_near).len() == 1 => those(&is_near),
            (Key::Reference, Mode::Update, Some(Qualifier::Account | Qualifier::Policy)) if !self.has_predecessor => {
                same_slot
            }
            (Key::Reference, ..) => Vec::new(),
            _ if same_slot.iter().any(|(_, it)| !it.is_extra) => {
                same_slot.into_iter().filter(|(_, it)| !it.is_extra).collect()
            }
            (_, Mode::Stated, _) => Vec::new(),
            _ if self.has_predecessor => Vec::new(),
            _ if !same_slot.is_empty() => same_slot,
            // "My new mobile is" replaces "my number is". A billing address does not replace the address.
            (.., Some(Qualifier::Mobile | Qualifier::Home)) => those(&|it| it.qualifier.is_none() && !it.is_extra),
            (.., Some(_)) => Vec::new(),
            // "I've moved" leaves the office where it was, and is unclear if two other addresses stand.
            (.., None) => {
                let qualified = those(&|it| kind(it.qualifier) != Some(Qualifier::Work));
                if qualified.iter().any(|(_, it)| !it.form.agrees_with(&qualified[0].1.form)) {
                    return qualified.into_iter().map(|(at, _)| (at, Outcome::Unclear)).collect();
                }
                qualified
            }
        };
        rivals.into_iter().map(|(at, rival)| (at, self.outcome(rival))).collect()
    }

    pub fn outcome(&self, rival: &Spell) -> Outcome {
        let in_one_call = self.said.is_from_call_of(rival.first());
        let elapsed = self.said.time().duration_since(rival.last().time());
        let is_name = self.said.claim.key == Key::Name;
        match self.mode {
            Mode::Stated if self.form.complements(&rival.form, in_one_call) => Outcome::NoClash,
            // Nobody knows which came first.
            _ if self.said.at.is_none() && !in_one_call => Outcome::Unclear,
            Mode::Correction => Outcome::Correction,
            Mode::Update => Outcome::Update,
            // Another name is as likely another person on the same account.
            _ if !is_name && (elapsed >= TIME_TO_CHANGE || rival.form.is_fragment()) => Outcome::Update,
            _ => Outcome::Unclear,
        }
    }
}

/// Values of one slot cannot hold together. An address with no qualifier is the one at home.
fn slot(key: Key, qualifier: Option<Qualifier>) -> Option<Qualifier> {
    qualifier.filter(|&it| key == Key::Phone || it != Qualifier::Home)
}
