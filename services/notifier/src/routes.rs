//! Managing webhooks, and fetching an event.

use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_domain::{EventType, Tenant, WebhookId};
use callmem_http::{
    About, Access, Action, Caller, Code, Operation, Path, Payload, Problem, Routes, Scope,
    webhooks::{Event, FailedDeliveries, FailedDelivery, NewWebhook, Resent, Webhook, WebhookList},
};
use callmem_runtime::Ports;
use callmem_seal::random;
use callmem_sql::now;
use callmem_store::time;
use callmem_store::{
    Tx,
    events::{self as stored, Delivery, Target},
};
use strum::VariantArray;

use crate::{WebhookSettings, courier, events, guard::Guard};

const MOST_WEBHOOKS: usize = 20;
const FAILURES_SHOWN: u32 = 100;

#[derive(Clone)]
struct Office {
    ports: Ports,
    guard: Guard,
}

pub fn routes(ports: Ports, settings: &WebhookSettings) -> Routes {
    let add = Operation::post("/v1/webhooks", "Add a webhook").needs(Scope::Admin).about(About::Tenant);
    let list = Operation::get("/v1/webhooks", "List webhooks").needs(Scope::Admin).about(About::Tenant);
    let remove = Operation::delete("/v1/webhooks/{id}", "Remove a webhook").needs(Scope::Admin).about(About::Tenant);
    let failures = Operation::get("/v1/webhooks/{id}/failures", "List a webhook's failing deliveries");
    let retry = Operation::post("/v1/webhooks/{id}/retry", "Retry a webhook's failing deliveries");
    let event = Operation::get("/v1/events/{id}", "Get an event").needs(Scope::Read).about(About::Tenant);
    let lasts = "The body that a webhook is sent, for a week, unless what it is about is erased.";
    Routes::new()
        .add(add.audited(Action::Admin).answers(StatusCode::CREATED), self::add)
        .add(list.unaudited(), self::list)
        .add(remove.audited(Action::Admin), self::remove)
        .add(failures.needs(Scope::Admin).about(About::Tenant).unaudited(), self::failures)
        .add(retry.needs(Scope::Admin).about(About::Tenant).audited(Action::Admin), self::retry)
        .add(event.audited(Action::Read).described(lasts), self::event)
        .with_state(Office { ports, guard: Guard::new(&settings.allow) })
}

async fn add(
    State(Office { ports, guard }): State<Office>,
    Extension(tenant): Caller,
    Payload(NewWebhook { url, events }): Payload<NewWebhook>,
) -> Result<(StatusCode, Json<Webhook>), Problem> {
    let url = guard.url(&url).map_err(|refusal| Code::InvalidInput.because(refusal))?;
    let events = EventType::VARIANTS.iter().copied().filter(|it| events.is_empty() || events.contains(it)).collect();
    let target = Target { url: url.into(), secret: random() };
    let secret = Some(courier::written(&target.secret));
    let webhook = stored::Webhook { id: WebhookId(random()), events, added_at: now(), target };

    let key = ports.keys.hashes(&tenant).await?.for_webhooks();
    let mut tx = ports.store.write_webhooks(&tenant).await?;
    if tx.webhooks(&key).await?.len() >= MOST_WEBHOOKS {
        return Err(Code::Conflict.because(format!("a tenant can have at most {MOST_WEBHOOKS} webhooks")));
    }
    tx.add_webhook(&key, &webhook).await?;
    let added = Webhook { secret, ..shown(&mut tx, webhook).await? };
    tx.commit().await?;
    Ok((StatusCode::CREATED, Json(added)))
}

async fn list(State(office): State<Office>, Extension(tenant): Caller) -> Result<Json<WebhookList>, Problem> {
    let (stored, mut webhooks) = (office.webhooks(&tenant).await?, Vec::new());
    let mut tx = office.ports.store.read(&tenant).await?;
    for webhook in stored {
        webhooks.push(shown(&mut tx, webhook).await?);
    }
    Ok(Json(WebhookList { webhooks }))
}

async fn remove(
    State(office): State<Office>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<Webhook>, Problem> {
    let webhook = office.webhook(&tenant, &id).await?;
    let mut tx = office.ports.store.write_webhooks(&tenant).await?;
    tx.remove_webhook(webhook.id).await?;
    let removed = shown(&mut tx, webhook).await?;
    tx.commit().await?;
    Ok(Json(removed))
}

async fn failures(
    State(office): State<Office>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<FailedDeliveries>, Problem> {
    let webhook = office.webhook(&tenant, &id).await?;
    let failing = office.ports.store.read(&tenant).await?.failing_deliveries(webhook.id, FAILURES_SHOWN).await?;
    let shown = |Delivery { event, event_type, happened_at, attempts, due_at, failure }| FailedDelivery {
        event: event.to_string(),
        event_type,
        timestamp: time(happened_at),
        attempts,
        error: failure,
        next_attempt: due_at.map(time),
    };
    Ok(Json(FailedDeliveries { failures: failing.into_iter().map(shown).collect() }))
}

async fn retry(
    State(office): State<Office>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<Resent>, Problem> {
    let webhook = office.webhook(&tenant, &id).await?;
    let mut tx = office.ports.store.write_webhooks(&tenant).await?;
    let retried = tx.retry_deliveries(webhook.id).await?;
    tx.commit().await?;
    Ok(Json(Resent { retried }))
}

async fn event(
    State(Office { ports, .. }): State<Office>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
) -> Result<Json<Event>, Problem> {
    let gone = || Code::NotFound.because("there is no event with that id; they last a week, unless erased");
    let event = events::stored(&ports, &tenant, id.parse().map_err(|_| gone())?).await?.ok_or_else(gone)?;
    let event = events::unsealed(&ports, &tenant, &event).await?.ok_or_else(gone)?;
    if let Some(conversation) = &event.data.conversation {
        access.conversation(conversation).await?;
    }
    Ok(Json(event))
}

impl Office {
    async fn webhooks(&self, tenant: &Tenant) -> Result<Vec<stored::Webhook>, Problem> {
        let key = self.ports.keys.hashes(tenant).await?.for_webhooks();
        Ok(self.ports.store.read(tenant).await?.webhooks(&key).await?)
    }

    async fn webhook(&self, tenant: &Tenant, id: &str) -> Result<stored::Webhook, Problem> {
        let found = self.webhooks(tenant).await?.into_iter().find(|webhook| id.parse() == Ok(webhook.id));
        found.ok_or_else(|| Code::NotFound.because("there is no webhook with that id"))
    }
}

async fn shown(tx: &mut Tx, webhook: stored::Webhook) -> Result<Webhook, Problem> {
    let stored::Webhook { id, events, added_at, target: Target { url, .. } } = webhook;
    let stored::Backlog { pending, given_up } = tx.delivery_backlog(id).await?;
    Ok(Webhook { id: id.to_string(), url, events, added_at: time(added_at), pending, given_up, secret: None })
}
