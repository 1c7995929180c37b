//! NATS, PostgreSQL or SeaweedFS, started by `.ci/server`.

use std::{
    io::{BufRead, BufReader},
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
    thread::sleep,
    time::Duration,
};

use anyhow::{Result, bail};
use tempfile::TempDir;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/server");
/// The access key and secret of the one S3 user.
pub const S3_USER: (&str, &str) = ("callmem", "callmem-test");
/// A server may take the ports after its own.
const PORTS: u16 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Nats,
    Postgres,
    S3,
}

/// Runs, with files of its own, for as long as it is kept.
pub struct Server {
    pub url: String,
    pub port: u16,
    command: Command,
    child: Option<Child>,
    folder: TempDir,
}

impl Server {
    pub fn start(kind: Kind, arguments: &[String]) -> Result<Self> {
        let (folder, port) = (TempDir::with_prefix("callmem-server-")?, free_ports());
        let mut command = Command::new(SCRIPT);
        command.arg(format!("{kind:?}").to_lowercase()).arg(files_in(folder.path())).arg(port.to_string());
        command.args(arguments).stdout(Stdio::piped());
        command.env("AWS_ACCESS_KEY_ID", S3_USER.0).env("AWS_SECRET_ACCESS_KEY", S3_USER.1);
        let mut server = Self { url: String::new(), port, command, child: None, folder };
        server.restart().map(|()| server)
    }

    /// Starts it again, on the same port and files.
    pub fn restart(&mut self) -> Result<()> {
        // PostgreSQL will not start until the children of a killed one have noticed.
        for _ in 0..5 {
            self.kill();
            let child = self.child.insert(self.command.spawn()?);
            if let Some(url) = child.stdout.take().and_then(|pipe| BufReader::new(pipe).lines().next()) {
                self.url = url?;
                return Ok(());
            }
            sleep(Duration::from_secs(1));
        }
        bail!("{:?} did not start", self.command.get_args())
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }

    pub fn id(&self) -> Option<u32> {
        self.child.as_ref().map(Child::id)
    }

    /// Holds its files and its log.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Kills it, and loses its files.
    pub fn wipe(&mut self) -> Result<()> {
        self.kill();
        Ok(std::fs::remove_dir_all(files_in(self.folder()))?)
    }
}

impl Drop for Server {
    /// SIGQUIT ends each kind at once, and lets PostgreSQL free its shared memory.
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let quit = Command::new("sh").arg("-c").arg(format!("kill -QUIT {}", child.id())).status();
            quit.and_then(|_| child.wait()).ok();
        }
    }
}

fn files_in(folder: &Path) -> PathBuf {
    folder.join("files")
}

/// The first of a run of free ports. They are below those that outgoing connections are given, so that they are still
/// free after a restart.
pub fn free_ports() -> u16 {
    // In order, since a run that was given out may not be in use yet.
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(..RUNS).into());
    const RUNS: u16 = 2200;
    let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
    loop {
        let first = 10_000 + NEXT.fetch_add(1, Ordering::Relaxed) % RUNS * PORTS;
        if (first..first + PORTS).all(is_free) {
            return first;
        }
    }
}
