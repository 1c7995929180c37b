//! Summaries of calls and of customers.

mod days;
mod digests;
mod prose;

use callmem_domain::{Revision, Stage};
use callmem_seal::DataKey;
use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    days::DayCount,
    digests::{Counted, MarkCount, SealedDigest},
    prose::{ProseHeading, Waiting},
};
use crate::{Result, Tx, scoped, sealed};

/// The tables whose rows go when their revision is replaced.
pub(crate) const OF_REVISIONS: &[&str] = &["call_summaries"];

impl Tx {
    /// Takes back whatever was summarised of the conversation, so that none of it is read meanwhile, and asks for the
    /// revision to be summarised.
    pub async fn ask_for_summary(&mut self, revision: Revision) -> Result<()> {
        let query = sqlx::query("DELETE FROM call_summaries WHERE tenant = $1 AND conversation = $2 AND revision = $3");
        scoped!(query, self, revision revision).execute(&mut *self.sql).await?;
        self.remove_digest(revision.conversation).await?;
        self.ask_for(revision, Stage::Summarize).await
    }

    pub async fn put_call_summary(
        &mut self,
        key: &DataKey,
        revision: Revision,
        summary: &impl Serialize,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO call_summaries (tenant, conversation, revision, sealed) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, conversation, revision) DO UPDATE SET sealed = $4",
        );
        let summary = sealed::seal(key, &place(revision), summary)?;
        scoped!(query, self, revision revision).bind(summary).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn call_summary<T: DeserializeOwned>(&mut self, key: &DataKey, revision: Revision) -> Result<Option<T>> {
        let query = sqlx::query_scalar(
            "SELECT sealed FROM call_summaries WHERE tenant = $1 AND conversation = $2 AND revision = $3",
        );
        let row: Option<Vec<u8>> = scoped!(query, self, revision revision).fetch_optional(&mut *self.sql).await?;
        row.map(|summary| sealed::open(key, &place(revision), &summary)).transpose()
    }
}

fn place(revision: Revision) -> String {
    format!("call_summaries/{}", revision.number)
}
