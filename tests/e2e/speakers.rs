//! Who is speaking.

use std::process::Command;

use serde_json::{Value, json};

use crate::{
    harness::{Callmem, each, example, has_record, items},
    server::{ADMIN_KEY, Server, send},
};

fn roles(call: &Value) -> String {
    each(items(&call["turns"]), "role").iter().map(|role| &role[..1]).collect()
}

#[test]
fn hints_outrank_what_is_said_by_flag_form_and_query() {
    let callmem = Callmem::new();
    let chat = json!({ "id": "chat", "turns": [
        { "speaker": "Ann Lee", "text": "Thank you for calling. How can I help you today?" },
        { "speaker": "Bo", "text": "I lost my card and I need a new one." },
    ]});
    callmem.write_calls("chat.json", [chat.clone()]);
    assert_eq!(roles(&callmem.one(&["ingest", "chat.json"])), "ac");
    assert_eq!(roles(&callmem.one(&["ingest", "chat.json", "--agent-name", "bo", "--replace"])), "ca");

    let server = Server::start(&callmem);
    server.post("/v1/conversations?replace=true&agent_name=Ann", &chat).ok();
    assert_eq!(roles(&server.settled("chat")), "ac");
    let file = chat.to_string();
    let form = |name, value| server.form("/v1/imports", &[("file", file.as_bytes()), ("replace", b"1"), (name, value)]);
    send(form("agent_name", b"Cy, Bo")).ok();
    assert_eq!(roles(&server.settled("chat")), "ca");
    assert_eq!(send(form("agent_channel", b"3")).problem().0, 422);

    let hints = ["--agent-channel", "right", "--vocabulary", "Laiksyde Bank"];
    let heard = server.remote(ADMIN_KEY).one(&[&["transcribe", &example("lost-card.mp3")][..], &hints].concat());
    assert_eq!(roles(&heard), "cacacac");
    assert!(heard["turns"][0]["text"].as_str().unwrap().contains("Laiksyde"), "{heard}");
}

#[test]
fn a_mono_call_in_m4a_has_its_roles_and_a_rare_format_asks_for_ffmpeg() {
    let callmem = Callmem::new();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-v", "error", "-i", &example("lost-card.mp3"), "-ac", "1"]).arg(callmem.path("call.m4a"));
    assert!(ffmpeg.status().expect("this test needs ffmpeg").success());
    let call = callmem.one(&["extract", "call.m4a"]);
    assert_eq!(roles(&call), "acacaca");
    assert!(
        has_record(&call, "request", "topic", "lost_card") && !call["turns"].to_string().contains("7394"),
        "{call}"
    );

    callmem.write("call.amr", b"#!AMR\n\x3c");
    assert!(callmem.with("PATH", "").error(&["ingest", "call.amr"]).contains("AMR is read through ffmpeg"));
}
