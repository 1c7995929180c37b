//! Moves committed work from the store to the bus.

use std::time::Duration;

use callmem_bus::Message;
use callmem_domain::{ConversationKey, Tenant, Work};
use callmem_sql::{micros, now};
use callmem_store::Announcement;

use crate::{Failure, Ports};

/// The time of announcement that a part has until it is announced.
const NEVER_ANNOUNCED: i64 = 0;

impl Ports {
    /// Publishes the work that a commit has just opened.
    pub async fn announce(&self, tenant: &Tenant, conversation: ConversationKey) -> Result<(), Failure> {
        while self.publish(self.store.unannounced(tenant, conversation).await?).await? == Announcement::BATCH {}
        Ok(())
    }

    /// Publishes open work that was not announced within `age`: a crash kept its event back, or the bus lost it.
    pub(crate) async fn announce_overdue(&self, age: Duration) -> Result<(), Failure> {
        let cutoff = now() - micros(age);
        // A broker forgets an id within minutes, so a long backlog would be put on it again and again.
        let surely_needed = if self.bus.ignores_every_copy() { cutoff } else { NEVER_ANNOUNCED + 1 };
        while self.publish(self.store.overdue(surely_needed).await?).await? > 0 {}
        if self.store.overdue(cutoff).await?.is_empty() {
            return Ok(());
        }
        for (stage, workload) in self.store.workloads().await? {
            let mut lost = workload.open;
            for subject in stage.subjects() {
                lost = lost.saturating_sub(self.bus.backlog(&subject).await?);
            }
            // It is not known which were lost, but they come to be the oldest.
            while lost > 0 {
                let oldest = self.store.overdue_at(stage, cutoff, lost).await?;
                lost -= oldest.len() as u64;
                if self.publish(oldest).await? == 0 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Says how many there were.
    async fn publish(&self, announcements: Vec<Announcement>) -> Result<usize, Failure> {
        if !announcements.is_empty() {
            self.bus.publish(&announcements.iter().map(message_for).collect::<Vec<_>>()).await?;
            self.store.mark_announced(&announcements).await?;
        }
        Ok(announcements.len())
    }
}

fn message_for(Announcement { work, opened_at, is_live }: &Announcement) -> Message {
    let Work { revision, stage, part, .. } = work;
    Message {
        subject: stage.live_subject().filter(|_| *is_live).unwrap_or_else(|| stage.to_string()),
        id: format!("{}/{}/{stage}/{part}/{opened_at}", revision.conversation, revision.number),
        payload: callmem_schemas::encode(work),
    }
}
