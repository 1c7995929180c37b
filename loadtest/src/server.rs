//! `callmem serve` on a free port of the loopback interface, for as long as it is kept.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use reqwest::blocking::{Body, Client, RequestBuilder};
use serde_json::Value;

use crate::process::{Binary, NEEDS_LINUX, peak_megabytes};

pub struct Server {
    child: Child,
    url: String,
    key: String,
    client: Client,
}

impl Server {
    pub fn start(binary: &Binary, data: &Path) -> Result<Self> {
        callmem_outbound::choose_cryptography();
        let client = Client::builder().no_proxy().timeout(None).build()?;
        let key = format!("{:032x}", u128::from_le_bytes(callmem_seal::random()));
        let mut serve = binary.command_on(data);
        serve.args(["serve", "--listen", "127.0.0.1:0"]).env("CALLMEM_ADMIN_KEY", &key).stderr(Stdio::piped());
        let mut server = Self { child: serve.spawn()?, url: String::new(), key, client };

        let mut lines = BufReader::new(server.child.stderr.take().context("no pipe")?).lines().map_while(Result::ok);
        let url = lines.find_map(|line| {
            eprintln!("{line}");
            line.split_once("listening on ").map(|(_, url)| url.to_owned())
        });
        server.url = url.context("callmem serve ended before it listened")?;
        thread::spawn(|| lines.for_each(|line| eprintln!("{line}")));
        server.wait_until_ready().map(|()| server)
    }

    /// It listens before its models are loaded, which the first time may mean a download.
    fn wait_until_ready(&self) -> Result<()> {
        let began = Instant::now();
        while !self.client.get(format!("{}/readyz", self.url)).send()?.status().is_success() {
            ensure!(began.elapsed() < Duration::from_secs(600), "callmem serve did not become ready");
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.send(self.client.get(format!("{}{path}", self.url)))
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.upload(path, "application/json", body.to_string().into())
    }

    pub fn upload(&self, path: &str, media: &str, body: Body) -> Result<Value> {
        self.send(self.client.post(format!("{}{path}", self.url)).header("content-type", media).body(body))
    }

    /// Makes its peak what it holds now.
    pub fn reset_peak(&self) -> Result<()> {
        fs::write(format!("/proc/{}/clear_refs", self.child.id()), "5").context(NEEDS_LINUX)
    }

    pub fn processor_seconds(&self) -> Result<f64> {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).context(NEEDS_LINUX)?;
        let user_and_system = stat.rsplit_once(") ").context(NEEDS_LINUX)?.1.split(' ').skip(11).take(2);
        Ok(user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
    }

    pub fn peak_megabytes(&self) -> Result<f64> {
        peak_megabytes(self.child.id()).context(NEEDS_LINUX)
    }

    fn send(&self, request: RequestBuilder) -> Result<Value> {
        let response = request.bearer_auth(&self.key).send()?;
        let (status, body) = (response.status(), response.text()?);
        ensure!(status.is_success(), "the server answered {status}: {body}");
        Ok(serde_json::from_str(&body)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
