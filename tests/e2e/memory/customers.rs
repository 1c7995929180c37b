use serde_json::{Value, json};

use super::{NEW, OLD, said};
use crate::harness::{Callmem, each};

impl Callmem {
    #[track_caller]
    fn find(&self, args: &[&str]) -> Vec<String> {
        each(&self.lines(&[&["customers", "find"], args].concat()), "customer").into_iter().map(String::from).collect()
    }
}

fn from_number(id: &str, customer: Option<&str>, phone: &str, text: &str) -> Value {
    let mut call = said(id, "", "02-02", text);
    (call["customer"], call["identifiers"]) = (customer.into(), json!({"phone": phone}));
    call
}

#[test]
fn customers_are_found_by_what_is_theirs_and_a_shared_number_merges_nobody() {
    let callmem = Callmem::new();
    callmem.ingest_all([
        said("a", "ann", "01-08", "My name is Inés Okafor and my number is 312-555-0147."),
        from_number("b", Some("bob"), "+1 312 555 0147", "My email is bob.hale@example.org."),
        said("c", "cat", "01-09", "My daughter's number is 312-555-0166."),
    ]);
    let found = callmem.lines(&["customers", "find", "--phone", "(312) 555 0147"]);
    assert_eq!(each(&found, "customer"), ["ann", "bob"]);
    let evidence = Vec::from_iter(found.iter().map(|candidate| candidate["evidence"][0].clone()));
    assert_eq!(
        (each(&evidence, "source"), each(&evidence, "conversation")),
        (vec!["fact", "identifier"], vec!["a", "b"])
    );

    assert_eq!(callmem.find(&["--phone", "312.555.0147", "--name", "okafor, ines"]), ["ann"]);
    assert_eq!(callmem.find(&["--email", " Bob.Hale@Example.org"]), ["bob"]);
    assert!(callmem.find(&["--phone", "312-555-0166"]).is_empty() && callmem.find(&["--name", "Inés Hale"]).is_empty());
    assert!(callmem.error(&["customers", "find", "--phone", "%"]).contains("not a whole phone number"));
}

#[test]
fn a_merge_is_followed_everywhere_until_it_is_undone() {
    let callmem = Callmem::new();
    let shared = "212-555-0101";
    callmem.ingest_all([
        said("old", "ann", "01-08", OLD),
        said("new", "ann-2", "04-02", NEW),
        from_number("a", Some("ann"), shared, "Hello."),
        from_number("b", Some("ann-2"), shared, "Hello."),
    ]);
    let merged = callmem.one(&["customers", "merge", "ann-2", "ann"]);
    assert_eq!((&merged["customer"], &merged["merged"]), (&json!("ann"), &json!(["ann-2"])));
    assert_eq!(callmem.one(&["customers", "merge", "ann", "ann-2"])["customer"], "ann");
    assert_eq!(callmem.facts("phone", &["ann-2", "--history"]), ["+13125550147: superseded", "+13125550188: current"]);
    assert_eq!(callmem.find(&["--phone", shared]), ["ann"]);
    assert_eq!(callmem.ingest(from_number("c", None, shared, "Me again."))["customer"], "ann");
    assert_eq!(callmem.lines(&["list", "--customer", "ann-2"]).len(), 5);

    assert_eq!(callmem.one(&["customers", "unmerge", "ann-2"])["merged"], json!([]));
    assert_eq!(callmem.facts("phone", &["ann"]), ["+13125550147: current"]);
    assert!(callmem.error(&["customers", "unmerge", "ann-2"]).contains("not merged"));
    assert!(callmem.error(&["customers", "merge", "ann", "typo"]).contains("no customer typo"));
}

#[test]
fn an_assigned_call_takes_everything_with_it_and_stays_assigned() {
    let callmem = Callmem::new();
    let call = from_number("c1", Some("ann"), "212-555-0101", OLD);
    callmem.ingest(call.clone());
    assert_eq!(callmem.one(&["assign", "c1", "--customer", "bob"])["customer"], "bob");
    assert_eq!((callmem.facts("phone", &["ann"]).len(), callmem.facts("phone", &["bob"]).len()), (0, 1));
    assert_eq!(callmem.find(&["--phone", "212-555-0101"]), ["bob"]);
    assert!(callmem.lines(&["search", "number", "--customer", "ann"]).is_empty());
    assert_eq!(callmem.lines(&["search", "number", "--customer", "bob"])[0]["conversation"], "c1");

    assert_eq!(callmem.ingest(call)["customer"], "bob");
    callmem.write_calls("call.json", [from_number("c1", Some("ann"), "212-555-0101", NEW)]);
    assert_eq!(callmem.one(&["ingest", "call.json", "--replace"])["customer"], "bob");
    assert_eq!(callmem.one(&["ingest", "call.json", "--replace", "--customer", "cat"])["customer"], "cat");
    assert!(callmem.error(&["assign", "c2", "--customer", "bob"]).contains("no conversation"));
}
