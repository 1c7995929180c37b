use std::{fs, process::Stdio, thread::sleep, time::Duration};

use super::{KEY, fill, keyed, neighbours, path, save_log};
use crate::harness::{Callmem, call};

#[test]
fn a_restore_that_cannot_be_right_is_refused_and_one_that_was_cut_short_can_be_repeated() {
    let (from, to) = (fill(keyed()), keyed());
    from.one(&["backup", "backup"]);
    assert!(from.error(&["backup", "backup"]).contains("is not empty"));
    let (backup, log) = (path(&from, "backup"), save_log(&from));
    let restore = ["restore", &backup, "--erasure-log", &log];
    assert!(to.error(&restore[..2]).contains("--without-erasure-log"));
    for keyless in [Callmem::new(), Callmem::new().with("CALLMEM_MASTER_KEY", &"f".repeat(64))] {
        assert!(keyless.error(&restore).contains("set CALLMEM_MASTER_KEY") && !keyless.path("data").exists());
    }
    type Spoil = fn(Vec<u8>) -> Option<Vec<u8>>;
    fn edited(json: Vec<u8>, from: &str, to: &str) -> Option<Vec<u8>> {
        Some(String::from_utf8(json).unwrap().replace(from, to).into())
    }
    let faults: [(&str, Spoil, &str); 6] = [
        ("store.turn_pages", |bytes| Some(bytes[..bytes.len() - 1].into()), "store.turn_pages is missing, cut short"),
        ("keys.data_keys", |bytes| Some(bytes.into_iter().rev().collect()), "damaged"),
        ("store.entries", |_| None, "damaged"),
        ("manifest.json", |_| None, "never finished"),
        ("manifest.json", |json| edited(json, "\"rows\": 4", "\"rows\": 3"), "damaged"),
        ("manifest.json", |json| edited(json, "\"format\": 1", "\"format\": 2"), "upgrade callmem"),
    ];
    for (name, spoil, cause) in faults {
        let file = from.path("backup").join(name);
        let whole = fs::read(&file).unwrap();
        spoil(whole.clone()).map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
        let error = to.error(&restore);
        assert!(error.contains(cause) && !to.path("data").exists(), "{error}");
        fs::write(&file, whole).unwrap();
    }
    let stranger = keyed();
    stranger.ingest(call("s1", "sam", &["Hello."]));
    assert!(stranger.error(&restore).contains("not empty"));
    assert_eq!(stranger.one(&["list"])["id"], "s1");

    // With everything copied, this stops where a crash would do most harm.
    assert!(to.error(&["restore", &backup, "--erasure-log", &save_log(&stranger)]).contains("another installation's"));
    for command in [&["list"][..], &["serve", "--listen", "127.0.0.1:0"], &["backup", "again"]] {
        assert!(to.error(command).contains("run `callmem restore` again"));
    }
    // The next is killed as it clears that away, or fills the stores anew.
    fs::remove_file(to.path("data/restore.lock")).unwrap();
    let mut killed = to.command(&restore).stdout(Stdio::null()).spawn().unwrap();
    while !to.path("data/restore.lock").exists() {
        assert!(killed.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(1));
    }
    sleep(Duration::from_millis(20));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    to.lines(&restore);
    assert_eq!(neighbours(&to), neighbours(&from));
}

#[test]
fn settings_that_would_lose_data_are_refused_before_anything_is_reached() {
    let url = "postgres://ann:hunter2@127.0.0.1:0/calls";
    let (store, blobs, index) = (("STORE_URL", url), ("BLOBS_URL", "s3://"), ("INDEX_URL", url));
    for (settings, cause) in [
        (&[store][..], "blobs.url must be too"),
        (&[store, blobs], "index.url must be too"),
        (&[store, blobs, index], "CALLMEM_MASTER_KEY must be too"),
        (&[("STORE_KEYS_URL", url)], "store.url must be too"),
        (&[("STORE_URL", "mysql://ann:hunter2@127.0.0.1:0"), ("MASTER_KEY", KEY)], "must begin with postgres://"),
    ] {
        let callmem = settings.iter().fold(Callmem::new(), |it, (name, to)| it.with(&format!("CALLMEM_{name}"), to));
        let error = callmem.error(&["migrate"]);
        assert!(error.contains(cause) && !error.contains("hunter2") && !callmem.path("data").exists(), "{error}");
    }
}
