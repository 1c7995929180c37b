//! Live calls and idempotency keys.

use std::time::Duration;

use callmem_domain::{ConversationKey, Fingerprint, Stage, StagingId, Status, Work};
use callmem_seal::{DataKey, random};
use callmem_sql::now;
use callmem_store::{Attempt, LiveCall, Outcome, Precedent, Store};
use futures::future::join_all;

use crate::{calls::Call, tenants};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A live call whose first revision is still being worked on.
async fn open(store: &Store) -> Work {
    let (work, staging) = (Call::numbered(1).open(store).await, StagingId(random()));
    store.begin_upload(&work.tenant, staging).await.unwrap();
    let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
    tx.begin_live(work.revision.conversation, staging).await.unwrap();
    tx.commit().await.unwrap();
    work
}

async fn append(store: &Store, work: &Work, key: &DataKey, list: &str) {
    let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
    let call = tx.live_call(work.revision.conversation).await.unwrap().unwrap();
    tx.append_turns(key, call, list.split(',').count(), list.as_bytes()).await.unwrap();
    tx.commit().await.unwrap();
}

async fn standing(store: &Store, work: &Work) -> (Status, Vec<(Option<Stage>, usize)>) {
    let (mut tx, conversation) = (store.read(&work.tenant).await.unwrap(), work.revision.conversation);
    (tx.conversation(conversation).await.unwrap().unwrap().status, tx.parts_left(conversation).await.unwrap())
}

/// Finishes the call's advance, as if it had opened a revision.
async fn advance(store: &Store, work: &Work, rest: Duration) {
    let mut tx = store.finish(&Work { stage: Stage::Advance, ..work.clone() }).await.unwrap();
    let call = tx.live_call(work.revision.conversation).await.unwrap().unwrap();
    tx.mark_read(call, rest).await.unwrap();
    tx.commit().await.unwrap();
}

/// Does a request's work on a conversation of its own, unless it has a precedent.
async fn attempt(store: &Store, request: u8, lifetime: Duration) -> Precedent {
    let attempt = Attempt { key: Fingerprint([0; 16]), request: Fingerprint([request; 16]), item: 0 };
    let conversation = ConversationKey(random());
    let mut tx = store.write(&tenants().0, conversation).await.unwrap();
    let precedent = tx.reserve(attempt, lifetime).await.unwrap();
    if precedent == Precedent::None {
        tx.conclude(attempt, Outcome { conversation, status: Status::Queued, unchanged: false, turns: 2 })
            .await
            .unwrap();
        tx.commit().await.unwrap();
    }
    precedent
}

crate::suite! { live, Store:
    appends_wait_for_the_revision_in_hand_and_share_the_next
    a_call_that_rests_is_read_once_it_has
    closing_drops_the_turns_and_gives_up_their_key
    of_those_who_send_one_request_at_once_one_does_the_work
    an_expired_key_is_free_again_and_no_other_is_forgotten
}

mod tests {
    use super::*;

    pub async fn appends_wait_for_the_revision_in_hand_and_share_the_next(store: &Store) {
        let (work, key) = (open(store).await, DataKey::generate());
        for list in ["[1]", "[2,3]"] {
            append(store, &work, &key, list).await;
        }
        assert_eq!(standing(store, &work).await, (Status::Processing, vec![(Some(Stage::Extract), 1)]));
        store.finish(&work).await.unwrap().commit().await.unwrap();
        assert_eq!(standing(store, &work).await, (Status::Processing, vec![(Some(Stage::Advance), 1)]));
        assert!(store.unannounced(&work.tenant, work.revision.conversation).await.unwrap()[0].is_live);

        advance(store, &work, Duration::ZERO).await;
        assert_eq!(standing(store, &work).await, (Status::Open, vec![]));
        let mut tx = store.read(&work.tenant).await.unwrap();
        let call = tx.live_call(work.revision.conversation).await.unwrap().unwrap();
        assert_eq!((call.turns, tx.live_turns(&key, call).await.unwrap()), (3, b"[1,2,3]".into()));
        assert_eq!(store.read(&tenants().1).await.unwrap().live_call(call.conversation).await.unwrap(), None);
    }

    pub async fn a_call_that_rests_is_read_once_it_has(store: &Store) {
        let (work, key) = (open(store).await, DataKey::generate());
        append(store, &work, &key, "[1]").await;
        store.finish(&work).await.unwrap().commit().await.unwrap();
        advance(store, &work, DAY).await;
        append(store, &work, &key, "[2]").await;
        assert_eq!(standing(store, &work).await, (Status::Processing, vec![]));
        assert_eq!(store.rested_calls().await.unwrap(), []);

        let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
        let call = tx.live_call(work.revision.conversation).await.unwrap().unwrap();
        tx.mark_read(LiveCall { turns: 1, ..call }, Duration::ZERO).await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!(store.rested_calls().await.unwrap(), [(work.tenant, call.conversation)]);
    }

    pub async fn closing_drops_the_turns_and_gives_up_their_key(store: &Store) {
        let (work, key) = (open(store).await, DataKey::generate());
        append(store, &work, &key, "[1]").await;
        assert_eq!(
            (store.idle_calls(1).await.unwrap().len(), store.idle_calls(now() + 1).await.unwrap().len()),
            (0, 1)
        );

        let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
        let call = tx.live_call(work.revision.conversation).await.unwrap().unwrap();
        tx.end_live(call).await.unwrap();
        assert_eq!(tx.live_turns(&key, call).await.unwrap(), b"[]");
        tx.commit().await.unwrap();
        assert_eq!(store.idle_calls(now() + 1).await.unwrap(), []);
        assert_eq!(store.expire_uploads(1).await.unwrap(), [(work.tenant.clone(), call.staging)]);
        store.finish(&work).await.unwrap().commit().await.unwrap();
        assert_eq!(standing(store, &work).await, (Status::Complete, vec![]));
    }

    pub async fn of_those_who_send_one_request_at_once_one_does_the_work(store: &Store) {
        let mut precedents = join_all((0..6).map(|_| attempt(store, 1, DAY))).await;
        precedents.retain(|&precedent| precedent != Precedent::None);
        assert!(matches!(precedents[0], Precedent::Same(Outcome { turns: 2, .. })));
        assert_eq!(precedents, [precedents[0]; 5]);
        assert_eq!(attempt(store, 2, DAY).await, Precedent::Other);
    }

    pub async fn an_expired_key_is_free_again_and_no_other_is_forgotten(store: &Store) {
        assert_eq!(attempt(store, 1, Duration::ZERO).await, Precedent::None);
        assert_eq!(attempt(store, 2, DAY).await, Precedent::None);
        store.forget_expired_outcomes().await.unwrap();
        assert_eq!(attempt(store, 1, DAY).await, Precedent::Other);
    }
}
