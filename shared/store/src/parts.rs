use std::ops::{Deref, DerefMut, Range};

use callmem_domain::{ConversationKey, Revision, Stage, Status, Work};
use callmem_sql::now;

use crate::{Boxed, Result, Store, StoreError, Tx, scoped};

/// Ends a statement with the test for one part, and binds it as `$1` to `$5`.
macro_rules! of_part {
    ($statement:literal, $work:expr) => {{
        let query = sqlx::query(concat!(
            $statement,
            " WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND stage = $4 AND part = $5"
        ));
        $crate::scoped!(query, $work, revision $work.revision).bind($work.stage.to_string()).bind(i64::from($work.part))
    }};
}
pub(crate) use of_part;

/// The transaction that finishes a part: its output, the work that follows and its own end commit together.
pub struct Finishing {
    tx: Tx,
    revision: Revision,
    /// Background work leads only to more of its kind, and a conversation's status does not depend on it.
    can_change_status: bool,
}

impl Store {
    /// Whether the work is still to do. A repeated or outdated event is not.
    pub async fn is_wanted(&self, work: &Work) -> Result<bool> {
        Ok(of_part!("SELECT part FROM parts", work).fetch_optional(self.database.reader()).await?.is_some())
    }

    /// Whether any tenant has work waiting that background work should give way to.
    pub async fn is_busy(&self) -> Result<bool> {
        let query = sqlx::query("SELECT part FROM parts WHERE background = 0 AND failure IS NULL LIMIT 1");
        Ok(query.fetch_optional(self.database.reader()).await?.is_some())
    }

    /// A transaction during which the work stays wanted. Write to the index or blobs only while you hold one, or the
    /// write could land after an erasure has read them back.
    pub async fn claim(&self, work: &Work) -> Result<Tx> {
        let mut tx = self.write(&work.tenant, work.revision.conversation).await?;
        of_part!("SELECT part FROM parts", work).fetch_optional(&mut *tx.sql).await?.ok_or(StoreError::Stale)?;
        Ok(tx)
    }

    /// Of all who try to finish a part, one succeeds and the rest get [`StoreError::Stale`].
    pub async fn finish(&self, work: &Work) -> Result<Finishing> {
        let mut tx = self.write(&work.tenant, work.revision.conversation).await?;
        match of_part!("DELETE FROM parts", work).execute(&mut *tx.sql).await?.rows_affected() {
            0 => Err(StoreError::Stale),
            _ => Ok(Finishing { tx, revision: work.revision, can_change_status: !work.stage.is_background() }),
        }
    }

    /// Gives up on a part until [`Tx::retry`], and fails its conversation. `reason` is free of personal data.
    pub async fn fail(&self, work: &Work, reason: &str) -> Result<()> {
        if work.stage == Stage::Keep {
            return self.give_up_recording(work, reason).await;
        }
        let mut tx = self.write(&work.tenant, work.revision.conversation).await?;
        if of_part!("UPDATE parts SET failure = $6", work).bind(reason).execute(&mut *tx.sql).await?.rows_affected() > 0
        {
            tx.review(work.revision.conversation).await?;
        }
        tx.commit().await
    }
}

impl Finishing {
    /// Asks for these parts of a stage to be done next.
    pub async fn then(&mut self, stage: Stage, parts: Range<u32>) -> Result<()> {
        self.tx.open_parts(self.revision, stage, parts).await
    }

    /// Whether no part of `stage` is left, so that this transaction is the one to announce the whole.
    pub async fn is_last_of(&mut self, stage: Stage) -> Result<bool> {
        let query = sqlx::query(
            "SELECT part FROM parts WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND stage = $4 LIMIT 1",
        );
        let query = scoped!(query, self.tx, revision self.revision).bind(stage.to_string());
        Ok(query.fetch_optional(&mut *self.tx.sql).await?.is_none())
    }

    pub async fn commit(mut self) -> Result<()> {
        if self.can_change_status {
            self.tx.review(self.revision.conversation).await?;
        }
        self.tx.commit().await
    }
}

impl Deref for Finishing {
    type Target = Tx;

    fn deref(&self) -> &Tx {
        &self.tx
    }
}

impl DerefMut for Finishing {
    fn deref_mut(&mut self) -> &mut Tx {
        &mut self.tx
    }
}

impl Tx {
    /// Opens a conversation's failed parts again and, if it is partial, the work behind its gaps.
    pub async fn retry(&mut self, conversation: ConversationKey) -> Result<()> {
        if self.conversation(conversation).await?.is_some_and(|row| row.status == Status::Partial) {
            self.reopen_gaps(conversation).await?;
        }
        let query = sqlx::query(
            "UPDATE parts SET failure = NULL, announced_at = 0, opened_at = $3
             WHERE tenant = $1 AND conversation = $2 AND failure IS NOT NULL",
        );
        scoped!(query, self, conversation conversation).bind(now()).execute(&mut *self.sql).await?;
        self.review(conversation).await
    }

    /// Asks for a stage of one part to be done, or done again: a worker that is in the middle of it read older input,
    /// so its work is dropped.
    pub async fn ask_for(&mut self, revision: Revision, stage: Stage) -> Result<()> {
        let query = sqlx::query_scalar(
            "DELETE FROM parts WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND stage = $4 RETURNING part",
        );
        let query = scoped!(query, self, revision revision).bind(stage.to_string());
        let dropped: Vec<i64> = query.fetch_all(&mut *self.sql).await?;
        let part = dropped.into_iter().max().map_or(0, |part| part as u32 + 1);
        self.open_parts(revision, stage, part..part + 1).await
    }

    /// Whether any work is left on a conversation, background work included, that has not been given up. A trial is
    /// none of the conversation's.
    pub async fn has_work(&mut self, conversation: ConversationKey) -> Result<bool> {
        let query = sqlx::query(
            "SELECT part FROM parts WHERE tenant = $1 AND conversation = $2 AND failure IS NULL
             AND stage NOT IN ($3, $4) LIMIT 1",
        );
        let query = scoped!(query, self, conversation conversation).bind(Stage::Shadow.to_string());
        Ok(query.bind(Stage::Drift.to_string()).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// How many parts of each stage stand between a conversation and its being settled. A stage that a later
    /// version has opened is `None`.
    pub async fn parts_left(&mut self, conversation: ConversationKey) -> Result<Vec<(Option<Stage>, usize)>> {
        let query = sqlx::query_as(
            "SELECT stage, COUNT(*) FROM parts WHERE tenant = $1 AND conversation = $2 AND background = 0
             GROUP BY stage",
        );
        let rows: Vec<(String, i64)> =
            scoped!(query, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        Ok(rows.into_iter().map(|(stage, parts)| (stage.parse().ok(), parts as usize)).collect())
    }

    pub(crate) async fn open_parts(&mut self, revision: Revision, stage: Stage, parts: Range<u32>) -> Result<()> {
        for part in parts {
            let query = sqlx::query(
                "INSERT INTO parts (tenant, conversation, revision, stage, part, opened_at, background, announced_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, 0)
                 ON CONFLICT (tenant, conversation, revision, stage, part) DO UPDATE SET background = $7",
            );
            let query = scoped!(query, self, revision revision).bind(stage.to_string()).bind(i64::from(part));
            let is_aside = stage.is_background() || stage.is_tombstone();
            query.bind(now()).bind(i64::from(is_aside)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Drops a revision's work, but for destroying its raw input.
    pub(crate) async fn abandon(&mut self, revision: Revision) -> Result<()> {
        let query = sqlx::query("DELETE FROM parts WHERE tenant = $1 AND conversation = $2 AND revision = $3");
        scoped!(query, self, revision revision).execute(&mut *self.sql).await?;
        self.open_parts(revision, Stage::Shred, 0..1).await
    }

    /// Derives a conversation's status from its parts. A replacement with none left becomes the revision shown.
    pub fn review(&mut self, conversation: ConversationKey) -> Boxed<'_, Result<()>> {
        Box::pin(async move {
            let query = sqlx::query_as(
                "SELECT COUNT(*), MAX(failure) FROM parts WHERE tenant = $1 AND conversation = $2 AND background = 0",
            );
            let (open, failure): (i64, Option<String>) =
                scoped!(query, self, conversation conversation).fetch_one(&mut *self.sql).await?;
            let status = if failure.is_some() {
                Status::Failed
            } else if open > 0 {
                Status::Processing
            } else if let Some(replacement) = self.show_latest(conversation).await? {
                self.open_parts(replacement, Stage::Retire, 0..1).await?;
                self.notify_shown(replacement).await?;
                Status::Processing
            } else if let Some(status) = self.review_live(conversation).await? {
                status
            } else if self.has_gaps(conversation).await? || self.has_lost_recording(conversation).await? {
                Status::Partial
            } else {
                Status::Complete
            };
            if matches!(status, Status::Complete | Status::Partial | Status::Failed) {
                self.notify_settled(conversation, status).await?;
            }
            self.set_status(conversation, status, failure.as_deref()).await
        })
    }
}
