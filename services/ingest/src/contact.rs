//! A call that is kept in several files is one conversation, whichever of them comes first.

use std::cmp::Ordering;

use callmem_domain::{Details, Header, Status, Tenant, UNASSIGNED};
use callmem_http::imports::Contact;
use callmem_runtime::Failure;
use callmem_store::{Conversation, Input, Provenance, Tx};

use crate::{
    Ingest,
    customer::CALLER,
    decision::{Decision, decide},
};

/// How a file compares with the one that its conversation was made from.
#[derive(Clone, Copy, Debug)]
pub struct Rivalry {
    rank: Ordering,
    /// It came with details that the conversation lacks.
    has_news: bool,
    /// When the details that are kept were last updated.
    described_at: Option<i64>,
}

pub fn provenance(contact: &Contact, rivalry: Option<Rivalry>) -> Provenance {
    let own = contact.described_at.map(|time| time.as_microsecond());
    Provenance { rendition: contact.rendition, described_at: own.max(rivalry.and_then(|it| it.described_at)) }
}

impl Ingest {
    /// Adds to `details` what the call's other files came with. None if the conversation was not made from one.
    pub async fn join(
        &self,
        tx: &mut Tx,
        tenant: &Tenant,
        stored: &Conversation,
        contact: &Contact,
        details: &mut Details,
    ) -> Result<Option<Rivalry>, Failure> {
        let conversation = stored.latest.conversation;
        let Some(earlier) = tx.provenance(conversation).await? else { return Ok(None) };
        let header = tx.header(&self.ports.conversation_key(tenant, conversation).await?, stored.latest).await?;
        let (kept, later) = (details_of(header), provenance(contact, None));

        let sent = std::mem::take(details);
        *details = if later.described_at >= earlier.described_at {
            sent.or(kept.clone())
        } else {
            // No record names the customer, so whoever did is not out of date.
            Details { customer: sent.customer.clone(), ..Details::default() }.or(kept.clone()).or(sent)
        };
        let mut masked = Details { metadata: self.rules.mask_metadata(details.metadata.clone()), ..details.clone() };
        masked.metadata.remove(OF_ONE_FILE);
        let rank = later.rendition.cmp(&earlier.rendition);
        Ok(Some(Rivalry { rank, has_news: masked != kept, described_at: earlier.described_at }))
    }
}

/// The metadata that is true of a file, and not of its call.
const OF_ONE_FILE: &str = "redacted";

fn details_of(Header { customer, identifiers, started_at, mut metadata, .. }: Header) -> Details {
    let is_made_up = [UNASSIGNED, CALLER].iter().any(|start| customer.starts_with(start));
    metadata.remove(OF_ONE_FILE);
    Details { id: None, customer: (!is_made_up).then_some(customer), identifiers, started_at, metadata }
}

impl Rivalry {
    pub fn decide(self, (status, stored): (Status, Input), sent: &Input, replace: bool) -> Decision {
        let is_same_file = stored.content == sent.content;
        match self.rank {
            _ if is_same_file && self.has_news => Decision::Open,
            _ if is_same_file => decide(Some((status, stored)), &Input { details: stored.details, ..*sent }, replace),
            _ if status == Status::Failed => Decision::Open,
            Ordering::Greater => Decision::Open,
            Ordering::Equal if replace => Decision::Open,
            // It may be another part of the call, which must not be dropped in silence.
            Ordering::Equal => Decision::Conflict,
            Ordering::Less => Decision::Yield(status),
        }
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::{
        CustomerKey, Fingerprint, StagingId,
        Status::{Complete, Failed},
    };

    use super::{Decision::*, Ordering::*, *};

    #[test]
    fn only_a_better_file_or_better_details_are_read_again() {
        let (this, other) = (Fingerprint([0; 16]), Fingerprint([1; 16]));
        let (customer, staging) = (CustomerKey([0; 16]), StagingId([0; 16]));
        let sent = Input { customer, content: this, details: this, recipe: this, staging };
        for (rank, content, has_news, status, without_replace, with_replace) in [
            (Greater, other, false, Complete, Open, Open),
            (Less, other, true, Complete, Yield(Complete), Yield(Complete)),
            (Less, other, false, Failed, Open, Open),
            (Equal, other, false, Complete, Conflict, Open),
            (Equal, this, false, Complete, Keep(Complete), Keep(Complete)),
            (Equal, this, false, Failed, Retry, Open),
            (Equal, this, true, Complete, Open, Open),
        ] {
            let (rivalry, stored) =
                (Rivalry { rank, has_news, described_at: None }, Input { content, details: other, ..sent });
            let decided = [false, true].map(|replace| rivalry.decide((status, stored), &sent, replace));
            assert_eq!(decided, [without_replace, with_replace], "{rivalry:?} {status}");
        }
    }
}
