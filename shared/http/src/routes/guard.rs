//! What stands before every handler.

use std::sync::Arc;

use axum::{
    RequestExt,
    extract::{RawPathParams, Request, State},
    http::{Method, StatusCode},
    middleware::Next,
    response::{IntoResponse, Response},
};
use callmem_domain::{Action, AuditOutcome, Deed};
use callmem_runtime::{Failure, Ports};
use tracing::Instrument;

use super::{About, Operation, backlog::Backlog, intake::within_limits, operation::Rule};
use crate::{Access, Code, Grant, Limits, Problem, access::only_for_one_customer};

pub struct Guard {
    pub operation: Operation,
    pub ports: Ports,
    pub backlog: Backlog,
}

pub async fn admit(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let Some(rule) = guard.operation.rule else { return Ok(next.run(request).await) };
    let grant: Grant = request.extensions().get().cloned().ok_or_else(Problem::no_key)?;
    let access = Access::new(grant.clone(), guard.ports.clone());
    request.extensions_mut().insert(grant.tenant);
    request.extensions_mut().insert(access.clone());
    let is_poll = is_poll(&request);

    let audited = async move {
        let response = guard.answer(rule, &access, request, next).await.into_response();
        if let Some(action) = rule.action {
            let (tenant, deeds) = (&access.grant().tenant, guard.deeds(action, &access, response.status()));
            match is_poll {
                true => guard.ports.audit.record_once(tenant, deeds).await?,
                false => guard.ports.audit.record(tenant, deeds).await?,
            }
        }
        Ok(response)
    };
    match rule.action {
        None | Some(Action::Read | Action::Export) => audited.await,
        // A caller who hangs up must not leave a change without its entry.
        Some(_) => tokio::spawn(audited.in_current_span()).await.map_err(Failure::from)?,
    }
}

impl Guard {
    async fn answer(&self, rule: Rule, access: &Access, mut request: Request, next: Next) -> Result<Response, Problem> {
        let id = first_parameter(&mut request).await?;
        // Looked up even without the scope, so that the log says whose data was asked for.
        let reached = match rule.about {
            About::Customer => access.customer(&id).await,
            About::Conversation => access.conversation(&id).await,
            About::Request => Ok(()),
            About::Tenant => access.whole_tenant(),
        };
        access.grant().require(rule.scope).and(reached)?;

        let limits: Limits = *request.extensions_mut().get_or_insert_default();
        if let Some(most) = limits.backlog.filter(|_| self.operation.adds_work) {
            self.backlog.check(&self.ports, &access.grant().tenant, most).await?;
        }
        let most = self.operation.max_bytes.map_or(limits.body_bytes, |bytes| bytes.min(limits.upload_bytes));
        let response = within_limits(request, next, most, limits.patience).await?;
        let is_unchecked = access.is_limited() && !access.noted().is_checked;
        if is_unchecked && response.status().is_success() { Err(only_for_one_customer()) } else { Ok(response) }
    }

    /// One for each subject.
    fn deeds(&self, action: Action, access: &Access, status: StatusCode) -> Vec<Deed> {
        let outcome = match status {
            StatusCode::FORBIDDEN => AuditOutcome::Denied,
            StatusCode::NOT_FOUND => AuditOutcome::NotFound,
            _ if status.is_client_error() => AuditOutcome::Refused,
            _ if status.is_server_error() => AuditOutcome::Failed,
            _ => AuditOutcome::Done,
        };
        let mut noted = access.noted();
        let path = match &noted.object {
            Some(object) => format!("{} {object}", self.operation.path),
            None => self.operation.path.into(),
        };
        let deed = |&(customer, conversation): &_| Deed {
            actor: access.grant().actor.clone(),
            action,
            operation: format!("{} {path}", self.operation.method),
            outcome,
            customer,
            conversation,
        };
        if noted.subjects.is_empty() {
            noted.subjects.insert((None, None));
        }
        noted.subjects.iter().map(deed).collect()
    }
}

/// Whether it is one of the many requests that a long wait is made of.
fn is_poll(request: &Request) -> bool {
    let mut parameters = request.uri().query().unwrap_or_default().split('&');
    request.method() == Method::GET && parameters.any(|parameter| parameter.starts_with("wait="))
}

async fn first_parameter(request: &mut Request) -> Result<String, Problem> {
    let malformed = || Code::BadRequest.because("the address is not UTF-8, or holds a NUL");
    let parameters: RawPathParams = request.extract_parts().await.map_err(|_| malformed())?;
    if request.uri().path_and_query().is_some_and(|address| address.as_str().contains("%00")) {
        return Err(malformed());
    }
    Ok(parameters.iter().next().map(|(_, value)| value.into()).unwrap_or_default())
}
