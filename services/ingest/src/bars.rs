//! What an erasure or a legal hold forbids.

use callmem_domain::{CallTime, ConversationKey, CustomerKey, Fingerprint, IdentifierKey, Stage};
use callmem_http::{Code, Problem};
use callmem_seal::HashKey;
use callmem_store::{
    Tx,
    erasure::{Arrival, Bar},
};

use crate::admit::Call;

/// How a call can be known again under any id and customer.
pub struct Likeness {
    content: Fingerprint,
    /// Of its content with each date that it was given, or with none.
    occasions: Vec<(Option<CallTime>, Fingerprint)>,
    undated: Fingerprint,
    started_at: Option<CallTime>,
    is_recording: bool,
}

impl Likeness {
    /// `started_at` is the call's own, unless its sender gave another.
    pub fn of(hashes: &HashKey, call: &Call, started_at: Option<CallTime>) -> Self {
        let on = |time: Option<CallTime>| {
            let instant = time.map_or(i64::MIN, |time| time.instant().as_microsecond());
            hashes.fingerprint(&[&call.digest.as_bytes()[..], &instant.to_be_bytes()].concat())
        };
        Self {
            content: hashes.fingerprint(call.digest.as_bytes()),
            occasions: [started_at, call.details.started_at].map(|time| (time, on(time))).into(),
            undated: on(None),
            started_at,
            is_recording: call.first == Stage::Split,
        }
    }

    pub async fn keep(&self, tx: &mut Tx, conversation: ConversationKey) -> Result<(), Problem> {
        for fingerprint in self.occasions.iter().map(|&(_, it)| it).chain([self.content]) {
            tx.add_fingerprint(conversation, fingerprint).await?;
        }
        Ok(())
    }

    /// Two calls can have the same few words, so those count only on the same date or with none. No two have the
    /// same sound.
    pub fn arriving(&self, conversation: ConversationKey, customer: CustomerKey, by: &[IdentifierKey]) -> Arrival {
        let dated = self.occasions.iter().filter(|(time, _)| time.is_some()).map(|&(_, it)| it);
        Arrival {
            conversation: Some(conversation),
            customer: Some(customer),
            identifiers: by.into(),
            likenesses: vec![if self.started_at.is_some() { self.undated } else { self.content }],
            proofs: dated.chain(self.is_recording.then_some(self.content)).collect(),
            started_at: self.started_at.map(|time| time.instant().as_microsecond()),
        }
    }
}

pub async fn refuse_if_erased(tx: &mut Tx, arrival: &Arrival) -> Result<(), Problem> {
    match tx.bar(arrival).await? {
        None => Ok(()),
        Some(Bar::Erased(receipt)) => Err(Code::Erased.because(format!(
            "erased: this call or its customer was erased (receipt {receipt}); only a new call, dated later, is taken"
        ))),
        Some(Bar::NotYet) => Err(Problem::being_erased()),
    }
}

/// `change` is what would be done to one of the customer's conversations.
pub async fn refuse_if_held(tx: &mut Tx, customer: CustomerKey, change: &str) -> Result<(), Problem> {
    if tx.is_held(customer).await? {
        return Err(
            Code::Held.because(format!("held: it cannot be {change} until its customer's legal hold is released"))
        );
    }
    Ok(())
}
