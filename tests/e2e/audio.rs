//! Kept audio.

use reqwest::Method;
use serde_json::Value;

use crate::{
    harness::{Callmem, call, each, example, items},
    server::{ADMIN_KEY, Server, send},
};

fn keeping() -> Callmem {
    Callmem::new().with("CALLMEM_AUDIO_KEEP", "true")
}

fn words(call: &Value) -> String {
    each(items(&call["turns"]), "text").join(" ").to_lowercase()
}

fn tells_a_digit(words: &str) -> bool {
    words.contains(char::is_numeric) || ["seven", "three", "nine", "four"].iter().any(|digit| words.contains(digit))
}

#[test]
fn the_secret_cannot_be_heard_in_kept_audio_and_the_rest_can() {
    let callmem = keeping();
    let stored = callmem.one(&["ingest", &example("lost-card.mp3"), "--id", "c1"]);
    let saved = callmem.one(&["audio", "c1", "--out", "kept.wav"]);
    let file = std::fs::read(callmem.path("kept.wav")).unwrap();
    assert!(saved["bytes"] == file.len() && stored["audio"]["bytes"] == file.len(), "{saved} {stored}");

    let [original, kept] = callmem.lines(&["transcribe", &example("lost-card.mp3"), "kept.wav"]).try_into().unwrap();
    assert!(tells_a_digit(&words(&original)) && !tells_a_digit(&words(&kept)), "{kept}");
    for said in ["james foster", "could you tell me your pin", "thank you. i have blocked", "have a good day"] {
        assert!(words(&kept).contains(said), "{said}: {kept}");
    }

    assert!(callmem.files("data/blobs/default/staging").is_empty());
    let speech = &file[100_000..100_032];
    for blob in callmem.files("data/blobs") {
        assert!(!std::fs::read(blob).unwrap().windows(speech.len()).any(|bytes| bytes == speech), "it is sealed");
    }
}

#[test]
fn audio_is_kept_only_when_asked_and_goes_with_its_revision() {
    let ingest = ["ingest", &example("lost-card.mp3"), "--id", "c1", "--customer", "ann", "--replace"];
    let callmem = Callmem::new();
    assert_eq!(callmem.one(&ingest).get("audio"), None);
    assert!(callmem.error(&["audio", "c1", "--out", "kept.wav"]).contains("no audio is kept"));
    assert!(!callmem.path("kept.wav").exists());
    let keys = callmem.rows()["Keys/data_keys"];

    let callmem = callmem.with("CALLMEM_AUDIO_KEEP", "true");
    assert!(callmem.one(&ingest)["audio"]["seconds"].as_f64() > Some(30.0));
    assert_eq!(callmem.rows()["Keys/data_keys"], keys + 1);

    callmem.write_calls("call.json", [call("c1", "ann", &["Hello."])]);
    assert_eq!(callmem.one(&["ingest", "call.json", "--replace"]).get("audio"), None);
    let rows = callmem.rows();
    assert_eq!((rows["Keys/data_keys"], rows["Store/recordings"], callmem.files("data/blobs").len()), (keys, 0, 0));
}

#[test]
fn a_range_is_read_from_its_own_chunks() {
    const CHUNK: usize = callmem_runtime::Sound::CHUNK_BYTES;
    let callmem = keeping();
    callmem.one(&["ingest", &example("lost-card.mp3"), "--id", "c1"]);
    let file = callmem.command(&["audio", "c1", "--out", "-"]).output().unwrap().stdout;
    let server = Server::start(&callmem);
    let ask = |range: &str| {
        server.request(Method::GET, "/v1/conversations/c1/audio").bearer_auth(ADMIN_KEY).header("range", range)
    };
    let check = |first: usize, last: usize| {
        let answer = ask(&format!("bytes={first}-{last}")).send().unwrap();
        assert_eq!(answer.status(), 206);
        assert_eq!(answer.headers()["content-range"], format!("bytes {first}-{last}/{}", file.len()));
        assert!(answer.bytes().unwrap() == file[first..=last], "{first}-{last}");
    };
    for (first, last) in [(0, 0), (CHUNK - 1000, CHUNK + 1000), (CHUNK, file.len() - 1)] {
        check(first, last);
    }
    let past_the_end = send(ask(&format!("bytes={}-", file.len())));
    assert_eq!(past_the_end.problem(), (416, "range_not_satisfiable".into()));
    assert_eq!(past_the_end.headers["content-range"], format!("bytes */{}", file.len()));
    let tag = send(ask("bytes=0-1")).headers["etag"].to_str().unwrap().to_owned();
    assert_eq!([&tag, "\"other\""].map(|known| send(ask("bytes=0-1").header("if-range", known)).status), [206, 200]);

    let first_chunk = callmem.files("data/blobs").into_iter().find(|blob| blob.ends_with("0"));
    std::fs::remove_file(first_chunk.unwrap()).unwrap();
    check(CHUNK, CHUNK + 1000);
    assert!(callmem.error(&["audio", "c1", "--out", "kept.wav"]).contains("missing"));
    assert!(!callmem.path("kept.wav").exists());
}
