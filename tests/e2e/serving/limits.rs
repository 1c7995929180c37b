use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    thread,
    time::Duration,
};

use reqwest::{Method, blocking::Body};
use serde_json::json;

use crate::{
    harness::{Callmem, call, items},
    server::{ADMIN_KEY, ALL_SCOPES, Answer, Server, send},
};

const SEARCH: &str = "POST /v1/search HTTP/1.1\r\nHost: callmem\r\n";

fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    socket.write_all(sent.as_bytes()).unwrap();
    socket
}

fn rest_of(mut socket: TcpStream) -> String {
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    answer
}

#[track_caller]
fn assert_put_off(answer: &Answer) {
    assert_eq!(answer.problem(), (429, "too_many_requests".into()));
    assert!(answer.headers["retry-after"].to_str().unwrap().parse::<u32>().unwrap() > 0);
}

#[test]
fn sizes_are_bounded_by_their_settings() {
    let settings = [("BODY_BYTES", "100"), ("UPLOAD_BYTES", "1000"), ("NESTING", "2"), ("PAGE_SIZE", "2")];
    let callmem =
        settings.iter().fold(Callmem::new(), |it, (name, most)| it.with(&format!("CALLMEM_SERVER_MAX_{name}"), most));
    let server = Server::start(&callmem);
    let post = |path, body: Body| send(server.request(Method::POST, path).bearer_auth(ADMIN_KEY).body(body));
    let padded = |length| format!("{:length$}", json!({"scopes": ["read"], "name": "[[[\\\"{{{"}).to_string());
    for _ in 0..3 {
        post("/v1/keys", padded(100).into()).ok();
    }
    for refused in [
        post("/v1/keys", padded(101).into()),
        // With no length declared.
        post("/v1/keys", Body::new(std::io::Cursor::new(padded(101)))),
        post("/v1/knowledge?name=long", Body::new(std::io::repeat(b'a').take(1001))),
        server.post("/v1/search", &json!({"query": "card", "metadata": {"queue": ["billing"]}})),
    ] {
        assert_eq!(refused.problem(), (413, "too_large".into()));
    }

    let first = server.get("/v1/keys").ok();
    let second = server.get(&format!("/v1/keys?cursor={}", first["cursor"].as_str().unwrap())).ok();
    assert_eq!((items(&first["keys"]).len(), items(&second["keys"]).len(), &second["cursor"]), (2, 1, &json!(null)));
    for listing in
        ["keys", "audit", "conversations", "knowledge", "customers", "overdue", "reviews", "erasures", "holds"]
    {
        assert_eq!(server.get(&format!("/v1/{listing}?costumer=ann")).status, 400, "{listing}: a slip is no filter");
        assert_eq!([0, 1, 3].map(|limit| server.get(&format!("/v1/{listing}?limit={limit}")).status), [400, 200, 400]);
    }
}

#[test]
fn a_key_that_is_too_quick_is_put_off_and_the_command_line_waits() {
    let callmem = Callmem::new().with("CALLMEM_SERVER_RATE", "1");
    let (server, other) = (Server::start(&callmem), callmem.key(&[ALL_SCOPES]));
    assert_put_off(&(0..100).map(|_| server.get("/v1/costs")).find(|answer| answer.status != 200).unwrap());
    send(server.request(Method::GET, "/v1/costs").bearer_auth(other)).ok();

    // Each upload is longer than the sockets hold, and the second follows the first at once.
    let remote = server.remote(ADMIN_KEY);
    for id in ["c1", "c2"] {
        remote.write(id, call(id, "ann", &["Hello."]).to_string() + &" ".repeat(12 << 20));
    }
    assert_eq!(remote.lines(&["ingest", "c1", "c2"]).len(), 2);
}

#[test]
fn a_long_backlog_puts_off_only_its_own_tenants_new_calls() {
    let callmem = Callmem::new().with("CALLMEM_SERVER_MAX_BACKLOG", "2");
    let server = Server::without_workers(&callmem);
    let import = |key: &str, number: usize| {
        let file = call(&format!("c{number}"), "ann", &["Hello."]).to_string();
        send(server.form_by(key, "/v1/imports", &[("file", file.as_bytes())]))
    };
    let (taken, refusal) = (0..1000).map(|n| (n, import(ADMIN_KEY, n))).find(|(_, it)| it.status != 200).unwrap();
    assert!(taken >= 2);
    assert_put_off(&refusal);
    server.get("/v1/conversations/c0").ok();
    import(&callmem.key(&[ALL_SCOPES, "--tenant", "acme"]), 0).ok();
    assert_eq!(callmem.ingest(call("local", "ann", &["Hello."]))["status"], "complete");
}

#[test]
fn a_client_that_stalls_is_let_go() {
    let callmem = Callmem::new().with("CALLMEM_SERVER_CLIENT_TIMEOUT_S", "1");
    let server = Server::start(&callmem);
    let half_a_body = format!("{SEARCH}Authorization: Bearer {ADMIN_KEY}\r\nContent-Length: 9\r\n\r\n{{");
    let second_head = format!("GET /healthz HTTP/1.1\r\nHost: callmem\r\n\r\n{SEARCH}");
    let [silent, in_head, in_second, in_body] =
        ["", SEARCH, &second_head, &half_a_body].map(|sent| connect(&server, sent)).map(rest_of);
    assert_eq!((silent.as_str(), in_head.as_str()), ("", ""));
    assert!(in_second.starts_with("HTTP/1.1 200"), "{in_second}");
    assert!(in_body.starts_with("HTTP/1.1 408") && in_body.contains("timed_out"), "{in_body}");
}

#[cfg(unix)]
fn terminate(server: &Server) {
    assert!(Command::new("sh").args(["-c", &format!("kill {}", server.child.id())]).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn told_to_stop_while_its_models_load_it_ends_cleanly() {
    let callmem = Callmem::new();
    for _ in 0..3 {
        let mut server = Server::start(&callmem);
        terminate(&server);
        assert!(server.child.wait().unwrap().success(), "{}", server.log());
    }
}

#[cfg(unix)]
#[test]
fn told_to_stop_it_finishes_the_request_in_hand() {
    let callmem = Callmem::new().with("CALLMEM_SERVER_SHUTDOWN_S", "100");
    let (mut server, body) = (Server::start(&callmem), json!({"query": "card"}).to_string());
    let head = format!("{SEARCH}Authorization: Bearer {ADMIN_KEY}\r\nContent-Length: {}\r\n", body.len());
    let (mut socket, mut go_on) = (connect(&server, &format!("{head}Expect: 100-continue\r\n\r\n")), [0; 25]);
    socket.read_exact(&mut go_on).unwrap();

    terminate(&server);
    while TcpStream::connect(socket.peer_addr().unwrap()).is_ok() {
        thread::sleep(Duration::from_millis(20));
    }
    socket.write_all(body.as_bytes()).unwrap();
    assert!(rest_of(socket).starts_with("HTTP/1.1 200"));
    assert!(server.child.wait().unwrap().success());
}
