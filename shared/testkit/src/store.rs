use callmem_domain::{IdentifierKey, MaskedText, Role, Stage, StagingId, Status, Turn, Work};
use callmem_seal::DataKey;
use callmem_sql::now;
use callmem_store::{Link, Store, StoreError, TURNS_PER_PAGE};
use futures::future::join_all;

use crate::{
    calls::{Call, record},
    revision, tenants,
};

async fn finish(store: &Store, work: &Work) -> Result<(), StoreError> {
    store.finish(work).await?.commit().await
}

/// The status, and the numbers of the revision shown and of the latest.
async fn standing(store: &Store, work: &Work) -> (Status, u32, u32) {
    let row = store.read(&work.tenant).await.unwrap().conversation(work.revision.conversation).await.unwrap().unwrap();
    (row.status, row.shown.number, row.latest.number)
}

async fn unannounced(store: &Store, work: &Work) -> Vec<Work> {
    let found = store.unannounced(&work.tenant, work.revision.conversation).await.unwrap();
    found.into_iter().map(|announcement| announcement.work).collect()
}

crate::suite! { store, Store:
    a_call_reads_back_whole_with_its_key_and_for_its_tenant
    a_part_is_finished_once_however_many_try
    an_unfinished_transaction_leaves_nothing
    exactly_one_of_many_parts_is_the_last
    a_replacement_drops_older_work_and_is_shown_once_whole
    work_is_announced_once_and_again_when_overdue
    failed_work_rests_until_it_is_retried
    a_stage_of_a_later_version_is_left_to_it_and_holds_up_no_other
    listing_is_newest_first_a_page_at_a_time
    an_identifier_finds_all_who_share_it
    an_upload_is_claimed_or_expires_but_never_both
    a_reader_sees_one_moment
}

mod tests {
    use super::*;

    pub async fn a_call_reads_back_whole_with_its_key_and_for_its_tenant(store: &Store) {
        let call = Call::numbered(1);
        let (work, key) = (call.open(store).await, &call.key);
        let turn =
            |number| Turn::new(Role::Agent, format!("{number}: '\0\" é")).map_text(|text| MaskedText::mask(&text, []));
        let (turns, records) = ((0..TURNS_PER_PAGE * 11 + 2).map(turn).collect::<Vec<_>>(), [record()]);
        let mut tx = store.finish(&work).await.unwrap();
        tx.put_turns(key, work.revision, &turns).await.unwrap();
        tx.propose(key, work.revision, 0, &records).await.unwrap();
        assert_eq!(tx.proposal(key, work.revision, 0).await.unwrap(), records);
        tx.put_records(key, work.revision, 0, &records).await.unwrap();
        tx.commit().await.unwrap();

        let mut tx = store.read(&work.tenant).await.unwrap();
        assert_eq!(tx.header(key, work.revision).await.unwrap(), call.header);
        assert_eq!(tx.input(work.revision).await.unwrap(), call.input);
        assert_eq!(tx.turns(key, work.revision).await.unwrap(), turns);
        assert_eq!(tx.turn_page(key, work.revision, 11).await.unwrap(), turns[turns.len() - 2..]);
        let keys = [(work.revision.conversation, key.clone())].into();
        assert_eq!(tx.shown_headers(&keys).await.unwrap(), [(work.revision, call.header.clone())]);
        let pages = tx.turn_pages(&keys, &[(work.revision, 11), (work.revision, 12)]).await.unwrap();
        assert_eq!(pages, [((work.revision, 11), turns[turns.len() - 2..].to_vec())]);
        assert_eq!(tx.records(key, work.revision).await.unwrap(), records);
        assert_eq!(
            (tx.turn_count(work.revision).await.unwrap(), tx.record_count(work.revision).await.unwrap()),
            (turns.len(), 1)
        );
        assert_eq!(tx.status_counts().await.unwrap(), [(Status::Complete, 1)]);
        assert!(matches!(tx.proposal(key, work.revision, 0).await, Err(StoreError::Missing(_))));
        assert!(matches!(tx.turns(&DataKey::generate(), work.revision).await, Err(StoreError::Unsealable(_))));

        let mut theirs = store.read(&tenants().1).await.unwrap();
        assert_eq!(theirs.conversation(work.revision.conversation).await.unwrap(), None);
        assert_eq!(theirs.turns(key, work.revision).await.unwrap(), []);
        assert_eq!(theirs.conversations(None, None, 9).await.unwrap(), []);
    }

    pub async fn a_part_is_finished_once_however_many_try(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        assert_eq!(standing(store, &work).await, (Status::Queued, 1, 1));
        let tries = join_all((0..6).map(|_| finish(store, &work))).await;
        assert_eq!(tries.iter().filter(|result| result.is_ok()).count(), 1);
        assert_eq!(tries.iter().filter(|result| matches!(result, Err(StoreError::Stale))).count(), 5);
        assert!(!store.is_wanted(&work).await.unwrap());
        assert_eq!(standing(store, &work).await, (Status::Complete, 1, 1));
    }

    pub async fn an_unfinished_transaction_leaves_nothing(store: &Store) {
        let call = Call::numbered(1);
        let work = call.open(store).await;
        let mut tx = store.finish(&work).await.unwrap();
        tx.put_records(&call.key, work.revision, 0, &[record()]).await.unwrap();
        tx.then(Stage::Write, 0..1).await.unwrap();
        drop(tx);
        assert_eq!(unannounced(store, &work).await, std::slice::from_ref(&work));
        assert_eq!(store.finish(&work).await.unwrap().record_count(work.revision).await.unwrap(), 0);
    }

    pub async fn exactly_one_of_many_parts_is_the_last(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        let mut tx = store.finish(&work).await.unwrap();
        tx.then(Stage::Transcribe, 0..12).await.unwrap();
        tx.commit().await.unwrap();
        assert_eq!(standing(store, &work).await.0, Status::Processing);

        let was_last = join_all((0..12).map(async |part| {
            let mut tx = store.finish(&Work { stage: Stage::Transcribe, part, ..work.clone() }).await.unwrap();
            let last = tx.is_last_of(Stage::Transcribe).await.unwrap();
            tx.commit().await.unwrap();
            last
        }));
        assert_eq!(was_last.await.into_iter().filter(|&last| last).count(), 1);
        assert_eq!(standing(store, &work).await.0, Status::Complete);
    }

    pub async fn a_replacement_drops_older_work_and_is_shown_once_whole(store: &Store) {
        let (old, mut call) = (Call::numbered(1).open(store).await, Call::numbered(1));
        call.input.customer.0[0] ^= 1;
        let new = call.open(store).await;
        assert!(matches!(finish(store, &old).await, Err(StoreError::Stale)));
        finish(store, &Work { stage: Stage::Shred, ..old.clone() }).await.unwrap();
        assert_eq!(standing(store, &new).await, (Status::Processing, 1, 2));

        finish(store, &new).await.unwrap();
        assert_eq!(standing(store, &new).await, (Status::Processing, 2, 2));
        let mut tx = store.finish(&Work { stage: Stage::Retire, ..new.clone() }).await.unwrap();
        tx.remove_revisions_before(new.revision).await.unwrap();
        assert!(matches!(tx.input(old.revision).await, Err(StoreError::Missing(_))));
        assert_eq!(tx.conversations(Some(call.input.customer), None, 9).await.unwrap()[0].shown, revision(1, 2));
        tx.commit().await.unwrap();
        assert_eq!(standing(store, &new).await, (Status::Complete, 2, 2));
    }

    pub async fn work_is_announced_once_and_again_when_overdue(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        let before = now();
        let first = store.overdue(before).await.unwrap();
        assert!(matches!(&first[..], [only] if only.work == work));
        store.mark_announced(&first).await.unwrap();
        assert_eq!(unannounced(store, &work).await, []);
        assert_eq!(store.overdue(before).await.unwrap(), []);
        assert_eq!(store.overdue(now() + 1).await.unwrap(), first);
    }

    pub async fn failed_work_rests_until_it_is_retried(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        let first = store.overdue(now()).await.unwrap();
        store.fail(&work, "it broke").await.unwrap();
        assert_eq!(store.overdue(now()).await.unwrap(), []);
        let mut tx = store.write(&work.tenant, work.revision.conversation).await.unwrap();
        let row = tx.conversation(work.revision.conversation).await.unwrap().unwrap();
        assert_eq!((row.status, row.failure.as_deref()), (Status::Failed, Some("it broke")));
        tx.retry(work.revision.conversation).await.unwrap();
        tx.commit().await.unwrap();

        // Word of the first announcement, arriving late, must not stand for the second.
        store.mark_announced(&first).await.unwrap();
        assert_eq!(unannounced(store, &work).await, std::slice::from_ref(&work));
        finish(store, &work).await.unwrap();
        store.fail(&work, "too late").await.unwrap();
        assert_eq!(standing(store, &work).await.0, Status::Complete);
    }

    pub async fn a_stage_of_a_later_version_is_left_to_it_and_holds_up_no_other(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        let open_another =
            "INSERT INTO parts (tenant, conversation, revision, stage, part, opened_at, background, announced_at)
             SELECT tenant, conversation, revision, 'not.known', 0, 0, 0, 0 FROM parts";
        sqlx::query(open_another).execute(store.database().writer()).await.unwrap();
        assert_eq!(unannounced(store, &work).await, std::slice::from_ref(&work));
        assert!(matches!(&store.overdue(now()).await.unwrap()[..], [only] if only.work == work));
        assert_eq!(Vec::from_iter(store.workloads().await.unwrap().into_keys()), [work.stage]);

        finish(store, &work).await.unwrap();
        assert_eq!(store.overdue(now()).await.unwrap(), []);
        assert_eq!(standing(store, &work).await.0, Status::Processing);
    }

    pub async fn listing_is_newest_first_a_page_at_a_time(store: &Store) {
        for (number, year) in [(1, 2024), (2, 1969), (3, 2025), (4, 2024), (5, 2023)] {
            let mut call = Call::numbered(number);
            call.header.started_at = Some(format!("{year}-01-01T00:00:00Z").parse().unwrap());
            call.open(store).await;
        }
        let mut tx = store.read(&tenants().0).await.unwrap();
        let (mut listed, mut after) = (Vec::new(), None);
        while let page @ [.., last] = &tx.conversations(None, after, 2).await.unwrap()[..] {
            listed.push(Vec::from_iter(page.iter().map(|row| row.shown.conversation.0[0])));
            after = Some(last.cursor.to_string().parse().unwrap());
        }
        assert_eq!(listed, [&[3, 4][..], &[1, 5], &[2]]);
        let theirs = tx.conversations(Some(Call::numbered(5).input.customer), None, 9).await.unwrap();
        assert!(matches!(&theirs[..], [only] if only.shown == revision(5, 1)));
    }

    pub async fn an_identifier_finds_all_who_share_it(store: &Store) {
        let ((ours, theirs), key, phone) = (tenants(), DataKey::generate(), IdentifierKey([9; 16]));
        let [ann, bob, cat] = [1, 2, 3].map(|number| Call::numbered(number).input.customer);
        for (number, link) in [(1, Link::Stated), (2, Link::Stated), (2, Link::Stated), (3, Link::Inferred)] {
            let call = Call::numbered(number);
            let revision = call.open(store).await.revision;
            let mut tx = store.write(&ours, revision.conversation).await.unwrap();
            tx.add_customer(&key, call.input.customer, &call.header.customer).await.unwrap();
            tx.add_identifier(revision, phone, link).await.unwrap();
            tx.commit().await.unwrap();
        }
        assert_eq!(store.read(&theirs).await.unwrap().customers_with(phone, Link::Stated, 9).await.unwrap(), []);
        let mut tx = store.write(&ours, revision(1, 1).conversation).await.unwrap();
        assert_eq!(tx.customers_with(phone, Link::Stated, 9).await.unwrap(), [ann, bob]);
        assert_eq!(tx.customers_with(phone, Link::Inferred, 9).await.unwrap(), [cat]);
        assert_eq!(tx.customer_id(&key, bob).await.unwrap(), "customer 2");
        tx.remove_revisions_before(revision(1, 2)).await.unwrap();
        assert_eq!(tx.customers_with(phone, Link::Stated, 1).await.unwrap(), [bob]);
    }

    pub async fn an_upload_is_claimed_or_expires_but_never_both(store: &Store) {
        let ((tenant, _), late) = (tenants(), Call::numbered(2));
        Call::numbered(1).open(store).await;
        store.begin_upload(&tenant, late.input.staging).await.unwrap();
        let cutoff = now() + 1;
        tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        store.begin_upload(&tenant, StagingId([3; 16])).await.unwrap();

        assert_eq!(store.expire_uploads(cutoff).await.unwrap(), [(tenant.clone(), late.input.staging)]);
        assert!(matches!(late.claim(store).await, Err(StoreError::Missing(_))));
        store.forget_upload(&tenant, late.input.staging).await.unwrap();
        assert_eq!(store.expire_uploads(cutoff).await.unwrap(), []);
    }

    pub async fn a_reader_sees_one_moment(store: &Store) {
        let work = Call::numbered(1).open(store).await;
        let mut tx = store.read(&work.tenant).await.unwrap();
        let before = tx.conversation(work.revision.conversation).await.unwrap();
        finish(store, &work).await.unwrap();
        assert_eq!(tx.conversation(work.revision.conversation).await.unwrap(), before);
    }
}
