use callmem_domain::{MaskedText, Tier};

use super::*;
use crate::{
    Outcome, Verdict, correction,
    testing::{Script, today},
};

/// Rejects the fact with this value or, given another, corrects it.
fn rule(dossier: &mut Dossier, value: &str, instead: Option<&str>) {
    let facts = Facts::of(dossier);
    let id = facts.history().into_iter().find(|fact| fact.value == value).unwrap().id;
    let ((found, fact), made_at) = (facts.find(&id, today()).unwrap(), today());
    let Some(instead) = instead else { return dossier.rulings.push(Ruling::Rejection { fact, made_at }) };
    let (turn, record) = correction(&found, &MaskedText::derived(instead.into()));
    let mut note = Script::of(&format!("note {instead}"), "2027-01-01 -");
    (note.header.note, note.turns, note.records) = (true, vec![turn], vec![record]);
    dossier.rulings.push(Ruling::Correction { fact, replacement: note.entries()[0].id, made_at });
    dossier.entries.extend(note.entries());
}

fn history(dossier: &Dossier) -> String {
    told(&Facts::of(dossier).history())
}

const MOVED: [&str; 2] = ["2026-01-05 [phone|111]", "2026-02-05 [phone update|222]"];

#[test]
fn a_rejection_brings_back_what_the_fact_had_superseded() {
    let mut dossier = dossier(&MOVED);
    rule(&mut dossier, "222", None);
    assert_eq!(history(&dossier), "111: current, 222: retracted");
    assert_eq!(Facts::of(&dossier).history()[1].tier, Tier::Human);

    dossier.entries.extend(Script::of("backfilled", "2026-06-01 [phone|222]").entries());
    assert_eq!(history(&dossier), "111: current, 222: retracted");
    dossier.entries.extend(Script::of("later", "2027-06-01 [phone|222]").entries());
    assert_eq!(history(&dossier), "111: superseded, 222: current, 222: retracted");
}

#[test]
fn a_correction_takes_the_place_of_the_fact_in_time() {
    let mut dossier = dossier(&MOVED);
    rule(&mut dossier, "111", Some("110"));
    rule(&mut dossier, "222", Some("220"));
    assert_eq!(history(&dossier), "110: superseded, 111: retracted, 220: current, 222: retracted");
    assert!(told(&Facts::of(&dossier).as_of(day("2026-01-20"))).starts_with("110: current"));
    rule(&mut dossier, "220", Some("221"));
    assert_eq!(told(&Facts::of(&dossier).standing()), "221: current");

    dossier.entries.retain(|entry| entry.conversation != "c1");
    assert_eq!(told(&Facts::of(&dossier).standing()), "221: current");
}

#[test]
fn a_person_can_shorten_a_value_or_flip_a_wish() {
    let mut dossier = dossier(&["2026-01-05 [person_name|Wen Li Um] [preference +text|x]"]);
    rule(&mut dossier, "Wen Li Um", Some("Wen Li"));
    rule(&mut dossier, "yes", Some("no"));
    assert_eq!(told(&Facts::of(&dossier).standing()), "Wen Li: current, no (text): current");
}

#[test]
fn correcting_one_of_a_list_leaves_the_rest() {
    let mut dossier = dossier(&["2026-01-05 [reference account|A1] / [reference account|B2]"]);
    rule(&mut dossier, "A1", Some("C3"));
    let then = told(&Facts::of(&dossier).as_of(day("2026-01-06")));
    assert_eq!(then, "A1 (account): retracted, B2 (account): current, C3 (account): current");
}

#[test]
fn a_person_settles_a_dispute_either_way() {
    for (instead, expected) in [
        (None, "111: retracted, 222: current"),
        (Some("111"), "111: current, 222: superseded"),
        (Some("333"), "111: retracted, 222: superseded, 333: current"),
    ] {
        let mut dossier = dossier(&["2026-01-05 [phone|111]", "2026-01-06 [phone|222]"]);
        rule(&mut dossier, "111", instead);
        assert_eq!(history(&dossier), expected);
    }
}

#[test]
fn a_verdict_settles_its_own_dispute_and_lapses_with_either_call() {
    for (outcome, expected) in [
        (Outcome::Update, "111: superseded, 222: current"),
        (Outcome::Correction, "111: retracted, 222: current"),
        (Outcome::NoClash, "111: current, 222: current"),
        (Outcome::Unclear, "111: disputed, 222: disputed"),
    ] {
        let mut dossier = dossier(&["2026-01-05 [phone|111]", "2026-01-06 [phone|222]"]);
        let [Dispute { earlier, later }] = Facts::of(&dossier).disputes().try_into().unwrap();
        let verdict = Verdict { earlier: earlier.id, later: later.id, outcome, tier: Tier::Frontier };
        dossier.verdicts.push(verdict);
        assert_eq!((&*history(&dossier), Facts::of(&dossier).disputes().len()), (expected, 0));

        dossier.entries[0] = Script::of("another", "2026-01-05 [phone|111]").entries().remove(0);
        assert_eq!(history(&dossier), "111: disputed, 222: disputed");
    }
}

#[test]
fn a_ruling_changes_what_replaced_what() {
    let check = |value, instead, expected| {
        let mut dossier =
            dossier(&["2026-01-05 [phone|111]", "2026-02-05 [phone update|222]", "2026-03-05 [phone update|333]"]);
        rule(&mut dossier, value, instead);
        assert_eq!(replacements(&dossier), expected);
    };
    check("333", None, "111 > 222");
    check("222", None, "111 > 333");
    check("333", Some("330"), "111 > 222, 222 > 333, 333 > 330");
    check("222", Some("220"), "111 > 222, 220 > 333, 222 > 220");
}
