//! Every call to an LLM: its figures in the clear, and what was asked and answered under its sources' keys.

use callmem_domain::{ConversationKey, Fingerprint, LlmCall, Revision};
use callmem_seal::{DataKey, random};
use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{
    Result, StoreError, Tx, scoped, sealed,
    spend::{to_nanos, to_usd},
};

const FIGURES: &str = "called_at, tier, task, model, outcome, input_tokens, output_tokens, latency_ms, nano_usd";

/// What was asked and answered, on its way into the log.
pub struct Exchange<'a, T> {
    /// The conversations whose text it holds. The first bears the cost.
    pub sources: &'a [ConversationKey],
    /// Their joint key.
    pub key: &'a DataKey,
    /// Lets the same request find it again.
    pub request: Option<Fingerprint>,
    pub text: &'a T,
}

/// A call that was found in the log.
pub struct Logged {
    pub call: LlmCall,
    pub sources: Vec<ConversationKey>,
    id: String,
    sealed: Vec<u8>,
}

impl Logged {
    /// With the joint key of its sources.
    pub fn open<T: DeserializeOwned>(&self, key: &DataKey) -> Result<T> {
        sealed::open(key, &place(&self.id), &self.sealed)
    }
}

impl Tx {
    pub async fn log_call<T: Serialize>(&mut self, call: &LlmCall, exchange: Option<Exchange<'_, T>>) -> Result<()> {
        let id = Fingerprint(random()).to_string();
        let (exchange, sources) = (exchange.as_ref(), exchange.as_ref().map_or(&[][..], |it| it.sources));
        let insert = format!(
            "INSERT INTO llm_calls (tenant, conversation, revision, id, request, sealed, {FIGURES})
             VALUES ($1, $2, (SELECT latest FROM conversations WHERE tenant = $1 AND conversation = $2), {})",
            crate::placeholders(3, 12)
        );
        sqlx::query(AssertSqlSafe(insert))
            .bind(self.tenant.as_str())
            .bind(sources.first().map(ToString::to_string))
            .bind(id.as_str())
            .bind(exchange.and_then(|it| it.request).map(|request| request.to_string()))
            .bind(exchange.map(|it| sealed::seal(it.key, &place(&id), it.text)).transpose()?)
            .bind(call.at.as_microsecond())
            .bind(call.tier.to_string())
            .bind(call.task.as_str())
            .bind(call.model.as_str())
            .bind(call.outcome.as_str())
            .bind(call.input_tokens as i64)
            .bind(call.output_tokens as i64)
            .bind(call.latency_ms as i64)
            .bind(to_nanos(call.usd))
            .execute(&mut *self.sql)
            .await?;
        for source in sources {
            let insert = sqlx::query(
                "INSERT INTO llm_call_sources (tenant, conversation, id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            );
            scoped!(insert, self, conversation source).bind(id.as_str()).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// The calls that a conversation has borne the cost of since a revision was opened, oldest first.
    pub async fn llm_calls(&mut self, since: Revision) -> Result<Vec<LlmCall>> {
        let select = format!(
            "SELECT {FIGURES} FROM llm_calls WHERE tenant = $1 AND conversation = $2 AND revision >= $3 ORDER BY called_at"
        );
        let rows = scoped!(sqlx::query(AssertSqlSafe(select)), self, revision since).fetch_all(&mut *self.sql).await?;
        rows.iter().map(call_from).collect()
    }

    /// The last call in which this very request got a reply.
    pub async fn last_reply_to(&mut self, request: Fingerprint) -> Result<Option<Logged>> {
        let select = format!(
            "SELECT id, sealed, {FIGURES} FROM llm_calls WHERE tenant = $1 AND request = $2 ORDER BY called_at DESC LIMIT 1"
        );
        let query = sqlx::query(AssertSqlSafe(select)).bind(self.tenant.as_str()).bind(request.to_string());
        match query.fetch_optional(&mut *self.sql).await? {
            Some(row) => self.logged(&row).await.map(Some),
            None => Ok(None),
        }
    }

    /// The calls whose text is kept, of those that a conversation has borne the cost of. Oldest first.
    pub async fn exchanges(&mut self, conversation: ConversationKey) -> Result<Vec<Logged>> {
        let select = format!(
            "SELECT id, sealed, {FIGURES} FROM llm_calls WHERE tenant = $1 AND conversation = $2 AND sealed IS NOT NULL
             ORDER BY called_at"
        );
        let query = scoped!(sqlx::query(AssertSqlSafe(select)), self, conversation conversation);
        let mut exchanges = Vec::new();
        for row in query.fetch_all(&mut *self.sql).await? {
            exchanges.push(self.logged(&row).await?);
        }
        Ok(exchanges)
    }

    async fn logged(&mut self, row: &AnyRow) -> Result<Logged> {
        let id: String = row.try_get("id")?;
        let select = sqlx::query_scalar("SELECT conversation FROM llm_call_sources WHERE tenant = $1 AND id = $2");
        let sources: Vec<String> = scoped!(select, self, by id).fetch_all(&mut *self.sql).await?;
        let sources = sources.iter().map(|source| source.parse()).collect::<Result<_, _>>()?;
        Ok(Logged { call: call_from(row)?, sources, id, sealed: row.try_get("sealed")? })
    }
}

fn call_from(row: &AnyRow) -> Result<LlmCall> {
    let number = |column| row.try_get::<i64, _>(column);
    Ok(LlmCall {
        at: Timestamp::from_microsecond(number("called_at")?).map_err(|_| StoreError::Malformed("time"))?,
        tier: row.try_get::<&str, _>("tier")?.parse().map_err(|_| StoreError::Malformed("tier"))?,
        task: row.try_get("task")?,
        model: row.try_get("model")?,
        outcome: row.try_get("outcome")?,
        input_tokens: number("input_tokens")? as u64,
        output_tokens: number("output_tokens")? as u64,
        latency_ms: number("latency_ms")? as u64,
        usd: to_usd(number("nano_usd")?),
    })
}

fn place(id: &str) -> String {
    format!("llm_calls/{id}")
}
