use callmem_domain::{
    ConversationKey, CustomerKey, ErasureId, Fingerprint, IdentifierKey, LlmCall, LlmTier, RecordType, Revision, Stage,
    erasure::{ErasureScope, ErasureStatus, Retained},
};
use callmem_seal::{DataKey, HashKey};
use callmem_store::{
    Exchange, Link, Store, StoreError, Tx,
    erasure::{Arrival, Bar, Erasure, Hold, Kind, Reach},
};
use futures::TryStreamExt;
use jiff::Timestamp;

use crate::{calls::Call, tenants};

const ANN: CustomerKey = CustomerKey([1; 16]);
const BOB: CustomerKey = CustomerKey([2; 16]);
const PHONE: IdentifierKey = IdentifierKey([70; 16]);
const WORDS: Fingerprint = Fingerprint([80; 16]);

async fn alone(store: &Store) -> Tx {
    store.write_alone(&tenants().0).await.unwrap()
}

/// Ann's calls 11 and 12 and Bob's 21, each with an LLM's log. One more is drawn from 12 and 21.
async fn fill(store: &Store) {
    let (hashes, key) = (HashKey::from(DataKey::generate()), DataKey::generate());
    for (customer, number) in [(1, 11), (1, 12), (2, 21)] {
        Call::of(customer, number).say(store, &hashes, &[(RecordType::Phone, "111")]).await;
    }
    let mut tx = alone(store).await;
    for (customer, id) in [(ANN, "ann"), (BOB, "bob")] {
        tx.add_customer(&key, customer, id).await.unwrap();
    }
    tx.add_identifier(Revision { conversation: call(11), number: 1 }, PHONE, Link::Stated).await.unwrap();
    tx.add_fingerprint(call(11), WORDS).await.unwrap();
    let figures = LlmCall {
        at: Timestamp::UNIX_EPOCH,
        tier: LlmTier::Small,
        task: "task".into(),
        model: "model".into(),
        outcome: LlmCall::ANSWERED.into(),
        input_tokens: 1,
        output_tokens: 1,
        latency_ms: 1,
        usd: 0.0,
    };
    for sources in [&[call(11)][..], &[call(21)], &[call(21), call(12)]] {
        tx.log_call(&figures, Some(Exchange { sources, key: &key, request: None, text: &"words" })).await.unwrap();
    }
    tx.commit().await.unwrap();
}

fn call(number: u8) -> ConversationKey {
    ConversationKey([number; 16])
}

/// The first byte of each name.
async fn covered(store: &Store, reach: &Reach, kind: Kind) -> Vec<u8> {
    let pages: Vec<_> = store.read(&tenants().0).await.unwrap().covered(reach, kind).try_collect().await.unwrap();
    let mut names = Vec::from_iter(pages.concat().iter().map(|it| it.name[0]));
    names.sort_unstable();
    names
}

async fn bury(store: &Store, scope: ErasureScope, reach: &Reach) -> ErasureId {
    let erasure = Erasure { status: ErasureStatus::Pending, erased_at: Some(1000), ..Erasure::new(scope, None) };
    let mut tx = alone(store).await;
    tx.put_erasure(&erasure).await.unwrap();
    tx.bury(erasure.id, reach).await.unwrap();
    tx.commit().await.unwrap();
    erasure.id
}

/// Does the store's own part, and ends every tombstone.
async fn sweep(store: &Store, erasure: ErasureId) {
    let mut tx = alone(store).await;
    for kind in [Kind::Customer, Kind::Conversation, Kind::Document, Kind::Audio, Kind::LlmCall] {
        let page = tx.tombstones(erasure, kind, None).await.unwrap();
        tx.remove_rows(kind, &page).await.unwrap();
        assert_eq!(tx.count_rows(kind, &page).await.unwrap().total(), 0);
    }
    tx.commit().await.unwrap();
    for announced in store.unannounced(&tenants().0, erasure.revision().conversation).await.unwrap() {
        store.finish(&announced.work).await.unwrap().commit().await.unwrap();
    }
}

crate::suite! { erasure, Store:
    a_burial_hides_a_customer_at_once_and_the_sweep_takes_what_drew_on_them
    the_erased_are_barred_unless_they_are_later
    a_hold_on_any_id_blocks_erasure_and_spares_from_retention
    a_burial_waits_for_a_claim_and_then_no_claim_is_given
    an_erasure_answers_the_requests_that_it_covers
}

mod tests {
    use super::*;

    pub async fn a_burial_hides_a_customer_at_once_and_the_sweep_takes_what_drew_on_them(store: &Store) {
        fill(store).await;
        let ann = Reach::Family(vec![ANN]);
        assert_eq!(covered(store, &ann, Kind::Conversation).await, [11, 12]);
        assert_eq!(covered(store, &Reach::Tenant, Kind::Customer).await, [1, 2]);
        assert_eq!(covered(store, &Reach::Conversation(call(21)), Kind::Customer).await, [0; 0]);
        assert!(!store.read(&tenants().1).await.unwrap().covers_anything(&Reach::Tenant).await.unwrap());

        let erasure = bury(store, ErasureScope::Customer, &ann).await;
        let mut tx = alone(store).await;
        assert!(!tx.has_customer(ANN).await.unwrap() && !tx.has_sources(&[call(21), call(12)]).await.unwrap());
        assert_eq!(tx.tombstone_count(erasure, Kind::Staging).await.unwrap(), 2);
        assert_eq!(tx.unanswered(erasure).await.unwrap().len(), Stage::TOMBSTONES.len());
        assert_eq!(tx.exchanges(call(21)).await.unwrap().len(), 2);
        drop(tx);
        sweep(store, erasure).await;
        assert_eq!(alone(store).await.exchanges(call(21)).await.unwrap().len(), 1);
        assert_eq!(covered(store, &Reach::Tenant, Kind::Conversation).await, [21]);

        sweep(store, bury(store, ErasureScope::Tenant, &Reach::Tenant).await).await;
        assert!(!alone(store).await.covers_anything(&Reach::Tenant).await.unwrap());
    }

    pub async fn the_erased_are_barred_unless_they_are_later(store: &Store) {
        fill(store).await;
        let erasure = bury(store, ErasureScope::Customer, &Reach::Family(vec![ANN])).await;
        let bar = async |arrival: &Arrival, started_at| {
            alone(store).await.bar(&Arrival { started_at, ..arrival.clone() }).await.unwrap()
        };
        let stranger = Arrival { customer: Some(BOB), ..Arrival::default() };
        let returning = Arrival { customer: Some(ANN), ..Arrival::default() };
        assert_eq!(bar(&returning, Some(1001)).await, Some(Bar::NotYet));
        sweep(store, erasure).await;
        for arrival in [
            returning,
            Arrival { conversation: Some(call(12)), ..stranger.clone() },
            Arrival { identifiers: vec![PHONE], ..stranger.clone() },
            Arrival { likenesses: vec![WORDS], ..stranger.clone() },
        ] {
            assert_eq!([bar(&arrival, None).await, bar(&arrival, Some(1000)).await], [Some(Bar::Erased(erasure)); 2]);
            assert_eq!(bar(&arrival, Some(1001)).await, None);
        }
        assert_eq!(bar(&stranger, None).await, None);
        assert!(bar(&Arrival { proofs: vec![WORDS], ..stranger }, Some(1001)).await.is_some());
        assert_eq!(Call::of(1, 11).open(store).await.revision.number, 2);
    }

    pub async fn a_hold_on_any_id_blocks_erasure_and_spares_from_retention(store: &Store) {
        fill(store).await;
        let (mut tx, hold) = (alone(store).await, Hold::on(CustomerKey([3; 16])));
        tx.merge(hold.customer, ANN).await.unwrap();
        tx.put_hold(hold).await.unwrap();
        for (reach, is_blocked) in [
            (Reach::Family(vec![ANN]), true),
            (Reach::Conversation(call(12)), true),
            (Reach::Tenant, true),
            (Reach::Family(vec![BOB]), false),
            (Reach::Conversation(call(21)), false),
        ] {
            assert_eq!(tx.is_blocked(&reach).await.unwrap(), is_blocked, "{reach:?}");
        }
        let spared = tx.held_customers().await.unwrap();
        for hold in [Hold { released_at: Some(5), ..hold }, hold] {
            tx.put_hold(hold).await.unwrap();
        }
        assert!(!tx.is_held(ANN).await.unwrap());
        tx.commit().await.unwrap();

        let expired = |kind| Reach::Expired { kind, before: i64::MAX, spared: spared.clone(), limit: 9 };
        assert_eq!(covered(store, &expired(Retained::Audio), Kind::Audio).await, [0; 0]);
        assert_eq!(covered(store, &expired(Retained::Transcript), Kind::Conversation).await, [21]);
        assert_eq!(covered(store, &expired(Retained::Transcript), Kind::Customer).await, [2]);
        sweep(store, bury(store, ErasureScope::ExpiredLlmLogs, &expired(Retained::LlmLog)).await).await;
        let mut tx = alone(store).await;
        assert_eq!(tx.exchanges(call(21)).await.unwrap()[0].sources.len(), 2);
        assert_eq!(tx.llm_calls(Revision { conversation: call(21), number: 1 }).await.unwrap().len(), 2);
    }

    pub async fn a_burial_waits_for_a_claim_and_then_no_claim_is_given(store: &Store) {
        let work = Call::of(1, 11).open(store).await;
        let claim = store.claim(&work).await.unwrap();
        let mut burial = Box::pin(bury(store, ErasureScope::Customer, &Reach::Tenant));
        assert!(tokio::time::timeout(std::time::Duration::from_millis(300), &mut burial).await.is_err());
        drop(claim);
        burial.await;
        assert!(matches!(store.claim(&work).await, Err(StoreError::Stale)));
    }

    pub async fn an_erasure_answers_the_requests_that_it_covers(store: &Store) {
        fill(store).await;
        let mut tx = alone(store).await;
        for (number, customer) in [(11, ANN), (11, ANN), (12, ANN), (21, BOB)] {
            tx.request_erasure(call(number), customer, number.into()).await.unwrap();
        }
        let [of_bob, again, of_ann] = tx.erasures(&[], None, 9).await.unwrap().try_into().unwrap();
        assert_eq!(tx.erasures(&[], Some((of_bob.requested_at, of_bob.id)), 9).await.unwrap(), [again, of_ann.clone()]);
        tx.commit().await.unwrap();

        let expired = Reach::Expired { kind: Retained::Transcript, before: i64::MAX, spared: Vec::new(), limit: 9 };
        sweep(store, bury(store, ErasureScope::ExpiredTranscripts, &expired).await).await;
        assert_eq!(covered(store, &Reach::Tenant, Kind::Customer).await, [1, 2]);
        assert_eq!(store.erasures_that_are(ErasureStatus::Requested).await.unwrap(), (3, Some(11)));

        let erasure = bury(store, ErasureScope::Customer, &Reach::Family(vec![ANN])).await;
        let answer = alone(store).await.erasure(of_ann.id).await.unwrap().unwrap();
        assert_eq!((answer.id, answer.requested_at), (erasure, 11));
        assert_eq!(store.erasures_that_are(ErasureStatus::Requested).await.unwrap(), (1, Some(21)));
    }
}
