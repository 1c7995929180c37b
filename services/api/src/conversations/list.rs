//! The list of calls. What a filter asks about is sealed, so it looks through them in order, and only so far a request.

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, Header, Metadata, Status, Tenant};
use callmem_http::{Access, Caller, Code, Limits, ListOptions, Listed, Listing, Problem, Query};
use callmem_recall::{Window, metadata_pairs};
use callmem_store::{Conversation, Cursor, Tx};
use callmem_summary::{Digest, Mark};

use crate::{Api, audio};

const MOST_LOOKED_AT: u32 = 5000;
const AT_ONCE: u32 = 250;

struct Filter {
    family: Option<Vec<CustomerKey>>,
    status: Option<Status>,
    window: Window,
    /// Each with whether a call must have it, or lack it.
    marks: Vec<(Mark, bool)>,
    metadata: Vec<(String, String)>,
}

struct Opened {
    row: Conversation,
    header: Header,
    digest: Option<Digest>,
}

pub async fn list(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(options): Query<ListOptions>,
) -> Result<Json<Listing>, Problem> {
    let (size, customer) = (limits.page(options.limit)?, access.confine(options.customer.clone()).await?);
    api.page(&tenant, ListOptions { customer, ..options }, size).await.map(Json)
}

impl Api {
    pub(crate) async fn page(&self, tenant: &Tenant, options: ListOptions, size: u32) -> Result<Listing, Problem> {
        let mut filter = Filter::of(&options)?;
        let asked = options.cursor.map(|cursor| cursor.parse()).transpose().map_err(|_| Problem::bad_cursor())?;
        if let Some(id) = options.customer {
            filter.family = Some(self.ports.family(tenant, self.ports.keys.hashes(tenant).await?.customer(&id)).await?);
        }
        let (during, mut tx) = (filter.window.micros(), self.ports.store.read(tenant).await?);
        let mut after = asked.unwrap_or(Cursor::at(i64::MAX)).min(Cursor::at(during.end));
        let (mut conversations, mut looked_at, mut batch) = (Vec::new(), 0, size.min(AT_ONCE));

        while looked_at < MOST_LOOKED_AT.max(size) {
            let mut rows = filter.candidates(&mut tx, after, batch).await?;
            rows.retain(|row| row.cursor >= Cursor::at(during.start));
            let next = rows.get(batch as usize - 1).map(|last| last.cursor);
            for call in open(self, &mut tx, rows).await?.into_iter().filter(|call| filter.admits(call)) {
                let cursor = call.row.cursor;
                conversations.push(describe(&mut tx, call).await?);
                if conversations.len() == size as usize {
                    return Ok(Listing { conversations, cursor: Some(cursor.to_string()) });
                }
            }
            let Some(next) = next else { return Ok(Listing { conversations, cursor: None }) };
            (after, looked_at, batch) = (next, looked_at + batch, AT_ONCE);
        }
        Ok(Listing { conversations, cursor: Some(after.to_string()) })
    }
}

impl Filter {
    fn of(options: &ListOptions) -> Result<Self, Problem> {
        let &ListOptions { status, since, until, topic, complaint, outcome, .. } = options;
        let window = Window { since, until };
        if window.is_backwards() {
            return Err(Code::BadRequest.because("since is later than until"));
        }
        let pair = options.metadata.as_ref().map(|pair| pair.split_once('=').ok_or(())).transpose();
        let pair = pair.map_err(|()| Code::BadRequest.because("write metadata as KEY=VALUE"))?;
        let metadata = metadata_pairs(&Metadata::from_iter(pair.map(|(key, value)| (key.into(), value.into()))));
        let wanted = [topic.map(Mark::Topic), outcome.map(Mark::Ended)].into_iter().flatten().map(|mark| (mark, true));
        let marks = wanted.chain(complaint.map(|is_wanted| (Mark::Complaint, is_wanted))).collect();
        Ok(Self { family: None, status, window, marks, metadata })
    }

    /// By the narrowest index that there is for it.
    async fn candidates(&self, tx: &mut Tx, after: Cursor, limit: u32) -> Result<Vec<Conversation>, Problem> {
        Ok(match (&self.family, self.status) {
            (Some(family), _) => tx.calls_of(family, Some(after), limit).await?,
            (None, None | Some(Status::Complete)) => tx.conversations(None, Some(after), limit).await?,
            (None, Some(status)) => tx.unfinished(status, Some(after), limit).await?,
        })
    }

    fn admits(&self, Opened { row, header, digest }: &Opened) -> bool {
        let has = |mark| digest.as_ref().is_some_and(|digest| digest.marks().any(|own| own == mark));
        self.status.is_none_or(|status| status == row.status)
            && self.window.admits(header.started_at)
            && self.marks.iter().all(|&(mark, is_wanted)| has(mark) == is_wanted)
            && self.metadata.iter().all(|pair| metadata_pairs(&header.metadata).contains(pair))
    }
}

/// Any that has been erased since its row was read is left out.
async fn open(api: &Api, tx: &mut Tx, rows: Vec<Conversation>) -> Result<Vec<Opened>, Problem> {
    let conversations = Vec::from_iter(rows.iter().map(|row| row.shown.conversation));
    let keys = api.ports.keys.of_conversations(tx.tenant(), &conversations).await?;
    let (mut headers, digests) = (tx.shown_headers(&keys).await?, tx.digests(&conversations).await?);
    let mut opened = Vec::new();
    for row in rows {
        let Some(at) = headers.iter().position(|(revision, _)| *revision == row.shown) else { continue };
        let digest = digests.iter().find(|digest| digest.revision == row.shown);
        let digest = digest.map(|digest| digest.open(&keys[&row.shown.conversation])).transpose()?;
        opened.push(Opened { row, header: headers.swap_remove(at).1, digest });
    }
    Ok(opened)
}

async fn describe(tx: &mut Tx, Opened { row, header, digest }: Opened) -> Result<Listed, Problem> {
    let digest = digest.as_ref();
    Ok(Listed {
        turn_count: tx.turn_count(row.shown).await?,
        record_count: tx.record_count(row.shown).await?,
        audio: tx.recording(row.shown).await?.and_then(|recording| recording.extent()).map(audio::describe),
        reason: digest.and_then(Digest::reason).map(String::from),
        topics: digest.into_iter().flat_map(Digest::topics).collect(),
        complaint: digest.is_some_and(|digest| digest.marks().any(|mark| mark == Mark::Complaint)),
        outcome: digest.and_then(Digest::ending),
        heading: super::heading(header, row),
    })
}
