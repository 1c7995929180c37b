//! The store's suite for events, their deliveries and reminders.

use callmem_domain::{CallTime, ErasureId, EventType, Notice, Role, Span, Status, WebhookId};
use callmem_memory::{Entry, Mark, Remark, Statement};
use callmem_seal::{DataKey, random};
use callmem_store::{
    Store,
    events::{Backlog, PUBLIC_TOPIC, Reminder, Target, Webhook},
};
use futures::future::join_all;
use jiff::{Timestamp, ToSpan, tz::Offset};

use crate::{calls::Call, tenants};

const NEVER: i64 = i64::MAX;
const ERASED: Notice = Notice::ErasureFinished(ErasureId([7; 16]));

async fn subscribe(store: &Store, events: &[EventType]) -> WebhookId {
    let (id, target) = (WebhookId(random()), Target { url: "https://example.com".into(), secret: random() });
    let (mut tx, key) = (store.write_webhooks(&tenants().0).await.unwrap(), DataKey::generate());
    tx.add_webhook(&key, &Webhook { id, events: events.into(), added_at: 0, target }).await.unwrap();
    tx.commit().await.unwrap();
    id
}

async fn notify(store: &Store, notice: Notice) {
    let mut tx = store.write_webhooks(&tenants().0).await.unwrap();
    tx.notify(notice).await.unwrap();
    tx.commit().await.unwrap();
}

/// Claims what is due, for good.
async fn heard(store: &Store, webhook: WebhookId, limit: u32) -> Vec<Notice> {
    let (mut tx, mut events) = (store.write_webhooks(&tenants().0).await.unwrap(), Vec::new());
    for (id, _) in tx.claim_deliveries(webhook, limit, NEVER).await.unwrap() {
        events.extend(tx.event(id).await.unwrap());
    }
    tx.commit().await.unwrap();
    events.sort_by_key(|event| event.happened_at);
    events.into_iter().map(|event| event.notice).collect()
}

/// Made a year ago, for a day that many days from now.
fn promise(mark: u64, days: i32) -> Entry {
    let due = Some(Offset::UTC.to_datetime(Timestamp::now()).date() + days.days());
    let span = Span { turn: 0, start: 0, end: 1 };
    let remark =
        Remark { span, text: String::new(), by: Role::Agent, due, reference: None, amount: None, question: None };
    let (id, learnt_at) = (Mark(mark), Timestamp::now() - (365 * 24).hours());
    let (said_at, statement) = (Some(CallTime::utc(learnt_at)), Statement::Promise(remark));
    Entry { id, content: id, conversation: String::new(), said_at, learnt_at, statement }
}

crate::suite!(events, Store:
    an_event_is_kept_only_for_those_who_listen
    a_revision_finishes_once_each_way
    a_replacements_facts_are_told_of_once_they_are_shown
    a_delivery_is_claimed_by_one_and_retried_until_it_expires
    a_reminder_waits_for_a_listener_and_is_seen_once
);

mod tests {
    use super::*;

    pub async fn an_event_is_kept_only_for_those_who_listen(store: &Store) {
        notify(store, ERASED).await;
        let (deaf, keen) =
            (subscribe(store, &[EventType::FactChanged]).await, subscribe(store, &[ERASED.event_type()]).await);
        let mut others = store.write_webhooks(&tenants().1).await.unwrap();
        others.notify(ERASED).await.unwrap();
        others.commit().await.unwrap();
        notify(store, Notice::FactChanged(crate::revision(9, 1))).await;
        assert_eq!(store.webhooks_due().await.unwrap(), []);

        store.set_public_topic(true).await.unwrap();
        notify(store, ERASED).await;
        let mut due = Vec::from_iter(store.webhooks_due().await.unwrap().into_iter().map(|(_, webhook)| webhook));
        due.sort();
        assert_eq!(due, [PUBLIC_TOPIC, keen]);
        store.set_public_topic(false).await.unwrap();
        notify(store, ERASED).await;
        for (listener, times) in [(deaf, 0), (keen, 2), (PUBLIC_TOPIC, 1)] {
            assert_eq!(heard(store, listener, 9).await, vec![ERASED; times]);
        }
    }

    pub async fn a_revision_finishes_once_each_way(store: &Store) {
        let (webhook, mut note) = (subscribe(store, &[EventType::ConversationFinished]).await, Call::numbered(2));
        note.header.note = true;
        store.finish(&note.open(store).await).await.unwrap().commit().await.unwrap();
        let work = Call::numbered(1).open(store).await;
        let (revision, conversation) = (work.revision, work.revision.conversation);
        for _ in 0..2 {
            store.fail(&work, "no model").await.unwrap();
            let mut tx = store.write(&work.tenant, conversation).await.unwrap();
            tx.retry(conversation).await.unwrap();
            tx.commit().await.unwrap();
        }
        let mut tx = store.finish(&work).await.unwrap();
        tx.review(conversation).await.unwrap();
        tx.commit().await.unwrap();
        let finished = [Status::Failed, Status::Complete].map(|status| Notice::ConversationFinished(revision, status));
        assert_eq!(heard(store, webhook, 9).await, finished);
    }

    pub async fn a_replacements_facts_are_told_of_once_they_are_shown(store: &Store) {
        let webhook = subscribe(store, &[EventType::FactChanged]).await;
        let mut revisions = Vec::new();
        for _ in 0..3 {
            let revision = Call::numbered(1).open(store).await.revision;
            notify(store, Notice::FactChanged(revision)).await;
            revisions.push(Notice::FactChanged(revision));
        }
        assert_eq!(heard(store, webhook, 9).await, revisions[..1]);
        let conversation = Call::numbered(1).conversation;
        for part in store.unannounced(&tenants().0, conversation).await.unwrap() {
            store.finish(&part.work).await.unwrap().commit().await.unwrap();
        }
        assert_eq!(heard(store, webhook, 9).await, revisions[2..]);
    }

    pub async fn a_delivery_is_claimed_by_one_and_retried_until_it_expires(store: &Store) {
        let webhook = subscribe(store, &[ERASED.event_type()]).await;
        join_all((0..10).map(|_| notify(store, ERASED))).await;
        assert_eq!(join_all((0..4).map(|_| heard(store, webhook, 3))).await.concat().len(), 10);

        notify(store, ERASED).await;
        let mut tx = store.write_webhooks(&tenants().0).await.unwrap();
        let [(event, 1)] = tx.claim_deliveries(webhook, 9, NEVER).await.unwrap()[..] else { panic!("one is due") };
        tx.put_off_delivery(webhook, event, "answered 500", Some(1)).await.unwrap();
        assert_eq!(tx.claim_deliveries(webhook, 9, NEVER).await.unwrap(), [(event, 2)]);
        tx.put_off_delivery(webhook, event, "answered 503", None).await.unwrap();
        let [failing] = &tx.failing_deliveries(webhook, 9).await.unwrap()[..] else { panic!("one is failing") };
        assert_eq!((failing.attempts, failing.due_at, &*failing.failure), (2, None, "answered 503"));
        assert_eq!(tx.delivery_backlog(webhook).await.unwrap(), Backlog { pending: 10, given_up: 1 });
        assert_eq!(tx.retry_deliveries(webhook).await.unwrap(), 1);
        assert_eq!(tx.claim_deliveries(webhook, 9, NEVER).await.unwrap(), [(event, 1)]);
        tx.commit().await.unwrap();

        store.expire_events(failing.happened_at).await.unwrap();
        assert_eq!(store.delivery_backlog().await.unwrap(), Backlog { pending: 1, given_up: 0 });
        store.expire_events(NEVER).await.unwrap();
        assert_eq!(store.read(&tenants().0).await.unwrap().event(event).await.unwrap(), None);
    }

    pub async fn a_reminder_waits_for_a_listener_and_is_seen_once(store: &Store) {
        let (tenant, conversation) = (tenants().0, Call::numbered(1).open(store).await.revision.conversation);
        let set = async || {
            let mut tx = store.write(&tenant, conversation).await.unwrap();
            tx.set_reminders(conversation, &[promise(1, -100), promise(u64::MAX, -1), promise(3, 1)]).await.unwrap();
            tx.commit().await.unwrap();
        };
        set().await;
        assert_eq!(store.reminders_due(9).await.unwrap(), []);
        subscribe(store, &[EventType::CommitmentOverdue]).await;
        let [reminder] = &store.reminders_due(9).await.unwrap()[..] else { panic!("one is due and has not lapsed") };
        assert_eq!(reminder.promise, Mark(u64::MAX));

        let mut tx = store.write(&tenant, conversation).await.unwrap();
        assert_eq!([tx.mark_seen(reminder).await.unwrap(), tx.mark_seen(reminder).await.unwrap()], [true, false]);
        tx.commit().await.unwrap();
        set().await;
        assert_eq!(store.reminders_due(9).await.unwrap(), []);

        let (mut tx, later) =
            (store.read(&tenant).await.unwrap(), Reminder { due_at: reminder.due_at + 1, ..reminder.clone() });
        assert_eq!(
            tx.reminders(0, &later, 9).await.unwrap(),
            std::slice::from_ref(reminder),
            "it is listed all the same"
        );
        assert_eq!(tx.reminders(0, reminder, 9).await.unwrap(), []);
    }
}
