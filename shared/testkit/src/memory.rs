use callmem_domain::{
    CustomerKey,
    RecordType::{Money, PersonalDetail, Phone, Reference},
    Tier,
};
use callmem_memory::{Entry, Key, Mark, Mention, Outcome, Ruling, Shelf, Subject, Verdict};
use callmem_seal::{DataKey, HashKey};
use callmem_store::{
    Store, Tx,
    memory::{Filing, Locked, Shared},
};
use jiff::Timestamp;

use crate::{calls::Call, revision, tenants};

const ANN: CustomerKey = CustomerKey([1; 16]);
const BOB: CustomerKey = CustomerKey([2; 16]);

/// One key for every call, and for hashing.
struct Bench<'a> {
    store: &'a Store,
    key: DataKey,
    hashes: HashKey,
}

impl<'a> Bench<'a> {
    fn new(store: &'a Store) -> Self {
        Self { store, key: DataKey::generate(), hashes: DataKey::generate().into() }
    }

    fn call(&self, customer: CustomerKey, number: u8) -> Call {
        let mut call = Call::of(customer.0[0], number);
        call.key = self.key.clone();
        call
    }

    async fn phone(&self, customer: CustomerKey, number: u8, phone: &str) {
        self.call(customer, number).say(self.store, &self.hashes, &[(Phone, phone)]).await;
    }

    fn phones(&self, customer: CustomerKey) -> Filing {
        Filing::new(&self.hashes, customer, Shelf::Claims(Key::Phone))
    }

    async fn read(&self) -> Tx {
        self.store.read(&tenants().0).await.unwrap()
    }

    async fn write(&self) -> Tx {
        self.store.write_customers(&tenants().0).await.unwrap()
    }

    /// Each as `call number: value`.
    fn opened(&self, rows: Vec<Locked<Entry>>) -> Vec<String> {
        let entries = rows.iter().map(|row| row.open(&self.key).unwrap());
        entries.map(|entry| format!("{}: {}", entry.conversation, entry.claim().unwrap().value)).collect()
    }

    async fn newest(&self, customer: CustomerKey, limit: usize) -> Vec<String> {
        self.opened(self.read().await.newest_entries(self.phones(customer), limit).await.unwrap())
    }
}

crate::suite! { memory, Store:
    entries_are_read_newest_first_for_their_customer_and_tenant
    entries_run_past_one_page
    only_the_shown_revision_has_entries
    repeats_do_not_bury_a_value
    mentions_link_a_customers_calls_and_find_customers
    a_verdict_counts_once_admitted
    rulings_read_back_newest_first
    a_family_is_the_same_from_any_member_and_can_be_parted
    an_assignment_moves_what_a_call_says
    a_note_is_not_listed
}

mod tests {
    use super::*;

    pub async fn entries_are_read_newest_first_for_their_customer_and_tenant(store: &Store) {
        let bench = Bench::new(store);
        for (customer, number, phone) in [(ANN, 2, "222"), (ANN, 3, "333"), (BOB, 4, "444"), (ANN, 1, "111")] {
            bench.phone(customer, number, phone).await;
        }
        assert_eq!(bench.newest(ANN, 2).await, ["call 3: 333", "call 2: 222"]);
        assert_eq!(bench.newest(BOB, usize::MAX).await, ["call 4: 444"]);
        let mut theirs = store.read(&tenants().1).await.unwrap();
        assert!(theirs.newest_entries(bench.phones(ANN), 9).await.unwrap().is_empty());
    }

    pub async fn entries_run_past_one_page(store: &Store) {
        let (bench, details) = (Bench::new(store), Vec::from_iter((0..1030).map(|number| format!("{number}"))));
        let said = Vec::from_iter(details.iter().map(|detail| (PersonalDetail, detail.as_str())));
        bench.call(ANN, 1).say(store, &bench.hashes, &said).await;
        let filing = Filing::new(&bench.hashes, ANN, Shelf::Claims(Key::Detail));
        let read = bench.opened(bench.read().await.newest_entries(filing, usize::MAX).await.unwrap());
        assert!(read.into_iter().rev().eq(details.iter().map(|detail| format!("call 1: {detail}"))));
    }

    pub async fn only_the_shown_revision_has_entries(store: &Store) {
        let bench = Bench::new(store);
        bench.phone(ANN, 1, "111").await;
        bench.phone(ANN, 1, "222").await;
        assert_eq!(bench.newest(ANN, 9).await, ["call 1: 111"], "the first is still to be shredded");

        let shred = store.unannounced(&tenants().0, revision(1, 1).conversation).await.unwrap().remove(0).work;
        store.finish(&shred).await.unwrap().commit().await.unwrap();
        assert_eq!(bench.newest(ANN, 9).await, ["call 1: 222"]);
        let mut tx = bench.write().await;
        tx.remove_revisions_before(revision(1, 2)).await.unwrap();
        assert_eq!(tx.entries_of(&bench.key, revision(1, 2).conversation).await.unwrap().len(), 1);
    }

    pub async fn repeats_do_not_bury_a_value(store: &Store) {
        let bench = Bench::new(store);
        for (number, phone) in (1..).zip(["111", "222", "222", "222", "222"]) {
            bench.phone(ANN, number, phone).await;
        }
        let mut tx = bench.read().await;
        let mut distinct = bench.opened(tx.distinct_entries(bench.phones(ANN), 2).await.unwrap());
        distinct.sort();
        assert_eq!(distinct, ["call 1: 111", "call 2: 222", "call 5: 222"]);
        assert!(tx.distinct_entries(bench.phones(ANN), 1).await.unwrap().is_empty());
        assert!(tx.distinct_entries(bench.phones(BOB), 2).await.unwrap().is_empty());
    }

    pub async fn mentions_link_a_customers_calls_and_find_customers(store: &Store) {
        let bench = Bench::new(store);
        let (order, fee, phone) = ((Reference, "A1"), (Money, "9.00 USD"), (Phone, "111"));
        let calls: [(_, &[_]); 5] =
            [(ANN, &[order, fee, phone]), (ANN, &[order]), (ANN, &[fee]), (ANN, &[phone]), (BOB, &[order, phone])];
        for (number, (customer, said)) in (1..).zip(calls) {
            bench.call(customer, number).say(store, &bench.hashes, said).await;
        }
        let mut tx = bench.read().await;
        let links = tx.linked(revision(1, 1), ANN, 9).await.unwrap();
        assert_eq!(links, [(Shared::Reference, revision(2, 1)), (Shared::Amount, revision(3, 1))]);
        let mention = Mention::to_find(Key::Phone, "111").unwrap();
        assert_eq!(tx.customers_mentioning(&bench.hashes, &mention, 9).await.unwrap(), [ANN, BOB]);
    }

    pub async fn a_verdict_counts_once_admitted(store: &Store) {
        let bench = Bench::new(store);
        bench.phone(ANN, 1, "111").await;
        let good = Verdict { earlier: Mark(1), later: Mark(u64::MAX), outcome: Outcome::Update, tier: Tier::Frontier };
        let (bad, mut tx) = (Verdict { later: Mark(3), ..good }, bench.write().await);
        for verdict in [good, good, bad] {
            tx.propose_verdict(&bench.key, revision(1, 1), &verdict).await.unwrap();
        }
        assert_eq!(tx.proposed_verdicts(&bench.key, revision(1, 1)).await.unwrap().len(), 2);
        assert!(tx.has_verdict(bad.earlier, bad.later).await.unwrap() && tx.verdicts(ANN, 9).await.unwrap().is_empty());

        tx.admit_verdicts(revision(1, 1), &[good]).await.unwrap();
        let admitted = tx.verdicts(ANN, usize::MAX).await.unwrap();
        assert_eq!(Vec::from_iter(admitted.iter().map(|row| row.open(&bench.key).unwrap())), [good]);
        assert!(!tx.has_verdict(bad.earlier, bad.later).await.unwrap());
    }

    pub async fn rulings_read_back_newest_first(store: &Store) {
        let bench = Bench::new(store);
        let closure = |second| Ruling::Closure { promises: vec![Mark(7)], made_at: Timestamp::constant(second, 0) };
        let mut tx = bench.write().await;
        for (customer, second) in [(ANN, 1), (ANN, 3), (BOB, 4), (ANN, 2)] {
            tx.add_ruling(&bench.key, customer, &closure(second)).await.unwrap();
        }
        assert_eq!(tx.rulings(&bench.key, ANN, Subject::Commitments, 2).await.unwrap(), [closure(3), closure(2)]);
        assert_eq!(tx.rulings(&bench.key, ANN, Subject::Facts, 2).await.unwrap(), []);
    }

    pub async fn a_family_is_the_same_from_any_member_and_can_be_parted(store: &Store) {
        let [ann, bob, cat, dan] = [1, 2, 3, 4].map(|number| CustomerKey([number; 16]));
        let mut tx = Bench::new(store).write().await;
        for (customer, into) in [(ann, bob), (bob, cat), (dan, ann)] {
            tx.merge(customer, into).await.unwrap();
        }
        for member in [ann, bob, cat, dan] {
            assert_eq!(tx.family(member).await.unwrap().members, [cat, ann, bob, dan]);
        }
        let first = tx.family(ann).await.unwrap().merges.into_iter().find(|merge| merge.customer == ann).unwrap();
        tx.unmerge(first).await.unwrap();
        assert_eq!(tx.family(dan).await.unwrap().members, [ann, dan]);
        assert_eq!(tx.family(bob).await.unwrap().members, [cat, bob]);

        // Back again, and then round in a loop, which the routes would not allow.
        tx.merge(ann, bob).await.unwrap();
        tx.merge(cat, dan).await.unwrap();
        assert_eq!(tx.family(ann).await.unwrap().members.len(), 4);
        tx.commit().await.unwrap();
        assert_eq!(store.read(&tenants().1).await.unwrap().family(ann).await.unwrap().members, [ann]);
    }

    pub async fn an_assignment_moves_what_a_call_says(store: &Store) {
        let bench = Bench::new(store);
        bench.phone(ANN, 1, "111").await;
        let (header, mut tx) = (bench.call(BOB, 1).header, bench.write().await);
        tx.assign(&bench.key, revision(1, 1), &header, BOB).await.unwrap();
        assert_eq!(tx.header(&bench.key, revision(1, 1)).await.unwrap(), header);
        assert_eq!(tx.taken_from(revision(1, 1).conversation).await.unwrap(), [ANN]);
        assert_eq!(
            (tx.calls_of(&[ANN], None, 9).await.unwrap().len(), tx.calls_of(&[BOB], None, 9).await.unwrap().len()),
            (0, 1)
        );
        tx.commit().await.unwrap();
        assert_eq!((bench.newest(ANN, 9).await.len(), bench.newest(BOB, 9).await.len()), (0, 1));
    }

    pub async fn a_note_is_not_listed(store: &Store) {
        let bench = Bench::new(store);
        for (customer, number) in [(ANN, 1), (BOB, 2), (ANN, 3), (BOB, 4)] {
            let mut call = bench.call(customer, number);
            call.header.note = number == 4;
            call.open(store).await;
        }
        let mut tx = bench.read().await;
        let calls = tx.calls_of(&[ANN, BOB], None, 2).await.unwrap();
        assert_eq!(Vec::from_iter(calls.iter().map(|call| call.shown)), [revision(3, 1), revision(2, 1)]);
        assert_eq!(tx.status_counts().await.unwrap()[0].1, 3);
    }
}
