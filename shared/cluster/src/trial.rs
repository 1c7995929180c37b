//! Calls and erasures are sent while each role, NATS and PostgreSQL are in turn killed and started again.

mod audit;
mod ledger;

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread::{scope, sleep},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
pub use audit::Findings;

use self::ledger::{CALLS_EACH, Ledger};
use crate::{Cluster, Process, ROLES, Server};

const SENDERS: usize = 3;
const DOWNTIME: Duration = Duration::from_secs(1);
/// How long a kill waits for its victim to be at work. Some roles have none here.
const STALKING: Duration = Duration::from_secs(1);

enum Victim<'a> {
    Role(&'a mut Process),
    Server(&'static str, &'a mut Server),
}

/// `tell` is told of each step.
pub fn run(cluster: &mut Cluster, calls: usize, tell: impl Fn(&str)) -> Result<Findings> {
    cluster.run(&ROLES)?;
    let Cluster { processes, api, outside, nats, postgres, .. } = cluster;
    let mut victims = Vec::from_iter(processes.iter_mut().map(Victim::Role));
    // Not last, so that every role has to go on after them.
    victims.insert(4, Victim::Server("NATS", nats));
    victims.insert(8, Victim::Server("PostgreSQL", postgres));

    let (customers, rounds, mut ledger) = (calls.div_ceil(CALLS_EACH), victims.len(), Ledger::default());
    for (round, victim) in victims.into_iter().enumerate() {
        let share = customers * round / rounds..customers * (round + 1) / rounds;
        let sent = AtomicUsize::new(0);
        let send = |sender| {
            let mut ledger = Ledger::default();
            for customer in share.clone().skip(sender).step_by(SENDERS) {
                ledger.send(customer, api, outside, || _ = sent.fetch_add(1, Ordering::Relaxed))?;
            }
            anyhow::Ok(ledger)
        };
        scope(|threads| {
            let senders = Vec::from_iter((0..SENDERS).map(|sender| threads.spawn(move || send(sender))));
            let is_sending = || !senders.iter().all(|sender| sender.is_finished());
            while sent.load(Ordering::Relaxed) < share.len() * CALLS_EACH / 3 && is_sending() {
                sleep(Duration::from_millis(2));
            }
            victim.strike(&tell)?;
            senders.into_iter().try_for_each(|sender| {
                ledger.extend(sender.join().ok().context("a sender panicked")??);
                anyhow::Ok(())
            })
        })?;
    }
    tell("waiting for the backlog");
    cluster.settle()?;
    tell("checking the ledger");
    audit::audit(cluster, &ledger)
}

impl Victim<'_> {
    fn strike(self, tell: impl Fn(&str)) -> Result<()> {
        match self {
            Self::Role(process) => {
                let (before, began) = (process.messages()?, Instant::now());
                while process.role != "api" && began.elapsed() < STALKING && process.messages()? == before {
                    sleep(Duration::from_millis(5));
                }
                process.kill();
                tell(&format!("killed {}", process.role));
                sleep(DOWNTIME);
                process.restart()
            }
            Self::Server(name, server) => {
                server.kill();
                tell(&format!("killed {name}"));
                sleep(DOWNTIME);
                server.restart()
            }
        }
    }
}
