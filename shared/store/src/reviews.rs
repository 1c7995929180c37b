//! People's reviews of records.

use callmem_domain::{ConversationKey, MaskedTurn, Review, Revision};
use callmem_seal::DataKey;
use sqlx::AssertSqlSafe;

use crate::{Boxed, Result, Tx, batches::OF_REVISION, scoped, sealed};

impl Tx {
    pub fn review_of<'a>(&'a mut self, key: &'a DataKey, revision: Revision) -> Boxed<'a, Result<Option<Review>>> {
        Box::pin(async move {
            let select = sqlx::query_scalar(AssertSqlSafe(format!("SELECT sealed FROM reviews WHERE {OF_REVISION}")));
            let review: Option<Vec<u8>> =
                scoped!(select, self, revision revision).fetch_optional(&mut *self.sql).await?;
            review.map(|review| sealed::open(key, &place(revision), &review)).transpose()
        })
    }

    /// Up to `limit` of the shown revisions that have a review, in the order of their conversations' keys.
    pub async fn reviewed(&mut self, after: Option<ConversationKey>, limit: u32) -> Result<Vec<Revision>> {
        let select = sqlx::query_as(
            "SELECT conversation, revision FROM reviews JOIN conversations USING (tenant, conversation)
             WHERE tenant = $1 AND conversation > $2 AND revision = shown ORDER BY conversation LIMIT $3",
        );
        let select = select.bind(self.tenant.as_str()).bind(after.map(|key| key.to_string()).unwrap_or_default());
        let rows: Vec<(String, i64)> = select.bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        rows.iter().map(|(key, number)| Ok(Revision { conversation: key.parse()?, number: *number as u32 })).collect()
    }

    /// Stores the review in place of any before it, and makes the revision's records agree with it.
    pub async fn put_review(&mut self, key: &DataKey, revision: Revision, review: &Review) -> Result<()> {
        let upsert = sqlx::query(
            "INSERT INTO reviews (tenant, conversation, revision, sealed) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, conversation, revision) DO UPDATE SET sealed = $4",
        );
        let sealed = sealed::seal(key, &place(revision), review)?;
        scoped!(upsert, self, revision revision).bind(sealed).execute(&mut *self.sql).await?;
        self.overrule_records(key, revision, review).await
    }

    /// Gives a new revision, whose turns are `turns`, what still holds of the review of the one that it replaces.
    pub(crate) async fn carry_review(&mut self, key: &DataKey, revision: Revision, turns: &[MaskedTurn]) -> Result<()> {
        let shown = self.conversation(revision.conversation).await?.map(|row| row.shown);
        let Some(shown) = shown.filter(|&shown| shown < revision) else { return Ok(()) };
        let Some(review) = self.review_of(key, shown).await? else { return Ok(()) };
        let review = review.carried(&self.turns(key, shown).await?, turns);
        self.put_review(key, revision, &review).await
    }
}

fn place(revision: Revision) -> String {
    format!("reviews/{}", revision.number)
}
