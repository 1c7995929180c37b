//! As much of a browser as a session needs: it keeps cookies, and follows no redirect.

use std::collections::BTreeMap;

use reqwest::{
    Method,
    blocking::{Client, RequestBuilder},
    redirect::Policy,
};
use serde_json::{Value, json};

use crate::server::{Answer, Server, client, send};

#[derive(Clone)]
pub struct Browser {
    http: Client,
    cookies: BTreeMap<String, String>,
}

impl Browser {
    pub fn new() -> Self {
        Self { http: client().redirect(Policy::none()).build().unwrap(), cookies: BTreeMap::new() }
    }

    /// With the session's CSRF token.
    #[track_caller]
    pub fn signed_in(server: &Server, key: &str) -> (Self, String) {
        let mut browser = Self::new();
        let answer = send(browser.request(server, Method::POST, "/v1/session").json(&json!({"key": key})));
        browser.keep(&answer);
        (browser, answer.ok()["csrf"].as_str().unwrap().into())
    }

    pub fn request(&self, server: &Server, method: Method, path: &str) -> RequestBuilder {
        let cookies = Vec::from_iter(self.cookies.iter().map(|(name, value)| format!("{name}={value}")));
        self.http.request(method, format!("{}{path}", server.url)).header("cookie", cookies.join("; "))
    }

    pub fn get(&self, server: &Server, path: &str) -> Answer {
        send(self.request(server, Method::GET, path))
    }

    /// As the console's pages send it.
    pub fn change(&self, server: &Server, method: Method, path: &str, body: Value) -> Answer {
        let csrf = self.get(server, "/v1/session").ok()["csrf"].take();
        send(self.request(server, method, path).header("x-csrf-token", csrf.as_str().unwrap()).json(&body))
    }

    /// Opens an address that leads on to another, and gives that.
    #[track_caller]
    pub fn visit(&mut self, server: &Server, path: &str) -> String {
        let answer = self.get(server, path);
        self.keep(&answer);
        assert_eq!(answer.status, 303, "{answer:?}");
        answer.headers["location"].to_str().unwrap().into()
    }

    fn keep(&mut self, answer: &Answer) {
        for setting in answer.headers.get_all("set-cookie") {
            let (name, value) = setting.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
    }
}
