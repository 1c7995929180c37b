//! What a pack made of a call. `models/trainer/stance.py` decodes stances in the same way to score a pack.

use std::ops::Range;

use callmem_domain::{Candidate, ContactWish, Mode, Owner, Qualifier, RecordType, Span, Stance};

use super::manifest::StanceHeads;

/// A detail is the customer's only if that is clearly likelier than not.
const LEAST_OWNER: f32 = 0.6;
/// The share of a clause's words that must agree on a channel. One clause may speak of several in turn.
const LEAST_CONTACT: f32 = 0.25;
/// A token less likely than this to be in a detail of the customer's is not kept, and most are not.
const LEAST_KEPT: f32 = 0.05;

#[derive(Debug, PartialEq)]
pub struct Reading {
    /// In span order.
    pub candidates: Vec<Candidate>,
    pub(super) stances: Option<Stances>,
    pub(super) failed: Vec<RecordType>,
}

impl Reading {
    /// How the detail at `span` was said, whoever found it. None if its type has no stance, or the pack reads none.
    pub fn stance(&self, kind: RecordType, span: Span) -> Option<Stance> {
        let is_read = kind.has_stance() && !self.failed.contains(&kind);
        self.stances.as_ref().filter(|_| is_read).map(|stances| stances.of(kind, span))
    }
}

/// The tokens that may be in a detail of the customer's, in order.
#[derive(Debug, PartialEq)]
pub(super) struct Stances {
    heads: StanceHeads,
    /// Each runs up to the next token, so that those of a span cover all of it.
    places: Vec<Span>,
    /// A row for each place, in 255ths, laid out as [`StanceHeads`] says.
    probabilities: Vec<u8>,
}

impl Stances {
    pub fn new(heads: StanceHeads) -> Self {
        Self { heads, places: Vec::new(), probabilities: Vec::new() }
    }

    /// Takes a place for each row.
    pub fn extend(&mut self, rows: &[f32], places: impl Iterator<Item = Option<Span>>) {
        for (row, place) in rows.chunks(self.heads.width()).zip(places) {
            if let Some(place) = place.filter(|_| row[StanceHeads::CUSTOMER] >= LEAST_KEPT) {
                self.places.push(place);
                self.probabilities.extend(row.iter().map(|probability| (probability * 255.0).round() as u8));
            }
        }
    }

    fn of(&self, kind: RecordType, span: Span) -> Stance {
        // The mean of a column over the span, in which each token counts as far as it is the customer's.
        let owned = |column| self.mean(span, |row| row(StanceHeads::CUSTOMER) * row(column));
        let customer = self.mean(span, |row| row(StanceHeads::CUSTOMER));
        if customer < LEAST_OWNER {
            return Stance { owner: Owner::Other, mode: Mode::Stated, qualifier: None, contact: Vec::new() };
        }

        let modes = Vec::from_iter(self.heads.modes().map(|(mode, column)| (mode, owned(column) / customer)));
        let holds = modes.iter().filter(|(mode, _)| is_asserted(*mode)).map(|(_, share)| share).sum::<f32>() >= 0.5;
        let likeliest = modes.iter().filter(|(mode, _)| is_asserted(*mode) == holds).max_by(|a, b| a.1.total_cmp(&b.1));
        let is_said = |&(qualifier, column): &_| qualifies(qualifier, kind) && owned(column) / customer > 0.5;
        Stance {
            owner: Owner::Customer,
            mode: likeliest.map_or(Mode::Supposed, |&(mode, _)| mode),
            qualifier: self.heads.qualifiers().find(is_said).map(|(qualifier, _)| qualifier),
            contact: if holds && kind == RecordType::Preference { self.contact(span) } else { Vec::new() },
        }
    }

    fn contact(&self, span: Span) -> Vec<ContactWish> {
        let votes = |column| self.mean(span, |row| f32::from(row(column) > 0.5));
        let said = self.heads.channels().filter_map(|(channel, allowed, refused)| {
            let lead = votes(allowed) - votes(refused);
            (lead.abs() >= LEAST_CONTACT).then_some(ContactWish { channel, allowed: lead > 0.0 })
        });
        said.collect()
    }

    /// Over the span's characters, with zero for those of tokens that were not kept.
    fn mean(&self, span: Span, value: impl Fn(&dyn Fn(usize) -> f32) -> f32) -> f32 {
        let weighted = self.overlapping(span).map(|at| {
            let (place, row) = (self.places[at], &self.probabilities[at * self.heads.width()..]);
            let shared = place.end.min(span.end).saturating_sub(place.start.max(span.start));
            shared as f32 * value(&|column| f32::from(row[column]) / 255.0)
        });
        weighted.sum::<f32>() / span.chars().len().max(1) as f32
    }

    fn overlapping(&self, span: Span) -> Range<usize> {
        let first = self.places.partition_point(|place| (place.turn, place.end) <= (span.turn, span.start));
        first..self.places.partition_point(|place| (place.turn, place.start) < (span.turn, span.end))
    }
}

fn is_asserted(mode: Mode) -> bool {
    matches!(mode, Mode::Stated | Mode::Update | Mode::Addition | Mode::Correction)
}

fn qualifies(qualifier: Qualifier, kind: RecordType) -> bool {
    use Qualifier::*;
    match kind {
        RecordType::Address => matches!(qualifier, Billing | Shipping | Home | Work),
        RecordType::Phone => matches!(qualifier, Home | Work | Mobile),
        RecordType::Email => matches!(qualifier, Billing | Work),
        RecordType::Reference => matches!(qualifier, Account | Order | Policy | Claim | Ticket | Booking),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::{Channel, RecordType::*};

    use super::*;
    use crate::text::PackFiles;

    /// The stance of a span of four-letter tokens, each with the given probabilities by tag.
    fn stance(kind: RecordType, tokens: &[&[(&str, f32)]]) -> Stance {
        let heads = PackFiles::read(None).unwrap().manifest.stance.unwrap();
        let mut columns = vec![("customer".to_owned(), StanceHeads::CUSTOMER)];
        columns.extend(heads.modes().map(|(mode, column)| (mode.to_string(), column)));
        columns.extend(heads.qualifiers().map(|(qualifier, column)| (qualifier.to_string(), column)));
        columns.extend(heads.channels().flat_map(|(way, yes, no)| [(way.to_string(), yes), (format!("no_{way}"), no)]));
        let mut stances = Stances::new(heads.clone());
        for (at, tags) in tokens.iter().enumerate() {
            let mut row = vec![0.0; heads.width()];
            for (tag, probability) in *tags {
                row[columns.iter().find(|(name, _)| name == tag).unwrap().1] = *probability;
            }
            stances.extend(&row, [Some(Span { turn: 1, start: 4 * at, end: 4 * at + 4 })].into_iter());
        }
        stances.of(kind, Span { turn: 1, start: 0, end: 4 * tokens.len() })
    }

    #[test]
    fn an_owner_in_doubt_is_not_the_customer() {
        let own: &[_] = &[("customer", 1.0), ("stated", 1.0)];
        assert_eq!(stance(Phone, &[own, own, &[]]).owner, Owner::Customer);
        assert_eq!(stance(Phone, &[own, &[]]).owner, Owner::Other);
        assert_eq!(stance(Phone, &[&[("customer", 0.55)]]).owner, Owner::Other);
        assert_eq!(stance(Phone, &[]).owner, Owner::Other);
    }

    #[test]
    fn whether_a_value_holds_is_settled_before_how() {
        let holds = [("customer", 1.0), ("stated", 0.25), ("update", 0.35), ("former", 0.4)];
        assert_eq!(stance(Address, &[&holds]).mode, Mode::Update);
        let does_not = [("customer", 1.0), ("stated", 0.4), ("supposed", 0.35), ("former", 0.25)];
        assert_eq!(stance(Address, &[&does_not]).mode, Mode::Supposed);
    }

    #[test]
    fn a_qualifier_must_suit_the_type() {
        let mobile = [("customer", 1.0), ("stated", 1.0), ("mobile", 0.9)];
        assert_eq!([Phone, Address].map(|kind| stance(kind, &[&mobile]).qualifier), [Some(Qualifier::Mobile), None]);
    }

    #[test]
    fn each_part_of_a_clause_may_speak_of_its_own_channel() {
        let said = |tag| [("customer", 1.0), ("stated", 1.0), (tag, 0.9)];
        let contact = stance(Preference, &[&said("no_call"), &said("email"), &said("email")]).contact;
        let expected = [(Channel::Call, false), (Channel::Email, true)];
        assert_eq!(contact, expected.map(|(channel, allowed)| ContactWish { channel, allowed }));
        assert_eq!(stance(Preference, &[&said("no_text"), &said("text")]).contact, []);
    }
}
