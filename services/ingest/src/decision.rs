//! What to do with a call whose id may already be taken.

use callmem_domain::Status;
use callmem_store::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Open,
    Keep(Status),
    /// To another file of the same call.
    Yield(Status),
    Retry,
    Conflict,
}

/// `stored` is the latest revision of the conversation that has the call's id.
pub fn decide(stored: Option<(Status, Input)>, sent: &Input, replace: bool) -> Decision {
    let Some((status, stored)) = stored else { return Decision::Open };
    let is_same_call = (stored.content, stored.details) == (sent.content, sent.details);
    let has_failed = matches!(status, Status::Failed | Status::Partial);
    if replace && (!is_same_call || has_failed || stored.recipe != sent.recipe) {
        Decision::Open
    } else if !is_same_call {
        Decision::Conflict
    } else if has_failed {
        Decision::Retry
    } else {
        Decision::Keep(status)
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::{
        CustomerKey, Fingerprint, StagingId,
        Status::{Complete, Failed, Processing},
    };

    use super::{Decision::*, *};

    #[test]
    fn only_a_new_call_or_a_real_replacement_opens_a_revision() {
        let (this, other) = (Fingerprint([0; 16]), Fingerprint([1; 16]));
        let sent = Input {
            customer: CustomerKey([0; 16]),
            content: this,
            details: this,
            recipe: this,
            staging: StagingId([0; 16]),
        };
        for (stored, without_replace, with_replace) in [
            (None, Open, Open),
            (Some((Complete, sent)), Keep(Complete), Keep(Complete)),
            (Some((Processing, sent)), Keep(Processing), Keep(Processing)),
            (Some((Complete, Input { recipe: other, ..sent })), Keep(Complete), Open),
            (Some((Complete, Input { details: other, ..sent })), Conflict, Open),
            (Some((Failed, Input { content: other, ..sent })), Conflict, Open),
            (Some((Failed, sent)), Retry, Open),
        ] {
            let decided = [false, true].map(|replace| decide(stored, &sent, replace));
            assert_eq!(decided, [without_replace, with_replace], "{stored:?}");
        }
    }
}
