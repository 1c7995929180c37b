//! `POST /v1/imports`: a file of any number of calls.

use std::{iter::Enumerate, vec};

use axum::extract::{Request, State};
use callmem_formats::{FormatError, MAX_FILE_BYTES, ReadOptions, Reading};
use callmem_http::{Accepted, ImportOptions, Imported, Limits, Lines, Problem, imports::Notify};
use callmem_runtime::blocking;
use callmem_store::{Attempt, Position};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};

use crate::{
    Ingest,
    admit::Submission,
    idempotency::Sender,
    invalid,
    room::{Pace, Share},
    upload::Upload,
};

pub async fn import(State(ingest): State<Ingest>, sender: Sender, form: Request) -> Result<Lines<Imported>, Problem> {
    let pace = Pace::new(form.extensions().get().and_then(|limits: &Limits| limits.backlog));
    // The reader refuses a file past its limit, so there is no need to take in more.
    let (mut options, upload) =
        ingest.read_form(&sender.grant.tenant, form, ReadOptions::default(), MAX_FILE_BYTES).await?;
    options.notify.get_or_insert(Notify::Recent);
    let results = ingest.import(sender, options, upload, pace).await?;
    Ok(Lines::new(results.map(|result| result.map_or_else(|error| Imported::Refused { error }, Imported::Accepted))))
}

impl Ingest {
    /// Each call is admitted as its result is read, so that a long file cannot run far ahead of its reader.
    pub async fn import(
        self,
        sender: Sender,
        options: ImportOptions,
        upload: Upload,
        pace: Pace,
    ) -> Result<BoxStream<'static, Result<Accepted, Problem>>, Problem> {
        let tenant = &sender.grant.tenant;
        let (bytes, share) = match upload {
            Upload::Text(bytes, share) => (bytes, share),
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
        if (options.details.id.is_some() || options.contact.is_some()) && transcripts.len() > 1 {
            return Err(invalid(format!("one id was given, but the file holds {} conversations", transcripts.len())));
        }
        let attempt = self.attempt(&sender, ("import", digest.as_bytes(), &options)).await?;
        self.refuse_if_reused(tenant, attempt).await?;

        let calls = transcripts.into_iter().enumerate();
        let import = Import { items: calls.len(), calls, ingest: self, sender, options, attempt, pace, _share: share };
        Ok(stream::unfold(Some(import), async |import| import?.next().await).boxed())
    }
}

/// The calls of a file that are yet to be admitted.
struct Import {
    ingest: Ingest,
    sender: Sender,
    options: ImportOptions,
    attempt: Option<Attempt>,
    calls: Enumerate<vec::IntoIter<Result<Reading, FormatError>>>,
    items: usize,
    pace: Pace,
    _share: Share,
}

impl Import {
    /// The next result, and the rest of the file unless it is given up.
    async fn next(mut self) -> Option<(Result<Accepted, Problem>, Option<Self>)> {
        let (item, reading) = self.calls.next()?;
        Some(match self.pace.wait(&self.ingest.ports, &self.sender.grant.tenant).await {
            Ok(()) => (self.admit(item, reading).await, Some(self)),
            Err(problem) => (Err(problem), None),
        })
    }

    async fn admit(&self, item: usize, reading: Result<Reading, FormatError>) -> Result<Accepted, Problem> {
        let (staged, undated) =
            self.ingest.stage_reading(&self.sender.grant.tenant, reading.map_err(invalid)?, &self.options).await?;
        let attempt = self.attempt.map(|attempt| Attempt { item, ..attempt });
        let submission = Submission::new(&self.sender, &self.options, attempt).at(Position { item, items: self.items });
        Ok(Accepted { undated, ..self.ingest.admit_or_discard(submission, staged).await? })
    }
}
