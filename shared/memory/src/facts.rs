//! From a dossier to facts: each key's claims, taken in the order in which they were said.

mod clash;
mod spell;
#[cfg(test)]
mod tests;
mod timeline;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use callmem_domain::{CallTime, Mode};
use jiff::Timestamp;
use spell::{Ids, Said, Spell};
use timeline::Timeline;

use crate::{Dossier, Entry, Fact, FactStatus, Mark, Ruling, Target, entry::Namer};

/// Every fact that a dossier holds or has held.
pub struct Facts<'a> {
    timelines: Vec<Timeline<'a>>,
}

/// Two entries that clash, with nothing to say how.
#[derive(Clone, Copy, Debug)]
pub struct Dispute<'a> {
    pub earlier: &'a Entry,
    pub later: &'a Entry,
}

enum Event<'a> {
    Said(Said<'a>),
    Ruled { fact: &'a Target, replacement: Option<Said<'a>>, made_at: Timestamp },
}

impl<'a> Facts<'a> {
    pub fn of(dossier: &'a Dossier) -> Self {
        let mut said: Vec<Said> = dossier.entries.iter().filter_map(Said::of).collect();
        let line_of: HashMap<Mark, _> = said.iter().map(|it| (it.entry.content, it.line())).collect();
        let by_id: HashMap<Mark, Said> = said.iter().map(|&it| (it.entry.id, it)).collect();
        let (mut lines, mut placed) = (BTreeMap::<_, Vec<Event>>::new(), HashSet::new());
        for ruling in &dossier.rulings {
            let (fact, replacement) = match ruling {
                Ruling::Rejection { fact, .. } => (fact, None),
                Ruling::Correction { fact, replacement, .. } => (fact, by_id.get(replacement)),
                Ruling::Closure { .. } => continue,
            };
            placed.extend(replacement.map(|it| it.entry.id));
            let line =
                replacement.map(Said::line).or_else(|| fact.contents.iter().find_map(|it| line_of.get(it).copied()));
            // A correction counts from when the fact held, which may be long before it was made.
            let replacement = replacement.map(|&it| Said { at: Some(CallTime::utc(fact.at)), ..it });
            if let Some(line) = line {
                lines.entry(line).or_default().push(Event::Ruled { fact, replacement, made_at: ruling.made_at() });
            }
        }
        said.retain(|it| !placed.contains(&it.entry.id));
        said.into_iter().for_each(|it| lines.entry(it.line()).or_default().push(Event::Said(it)));

        let verdicts = dossier.verdicts.iter().map(|it| ((it.earlier, it.later), it.outcome)).collect();
        Self { timelines: lines.into_values().map(|events| Timeline::of(in_order(events), &verdicts)).collect() }
    }

    /// By key; within one, those that stand first, and then the newest.
    pub fn history(&self) -> Vec<Fact> {
        self.listed(|timeline, spell| Some(timeline.status(spell)))
    }

    /// The current and disputed facts.
    pub fn standing(&self) -> Vec<Fact> {
        self.listed(|timeline, spell| spell.stands().then(|| timeline.status(spell)))
    }

    /// The history up to `time`, as it is known now, each fact with the status that it had then.
    pub fn as_of(&self, time: Timestamp) -> Vec<Fact> {
        self.listed(|timeline, spell| timeline.status_at(spell, time))
    }

    /// The fact that has or once had this id, and how a ruling made at `now` is to name it.
    pub fn find(&self, id: &str, now: Timestamp) -> Option<(Fact, Target)> {
        let named = self.named().find(|(ids, ..)| ids.id == id);
        let (ids, timeline, spell) =
            named.or_else(|| self.named().filter(|(.., spell)| spell.answers_to(id)).last())?;
        Some((spell.fact(ids, timeline.status(spell)), spell.target(now)))
    }

    /// The clashes that are still open, and on which there is no verdict.
    pub fn disputes(&self) -> Vec<Dispute<'a>> {
        self.timelines.iter().flat_map(Timeline::disputes).collect()
    }

    fn listed(&self, status: impl Fn(&Timeline, &Spell) -> Option<FactStatus>) -> Vec<Fact> {
        let facts = self.named().filter_map(|(ids, timeline, spell)| Some(spell.fact(ids, status(timeline, spell)?)));
        let mut facts: Vec<Fact> = facts.collect();
        facts.reverse();
        facts.sort_by_key(|fact| (fact.key, !fact.stands(), Reverse(fact.last_said.map(CallTime::instant))));
        facts
    }

    /// A fact is named after its value. One that has the value of an earlier is numbered too.
    fn named(&self) -> impl Iterator<Item = (Ids, &Timeline<'a>, &Spell<'a>)> {
        let mut namer = Namer::default();
        self.timelines.iter().flat_map(move |timeline| {
            let names = Vec::from_iter(timeline.spells.iter().map(|spell| namer.name(spell.first().entry.content)));
            timeline.spells.iter().enumerate().map(move |(at, spell)| {
                let replaced_by = spell.successor.map(|successor| names[successor].clone());
                (Ids { id: names[at].clone(), replaced_by }, timeline, spell)
            })
        })
    }
}

/// By time, and never by arrival. Within a call, what is given up comes first and what replaces it last.
fn in_order(mut events: Vec<Event>) -> Vec<Event> {
    fn place<'a>(event: &Event<'a>) -> impl Ord + use<'a> {
        match event {
            Event::Said(Said { entry, claim, .. }) => {
                let step = if claim.affirms() { 1 + u8::from(claim.mode != Mode::Stated) } else { 0 };
                (None, Some((&entry.conversation, step, claim.span, claim.qualifier)))
            }
            Event::Ruled { made_at, .. } => (Some(*made_at), None),
        }
    }
    events.sort_by_key(|event| match event {
        Event::Said(said) => (said.entry.time(), place(event)),
        Event::Ruled { fact, .. } => (fact.at, place(event)),
    });
    let is_undated = |event: &Event| matches!(event, Event::Said(Said { at: None, .. }));
    events.chunk_by_mut(|a, b| is_undated(a) && is_undated(b)).for_each(|undated| undated.sort_by_key(place));
    events
}
