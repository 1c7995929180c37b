//! The store's suite for what the console asks of it: sessions, and figures of the whole tenant.

use callmem_domain::{ConversationKey, CustomerKey, Scope, Status, erasure::ErasureScope};
use callmem_seal::DataKey;
use callmem_store::{
    ApiKey, Session, Store,
    erasure::{Erasure, Hold, Reach},
    summaries::Counted,
};

use crate::{calls::Call, tenants};

const ANN: CustomerKey = CustomerKey([1; 16]);
const BOB: CustomerKey = CustomerKey([2; 16]);
const DAY: i64 = 24 * 60 * 60 * 1_000_000;
const ALWAYS: std::ops::Range<i64> = 0..100_000 * DAY;

/// Stores a call that was made `day` days into 2026.
async fn marked(store: &Store, customer: u8, number: u8, day: u8, marks: &[u64]) {
    let mut call = Call::of(customer, number);
    call.header.started_at = Call::of(customer, day).header.started_at;
    let work = call.open(store).await;
    let mut tx = store.finish(&work).await.unwrap();
    let counted = Counted { month: 202_601, marks: marks.into(), wants_prose: false };
    tx.put_digest(&call.key, work.revision, &(), counted).await.unwrap();
    tx.commit().await.unwrap();
}

async fn day_counts(store: &Store) -> Vec<String> {
    let counts = store.read(&tenants().0).await.unwrap().day_counts(ALWAYS).await.unwrap();
    counts.iter().map(|count| format!("{} {} {}", count.day.strftime("%F"), count.mark, count.calls)).collect()
}

crate::suite! { console, Store:
    a_days_counts_follow_replacements_and_erasures
    callers_and_unfinished_calls_are_counted_within_bounds
    holds_in_force_come_a_page_at_a_time
    a_session_ends_with_its_time_or_its_key
}

mod tests {
    use super::*;

    pub async fn a_days_counts_follow_replacements_and_erasures(store: &Store) {
        marked(store, 1, 11, 1, &[7, 8]).await;
        marked(store, 1, 12, 1, &[7]).await;
        marked(store, 2, 21, 1, &[7]).await;
        marked(store, 2, 22, 1, &[7]).await;
        assert_eq!(day_counts(store).await, ["2026-01-02 7 4", "2026-01-02 8 1"]);
        assert_eq!(store.read(&tenants().1).await.unwrap().day_counts(ALWAYS).await.unwrap(), []);
        marked(store, 2, 22, 2, &[9]).await;
        for (scope, reach, left) in [
            (ErasureScope::Customer, Reach::Family(vec![ANN]), &["2026-01-02 7 1", "2026-01-03 9 1"][..]),
            (ErasureScope::Conversation, Reach::Conversation(ConversationKey([21; 16])), &["2026-01-03 9 1"]),
        ] {
            let (erasure, mut tx) = (Erasure::new(scope, None), store.write_alone(&tenants().0).await.unwrap());
            tx.add_customer(&DataKey::generate(), ANN, "ann").await.unwrap();
            tx.put_erasure(&erasure).await.unwrap();
            tx.bury(erasure.id, &reach).await.unwrap();
            tx.commit().await.unwrap();
            assert_eq!(day_counts(store).await, left);
        }
    }

    pub async fn callers_and_unfinished_calls_are_counted_within_bounds(store: &Store) {
        marked(store, 1, 11, 11, &[]).await;
        for (customer, number) in [(1, 12), (1, 13), (2, 21)] {
            Call::of(customer, number).open(store).await;
        }
        let mut tx = store.write_customers(&tenants().0).await.unwrap();
        tx.merge(BOB, CustomerKey([3; 16])).await.unwrap();
        let mut callers = tx.callers(ALWAYS, 3).await.unwrap();
        callers.sort_unstable();
        assert_eq!(callers, [(ANN, 2, false), (BOB, 1, true)]);

        for (most, counted) in [(9, 3), (2, 2)] {
            assert_eq!(tx.count_unfinished(Status::Queued, most).await.unwrap(), counted);
        }
        let first = tx.unfinished(Status::Queued, None, 2).await.unwrap();
        let rest = tx.unfinished(Status::Queued, Some(first[1].cursor), 2).await.unwrap();
        assert_eq!(Vec::from_iter([first, rest].concat().iter().map(|it| it.shown.conversation.0[0])), [21, 13, 12]);
    }

    pub async fn holds_in_force_come_a_page_at_a_time(store: &Store) {
        let mut tx = store.write_alone(&tenants().0).await.unwrap();
        let holds = [(BOB, 1, None), (ANN, 2, Some(3)), (ANN, 4, None)];
        let holds = holds.map(|(customer, placed_at, released_at)| Hold { customer, placed_at, released_at });
        for hold in holds {
            tx.put_hold(hold).await.unwrap();
        }
        assert_eq!(tx.holds_in_force(None, None, 1).await.unwrap(), [holds[0]]);
        assert_eq!(tx.holds_in_force(None, Some((1, BOB)), 9).await.unwrap(), [holds[2]]);
        assert_eq!(tx.holds_in_force(Some(BOB), None, 9).await.unwrap(), [holds[0]]);
    }

    pub async fn a_session_ends_with_its_time_or_its_key(store: &Store) {
        let (tenant, sealing, scopes) = (tenants().0, DataKey::generate(), [Scope::Read].into());
        let key = ApiKey { id: "key".into(), scopes, limited_to: Some(ANN), created_at: 0, revoked_at: None };
        let mut tx = store.write_api_keys(&tenant).await.unwrap();
        tx.add_api_key(&sealing, &key, "", "hash").await.unwrap();
        for (hash, actor, expires_at) in [("a", "key", i64::MAX), ("b", "token", i64::MAX), ("c", "token", 1)] {
            let (hash, actor, voucher, scopes) = (hash.into(), actor.into(), String::new(), key.scopes.clone());
            let session = Session { hash, actor, voucher, scopes, limited_to: key.limited_to, expires_at };
            tx.add_session(&sealing, &session, "Kim").await.unwrap();
        }
        assert_eq!(tx.session_name(&sealing, "a").await.unwrap().as_deref(), Some("Kim"));
        tx.commit().await.unwrap();
        let is_live = async |hash| store.session_with(hash).await.unwrap().is_some();
        let (found_in, found) = store.session_with("a").await.unwrap().unwrap();
        assert_eq!((&found_in, found.scopes, found.limited_to), (&tenant, key.scopes, Some(ANN)));

        let mut tx = store.write_api_keys(&tenant).await.unwrap();
        tx.revoke_api_key("key").await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!([is_live("a").await, is_live("b").await, is_live("c").await], [false, true, false]);
    }
}
