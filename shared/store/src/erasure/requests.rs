//! Each erasure's own row.

use callmem_domain::{
    ConversationKey, CustomerKey, ErasureId, Fingerprint, Notice, Tenant,
    erasure::{ErasureScope, ErasureStatus},
};
use callmem_seal::random;
use callmem_sql::now;
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use super::{Kind, tombstones::named};
use crate::{Result, Store, StoreError, Tx, literals, scoped};

const SELECT: &str =
    "SELECT id, scope, subject, spoken_in, status, answered_by, requested_at, erased_at, receipt FROM erasures";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Erasure {
    pub id: ErasureId,
    pub scope: ErasureScope,
    /// The key of the customer or conversation that was named.
    pub subject: Option<[u8; 16]>,
    /// Where a caller asked for it.
    pub spoken_in: Option<ConversationKey>,
    pub status: ErasureStatus,
    /// The erasure that covered its subject while it waited, and whose status is now its own.
    pub answered_by: Option<ErasureId>,
    pub requested_at: i64,
    /// It covers everything accepted before this.
    pub erased_at: Option<i64>,
    /// As it was signed on completion.
    pub receipt: Option<String>,
}

impl Erasure {
    pub fn new(scope: ErasureScope, subject: Option<[u8; 16]>) -> Self {
        Self {
            id: ErasureId(random()),
            scope,
            subject,
            spoken_in: None,
            status: ErasureStatus::Requested,
            answered_by: None,
            requested_at: now(),
            erased_at: None,
            receipt: None,
        }
    }
}

impl Store {
    /// How many of all tenants' erasures have this status, and when the oldest was asked for.
    pub async fn erasures_that_are(&self, status: ErasureStatus) -> Result<(u64, Option<i64>)> {
        let select = sqlx::query_as(
            "SELECT COUNT(*), MIN(requested_at) FROM erasures WHERE status = $1 AND answered_by IS NULL",
        );
        let (count, oldest): (i64, _) = select.bind(status.to_string()).fetch_one(self.database.reader()).await?;
        Ok((count as u64, oldest))
    }

    pub async fn pending_erasures(&self) -> Result<u64> {
        Ok(self.erasures_that_are(ErasureStatus::Pending).await?.0)
    }

    pub async fn tenants_with_held_erasures(&self) -> Result<Vec<Tenant>> {
        self.tenants_in("SELECT DISTINCT tenant FROM erasures WHERE status = 'held' AND answered_by IS NULL").await
    }

    pub async fn tenants_with_retention(&self) -> Result<Vec<Tenant>> {
        self.tenants_in("SELECT DISTINCT tenant FROM retention").await
    }

    /// Those of whom the erasure log has, or could have, anything to say.
    pub async fn tenants(&self) -> Result<Vec<Tenant>> {
        self.tenants_in(
            "SELECT tenant FROM customers UNION SELECT tenant FROM documents UNION SELECT tenant FROM erasures
             UNION SELECT tenant FROM retention UNION SELECT tenant FROM api_keys
             UNION SELECT tenant FROM assets ORDER BY 1",
        )
        .await
    }

    async fn tenants_in(&self, select: &'static str) -> Result<Vec<Tenant>> {
        let names: Vec<String> = sqlx::query_scalar(select).fetch_all(self.database.reader()).await?;
        names.iter().map(|name| Ok(name.parse()?)).collect()
    }
}

impl Tx {
    pub async fn put_erasure(&mut self, erasure: &Erasure) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO erasures (tenant, id, scope, subject, spoken_in, status, requested_at, erased_at, receipt)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (tenant, id) DO UPDATE
             SET subject = $4, spoken_in = $5, status = $6, answered_by = NULL, requested_at = $7, erased_at = $8,
                 receipt = $9",
        );
        scoped!(insert, self, by erasure.id)
            .bind(erasure.scope.to_string())
            .bind(erasure.subject.map(|key| Fingerprint(key).to_string()))
            .bind(erasure.spoken_in.map(|key| key.to_string()))
            .bind(erasure.status.to_string())
            .bind(erasure.requested_at)
            .bind(erasure.erased_at)
            .bind(erasure.receipt.as_deref())
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Or the one that answered it.
    pub async fn erasure(&mut self, id: ErasureId) -> Result<Option<Erasure>> {
        let answering = format!("SELECT COALESCE(answered_by, id) FROM erasures WHERE tenant = $1 AND id = '{id}'");
        Ok(self.erasures_where(&format!("id = ({answering})")).await?.pop())
    }

    /// Newest first, from before the one given. An empty list of statuses admits all.
    pub async fn erasures(
        &mut self,
        statuses: &[ErasureStatus],
        before: Option<(i64, ErasureId)>,
        limit: usize,
    ) -> Result<Vec<Erasure>> {
        let of_status = if statuses.is_empty() { "TRUE".into() } else { format!("status IN ({})", literals(statuses)) };
        let earlier = before.map_or("TRUE".into(), |(at, id)| format!("(requested_at, id) < ({at}, '{id}')"));
        let order = format!("ORDER BY requested_at DESC, id DESC LIMIT {limit}");
        self.erasures_where(&format!("answered_by IS NULL AND {of_status} AND {earlier} {order}")).await
    }

    /// The latest with this status that names the same as `like` does.
    pub async fn erasure_like(&mut self, like: &Erasure, statuses: &[ErasureStatus]) -> Result<Option<Erasure>> {
        let subject = like.subject.map_or("IS NULL".into(), |key| format!("= '{}'", Fingerprint(key)));
        let condition = format!(
            "status IN ({}) AND subject {subject} AND scope = '{}' AND answered_by IS NULL
             ORDER BY requested_at DESC LIMIT 1",
            literals(statuses),
            like.scope
        );
        Ok(self.erasures_where(&condition).await?.pop())
    }

    /// Opens a request for a person to approve, unless the call has one. Each call has its own, as each can be assigned.
    pub async fn request_erasure(
        &mut self,
        conversation: ConversationKey,
        customer: CustomerKey,
        asked_at: i64,
    ) -> Result<()> {
        use ErasureStatus::{Declined, Held, Requested};
        let of_call = format!("status IN ({}) AND spoken_in = '{conversation}'", literals([Requested, Declined, Held]));
        let mut request = Erasure::new(ErasureScope::Customer, Some(customer.0));
        if let Some(earlier) = self.erasures_where(&of_call).await?.pop() {
            // The call may have been assigned since. What a person has decided stays with whom it was about.
            if earlier.status == Requested {
                self.put_erasure(&Erasure { subject: request.subject, ..earlier }).await?;
            }
            return Ok(());
        }
        (request.spoken_in, request.requested_at) = (Some(conversation), asked_at.min(request.requested_at));
        self.put_erasure(&request).await?;
        self.notify_unless_quiet(conversation, Notice::ErasureRequested(request.id)).await
    }

    /// Lets an erasure that has just begun stand for the requests that it covers, and take on their deadline.
    pub(super) async fn answer_waiting(&mut self, id: ErasureId) -> Result<()> {
        let [customers, conversations] = [Kind::Customer, Kind::Conversation].map(|kind| named(id, kind));
        let waiting = literals([ErasureStatus::Requested, ErasureStatus::Held]);
        let statements = [
            format!(
                "UPDATE erasures SET answered_by = '{id}'
                 WHERE tenant = $1 AND status IN ({waiting}) AND answered_by IS NULL AND id <> '{id}'
                 AND (subject IN ({customers}) OR subject IN ({conversations}))"
            ),
            format!(
                "UPDATE erasures SET requested_at = (
                     SELECT MIN(requested_at) FROM erasures
                     WHERE tenant = $1 AND (id = '{id}' OR status IN ({waiting}) AND answered_by = '{id}'))
                 WHERE tenant = $1 AND id = '{id}'"
            ),
        ];
        for statement in statements {
            self.run(statement).await?;
        }
        Ok(())
    }

    async fn erasures_where(&mut self, condition: &str) -> Result<Vec<Erasure>> {
        let select = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND {condition}")));
        let rows = select.persistent(false).bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        rows.iter().map(erasure_from).collect()
    }
}

fn erasure_from(row: &AnyRow) -> Result<Erasure> {
    let key = |column| -> Result<_> {
        Ok(row.try_get::<Option<&str>, _>(column)?.map(str::parse::<Fingerprint>).transpose()?.map(|key| key.0))
    };
    Ok(Erasure {
        id: row.try_get::<&str, _>("id")?.parse()?,
        scope: row.try_get::<&str, _>("scope")?.parse().map_err(|_| StoreError::Malformed("scope"))?,
        subject: key("subject")?,
        spoken_in: key("spoken_in")?.map(ConversationKey),
        status: row.try_get::<&str, _>("status")?.parse().map_err(|_| StoreError::Malformed("status"))?,
        answered_by: key("answered_by")?.map(ErasureId),
        requested_at: row.try_get("requested_at")?,
        erased_at: row.try_get("erased_at")?,
        receipt: row.try_get("receipt")?,
    })
}
