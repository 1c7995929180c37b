//! The console's files, and the cookie that its pages call the routes with.

use jsonwebtoken::Algorithm;
use reqwest::{Method, Url};
use serde_json::{Value, json};

use super::issuer::{CLIENT, CLIENT_SECRET, Issuer, parameters, sign};
use crate::{
    browser::Browser,
    harness::{Callmem, call, each, items},
    receiver::eventually,
    server::{ADMIN_KEY, Answer, Server, send},
};

fn header<'a>(answer: &'a Answer, name: &str) -> &'a str {
    answer.headers[name].to_str().unwrap()
}

fn api(callmem: &Callmem, admin_key: &str) -> Server {
    Server::run(
        callmem.command(&["serve", "--role", "api", "--listen", "127.0.0.1:0"]).env("CALLMEM_ADMIN_KEY", admin_key),
    )
}

#[test]
fn the_pages_need_no_key_and_run_nothing_but_their_own_files() {
    let callmem = Callmem::new();
    let (server, mut browser) = (api(&callmem, ADMIN_KEY), Browser::new());
    assert_eq!(browser.visit(&server, "/"), "/console/");
    for (path, media) in [("", "text/html"), ("app/main.js", "text/javascript"), ("styles/base.css", "text/css")] {
        let path = format!("/console/{path}");
        let file = browser.get(&server, &path);
        let policy = header(&file, "content-security-policy");
        assert!(file.status == 200 && header(&file, "content-type").starts_with(media), "{file:?}");
        assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
        let again = |tag| send(browser.request(&server, Method::GET, &path).header("if-none-match", tag)).status;
        assert_eq!([again(header(&file, "etag")), again("\"another\"")], [304, 200]);
    }
    for path in ["/console/none.js", "/console/..%2Fweb%2Findex.html", "/console/oidc", "/console/enter?ticket=1"] {
        assert_eq!(browser.get(&server, path).problem(), (404, "not_found".into()), "{path}");
    }
    assert_eq!(browser.get(&server, "/console/sign-in.json").ok(), json!({"oidc": null}));
}

#[test]
fn only_the_consoles_own_page_can_sign_in_or_use_the_cookie() {
    let callmem = Callmem::new();
    let (server, body) = (api(&callmem, ADMIN_KEY), json!({"key": ADMIN_KEY}));
    let sign_in = || server.request(Method::POST, "/v1/session");
    for (request, status) in [
        (sign_in().json(&json!({"key": "cm_unknown"})), 401),
        (sign_in().header("content-type", "text/plain").body(body.to_string()), 401),
        (sign_in().header("sec-fetch-site", "cross-site").json(&body), 403),
        (sign_in().header("sec-fetch-site", "same-site").json(&body), 403),
    ] {
        let answer = send(request);
        assert_eq!((answer.problem().0, answer.headers.get("set-cookie")), (status, None));
    }
    let (plain, secure) =
        (send(sign_in().json(&body)), send(sign_in().header("x-forwarded-proto", "https").json(&body)));
    let (plain, secure) = (header(&plain, "set-cookie"), header(&secure, "set-cookie"));
    assert!(plain.ends_with("; Path=/; Max-Age=43200; HttpOnly; SameSite=Strict"), "{plain}");
    assert!(secure.starts_with("__Host-") && secure.ends_with("; HttpOnly; SameSite=Strict; Secure"), "{secure}");

    let ((browser, own), (_, anothers)) =
        (Browser::signed_in(&server, ADMIN_KEY), Browser::signed_in(&server, ADMIN_KEY));
    let changes = [(Method::POST, "/v1/keys"), (Method::PUT, "/v1/retention"), (Method::DELETE, "/v1/session")];
    for (method, path) in changes.into_iter().chain([(Method::POST, "/mcp")]) {
        let request = || browser.request(&server, method.clone(), path).json(&json!({"scopes": ["read"]}));
        let elsewhere = request().header("x-csrf-token", &own).header("sec-fetch-site", "same-site");
        for refused in [request(), request().header("x-csrf-token", &anothers), elsewhere] {
            assert_eq!(send(refused).problem(), (403, "forbidden".into()), "{path}");
        }
    }
    let keys = browser.get(&server, "/v1/keys");
    assert_eq!((keys.ok()["keys"].take(), header(&keys, "cache-control")), (json!([]), "no-store"));
    assert_eq!(browser.change(&server, Method::POST, "/v1/keys", json!({"scopes": ["read"]})).status, 201);
    let keys = || browser.request(&server, Method::GET, "/v1/keys");
    assert_eq!(send(keys().header("sec-fetch-site", "cross-site")).status, 403);
    assert_eq!(send(keys().bearer_auth("cm_unknown")).status, 401, "a key that is sent is the one that counts");
}

#[test]
fn a_session_is_its_key_on_every_replica_until_either_ends() {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", [call("c1", "ann", &["Hello."]), call("c2", "bob", &["Hello."])]);
    callmem.lines(&["ingest", "calls.jsonl"]);
    let made = callmem.one(&["keys", "create", "--scope", "read", "--customer", "ann", "--name", "Kim"]);
    let (key, id) = (made["key"].as_str().unwrap(), made["id"].as_str().unwrap());
    let first = api(&callmem, ADMIN_KEY);
    let callmem = callmem.with("CALLMEM_SERVER_SESSION_S", "1");
    let second = api(&callmem, "another-admin-key");
    let statuses = |browser: &Browser| [&first, &second].map(|server| browser.get(server, "/v1/conversations").status);

    let [(kim, _), (elsewhere, _), (admin, _)] = [key, key, ADMIN_KEY].map(|key| Browser::signed_in(&first, key));
    let session = kim.get(&second, "/v1/session").ok();
    assert_eq!(
        [&session["name"], &session["scopes"], &session["limited"]],
        [&json!("Kim"), &json!(["read"]), &json!(true)]
    );
    assert_eq!(each(items(&kim.get(&second, "/v1/conversations").ok()["conversations"]), "id"), ["c1"]);
    assert_eq!(["/v1/conversations/c2", "/v1/keys"].map(|path| kim.get(&second, path).status), [404, 403]);
    assert_eq!(statuses(&admin), [200, 401]);

    assert_eq!(kim.change(&second, Method::DELETE, "/v1/session", Value::Null).status, 204);
    assert_eq!([statuses(&kim), statuses(&elsewhere)], [[401, 401], [200, 200]]);
    let (brief, _) = Browser::signed_in(&second, key);
    eventually(|| (brief.get(&first, "/v1/session").status == 401).then_some(()));
    callmem.one(&["keys", "revoke", id]);
    assert_eq!(statuses(&elsewhere), [401, 401]);

    let entries = Vec::from_iter(callmem.lines(&["audit", "list"]).into_iter().filter(|entry| entry["actor"] == id));
    for operation in ["POST /v1/session", "GET /v1/conversations", "DELETE /v1/session"] {
        assert!(each(&entries, "operation").contains(&operation), "{operation}");
    }
}

#[test]
fn the_issuer_signs_in_only_the_browser_that_asked_it_to() {
    let issuer = Issuer::start();
    let key = issuer.rotate("first");
    let callmem = issuer
        .trusted_by(Callmem::new().with("CALLMEM_SERVER_PUBLIC_URL", "https://calls.example.com"))
        .with("CALLMEM_SERVER_OIDC_CLIENT_ID", CLIENT)
        .with("CALLMEM_SERVER_OIDC_CLIENT_SECRET", CLIENT_SECRET);
    let [first, second] = [(); 2].map(|()| api(&callmem, ADMIN_KEY));
    let token = |changes| sign(Algorithm::ES256, "first", &key, &issuer.claims(changes));
    let begin = |browser: &mut Browser| {
        let offered = browser.get(&first, "/console/sign-in.json").ok();
        parameters(&browser.visit(&first, offered["oidc"].as_str().unwrap()))
    };
    // The way back from the issuer, which has made these changes to the ID token and the access token.
    let answer = |browser: &mut Browser, person: Value, access: Value| {
        let asked = begin(browser);
        assert_eq!(
            [&asked["realm"], &asked["client_id"], &asked["code_challenge_method"]],
            ["support", CLIENT, "S256"]
        );
        let mut claims = json!({"aud": CLIENT, "nonce": asked["nonce"], "name": "Kim Lee"});
        claims.as_object_mut().unwrap().extend(person.as_object().unwrap().clone());
        let code = issuer.grant(&asked, json!({"id_token": token(claims), "access_token": token(access)}));
        let back =
            Url::parse_with_params(&asked["redirect_uri"], [("code", &code), ("state", &asked["state"])]).unwrap();
        back.as_str().strip_prefix("https://calls.example.com").unwrap().to_owned()
    };
    let refusal = |browser: &mut Browser, back: &str| {
        let place = browser.visit(&second, back);
        assert_eq!(browser.get(&second, "/v1/session").status, 401);
        place.strip_prefix("/console/?sign-in=").unwrap().to_owned()
    };

    let (mut kim, mut other) = (Browser::new(), Browser::new());
    let back = answer(&mut kim, json!({}), json!({}));
    assert_eq!(refusal(&mut other, &back), "expired");
    let own = begin(&mut other)["state"].clone();
    assert_eq!(refusal(&mut other.clone(), &back), "expired");
    assert_eq!(
        refusal(&mut other.clone(), &format!("/console/oidc/callback?error=access_denied&state={own}")),
        "refused"
    );
    assert_eq!(kim.visit(&second, &back), "/console/");
    let session = kim.get(&first, "/v1/session").ok();
    assert_eq!(
        [&session["name"], &session["tenant"], &session["scopes"]],
        [&json!("Kim Lee"), &json!("acme"), &json!(["read"])]
    );
    assert_eq!(["/v1/conversations", "/v1/keys"].map(|path| kim.get(&first, path).status), [200, 403]);

    let anothers = answer(&mut Browser::new(), json!({}), json!({}));
    let (code, _) = anothers.split_once("&state=").unwrap();
    assert_eq!(refusal(&mut other, &format!("{code}&state={own}")), "failed", "the verifier is not that code's");
    for (person, access, cause) in [
        (json!({"nonce": "another"}), json!({}), "failed"),
        (json!({"nonce": null}), json!({}), "failed"),
        (json!({"aud": "callmem"}), json!({}), "failed"),
        (json!({"azp": "mail"}), json!({}), "failed"),
        (json!({}), json!({"aud": "mail"}), "failed"),
        (json!({}), json!({"scope": "openid"}), "no_scopes"),
    ] {
        let back = answer(&mut other, person, access);
        assert_eq!(refusal(&mut other, &back), cause);
    }
    assert!(!second.log().contains(CLIENT_SECRET));
}
