//! Making, listing and revoking keys.

use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_domain::Tenant;
use callmem_formats::check_id;
use callmem_http::{
    About, Access, Action, Caller, Code, Limits, Operation, PageOptions, Path, Payload, Problem, Query, Routes, Scope,
    keys::{ApiKey, ApiKeys, NewKey},
};
use callmem_runtime::Ports;
use callmem_store::{self as store, KeyName};
use jiff::Timestamp;

use crate::secret;

const MAX_NAME_CHARS: usize = 200;

pub fn routes() -> Routes<Ports> {
    let create = Operation::post("/v1/keys", "Create a key").needs(Scope::Admin).about(About::Tenant);
    let list = Operation::get("/v1/keys", "List keys").needs(Scope::Admin).about(About::Tenant);
    let revoke = Operation::delete("/v1/keys/{id}", "Revoke a key").needs(Scope::Admin).about(About::Tenant);
    Routes::new()
        .add(create.audited(Action::Admin).answers(StatusCode::CREATED), self::create)
        .add(list.unaudited(), self::list)
        .add(revoke.audited(Action::Admin), self::revoke)
}

async fn create(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    access: Access,
    Payload(NewKey { name, scopes, customer }): Payload<NewKey>,
) -> Result<(StatusCode, Json<ApiKey>), Problem> {
    if scopes.is_empty() {
        return Err(Code::InvalidInput.because("a key needs at least one scope"));
    } else if name.chars().nth(MAX_NAME_CHARS).is_some() {
        return Err(Code::TooLarge.because(format!("a key's name can be at most {MAX_NAME_CHARS} characters")));
    }
    let (id, secret) = secret::generate();
    let created_at = Timestamp::now().as_microsecond();
    let mut key = store::ApiKey { id, scopes, limited_to: None, created_at, revoked_at: None };
    no_stronger_than_caller(&key, &access)?;
    if let Some(id) = &customer {
        check_id(id).map_err(|cause| Code::InvalidInput.because(cause))?;
        key.limited_to = Some(ports.keys.hashes(&tenant).await?.customer(id));
    }

    let sealing = ports.keys.get_or_create(&tenant, KeyName::Access).await?;
    let mut tx = ports.store.write_api_keys(&tenant).await?;
    tx.add_api_key(&sealing, &key, &name, &secret::hash(&secret).to_hex()).await?;
    tx.commit().await?;
    note(&key, &access);
    Ok((
        StatusCode::CREATED,
        Json(ApiKey { key: Some(secret), customer, ..describe(&ports, &tenant, key, name).await? }),
    ))
}

async fn list(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    Query(PageOptions { cursor, limit }): Query<PageOptions>,
) -> Result<Json<ApiKeys>, Problem> {
    let (size, sealing) = (limits.page(limit)?, ports.keys.get_or_create(&tenant, KeyName::Access).await?);
    let first = cursor.unwrap_or_default();
    let mut rows = ports.store.read(&tenant).await?.api_keys(&sealing, &first, size.saturating_add(1)).await?;
    let cursor = if rows.len() > size as usize { rows.pop().map(|(next, _)| next.id) } else { None };
    let mut keys = Vec::new();
    for (key, name) in rows {
        keys.push(describe(&ports, &tenant, key, name).await?);
    }
    Ok(Json(ApiKeys { keys, cursor }))
}

async fn revoke(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
) -> Result<Json<ApiKey>, Problem> {
    let sealing = ports.keys.get_or_create(&tenant, KeyName::Access).await?;
    let mut tx = ports.store.write_api_keys(&tenant).await?;
    tx.revoke_api_key(&id).await?;
    let found = tx.api_key(&sealing, &id).await?;
    let (key, name) = found.ok_or_else(|| Code::NotFound.because("there is no key with that id"))?;
    note(&key, &access);
    tx.commit().await?;
    describe(&ports, &tenant, key, name).await.map(Json)
}

fn no_stronger_than_caller(key: &store::ApiKey, access: &Access) -> Result<(), Problem> {
    key.scopes.difference(&access.grant().scopes).next().map_or(Ok(()), |scope| {
        Err(Code::Forbidden.because(format!("a key that lacks the scope `{scope}` cannot give it to another")))
    })
}

fn note(key: &store::ApiKey, access: &Access) {
    access.about(key.limited_to, None);
    access.about_object(&key.id);
}

async fn describe(ports: &Ports, tenant: &Tenant, key: store::ApiKey, name: String) -> Result<ApiKey, Problem> {
    let store::ApiKey { id, scopes, limited_to, created_at, revoked_at } = key;
    let customer = match limited_to {
        Some(hashed) => ports.id_if_known(&mut ports.store.read(tenant).await?, hashed).await?,
        None => None,
    };
    Ok(ApiKey {
        id,
        key: None,
        tenant: tenant.to_string(),
        name,
        scopes,
        limited: limited_to.is_some(),
        customer,
        created_at: callmem_store::time(created_at),
        revoked_at: revoked_at.map(callmem_store::time),
    })
}
