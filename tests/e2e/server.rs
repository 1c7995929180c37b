//! `callmem serve` on a free port of the loopback interface, for as long as it is kept.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread,
};

use reqwest::{
    Method,
    blocking::{Client, ClientBuilder, RequestBuilder},
    header::HeaderMap,
};
use serde_json::Value;

use crate::harness::Callmem;

pub const ALL_SCOPES: &str = "--scope=ingest,read,write,erase,admin";
/// Has every scope, for the default tenant.
pub const ADMIN_KEY: &str = "the-admin-key-of-these-tests";
/// The media type of what [`multipart`] makes.
pub const FORM: &str = "multipart/form-data; boundary=cut";

pub struct Server {
    pub url: String,
    pub child: Child,
    pub client: Client,
    log: Arc<Mutex<String>>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Server {
    pub fn start(callmem: &Callmem) -> Self {
        Self::run(callmem.command(&["serve", "--listen", "127.0.0.1:0"]).env("CALLMEM_ADMIN_KEY", ADMIN_KEY))
    }

    pub fn without_workers(callmem: &Callmem) -> Self {
        let mut serve = callmem.command(&["serve", "--role", "api", "--listen", "127.0.0.1:0"]);
        Self::run(serve.env("CALLMEM_ADMIN_KEY", ADMIN_KEY))
    }

    /// Returns once the command says that it is listening.
    pub fn run(serve: &mut Command) -> Self {
        let (child, client) = (serve.stderr(Stdio::piped()).spawn().unwrap(), client().build().unwrap());
        let mut server = Self { url: String::new(), child, client, log: Arc::default() };
        let (log, stderr) = (server.log.clone(), BufReader::new(server.child.stderr.take().unwrap()));
        let keep = move |line: &String| log.lock().unwrap().extend([line, "\n"]);
        let mut lines = stderr.lines().map_while(Result::ok).inspect(keep);
        let url = lines.find_map(|line| Some(line.split_once("listening on ")?.1.split(['"', ' ']).next()?.to_owned()));
        server.url = url.unwrap_or_else(|| panic!("the server ended before it listened: {}", server.log()));
        thread::spawn(|| lines.for_each(drop));
        server
    }

    /// The command line on another machine, which has no data folder and no models, acting through this server.
    pub fn remote(&self, key: &str) -> Callmem {
        Callmem::new()
            .with("CALLMEM_API_KEY", key)
            .with("CALLMEM_MODELS_FOLDER", "none")
            .always(&["--server", &self.url])
    }

    /// What it has written to standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// A request that bears no key yet.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> Answer {
        send(self.request(Method::GET, path).bearer_auth(ADMIN_KEY))
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        send(self.request(Method::POST, path).bearer_auth(ADMIN_KEY).json(body))
    }

    /// With an idempotency key.
    pub fn post_once(&self, key: &str, path: &str, body: &Value) -> Answer {
        send(self.request(Method::POST, path).bearer_auth(ADMIN_KEY).header("Idempotency-Key", key).json(body))
    }

    pub fn form(&self, path: &str, parts: &[(&str, &[u8])]) -> RequestBuilder {
        self.form_by(ADMIN_KEY, path, parts)
    }

    pub fn form_by(&self, key: &str, path: &str, parts: &[(&str, &[u8])]) -> RequestBuilder {
        self.request(Method::POST, path).bearer_auth(key).header("content-type", FORM).body(multipart(parts))
    }

    /// The conversation, once nothing is left to do on it.
    #[track_caller]
    pub fn settled(&self, id: &str) -> Value {
        self.get(&format!("/v1/conversations/{id}?wait=60&summarized=true")).ok()
    }

    #[track_caller]
    pub fn store(&self, call: &Value) -> Value {
        self.settled(self.post("/v1/conversations", call).ok()["id"].as_str().unwrap())
    }
}

impl Callmem {
    /// Makes a key with these arguments to `keys create`.
    #[track_caller]
    pub fn key(&self, args: &[&str]) -> String {
        self.one(&[&["keys", "create"], args].concat())["key"].as_str().unwrap().into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The body of an answer that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.json()
    }

    /// The status and code of an answer that must be a problem document.
    #[track_caller]
    pub fn problem(&self) -> (u16, String) {
        assert_eq!(self.headers["content-type"], "application/problem+json", "{self:?}");
        (self.status, self.json()["code"].as_str().unwrap().into())
    }
}

/// A form, as a browser writes it.
pub fn multipart(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let part = |&(name, value): &(&str, &[u8])| {
        let file =
            if name == "file" { "; filename=\"monday.bin\"\r\nContent-Type: application/octet-stream" } else { "" };
        let head = format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n");
        [head.as_bytes(), value, b"\r\n"].concat()
    };
    parts.iter().flat_map(part).chain(*b"--cut--\r\n").collect()
}

pub fn client() -> ClientBuilder {
    callmem_outbound::choose_cryptography();
    Client::builder().no_proxy().timeout(std::time::Duration::from_secs(300))
}

#[track_caller]
pub fn send(request: RequestBuilder) -> Answer {
    let response = request.send().unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Answer { status, headers, text: String::from_utf8_lossy(&response.bytes().unwrap()).into() }
}
