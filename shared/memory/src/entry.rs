//! What is kept of each conversation for the fold to read.

use std::{collections::HashMap, fmt};

use callmem_domain::{CallTime, Citation, Header, MaskedTurn, Mode, Record, Span, Tier};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Claim, Key, Remark, claims, commitment::remarks, form::Form, words::Words};

/// A keyed hash, which names something that was said without holding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(pub u64);

/// Short enough to type, as it need only differ among one customer's.
impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:010x}", self.0 >> 24)
    }
}

/// Gives out ids, numbering those that come from a mark already used.
#[derive(Default)]
pub(crate) struct Namer(HashMap<String, usize>);

impl Namer {
    pub fn name(&mut self, mark: Mark) -> String {
        match *self.0.entry(mark.to_string()).and_modify(|times| *times += 1).or_insert(1) {
            1 => mark.to_string(),
            times => format!("{mark}-{times}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Claim(Claim),
    Promise(Remark),
    Resolution(Remark),
}

/// A statement, and when and where it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Of what is said and the conversation, so it is the same when the call is read again.
    pub id: Mark,
    /// Of what is said alone.
    pub content: Mark,
    pub conversation: String,
    pub said_at: Option<CallTime>,
    pub learnt_at: Timestamp,
    pub statement: Statement,
}

/// Entries are filed by kind, so that a bounded read can take some of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Claims(Key),
    /// Values and wishes that people gave or corrected, which no number of calls or other notes may crowd out.
    Decisions,
    /// The details and references that people noted.
    Notes,
    /// Needs, and account and policy numbers, which no number of lesser details or orders may crowd out.
    Lasting,
    Promises,
    Resolutions,
}

/// What a dossier is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Facts,
    Commitments,
}

impl Subject {
    pub fn shelves(self) -> Vec<Shelf> {
        match self {
            Self::Facts => Key::VARIANTS
                .iter()
                .copied()
                .map(Shelf::Claims)
                .chain([Shelf::Decisions, Shelf::Notes, Shelf::Lasting])
                .collect(),
            Self::Commitments => vec![Shelf::Promises, Shelf::Resolutions],
        }
    }
}

impl fmt::Display for Shelf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Claims(key) => key.fmt(f),
            Self::Decisions => "decisions".fmt(f),
            Self::Lasting => "lasting".fmt(f),
            Self::Notes => "notes".fmt(f),
            Self::Promises => "promises".fmt(f),
            Self::Resolutions => "resolutions".fmt(f),
        }
    }
}

/// All that a conversation adds to its customer's dossier. `hash` is keyed, and the same for a whole tenant.
pub fn entries(
    header: &Header,
    turns: &[MaskedTurn],
    records: &[Record],
    learnt_at: Timestamp,
    hash: impl Fn(&str) -> u64,
) -> Vec<Entry> {
    let claims = claims(header, turns, records).into_iter().map(Statement::Claim);
    claims
        .chain(remarks(header.note, turns, records))
        .map(|statement| Entry::new(header, statement, learnt_at, &hash))
        .collect()
}

impl Entry {
    fn new(header: &Header, statement: Statement, learnt_at: Timestamp, hash: impl Fn(&str) -> u64) -> Self {
        let hash = |text: &str| Mark(hash(&format!("mark/{text}")));
        let said = |remark: &Remark| Words::of(&remark.text).iter().collect::<Vec<_>>().join(" ");
        let content = match &statement {
            Statement::Claim(claim) => {
                let channel = claim.channel().map(|channel| channel.to_string()).unwrap_or_default();
                format!("{}/{channel}/{}", claim.key, Form::of(claim.key, &claim.value))
            }
            Statement::Promise(remark) => format!("promise/{}/{}", remark.by, said(remark)),
            Statement::Resolution(remark) => format!("resolution/{}", said(remark)),
        };
        let (id, content) = (hash(&format!("{content}\n{}", header.id)), hash(&content));
        Self { id, content, conversation: header.id.clone(), said_at: header.started_at, learnt_at, statement }
    }

    pub fn claim(&self) -> Option<&Claim> {
        match &self.statement {
            Statement::Claim(claim) => Some(claim),
            Statement::Promise(_) | Statement::Resolution(_) => None,
        }
    }

    /// Whether it gives a value that another could contradict.
    pub fn can_be_disputed(&self) -> bool {
        self.claim().is_some_and(|claim| claim.affirms() && !claim.key.is_list())
    }

    pub fn shelf(&self) -> Shelf {
        match &self.statement {
            Statement::Claim(claim) if claim.is_lasting() => Shelf::Lasting,
            Statement::Claim(Claim {
                tier: Tier::Human,
                key: Key::Detail | Key::Reference,
                mode: Mode::Stated,
                ..
            }) => Shelf::Notes,
            Statement::Claim(Claim { tier: Tier::Human, .. }) => Shelf::Decisions,
            Statement::Claim(claim) => Shelf::Claims(claim.key),
            Statement::Promise(_) => Shelf::Promises,
            Statement::Resolution(_) => Shelf::Resolutions,
        }
    }

    /// The same for entries that only repeat each other, of which the first and the last tell the fold enough.
    pub fn gist(&self) -> String {
        let manner = self.claim().map(|claim| (claim.qualifier.map(|it| it.to_string()), claim.mode));
        let manner = manner.map(|(qualifier, mode)| format!("{}/{mode}", qualifier.unwrap_or_default()));
        format!("{}/{}", self.content.0, manner.unwrap_or_default())
    }

    /// When it was said or, if nobody knows, the latest that it can have been.
    pub fn time(&self) -> Timestamp {
        self.said_at.map_or(self.learnt_at, CallTime::instant)
    }

    pub fn span(&self) -> Span {
        match &self.statement {
            Statement::Claim(claim) => claim.span,
            Statement::Promise(remark) | Statement::Resolution(remark) => remark.span,
        }
    }

    pub fn citation(&self) -> Citation {
        Citation { conversation: self.conversation.clone(), span: self.span() }
    }
}
