use std::fs;

use reqwest::Method;
use serde_json::json;

use crate::{
    harness::{Callmem, call, each, items},
    server::{ALL_SCOPES, Server, send},
};

#[test]
fn the_first_start_prints_a_key_once_and_no_file_holds_it() {
    let callmem = Callmem::new();
    let start = || Server::run(&mut callmem.command(&["serve", "--listen", "127.0.0.1:0"]));
    let printed =
        |server: &Server| server.log().split_whitespace().find(|word| word.starts_with("cm_")).map(String::from);
    let key = printed(&start()).unwrap();

    let server = start();
    assert_eq!(printed(&server), None);
    let listed = send(server.request(Method::GET, "/v1/keys").bearer_auth(&key));
    assert_eq!(each(items(&listed.ok()["keys"]), "name"), ["first"]);
    let secret = key.rsplit('_').next().unwrap();
    assert!(!listed.text.contains(secret));
    for file in callmem.files("data") {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(secret), "{file:?}");
    }
}

#[test]
fn a_key_makes_none_stronger_and_stops_when_revoked() {
    let callmem = Callmem::new();
    let (server, key) = (Server::start(&callmem), callmem.key(&["--scope", "admin", "read", "--tenant", "acme"]));
    let admin = server.remote(&key);
    assert!(admin.error(&["keys", "create", ALL_SCOPES]).contains("lacks the scope `ingest`"));
    let made = admin.one(&["keys", "create", "--scope", "read", "--name", "Desk 4"]);
    assert_eq!((&made["tenant"], &made["scopes"]), (&json!("acme"), &json!(["read"])));
    assert_eq!(each(&admin.lines(&["keys", "list"]), "name"), ["", "Desk 4"]);
    assert!(callmem.lines(&["keys", "list"]).is_empty());

    let reader = server.remote(made["key"].as_str().unwrap());
    assert!(reader.lines(&["list", "--tenant", "acme"]).is_empty());
    assert_eq!(reader.error(&["--tenant", "default", "list"]), "the key is for the tenant acme");
    assert!(admin.one(&["keys", "revoke", made["id"].as_str().unwrap()])["revoked_at"].is_string());
    assert!(reader.error(&["list"]).starts_with("send a valid key"));
}

#[test]
fn a_limited_key_sees_its_customer_under_every_id_and_nobody_else() {
    let callmem = Callmem::new();
    let said = ["How can I help?", "My card is lost. My number is 415 555 0132."];
    callmem.write_calls(
        "calls.jsonl",
        [("c1", "ann"), ("c2", "ann-old"), ("c3", "bob")].map(|(id, who)| call(id, who, &said)),
    );
    callmem.lines(&["ingest", "calls.jsonl"]);
    let server = Server::start(&callmem);
    let ann = server.remote(&callmem.key(&[ALL_SCOPES, "--customer", "ann"]));
    assert_eq!(callmem.one(&["keys", "list"])["customer"], "ann");
    let seen = |args: &[&str], field| {
        let mut seen = Vec::from_iter(each(&ann.lines(args), field).into_iter().map(String::from));
        seen.sort();
        seen.dedup();
        seen
    };
    assert_eq!(seen(&["list"], "id"), ["c1"]);

    callmem.one(&["customers", "merge", "ann-old", "ann"]);
    assert_eq!(seen(&["list"], "id"), ["c1", "c2"]);
    assert_eq!(seen(&["search", "lost card"], "conversation"), ["c1", "c2"]);
    assert_eq!(seen(&["customers", "find", "--phone", "415 555 0132"], "customer"), ["ann"]);
    assert_eq!(ann.error(&["show", "c3"]).replace("c3", "c4"), ann.error(&["show", "c4"]));
    assert_eq!(ann.error(&["facts", "bob"]).replace("bob", "nobody"), ann.error(&["facts", "nobody"]));
    assert!(ann.error(&["keys", "create", "--scope", "read"]).contains("not limited to one customer"));
}
