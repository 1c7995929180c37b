//! Counters that only rise, so that the difference of two readings is a cost.

use std::{
    array, fmt, fs,
    ops::{Add, Sub},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, Result};
use callmem_cluster::{Cluster, Process, Server};

/// Linux reports processor time in hundredths of a second on every platform.
const TICKS_A_SECOND: f64 = 100.0;

/// The processor seconds of the role, PostgreSQL, NATS and S3; then messages published, transactions that wrote, rows
/// written, and bytes of write-ahead log.
#[derive(Clone, Copy, Default)]
pub struct Usage([f64; 8]);

impl Usage {
    pub const HEADINGS: &str = "  role ms    PG ms  NATS ms    S3 ms messages  commits     rows   WAL kB";

    pub fn of_role(process: &Process) -> Result<Self> {
        let mut usage = Self::default();
        usage.0[0] = processor_s(process.id())?;
        Ok(usage)
    }

    pub fn of_servers(cluster: &Cluster) -> Result<Self> {
        let Cluster { outside, postgres, nats, s3, .. } = cluster;
        // A connection reports its rows as it ends.
        while outside.count("SELECT COUNT(*) FROM pg_stat_activity WHERE usename = 'app'")? > 0 {
            sleep(Duration::from_millis(50));
        }
        let seconds = |server: &Server| processor_s(server.id().context("a server has stopped")?);
        let rows = "SELECT CAST(SUM(n_tup_ins + n_tup_upd + n_tup_del) AS BIGINT) FROM pg_stat_user_tables";
        Ok(Self([
            0.0,
            seconds(postgres)?,
            seconds(nats)?,
            seconds(s3)?,
            (outside.stream("work")?.last_sequence + outside.stream("events")?.last_sequence) as f64,
            transactions(cluster)? as f64,
            outside.count(rows)? as f64,
            outside.count("SELECT CAST(pg_current_wal_insert_lsn() - '0/0' AS BIGINT)")? as f64,
        ]))
    }

    pub fn each_of(self, calls: usize) -> Self {
        Self(self.0.map(|total| total.max(0.0) / calls as f64))
    }

    pub fn role_s(self) -> f64 {
        self.0[0]
    }

    pub fn servers_s(self) -> [(&'static str, f64); 3] {
        [("PostgreSQL", self.0[1]), ("NATS", self.0[2]), ("S3", self.0[3])]
    }

    pub fn as_rates(self, calls_a_second: f64) -> String {
        let [.., messages, commits, rows, log] = self.0.map(|each| each * calls_a_second);
        format!(
            "with {messages:.0} messages, {commits:.0} commits, {rows:.0} rows and {:.1} MB of WAL a second",
            log / 1e6
        )
    }
}

/// How many have written so far, but for a constant.
pub fn transactions(cluster: &Cluster) -> Result<i64> {
    cluster.outside.count("SELECT CAST(CAST(pg_snapshot_xmax(pg_current_snapshot()) AS TEXT) AS BIGINT)")
}

/// Of a process and its children, living or dead.
fn processor_s(id: u32) -> Result<f64> {
    let ticks = |stat: String| {
        let (process, rest) = (stat.split(' ').next()?, stat.rsplit_once(") ")?.1);
        let fields = Vec::from_iter(rest.split(' '));
        let is_ours = [process, fields.get(1)?].contains(&id.to_string().as_str());
        fields.get(11..15).filter(|_| is_ours)?.iter().map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()
    };
    let is_process = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().parse::<u32>().is_ok();
    let processes = fs::read_dir("/proc")?.flatten().filter(is_process);
    let stats = processes.flat_map(|entry| fs::read_to_string(entry.path().join("stat")));
    Ok(stats.filter_map(ticks).sum::<f64>() / TICKS_A_SECOND)
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|at| self.0[at] - other.0[at]))
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [1e3, 1e3, 1e3, 1e3, 1.0, 1.0, 1.0, 1e-3];
        self.0.iter().zip(units).try_for_each(|(value, unit)| write!(f, "{:>9.1}", value * unit))
    }
}
