//! An Amazon Connect instance's bucket, as a folder.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::harness::{Callmem, each, example};

const IDS: [&str; 3] = [
    "aaaaaaaa-0000-4000-8000-00000000000a",
    "bbbbbbbb-0000-4000-8000-00000000000b",
    "cccccccc-0000-4000-8000-00000000000c",
];
const FIREHOSE: &str = "2026/03/05/15/stream-1-2026-03-05-15-20-00-dddddddd-0000-4000-8000-00000000000d";

fn analysis(id: &str, output: &str, said: &str) -> Value {
    json!({
        "Version": "1.1.0", "Channel": "VOICE", "ContentMetadata": {"Output": output}, "JobStatus": "COMPLETED",
        "CustomerMetadata": {"ContactId": id},
        "Participants": [{"ParticipantId": "CUSTOMER", "ParticipantRole": "CUSTOMER"}],
        "Transcript": [{"ParticipantId": "CUSTOMER", "BeginOffsetMillis": 0, "EndOffsetMillis": 900, "Content": said}],
    })
}

fn record(id: &str, phone: &str, agent: &str, updated_at: &str) -> String {
    let record = json!({
        "AWSContactTraceRecordFormatVersion": "2017-03-10", "ContactId": id, "Agent": {"Username": agent},
        "CustomerEndpoint": {"Address": phone, "Type": "TELEPHONE_NUMBER"}, "InitiationMethod": "INBOUND",
        "InitiationTimestamp": "2026-03-05T15:00:00Z", "LastUpdateTimestamp": format!("2026-03-05T{updated_at}:00Z"),
    });
    record.to_string()
}

fn said(call: &Value) -> &str {
    call["turns"][0]["text"].as_str().unwrap()
}

#[test]
fn a_contacts_files_and_its_latest_record_are_one_conversation() {
    let ([a, b, c], callmem) = (IDS, Callmem::new());
    let analysed = |id: &str, kind: &str| format!("in/Analysis/Voice/{id}_{kind}_2026-03-05T15:01:00Z.json");
    callmem.write_calls(&analysed(a, "analysis"), [analysis(a, "Raw", "I am Ann Lee.")]);
    callmem.write_calls(&analysed(a, "analysis_redacted"), [analysis(a, "Redacted", "I am [PII].")]);
    let recording = format!("in/connect/CallRecordings/{a}_20260305T15:01_UTC.wav");
    callmem.write(&recording, std::fs::read(example("lost-card.mp3")).unwrap());
    callmem.write(&analysed(b, "analysis"), r#"{"Version": "#);
    callmem.write_calls(&analysed(b, "analysis_redacted"), [analysis(b, "Redacted", "It is [PII] again.")]);
    callmem.write_calls("in/renamed.json", [analysis(c, "Raw", "Who is this?")]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(record(a, "+14155550132", "earlier", "15:10").as_bytes()).unwrap();
    callmem.write(&format!("in/{FIREHOSE}.gz"), packed.finish().unwrap());
    let records = [(a, "+14155550132", "sam"), (b, "+14155550132", "kim"), (c, "anonymous", "lee")];
    callmem
        .write(&format!("in/{FIREHOSE}"), records.map(|(id, phone, agent)| record(id, phone, agent, "15:20")).concat());

    let run = callmem.run(&["ingest", "in", "--timezone=America/New_York", "--json"]);
    let expected = [
        "ingested 3 calls",
        "skipped 2 contact records, read for their calls' details",
        "skipped 2 other files of a call that has a better one",
        "refused 1 missing, damaged or over a limit",
    ];
    assert_eq!(run.table(), expected, "{}", run.stderr);
    let calls = run.lines();
    assert_eq!((each(&calls, "id"), said(&calls[0])), (IDS.into(), "I am Ann Lee."));
    assert_eq!(each(&calls, "started_at"), ["2026-03-05T10:00:00-05:00"; 3]);
    assert_eq!(
        Value::from_iter(calls.iter().map(|call| call["metadata"]["agent"].clone())),
        json!(["sam", "kim", "lee"])
    );
    let customers = each(&calls, "customer");
    assert!(customers[0] == customers[1] && customers[2].starts_with("unassigned-"), "{customers:?}");

    let erased = callmem.run(&["erase", "--conversation", a, "--yes"]).stderr;
    assert!(["_analysis_2026", "_analysis_redacted_", "_UTC.wav"].iter().all(|file| erased.contains(file)), "{erased}");
    assert!(callmem.error(&["ingest", &recording]).contains("erased"));
}

#[test]
fn each_bad_record_is_reported_and_the_rest_of_its_file_is_used() {
    let ([a, b, _], callmem) = (IDS, Callmem::new());
    callmem.write_calls("in/call.json", [analysis(a, "Raw", "I am Ann Lee.")]);
    let records = [("", "15:20"), (a, "15:20"), (b, "teatime")].map(|(id, at)| record(id, "+14155550132", "sam", at));
    callmem.write("in/ctr.json", records.concat());

    let run = callmem.run(&["ingest", "in", "--json"]);
    assert_eq!((run.code, &run.lines()[0]["metadata"]["agent"]), (Some(1), &json!("sam")), "{}", run.stderr);
    for fault in ["record 1: `ContactId` is empty", "record 3: `LastUpdateTimestamp` cannot be read"] {
        assert!(run.errors().iter().any(|error| error.contains("ctr.json") && error.contains(fault)), "{}", run.stderr);
    }
}

#[test]
fn whichever_comes_first_the_best_file_and_the_latest_record_are_kept() {
    let (id, callmem) = (IDS[0], Callmem::new());
    callmem.write_calls("redacted.json", [analysis(id, "Redacted", "I am [PII].")]);
    callmem.write_calls("original.json", [analysis(id, "Raw", "I am Ann Lee.")]);
    for (agent, updated_at) in [("first", "15:10"), ("second", "15:20"), ("third", "15:30")] {
        callmem.write(&format!("ctr-{agent}.json"), record(id, "+14155550132", agent, updated_at));
    }
    let mut customers = Vec::new();
    for (files, revision, agent) in [
        (&["redacted.json", "ctr-second.json"][..], 1, "second"),
        (&["original.json"], 2, "second"),
        (&["redacted.json"], 2, "second"),
        (&["original.json", "ctr-first.json"], 2, "second"),
        (&["original.json", "ctr-third.json"], 3, "third"),
    ] {
        let call = callmem.one(&[&["ingest"], files].concat());
        assert_eq!(
            json!([call["id"], call["revision"], call["metadata"]["agent"]]),
            json!([id, revision, agent]),
            "{files:?}"
        );
        assert_eq!(
            (said(&call) == "I am Ann Lee.", call["metadata"]["redacted"] == true),
            (revision > 1, revision == 1)
        );
        customers.push(call["customer"].clone());
    }
    assert!(customers.iter().all(|customer| *customer == customers[0]), "{customers:?}");
}
