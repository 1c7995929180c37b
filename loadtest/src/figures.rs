//! What a benchmark measures and reports.

use std::{
    fmt,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct Figure {
    name: &'static str,
    value: f64,
    #[serde(flatten)]
    limit: Option<Limit>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    AtMost(f64),
    AtLeast(f64),
}

impl Figure {
    pub fn plain(name: &'static str, value: f64) -> Self {
        Self { name, value, limit: None }
    }

    pub fn at_most(name: &'static str, value: f64, limit: f64) -> Self {
        Self { name, value, limit: Some(Limit::AtMost(limit)) }
    }

    pub fn at_least(name: &'static str, value: f64, limit: f64) -> Self {
        Self { name, value, limit: Some(Limit::AtLeast(limit)) }
    }

    pub fn fails(&self) -> bool {
        let holds = match self.limit {
            Some(Limit::AtMost(limit)) => self.value <= limit,
            Some(Limit::AtLeast(limit)) => self.value >= limit,
            None => true,
        };
        !holds
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<44}{:>9.3}", self.name, self.value)?;
        let (side, limit) = match self.limit {
            Some(Limit::AtMost(limit)) => ("most", limit),
            Some(Limit::AtLeast(limit)) => ("least", limit),
            None => return Ok(()),
        };
        let verdict = if self.fails() { "  FAILS" } else { "" };
        write!(f, "  (at {side} {limit}){verdict}")
    }
}

/// How long one thing took, each time that it was done. There must be some before they are read.
#[derive(Default)]
pub struct Times(Vec<Duration>);

impl Times {
    pub fn push(&mut self, took: Duration) {
        self.0.insert(self.0.partition_point(|&other| other < took), took);
    }

    pub fn time<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let began = Instant::now();
        work().inspect(|_| self.push(began.elapsed()))
    }

    pub fn median(&self) -> Duration {
        self.percentile(50)
    }

    pub fn p95_ms(&self) -> f64 {
        self.percentile(95).as_secs_f64() * 1e3
    }

    pub fn p99_ms(&self) -> f64 {
        self.percentile(99).as_secs_f64() * 1e3
    }

    pub fn print(&self, name: &str) {
        let [median, p95, slowest] = [50, 95, 100].map(|percent| self.percentile(percent));
        println!("{name:<32}median {median:>8.1?}, p95 {p95:>8.1?}, slowest {slowest:>8.1?} of {}", self.0.len());
    }

    fn percentile(&self, percent: usize) -> Duration {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}
