//! Which files have been imported, and which of a call's files was read.

use callmem_domain::{ConversationKey, Fingerprint, Rendition};

use crate::{Input, Result, StoreError, Tx, scoped};

/// One version of a file, as it was described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub file: Fingerprint,
    pub version: Fingerprint,
}

/// A call's place among those of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub item: usize,
    pub items: usize,
}

/// Where the words and the details of a call that is kept in several files came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance {
    pub rendition: Rendition,
    /// When its contact record was last updated, if it had one.
    pub described_at: Option<i64>,
}

impl Position {
    pub const ONLY: Self = Self { item: 0, items: 1 };
}

impl Tx {
    /// `left` is what the conversation's latest revision was made from.
    pub async fn add_imported(
        &mut self,
        conversation: ConversationKey,
        stamp: Stamp,
        Position { item, items }: Position,
        left: &Input,
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM imported WHERE tenant = $1 AND file = $2 AND item = $3");
        scoped!(delete, self, by stamp.file).bind(item as i64).execute(&mut *self.sql).await?;
        let insert = sqlx::query(
            "INSERT INTO imported (tenant, conversation, file, item, items, stamp, content, details)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        );
        scoped!(insert, self, conversation conversation)
            .bind(stamp.file.to_string())
            .bind(item as i64)
            .bind(items as i64)
            .bind(stamp.version.to_string())
            .bind(left.content.to_string())
            .bind(left.details.to_string())
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// The file's conversations in order, if every one of them is still as the file left it.
    pub async fn imported(&mut self, stamp: Stamp) -> Result<Option<Vec<ConversationKey>>> {
        let select = sqlx::query_as(
            "SELECT conversation, items FROM imported it WHERE tenant = $1 AND file = $2 AND stamp = $3 AND EXISTS (
                 SELECT 1 FROM conversations JOIN revisions USING (tenant, conversation)
                 WHERE tenant = $1 AND conversation = it.conversation AND revision = latest
                 AND content = it.content AND details = it.details)
             ORDER BY item",
        );
        let select = scoped!(select, self, by stamp.file).bind(stamp.version.to_string());
        let rows: Vec<(String, i64)> = select.fetch_all(&mut *self.sql).await?;
        let is_whole = rows.first().is_some_and(|&(_, items)| items as usize == rows.len());
        is_whole.then(|| rows.iter().map(|(conversation, _)| Ok(conversation.parse()?)).collect()).transpose()
    }

    pub async fn provenance(&mut self, conversation: ConversationKey) -> Result<Option<Provenance>> {
        let select = sqlx::query_as(
            "SELECT rendition, described_at FROM conversations
             WHERE tenant = $1 AND conversation = $2 AND rendition IS NOT NULL",
        );
        let row: Option<(String, Option<i64>)> =
            scoped!(select, self, conversation conversation).fetch_optional(&mut *self.sql).await?;
        let Some((rendition, described_at)) = row else { return Ok(None) };
        Ok(Some(Provenance {
            rendition: rendition.parse().map_err(|_| StoreError::Malformed("rendition"))?,
            described_at,
        }))
    }

    pub async fn set_provenance(&mut self, conversation: ConversationKey, to: Option<Provenance>) -> Result<()> {
        let update = sqlx::query(
            "UPDATE conversations SET rendition = $3, described_at = $4 WHERE tenant = $1 AND conversation = $2",
        );
        scoped!(update, self, conversation conversation)
            .bind(to.map(|it| it.rendition.to_string()))
            .bind(to.and_then(|it| it.described_at))
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }
}
