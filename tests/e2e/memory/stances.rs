//! The default pack's stances and the firewall, together.

use serde_json::json;

use crate::harness::Callmem;

/// A customer's calls, two days apart, and then the history of one key. An agent's turn starts with `A: `.
const CASES: &[(&[&str], &str, &[&str])] = &[
    (
        &["My address is 16 Birch Avenue, Reno.", "I just moved house. It's 202 Sunset Boulevard, Tucson."],
        "address",
        &["16 Birch Avenue, Reno: superseded", "202 Sunset Boulevard, Tucson: current"],
    ),
    (
        &["Send the bills to 14 Elm Street, Salem.", "Deliveries should go to 600 Harbor Way, Tacoma."],
        "address",
        &["14 Elm Street, Salem: current", "600 Harbor Way, Tacoma: current"],
    ),
    (
        &["A: Number please? / 206-555-0109, wait, scratch that, 206-555-0190."],
        "phone",
        &["+12065550109: retracted", "+12065550190: current"],
    ),
    (
        &[
            "My email is lena.fox@example.com.",
            "I gave you the wrong email last time. It should be lena.cox@example.com.",
        ],
        "email",
        &["lena.cox@example.com: current", "lena.fox@example.com: retracted"],
    ),
    (
        &["I'd rather you emailed me.", "Stop sending me emails, please."],
        "contact_by",
        &["no: current", "yes: superseded"],
    ),
    (
        &["A: You're speaking with Carla Mendes. / Hi Carla, this is Tom Whitfield.", "Hi, it's Tom again."],
        "name",
        &["Tom Whitfield: current"],
    ),
    (&["My husband's number is 404-555-0101, and my own is 404-555-0177."], "phone", &["+14045550177: current"]),
    (&["A: Is 512-555-0164 still the best number for you? / Yep."], "phone", &["+15125550164: current"]),
    (&["A: I have your number as 512-555-0164, correct? / No, that's not mine."], "phone", &[]),
    (&["I'm thinking about renting a flat at 19 Bridge Street, Perth."], "address", &[]),
];

#[test]
fn only_what_is_said_to_be_so_of_the_customer_becomes_a_fact() {
    let callmem = Callmem::new();
    let turn = |line: &str| match line.strip_prefix("A: ") {
        Some(text) => json!({"role": "agent", "text": text}),
        None => json!({"role": "customer", "text": line}),
    };
    let call = |customer: usize, (number, script): (usize, &&str)| {
        let (started_at, turns) = (format!("2026-01-1{}T09:00:00Z", number * 2), script.split(" / ").map(turn));
        json!({"customer": customer.to_string(), "started_at": started_at, "turns": Vec::from_iter(turns)})
    };
    let calls =
        CASES.iter().enumerate().flat_map(|(at, (calls, ..))| calls.iter().enumerate().map(move |it| call(at, it)));
    callmem.ingest_all(calls);
    for (customer, (calls, key, history)) in CASES.iter().enumerate() {
        assert_eq!(callmem.facts(key, &[&customer.to_string(), "--history"]), *history, "{calls:?}");
    }
}
