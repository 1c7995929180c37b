use std::fs;

use callmem_cluster::{Cluster, INBOX};
use serde_json::{Value, json};

use super::cluster;
use crate::harness::{call, example};

const WORKING: [&str; 8] =
    ["api", "ingest", "transcriber", "extractor-cpu", "writer", "indexer", "summarizer", "deleter"];

fn request(cluster: &mut Cluster, key: &str, replace: bool) {
    let request = json!({"tenant": "default", "url": format!("{INBOX}/{key}"), "replace": replace});
    cluster.outside.request(&request.to_string()).unwrap();
    cluster.settle().unwrap();
}

fn shown(cluster: &Cluster, id: &str) -> Value {
    cluster.api.get(&format!("/v1/conversations/{id}")).unwrap().unwrap_or_default()
}

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn another_system_names_objects_to_be_ingested() {
    let mut cluster = cluster();
    cluster.run(&WORKING).unwrap();
    let saying = |id, words| call(id, "ann", &[words]).to_string();
    for (key, content) in [
        ("inbox/two", format!("{}\n{}", saying("zebra-1", "Hello."), saying("zebra-2", "Goodbye."))),
        ("inbox/second", saying("zebra-1", "Hello again.")),
        ("inbox/third", saying("zebra-1", "Hello at last.")),
        ("inbox/zebra-half", format!("{}\n{{\"zebra\": 1}}", saying("zebra-3", "Hello."))),
        ("inbox/zebra-junk", "zebra".into()),
        ("inbox-2/zebra", saying("zebra-4", "Hello.")),
    ] {
        cluster.outside.put(key, content.as_bytes(), &[]).unwrap();
    }
    let details = [("id", "heard"), ("customer", "bob"), ("started-at", "2026-03-05T10:00:00-05:00"), ("mtime", "1")];
    cluster.outside.put("inbox/sound", &fs::read(example("lost-card.mp3")).unwrap(), &details).unwrap();

    // The second replacement stands, though the first is asked for again.
    for (key, replace) in
        [("sound", false), ("two", false), ("two", false), ("second", true), ("third", true), ("second", true)]
    {
        request(&mut cluster, key, replace);
    }
    let heard = shown(&cluster, "heard");
    assert_eq!([&heard["status"], &heard["customer"], &heard["started_at"]], ["complete", "bob", details[2].1]);
    assert_eq!(shown(&cluster, "zebra-1")["turns"][0]["text"], "Hello at last.");
    assert_eq!(cluster.outside.count("SELECT COUNT(*) FROM conversations").unwrap(), 3);
    assert_eq!(cluster.outside.dead_letters().unwrap(), [""; 0]);

    cluster.api.post("/v1/erasures", &json!({"conversation": "heard"})).unwrap();
    cluster.settle().unwrap();
    let named = |tenant, url: &str| json!({"tenant": tenant, "url": url}).to_string();
    let in_inbox = |key| named("default", &format!("{INBOX}/{key}"));
    let refused = [
        ("zebra".into(), "is not JSON"),
        (json!({"tenant": "default", "url": INBOX, "zebra": 1}).to_string(), "is not JSON"),
        (named("zebra!", INBOX), "tenant"),
        (named("other", &format!("{INBOX}/two")), "ingest.sources"),
        (named("default", "s3://callmem/inbox-2/zebra"), "ingest.sources"),
        (in_inbox("../inbox-2/zebra"), "segment"),
        (in_inbox("zebra-missing"), "no such object"),
        (in_inbox("zebra-junk"), "not a recording or a transcript"),
        (in_inbox("zebra-half"), "1 of 2"),
        (in_inbox("second"), "conflict"),
        (in_inbox("sound"), "erased"),
    ];
    for (count, (payload, cause)) in refused.iter().enumerate() {
        cluster.outside.request(payload).unwrap();
        cluster.settle().unwrap();
        let reasons = cluster.outside.dead_letters().unwrap();
        assert_eq!(reasons.len(), count + 1, "{payload}");
        assert!(reasons[count].contains(cause) && !reasons[count].contains("zebra"), "{payload}: {}", reasons[count]);
    }
    assert_eq!(shown(&cluster, "zebra-3")["status"], "complete");
    assert_eq!([shown(&cluster, "zebra-4"), shown(&cluster, "heard")], [Value::Null, Value::Null]);
}
