//! Erasure and holds, beside calls that are going on.

use serde_json::json;

use crate::{
    harness::{Callmem, call, items},
    server::Server,
};

#[test]
fn a_hold_lets_a_call_go_on_and_an_erasure_ends_it() {
    let callmem = Callmem::new();
    let (before, server) = (callmem.erasable(), Server::start(&callmem));
    let sent = |id, customer| call(id, customer, &["How can I help?", "My kettle is broken."]);
    let turns = server.open(&sent("closed", "ann"));
    server.open(&sent("open", "ann"));
    callmem.one(&["hold", "add", "--customer", "ann"]);
    for (id, turn) in [("closed", &turns[0]), ("closed", &turns[1]), ("open", &turns[0])] {
        server
            .post_once(&format!("{id} {turn}"), &format!("/v1/conversations/{id}/turns"), &json!({"turns": [turn]}))
            .ok();
    }
    assert_eq!(items(&server.close("closed")["turns"]).len(), 2);
    callmem.lines(&["hold", "release", "--customer", "ann"]);

    server.append("open", &turns[1]).ok();
    server.erase(&json!({"customer": "ann"}));
    assert_eq!(server.append("open", &turns[1]).problem().0, 404);
    assert_eq!(server.post("/v1/live", &json!({"customer": "ann"})).problem(), (410, "erased".into()));
    assert_eq!(server.post("/v1/conversations", &sent("whole", "bob")).problem(), (410, "erased".into()));
    assert_eq!(callmem.erasable(), before);

    // That it is the erased call can be told only once it is whole.
    for turn in server.open(&sent("again", "bob")) {
        server.append("again", &turn).ok();
    }
    assert_eq!(server.post("/v1/conversations/again/close", &json!({})).problem(), (410, "erased".into()));
    assert_eq!(server.settled("again")["turns"], json!([]));
}
