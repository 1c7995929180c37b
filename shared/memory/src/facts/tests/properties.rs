use jiff::SignedDuration;
use proptest::{collection::vec, option, prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::{
    commitments,
    testing::{Script, today},
};

/// Calls about few values, so that they often repeat and clash.
fn calls() -> impl Strategy<Value = Vec<String>> {
    let value = select(&[
        "phone {}|111",
        "phone {}|112",
        "phone {}|333",
        "address {}|5 Fen Road",
        "address {}|5 Fen Rd, Ely",
        "address {}|9 Dyke Way",
        "person_name {}|Wen",
        "person_name {}|Wen Li",
        "person_name {}|Bo Li",
        "reference {}|A123",
        "reference {}|A124",
        "preference {} +text|x",
        "preference {} -text|x",
        "commitment {}|I'll refund it",
        "resolution {}|it's refunded",
    ]);
    let mode = select(&["stated", "stated", "update", "addition", "correction", "withdrawn", "former"]);
    let qualifier = select(&["plain", "plain", "home", "work", "mobile", "billing"]);
    let record = (value, mode, qualifier).prop_map(|(it, mode, label)| it.replace("{}", &format!("{mode} {label}")));
    let date = option::weighted(0.85, (1..4, 1..3).prop_map(|(month, day)| format!("2026-0{month}-0{day} ")));
    let call =
        (date, vec(record, 1..4)).prop_map(|(date, it)| format!("{}[{}]", date.unwrap_or_default(), it.join("] / [")));
    vec(call, 1..8)
}

/// The dossier after the calls have arrived in this order, a second apart.
fn arrived(calls: &[String], order: impl IntoIterator<Item = usize>) -> Dossier {
    let entries = (0..).zip(order).flat_map(|(second, number)| {
        let learnt_at = today() + SignedDuration::from_secs(second);
        Script::of(&format!("c{number}"), &calls[number]).entries().into_iter().map(move |it| Entry { learnt_at, ..it })
    });
    Dossier { entries: entries.collect(), ..Dossier::default() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 512, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_order_of_arrival_gives_the_same_facts_and_commitments(
        (calls, order) in calls().prop_flat_map(|it| (Just(it.clone()), Just(Vec::from_iter(0..it.len())).prop_shuffle())),
    ) {
        let known = |dossier: Dossier| {
            let facts = Facts::of(&dossier).history().into_iter().map(|fact| Fact { learnt_at: today(), ..fact });
            (Vec::from_iter(facts), commitments(&dossier, today()))
        };
        prop_assert_eq!(known(arrived(&calls, 0..calls.len())), known(arrived(&calls, order)));
    }

    #[test]
    fn as_of_agrees_with_the_history(calls in calls(), month in 1..5, date in 1..4) {
        let (dossier, time) = (dossier(&calls), day(&format!("2026-0{month}-0{date}")));
        let facts = Facts::of(&dossier);
        let held = |fact: &Fact| {
            fact.valid_from.is_some_and(|from| from.instant() <= time)
                && (fact.stands() || fact.status == FactStatus::Superseded && fact.valid_to.is_some_and(|to| time < to.instant()))
        };
        let ids = |facts: Vec<Fact>| HashSet::<String>::from_iter(facts.into_iter().map(|fact| fact.id));
        let then = facts.as_of(time).into_iter().filter(Fact::stands).collect();
        prop_assert_eq!(ids(then), ids(facts.history().into_iter().filter(held).collect()));
        prop_assert_eq!(facts.as_of(day("2030-01-01")), facts.history());
    }

    #[test]
    fn a_fact_has_its_own_id_and_ends_no_sooner_than_it_begins(calls in calls()) {
        let dossier = dossier(&calls);
        let facts = Facts::of(&dossier);
        for fact in facts.history() {
            prop_assert!(fact.valid_from.zip(fact.valid_to).is_none_or(|(from, to)| from.instant() <= to.instant()));
            prop_assert!(fact.replaced_by.as_ref().is_none_or(|by| *by != fact.id && !fact.stands()));
            prop_assert_eq!(facts.find(&fact.id, today()).map(|(found, _)| found), Some(fact));
        }
    }

    #[test]
    fn whatever_a_person_rejects_is_retracted(calls in calls(), which: prop::sample::Index) {
        let mut dossier = dossier(&calls);
        let standing = Facts::of(&dossier).standing();
        prop_assume!(!standing.is_empty());
        let id = &which.get(&standing).id;
        let (_, fact) = Facts::of(&dossier).find(id, today()).unwrap();
        dossier.rulings.push(Ruling::Rejection { fact, made_at: today() });
        prop_assert_eq!(Facts::of(&dossier).find(id, today()).unwrap().0.status, FactStatus::Retracted);
    }
}
