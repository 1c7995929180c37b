//! Remembers the files that calls came in, so that `POST /v1/imports/lookup` can say which need not be sent again.

use std::sync::Arc;

use axum::{Extension, extract::State};
use callmem_domain::{ConversationKey, Tenant};
use callmem_http::{
    Accepted, Caller, Code, ImportOptions, Lines, Payload, Problem,
    imports::{FileLookup, KnownFile},
};
use callmem_runtime::Failure;
use callmem_seal::HashKey;
use callmem_store::{Input, Stamp, Tx};
use futures::{StreamExt, stream};

use crate::{
    Ingest,
    admit::{Submission, fingerprint},
    decision::{Decision, decide},
};

pub async fn look_up(
    State(ingest): State<Ingest>,
    Extension(tenant): Caller,
    Payload(FileLookup { files }): Payload<FileLookup>,
) -> Result<Lines<KnownFile>, Problem> {
    if files.len() > FileLookup::MAX_FILES {
        return Err(Code::TooLarge.because(format!("at most {} files can be looked up at once", FileLookup::MAX_FILES)));
    }
    let hashes = ingest.ports.keys.hashes(&tenant).await?;
    let asked = Arc::new((ingest, tenant, hashes));
    Ok(Lines::new(stream::iter(files).then(move |options| {
        let asked = asked.clone();
        async move {
            let (ingest, tenant, hashes) = &*asked;
            // It is always safe to send a file again, and whatever failed here will then be reported.
            ingest.known(tenant, hashes, &options).await.ok().flatten().unwrap_or_default()
        }
    })))
}

/// Changes with the file, and with anything said of it that could change its calls.
fn stamp(hashes: &HashKey, options: &ImportOptions) -> Result<Option<Stamp>, Failure> {
    let (Some(origin), Some(_)) = (&options.origin, &options.version) else { return Ok(None) };
    let described = ImportOptions { replace: false, notify: None, ..options.clone() };
    Ok(Some(Stamp { file: fingerprint(hashes, &("file", origin))?, version: fingerprint(hashes, &described)? }))
}

impl Ingest {
    /// Keeps where the call came from: for an erasure to list, and so that the file need not be sent again.
    pub async fn note_file(
        &self,
        tx: &mut Tx,
        hashes: &HashKey,
        Submission { tenant, limited_to, options, position, .. }: Submission<'_>,
        conversation: ConversationKey,
        left: &Input,
    ) -> Result<(), Failure> {
        let others = options.contact.iter().flat_map(|contact| &contact.other_origins);
        let origins = options.origin.as_ref().or(options.source.as_ref()).into_iter().chain(others);
        for origin in Vec::from_iter(origins.filter_map(|it| self.masked(it))) {
            let key = self.ports.conversation_key(tenant, conversation).await?;
            tx.add_origin(&key, hashes, conversation, &origin).await?;
        }
        // Or a limited key could have somebody else's file passed over.
        if let Some(stamp) = stamp(hashes, options)?.filter(|_| limited_to.is_none()) {
            tx.add_imported(conversation, stamp, position, left).await?;
        }
        Ok(())
    }

    async fn known(
        &self,
        tenant: &Tenant,
        hashes: &HashKey,
        options: &ImportOptions,
    ) -> Result<Option<KnownFile>, Failure> {
        let Some(stamp) = stamp(hashes, options)? else { return Ok(None) };
        let mut tx = self.ports.store.read(tenant).await?;
        let Some(conversations) = tx.imported(stamp).await? else { return Ok(None) };
        let (recipe, mut known) = (self.recipe_for(hashes, options)?, KnownFile { calls: Vec::new(), finished: true });
        for conversation in conversations {
            let Some(row) = tx.conversation(conversation).await? else { return Ok(None) };
            let stored = tx.input(row.latest).await?;
            let Decision::Keep(status) =
                decide(Some((row.status, stored)), &Input { recipe, ..stored }, options.replace)
            else {
                return Ok(None);
            };
            let id = tx.header(&self.ports.conversation_key(tenant, conversation).await?, row.latest).await?.id;
            known.finished &= !tx.has_work(conversation).await?;
            known.calls.push(Accepted::of(id, status, true));
        }
        Ok(Some(known))
    }
}
