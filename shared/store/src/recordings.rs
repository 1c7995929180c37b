//! Which revisions have their sound kept. The sound itself is in blobs.

use callmem_domain::{ConversationKey, Gap, Revision, Stage, StagingId, Work};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, StoreError, Tx, batches::OF_REVISION, scoped};

type Row = (String, Option<i64>, Option<i64>, Option<String>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// Names its blobs and its key.
    pub staging: StagingId,
    pub state: Keeping,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Keeping {
    Wanted,
    Kept(Extent),
    Failed(String),
}

/// How much sound there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub bytes: u64,
    pub milliseconds: u64,
}

impl Recording {
    pub fn extent(&self) -> Option<Extent> {
        if let Keeping::Kept(extent) = self.state { Some(extent) } else { None }
    }

    pub fn gap(&self) -> Option<Gap> {
        let Keeping::Failed(why) = &self.state else { return None };
        let reason = format!("its audio was not kept: {why}; ingest the recording again with --replace");
        Some(Gap { turns: Vec::new(), tasks: Vec::new(), reason, language: None })
    }
}

impl Store {
    /// Raw input must not wait for a retry that may never come, so the call goes on without its sound.
    pub(crate) async fn give_up_recording(&self, work: &Work, reason: &str) -> Result<()> {
        let mut tx = match self.finish(work).await {
            Err(StoreError::Stale) => return Ok(()),
            finishing => finishing?,
        };
        tx.lose_recording(work.revision, reason).await?;
        tx.then(Stage::Shred, 0..1).await?;
        tx.commit().await
    }
}

impl Tx {
    /// Asks for the revision's sound to be kept, once it is known where its secrets are.
    pub async fn want_recording(&mut self, revision: Revision, staging: StagingId) -> Result<()> {
        let insert =
            sqlx::query("INSERT INTO recordings (tenant, conversation, revision, staging) VALUES ($1, $2, $3, $4)");
        scoped!(insert, self, revision revision).bind(staging.to_string()).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn recording(&mut self, revision: Revision) -> Result<Option<Recording>> {
        let select = format!("SELECT staging, bytes, milliseconds, failure FROM recordings WHERE {OF_REVISION}");
        let row: Option<Row> = scoped!(sqlx::query_as(AssertSqlSafe(select)), self, revision revision)
            .fetch_optional(&mut *self.sql)
            .await?;
        let Some((staging, bytes, milliseconds, failure)) = row else { return Ok(None) };
        let kept = bytes.zip(milliseconds).map(|(bytes, milliseconds)| {
            Keeping::Kept(Extent { bytes: bytes as u64, milliseconds: milliseconds as u64 })
        });
        let state = kept.or(failure.map(Keeping::Failed)).unwrap_or(Keeping::Wanted);
        Ok(Some(Recording { staging: staging.parse()?, state }))
    }

    pub async fn mark_recording_kept(&mut self, revision: Revision, extent: Extent) -> Result<()> {
        let update = format!("UPDATE recordings SET bytes = $4, milliseconds = $5 WHERE {OF_REVISION}");
        scoped!(sqlx::query(AssertSqlSafe(update)), self, revision revision)
            .bind(extent.bytes as i64)
            .bind(extent.milliseconds as i64)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Gives a revision the sound that the one before it has, or the reason why it has none.
    pub(crate) async fn carry_recording(&mut self, revision: Revision) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO recordings (tenant, conversation, revision, staging, bytes, milliseconds, failure)
             SELECT tenant, conversation, revision + 1, staging, bytes, milliseconds, failure FROM recordings
             WHERE tenant = $1 AND conversation = $2 AND revision + 1 = $3",
        );
        scoped!(insert, self, revision revision).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// The call goes on without its sound. Any that was carried to this revision goes with the earlier ones.
    pub async fn lose_recording(&mut self, revision: Revision, reason: &str) -> Result<()> {
        let update =
            format!("UPDATE recordings SET bytes = NULL, milliseconds = NULL, failure = $4 WHERE {OF_REVISION}");
        let update = scoped!(sqlx::query(AssertSqlSafe(update)), self, revision revision);
        update.bind(reason).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// What names the sound that only the revisions before this one have.
    pub async fn recordings_before(&mut self, kept: Revision) -> Result<Vec<StagingId>> {
        let select = sqlx::query_scalar(
            "SELECT staging FROM recordings WHERE tenant = $1 AND conversation = $2 AND revision < $3
             EXCEPT SELECT staging FROM recordings
             WHERE tenant = $1 AND conversation = $2 AND revision >= $3 AND bytes IS NOT NULL",
        );
        let ids: Vec<String> = scoped!(select, self, revision kept).fetch_all(&mut *self.sql).await?;
        ids.iter().map(|id| Ok(id.parse()?)).collect()
    }

    pub(crate) async fn has_lost_recording(&mut self, conversation: ConversationKey) -> Result<bool> {
        let select = sqlx::query(
            "SELECT revision FROM recordings JOIN conversations USING (tenant, conversation)
             WHERE tenant = $1 AND conversation = $2 AND revision = latest AND recordings.failure IS NOT NULL",
        );
        Ok(scoped!(select, self, conversation conversation).fetch_optional(&mut *self.sql).await?.is_some())
    }
}
