//! The store's suite for digests, their counts and prose.

use callmem_domain::{ConversationKey, CustomerKey, Fingerprint, Work};
use callmem_seal::DataKey;
use callmem_store::{
    Store,
    summaries::{Counted, ProseHeading},
};

use crate::{calls::Call, tenants};

const ANN: CustomerKey = CustomerKey([1; 16]);
const CALL: u64 = u64::MAX;
const REFUND: u64 = 7;

/// Stores a call of Ann's whose digest is its month.
async fn digested(store: &Store, number: u8, month: i64, marks: &[u64]) -> (Work, DataKey) {
    let mut call = Call::numbered(number);
    call.input.customer = ANN;
    let work = call.open(store).await;
    assert!(store.read(&work.tenant).await.unwrap().expects_digests(&[ANN]).await.unwrap());
    let mut tx = store.finish(&work).await.unwrap();
    let counted = Counted { month, marks: marks.into(), wants_prose: true };
    tx.put_digest(&call.key, work.revision, &month, counted).await.unwrap();
    tx.commit().await.unwrap();
    (work, call.key)
}

async fn counts(store: &Store, by_year: bool) -> Vec<(i64, u64, i64)> {
    let counts = store.read(&tenants().0).await.unwrap().mark_counts(&[ANN], 0..=i64::MAX, by_year).await.unwrap();
    let mut counts: Vec<_> = counts.iter().map(|count| (count.month, count.mark, count.calls)).collect();
    counts.sort_unstable();
    counts
}

fn heading(basis: u8, read_at: i64, source: ConversationKey) -> ProseHeading {
    ProseHeading {
        customer: ANN,
        subject: "2026".into(),
        basis: Fingerprint([basis; 16]),
        read_at,
        sources: vec![source],
    }
}

crate::suite! { summaries, Store:
    a_call_is_counted_once_and_only_while_it_has_a_digest
    prose_from_an_earlier_reading_does_not_win
    a_call_that_comes_during_a_reflection_goes_on_waiting
}

mod tests {
    use super::*;

    pub async fn a_call_is_counted_once_and_only_while_it_has_a_digest(store: &Store) {
        let (first, key) = digested(store, 1, 202_603, &[CALL, REFUND]).await;
        let (second, _) = digested(store, 2, 202_601, &[CALL]).await;
        let both = [first.revision.conversation, second.revision.conversation];
        assert_eq!(counts(store, true).await, [(202_601, CALL, 2), (202_603, REFUND, 1)]);
        let mut tx = store.read(&first.tenant).await.unwrap();
        assert_eq!(tx.latest_marked(&[ANN], 202_601..=202_612, CALL, 5).await.unwrap(), both);
        assert_eq!(tx.digests(&both[..1]).await.unwrap()[0].open::<i64>(&key).unwrap(), 202_603);
        assert!(!tx.expects_digests(&[ANN]).await.unwrap());
        assert!(store.read(&tenants().1).await.unwrap().digests(&both).await.unwrap().is_empty());

        let (replaced, key) = digested(store, 1, 202_601, &[CALL]).await;
        assert_eq!(counts(store, false).await, [(202_601, CALL, 2)]);
        let mut tx = store.write(&first.tenant, both[0]).await.unwrap();
        tx.put_call_summary(&key, replaced.revision, &"so far").await.unwrap();
        tx.ask_for_summary(replaced.revision).await.unwrap();
        assert_eq!(tx.call_summary::<String>(&key, replaced.revision).await.unwrap(), None);
        tx.commit().await.unwrap();
        assert_eq!(counts(store, false).await, [(202_601, CALL, 1)]);
    }

    pub async fn prose_from_an_earlier_reading_does_not_win(store: &Store) {
        let (work, key) = digested(store, 1, 202_603, &[CALL]).await;
        let source = work.revision.conversation;
        let mut tx = store.write(&work.tenant, source).await.unwrap();
        for (basis, read_at) in [(1, 10), (3, 30), (2, 20)] {
            tx.put_prose(&key, &heading(basis, read_at, source), &basis).await.unwrap();
        }
        for (basis, expected) in [(1, None), (2, None), (3, Some(3))] {
            assert_eq!(tx.prose::<u8>(&key, Fingerprint([basis; 16])).await.unwrap(), expected);
        }
        assert_eq!(tx.prose::<u8>(&DataKey::generate(), Fingerprint([3; 16])).await.unwrap(), None);
        tx.remove_digest(source).await.unwrap();
        assert_eq!(tx.prose::<u8>(&key, Fingerprint([3; 16])).await.unwrap(), None);
    }

    pub async fn a_call_that_comes_during_a_reflection_goes_on_waiting(store: &Store) {
        let (work, _) = digested(store, 1, 202_603, &[CALL]).await;
        let waiting = async || store.read(&work.tenant).await.unwrap().waiting_months(&[ANN]).await.unwrap();
        let end = async |month| {
            let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
            tx.end_wait(month).await.unwrap();
            tx.commit().await.unwrap();
        };
        let before = waiting().await;
        digested(store, 2, 202_603, &[CALL]).await;
        end(before[0]).await;
        let [march] = waiting().await.try_into().unwrap();
        end(march).await;
        assert_eq!((march.month, waiting().await), (202_603, Vec::new()));
    }
}
