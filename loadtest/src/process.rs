//! The binary under test.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

pub const NEEDS_LINUX: &str = "memory is read from /proc, so this needs Linux";

pub struct Binary(PathBuf);

impl Binary {
    pub fn find(named: Option<PathBuf>) -> Result<Self> {
        let path = named.map_or_else(|| env::current_exe().map(|this| this.with_file_name("callmem")), Ok)?;
        ensure!(path.is_file(), "{} is missing; build it with `cargo build --release`", path.display());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn command(&self) -> Command {
        Command::new(&self.0)
    }

    /// A command on a data folder that has its own master key. No LLM is asked, whatever the environment names.
    pub fn command_on(&self, data: &Path) -> Command {
        let mut command = self.command();
        let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        for name in names.filter(|name| name.starts_with("CALLMEM_LLM_") || name == "CALLMEM_MASTER_KEY") {
            command.env_remove(name);
        }
        command.arg("--data").arg(data);
        command
    }
}

/// Runs it to its end, and fails with what it said if it does.
pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(
        output.status.success(),
        "callmem ended with {}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// Runs it to its end, and gives how long that took and the most megabytes that it held.
pub fn weigh(command: &mut Command) -> Result<(Duration, f64)> {
    let (began, mut child, mut peak) = (Instant::now(), command.spawn()?, None);
    let status = loop {
        peak = peak_megabytes(child.id()).or(peak);
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(10)),
        }
    };
    ensure!(status.success(), "callmem ended with {status}");
    Ok((began.elapsed(), peak.context(NEEDS_LINUX)?))
}

/// The process's own high-water mark. What `wait` reports would include this program's, from before `exec`.
pub fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
