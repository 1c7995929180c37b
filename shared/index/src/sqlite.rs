use std::{collections::HashSet, path::PathBuf};

use async_trait::async_trait;
use callmem_domain::{Revision, Tenant};
use callmem_sql::{Database, Durability, Location, Schema, SqlError};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    Batch, Bm25, Candidate, Entry, EntryId, Found, Index, IndexError, Kind, Query, Selection, Statistics, Term, Vector,
};

const SCHEMA: Schema = Schema { name: "index", migrations: &[include_str!("../migrations/001_entries.sql")] };

type Result<T> = std::result::Result<T, IndexError>;

/// The embedded index: rows, so that a command starts at once and every process sees a removal.
#[derive(Clone, Debug)]
pub struct SqliteIndex {
    database: Database,
}

impl SqliteIndex {
    pub async fn open(file: PathBuf, durability: Durability) -> Result<Self> {
        Ok(Self { database: Database::open(&Location::Sqlite { file, durability }, SCHEMA).await? })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }
}

#[async_trait]
impl Index for SqliteIndex {
    async fn put(&self, tenant: &Tenant, batch: &Batch) -> Result<()> {
        batch.check()?;
        let of_batch = |sql| {
            sqlx::query(sql)
                .bind(tenant.as_str())
                .bind(batch.revision.conversation.to_string())
                .bind(i64::from(batch.revision.number))
                .bind(batch.kind as i64)
        };
        let bytes = |terms: &[Term]| Vec::from_iter(terms.iter().flat_map(|term| term.to_le_bytes()));
        let mut transaction = self.database.write("entries").await?;
        of_batch(
            "DELETE FROM entries WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND kind = $4
             AND number >= $5 AND number < $6",
        )
        .bind(batch.numbers.start as i64)
        .bind(batch.numbers.end.min(Batch::ALL.end) as i64)
        .execute(&mut *transaction)
        .await?;
        for entry in &batch.entries {
            of_batch("INSERT INTO entries VALUES ($1, $5, $2, $3, $4, $6, $7, $8, $9, $10, $11, $12)")
                .bind(batch.customer.map(|customer| customer.to_string()).unwrap_or_default())
                .bind(entry.number as i64)
                .bind(batch.at)
                .bind(entry.chars.start as i64)
                .bind(entry.chars.end as i64)
                .bind(entry.vector.as_bytes())
                .bind(bytes(&entry.terms))
                .bind(bytes(&entry.tags))
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    async fn remove(&self, tenant: &Tenant, selection: Selection) -> Result<()> {
        let delete = sqlx::query(selected("DELETE", selection)).bind(tenant.as_str());
        Ok(delete.execute(self.database.writer()).await.map(drop)?)
    }

    async fn count(&self, tenant: &Tenant, selection: Selection) -> Result<u64> {
        let count = sqlx::query_scalar::<_, i64>(selected("SELECT COUNT(*)", selection)).bind(tenant.as_str());
        Ok(count.fetch_one(self.database.reader()).await? as u64)
    }

    async fn search(&self, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found> {
        let customers = Vec::from_iter(query.customers.iter().map(|customer| format!("'{customer}'"))).join(",");
        let scope = if customers.is_empty() { customers } else { format!("AND customer IN ({customers})") };
        let select = format!(
            "SELECT customer, conversation, revision, kind, number, at, char_start, char_end, vector, terms, tags
             FROM entries WHERE tenant = $1 {scope}"
        );
        let rows = sqlx::query(AssertSqlSafe(select)).bind(tenant.as_str()).fetch_all(self.database.reader()).await?;
        let mut all = rows.iter().map(|row| candidate(row, query)).collect::<Result<Vec<_>>>()?;
        all.retain(|it| query.kinds.contains(&it.id.kind));
        all.sort_by_key(|it| (it.id, it.entry.chars.start));
        let with_term = |term| all.iter().filter(|it| it.entry.terms.contains(term)).count() as u64;
        let statistics = Statistics {
            entries: all.len() as u64,
            terms: all.iter().map(|it| it.entry.terms.len() as u64).sum(),
            entries_with_term: query.terms.iter().map(with_term).collect(),
        };
        let best = |score: &dyn Fn(&Candidate) -> Option<f32>| {
            let admitted = all.iter().filter(|it| it.is_admitted);
            let mut scored = Vec::from_iter(admitted.filter_map(|it| Some((score(it)?, it.id))));
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            scored.into_iter().take(limit).flat_map(|(_, id)| id.neighbours().chain([id]))
        };
        let bm25 = Bm25::new(&query.terms, &statistics);
        let by_terms = best(&|it| Some(bm25.score(&it.entry.terms)).filter(|&score| score > 0.0));
        let wanted: HashSet<EntryId> = best(&|it| Some(it.similarity)).chain(by_terms).collect();
        all.retain(|it| wanted.contains(&it.id));
        Ok(Found { candidates: all, statistics })
    }
}

fn selected(verb: &str, selection: Selection) -> AssertSqlSafe<String> {
    let condition = match selection {
        Selection::Before(kept) => format!("conversation = '{}' AND revision < {}", kept.conversation, kept.number),
        Selection::Conversation(conversation) => format!("conversation = '{conversation}'"),
        Selection::Customer(customer) => format!("customer = '{customer}'"),
        Selection::Tenant => "TRUE".into(),
    };
    AssertSqlSafe(format!("{verb} FROM entries WHERE tenant = $1 AND {condition}"))
}

fn candidate(row: &AnyRow, query: &Query) -> Result<Candidate> {
    let damaged = || IndexError::because("an entry is damaged");
    let number = |column| row.try_get::<i64, _>(column).map(|number| number as usize);
    let terms = |column| {
        let bytes = row.try_get::<&[u8], _>(column);
        bytes.map(|bytes| Vec::from_iter(bytes.as_chunks().0.iter().map(|&term| Term::from_le_bytes(term))))
    };
    let conversation = row.try_get::<&str, _>("conversation")?.parse().map_err(|_| damaged())?;
    let revision = Revision { conversation, number: number("revision")? as u32 };
    let id =
        EntryId { kind: *Kind::ALL.get(number("kind")?).ok_or_else(damaged)?, revision, number: number("number")? };
    let entry = Entry {
        number: id.number,
        chars: number("char_start")?..number("char_end")?,
        vector: Vector::from_bytes(row.try_get("vector")?),
        terms: terms("terms")?,
        tags: terms("tags")?,
    };
    let at = row.try_get("at")?;
    let is_tagged = query.tags.iter().all(|group| group.iter().any(|tag| entry.tags.contains(tag)));
    Ok(Candidate {
        id,
        customer: row.try_get::<&str, _>("customer")?.parse().ok(),
        at,
        similarity: query.vector.cosine(&entry.vector),
        is_admitted: is_tagged && query.time.contains(&at),
        entry,
    })
}

impl From<SqlError> for IndexError {
    fn from(error: SqlError) -> Self {
        Self { is_outage: error.is_outage(), cause: error.into() }
    }
}

impl From<sqlx::Error> for IndexError {
    fn from(error: sqlx::Error) -> Self {
        SqlError::from(error).into()
    }
}
