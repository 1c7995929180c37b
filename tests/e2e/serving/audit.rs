use std::{fs, thread};

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call},
    server::{Server, send},
};

fn brief(entry: &Value) -> String {
    ["actor", "action", "outcome", "operation"].map(|field| entry[field].as_str().unwrap()).join(" ")
}

#[test]
fn it_says_who_read_and_changed_what_and_names_nobody() {
    let callmem = Callmem::new();
    callmem.ingest(call("call-of-annabel", "annabel", &["Hello.", "My number is 415 555 0132."]));
    callmem.ingest(call("call-of-robert", "robert", &["Hello.", "Good morning."]));
    let fact = callmem.one(&["facts", "annabel"]);
    let (server, made) = (Server::start(&callmem), callmem.one(&["keys", "create", "--scope", "read"]));
    let reject = format!("/v1/customers/annabel/facts/{}/reject", fact["id"].as_str().unwrap());
    send(server.request(Method::POST, &reject).bearer_auth(made["key"].as_str().unwrap())).problem();
    server.post(&reject, &json!(null)).ok();
    server.post("/v1/search", &json!({"query": "number"})).ok();
    for _ in 0..3 {
        server.get("/v1/conversations/call-of-annabel?wait=1").ok();
    }

    let entries = Vec::from_iter(callmem.lines(&["audit", "list", "--customer", "annabel"]).iter().map(brief));
    let expected = [
        "command-line read done GET /v1/conversations/{id}",
        "command-line read done GET /v1/customers/{id}/facts",
        &format!("{} correction denied POST /v1/customers/{{id}}/facts/{{fact}}/reject", made["id"].as_str().unwrap()),
        "admin-key correction done POST /v1/customers/{id}/facts/{fact}/reject",
        "admin-key read done POST /v1/search",
        "admin-key read done GET /v1/conversations/{id}",
    ];
    assert_eq!(entries, expected);
    let all = callmem.run(&["audit", "list"]).stdout;
    assert!(all.contains(&format!("POST /v1/keys {}", made["id"].as_str().unwrap())), "{all}");
    for file in callmem.files("data").into_iter().filter(|file| file.to_str().unwrap().contains("audit")) {
        let bytes = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        assert!(!bytes.contains("annabel") && !bytes.contains("robert"));
    }
}

#[test]
fn every_answered_read_is_in_one_chain_and_a_roll_back_shows() {
    const READERS: usize = 8;
    const READS: usize = 10;
    let callmem = Callmem::new();
    callmem.key(&["--scope", "read"]);
    fs::copy(callmem.path("data/audit.db"), callmem.path("early.db")).unwrap();

    let servers = [Server::start(&callmem), Server::start(&callmem)];
    thread::scope(|threads| {
        for server in servers.iter().cycle().take(READERS) {
            threads.spawn(|| (0..READS).for_each(|_| drop(server.get("/v1/conversations").ok())));
        }
    });
    // Killed, with no time to write anything more.
    drop(servers);
    let verdict = callmem.one(&["audit", "verify"]);
    assert_eq!(verdict["entries"], 1 + READERS * READS);
    let check = ["audit", "verify", "--head", verdict["head"].as_str().unwrap()];
    assert_eq!(callmem.one(&check), verdict);

    fs::copy(callmem.path("early.db"), callmem.path("data/audit.db")).unwrap();
    let run = callmem.run(&check);
    assert!(run.code == Some(1) && run.stdout.contains("rolled back"), "{}", run.stdout);
    fs::remove_file(callmem.path("data/audit.db")).unwrap();
    assert_eq!(callmem.run(&["audit", "verify"]).code, Some(1));
}

#[tokio::main(flavor = "current_thread")]
async fn break_the_log(callmem: &Callmem) {
    let stores =
        callmem_runtime::Stores::open(&callmem_runtime::Layout::in_folder(&callmem.path("data"))).await.unwrap();
    let refuse = "CREATE TRIGGER full BEFORE INSERT ON audit_entries BEGIN SELECT RAISE(FAIL, 'full'); END";
    sqlx::query(refuse).execute(stores.ports.audit.log.database().writer()).await.unwrap();
    stores.close().await;
}

#[test]
fn a_read_that_cannot_be_recorded_is_not_answered() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &["Hello."]));
    break_the_log(&callmem);
    assert!(callmem.error(&["show", "c1"]).contains("the audit log"));
}
