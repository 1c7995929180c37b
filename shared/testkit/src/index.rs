use std::ops::Range;

use callmem_domain::{CustomerKey, Revision};
use callmem_index::{Batch, Entry, Index, Kind, Query, Selection, Statistics, Term, Vector};

use crate::{revision, tenants};

const ANN: CustomerKey = CustomerKey([1; 16]);
const BOB: CustomerKey = CustomerKey([2; 16]);
const ASKED: Term = u64::MAX;

/// The larger `nearness`, the nearer to the query.
fn entry(number: usize, nearness: f32, terms: &[Term]) -> Entry {
    Entry { number, chars: 0..5, vector: Vector::quantise(&[nearness, -1.0]), terms: terms.into(), tags: Vec::new() }
}

fn batch(customer: CustomerKey, revision: Revision, entries: impl IntoIterator<Item = Entry>) -> Batch {
    let entries = entries.into_iter().collect();
    Batch { kind: Kind::Turn, revision, numbers: Batch::ALL, customer: Some(customer), at: 0, entries }
}

fn plain(numbers: Range<usize>) -> impl Iterator<Item = Entry> {
    numbers.map(|number| entry(number, 0.0, &[ASKED]))
}

fn query(customers: &[CustomerKey]) -> Query {
    Query { customers: customers.into(), ..Query::new(Vector::quantise(&[1.0, 0.0]), vec![ASKED, 404]) }
}

/// The numbers of the first tenant's candidates.
async fn numbers(index: &dyn Index, query: &Query, limit: usize) -> Vec<usize> {
    let found = index.search(&tenants().0, query, limit).await.unwrap();
    found.candidates.iter().map(|candidate| candidate.id.number).collect()
}

crate::suite! { index, dyn Index:
    entries_read_back_once_however_often_they_are_put
    a_put_replaces_its_range_whoever_had_it
    candidates_are_the_nearest_and_the_best_by_terms_with_their_neighbours
    a_query_covers_some_customers_or_one_tenant
    removal_covers_what_is_selected_and_no_more
}

mod tests {
    use super::*;

    pub async fn entries_read_back_once_however_often_they_are_put(index: &dyn Index) {
        let (ours, theirs) = tenants();
        let passages = [
            Entry { tags: vec![0, 8], ..entry(3, 0.5, &[0, 7, 7, ASKED]) },
            Entry { chars: 5..9, ..entry(3, -0.5, &[]) },
        ];
        let batch = Batch { at: -7, ..batch(ANN, revision(1, 1), passages) };
        index.put(&ours, &batch).await.unwrap();
        index.put(&ours, &batch).await.unwrap();
        for query in [query(&[ANN]), query(&[])] {
            let found = index.search(&ours, &query, 1).await.unwrap().candidates;
            let found = Vec::from_iter(found.iter().map(|it| (it.id, it.customer, it.at, &it.entry)));
            assert_eq!(found, Vec::from_iter(batch.entries.iter().map(|it| (batch.id(it), Some(ANN), -7, it))));
            assert_eq!(index.search(&theirs, &query, 1).await.unwrap().candidates, []);
        }
    }

    pub async fn a_put_replaces_its_range_whoever_had_it(index: &dyn Index) {
        let ours = tenants().0;
        index.put(&ours, &batch(ANN, revision(1, 1), plain(0..6))).await.unwrap();
        index.put(&ours, &Batch { numbers: 2..4, ..batch(BOB, revision(1, 1), plain(3..4)) }).await.unwrap();
        assert_eq!(numbers(index, &query(&[ANN]), 9).await, [0, 1, 4, 5]);
        assert_eq!(numbers(index, &query(&[BOB]), 9).await, [3]);
        assert!(index.put(&ours, &Batch { numbers: 2..4, ..batch(BOB, revision(1, 1), plain(3..5)) }).await.is_err());
        assert_eq!(numbers(index, &query(&[]), 9).await, [0, 1, 3, 4, 5]);
    }

    pub async fn candidates_are_the_nearest_and_the_best_by_terms_with_their_neighbours(index: &dyn Index) {
        let terms = |turn| match turn {
            5 | 64 => vec![ASKED],
            20 => vec![1, 2, 3, 4, 5, 6, ASKED],
            _ => vec![1],
        };
        for numbers in [0..64, 64..80] {
            let entries = numbers.clone().map(|turn| entry(turn, turn as f32 / 80.0, &terms(turn)));
            index.put(&tenants().0, &Batch { numbers, ..batch(ANN, revision(1, 1), entries) }).await.unwrap();
        }
        for query in [query(&[ANN]), query(&[])] {
            assert_eq!(numbers(index, &query, 2).await, [4, 5, 6, 63, 64, 65, 77, 78, 79]);
        }
    }

    pub async fn a_query_covers_some_customers_or_one_tenant(index: &dyn Index) {
        let (ours, theirs) = tenants();
        let anns = [entry(0, 0.1, &[ASKED, ASKED]), entry(1, 0.1, &[1])];
        index.put(&ours, &batch(ANN, revision(1, 1), anns)).await.unwrap();
        index.put(&ours, &batch(BOB, revision(2, 1), plain(2..3))).await.unwrap();
        index.put(&theirs, &batch(ANN, revision(1, 1), plain(3..4))).await.unwrap();
        assert_eq!(numbers(index, &query(&[ANN]), 9).await, [0, 1]);
        assert_eq!(numbers(index, &query(&[BOB, ANN, BOB]), 9).await, [0, 1, 2]);
        assert_eq!(numbers(index, &query(&[]), 9).await, [0, 1, 2]);

        let statistics = async |customers| index.search(&ours, &query(customers), 9).await.unwrap().statistics;
        assert_eq!(statistics(&[ANN]).await, Statistics { entries: 2, terms: 3, entries_with_term: vec![1, 0] });
        assert_eq!(statistics(&[]).await, Statistics { entries: 3, terms: 4, entries_with_term: vec![2, 0] });
        assert_eq!(statistics(&[CustomerKey([3; 16])]).await.entries, 0);
    }

    pub async fn removal_covers_what_is_selected_and_no_more(index: &dyn Index) {
        let (ours, theirs) = tenants();
        let held = [(ANN, revision(1, 1)), (ANN, revision(1, 2)), (ANN, revision(2, 1)), (BOB, revision(3, 1))];
        for (number, (customer, revision)) in held.into_iter().enumerate() {
            for tenant in [&ours, &theirs] {
                index.put(tenant, &batch(customer, revision, plain(number..number + 1))).await.unwrap();
            }
        }
        for (selection, left) in [
            (Selection::Before(revision(1, 2)), &[1, 2, 3][..]),
            (Selection::Conversation(revision(1, 1).conversation), &[2, 3]),
            (Selection::Customer(ANN), &[3]),
            (Selection::Tenant, &[]),
        ] {
            assert_eq!(index.count(&ours, selection).await.unwrap(), 1);
            index.remove(&ours, selection).await.unwrap();
            assert_eq!(index.count(&ours, selection).await.unwrap(), 0);
            assert_eq!(numbers(index, &query(&[]), 9).await, left);
        }
        assert_eq!(index.count(&theirs, Selection::Tenant).await.unwrap(), 4);
    }
}
