use crate::harness::{Callmem, call, each, example};

#[test]
fn each_bad_file_gets_one_line_and_the_others_go_in() {
    let callmem = Callmem::new();
    let recording = std::fs::read(example("lost-card.mp3")).unwrap();
    let bad: [(&str, &[u8], &str); 8] = [
        ("binary.json", b"\x00\x01\x02\xfe\x03\x00\x00\x9f\x04\x05", "binary"),
        ("cut.json", br#"{"turns": [{"text": "my PIN is 4821"#, "truncated"),
        ("cut.mp3", &recording[..20], "truncated"),
        ("cut.wav", b"RIFF\x24\x08\0\0WAVEfmt ", "truncated"),
        ("empty.json", b"", "empty"),
        ("empty.wav", b"", "empty"),
        ("other.flac", b"fLaC\0\0\0\x22\0\0\0\0\0\0", "truncated"),
        ("shape.json", br#"{"turns": "my PIN is 4821"}"#, "`turns`"),
    ];
    bad.iter().for_each(|(name, content, _)| callmem.write(&format!("in/{name}"), content));
    callmem.write_calls("in/good.json", [call("good", "ann", &["Hello."])]);
    callmem.write(
        "lines.jsonl",
        format!("{}\n{{\"turns\": 1}}\n{}", call("a", "ann", &["A."]), call("b", "ann", &["B."])),
    );
    callmem.write("notes/readme.txt", "");

    let run = callmem.run(&["ingest", "in", "lines.jsonl", "absent.json", "notes", "--json"]);
    assert_eq!((run.code, each(&run.lines(), "id")), (Some(1), vec!["good", "a", "b"]), "{}", run.stderr);
    let others = [("lines.jsonl", "line 2"), ("absent.json", "No such file"), ("notes", "holds no")];
    let expected = bad.iter().map(|(name, _, cause)| (format!("in/{name}"), *cause));
    let expected: Vec<_> = expected.chain(others.map(|(name, cause)| (name.into(), cause))).collect();
    assert_eq!(run.errors().len(), expected.len(), "{}", run.stderr);
    for (line, (name, cause)) in run.errors().iter().zip(expected) {
        assert!(line.strip_prefix(&format!("{name}: ")).is_some_and(|rest| rest.contains(cause)), "{line}");
    }
    assert!(!run.stderr.contains("4821"));
    assert!(callmem.files("data/blobs").is_empty() && callmem.rows()["Store/uploads"] == 0);
}

#[test]
fn a_recording_that_is_cut_short_has_a_gap_however_it_is_read() {
    let callmem = Callmem::new();
    callmem.write("cut.mp3", &std::fs::read(example("lost-card.mp3")).unwrap()[..16_000]);
    for args in [&["transcribe", "cut.mp3"][..], &["ingest", "cut.mp3", "--id", "c1"]] {
        let run = callmem.run(args);
        assert!(run.code == Some(3) && run.stderr.contains("is cut short after 4 s"), "{args:?}: {}", run.stderr);
    }
    callmem.run(&["reprocess", "c1"]);
    let call = callmem.run(&["show", "c1", "--json"]).lines().remove(0);
    assert!(call["revision"] == 2 && call["status"] == "partial" && call["turns"][0].is_object(), "{call}");
}

#[test]
fn wrong_usage_exits_with_2() {
    let callmem = Callmem::new();
    for args in [
        &["ingest"][..],
        &["ingest", "a.json", "b.json", "--id", "one"],
        &["ingest", "a.json", "--started-at", "2026-03-05T10:00:00"],
        &["ingest", "a.json", "--customer", ""],
        &["search", "refund", "--k", "0"],
        &["list", "--tenant", "../other"],
    ] {
        assert_eq!(callmem.run(args).code, Some(2), "{args:?}");
    }
}

#[test]
fn one_id_is_not_given_to_many_conversations() {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", [call("a", "ann", &["A."]), call("b", "ann", &["B."])]);
    assert!(callmem.error(&["ingest", "calls.jsonl", "--id", "one"]).contains("2 conversations"));
}
