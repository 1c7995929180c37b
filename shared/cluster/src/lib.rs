//! A cluster on loopback, for tests and load tests: each role a process, on NATS, PostgreSQL and S3.
//!
//! It starts its own servers, so that it can kill them. It needs Linux, and the repository's `.ci` folder.

mod api;
mod outside;
mod process;
mod server;
pub mod trial;

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
    thread::{scope, sleep},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
pub use api::Api;
pub use outside::Outside;
pub use process::Process;
pub use server::{Kind, Server};
use tempfile::TempDir;

use crate::server::{S3_USER, free_ports};

pub const ROLES: [&str; 11] = [
    "api",
    "ingest",
    "transcriber",
    "extractor-cpu",
    "residue-llm",
    "frontier-fallback",
    "writer",
    "indexer",
    "summarizer",
    "deleter",
    "notifier",
];
/// Where the default tenant's objects may be ingested from.
pub const INBOX: &str = "s3://callmem/inbox";
/// How long nothing may happen before work counts as stuck.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Cluster {
    /// Before the servers, so that they end first.
    pub processes: Vec<Process>,
    pub api: Api,
    pub outside: Outside,
    pub nats: Server,
    pub postgres: Server,
    pub s3: Server,
    /// Given to each process that is started from now on.
    pub environment: Vec<(String, String)>,
    binary: PathBuf,
    logs: TempDir,
}

impl Cluster {
    /// The servers, with the stores migrated and no role running.
    pub fn start(binary: &Path) -> Result<Self> {
        let [nats, postgres, s3] = scope(|threads| {
            let starting =
                [Kind::Nats, Kind::Postgres, Kind::S3].map(|kind| threads.spawn(move || Server::start(kind, &[])));
            starting.map(|thread| thread.join().ok().context("starting a server panicked")?)
        });
        let (nats, postgres, s3) = (nats?, postgres?, s3?);
        let (api, outside) = (Api::at(free_ports())?, Outside::connect(&nats, &postgres, &s3)?);
        let database = outside.create_owner()?;
        let environment = [
            ("CALLMEM_BUS_URL", &*nats.url),
            ("CALLMEM_BUS_LEASE_S", "6"),
            ("CALLMEM_STORE_URL", &database),
            ("CALLMEM_INDEX_URL", &database),
            ("CALLMEM_BLOBS_URL", "s3://callmem/blobs"),
            ("CALLMEM_MASTER_KEY", &"5a".repeat(32)),
            ("CALLMEM_ADMIN_KEY", api::KEY),
            ("CALLMEM_SERVER_RATE", "0"),
            ("CALLMEM_SERVER_MAX_BACKLOG", "0"),
            ("CALLMEM_INGEST_SOURCES", &format!(r#"{{default=["{INBOX}"]}}"#)),
            ("AWS_ENDPOINT", &s3.url),
            ("AWS_REGION", "us-east-1"),
            ("AWS_ACCESS_KEY_ID", S3_USER.0),
            ("AWS_SECRET_ACCESS_KEY", S3_USER.1),
        ];
        let environment = environment.map(|(name, value)| (name.into(), value.into())).into();
        let (binary, logs) = (binary.into(), TempDir::with_prefix("callmem-logs-")?);
        let cluster = Self { processes: Vec::new(), api, outside, nats, postgres, s3, environment, binary, logs };
        let migrated = cluster.command(None).arg("migrate").output()?;
        ensure!(migrated.status.success(), "migrate failed: {}", String::from_utf8_lossy(&migrated.stderr));
        Ok(cluster)
    }

    /// The binary on this cluster's stores, and on one core if `core` names it.
    pub fn command(&self, core: Option<usize>) -> Command {
        let mut command = bare_command(&self.binary, core);
        command.envs(self.environment.clone());
        command
    }

    /// A process of one role, which is not waited for.
    pub fn spawn(&self, role: &str, core: Option<usize>) -> Result<Process> {
        let port = if role == "api" { self.api.port } else { free_ports() };
        Process::spawn(self.command(core), role, port, self.logs())
    }

    /// Adds a process for each role, and waits until they are ready.
    pub fn run(&mut self, roles: &[&str]) -> Result<()> {
        for role in roles {
            self.processes.push(self.spawn(role, None)?);
        }
        self.processes.iter_mut().try_for_each(Process::wait_until_ready)
    }

    /// Holds what each process wrote to standard error.
    pub fn logs(&self) -> &Path {
        self.logs.path()
    }

    /// Waits until the broker holds no request, and the store no work but what has failed.
    pub fn settle(&mut self) -> Result<()> {
        let (mut last, mut since) = (None, Instant::now());
        loop {
            self.processes.iter_mut().try_for_each(Process::ensure_alive)?;
            // In this order, since a request opens its parts before it leaves the broker.
            let requests = self.outside.stream("requests")?.messages;
            let open = self.outside.count("SELECT COUNT(*) FROM parts WHERE failure IS NULL")?;
            let now = Some((requests, open, self.outside.stream("work")?.last_sequence));
            if (requests, open) == (0, 0) {
                return Ok(());
            } else if now != last {
                (last, since) = (now, Instant::now());
            } else if since.elapsed() > PATIENCE {
                let stages = self.outside.texts("SELECT DISTINCT stage FROM parts WHERE failure IS NULL")?;
                bail!("{requests} requests and {open} parts are stuck, at {stages:?}\n{}", self.last_words());
            }
            sleep(Duration::from_millis(250));
        }
    }

    /// The end of each process's log.
    pub fn last_words(&self) -> String {
        self.processes.iter().map(Process::last_words).collect()
    }
}

/// The binary with none of the developer's own settings or credentials, but for where the models are.
pub fn bare_command(binary: &Path, core: Option<usize>) -> Command {
    let mut command = Command::new(if core.is_some() { Path::new("taskset") } else { binary });
    if let Some(core) = core {
        command.args(["--cpu-list", &core.to_string()]).arg(binary);
    }
    let is_theirs =
        |name: &String| name.starts_with("CALLMEM_") || name.starts_with("AWS_") || name.starts_with("OTEL_");
    let is_kept = |name: &String| ["CALLMEM_MODELS_CACHE", "CALLMEM_MODELS_FOLDER"].contains(&name.as_str());
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| is_theirs(name) && !is_kept(name)) {
        command.env_remove(name);
    }
    command
}

/// Repeats `operation` until it succeeds, as a client does through an outage.
pub fn patiently<T>(mut operation: impl FnMut() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match operation() {
            Err(_) if began.elapsed() < PATIENCE => sleep(Duration::from_millis(100)),
            outcome => return outcome,
        }
    }
}
