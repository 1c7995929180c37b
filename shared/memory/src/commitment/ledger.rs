//! From a dossier to commitments.

use std::{cmp::Reverse, collections::HashMap, ops::Range};

use callmem_domain::CallTime;
use jiff::{Timestamp, ToSpan, civil::Date, tz::Offset};

use super::matter::Matter;
use crate::{Commitment, CommitmentStatus, Dossier, Entry, Mark, Remark, Ruling, Statement, entry::Namer};

/// A promise lapses this many days after it was due or, if that is later or unknown, last made.
pub const DAYS_TO_LAPSE: i32 = 90;
/// How many of the newest unkept promises a remark is compared with, so that the fold stays linear.
const REACH: usize = 64;

struct Promise<'a> {
    made: Vec<(&'a Entry, &'a Remark)>,
    /// As it was first and last put.
    matters: [Matter<'a>; 2],
    due: Option<Date>,
    closed_at: Option<CallTime>,
    kept_by: Option<&'a Entry>,
}

/// Every commitment as it stands at `now`, with the marks by which a person can close it: those still owed first,
/// and then the newest.
pub fn commitments(dossier: &Dossier, now: Timestamp) -> Vec<(Commitment, Vec<Mark>)> {
    let closures = dossier.rulings.iter().filter_map(|ruling| match ruling {
        Ruling::Closure { promises, made_at } => Some(promises.iter().map(|&id| (id, *made_at))),
        _ => None,
    });
    let closed: HashMap<Mark, Timestamp> = closures.flatten().collect();
    let mut entries: Vec<&Entry> = dossier.entries.iter().filter(|entry| entry.claim().is_none()).collect();
    entries.sort_by_key(|entry| (entry.said_at.map(CallTime::instant), &entry.conversation, entry.span()));

    let (mut promises, mut unkept) = (Vec::<Promise>::new(), Vec::<usize>::new());
    for entry in entries {
        let (Statement::Promise(remark) | Statement::Resolution(remark)) = &entry.statement else { continue };
        let matter = Matter::of(remark);
        let recent = unkept.iter().copied().enumerate().rev().take(REACH);
        let recent = recent.filter(|&(_, at)| promises[at].is_open_to(entry));
        if matches!(entry.statement, Statement::Resolution(_)) {
            let likeness = |at: usize| promises[at].matters.iter().filter_map(|it| it.likeness(&matter)).max();
            if let Some((_, place)) = recent.filter_map(|(place, at)| Some((likeness(at)?, place))).max() {
                let promise = &mut promises[unkept.remove(place)];
                (promise.closed_at, promise.kept_by) = (entry.said_at, Some(entry));
            }
            continue;
        }
        let is_repeat = |promise: &Promise| {
            promise.matters.iter().any(|it| it.repeats(&matter)) && !promise.has_lapsed(entry.time())
                || promise.last().0.id == entry.id
        };
        let at = recent.map(|(_, at)| at).find(|&at| is_repeat(&promises[at])).unwrap_or_else(|| {
            let matters = [matter.clone(), matter.clone()];
            promises.push(Promise { made: Vec::new(), matters, due: None, closed_at: None, kept_by: None });
            unkept.push(promises.len() - 1);
            promises.len() - 1
        });
        let promise = &mut promises[at];
        promise.made.push((entry, remark));
        (promise.matters[1], promise.due) = (matter, remark.due.or(promise.due));
        if let Some(&time) = closed.get(&entry.id) {
            promise.closed_at = Some(CallTime::utc(time));
        }
    }

    let mut namer = Namer::default();
    let listed = promises.iter().map(|promise| {
        let id = namer.name(promise.made[0].0.id);
        (promise.commitment(id, now), promise.made.iter().map(|(entry, _)| entry.id).collect())
    });
    let mut listed: Vec<(Commitment, _)> = listed.collect();
    listed.sort_by_key(|(it, _)| (it.status, Reverse(it.made_at.map(CallTime::instant))));
    listed
}

/// The commitment of a promise whose day ended at the microsecond `due_at`, unless it was kept or put off. Of the
/// promises that named its day, the first speaks for all.
pub fn still_owed(dossier: &Dossier, promise: Mark, due_at: i64, now: Timestamp) -> Option<Commitment> {
    let (commitment, promises) = commitments(dossier, now).into_iter().find(|(_, it)| it.contains(&promise))?;
    let named_its_day = |&entry: &&Entry| entry.due().is_some() && entry.due() == commitment.due;
    let first = promises
        .iter()
        .find_map(|&promise| dossier.entries.iter().filter(|entry| entry.id == promise).find(named_its_day))?;
    let is_this_one = first.id == promise && first.overdue_during()?.start.as_microsecond() == due_at;
    (is_this_one && commitment.is_owed()).then_some(commitment)
}

impl Entry {
    /// The day of a promise that names one.
    pub fn due(&self) -> Option<Date> {
        if let Statement::Promise(remark) = &self.statement { remark.due } else { None }
    }

    /// From the end of that day until it lapses, unless it is kept or made again.
    pub fn overdue_during(&self) -> Option<Range<Timestamp>> {
        let (due, offset) = (self.due()?, self.said_at.map_or(Offset::UTC, CallTime::offset));
        let end_of = |day: Date| offset.to_timestamp(day.tomorrow().ok()?.into()).ok();
        let last_day = due.max(offset.to_datetime(self.time()).date()).saturating_add(DAYS_TO_LAPSE.days());
        Some(end_of(due)?..end_of(last_day)?)
    }
}

impl<'a> Promise<'a> {
    fn last(&self) -> (&'a Entry, &'a Remark) {
        self.made[self.made.len() - 1]
    }

    /// Whether the entry is known to follow the promise, and comes before any person closed it.
    fn is_open_to(&self, entry: &Entry) -> bool {
        let (made, _) = self.last();
        let follows = made.conversation == entry.conversation || entry.said_at.is_some() && made.time() <= entry.time();
        follows && self.closed_at.is_none_or(|closed| entry.time() <= closed.instant())
    }

    /// The date on the calendar of whoever was promised.
    fn date_at(&self, time: Timestamp) -> Date {
        self.last().0.said_at.map_or(Offset::UTC, CallTime::offset).to_datetime(time).date()
    }

    fn has_lapsed(&self, now: Timestamp) -> bool {
        let last_made = self.date_at(self.last().0.time());
        self.due.map_or(last_made, |due| due.max(last_made)).saturating_add(DAYS_TO_LAPSE.days()) < self.date_at(now)
    }

    fn commitment(&self, id: String, now: Timestamp) -> Commitment {
        let ((first, _), (_, remark)) = (self.made[0], self.last());
        let status = if self.kept_by.is_some() || self.closed_at.is_some() {
            CommitmentStatus::Kept
        } else if self.has_lapsed(now) {
            CommitmentStatus::Lapsed
        } else if self.due.is_some_and(|due| due < self.date_at(now)) {
            CommitmentStatus::Overdue
        } else {
            CommitmentStatus::Open
        };
        Commitment {
            id,
            by: remark.by,
            text: remark.text.clone(),
            status,
            made_at: first.said_at,
            due: self.due,
            evidence: self.made.iter().map(|(entry, _)| entry.citation()).collect(),
            closed_at: self.closed_at,
            closed_by: self.kept_by.map(Entry::citation),
        }
    }
}
