//! Calls that are going on. Their turns gather here, and each revision reads all that there are so far.

use std::time::Duration;

use callmem_domain::{ConversationKey, Stage, StagingId, Status, Tenant};
use callmem_seal::DataKey;
use callmem_sql::{micros, now};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, Tx, scoped};

const BATCH: i64 = 256;
/// An erasure takes the conversation first, and the rest later.
const OPEN_CALLS: &str = "live_calls it JOIN conversations USING (tenant, conversation) WHERE closed = 0";

/// A call that takes turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveCall {
    pub conversation: ConversationKey,
    /// Names the key of its turns.
    pub staging: StagingId,
    pub turns: usize,
    /// Of its turns as JSON.
    pub bytes: usize,
    pub appended_at: i64,
}

impl Store {
    /// A batch of any tenant's live calls to which nothing was appended since `time`.
    pub async fn idle_calls(&self, time: i64) -> Result<Vec<(Tenant, ConversationKey)>> {
        self.open_calls("appended_at < $1", time).await
    }

    /// A batch of any tenant's live calls that have rested, and whose new turns wait for [`Tx::review`].
    pub async fn rested_calls(&self) -> Result<Vec<(Tenant, ConversationKey)>> {
        let waiting = "turns_read < turns AND rests_until <= $1 AND NOT EXISTS (
            SELECT 1 FROM parts WHERE tenant = it.tenant AND conversation = it.conversation AND background = 0)";
        self.open_calls(waiting, now()).await
    }

    async fn open_calls(&self, condition: &str, time: i64) -> Result<Vec<(Tenant, ConversationKey)>> {
        let select = format!("SELECT tenant, conversation FROM {OPEN_CALLS} AND {condition} LIMIT $2");
        let query = sqlx::query_as(AssertSqlSafe(select)).bind(time).bind(BATCH);
        let rows: Vec<(String, String)> = query.fetch_all(self.database.reader()).await?;
        rows.iter().map(|(tenant, conversation)| Ok((tenant.parse()?, conversation.parse()?))).collect()
    }
}

impl Tx {
    /// Lets a new conversation take turns, to be sealed under the key of `staging`, which is an upload until now.
    pub async fn begin_live(&mut self, conversation: ConversationKey, staging: StagingId) -> Result<()> {
        self.claim_upload(staging).await?;
        let query = sqlx::query(
            "INSERT INTO live_calls
                 (tenant, conversation, staging, closed, turns, bytes, turns_read, rests_until, appended_at)
             VALUES ($1, $2, $3, 0, 0, 0, 0, 0, $4)",
        );
        let query = scoped!(query, self, conversation conversation).bind(staging.to_string()).bind(now());
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Unless the conversation is closed, gone, or was never live.
    pub async fn live_call(&mut self, conversation: ConversationKey) -> Result<Option<LiveCall>> {
        let select = format!(
            "SELECT staging, turns, bytes, appended_at FROM {OPEN_CALLS} AND tenant = $1 AND conversation = $2"
        );
        let query = scoped!(sqlx::query_as(AssertSqlSafe(select)), self, conversation conversation);
        let row: Option<(String, i64, i64, i64)> = query.fetch_optional(&mut *self.sql).await?;
        let Some((staging, turns, bytes, appended_at)) = row else { return Ok(None) };
        let (staging, turns, bytes) = (staging.parse()?, turns as usize, bytes as usize);
        Ok(Some(LiveCall { conversation, staging, turns, bytes, appended_at }))
    }

    /// How many turns a live call has taken. Once it is closed and its last revision is shown, 0.
    pub async fn turns_appended(&mut self, conversation: ConversationKey) -> Result<usize> {
        let query = sqlx::query_scalar("SELECT turns FROM live_calls WHERE tenant = $1 AND conversation = $2");
        let turns: Option<i64> = scoped!(query, self, conversation conversation).fetch_optional(&mut *self.sql).await?;
        Ok(turns.unwrap_or(0) as usize)
    }

    /// Adds a JSON list of `count` turns to a call that this transaction found.
    pub async fn append_turns(&mut self, key: &DataKey, call: LiveCall, count: usize, list: &[u8]) -> Result<()> {
        let first = call.turns as i64;
        let query =
            sqlx::query("INSERT INTO live_turns (tenant, conversation, first_turn, sealed) VALUES ($1, $2, $3, $4)");
        let query = scoped!(query, self, conversation call.conversation).bind(first);
        query.bind(key.seal(&place(first), list)).execute(&mut *self.sql).await?;
        let query = sqlx::query(
            "UPDATE live_calls SET turns = turns + $3, bytes = bytes + $4, appended_at = $5
             WHERE tenant = $1 AND conversation = $2",
        );
        let query = scoped!(query, self, conversation call.conversation).bind(count as i64).bind(list.len() as i64);
        query.bind(now()).execute(&mut *self.sql).await?;
        self.review(call.conversation).await
    }

    /// The call's turns as one JSON list. The lists are joined as bytes, since parsing could move a time's last digit.
    pub async fn live_turns(&mut self, key: &DataKey, call: LiveCall) -> Result<Vec<u8>> {
        let query = sqlx::query_as(
            "SELECT first_turn, sealed FROM live_turns WHERE tenant = $1 AND conversation = $2 ORDER BY first_turn",
        );
        let rows: Vec<(i64, Vec<u8>)> =
            scoped!(query, self, conversation call.conversation).fetch_all(&mut *self.sql).await?;
        let lists = rows.iter().map(|(first, sealed)| key.open(&place(*first), sealed));
        let lists = lists.collect::<Result<Vec<_>, _>>()?;
        let members = Vec::from_iter(lists.iter().filter_map(|list| list.strip_prefix(b"[")?.strip_suffix(b"]")));
        Ok([&b"["[..], &members.join(&b','), b"]"].concat())
    }

    /// Notes that a revision has the turns that `call` had, and that the next is not to follow within `rest`.
    pub async fn mark_read(&mut self, call: LiveCall, rest: Duration) -> Result<()> {
        let query = sqlx::query(
            "UPDATE live_calls SET turns_read = $3, rests_until = $4 WHERE tenant = $1 AND conversation = $2",
        );
        let rests_until = if rest.is_zero() { 0 } else { now() + micros(rest) };
        let query = scoped!(query, self, conversation call.conversation).bind(call.turns as i64).bind(rests_until);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Takes no more turns, and drops those gathered. Their key is left as an expired upload, to be destroyed.
    pub async fn end_live(&mut self, call: LiveCall) -> Result<()> {
        for statement in [
            "UPDATE live_calls SET closed = 1 WHERE tenant = $1 AND conversation = $2",
            "DELETE FROM live_turns WHERE tenant = $1 AND conversation = $2",
        ] {
            scoped!(sqlx::query(statement), self, conversation call.conversation).execute(&mut *self.sql).await?;
        }
        self.release_upload(call.staging).await
    }

    /// The status of a conversation with no work in hand, if it is live. Only now are its new turns read, so that
    /// quick appends share a revision, and no revision is dropped for the next.
    pub(crate) async fn review_live(&mut self, conversation: ConversationKey) -> Result<Option<Status>> {
        let query = sqlx::query_as(
            "SELECT closed, turns - turns_read, rests_until FROM live_calls WHERE tenant = $1 AND conversation = $2",
        );
        let row: Option<(i64, i64, i64)> =
            scoped!(query, self, conversation conversation).fetch_optional(&mut *self.sql).await?;
        match row {
            None => Ok(None),
            Some((1, ..)) => {
                let query = sqlx::query("DELETE FROM live_calls WHERE tenant = $1 AND conversation = $2");
                scoped!(query, self, conversation conversation).execute(&mut *self.sql).await?;
                Ok(None)
            }
            Some((_, 0, _)) => Ok(Some(Status::Open)),
            Some((_, _, rests_until)) => {
                if let Some(row) = self.conversation(conversation).await?.filter(|_| rests_until <= now()) {
                    self.open_parts(row.latest, Stage::Advance, 0..1).await?;
                }
                Ok(Some(Status::Processing))
            }
        }
    }
}

fn place(first_turn: i64) -> String {
    format!("live_turns/{first_turn}")
}
