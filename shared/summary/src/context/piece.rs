//! One line of context: where it is from, what it is, and its words as a JSON string.

use callmem_domain::{CallTime, Citation, MaskedTurn, Role, estimate_tokens};
use callmem_memory::{Fact, Key};

use super::{
    Source,
    quoting::{json_string, name},
};
use crate::{
    brief::{Line, Rank},
    wording::{consent, cut, day, gist, what},
};

#[derive(Clone, Debug)]
pub struct Piece {
    /// In callmem's words alone.
    labels: Vec<String>,
    text: String,
    /// The words of `text`, for comparing.
    gist: String,
    pub(super) sources: Vec<Source>,
    /// Wherever it was said, which for a fact may be in more places than it cites.
    places: Vec<Source>,
    nature: Nature,
    /// Given unless a label gives it.
    day: Option<String>,
    pub(super) live_turn: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Nature {
    /// The words of the span that it cites, perhaps with a few of callmem's around them.
    Words,
    /// Its label says how it stands today, which the same words from elsewhere would not.
    Standing,
    /// Words that have taken over such a label.
    Both,
}

impl Piece {
    pub fn of_turn(role: Role, time: Option<CallTime>, text: &str, citations: Vec<Citation>) -> Self {
        Self { day: time.map(|time| day(time.date())), ..Self::new(speaker(role).into(), text, citations) }
    }

    pub fn of_fact(fact: &Fact) -> Self {
        let (what, text) = match (fact.key, &fact.said) {
            (Key::ContactBy, Some(said)) => (format!("preference, {}", consent(fact)), said),
            _ => (what(fact), &fact.value),
        };
        let piece = Self::new(format!("{} {what}", fact.status), text, fact.evidence.iter().rev().cloned().collect());
        Self { nature: Nature::Standing, sources: piece.places.iter().take(1).cloned().collect(), ..piece }
    }

    pub fn of_summary(time: Option<CallTime>, text: &str, citations: Vec<Citation>) -> Self {
        Self { day: time.map(|time| day(time.date())), ..Self::new("summary".into(), text, citations) }
    }

    pub fn of_document(headings: &[String], text: &str, source: Source) -> Self {
        let text = if headings.is_empty() { text.into() } else { format!("{}: {text}", headings.join(" / ")) };
        Self { sources: vec![source], ..Self::new("document".into(), &text, Vec::new()) }
    }

    pub(super) fn of_live_turn((number, turn): (usize, &MaskedTurn)) -> Self {
        Self { live_turn: Some(number), ..Self::new(speaker(turn.role).into(), turn.text.as_str(), Vec::new()) }
    }

    pub(super) fn of_line(line: &Line) -> Self {
        let kind = match line.rank {
            Rank::Contact | Rank::Preference => "preference",
            Rank::Owed | Rank::Lapsed => "commitment",
            Rank::Repeat | Rank::Narrative => "history",
            Rank::Call => "call",
            _ => "fact",
        };
        let piece = match (line.facts(), line.label.as_str(), line.cited_text.as_str()) {
            // As a hit would give it, so that the two are one.
            ([fact], _, _) => Self::of_fact(fact),
            (_, label, "") => Self::new(kind.into(), label, line.citations.clone()),
            (_, "", text) => Self::new(kind.into(), text, line.citations.clone()),
            (_, label, text) => Self::new(format!("{kind}, {label}"), text, line.citations.clone()),
        };
        let is_a_quotation = line.rank == Rank::Narrative && line.cited_text.ends_with('”');
        Self { nature: if is_a_quotation { Nature::Words } else { Nature::Standing }, ..piece }
    }

    fn new(label: String, text: &str, citations: Vec<Citation>) -> Self {
        let places: Vec<Source> = citations.into_iter().map(Source::Call).collect();
        let (text, sources) = (text.trim().to_owned(), places.clone());
        Self {
            labels: vec![label],
            gist: gist(&text),
            text,
            sources,
            places,
            nature: Nature::Words,
            day: None,
            live_turn: None,
        }
    }

    pub(super) fn has_words(&self) -> bool {
        !self.text.is_empty()
    }

    /// Whether `other` says nothing that this does not.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_same_place = other.places.iter().any(|place| self.is_at(place));
        let has_its_words = self.gist.contains(&other.gist);
        match other.nature {
            // A second "yes" answers another question.
            _ if other.live_turn.is_some() => false,
            Nature::Words => has_its_words || self.nature != Nature::Standing && other.is_within(self),
            Nature::Standing | Nature::Both => has_its_words && is_same_place,
        }
    }

    fn is_at(&self, place: &Source) -> bool {
        self.places.iter().any(|own| own.overlaps(place))
    }

    /// Says so in its label if its words gave any of these facts that no longer holds.
    pub(super) fn warning_of(mut self, facts: &[Fact]) -> Self {
        let is_a_quotation = self.nature == Nature::Words;
        for fact in facts.iter().filter(|fact| is_a_quotation && !fact.stands()) {
            let warning = format!("has a {} {}", fact.status, what(fact));
            // A fact cites each call once, and a read-back gives the value again.
            let is_void = fact.key != Key::ContactBy
                && !facts.iter().any(|it| it.stands() && gist(&it.value).contains(&gist(&fact.value)));
            if (fact.evidence.iter().any(|cited| self.is_at(&Source::Call(cited.clone())))
                || is_void && self.gist.contains(&gist(&fact.value)))
                && !self.labels.contains(&warning)
            {
                self.labels.push(warning);
            }
        }
        self
    }

    fn is_within(&self, other: &Self) -> bool {
        let is_whole = !other.text.ends_with('…');
        is_whole && matches!((&self.sources[..], &other.sources[..]), ([own], [outer]) if outer.holds(own))
    }

    pub(super) fn with_label_of(mut self, other: &Self) -> Self {
        if other.nature != Nature::Words {
            let new: Vec<_> = other.labels.iter().filter(|label| !self.labels.contains(label)).cloned().collect();
            self.labels.extend(new);
            self.nature = if self.nature == Nature::Standing { Nature::Standing } else { Nature::Both };
        }
        self
    }

    /// Cut at a word so as to take at most `most` tokens, unless that is under `least`.
    pub(super) fn cut_to(self, most: usize, least: usize) -> Self {
        let shortened = |chars| {
            let text = cut(&self.text, chars);
            Self { gist: gist(&text), text, ..self.clone() }
        };
        if most < least || self.tokens() <= most {
            return self;
        }
        // No token is reckoned at more characters than this.
        let lengths: Vec<usize> = (least..self.text.len().min(most * 10)).collect();
        let fitting = lengths.partition_point(|&chars| shortened(chars).tokens() <= most);
        lengths[..fitting].last().map_or_else(|| self.clone(), |&chars| shortened(chars))
    }

    pub(super) fn tokens(&self) -> usize {
        estimate_tokens(&self.line())
    }

    /// With the line break before it.
    pub(super) fn line(&self) -> String {
        let place = match (self.live_turn, self.sources.first()) {
            (Some(turn), _) => format!("live#{turn}"),
            (_, Some(Source::Call(cited))) => format!("{}#{}", name(&cited.conversation), cited.span.turn),
            (_, Some(Source::Document { document, section, .. })) => format!("{}#{section}", name(document)),
            (None, None) => String::new(),
        };
        let labels = self.labels.join("; ");
        let day = self.day.iter().find(|&day| !labels.contains(day)).map(|day| format!("{day}, ")).unwrap_or_default();
        format!("\n[{place}] {day}{labels}: {}", json_string(&self.text))
    }
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::Agent => "agent",
        Role::Customer => "customer",
        Role::Unknown => "speaker",
    }
}
