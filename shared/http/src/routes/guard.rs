//! What stands before every handler.

use std::{
    io,
    sync::{Arc, OnceLock},
};

use axum::{
    RequestExt,
    body::{Body, HttpBody},
    extract::{RawPathParams, Request, State},
    middleware::Next,
    response::Response,
};
use callmem_runtime::Ports;
use futures::StreamExt;

use super::{About, Operation, operation::Rule};
use crate::{Access, Code, Grant, Limits, Problem, access::only_for_one_customer};

pub struct Guard {
    pub operation: Operation,
    pub ports: Ports,
}

pub async fn admit(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let Some(rule) = guard.operation.rule else { return Ok(next.run(request).await) };
    let grant: Grant = request.extensions().get().cloned().ok_or_else(Problem::no_key)?;
    let access = Access::new(grant.clone(), guard.ports.clone());
    request.extensions_mut().insert(grant.tenant);
    request.extensions_mut().insert(access.clone());
    guard.answer(rule, &access, request, next).await
}

impl Guard {
    async fn answer(&self, rule: Rule, access: &Access, mut request: Request, next: Next) -> Result<Response, Problem> {
        access.grant().require(rule.scope)?;
        let id = first_parameter(&mut request).await?;
        match rule.about {
            About::Customer => access.customer(&id).await?,
            About::Conversation => access.conversation(&id).await?,
            About::Request => {}
            About::Tenant => access.whole_tenant()?,
        }
        let response = self.within_limits(request, next).await?;
        let is_unchecked = access.is_limited() && !access.noted().is_checked;
        if is_unchecked && response.status().is_success() { Err(only_for_one_customer()) } else { Ok(response) }
    }

    /// A body past the limit is a 413, whatever the handler makes of its being cut off.
    async fn within_limits(&self, mut request: Request, next: Next) -> Result<Response, Problem> {
        let limits: Limits = *request.extensions_mut().get_or_insert_default();
        let most = self.operation.max_bytes.map_or(limits.body_bytes, |bytes| bytes.min(limits.upload_bytes));
        let too_large = move || Code::TooLarge.because(format!("the body can be at most {most} bytes"));
        if request.body().size_hint().lower() > most {
            return Err(too_large());
        }
        let (fault, mut length) = (Arc::new(OnceLock::new()), 0);
        let noted = fault.clone();
        let request = request.map(|body| {
            Body::from_stream(body.into_data_stream().map(move |chunk| {
                let chunk = chunk.map_err(io::Error::other)?;
                length += chunk.len() as u64;
                if length > most { Err(io::Error::other(noted.get_or_init(too_large).clone())) } else { Ok(chunk) }
            }))
        });
        let response = next.run(request).await;
        fault.get().cloned().map_or(Ok(response), Err)
    }
}

async fn first_parameter(request: &mut Request) -> Result<String, Problem> {
    let malformed = || Code::BadRequest.because("the address is not UTF-8, or holds a NUL");
    let parameters: RawPathParams = request.extract_parts().await.map_err(|_| malformed())?;
    if request.uri().path_and_query().is_some_and(|address| address.as_str().contains("%00")) {
        return Err(malformed());
    }
    Ok(parameters.iter().next().map(|(_, value)| value.into()).unwrap_or_default())
}
