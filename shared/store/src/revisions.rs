mod shown;

use callmem_domain::{ConversationKey, CustomerKey, Fingerprint, Header, Revision, Stage, StagingId, Status};
use callmem_seal::DataKey;
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use crate::{Boxed, Result, StoreError, Tx, batches::OF_REVISION, memory, scoped, sealed, summaries};

/// What a revision was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub customer: CustomerKey,
    /// Of the turns or the recording.
    pub content: Fingerprint,
    /// Of everything else that came with them.
    pub details: Fingerprint,
    /// Of the settings and models that it was to be read with.
    pub recipe: Fingerprint,
    pub staging: StagingId,
}

impl Tx {
    /// Opens a conversation's first or next revision, with `first` as its only work. Work on earlier ones is dropped.
    #[tracing::instrument(name = "accept", skip_all, fields(%conversation))]
    pub async fn open_revision(
        &mut self,
        key: &DataKey,
        conversation: ConversationKey,
        header: &Header,
        input: Input,
        first: Stage,
    ) -> Result<Revision> {
        self.claim_upload(input.staging).await?;
        // So that what is still on its way for an erased call cannot be taken for a new one's with the same id.
        let first_number = self.last_erased_revision(conversation).await? + 1;
        let happened_at = header.started_at.map_or_else(now, |time| time.instant().as_microsecond());
        let query = sqlx::query_scalar(
            "INSERT INTO conversations
                 (tenant, conversation, latest, shown, status, customer, happened_at, accepted_at, note)
             VALUES ($1, $2, $8, $8, $3, $4, $5, $6, $7) ON CONFLICT (tenant, conversation)
             DO UPDATE SET latest = conversations.latest + 1, status = $3, failure = NULL RETURNING latest",
        );
        let number: i64 = scoped!(query, self, conversation conversation)
            .bind(Status::Queued.to_string())
            .bind(input.customer.to_string())
            .bind(happened_at)
            .bind(now())
            .bind(i64::from(header.note))
            .bind(first_number)
            .fetch_one(&mut *self.sql)
            .await?;
        let revision = Revision { conversation, number: number as u32 };
        let query = sqlx::query(
            "INSERT INTO revisions
                 (tenant, conversation, revision, customer, happened_at, content, details, recipe, staging, sealed)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        );
        scoped!(query, self, revision revision)
            .bind(input.customer.to_string())
            .bind(happened_at)
            .bind(input.content.to_string())
            .bind(input.details.to_string())
            .bind(input.recipe.to_string())
            .bind(input.staging.to_string())
            .bind(sealed::seal(key, &place(revision), header)?)
            .execute(&mut *self.sql)
            .await?;
        if number > first_number {
            self.abandon(Revision { number: revision.number - 1, ..revision }).await?;
        }
        self.open_parts(revision, first, 0..1).await?;
        Ok(revision)
    }

    /// Opens the revision after `shown` for the same call, which keeps its time, its identifiers and its sound.
    pub async fn open_rereading(&mut self, key: &DataKey, shown: Revision, input: Input) -> Result<()> {
        let (header, happened_at) = (self.header(key, shown).await?, self.happened_at(shown).await?);
        let revision = self.open_revision(key, shown.conversation, &header, input, Stage::Extract).await?;
        let update = format!("UPDATE revisions SET happened_at = $4 WHERE {OF_REVISION}");
        let update = scoped!(sqlx::query(AssertSqlSafe(update)), self, revision revision);
        update.bind(happened_at).execute(&mut *self.sql).await?;
        self.carry_identifiers(revision).await?;
        self.carry_recording(revision).await
    }

    /// When the call started or, if it is undated, when it was accepted.
    pub async fn happened_at(&mut self, revision: Revision) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT happened_at FROM revisions WHERE tenant = $1 AND conversation = $2 AND revision = $3",
        );
        scoped!(query, self, revision revision)
            .fetch_optional(&mut *self.sql)
            .await?
            .ok_or(StoreError::Missing("a revision"))
    }

    pub async fn input(&mut self, revision: Revision) -> Result<Input> {
        let query = sqlx::query_as(
            "SELECT customer, content, details, recipe, staging FROM revisions
             WHERE tenant = $1 AND conversation = $2 AND revision = $3",
        );
        let row: Option<(String, String, String, String, String)> =
            scoped!(query, self, revision revision).fetch_optional(&mut *self.sql).await?;
        let (customer, content, details, recipe, staging) = row.ok_or(StoreError::Missing("a revision"))?;
        Ok(Input {
            customer: customer.parse()?,
            content: content.parse()?,
            details: details.parse()?,
            recipe: recipe.parse()?,
            staging: staging.parse()?,
        })
    }

    pub fn header<'a>(&'a mut self, key: &'a DataKey, revision: Revision) -> Boxed<'a, Result<Header>> {
        Box::pin(async move {
            let query = sqlx::query_scalar(
                "SELECT sealed FROM revisions WHERE tenant = $1 AND conversation = $2 AND revision = $3",
            );
            let header: Option<Vec<u8>> =
                scoped!(query, self, revision revision).fetch_optional(&mut *self.sql).await?;
            sealed::open(key, &place(revision), &header.ok_or(StoreError::Missing("a revision"))?)
        })
    }

    pub(crate) async fn replace_header(&mut self, key: &DataKey, revision: Revision, header: &Header) -> Result<()> {
        let query =
            sqlx::query("UPDATE revisions SET sealed = $4 WHERE tenant = $1 AND conversation = $2 AND revision = $3");
        let sealed = sealed::seal(key, &place(revision), header)?;
        scoped!(query, self, revision revision).bind(sealed).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Each with its customer, oldest first.
    pub async fn revisions_before(&mut self, kept: Revision) -> Result<Vec<(Revision, CustomerKey)>> {
        let select = sqlx::query_as(
            "SELECT revision, customer FROM revisions WHERE tenant = $1 AND conversation = $2 AND revision < $3
             ORDER BY revision",
        );
        let rows: Vec<(i64, String)> = scoped!(select, self, revision kept).fetch_all(&mut *self.sql).await?;
        rows.iter()
            .map(|(number, customer)| Ok((Revision { number: *number as u32, ..kept }, customer.parse()?)))
            .collect()
    }

    /// Asks for the removal of these customers' replaced revisions. Gives the conversations that have any.
    pub async fn retire_replaced(&mut self, family: &[CustomerKey]) -> Result<Vec<ConversationKey>> {
        let select = format!(
            "SELECT DISTINCT conversation, shown FROM revisions it JOIN conversations USING (tenant, conversation)
             WHERE tenant = $1 AND it.customer IN ({}) AND revision < shown",
            crate::literals(family)
        );
        let select = sqlx::query_as(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        let (rows, mut asked): (Vec<(String, i64)>, _) = (select.fetch_all(&mut *self.sql).await?, Vec::new());
        for (conversation, shown) in rows {
            let shown = Revision { conversation: conversation.parse()?, number: shown as u32 };
            self.open_parts(shown, Stage::Retire, 0..1).await?;
            asked.push(shown.conversation);
        }
        Ok(asked)
    }

    pub async fn remove_revisions_before(&mut self, kept: Revision) -> Result<()> {
        let batches = ["turn_pages", "proposals", "record_pages", "reviews", "errands", "recordings", "comparisons"];
        for table in [&batches, memory::OF_REVISIONS, summaries::OF_REVISIONS, &["identifiers", "revisions"]].concat() {
            let delete = format!("DELETE FROM {table} WHERE tenant = $1 AND conversation = $2 AND revision < $3");
            scoped!(sqlx::query(AssertSqlSafe(delete)), self, revision kept).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

fn place(revision: Revision) -> String {
    format!("revisions/{}", revision.number)
}
