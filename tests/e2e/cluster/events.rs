use callmem_cluster::Cluster;
use serde_json::{Value, json};

use super::cluster;
use crate::{
    harness::call,
    receiver::eventually,
    server::{client, send},
};

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn events_go_to_the_public_topic_without_ids_and_readiness_names_a_server_that_is_down() {
    let mut cluster = cluster();
    cluster.run(&["api", "extractor-cpu", "writer", "indexer", "deleter", "notifier", "notifier"]).unwrap();
    let published = |cluster: &Cluster, count| {
        eventually(|| Some(cluster.outside.events().unwrap()).filter(|events| events.len() >= count))
    };
    cluster.api.post("/v1/conversations", &call("c1", "ann", &["Your number?", "It's 415 555 0132."])).unwrap();
    let mut events = published(&cluster, 2);
    events.sort_by_key(|event| event["type"].to_string());
    let [finished, changed] = events.try_into().unwrap();
    let path = format!("/v1/events/{}", changed["id"].as_str().unwrap());
    let mut whole = cluster.api.get(&path).unwrap().unwrap();
    assert_eq!(whole.as_object_mut().unwrap().remove("data"), Some(json!({"conversation": "c1", "customer": "ann"})));
    assert_eq!((&whole, &finished["type"]), (&changed, &json!("conversation.finished")));
    assert_eq!(finished.as_object().unwrap().len(), 4, "{finished}");

    let erasure = cluster.api.post("/v1/erasures", &json!({"customer": "ann"})).unwrap();
    let [_, _, erased] = published(&cluster, 3).try_into().unwrap();
    let erased = cluster.api.get(&format!("/v1/events/{}", erased["id"].as_str().unwrap())).unwrap().unwrap();
    assert_eq!((&erased["data"]["erasure"], cluster.api.get(&path).unwrap()), (&erasure["id"], None));

    let (client, readyz) = (client().build().unwrap(), format!("{}/readyz", cluster.api.url));
    let failing = || {
        let Value::Object(checks) = send(client.get(&readyz)).json()["checks"].take() else { panic!("no checks") };
        let mut names = Vec::from_iter(checks.into_iter().filter(|(_, health)| health != "ok").map(|(name, _)| name));
        names.sort();
        names.join(" ")
    };
    let servers = [&mut cluster.nats, &mut cluster.s3, &mut cluster.postgres];
    for (server, names) in servers.into_iter().zip(["bus", "blobs", "audit index keys store"]) {
        server.kill();
        eventually(|| (failing() == names).then_some(()));
        server.restart().unwrap();
        eventually(|| failing().is_empty().then_some(()));
    }
}
