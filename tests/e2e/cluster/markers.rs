use std::{fs, path::Path};

use callmem_cluster::{Cluster, ROLES};
use callmem_scripted::Scripted;
use serde_json::json;
use walkdir::WalkDir;

use super::cluster;
use crate::{
    harness::call,
    llms::{sound_budget, sound_frontier},
};

const MARKERS: [&str; 4] = ["zebra", "4111111111111111", "5555555555554444", "4155550132"];

/// The files that hold any of the markers, in either case.
fn holding(markers: &[&str], folder: &Path) -> Vec<String> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let found = files.filter(|file| fs::read(file.path()).is_ok_and(|bytes| has_any(markers, &bytes)));
    found.map(|file| file.path().display().to_string()).collect()
}

fn has_any(markers: &[&str], bytes: &[u8]) -> bool {
    // Most of a write-ahead log is zeros.
    let pages = bytes.chunks(4096).filter(|page| **page != [0; 4096]);
    let text = String::from_utf8_lossy(&pages.collect::<Vec<_>>().concat()).to_ascii_lowercase();
    markers.iter().any(|marker| text.contains(marker))
}

/// Has PostgreSQL write out its tables, and gives the files of the servers and the logs of the roles that show a marker.
fn showing(markers: &[&str], cluster: &Cluster) -> Vec<String> {
    cluster.outside.execute("CHECKPOINT").unwrap();
    let folders = [cluster.nats.folder(), cluster.postgres.folder(), cluster.s3.folder(), cluster.logs()];
    let mut found = Vec::from_iter(folders.into_iter().flat_map(|folder| holding(markers, folder)));
    // As a reader gets them too, in case the server compresses what it keeps.
    let objects = cluster.outside.objects().unwrap().into_iter();
    found.extend(objects.filter(|(_, content)| has_any(markers, content)).map(|(key, _)| key));
    found
}

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn no_file_of_any_server_shows_a_call_before_or_after_its_erasure() {
    let (mut cluster, budget, frontier) = (cluster(), Scripted::start(sound_budget), Scripted::start(sound_frontier));
    for (tier, server) in [("BUDGET", &budget), ("FRONTIER", &frontier)] {
        let settings = [("URL", server.url()), ("MODEL", "stand-in".into())];
        cluster.environment.extend(settings.map(|(key, value)| (format!("CALLMEM_LLM_{tier}_{key}"), value)));
    }
    cluster.environment.push(("CALLMEM_LOG".into(), "debug".into()));
    let said =
        ["Your card number?", "4111111111111111.", "When shall we meet in Zebraville?", "At 11:15. I'm Zebra Jones."];
    let mut sent = call("zebracall", "zebracustomer", &said);
    sent["identifiers"] = json!({"phone": "+14155550132", "email": "zebra@example.com"});
    sent["metadata"] = json!({"note": "zebranote, card 5555555555554444"});

    cluster.run(&ROLES[..1]).unwrap();
    cluster.api.post("/v1/conversations", &sent).unwrap();
    assert!(cluster.outside.objects().unwrap().iter().any(|(key, _)| key.contains("staging")));
    assert_eq!(showing(&MARKERS, &cluster), [""; 0], "while it is staged");

    cluster.run(&ROLES[1..]).unwrap();
    cluster.api.post("/v1/customers/zebracustomer/notes", &json!({"text": "Keeps a zebra."})).unwrap();
    cluster.settle().unwrap();
    let hits = cluster.api.post("/v1/search", &json!({"query": "zebraville"})).unwrap();
    assert!(hits.to_string().contains("Zebraville"), "{hits}");
    assert!(cluster.outside.count("SELECT COUNT(*) FROM llm_calls").unwrap() > 0);
    assert_eq!(showing(&MARKERS, &cluster), [""; 0], "once it is memory");

    let receipt = cluster.api.post("/v1/erasures", &json!({"customer": "zebracustomer"})).unwrap();
    cluster.settle().unwrap();
    let receipt = cluster.api.get(&format!("/v1/erasures/{}", receipt["id"].as_str().unwrap())).unwrap().unwrap();
    assert_eq!(receipt["status"], "complete");
    assert_eq!(showing(&MARKERS, &cluster), [""; 0], "after its erasure");

    // The control: text that each server was given in the clear is found, even once it has been deleted.
    let outside = &cluster.outside;
    outside
        .execute("CREATE TABLE plain (body TEXT); INSERT INTO plain VALUES ('An Okapi'); DELETE FROM plain")
        .unwrap();
    outside.put("plain", b"An Okapi", &[]).and_then(|()| outside.delete("plain")).unwrap();
    outside.request("An Okapi").unwrap();
    cluster.settle().unwrap();
    let found = showing(&["okapi"], &cluster);
    for place in ["/jetstream/", "/pg_wal/", "/base/", ".dat"] {
        assert!(found.iter().any(|file| file.contains(place)), "{place} is not among {found:?}");
    }
}
