use std::collections::BTreeSet;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const LEASE: Duration = Duration::from_secs(30);
const MESSAGES: i64 = 40;

/// The ledger of a process that is given a partition of `0..end` at this mark.
fn reading(mark: &Mark, end: i64, now: Instant) -> Ledger {
    let mut ledger = Ledger::resume(mark, now);
    (mark.offset..end).for_each(|offset| ledger.receive(offset, &offset.to_le_bytes(), false));
    ledger
}

fn take_all(ledger: &mut Ledger, now: Instant) -> Vec<(i64, u32)> {
    std::iter::from_fn(|| ledger.take(now, LEASE)).map(|taken| (taken.offset, taken.attempt)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_the_order_and_the_crashes_exactly_the_unanswered_are_left(
        steps in prop::collection::vec((0..8, any::<prop::sample::Index>()), 0..200),
    ) {
        let mut now = Instant::now();
        let mut ledger = reading(&Mark::default(), MESSAGES, now);
        let (mut in_hand, mut tries, mut left) = (Vec::new(), BTreeMap::new(), BTreeSet::from_iter(0..MESSAGES));
        for (step, which) in steps {
            match step {
                0..3 => if let Some(taken) = ledger.take(now, LEASE) {
                    let tries = tries.entry(taken.offset).or_insert(0);
                    *tries += 1;
                    prop_assert!(left.contains(&taken.offset));
                    prop_assert_eq!((taken.attempt, &taken.payload[..]), (*tries, &taken.offset.to_le_bytes()[..]));
                    in_hand.push(taken);
                }
                3..6 if !in_hand.is_empty() => {
                    let taken = in_hand.swap_remove(which.index(in_hand.len()));
                    if step == 3 {
                        ledger.hide(&taken, now + LEASE, false);
                    } else {
                        ledger.close(taken.offset);
                        left.remove(&taken.offset);
                    }
                }
                6 => now += LEASE,
                _ => (ledger, in_hand) = (reading(&ledger.mark(), MESSAGES, now), Vec::new()),
            }
            prop_assert_eq!(ledger.mark().offset, *left.first().unwrap_or(&MESSAGES));
            prop_assert_eq!(ledger.unanswered(0, MESSAGES), left.len() as u64);
        }
        let rest = take_all(&mut ledger, now + LEASE);
        prop_assert_eq!(BTreeSet::from_iter(rest.into_iter().map(|(offset, _)| offset)), left);
    }

    #[test]
    fn a_foreign_note_loses_nothing(note in "[ 0-9:-]{0,12}[a-z{}]") {
        let now = Instant::now();
        prop_assert_eq!(take_all(&mut reading(&Mark { offset: 3, note }, 5, now), now), [(3, 1), (4, 1)]);
    }
}

#[test]
fn a_rebalance_costs_the_message_in_hand_no_attempt() {
    let now = Instant::now();
    let mut ledger = reading(&Mark::default(), 2, now);
    let (failed, _in_hand) = (ledger.take(now, LEASE).unwrap(), ledger.take(now, LEASE));
    ledger.hide(&failed, now + LEASE, false);
    ledger.refund_attempts();
    assert_eq!(take_all(&mut reading(&ledger.mark(), 2, now), now), [(0, 2), (1, 1)]);
}

#[test]
fn the_longest_note_fits_a_commit() {
    let now = Instant::now();
    let mut ledger = Ledger::default();
    (0..1000).for_each(|count| ledger.receive(count * 20_000_000, b"", false));
    assert_eq!(take_all(&mut ledger, now).len(), MOST_OPEN);
    ledger.open.values_mut().for_each(|open| open.attempts = u32::MAX);
    assert!(ledger.mark().note.len() <= 4096);
}

#[test]
fn a_partition_that_was_cut_at_either_end_holds_nothing_up() {
    let (now, mark) = (Instant::now(), Mark { offset: 10, note: "5 0:1 3:1".into() });
    let mut expired = Ledger::resume(&mark, now);
    expired.receive(13, b"", false);
    assert_eq!((expired.mark().offset, take_all(&mut expired, now)), (13, vec![(13, 2)]));

    let mut made_anew = Ledger::resume(&mark, now);
    made_anew.receive(0, b"", false);
    assert_eq!(take_all(&mut made_anew, now), [(0, 1)]);
}
