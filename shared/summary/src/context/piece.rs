//! One line of context: where it is from, what it is, and its words as a JSON string.

use callmem_domain::{CallTime, Citation, MaskedTurn, Role, estimate_tokens};
use callmem_memory::{Fact, Key};
use serde::{Deserialize, Serialize};

use crate::{
    brief::{Line, Rank},
    wording::{cut, day, gist, is_invisible, what},
};

/// In characters. A longer id is whole only in the citations.
const LONGEST_ID: usize = 48;

/// What a piece of context rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Source {
    Call(Citation),
    Document { document: String, section: usize, start: usize, end: usize },
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// In callmem's words alone.
    labels: Vec<String>,
    text: String,
    /// The words of `text`, for comparing.
    gist: String,
    pub(super) sources: Vec<Source>,
    /// Its label says how it stands today, which the same words from elsewhere would not.
    has_standing: bool,
    pub(super) live_turn: Option<usize>,
}

impl Piece {
    pub fn of_turn(role: Role, time: Option<CallTime>, text: &str, citations: Vec<Citation>) -> Self {
        Self::new(dated(&format!("{} said", speaker(role)), time), text, citations)
    }

    pub fn of_fact(fact: &Fact) -> Self {
        let (what, text) = match (fact.key, &fact.said) {
            (Key::ContactBy, Some(said)) => (format!("{} is {}", what(fact), consent(fact)), said),
            _ => (what(fact), &fact.value),
        };
        let cited = fact.evidence.iter().rev().take(1).cloned().collect();
        Self { has_standing: true, ..Self::new(format!("{} {what}", fact.status), text, cited) }
    }

    pub fn of_summary(time: Option<CallTime>, text: &str, citations: Vec<Citation>) -> Self {
        Self::new(dated("summary", time), text, citations)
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
        Self { has_standing: true, ..piece }
    }

    fn new(label: String, text: &str, citations: Vec<Citation>) -> Self {
        let sources = citations.into_iter().map(Source::Call).collect();
        let text = text.trim().to_owned();
        Self { labels: vec![label], gist: gist(&text), text, sources, has_standing: false, live_turn: None }
    }

    pub(super) fn has_words(&self) -> bool {
        !self.text.is_empty()
    }

    /// Whether `other` says nothing that this does not.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_same_place = self.sources.iter().any(|own| other.sources.iter().any(|it| own.overlaps(it)));
        match (self.live_turn, other.live_turn) {
            // A second "yes" answers another question.
            (_, Some(_)) => false,
            // A summary's sentence is its span under a label.
            _ if !other.has_standing && !self.has_standing && other.is_within(self) => true,
            _ => self.gist.contains(&other.gist) && (is_same_place || !other.has_standing),
        }
    }

    fn is_within(&self, other: &Self) -> bool {
        let is_whole = !other.text.ends_with('…');
        is_whole && matches!((&self.sources[..], &other.sources[..]), ([own], [outer]) if outer.holds(own))
    }

    pub(super) fn with_label_of(mut self, other: &Self) -> Self {
        if other.has_standing {
            let new: Vec<_> = other.labels.iter().filter(|label| !self.labels.contains(label)).cloned().collect();
            self.labels.extend(new);
            self.has_standing = true;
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
        format!("\n[{place}] {}: {}", self.labels.join("; "), json_string(&self.text))
    }
}

impl Source {
    fn overlaps(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Call(a), Self::Call(b)) if a.conversation == b.conversation && a.span.overlaps(b.span))
    }

    fn holds(&self, other: &Self) -> bool {
        let (Self::Call(outer), Self::Call(inner)) = (self, other) else { return self == other };
        self.overlaps(other) && outer.span.start <= inner.span.start && inner.span.end <= outer.span.end
    }
}

fn consent(fact: &Fact) -> &'static str {
    if fact.value == "no" { "refused" } else { "given" }
}

fn speaker(role: Role) -> &'static str {
    match role {
        Role::Agent => "agent",
        Role::Customer => "customer",
        Role::Unknown => "speaker",
    }
}

fn dated(label: &str, time: Option<CallTime>) -> String {
    time.map_or(label.into(), |time| format!("{label}, {}", day(time.date())))
}

/// An id is a user's text too, and stands outside the quotes.
fn name(id: &str) -> String {
    id.chars().take(LONGEST_ID).map(|c| if c.is_alphanumeric() || "-./".contains(c) { c } else { '_' }).collect()
}

/// Beyond what JSON demands, it escapes whatever else could end a line, a tag or a code block.
fn json_string(text: &str) -> String {
    let mut escaped = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        if is_invisible(c) || "<`".contains(c) {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
