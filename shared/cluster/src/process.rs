//! `callmem serve` in one role.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command},
};

use anyhow::{Result, bail};

use crate::{Api, patiently};

/// Runs for as long as it is kept.
pub struct Process {
    pub role: String,
    probes: Api,
    command: Command,
    child: Child,
    log: PathBuf,
}

impl Process {
    pub(crate) fn spawn(mut command: Command, role: &str, port: u16, logs: &Path) -> Result<Self> {
        let log = logs.join(format!("{role}-{port}.log"));
        command.args(["serve", "--role", role, "--listen", &format!("127.0.0.1:{port}")]);
        command.stderr(File::options().create(true).append(true).open(&log)?);
        Ok(Self { role: role.into(), probes: Api::at(port)?, child: command.spawn()?, command, log })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn wait_until_ready(&mut self) -> Result<()> {
        patiently(|| match self.ensure_alive() {
            Ok(()) => self.probes.text("/readyz").map(|_| Ok(())),
            ended => Ok(ended),
        })?
    }

    pub fn ensure_alive(&mut self) -> Result<()> {
        match self.child.try_wait()? {
            Some(status) => bail!("{} ended with {status}\n{}", self.role, self.last_words()),
            None => Ok(()),
        }
    }

    /// How many messages it has dealt with since it started.
    pub fn messages(&self) -> Result<u64> {
        let metrics = self.probes.text("/metrics")?;
        let counts = metrics.lines().filter(|line| line.starts_with("callmem_messages_total"));
        Ok(counts.filter_map(|line| line.rsplit(' ').next()?.parse::<u64>().ok()).sum())
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }

    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        self.child = self.command.spawn()?;
        self.wait_until_ready()
    }

    pub(crate) fn last_words(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines = Vec::from_iter(log.lines().map(|line| format!("{}: {line}\n", self.role)));
        lines[lines.len().saturating_sub(8)..].concat()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
