//! From what was asked to all that it covers. A dry run and the erasure itself use the same queries.

use callmem_domain::{ConversationKey, CustomerKey, ErasureId, erasure::Retained};
use futures::{Stream, StreamExt, TryStreamExt};
use sqlx::AssertSqlSafe;

use super::{Kind, PAGE, Tombstone, tombstones::named};
use crate::{Result, StoreError, Tx, literals, registry::NAMING_STAGING};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The ids that are one customer.
    Family(Vec<CustomerKey>),
    Conversation(ConversationKey),
    Tenant,
    /// Up to `limit` of what is older than `before`, and is none of `spared`'s.
    Expired {
        kind: Retained,
        before: i64,
        spared: Vec<CustomerKey>,
        limit: u32,
    },
    /// What the tombstones of an erasure name, which were copied from a log.
    Logged(ErasureId),
}

impl Reach {
    /// Selects a `name` and a `revision` for each thing of this kind, given the tenant as `$1`.
    pub(super) fn select(&self, kind: Kind) -> Option<String> {
        let of_conversations = |column: &str, table: &str| {
            let conversations = self.conversations()?;
            Some(format!(
                "SELECT {column} AS name FROM {table} WHERE tenant = $1 AND conversation IN ({conversations})"
            ))
        };
        let names = match (kind, self) {
            (Kind::Conversation, _) => return of_conversations("latest AS revision, conversation", "conversations"),
            (Kind::Document, Self::Tenant) => {
                return Some("SELECT document AS name, latest AS revision FROM documents WHERE tenant = $1".into());
            }
            (Kind::Document, Self::Logged(erasure)) => {
                return Some(format!(
                    "SELECT document AS name, latest AS revision FROM documents
                     WHERE tenant = $1 AND document IN ({})",
                    named(*erasure, kind)
                ));
            }
            (Kind::Customer, _) => {
                let either = Vec::from_iter(self.customers().into_iter().chain(self.emptied_customers()));
                (!either.is_empty()).then(|| either.join(" UNION "))?
            }
            (Kind::Staging, _) => {
                let each = NAMING_STAGING.iter().map(|table| of_conversations("staging", table));
                each.collect::<Option<Vec<_>>>()?.join(" UNION ")
            }
            (Kind::Audio, Self::Expired { kind: Retained::Audio, before, spared, limit }) => format!(
                "SELECT it.staging AS name FROM recordings it JOIN revisions USING (tenant, conversation, revision)
                 WHERE tenant = $1 AND happened_at < {before} AND customer NOT IN ({}) ORDER BY name LIMIT {limit}",
                literals(spared)
            ),
            (Kind::LlmCall, Self::Expired { kind: Retained::LlmLog, before, spared, limit }) => format!(
                "SELECT id AS name FROM llm_calls
                 WHERE tenant = $1 AND sealed IS NOT NULL AND called_at < {before} AND id NOT IN (
                     SELECT id FROM llm_call_sources WHERE tenant = $1 AND conversation IN ({}))
                 ORDER BY called_at, id LIMIT {limit}",
                owned_by(&literals(spared))
            ),
            (Kind::Asset, Self::Tenant) => "SELECT asset AS name FROM assets WHERE tenant = $1".into(),
            (_, Self::Expired { .. }) | (Kind::Document | Kind::Audio | Kind::LlmCall | Kind::Asset, _) => return None,
            (Kind::Fingerprint, _) => of_conversations("fingerprint", "fingerprints")?,
            (Kind::Identifier, _) => {
                format!("{} AND customer IN ({})", of_conversations("identifier", "identifiers")?, self.customers()?)
            }
        };
        Some(format!("SELECT DISTINCT name, CAST(0 AS BIGINT) AS revision FROM ({names}) AS names"))
    }

    /// Those who are erased in their own right.
    fn customers(&self) -> Option<String> {
        let among = match self {
            Self::Family(members) => format!("AND customer IN ({})", literals(members)),
            Self::Logged(erasure) => format!("AND customer IN ({})", named(*erasure, Kind::Customer)),
            Self::Tenant => String::new(),
            Self::Conversation(_) | Self::Expired { .. } => return None,
        };
        Some(format!("SELECT customer AS name FROM customers WHERE tenant = $1 {among}"))
    }

    fn conversations(&self) -> Option<String> {
        Some(match self {
            Self::Family(members) => owned_by(&literals(members)),
            Self::Conversation(conversation) => literals([conversation]),
            Self::Tenant => "SELECT conversation FROM conversations WHERE tenant = $1".into(),
            Self::Logged(erasure) => {
                format!("{} UNION {}", owned_by(&named(*erasure, Kind::Customer)), named(*erasure, Kind::Conversation))
            }
            Self::Expired { kind: Retained::Transcript, before, spared, limit } => format!(
                "SELECT conversation FROM conversations
                 WHERE tenant = $1 AND note IN (0, 1) AND happened_at < {before}
                 AND status NOT IN ('queued', 'processing') AND conversation NOT IN ({})
                 ORDER BY note, happened_at, accepted_at, conversation LIMIT {limit}",
                owned_by(&literals(spared))
            ),
            Self::Expired { .. } => return None,
        })
    }

    /// Those who would be left with nothing but their id. One that a person gave stays until its calls have expired,
    /// and then until their request for erasure is decided.
    fn emptied_customers(&self) -> Option<String> {
        let conversations = self.conversations().filter(|_| *self != Self::Tenant)?;
        let is_retention = matches!(self, Self::Expired { .. });
        let least = i64::from(!is_retention);
        Some(format!(
            "SELECT customer AS name FROM customers it WHERE tenant = $1 AND stand_in >= {least} AND customer IN (
                 SELECT customer FROM revisions WHERE tenant = $1 AND conversation IN ({conversations})
                 UNION SELECT previous FROM assignments WHERE tenant = $1 AND conversation IN ({conversations}))
             AND NOT EXISTS (
                 SELECT 1 FROM revisions WHERE tenant = $1 AND customer = it.customer
                 AND conversation NOT IN ({conversations}))
             AND NOT EXISTS (SELECT 1 FROM merges WHERE tenant = $1 AND customer = it.customer)
             AND NOT EXISTS (SELECT 1 FROM merges WHERE tenant = $1 AND target = it.customer)
             AND NOT EXISTS (
                 SELECT 1 FROM erasures WHERE status = 'requested' AND tenant = $1 AND subject = it.customer
                 AND answered_by IS NULL AND {is_retention})
             AND NOT EXISTS (SELECT 1 FROM holds WHERE tenant = $1 AND customer = it.customer AND released_at IS NULL)"
        ))
    }
}

/// By revision, since a replacement on its way may name another customer than the one shown.
fn owned_by(customers: &str) -> String {
    format!("SELECT conversation FROM revisions WHERE tenant = $1 AND customer IN ({customers})")
}

impl Tx {
    /// The tombstones of one kind that an erasure would have, a page at a time.
    pub fn covered(
        &mut self,
        reach: &Reach,
        kind: Kind,
    ) -> impl Stream<Item = Result<Vec<Tombstone>>> + Send + use<'_> {
        let Some(select) = reach.select(kind) else { return futures::stream::empty().boxed() };
        let select = AssertSqlSafe(format!("SELECT name, revision FROM ({select}) AS covered"));
        let rows = sqlx::query_as(select).persistent(false).bind(self.tenant.to_string()).fetch(&mut *self.sql);
        let tombstones = rows.map(|row| Tombstone::from_row(row?));
        tombstones.try_chunks(PAGE).map_err(|failed| -> StoreError { failed.1 }).boxed()
    }

    pub async fn covers_anything(&mut self, reach: &Reach) -> Result<bool> {
        for kind in [Kind::Conversation, Kind::Customer, Kind::Audio, Kind::LlmCall, Kind::Asset] {
            let Some(select) = reach.select(kind) else { continue };
            if self.count_of(format!("SELECT COUNT(*) FROM (SELECT 1 FROM ({select}) AS it LIMIT 1) AS one")).await? > 0
            {
                return Ok(true);
            }
        }
        Ok(*reach == Reach::Tenant && self.has_documents().await?)
    }

    /// Whether any of it is under a legal hold.
    pub async fn is_blocked(&mut self, reach: &Reach) -> Result<bool> {
        let held = literals(self.held_customers().await?);
        let customers = reach.customers().map(|customers| format!("{customers} AND customer IN ({held})"));
        let conversations =
            reach.conversations().map(|them| format!("{} AND conversation IN ({them})", owned_by(&held)));
        for select in customers.into_iter().chain(conversations) {
            if self.count_of(format!("SELECT COUNT(*) FROM ({select}) AS held")).await? > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
