//! Finding a person without their id, and exporting what is held.

use std::fs;

use callmem_scripted::Scripted;
use serde_json::{Value, json};

use super::{busy_calls, obliging, on, with_calls};
use crate::harness::{Callmem, each, items};

#[test]
fn a_name_or_number_lists_customers_unassigned_calls_and_mentions_and_erases_none() {
    let mut unassigned = on("03-06", "c3", "", "Hello, my name is Dana Whitlock.");
    unassigned["customer"] = Value::Null;
    let callmem = with_calls([
        on("01-05", "c1", "dana", "My name is Dana Whitlock, and my number is 312-555-0147."),
        on("03-05", "c2", "dana", "I've changed my number, the new one is 312-555-0188."),
        unassigned,
        on("03-07", "c4", "bob", "I'm calling for my sister, Dana Whitlock. Her number is 312-555-0147."),
        on("03-08", "c5", "eve", "My name is Dana Smith."),
    ]);
    let leads = |args: &[&str]| {
        let run = callmem.run(&[args, &["--json"]].concat());
        assert_eq!(run.code, Some(1), "{}", run.stderr);
        assert!(run.lines().iter().all(|lead| !items(&lead["evidence"]).is_empty()));
        Vec::from_iter(run.lines().iter().map(|it| format!("{} {}", it["kind"], it["customer"]).replace('"', "")))
    };
    let everywhere = ["customer dana", "unassigned unassigned-c3", "mention bob"];
    assert_eq!(leads(&["erase", "--name", "dana WHITLOCK", "--yes"]), everywhere);
    assert_eq!(leads(&["export", "--phone", "(312) 555 0147"]), ["customer dana", "mention bob"]);
    assert!(callmem.error(&["erase", "--email", "nobody@example.com", "--yes"]).contains("nobody fits"));
    assert_eq!(callmem.ids().len(), 5);
}

#[test]
fn an_export_has_all_of_theirs_and_nothing_of_anybody_elses() {
    let llm = Scripted::start(obliging);
    let callmem = Callmem::new().with_every_tier(&llm);
    let mut marked_up =
        on("02-01", "<i>", "annie", "I typed <script>alert(1)</script> in the form & it broke. My PIN is 4821.");
    marked_up["metadata"] = json!({"<b>": "</td>"});
    callmem.write_calls(
        "calls.jsonl",
        [&busy_calls("ann", "Denver")[..], &busy_calls("bob", "Portland"), &[marked_up]].concat(),
    );
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem.one(&["customers", "merge", "annie", "ann"]);
    callmem.one(&["remember", "ann", "Prefers large print."]);
    callmem.lines(&["search", "parcel to Denver", "--answer"]);

    let export = callmem.one(&["export", "--customer", "annie"]);
    let conversations = items(&export["conversations"]);
    assert_eq!((&export["customer"], &export["merged"]), (&json!("ann"), &json!(["annie"])));
    assert_eq!(each(conversations, "id")[..3], ["ann-0147", "ann-0188", "<i>"]);
    assert_eq!((conversations.len(), &conversations[3]["note"]), (4, &json!(true)));
    assert_eq!(export["facts"], json!(callmem.lines(&["facts", "ann", "--history"])));
    assert_eq!(conversations[0]["records"], callmem.one(&["show", "ann-0147"])["records"]);
    assert_eq!(conversations[0]["originals"], json!([callmem.path("calls.jsonl")]));
    let logged = Vec::from_iter(conversations.iter().flat_map(|it| items(&it["llm_log"])).map(|it| &it["exchange"]));
    assert!(logged.iter().any(|it| it.is_null()) && json!(logged).to_string().contains("Denver"));

    callmem.one(&["export", "--customer", "ann", "--out", "copy"]);
    assert!(callmem.error(&["export", "--customer", "bob", "--out", "copy"]).contains("not empty"));
    let [json, page] =
        ["json", "html"].map(|it| fs::read_to_string(callmem.path(&format!("copy/export.{it}"))).unwrap());
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["conversations"], export["conversations"]);
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("large print") && page.ends_with("</html>\n"));
    assert!(!["<script", "<i>", "<b>"].iter().any(|markup| page.contains(markup)));
    assert!(!["Portland", "is 4821"].iter().any(|words| page.contains(words) || json.contains(words)));
}
