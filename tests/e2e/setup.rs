//! Settings, keys and models: what is said when one is wrong.

use std::fs;

use serde_json::json;

use crate::harness::{Callmem, Run, call, each, example, has_record};

fn with_a_call(callmem: Callmem) -> Callmem {
    callmem.write_calls(
        "call.json",
        [call("c1", "ann", &["Your number?", "020 7946 0958. My email is ann@example.com."])],
    );
    callmem
}

const ENCODER: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Copies the encoder's files from the cache, which the doctor fills, into a model folder.
fn copy_encoder(callmem: &Callmem) {
    let checks = Callmem::new().lines(&["doctor"]);
    assert_eq!(
        each(&checks, "check"),
        ["settings", "llm", "data", "work", "runtime", "pack", "embedder", "reranker", "speech"]
    );
    let (_, cache) = each(&checks, "detail")[4].split_once("; cache ").unwrap();
    for file in callmem.files(&format!("{cache}/hub/{ENCODER}")) {
        callmem.write(&format!("models/{ENCODER}/{}", file.file_name().unwrap().display()), fs::read(&file).unwrap());
    }
}

#[test]
fn settings_come_from_the_file_and_then_the_environment() {
    let callmem = with_a_call(Callmem::new().with("CALLMEM_EXTRACTION_REGION", "GB"));
    callmem.write("callmem.toml", "\u{feff}[extraction]\r\nregion = 'US'\r\nmask = ['email']\r\n");
    let call = callmem.one(&["extract", "call.json", "--config", "callmem.toml"]);
    assert!(has_record(&call, "phone", "value", "+442079460958"));
    assert_eq!(call["turns"][1]["text"], "020 7946 0958. My email is ***************.");
}

#[test]
fn a_wrong_setting_is_named() {
    let callmem = Callmem::new();
    for (settings, named) in [
        ("[speech]\nmodle = 'tiny'", "speech.modle"),
        ("[speech]\nmodel = 'huge'", "openai/whisper-base"),
        ("[models]\nthreads = 0", "models.threads"),
        ("[extraction]\nrelease = ['payment_card']", "always masked"),
        ("data = ", "line 1"),
    ] {
        callmem.write("callmem.toml", settings);
        let error = callmem.error(&["list", "--config", "callmem.toml"]);
        assert!(error.contains(named), "{error}");
    }
    assert!(callmem.error(&["list", "--config", "absent.toml"]).starts_with("absent.toml: "));
}

#[test]
fn a_data_folder_that_lost_a_file_is_refused_and_left_alone() {
    let callmem = with_a_call(Callmem::new());
    callmem.one(&["ingest", "call.json"]);
    for name in ["data/master.key", "data/keys.db", "data/index.db", "data/store.db"] {
        fs::rename(callmem.path(name), callmem.path("aside")).unwrap();
        assert!(callmem.error(&["list"]).starts_with(&format!("{name} is missing")));
        assert!(!callmem.path(name).exists());
        callmem.write(name, "");
        let remedy = if name.ends_with("index.db") { "callmem reindex" } else { "restore it from a backup" };
        assert!(callmem.error(&["list"]).contains(remedy));
        callmem.write(name, "not what it was, and longer than the header of a database. ".repeat(9));
        assert!(callmem.error(&["list"]).contains("from a backup"));
        fs::rename(callmem.path("aside"), callmem.path(name)).unwrap();
    }

    let key = fs::read_to_string(callmem.path("data/master.key")).unwrap();
    fs::remove_file(callmem.path("data/master.key")).unwrap();
    let callmem = callmem.with("CALLMEM_MASTER_KEY", &"0".repeat(64));
    assert!(callmem.error(&["list"]).contains("another master key"));
    assert_eq!(callmem.with("CALLMEM_MASTER_KEY", &key).one(&["list"])["id"], "c1");
}

#[test]
fn a_corrupt_runtime_library_says_what_to_do() {
    let callmem = with_a_call(Callmem::new());
    let library = callmem.path("libonnxruntime.so");
    let callmem = callmem.with("ORT_DYLIB_PATH", library.to_str().unwrap());
    for _missing_then_corrupt in 0..2 {
        let error = callmem.error(&["ingest", "call.json"]);
        assert!(error.contains("libonnxruntime.so") && error.contains("ORT_DYLIB_PATH"), "{error}");
        callmem.write("libonnxruntime.so", "not a library");
    }
    let doctor = callmem.run(&["doctor", "--json"]);
    assert_eq!((doctor.code, &doctor.lines()[4]["ok"]), (Some(1), &json!(false)));
    assert!(callmem.lines(&["list"]).is_empty());
}

#[test]
fn a_missing_or_corrupt_encoder_is_one_error_that_names_its_file() {
    let callmem = with_a_call(Callmem::new().with("CALLMEM_MODELS_FOLDER", "models"));
    for cause in ["is missing", "does not match its checksum"] {
        let error = callmem.error(&["ingest", "call.json", "call.json"]);
        assert!(error.contains(&format!("models/{ENCODER}/")) && error.contains(cause), "{error}");
        callmem.write(&format!("models/{ENCODER}/tokenizer.json"), "{}");
        callmem.write(&format!("models/{ENCODER}/model.safetensors"), "not weights");
    }
    assert!(callmem.lines(&["list"]).is_empty());
}

#[test]
fn a_missing_speech_model_fails_recordings_alone_and_until_it_is_there() {
    let (callmem, recording) = (with_a_call(Callmem::new()), example("lost-card.mp3"));
    copy_encoder(&callmem);
    let mut ingest = callmem.command(&["ingest", &recording, "call.json", "--json"]);
    let run = Run::from(ingest.env("CALLMEM_MODELS_FOLDER", "models").output().unwrap());
    assert_eq!((run.code, each(&run.lines(), "status")), (Some(1), vec!["failed", "complete"]));
    assert!(matches!(run.errors()[..], [line] if line.contains("models/openai/whisper-base")), "{}", run.stderr);
    assert_eq!(callmem.run(&["doctor"]).code, Some(1));
    assert_eq!(callmem.one(&["ingest", &recording])["status"], "complete");
}
