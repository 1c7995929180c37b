//! Reading summaries.

use callmem_domain::{Header, MaskedTurn, Record, Revision, Tenant};
use callmem_summary::CallSummary;

use crate::{Failure, Ports};

impl Ports {
    /// The summary to show with a conversation.
    pub async fn summary_to_show(
        &self,
        _tenant: &Tenant,
        _revision: Revision,
        _header: &Header,
        _turns: &[MaskedTurn],
        _records: &[Record],
    ) -> Result<Option<CallSummary>, Failure> {
        Ok(None)
    }
}
