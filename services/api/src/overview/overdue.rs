//! Promises whose day has passed. Whether one was kept is worked out from its customer's calls, for so many a request.

use axum::{Extension, Json, extract::State};
use callmem_domain::{ConversationKey, Tenant};
use callmem_http::{
    Access, Caller, Limits, PageOptions, Problem, Query,
    overview::{Overdue, Owed},
};
use callmem_memory::{DAYS_TO_LAPSE, Mark, Subject, still_owed};
use callmem_runtime::memory::Extent;
use callmem_store::events::Reminder;
use jiff::{SignedDuration, Timestamp};

use crate::Api;

const MOST_LOOKED_AT: u32 = 200;

pub async fn list(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(PageOptions { cursor, limit }): Query<PageOptions>,
) -> Result<Json<Overdue>, Problem> {
    let after = cursor.map(|cursor| parse(&tenant, &cursor).ok_or_else(Problem::bad_cursor)).transpose()?;
    page(&api, &tenant, &access, after, limits.page(limit)?).await.map(Json)
}

pub async fn page(
    api: &Api,
    tenant: &Tenant,
    access: &Access,
    after: Option<Reminder>,
    size: u32,
) -> Result<Overdue, Problem> {
    let now = Timestamp::now();
    let lapsed = now - SignedDuration::from_hours(24 * i64::from(DAYS_TO_LAPSE));
    let (conversation, due_at) = (ConversationKey([0; 16]), now.as_microsecond());
    let after = after.filter(|it| it.due_at < due_at);
    let after = after.unwrap_or(Reminder { tenant: tenant.clone(), conversation, promise: Mark(0), due_at });
    let due = api.ports.store.read(tenant).await?.reminders(lapsed.as_microsecond(), &after, MOST_LOOKED_AT).await?;

    let (mut commitments, mut last) = (Vec::new(), due.get(MOST_LOOKED_AT as usize - 1));
    for reminder in &due {
        commitments.extend(owed(api, access, reminder, now).await?);
        if commitments.len() == size as usize {
            last = Some(reminder);
            break;
        }
    }
    Ok(Overdue { commitments, cursor: last.map(|it| format!("{}.{}.{}", it.due_at, it.conversation, it.promise.0)) })
}

async fn owed(api: &Api, access: &Access, reminder: &Reminder, now: Timestamp) -> Result<Option<Owed>, Problem> {
    let mut tx = api.ports.store.read(&reminder.tenant).await?;
    let Some(call) = tx.conversation(reminder.conversation).await? else { return Ok(None) };
    let family = tx.family(call.customer).await?.members;
    let Some(customer) = api.ports.id_if_known(&mut tx, family[0]).await? else { return Ok(None) };
    drop(tx);
    let dossier = api.ports.dossier(&reminder.tenant, &family, Subject::Commitments, Extent::Bounded).await?;
    let commitment = still_owed(&dossier, reminder.promise, reminder.due_at, now);
    Ok(commitment.inspect(|_| access.about(Some(family[0]), None)).map(|commitment| Owed { customer, commitment }))
}

fn parse(tenant: &Tenant, cursor: &str) -> Option<Reminder> {
    let mut fields = cursor.splitn(3, '.');
    let (due_at, conversation) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some(Reminder { tenant: tenant.clone(), conversation, promise: Mark(fields.next()?.parse().ok()?), due_at })
}
