//! `ingest.requested`: another system names an object in a bucket.

use std::{collections::BTreeMap, pin::pin};

use async_trait::async_trait;
use callmem_blobs::{Object, SourceError, Sources};
use callmem_domain::{Details, Hints, ReadOptions, Tenant};
use callmem_formats::{MAX_FILE_BYTES, read_field, read_option};
use callmem_http::{Code, Grant, ImportOptions, Problem};
use callmem_runtime::{Failure, RequestHandler};
use futures::{StreamExt, TryStreamExt};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Ingest, idempotency::Sender, invalid, room::Pace, upload::unreadable};

/// The object's metadata that is read. Any other is some other program's.
const DETAILS: [&str; 6] = ["id", "customer", "started_at", "phone", "email", "metadata"];

/// What other systems may ask for on the bus.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IngestSettings {
    /// For each tenant, the `s3://bucket/prefix` URLs under which `ingest.requested` may name an object. With none at
    /// all, that topic is not read.
    pub sources: BTreeMap<String, Vec<String>>,
}

/// Asks callmem to ingest one object. A broker keeps what it is sent, so details of the call go with the object.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "callmem.v1.ingest.requested")]
struct Request {
    /// Whose call it is.
    tenant: String,
    /// `s3://bucket/key`, under one of the tenant's `ingest.sources`. The key is not percent-encoded.
    url: String,
    /// Replace a stored conversation that has the same id and other content.
    #[serde(default)]
    replace: bool,
}

pub struct Requested {
    pub ingest: Ingest,
    pub sources: Sources,
}

#[async_trait]
impl RequestHandler for Requested {
    async fn handle(&self, payload: &[u8]) -> Result<(), Failure> {
        let malformed = |_| Failure::permanent("the request is not JSON with only `tenant`, `url` and `replace`");
        let Request { tenant, url, replace } = serde_json::from_slice(payload).map_err(malformed)?;
        let tenant: Tenant = tenant.parse().map_err(|_| Failure::permanent("`tenant` is not a tenant's name"))?;
        let Object { version, metadata, content } =
            self.sources.open(&tenant, &url).await.map_err(|error| match error {
                SourceError::Unreachable => Failure::transient(error),
                _ => Failure::permanent(error),
            })?;

        let upload = self.ingest.receive(&tenant, content.map_err(unreadable), MAX_FILE_BYTES);
        // Any other request changes nothing the second time, but this one could undo a later replacement.
        let sender =
            Sender::new(Grant::full(tenant.clone(), "bus"), replace.then(|| format!("{url} {version}").into()));
        let source = url.rsplit('/').next().map(String::from);
        let options = ImportOptions { replace, source, origin: Some(url), ..options(&metadata).map_err(blame)? };
        let imported = self.ingest.clone().import(sender, options, upload.await.map_err(blame)?, Pace::new(None)).await;

        let (mut results, mut calls, mut refusals) = (pin!(imported.map_err(blame)?), 0, Vec::new());
        while let Some(result) = results.next().await {
            calls += 1;
            match result.map_err(blame) {
                Ok(_) => {}
                Err(Failure::Permanent(reason)) => refusals.push(reason),
                Err(passing) => return Err(passing),
            }
        }
        match &refusals[..] {
            [] => Ok(()),
            [only] if calls == 1 => Err(Failure::permanent(only)),
            [first, ..] => {
                Err(Failure::Permanent(format!("{} of {calls} calls were refused; first: {first}", refusals.len())))
            }
        }
    }
}

fn options(metadata: &[(String, String)]) -> Result<ImportOptions, Problem> {
    let refuse = |cause: String| invalid(format!("the object's metadata: {cause}"));
    let mut given = metadata.iter().flat_map(|(name, value)| read_option(name, value));
    let reading = given.try_fold(ReadOptions::default(), |reading, more| more.map(|more| more.or(reading)));
    let reading = reading.map_err(|cause| refuse(cause.to_string()))?;

    let named = metadata.iter().map(|(name, value)| (name.replace('-', "_"), value));
    let mut given =
        named.filter(|(name, _)| DETAILS.contains(&&**name)).flat_map(|(name, it)| read_field(&name, it, &reading));
    let details = given.try_fold(Details::default(), |details, more| more.map(|more| more.or(details)));
    let details = details.map_err(|cause| refuse(cause.to_string()))?;

    let mut given = metadata.iter().flat_map(|(name, value)| Hints::from_field(name, value));
    let hints = given.try_fold(Hints::default(), |hints, more| more.map(|more| more.or(hints)));
    let hints = hints.map_err(|cause| refuse(cause.to_string()))?;
    Ok(ImportOptions { details, hints, ..ImportOptions::default() }.read_with(reading))
}

/// What is said here stays on the broker, so a detail that may name a conversation is left out.
fn blame(problem: Problem) -> Failure {
    match problem.code {
        Code::Unavailable | Code::TooManyRequests => Failure::Outage(problem.detail),
        // The download broke off, or the store slipped.
        Code::BadRequest | Code::Internal => Failure::Transient(problem.detail),
        _ if problem == Problem::being_erased() => Failure::Transient(problem.detail),
        Code::InvalidInput | Code::TooLarge => Failure::Permanent(problem.detail),
        Code::Erased => Failure::permanent("the call was erased, and may not come back"),
        Code::Held => Failure::permanent("a legal hold forbids replacing the call"),
        Code::Conflict => Failure::permanent("conflict: its id is that of a call with other content or details"),
        _ => Failure::Permanent(problem.title),
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    #[test]
    fn the_published_schema_is_current() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schemas/ingest-requested.v1.json");
        let current = format!("{:#}\n", schemars::schema_for!(Request).as_value());
        if env::var_os("CALLMEM_TEST_REWRITE").is_some() {
            fs::write(file, &current).unwrap();
        }
        assert_eq!(fs::read_to_string(file).unwrap(), current, "run this test with CALLMEM_TEST_REWRITE=1");
    }
}
