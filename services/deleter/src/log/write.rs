//! Writing the erasure log, a page at a time.

use axum::{Extension, extract::State};
use callmem_domain::{
    Fingerprint, Tenant,
    erasure::ErasureStatus::{Complete, Declined, Held, Pending},
};
use callmem_http::{Caller, Lines, Problem};
use callmem_runtime::{Failure, Ports};
use callmem_store::erasure::{Erasure, Hold, Kind, PAGE};
use futures::{Stream, stream};
use jiff::Timestamp;
use tokio::sync::mpsc;

use super::{Digest, Entry, FORMAT, Heading, Log};
use crate::{Deleter, time};

pub async fn of_tenant(State(deleter): State<Deleter>, Extension(tenant): Caller) -> Result<Lines<Entry>, Problem> {
    Ok(Lines::new(Log::write(deleter.ports, Some(tenant))))
}

impl Log {
    /// The lines of one tenant's log, or of all of theirs. If a store fails, it ends without its signature.
    pub fn write(ports: Ports, tenant: Option<Tenant>) -> impl Stream<Item = Entry> {
        let (lines, mut receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            if let Err(failure) = (Writer { ports, lines, digest: Digest::default() }).write(tenant).await {
                tracing::warn!("the erasure log was cut short: {failure}");
            }
        });
        stream::poll_fn(move |context| receiver.poll_recv(context))
    }
}

struct Writer {
    ports: Ports,
    lines: mpsc::Sender<Entry>,
    digest: Digest,
}

impl Writer {
    async fn write(mut self, tenant: Option<Tenant>) -> Result<(), Failure> {
        let signer = self.ports.keys.signer().await?;
        let (public_key, of_all_tenants) = (signer.public_key().to_string(), tenant.is_none());
        self.send(Entry::Log(Heading { format: FORMAT, public_key, taken_at: Timestamp::now(), of_all_tenants }))
            .await?;
        let tenants = match tenant {
            Some(tenant) => vec![tenant],
            None => self.ports.store.tenants().await?,
        };
        for tenant in &tenants {
            self.write_tenant(tenant).await?;
        }
        self.send(Entry::Signature(signer.sign(self.digest.message().as_bytes()))).await
    }

    async fn write_tenant(&mut self, tenant: &Tenant) -> Result<(), Failure> {
        self.send(Entry::Tenant(tenant.to_string())).await?;
        let holds = self.ports.store.read(tenant).await?.holds().await?;
        for Hold { customer, placed_at, released_at } in holds {
            let (customer, released_at) = (customer.to_string(), released_at.map(time));
            self.send(Entry::Hold { customer, placed_at: time(placed_at), released_at }).await?;
        }
        let mut tx = self.ports.store.read(tenant).await?;
        let retention = tx.retention().await?.into_iter().map(|(kind, days)| (kind.to_string(), days)).collect();
        let moved = tx.taken_from_the_erased().await?.iter().map(ToString::to_string).collect();
        let revoked = tx.revoked_api_keys().await?;
        drop(tx);
        for entry in [Entry::Retention(retention), Entry::Revoked(revoked), Entry::Moved(moved)] {
            self.send(entry).await?;
        }
        let (statuses, mut before) = ([Declined, Held, Pending, Complete], None);
        loop {
            let page = self.ports.store.read(tenant).await?.erasures(&statuses, before, PAGE).await?;
            let Some(last) = page.last() else { return Ok(()) };
            before = Some((last.requested_at, last.id));
            // A restored policy erases again what has expired.
            for erasure in page.iter().filter(|erasure| !erasure.scope.is_retention()) {
                self.write_erasure(tenant, erasure).await?;
            }
        }
    }

    async fn write_erasure(&mut self, tenant: &Tenant, erasure: &Erasure) -> Result<(), Failure> {
        let (id, scope, requested_at) = (erasure.id.to_string(), erasure.scope, time(erasure.requested_at));
        let Some(erased_at) = erasure.erased_at.map(time) else {
            let subject = erasure.subject.map(|key| Fingerprint(key).to_string());
            return self
                .send(Entry::Waiting { is_declined: erasure.status == Declined, id, scope, subject, requested_at })
                .await;
        };
        self.send(Entry::Erasure { id, scope, requested_at, erased_at }).await?;
        for kind in Kind::LASTING {
            let mut after = None;
            loop {
                let page = self.ports.store.read(tenant).await?.tombstones(erasure.id, kind, after).await?;
                let Some(&last) = page.last() else { break };
                after = Some(last);
                let names = page.iter().map(|it| (Fingerprint(it.name).to_string(), it.revision)).collect();
                self.send(Entry::Covered { kind: kind.to_string(), names }).await?;
            }
        }
        Ok(())
    }

    async fn send(&mut self, entry: Entry) -> Result<(), Failure> {
        self.digest.add(&entry);
        self.lines.send(entry).await.map_err(|_| Failure::permanent("its reader has gone"))
    }
}
