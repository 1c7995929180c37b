//! `s3://`, on the server that `.ci/servers` starts.
#![cfg(unix)]

use std::{
    io::Write,
    process::{Command, Stdio},
};

use callmem_testkit::{on_servers, servers};

use super::{saying, watching::Watching};
use crate::harness::{Callmem, each, example};

/// By another client than callmem's, which could not write every key. `key` is percent-encoded, and may hold a range
/// such as `[1-9]`.
fn put(prefix: &str, key: &str, content: impl AsRef<[u8]>) {
    let user = format!("{}:{}", servers::url("AWS_ACCESS_KEY_ID"), servers::url("AWS_SECRET_ACCESS_KEY"));
    let url = format!("{}/{}/{key}", servers::url("AWS_ENDPOINT"), prefix.trim_start_matches("s3://"));
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--silent", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", &user]);
    curl.args([
        "--header",
        "x-amz-content-sha256: UNSIGNED-PAYLOAD",
        "--header",
        "content-type: application/octet-stream",
    ]);
    let mut curl = curl.args(["--request", "PUT", "--data-binary", "@-", &url]).stdin(Stdio::piped()).spawn().unwrap();
    curl.stdin.take().unwrap().write_all(content.as_ref()).unwrap();
    assert!(curl.wait().unwrap().success(), "{key}");
}

on_servers! {
    fn a_prefix_is_listed_past_its_first_page_and_its_odd_keys() {
        let (prefix, callmem) = (servers::s3(), Callmem::new());
        let url = |key: &str| format!("{prefix}/{key}");
        put(&prefix, "in/a/[1-1001].png", "x");
        put(&prefix, "in/b/tab%09in-its-name.json", saying("Nobody can ask for this.").to_string());
        put(&prefix, "in/c/Zo%C3%AB%20100%25%2B%231%3F%26.json", saying("An odd name.").to_string());
        put(&prefix, "in/d.json", saying("A plain name.").to_string());
        put(&prefix, "in/calls.csv", "file,customer\nd.json,ann\n");
        put(&prefix, "in-2/call.mp3", std::fs::read(example("lost-card.mp3")).unwrap());

        let ingest = ["ingest", &url("in"), "--manifest", &url("in/calls.csv"), "--json"];
        let others = ["skipped 1001 documents, pictures and programs", "skipped 1 the manifest", "refused 1 missing, damaged or over a limit"];
        let run = callmem.run(&ingest);
        assert_eq!(run.table(), [&["ingested 2 calls"][..], &others].concat(), "{}", run.stderr);
        assert_eq!(each(&run.lines(), "source"), ["Zoë 100%+#1?&.json", "d.json"]);
        assert_eq!(callmem.run(&ingest).table()[0], "skipped 2 already there");
        assert_eq!(callmem.one(&["ingest", "--manifest", &url("in/calls.csv")])["customer"], "ann");
        assert!(callmem.error(&["ingest", &url("i")]).contains("no such object"));

        let measured = |path: &str| callmem.one(&["ingest", path, "--dry-run"])["audio_seconds"].clone();
        assert_eq!(measured(&url("in*/**/*.mp3")), measured(&example("lost-card.mp3")));
        let mut watching = Watching::start(&callmem, &[&url("in-2/"), "--no-wait"]);
        assert_eq!(watching.next()["status"], "queued");
        put(&prefix, "in-2/later.json", r#"{"id": "later", "turns": [{"text": "Hello."}]}"#);
        assert_eq!(watching.next()["id"], "later");
        assert_eq!(watching.stop().code, Some(0));
    }
}
