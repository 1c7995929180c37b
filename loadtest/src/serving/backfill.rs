//! Calls for a few known customers, and an endless backfill of other people's.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use callmem_domain::Turn;
use serde_json::json;

use crate::{search::talk, server::Server};

/// Each has one call in hand, which is more than the workers take on at once.
pub const SENDERS: usize = 12;
const CALLS_EACH: usize = 10;
const TURNS_A_CALL: usize = 40;

pub struct Calls {
    talk: Vec<Turn>,
    customers: usize,
}

pub struct Backfill<'a> {
    server: &'a Server,
    calls: &'a Calls,
    begun: AtomicUsize,
    is_over: AtomicBool,
}

impl Calls {
    pub fn new(customers: usize) -> Result<Self> {
        Ok(Self { talk: talk::turns()?, customers })
    }

    /// The id and number of one of the known customers.
    pub fn caller(&self, number: usize) -> (String, String) {
        let number = number % self.customers;
        (format!("known-{number}"), format!("+1303555{:04}", 7000 + number))
    }

    /// Stores the known customers' calls, with their summaries.
    pub fn store(&self, server: &Server) -> Result<()> {
        let send = |number| self.send(server, number, self.caller(number));
        let ids = (0..self.customers * CALLS_EACH).map(send).collect::<Result<Vec<_>>>()?;
        ids.iter().try_for_each(|id| wait_for(server, id, true))
    }

    /// Gives the call's id.
    fn send(&self, server: &Server, number: usize, (customer, phone): (String, String)) -> Result<String> {
        let turns = self.talk.iter().cycle().skip(number * TURNS_A_CALL % self.talk.len()).take(TURNS_A_CALL);
        let id = format!("{customer}-{number}");
        let call = json!({
            "id": id, "customer": customer, "identifiers": {"phone": phone}, "turns": Vec::from_iter(turns),
            "started_at": format!("2025-{:02}-{:02}T10:00:00Z", 1 + number % 12, 1 + number % 28),
        });
        server.post("/v1/conversations", &call).map(|_| id)
    }
}

impl<'a> Backfill<'a> {
    pub fn new(server: &'a Server, calls: &'a Calls) -> Self {
        Self { server, calls, begun: AtomicUsize::new(0), is_over: AtomicBool::new(false) }
    }

    /// One call after another, until it is stopped.
    pub fn send(&self) -> Result<()> {
        while !self.is_over.load(Relaxed) {
            let number = self.begun.fetch_add(1, Relaxed);
            let caller = (format!("past-{number}"), format!("+1720{:07}", 5_550_000 + number));
            wait_for(self.server, &self.calls.send(self.server, number, caller)?, false)?;
        }
        Ok(())
    }

    pub fn stop(&self) {
        self.is_over.store(true, Relaxed);
    }

    /// Once the senders have ended.
    pub fn stored(&self) -> usize {
        self.begun.load(Relaxed)
    }
}

fn wait_for(server: &Server, id: &str, summarized: bool) -> Result<()> {
    loop {
        let call = server.get(&format!("/v1/conversations/{id}?wait=60&summarized={summarized}"))?;
        ensure!(call["status"] != "failed", "a call failed: {}", call["error"]);
        if call["status"] == "complete" && call["summarizing"] != true {
            return Ok(());
        }
    }
}
