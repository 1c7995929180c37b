//! Other people's formats, in and out.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, each, has_record, items},
    server::{ADMIN_KEY, Server, send},
};

const TABLE: &str = "\
Call ID;Customer;Timestamp;Speaker;Text
=1+1;ann;03/05/2026 22:00:00;Caller;My name is [PII] and my card number is 4111 1111 1111 1111.
=1+1;ann;03/05/2026 22:00:09;Agent;I'll call you tomorrow on 415 555 0132.
two;bob;04/05/2026 09:00:00;Caller;Write to bob@example.com.
";

#[test]
fn a_table_goes_in_and_comes_out_as_records_and_as_a_vcon() {
    let callmem = Callmem::new();
    callmem.write("calls.txt", TABLE);
    let undated = callmem.run(&["transcribe", "calls.txt", "--timezone", "America/New_York"]);
    assert!(
        undated.code == Some(0) && undated.stderr.contains("undated: `started_at` is ambiguous"),
        "{}",
        undated.stderr
    );

    let calls = callmem.lines(&["ingest", "calls.txt", "--timezone", "America/New_York", "--date-order", "mdy"]);
    assert_eq!(each(&calls, "started_at"), ["2026-03-05T22:00:00-05:00", "2026-04-05T09:00:00-04:00"]);
    assert!(has_record(&calls[0], "date", "value", "2026-03-06"));
    assert!(items(&calls[0]["records"]).iter().all(|record| !record["value"].to_string().contains("PII")));

    let rows = |filter: &[&str]| callmem.lines(&[&["export", "--records"], filter].concat());
    let counts = [0, 1].map(|call| items(&calls[call]["records"]).len());
    assert_eq!(each(&rows(&[]), "customer"), [vec!["bob"; counts[1]], vec!["ann"; counts[0]]].concat());
    assert_eq!(rows(&["--customer", "ann"]), rows(&["--until", "2026-03-05"]));
    assert_eq!(rows(&["--since", "2026-03-06"]).len(), counts[1]);
    assert!(callmem.error(&["export", "--records", "--customer", "cy"]).contains("customer"));
    let csv = callmem.run(&["export", "--records"]).stdout;
    let phone = r#""'=1+1","ann","2026-03-05T22:00:00-05:00","2026-03-05",1,9.0,"agent","Agent","phone","415 555 0132","'+14155550132""#;
    assert!(csv.starts_with("\u{feff}conversation,customer,") && csv.contains(phone) && !csv.contains("4111"), "{csv}");

    let vcon = callmem.one(&["show", "=1+1", "--vcon"]).to_string();
    assert!(!vcon.contains("4111 1111"));
    callmem.write("out", vcon);
    assert_eq!(callmem.one(&["transcribe", "out"])["turns"], calls[0]["turns"]);
}

#[test]
fn a_request_settles_times_by_its_query_or_its_form_and_an_export_goes_past_a_page() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let post = |path: &str, media: &str, body: String| {
        send(server.request(Method::POST, path).bearer_auth(ADMIN_KEY).header("content-type", media).body(body)).ok()
    };
    let start = |accepted: Value| {
        server.get(&format!("/v1/conversations/{}", accepted["id"].as_str().unwrap())).ok()["started_at"].clone()
    };
    let script = "[2026-07-01 09:00] Agent: Hello.";
    assert!(
        post("/v1/conversations", "text/plain", script.into())["undated"].as_str().unwrap().contains("no UTC offset")
    );
    assert_eq!(
        start(post("/v1/conversations?timezone=Europe/London", "text/plain", script.into())),
        "2026-07-01T09:00:00+01:00"
    );

    let parts =
        [("started_at", "2/1/2026 8:00"), ("file", "Agent: Hi."), ("timezone", "-05:00"), ("date_order", "dmy")];
    let accepted = send(server.form("/v1/conversations", &parts.map(|(name, value)| (name, value.as_bytes())))).ok();
    assert_eq!(start(accepted), "2026-01-02T08:00:00-05:00");

    let remote = server.remote(&callmem.key(&["--scope", "ingest,read"]));
    remote.write(
        "many.csv",
        "call_id,role,text\n".to_owned() + &String::from_iter((0..101).map(|id| format!("{id},user,jo@example.com\n"))),
    );
    remote.lines(&["ingest", "many.csv"]);
    let rows = remote.lines(&["export", "--records"]);
    assert_eq!(rows.iter().filter(|row| row["value"] == json!("jo@example.com")).count(), 101);
}
