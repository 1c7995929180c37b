//! `POST /v1/imports`: a file of any number of calls.

use std::sync::Arc;

use axum::extract::{Request, State};
use callmem_formats::{MAX_FILE_BYTES, ReadOptions};
use callmem_http::{Accepted, ImportOptions, Imported, Lines, Problem};
use callmem_runtime::blocking;
use callmem_store::Attempt;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};

use crate::{Ingest, admit::Submission, idempotency::Sender, invalid, upload::Upload};

pub async fn import(State(ingest): State<Ingest>, sender: Sender, form: Request) -> Result<Lines<Imported>, Problem> {
    // The reader refuses a file past its limit, so there is no need to take in more.
    let (options, upload) =
        ingest.read_form(&sender.grant.tenant, form, ReadOptions::default(), MAX_FILE_BYTES).await?;
    let results = ingest.import(sender, options, upload).await?;
    Ok(Lines::new(results.map(|result| result.map_or_else(|error| Imported::Refused { error }, Imported::Accepted))))
}

impl Ingest {
    /// Each call is admitted as its result is read, so that a long file cannot run far ahead of its reader.
    pub async fn import(
        self,
        sender: Sender,
        options: ImportOptions,
        upload: Upload,
    ) -> Result<BoxStream<'static, Result<Accepted, Problem>>, Problem> {
        let tenant = &sender.grant.tenant;
        let bytes = match upload {
            Upload::Text(bytes) => bytes,
            Upload::Recording(staged) => {
                let attempt = self.attempt(&sender, ("import", staged.call.digest.as_bytes(), &options)).await;
                let attempt = self.or_discard(tenant, &staged.staging, attempt).await?;
                let accepted = self.admit_or_discard(Submission::new(&sender, &options, attempt), *staged).await?;
                return Ok(stream::iter([Ok(accepted)]).boxed());
            }
        };

        let reading = options.reading();
        let (digest, transcripts) =
            blocking(move || (blake3::hash(&bytes), callmem_formats::read(&bytes, &reading))).await?;
        let transcripts = transcripts.map_err(invalid)?;
        if options.details.id.is_some() && transcripts.len() > 1 {
            return Err(invalid(format!("one id was given, but the file holds {} conversations", transcripts.len())));
        }
        let attempt = self.attempt(&sender, ("import", digest.as_bytes(), &options)).await?;
        self.refuse_if_reused(tenant, attempt).await?;

        let import = Arc::new((self, sender, options));
        let admitted = stream::iter(transcripts).enumerate().then(move |(item, transcript)| {
            let import = import.clone();
            async move {
                let (ingest, sender, options) = &*import;
                let (staged, undated) =
                    ingest.stage_reading(&sender.grant.tenant, transcript.map_err(invalid)?, options).await?;
                let attempt = attempt.map(|attempt| Attempt { item, ..attempt });
                let accepted = ingest.admit_or_discard(Submission::new(sender, options, attempt), staged).await?;
                Ok(Accepted { undated, ..accepted })
            }
        });
        Ok(admitted.boxed())
    }
}
