use super::*;
use crate::{
    Ruling,
    testing::{day, dossier},
};

/// The status of each commitment on 1 April, in the order in which they were made.
#[track_caller]
fn check(calls: &[&str], expected: &str) {
    let mut listed = commitments(&dossier(calls), day("2026-04-01"));
    listed.sort_by_key(|(commitment, _)| commitment.evidence.clone());
    assert_eq!(Vec::from_iter(listed.iter().map(|(it, _)| it.status.to_string())).join(" "), expected, "{calls:?}");
}

const REFUND: &str = "2026-03-02 A: [commitment 2026-03-06|I'll refund the fee] of [money|30] on order [reference|A1].";

#[test]
fn time_alone_makes_a_promise_overdue_and_then_lapsed_but_never_kept() {
    let dossier = dossier(&[REFUND, "2026-03-09 A: [resolution|I've reset your voicemail]."]);
    for (today, status) in [("2026-03-06", "open"), ("2026-03-07", "overdue"), ("2026-06-05", "lapsed")] {
        assert_eq!(commitments(&dossier, day(today))[0].0.status.to_string(), status);
    }
    check(
        &["2026-03-02 [commitment|I'll post the form]", "2025-11-02 [commitment|I'll return the router]"],
        "open lapsed",
    );
}

#[test]
fn a_resolution_keeps_the_promise_that_it_is_about() {
    check(&[REFUND, "2026-03-09 [resolution|The money has come through]."], "kept");
    check(&[REFUND, "2026-03-09 About [reference|A1]. / A: [resolution|That's all sorted]."], "kept");
    check(&[REFUND, "2026-03-09 A: [resolution|It shows on your statement], all [money|30]."], "kept");
    check(
        &["2026-03-02 A: [commitment|I'll unblock the SIM]. / Thanks. / A: [resolution|The SIM is unblocked]."],
        "kept",
    );
    let visit = "2026-03-03 A: [commitment|A technician will come out] about [reference|A1].";
    check(&[REFUND, visit, "2026-03-09 For [reference|A1], [resolution|the engineer has been]."], "overdue kept");
}

#[test]
fn a_bare_resolution_is_about_the_question_that_it_answers() {
    let promise = "2026-03-02 A: [commitment 2026-03-06|I'll send the refund by Friday].";
    for (later, status) in [
        ("A: Thanks. Did the refund from your last call reach you? / Yes, [resolution|that's all sorted now].", "kept"),
        ("A: and has the money arrived / yeah [resolution|thats done]", "kept"),
        ("Was my refund sent? / A: Yes. [resolution|That's been done].", "kept"),
        ("A: Did the refund reach you? / No, but [resolution|that's sorted].", "overdue"),
        ("A: Did the refund reach you? / I'll look. About my login, [resolution|that's sorted].", "overdue"),
        ("A: Did the refund reach you? / [resolution|The router is fixed].", "overdue"),
        ("A: Did the engineer come? / Yes, [resolution|that's all sorted].", "overdue"),
        ("Did you cancel the refund? / A: Yes, [resolution|that's done].", "overdue"),
        ("A: Would you like the refund by cheque? / [resolution|That's sorted].", "overdue"),
    ] {
        check(&[promise, &format!("2026-03-09 {later}")], status);
    }
    let reply = "2026-03-09 A: Did the refund from your last call come? / Yes, [resolution|that's sorted].";
    check(&["2026-03-02 A: [commitment|I'll call you back].", reply], "open");
}

#[test]
fn a_resolution_keeps_nothing_else() {
    for later in [
        "2026-03-09 A: [resolution|I've refunded it], all [money|45].",
        "2026-03-09 A: [resolution|I've refunded] order [reference|B2].",
        "2026-03-09 A: On [reference|A1], [resolution|I've changed the colour].",
        "2026-03-09 [resolution|The refund hasn't come].",
        "2026-03-09 [resolution|Has the refund been made]?",
        "2026-03-09 A: [resolution|That's all sorted].",
        "2026-02-09 A: [resolution|I've refunded the fee].",
        "A: [resolution|I've refunded the fee].",
    ] {
        check(&[REFUND, later], "overdue");
    }
    let owed = "2026-03-02 A: [commitment|I'll send a new card], and [commitment|I'll phone you].";
    let done = "2026-03-09 A: [resolution|I've refunded your card] and [resolution|updated your phone number].";
    check(&[owed, done], "open open");
    check(&[owed, "2026-03-09 [resolution|The card has arrived]."], "kept open");
}

#[test]
fn a_promise_made_again_is_one_with_the_later_date() {
    let again = "2026-03-20 A: [commitment 2026-04-03|We will reimburse that fee].";
    let [(one, _)] = commitments(&dossier(&[REFUND, again]), day("2026-04-01")).try_into().unwrap();
    assert_eq!((one.status, one.evidence.len()), (CommitmentStatus::Open, 2));
    check(&[REFUND, "2026-03-20 A: [commitment|I'll refund the fee] on order [reference|B2]."], "overdue open");
    check(&["2026-03-02 A: [commitment|I'll call back]. / [commitment|I'll call back]."], "open open");
    check(&[REFUND, "2026-03-09 [resolution|The refund came].", again], "kept open");
}

#[test]
fn a_person_closes_a_commitment_and_not_the_next_like_it() {
    let mut dossier = dossier(&[REFUND, "2026-03-20 A: [commitment|I'll refund the fee]."]);
    dossier.rulings.push(Ruling::Closure { promises: vec![dossier.entries[1].id], made_at: day("2026-03-10") });
    let [(open, _), (closed, _)] = commitments(&dossier, day("2026-04-01")).try_into().unwrap();
    assert_eq!((open.status, closed.status, closed.closed_by), (CommitmentStatus::Open, CommitmentStatus::Kept, None));
}

#[test]
fn a_setback_or_another_deed_for_the_same_amount_keeps_nothing() {
    for later in [
        "I've declined the refund]",
        "I've cancelled the refund request]",
        "I've added a note about the refund]",
        "I've charged your card] [money|30]",
        "I've paid it], all [money|30]",
    ] {
        check(&[REFUND, &format!("2026-03-09 A: [resolution|{later}.")], "overdue");
    }
    check(
        &["2026-03-02 A: [commitment|I'll cancel the SIM]", "2026-03-09 A: [resolution|The SIM is cancelled]"],
        "kept",
    );
}
