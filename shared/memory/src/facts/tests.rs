mod properties;
mod rulings;

use super::*;
use crate::testing::{day, dossier, told};

#[track_caller]
fn check(calls: &[&str], expected: &str) {
    assert_eq!(told(&Facts::of(&dossier(calls)).history()), expected);
}

/// `old > new`, sorted and joined by commas.
fn replacements(dossier: &Dossier) -> String {
    let facts = Facts::of(dossier).history();
    let value = |id: &String| &facts.iter().find(|fact| fact.id == *id).unwrap().value;
    let tell = |fact: &Fact| Some(format!("{} > {}", fact.value, value(fact.replaced_by.as_ref()?)));
    let mut told = Vec::from_iter(facts.iter().filter_map(tell));
    told.sort();
    told.join(", ")
}

#[test]
fn a_fact_names_what_replaced_it() {
    let check = |calls: &[&str], expected| assert_eq!(replacements(&dossier(calls)), expected);
    check(&["2026-01-05 [phone|111]", "2026-01-09 [phone|222]"], "");
    check(&["2026-01-05 [phone former|111]"], "");
    check(&["2026-01-05 [phone update|222] not [phone former|111]"], "111 > 222");
    check(
        &["2026-01-05 [phone|999]", "2026-02-05 [phone update|111]", "2026-03-05 [phone correction|112]"],
        "111 > 112, 999 > 111",
    );
    check(
        &["2026-01-05 [phone|111] [phone work|777]", "2026-02-05 [phone update|222] [phone update work|888]"],
        "111 > 222, 777 > 888",
    );
}

#[test]
fn an_update_supersedes_and_the_past_stays_answerable() {
    let dossier = dossier(&["2026-01-05 [phone|111]", "2026-01-09 [phone update|222]"]);
    let facts = Facts::of(&dossier);
    let [new, old] = facts.history().try_into().unwrap();
    assert_eq!((&*new.value, new.status, old.status), ("222", FactStatus::Current, FactStatus::Superseded));
    assert_eq!((old.valid_to, new.valid_to), (new.valid_from, None));
    assert_eq!(told(&facts.as_of(day("2026-01-04"))), "");
    assert_eq!(told(&facts.as_of(day("2026-01-08"))), "111: current");
    assert_eq!(told(&facts.as_of(day("2026-01-09"))), "111: superseded, 222: current");
}

#[test]
fn another_value_with_no_word_of_change_is_disputed_until_time_has_passed() {
    check(&["2026-01-05 [phone|111]", "2026-01-09 [phone|222]"], "111: disputed, 222: disputed");
    check(&["2026-01-05 [phone|111]", "2026-03-09 [phone|222]"], "111: superseded, 222: current");
    check(
        &["2026-01-05 [phone|111]", "2026-01-09 [phone|222]", "2026-04-01 [phone|111]"],
        "111: current, 222: superseded",
    );
    check(&["2026-01-05 [person_name|Wen Li]", "2026-09-09 [person_name|Bo Li]"], "Bo Li: disputed, Wen Li: disputed");
}

#[test]
fn a_correction_retracts_and_was_true_all_along() {
    let calls = ["2026-01-05 [phone|999]", "2026-02-05 [phone update|111]", "2026-03-05 [phone correction|112]"];
    check(&calls, "111: retracted, 112: current, 999: superseded");
    assert_eq!(
        told(&Facts::of(&dossier(&calls)).as_of(day("2026-02-20"))),
        "111: retracted, 112: current, 999: superseded"
    );
    check(
        &["2026-01-05 [phone work|111]", "2026-01-06 [phone withdrawn|111] no, [phone|222]"],
        "111 (work): retracted, 222 (work): current",
    );
    check(
        &["2026-01-05 [reference|A1234] [reference|B9876]", "2026-01-06 [reference correction|A1243]"],
        "A1234: retracted, A1243: current, B9876: current",
    );
}

#[test]
fn a_slip_retracts_only_itself() {
    let slip = "2026-06-05 [phone withdrawn|111] sorry, [phone correction|112]";
    check(&["2026-01-05 [phone|999]", slip], "111: retracted, 112: current, 999: superseded");
    check(&["2026-01-05 A: [phone withdrawn|111]? / No, [phone correction|112]"], "112: current");
}

#[test]
fn a_former_value_never_becomes_current() {
    check(&["2026-01-05 [address former|5 Fen Road]"], "5 Fen Road: superseded");
    check(&["2026-01-05 [phone update|222]", "2026-06-05 [phone former|111]"], "111: superseded, 222: current");
    check(
        &["2026-01-05 [phone|111]", "2026-01-06 [phone update|222] not [phone withdrawn|111]"],
        "111: superseded, 222: current",
    );
    check(
        &["2026-01-05 [phone|111]", "2026-01-06 [phone update|222] / A: On file? / [phone|111]"],
        "111: superseded, 222: current",
    );
    assert!(Facts::of(&dossier(&["2026-01-05 [phone former|111]"])).as_of(day("2026-01-01")).is_empty());
}

#[test]
fn saying_it_again_adds_evidence_and_changes_nothing() {
    let calls =
        ["2026-01-05 [address|5 Fen Road, Ely]", "2026-05-05 [address|5 Fen Rd]", "2026-09-05 [address|CB7 4AA]"];
    let [fact] = Facts::of(&dossier(&calls)).history().try_into().unwrap();
    assert_eq!((&*fact.value, fact.evidence.len()), ("5 Fen Road, Ely", 2));
    assert_eq!(fact.id, Facts::of(&dossier(&calls[..1])).history()[0].id);
    check(
        &["2026-01-05 [person_name|Wen]", "2026-02-05 [person_name|Wen Li]", "2026-03-05 [person_name|Ms Li]"],
        "Wen Li: current",
    );
    check(&["2026-01-05 [person_name|Wen] / A: And? / [person_name|Li]"], "Li: current, Wen: current");
}

#[test]
fn going_back_to_an_old_value_is_a_new_fact() {
    let calls = ["2026-01-05 [phone|111]", "2026-02-05 [phone update|222]", "2026-02-06 [phone update|111]"];
    check(&calls, "111: current, 111: superseded, 222: superseded");
    let ids: HashSet<String> = Facts::of(&dossier(&calls)).history().into_iter().map(|fact| fact.id).collect();
    assert_eq!(ids.len(), 3);
    check(
        &["2026-01-05 [preference -text|x]", "2026-01-06 [preference +text -call|y]"],
        "no (call): current, no (text): superseded, yes (text): current",
    );
}

#[test]
fn qualifiers_additions_and_lists_hold_side_by_side() {
    check(
        &["2026-01-05 [phone|111]", "2026-05-05 [phone work|222] [phone mobile|333]"],
        "111: current, 222 (work): current, 333 (mobile): current",
    );
    check(
        &["2026-01-05 [phone|111]", "2026-02-05 [phone addition|222]", "2026-03-05 [phone update|333]"],
        "111: superseded, 222: current, 333: current",
    );
    check(
        &["2026-01-05 [reference order|A1]", "2026-05-05 [reference update order|B2]"],
        "A1 (order): current, B2 (order): current",
    );
    check(
        &["2026-01-05 [reference account|A1]", "2026-05-05 [reference update account|B2]"],
        "A1 (account): superseded, B2 (account): current",
    );
    check(
        &["2026-01-05 [personal_detail|I sail]", "2026-05-05 [personal_detail update|I row]"],
        "I row: current, I sail: current",
    );
}

#[test]
fn an_unqualified_update_finds_the_value_that_it_means() {
    let moved = "2026-05-05 [address update|9 Dyke Way]";
    check(
        &["2026-01-05 [address home|5 Fen Road] [address work|1 Quay St]", moved],
        "1 Quay St (work): current, 5 Fen Road (home): superseded, 9 Dyke Way: current",
    );
    check(&["2026-01-05 [address billing|5 Fen Road]", moved], "5 Fen Road (billing): superseded, 9 Dyke Way: current");
    let two = "2026-01-05 [address billing|5 Fen Road] [address shipping|1 Quay St]";
    check(&[two, moved], "1 Quay St (shipping): disputed, 5 Fen Road (billing): disputed, 9 Dyke Way: disputed");
    check(
        &[two, &format!("{moved} from [address former|5 Fen Road]")],
        "1 Quay St (shipping): current, 5 Fen Road (billing): superseded, 9 Dyke Way (billing): current",
    );
    check(
        &["2026-01-05 [phone|111]", "2026-01-06 [phone update mobile|222]"],
        "111: superseded, 222 (mobile): current",
    );
}

#[test]
fn an_undated_call_supersedes_nothing() {
    check(&["2026-01-05 [phone|111]", "[phone update|222]"], "111: disputed, 222: disputed");
    check(&["2026-01-05 [phone|111]", "[phone former|111]"], "111: current");
    check(&["2026-01-05 [phone|111]", "2026-02-05 [phone update|222]", "[phone|111]"], "111: superseded, 222: current");
    check(&["[phone|111]", "2027-02-01 [phone update|222]"], "111: superseded, 222: current");
}
