mod model;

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
    filters_admit_exactly_and_leave_statistics_alone
    any_history_agrees_with_a_scan_of_what_is_left
    the_nearest_are_found_among_thousands_however_narrow_the_filter
}

mod tests {
    use super::{
        model::{Dice, Model},
        *,
    };

    pub async fn filters_admit_exactly_and_leave_statistics_alone(index: &dyn Index) {
        let ours = tenants().0;
        let tagged = |number, tags: &[Term]| Entry { tags: tags.into(), ..entry(number, 0.0, &[1]) };
        let turns = [tagged(0, &[1, 3]), tagged(1, &[1, 2]), tagged(5, &[2, 3]), tagged(9, &[3])];
        index.put(&ours, &Batch { at: 10, ..batch(ANN, revision(1, 1), turns) }).await.unwrap();
        index.put(&ours, &Batch { kind: Kind::Fact, at: 20, ..batch(ANN, revision(1, 1), plain(7..8)) }).await.unwrap();
        let document = Batch { kind: Kind::Document, customer: None, ..batch(ANN, revision(2, 1), plain(8..9)) };
        index.put(&ours, &document).await.unwrap();

        for all in [query(&[ANN]), query(&[])] {
            let all = Query { kinds: vec![Kind::Turn, Kind::Fact], ..all };
            let found =
                index.search(&ours, &Query { tags: vec![vec![1, 2], vec![3]], ..all.clone() }, 9).await.unwrap();
            let admitted = Vec::from_iter(found.candidates.iter().map(|it| (it.id.number, it.is_admitted)));
            assert_eq!(admitted, [(0, true), (1, false), (5, true)]);
            assert_eq!(found.statistics.entries, 5);
            assert_eq!(numbers(index, &Query { time: 10..20, ..all.clone() }, 9).await, [0, 1, 5, 9]);
            assert_eq!(numbers(index, &Query { time: 11..21, ..all.clone() }, 9).await, [7]);
            // A term is no tag.
            assert_eq!(numbers(index, &Query { tags: vec![vec![ASKED]], ..all }, 9).await, [0; 0]);
        }
        assert_eq!(numbers(index, &Query { kinds: vec![Kind::Document], ..query(&[]) }, 9).await, [8]);
        assert_eq!(numbers(index, &Query { kinds: vec![Kind::Document], ..query(&[ANN]) }, 9).await, [0; 0]);
    }

    pub async fn any_history_agrees_with_a_scan_of_what_is_left(index: &dyn Index) {
        let (ours, theirs) = tenants();
        let (mut dice, mut models) = (Dice::seeded(1), [(ours, Model::default()), (theirs, Model::default())]);
        for step in 0..400 {
            let (tenant, model) = &mut models[usize::from(dice.below(4) == 0)];
            if dice.below(8) == 0 {
                let selection = dice.selection();
                assert_eq!(index.count(tenant, selection).await.unwrap(), model.remove(selection), "step {step}");
                index.remove(tenant, selection).await.unwrap();
            } else {
                let batch = dice.batch();
                index.put(tenant, &batch).await.unwrap();
                model.put(&batch);
            }
            let (query, limit) = (dice.query(), dice.below(8));
            model.check(&query, limit, &index.search(tenant, &query, limit).await.unwrap(), step);
        }
    }

    pub async fn the_nearest_are_found_among_thousands_however_narrow_the_filter(index: &dyn Index) {
        const RARE: Term = 5;
        let (ours, mut dice, mut model) = (tenants().0, Dice::seeded(2), Model::default());
        for conversation in 0..40 {
            let entries = (0..128).map(|number| Entry {
                vector: dice.vector(64),
                tags: Vec::from_iter((number == 0).then_some(RARE)),
                ..entry(number, 0.0, &[])
            });
            let batch = Batch { at: conversation.into(), ..batch(ANN, revision(conversation, 1), entries) };
            index.put(&ours, &batch).await.unwrap();
            model.put(&batch);
        }
        let all = query(&[]);
        for filtered in [Query { tags: vec![vec![RARE]], ..all.clone() }, Query { time: 3..4, ..all.clone() }, all] {
            let mut missed = 0;
            for _ in 0..4 {
                let query = Query { vector: dice.vector(64), ..filtered.clone() };
                let found = index.search(&ours, &query, 10).await.unwrap().candidates;
                missed += model.nearest(&query, 10).filter(|&id| found.iter().all(|it| it.id != id)).count();
            }
            assert!(missed <= 2, "{missed} of 40 missed in {:?} with the tags {:?}", filtered.time, filtered.tags);
        }
    }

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
            (Selection::Erased { conversations: &held.map(|(_, it)| it.conversation)[..3], through: 1 }, &[1, 3]),
            (Selection::Erased { conversations: &[revision(1, 1).conversation], through: 2 }, &[3]),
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
