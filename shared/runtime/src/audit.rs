//! Writes to the audit log in groups, so that many readers share one wait for the disk.

use std::{
    collections::HashMap,
    mem::take,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use callmem_domain::{Deed, Tenant};
use callmem_store::audit::AuditLog;
use tokio::sync::oneshot;

use crate::Failure;

/// How long one entry stands for its repeats.
const REPEATS_FOR: Duration = Duration::from_secs(5 * 60);
const MOST_REMEMBERED: usize = 10_000;

#[derive(Clone)]
pub struct Audit {
    pub log: AuditLog,
    queue: Arc<Mutex<Queue>>,
}

#[derive(Default)]
struct Queue {
    /// A tenant is here for as long as a task is writing for it.
    waiting: HashMap<Tenant, Group>,
    recent: HashMap<(Tenant, Vec<Deed>), Instant>,
}

#[derive(Default)]
struct Group {
    deeds: Vec<Deed>,
    askers: Vec<oneshot::Sender<Result<(), Failure>>>,
}

impl Audit {
    pub fn new(log: AuditLog) -> Self {
        Self { log, queue: Arc::default() }
    }

    /// Returns once the entries are durable.
    pub async fn record(&self, tenant: &Tenant, deeds: Vec<Deed>) -> Result<(), Failure> {
        let (asker, written) = oneshot::channel();
        {
            let mut queue = self.queue();
            let group = queue.waiting.entry(tenant.clone()).or_insert_with(|| {
                // A task of its own, so that an asker who gives up takes nobody else's entries with them.
                tokio::spawn(self.clone().write_all(tenant.clone()));
                Group::default()
            });
            group.deeds.extend(deeds);
            group.askers.push(asker);
        }
        written.await.map_err(|_| Failure::Outage("the audit log was closed".into()))?
    }

    /// The same, unless this process has lately recorded just these.
    pub async fn record_once(&self, tenant: &Tenant, deeds: Vec<Deed>) -> Result<(), Failure> {
        let same = (tenant.clone(), deeds.clone());
        if self.queue().recent.get(&same).is_some_and(|at| at.elapsed() < REPEATS_FOR) {
            return Ok(());
        }
        self.record(tenant, deeds).await?;
        let recent = &mut self.queue().recent;
        if recent.len() >= MOST_REMEMBERED {
            recent.clear();
        }
        recent.insert(same, Instant::now());
        Ok(())
    }

    async fn write_all(self, tenant: Tenant) {
        while let Some(Group { deeds, askers }) = self.next_group(&tenant) {
            let written = self.log.append(&tenant, &deeds).await;
            let written = written.map_err(|error| Failure::Outage(format!("the audit log: {error}")));
            for asker in askers {
                asker.send(written.clone()).ok();
            }
        }
    }

    fn next_group(&self, tenant: &Tenant) -> Option<Group> {
        let mut queue = self.queue();
        let group = queue.waiting.get_mut(tenant).map(take).filter(|group| !group.askers.is_empty());
        if group.is_none() {
            queue.waiting.remove(tenant);
        }
        group
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
