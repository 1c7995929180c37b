//! The tenant's documents.
//!
//! A revision is reserved, then indexed, then shown. Showing swaps all of a document's text in one transaction.

use std::{collections::BTreeMap, ops::Range};

use callmem_domain::{ConversationKey, Fingerprint, MaskedText, Revision};
use callmem_seal::DataKey;
use callmem_sql::now;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use crate::{Keyring, Result, StoreError, Tx, scoped, sealed};

const SELECT: &str = "SELECT document, shown, content, origin, added_at, about
                      FROM documents JOIN document_texts USING (tenant, document) WHERE tenant = $1";

type Row = (String, i64, String, Option<String>, i64, Vec<u8>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct About {
    pub name: String,
    pub title: Option<String>,
    /// What it was before it became Markdown.
    pub format: String,
    pub sections: usize,
}

/// A document as readers see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub revision: Revision,
    pub about: About,
    pub content: Fingerprint,
    /// Stands for the file that it was named after, if it was.
    pub origin: Option<Fingerprint>,
    /// In microseconds since 1970.
    pub added_at: i64,
}

/// A stretch of a document that is indexed as one. Neighbours may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// The headings that it stands under, outermost first.
    pub headings: Vec<String>,
    /// Where `text` is in the document's Markdown, in code points.
    pub chars: Range<usize>,
    pub text: MaskedText,
}

/// All that one revision stores.
#[derive(Clone, Debug)]
pub struct Edition {
    pub about: About,
    pub content: Fingerprint,
    pub origin: Option<Fingerprint>,
    pub markdown: MaskedText,
    pub sections: Vec<Section>,
}

/// Sections by revision and number, each with its document's name.
pub type Cited = BTreeMap<(Revision, usize), (String, Section)>;

impl Tx {
    pub async fn has_documents(&mut self) -> Result<bool> {
        let query = sqlx::query("SELECT document FROM document_texts WHERE tenant = $1 LIMIT 1");
        Ok(query.bind(self.tenant.as_str()).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// Goes up whenever a document is replaced or removed. A search during which it does may have seen both versions,
    /// or neither, since the index and the store are read at different moments.
    pub async fn document_changes(&mut self) -> Result<i64> {
        let query = sqlx::query_scalar(
            "SELECT CAST(COALESCE(SUM(shown - 1), 0) AS BIGINT) FROM documents WHERE tenant = $1 AND shown > 1",
        );
        Ok(query.bind(self.tenant.as_str()).fetch_one(&mut *self.sql).await?)
    }

    /// Those of the `wanted` sections that belong to a shown revision.
    pub async fn cite_sections(&mut self, keys: &Keyring, wanted: &[(Revision, usize)]) -> Result<Cited> {
        let mut by_document = BTreeMap::<_, Vec<_>>::new();
        for &(revision, number) in wanted {
            by_document.entry(revision.conversation).or_default().push((revision, number));
        }
        let mut cited = Cited::new();
        for (id, wanted) in by_document {
            let Some((Document { revision: shown, about, .. }, key)) = self.document(keys, id).await? else { continue };
            for (_, number) in wanted.into_iter().filter(|(revision, _)| *revision == shown) {
                cited.insert((shown, number), (about.name.clone(), self.section(&key, shown, number).await?));
            }
        }
        Ok(cited)
    }

    /// A document with its key.
    pub async fn document(&mut self, keys: &Keyring, id: ConversationKey) -> Result<Option<(Document, DataKey)>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{SELECT} AND document = $2")));
        let rows = scoped!(query, self, conversation id).fetch_all(&mut *self.sql).await?;
        Ok(self.open_documents(keys, rows).await?.pop())
    }

    pub async fn document_from(&mut self, keys: &Keyring, origin: Fingerprint) -> Result<Option<Document>> {
        let query = sqlx::query_as(AssertSqlSafe(format!("{SELECT} AND origin = $2 ORDER BY document LIMIT 1")));
        let rows = query.bind(self.tenant.as_str()).bind(origin.to_string()).fetch_all(&mut *self.sql).await?;
        Ok(self.open_documents(keys, rows).await?.pop().map(|(document, _)| document))
    }

    /// In the order of their ids.
    pub async fn documents(
        &mut self,
        keys: &Keyring,
        after: Option<ConversationKey>,
        limit: u32,
    ) -> Result<Vec<Document>> {
        let rows = sqlx::query_as(AssertSqlSafe(format!("{SELECT} AND document > $2 ORDER BY document LIMIT $3")))
            .bind(self.tenant.as_str())
            .bind(after.map(|id| id.to_string()).unwrap_or_default())
            .bind(i64::from(limit))
            .fetch_all(&mut *self.sql)
            .await?;
        Ok(self.open_documents(keys, rows).await?.into_iter().map(|(document, _)| document).collect())
    }

    pub async fn markdown(&mut self, key: &DataKey, shown: Revision) -> Result<MaskedText> {
        let query = sqlx::query_scalar("SELECT markdown FROM document_texts WHERE tenant = $1 AND document = $2");
        let text: Option<Vec<u8>> =
            scoped!(query, self, conversation shown.conversation).fetch_optional(&mut *self.sql).await?;
        sealed::open(key, &place(shown, "markdown"), &text.ok_or(StoreError::Missing("a document"))?)
    }

    /// A revision that nobody else has, or will have.
    pub async fn reserve_document(&mut self, id: ConversationKey) -> Result<Revision> {
        let query = sqlx::query_scalar(
            "INSERT INTO documents (tenant, document, latest, shown) VALUES ($1, $2, 1, 0)
             ON CONFLICT (tenant, document) DO UPDATE SET latest = documents.latest + 1 RETURNING latest",
        );
        let number: i64 = scoped!(query, self, conversation id).fetch_one(&mut *self.sql).await?;
        Ok(Revision { conversation: id, number: number as u32 })
    }

    /// The revision that readers are on. It has no text if the document was removed, or never became whole.
    pub async fn shown_document(&mut self, id: ConversationKey) -> Result<Option<Revision>> {
        let query = sqlx::query_scalar("SELECT shown FROM documents WHERE tenant = $1 AND document = $2");
        let shown: Option<i64> = scoped!(query, self, conversation id).fetch_optional(&mut *self.sql).await?;
        Ok(shown.map(|number| Revision { conversation: id, number: number as u32 }))
    }

    /// Switches readers to `revision`, which has no text until it is given some. They never go back to an earlier one.
    pub async fn show_document(&mut self, revision: Revision) -> Result<()> {
        let query = sqlx::query("UPDATE documents SET shown = $3 WHERE tenant = $1 AND document = $2 AND shown < $3");
        if scoped!(query, self, revision revision).execute(&mut *self.sql).await?.rows_affected() == 0 {
            return Err(StoreError::Stale);
        }
        for table in ["document_texts", "document_sections"] {
            let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE tenant = $1 AND document = $2")));
            scoped!(delete, self, conversation revision.conversation).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Gives its text to the revision that this transaction has shown.
    pub async fn put_document(&mut self, key: &DataKey, revision: Revision, edition: &Edition) -> Result<Document> {
        let Edition { about, content, origin, markdown, sections } = edition;
        let added_at = now();
        let query = sqlx::query(
            "INSERT INTO document_texts (tenant, document, content, origin, added_at, about, markdown)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        );
        scoped!(query, self, conversation revision.conversation)
            .bind(content.to_string())
            .bind(origin.map(|origin| origin.to_string()))
            .bind(added_at)
            .bind(sealed::seal(key, &place(revision, "about"), about)?)
            .bind(sealed::seal(key, &place(revision, "markdown"), markdown)?)
            .execute(&mut *self.sql)
            .await?;
        for (number, section) in sections.iter().enumerate() {
            let query =
                sqlx::query("INSERT INTO document_sections (tenant, document, number, sealed) VALUES ($1, $2, $3, $4)");
            scoped!(query, self, conversation revision.conversation)
                .bind(number as i64)
                .bind(sealed::seal(key, &place(revision, number), section)?)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(Document { revision, about: about.clone(), content: *content, origin: *origin, added_at })
    }

    pub async fn section(&mut self, key: &DataKey, shown: Revision, number: usize) -> Result<Section> {
        let query = sqlx::query_scalar(
            "SELECT sealed FROM document_sections WHERE tenant = $1 AND document = $2 AND number = $3",
        );
        let query = scoped!(query, self, conversation shown.conversation).bind(number as i64);
        let section: Option<Vec<u8>> = query.fetch_optional(&mut *self.sql).await?;
        sealed::open(key, &place(shown, number), &section.ok_or(StoreError::Missing("a section"))?)
    }

    /// Leaves out those that have lost their key.
    async fn open_documents(&mut self, keys: &Keyring, rows: Vec<Row>) -> Result<Vec<(Document, DataKey)>> {
        let ids = rows.iter().map(|(id, ..)| id.parse()).collect::<Result<Vec<ConversationKey>, _>>()?;
        let mut keys = keys.of_conversations(&self.tenant, &ids).await?;
        let mut documents = Vec::new();
        for (id, (_, shown, content, origin, added_at, about)) in ids.into_iter().zip(rows) {
            let Some(key) = keys.remove(&id) else { continue };
            let revision = Revision { conversation: id, number: shown as u32 };
            let about = sealed::open(&key, &place(revision, "about"), &about)?;
            let origin = origin.map(|origin| origin.parse()).transpose()?;
            documents.push((Document { revision, about, content: content.parse()?, origin, added_at }, key));
        }
        Ok(documents)
    }
}

fn place(revision: Revision, part: impl std::fmt::Display) -> String {
    format!("documents/{}/{part}", revision.number)
}
