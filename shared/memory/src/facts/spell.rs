use callmem_domain::{CallTime, Channel, Tier};
use jiff::Timestamp;

use crate::{Claim, Entry, Fact, FactStatus, Key, Label, Target, form::Form};

/// How many forms of a value a ruling names it by.
const MAX_FORMS: usize = 16;

/// A claim, and the time from which it counts.
#[derive(Clone, Copy)]
pub(super) struct Said<'a> {
    pub entry: &'a Entry,
    pub claim: &'a Claim,
    pub at: Option<CallTime>,
}

impl<'a> Said<'a> {
    pub fn of(entry: &'a Entry) -> Option<Self> {
        Some(Self { entry, claim: entry.claim()?, at: entry.said_at })
    }

    /// Only claims on one line can clash.
    pub fn line(&self) -> (Key, Option<Channel>) {
        (self.claim.key, self.claim.channel())
    }

    pub fn time(&self) -> Timestamp {
        self.at.map_or(self.entry.learnt_at, CallTime::instant)
    }

    pub fn is_from_call_of(&self, other: &Said) -> bool {
        self.entry.conversation == other.entry.conversation
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Superseded(Option<CallTime>),
    Retracted,
}

pub(super) struct Ids {
    pub id: String,
    pub replaced_by: Option<String>,
}

/// A fact in the making. It names others by their place in its timeline.
pub(super) struct Spell<'a> {
    said: Vec<Said<'a>>,
    pub value: &'a str,
    pub form: Form,
    pub qualifier: Option<Label>,
    pub from: Option<CallTime>,
    pub end: Option<End>,
    /// What took its place when it ended.
    pub successor: Option<usize>,
    /// It was given beside another value, and so is not the one that a change is likely to mean.
    pub is_extra: bool,
    pub rivals: Vec<usize>,
    pub displaced: Vec<usize>,
    pub ruled_at: Option<Timestamp>,
}

impl<'a> Spell<'a> {
    pub fn new(said: Said<'a>, form: Form) -> Self {
        Self {
            said: vec![said],
            value: &said.claim.value,
            form,
            qualifier: said.claim.qualifier,
            from: said.at,
            end: None,
            successor: None,
            is_extra: false,
            rivals: Vec::new(),
            displaced: Vec::new(),
            ruled_at: None,
        }
    }

    /// Adds evidence. A fuller form of the value takes over, unless a person gave this one.
    pub fn hear(&mut self, said: Said<'a>, form: Form) {
        if said.claim.affirms() && self.stands() {
            if self.ruled_at.is_none() && form.is_fuller_than(&self.form) {
                (self.value, self.form) = (&said.claim.value, form);
            }
            self.qualifier = self.qualifier.or(said.claim.qualifier);
            self.from = self.from.or(said.at);
        }
        self.said.push(said);
    }

    pub fn stands(&self) -> bool {
        self.end.is_none()
    }

    pub fn first(&self) -> &Said<'a> {
        &self.said[0]
    }

    pub fn last(&self) -> &Said<'a> {
        &self.said[self.said.len() - 1]
    }

    pub fn answers_to(&self, id: &str) -> bool {
        self.said.iter().any(|said| said.entry.content.to_string() == id)
    }

    /// From when it is known to have held. What is undated, is known to from when it was learnt.
    pub fn begins(&self) -> Timestamp {
        self.from.map_or(self.first().time(), CallTime::instant)
    }

    pub fn holds_at(&self, time: Timestamp) -> bool {
        self.begins() <= time
            && match self.end {
                None => true,
                Some(End::Superseded(to)) => to.is_some_and(|to| time < to.instant()),
                Some(End::Retracted) => false,
            }
    }

    pub fn target(&self, now: Timestamp) -> Target {
        let mut contents = Vec::new();
        for said in &self.said {
            if contents.len() < MAX_FORMS && !contents.contains(&said.entry.content) {
                contents.push(said.entry.content);
            }
        }
        let last = self.said.iter().map(Said::time).fold(self.begins(), Timestamp::max);
        Target { contents, qualifier: self.qualifier, at: if self.stands() { last.max(now) } else { last } }
    }

    pub fn fact(&self, Ids { id, replaced_by }: Ids, status: FactStatus) -> Fact {
        let claim = self.last().claim;
        let is_human = self.ruled_at.is_some() || self.said.iter().any(|said| said.claim.tier == Tier::Human);
        let entries = self.said.iter().map(|said| said.entry);
        Fact {
            id,
            key: claim.key,
            qualifier: self.qualifier,
            value: self.value.into(),
            said: (claim.key == Key::ContactBy && claim.text != claim.value).then(|| claim.text.clone()),
            status,
            valid_from: self.from,
            valid_to: if let Some(End::Superseded(to)) = self.end { to } else { None },
            replaced_by,
            last_said: entries.clone().filter_map(|entry| entry.said_at).max_by_key(|time| time.instant()),
            learnt_at: entries.clone().map(|entry| entry.learnt_at).fold(Timestamp::MAX, Timestamp::min),
            tier: if is_human { Tier::Human } else { claim.tier },
            ruled_at: self.ruled_at,
            evidence: entries.map(Entry::citation).collect(),
        }
    }
}
