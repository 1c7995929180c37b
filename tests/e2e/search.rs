mod deep;

use serde_json::{Value, json};

use crate::harness::{Callmem, call, each};

fn dated(id: &str, customer: &str, started_at: &str, turns: &[&str]) -> Value {
    let mut call = call(id, customer, turns);
    call["started_at"] = started_at.into();
    call
}

fn holding(calls: impl IntoIterator<Item = Value>) -> Callmem {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", calls);
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem
}

/// Each hit as "conversation/turn".
fn places(hits: &[Value]) -> Vec<String> {
    hits.iter().map(|hit| format!("{}/{}", hit["conversation"].as_str().unwrap(), hit["turn"])).collect()
}

#[test]
fn filters_narrow_and_a_date_in_the_question_only_lifts() {
    let asks = ["How can I help?", "I'd like a refund for my broken kettle, please."];
    let mut march = dated("march", "ann", "2026-03-05T23:30:00-08:00", &asks);
    march["metadata"] = json!({"queue": "Billing", "labels": ["vip", "late"]});
    let mut may = dated("may", "ann", "2026-05-04T10:00:00Z", &["The kettle costs $40.", "My kettle is lovely."]);
    may["metadata"] = json!({"queue": "sales"});
    let undated = json!({"id": "undated", "customer": "bob", "turns": [{"text": "A kettle."}]});
    let callmem = holding([march, may, undated]);

    let cases: [(&str, &[&str]); 7] = [
        ("--since 2026-03-05 --until 2026-03-05", &["march/0", "march/1"]),
        ("--since 2026-03-06 --role customer", &["may/1"]),
        ("--topic refund", &["march/1"]),
        ("--type money,phone", &["may/0"]),
        ("--meta queue=billing --meta queue=sales --meta labels=vip", &["march/0", "march/1"]),
        ("--meta queue=nowhere", &[]),
        ("--customer bob", &["undated/0"]),
    ];
    for (filters, expected) in cases {
        let args = Vec::from_iter(["search", "kettle", "--kind", "turn"].into_iter().chain(filters.split(' ')));
        let mut found = places(&callmem.lines(&args));
        found.sort();
        assert_eq!(found, expected, "{filters}");
    }
    for (query, first) in [("the kettle in March 2026", "march"), ("the kettle on 4 May", "may")] {
        let hits = callmem.lines(&["search", query, "--kind", "turn"]);
        assert_eq!((&hits[0]["conversation"], hits.len()), (&json!(first), 5), "{query}");
    }
}

#[test]
fn a_value_is_found_however_it_is_given_in_the_call_or_the_query() {
    let callmem = holding([
        call(
            "spoken",
            "ann",
            &[
                "And the order number?",
                "K X four eight two one three.",
                "Your phone?",
                "Four one five, five five five, oh one three two.",
            ],
        ),
        call(
            "written",
            "ann",
            &["Your order KX-48214 cost $84.99.", "Write to j.smith@example.com or ring (415) 555-0177."],
        ),
    ]);
    for (query, expected) in [
        ("order kx48213", "spoken/1"),
        ("+1 415-555-0132", "spoken/3"),
        ("kilo x-ray four eight two one four", "written/0"),
        ("eighty-four dollars and ninety-nine cents", "written/0"),
        ("j dot smith at example dot com", "written/1"),
    ] {
        assert_eq!(places(&callmem.lines(&["search", query, "-k", "1"])), [expected], "{query}");
    }
}

#[test]
fn one_thing_said_is_one_hit_and_only_a_standing_fact_is_a_fact() {
    let first = ["How can I help?", "I'd like a refund, please.", "What's your phone number?", "It's 415 555 0132."];
    let callmem = holding([dated("first", "ann", "2026-01-05T10:00:00Z", &first)]);
    let hits = callmem.lines(&["search", "refund and phone number", "--customer", "ann"]);
    let mut found = places(&hits);
    found.sort();
    assert_eq!(found, ["first/0", "first/1", "first/2", "first/3"]);
    let summary = callmem.one(&["search", "why did she call", "--kind", "summary", "-k", "1"]);
    assert_eq!((&summary["kind"], &summary["citations"][0]["turn"]), (&json!("summary"), &json!(1)));

    let facts = || callmem.lines(&["search", "phone", "--kind", "fact"]);
    assert_eq!(each(&facts(), "text"), ["phone: +14155550132"]);
    let moved = ["How can I help?", "I've changed my phone number. My new number is 415 555 0199."];
    callmem.ingest(dated("second", "ann", "2026-02-05T10:00:00Z", &moved));
    let facts = facts();
    assert_eq!((each(&facts, "value"), each(&facts, "status")), (vec!["+14155550199"], vec!["current"]));
}

#[test]
fn a_fact_that_was_said_very_often_does_not_crowd_out_the_turns() {
    let said = "My name is Marisol Okafor, and I am calling about the delivery again.";
    let callmem = holding((0..105).map(|at| call(&format!("call-{at}"), "marisol", &["Hello?", said])));
    let hits = callmem.lines(&["search", "Marisol Okafor"]);
    let of_kind = |kind| each(&hits, "kind").iter().filter(|&&it| it == kind).count();
    assert_eq!((hits.len(), of_kind("fact")), (10, 1));
}

#[test]
fn the_router_chooses_between_the_calls_and_the_knowledge_base() {
    let callmem = holding([call("c1", "ann", &["What happened?", "My parrot chewed through the router's cable."])]);
    let policy = "# Returns\n\n## Time limits\n\nUnopened goods can be returned within 30 days of delivery.\n";
    callmem.write("returns.md", policy);
    callmem.lines(&["knowledge", "add", "returns.md"]);

    let search = |query, more: &[&str]| callmem.lines(&[&["search", query, "--customer", "ann"], more].concat());
    let [hit] = search("how long do I have to return goods", &[]).try_into().unwrap();
    assert_eq!((&hit["document"], &hit["headings"]), (&json!("returns.md"), &json!(["Returns", "Time limits"])));
    assert_eq!(each(&search("what did the parrot chew", &[]), "kind")[1..], ["turn"]);
    assert_eq!(each(&search("what did the parrot chew", &["--in", "knowledge"]), "kind"), ["document"]);
    assert!(!each(&search("returning goods", &["--in", "calls"]), "kind").contains(&"document"));
    let both = callmem.run(&["search", "can a chewed cable be returned"]).stdout;
    assert!(both.contains("From the calls and the knowledge base.") && both.contains("returns.md"), "{both}");
}

#[test]
fn a_search_that_cannot_be_meant_is_refused_with_its_cause() {
    let callmem = Callmem::new();
    for (args, code, cause) in [
        ("--customer nobody", 1, "no customer with that id"),
        ("--since 2026-03-06 --until 2026-03-05", 1, "since is later than until"),
        ("--in knowledge --role agent", 1, "a document has no"),
        ("--in calls --kind document", 1, "no hit of those kinds"),
        ("--since 5/3/2026", 2, "not a day like"),
        ("--topic kettles", 2, "refund"),
        ("--meta queue", 2, "KEY=VALUE"),
    ] {
        let run = callmem.run(&Vec::from_iter(["search", "kettle"].into_iter().chain(args.split(' '))));
        assert!(run.code == Some(code) && run.stderr.contains(cause), "{args}: {}", run.stderr);
    }
}
