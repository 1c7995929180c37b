//! One thing that a brief says.

use callmem_domain::Citation;
use callmem_memory::{Commitment, Fact};

use super::RecentCall;
use crate::{
    Sentence,
    wording::{capitalised, inline, quoted, says},
};

/// The order in which lines are given room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Name,
    Contact,
    Need,
    Owed,
    Preference,
    /// Where and how to reach them, and their account numbers.
    Particular,
    Repeat,
    Call,
    Reference,
    Detail,
    Narrative,
    Lapsed,
}

/// The order in which lines are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Who,
    Wishes,
    Owed,
    Facts,
    Calls,
    History,
}

#[derive(Clone, Debug)]
pub(crate) struct Line<'a> {
    pub rank: Rank,
    pub section: Section,
    /// In callmem's words alone. It may be empty.
    pub label: String,
    /// In a user's words, or drawn from them. It may be empty.
    pub cited_text: String,
    pub is_quotation: bool,
    pub citations: Vec<Citation>,
    pub part: Part<'a>,
}

/// What a line says, as data.
#[derive(Clone, Debug)]
pub(crate) enum Part<'a> {
    Facts(Vec<&'a Fact>),
    Promise(&'a Commitment),
    Call(RecentCall),
    Repeat(Sentence),
    Narrative(&'a Sentence),
}

impl Rank {
    /// How many lines it may have, so that no kind crowds out the rest.
    pub fn most(self) -> usize {
        match self {
            Self::Name | Self::Repeat => 1,
            Self::Lapsed => 2,
            Self::Call | Self::Reference => 3,
            Self::Need | Self::Preference | Self::Detail => 5,
            Self::Contact | Self::Owed => 8,
            Self::Particular | Self::Narrative => 12,
        }
    }
}

impl Section {
    pub(super) const LISTED: [Self; 5] = [Self::Wishes, Self::Owed, Self::Facts, Self::Calls, Self::History];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Who => "Who",
            Self::Wishes => "Needs and preferences",
            Self::Owed => "Commitments",
            Self::Facts => "Facts",
            Self::Calls => "Recent calls",
            Self::History => "History",
        }
    }
}

impl<'a> Line<'a> {
    pub(super) fn new(rank: Rank, section: Section, part: Part<'a>, citations: Vec<Citation>) -> Self {
        Self { rank, section, label: String::new(), cited_text: String::new(), is_quotation: false, citations, part }
    }

    pub(super) fn quoting(self, label: String, said: Option<&str>) -> Self {
        Self { label, cited_text: said.unwrap_or_default().into(), is_quotation: true, ..self }
    }

    pub fn facts(&self) -> &[&'a Fact] {
        if let Part::Facts(facts) = &self.part { facts } else { &[] }
    }

    /// What it adds to the `earlier` lines, if anything. Words that they quote already are not quoted again.
    pub(super) fn beyond(mut self, earlier: &[Self]) -> Option<Self> {
        let is_repeat = |other: &Self| match self.part {
            Part::Facts(_) if self.is_quotation => other.is_quotation && says(&other.cited_text, &self.cited_text),
            Part::Call(_) if other.is_quotation && !other.cited_text.is_empty() => {
                says(&other.cited_text, &self.cited_text) || says(&self.cited_text, &other.cited_text)
            }
            _ => false,
        };
        if self.cited_text.is_empty() || !earlier.iter().any(is_repeat) {
            return Some(self);
        }
        self.cited_text.clear();
        matches!(self.rank, Rank::Contact | Rank::Call).then_some(self)
    }

    pub(super) fn text(&self) -> String {
        let said = match self.part {
            // Its quotations were made safe when it was drafted, and prose is one line without markup.
            Part::Narrative(_) => self.cited_text.clone(),
            _ if self.is_quotation => quoted(&self.cited_text),
            _ => inline(&self.cited_text),
        };
        match (self.label.is_empty(), self.cited_text.is_empty()) {
            (true, _) => said,
            (false, true) => capitalised(&self.label),
            (false, false) => format!("{}: {said}", capitalised(&self.label)),
        }
    }
}
