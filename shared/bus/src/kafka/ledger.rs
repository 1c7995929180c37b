//! Makes a work queue of one partition.
//!
//! Kafka remembers one offset a partition, but messages are answered in any order. So the offset that is committed is
//! that of the oldest unanswered message, and a note beside it says which later ones are unanswered too, and how often
//! each was tried. Whoever has the partition next reads from the offset, and passes over the rest.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

/// Messages in hand or waiting for a retry. With more, the note could pass the 4 KiB that a broker accepts.
const MOST_OPEN: usize = 160;

#[derive(Debug, Default)]
pub struct Ledger {
    /// Every message before this offset is answered or open.
    next: i64,
    /// The least offset that can follow the last record, unless the partition was cut back.
    expected: i64,
    open: BTreeMap<i64, Open>,
    /// Read, and never yet handed out. A copy of another message has no payload.
    fresh: VecDeque<(i64, Option<Vec<u8>>)>,
}

#[derive(Debug)]
struct Open {
    /// `None` if it is known only from the note, and has yet to be read again.
    payload: Option<Vec<u8>>,
    attempts: u32,
    /// The end of its lease or of its backoff.
    due: Instant,
    is_in_hand: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taken {
    pub offset: i64,
    pub attempt: u32,
    pub payload: Vec<u8>,
}

/// What is committed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub offset: i64,
    /// `9 0:1 4:3` says that 9 offsets from here on were handed out, and the 0th and the 4th are open.
    pub note: String,
}

impl Ledger {
    /// A note that cannot be read is taken to say that nothing past the offset was handed out.
    pub fn resume(Mark { offset, note }: &Mark, now: Instant) -> Self {
        let read = || {
            let past = |count: &str| offset.checked_add(count.parse::<u32>().ok()?.into());
            let mut words = note.split(' ');
            let next = past(words.next()?)?;
            let open = words.map(|word| {
                let (place, attempts) = word.split_once(':')?;
                Some((
                    past(place)?,
                    Open { payload: None, attempts: attempts.parse().ok()?, due: now, is_in_hand: false },
                ))
            });
            Some((next, open.collect::<Option<_>>()?))
        };
        let (next, open) = read().unwrap_or((*offset, BTreeMap::new()));
        Self { next, expected: *offset, open, fresh: VecDeque::new() }
    }

    pub fn mark(&self) -> Mark {
        let offset = self.open.keys().next().map_or(self.next, |&oldest| oldest);
        let open = self.open.iter().map(|(place, open)| format!(" {}:{}", place - offset, open.attempts));
        Mark { offset, note: (self.next - offset).to_string() + &open.collect::<String>() }
    }

    pub fn receive(&mut self, offset: i64, payload: &[u8], is_copy: bool) {
        if offset < self.expected {
            self.open.split_off(&offset);
            self.fresh.retain(|(fresh, _)| *fresh < offset);
            self.next = self.next.min(offset);
        }
        self.expected = offset + 1;
        // Any that was passed over is no longer in the partition.
        self.open.retain(|&place, open| place >= offset || open.payload.is_some());
        if let Some(open) = self.open.get_mut(&offset) {
            open.payload = Some(payload.into());
        } else if offset >= self.next {
            self.fresh.push_back((offset, (!is_copy).then(|| payload.into())));
        }
    }

    /// Lends out a message that is due again, or else the oldest fresh one.
    pub fn take(&mut self, now: Instant, lease: Duration) -> Option<Taken> {
        loop {
            let is_due = |open: &Open| open.due <= now && open.payload.is_some();
            if let Some((&offset, open)) = self.open.iter_mut().find(|(_, open)| is_due(open)) {
                (open.attempts, open.due, open.is_in_hand) = (open.attempts.saturating_add(1), now + lease, true);
                return Some(Taken { offset, attempt: open.attempts, payload: open.payload.clone()? });
            } else if self.open.len() >= MOST_OPEN {
                return None;
            }
            let (offset, payload) = self.fresh.pop_front()?;
            self.next = offset + 1;
            if payload.is_some() {
                self.open.insert(offset, Open { payload, attempts: 0, due: now, is_in_hand: false });
            }
        }
    }

    /// Does nothing if the lease ran out and somebody else now has the message.
    pub fn hide(&mut self, taken: &Taken, until: Instant, is_in_hand: bool) {
        if let Some(open) = self.open.get_mut(&taken.offset).filter(|open| open.attempts == taken.attempt) {
            (open.due, open.is_in_hand) = (until, is_in_hand);
        }
    }

    pub fn close(&mut self, offset: i64) {
        self.open.remove(&offset);
    }

    /// Before the partition goes to another process, which is no fault of the messages in hand.
    pub fn refund_attempts(&mut self) {
        self.open.values_mut().filter(|open| open.is_in_hand).for_each(|open| open.attempts -= 1);
    }

    pub fn fresh(&self) -> usize {
        self.fresh.len()
    }

    /// The messages still to be answered, if the partition holds those from `first` up to `end`.
    pub fn unanswered(&self, first: i64, end: i64) -> u64 {
        (end - self.next.max(first)).max(0) as u64 + self.open.range(first..).count() as u64
    }
}

#[cfg(test)]
mod tests;
