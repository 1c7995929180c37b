use serde_json::json;

use crate::harness::{Callmem, call};

#[test]
fn no_byte_of_the_data_folder_or_the_logs_shows_a_call() {
    let callmem = Callmem::new().with("CALLMEM_LOG", "trace");
    let mut sent =
        call("zebracall", "zebracustomer", &["What's the card number?", "4111111111111111, from Zebraville."]);
    sent["identifiers"] = json!({"phone": "+14155550132", "email": "zebra@example.com"});
    sent["metadata"] = json!({"note": "zebranote, card 5555555555554444"});
    callmem.write_calls("zebrafile.json", [sent]);

    let runs = [&["ingest", "zebrafile.json"][..], &["search", "zebraville"], &["show", "zebracall", "--json"]];
    let runs = runs.map(|args| callmem.run(args));
    for run in &runs {
        assert!(run.stdout.contains("Zebraville"), "{}", run.stderr);
        assert!(!run.stdout.contains("41111111") && !run.stdout.contains("55555555"), "{}", run.stdout);
    }
    assert!(runs[0].stderr.contains("stage=\"transcript.ready\""), "each message has a span");

    let files =
        callmem.files("data").into_iter().map(|file| (file.display().to_string(), std::fs::read(file).unwrap()));
    for (place, bytes) in files.chain(runs.map(|run| ("the log".into(), run.stderr.into_bytes()))) {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        for marker in ["zebra", "4111111111111111", "5555555555554444", "4155550132"] {
            assert!(!text.contains(marker), "{marker} is in {place}");
        }
    }
}

#[test]
fn raw_input_and_its_key_are_gone_once_a_call_is_complete() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &["What's your PIN?", "4821."]));
    assert!(callmem.files("data/blobs").is_empty());
    let (for_hashes, for_the_audit_log, for_the_customer, for_the_conversation) = (1, 2, 1, 1);
    let of_the_tenant = for_hashes + for_the_audit_log;
    assert_eq!(callmem.rows()["Keys/data_keys"], of_the_tenant + for_the_customer + for_the_conversation);
}

#[test]
fn replacing_under_stricter_settings_masks_again() {
    let callmem = Callmem::new();
    let said = "My number is 415 555 0132.";
    callmem.ingest(call("c1", "ann", &["Hello.", said]));
    let callmem = callmem.with("CALLMEM_EXTRACTION_MASK", "[phone]");
    assert_eq!(callmem.one(&["ingest", "call.json"])["turns"][1]["text"], said);
    assert_eq!(callmem.one(&["ingest", "call.json", "--replace"])["turns"][1]["text"], "My number is ************.");
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_data_folder() {
    use std::os::unix::fs::PermissionsExt;

    let callmem = Callmem::new();
    std::fs::create_dir(callmem.path("data")).unwrap();
    callmem.ingest(call("c1", "ann", &["Hello."]));
    for name in ["data/master.key", "data/keys.db", "data/store.db", "data/index.db", "data/blobs"] {
        assert_eq!(callmem.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}
