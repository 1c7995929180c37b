//! What keeps the erased from coming back. Each check holds only within the transaction that makes it.

use callmem_domain::{
    ConversationKey, CustomerKey, ErasureId, Fingerprint, IdentifierKey, Stage, erasure::ErasureScope,
};
use sqlx::AssertSqlSafe;

use crate::{Result, StoreError, Tx, literals, placeholders};

/// All that could show a call to be one that an erasure covered.
#[derive(Clone, Debug, Default)]
pub struct Arrival {
    pub conversation: Option<ConversationKey>,
    pub customer: Option<CustomerKey>,
    pub identifiers: Vec<IdentifierKey>,
    /// Each shows it, unless the call is dated after the erasure.
    pub likenesses: Vec<Fingerprint>,
    /// Each shows it, whatever its date.
    pub proofs: Vec<Fingerprint>,
    pub started_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    Erased(ErasureId),
    /// It may come, once the keys and rows under its ids are gone. Until then they would take its own with them.
    NotYet,
}

impl Tx {
    pub async fn bar(&mut self, arrival: &Arrival) -> Result<Option<Bar>> {
        let ids = arrival.conversation.map(|key| key.0).into_iter().chain(arrival.customer.map(|key| key.0));
        let ids = Vec::from_iter(ids.map(Fingerprint));
        let identifiers = Vec::from_iter(arrival.identifiers.iter().map(|key| Fingerprint(key.0)));
        let names = [&ids[..], &identifiers, &arrival.likenesses, &arrival.proofs].concat();
        let select = format!(
            "SELECT name, id, scope, erased_at FROM tombstones it JOIN erasures ON erasures.tenant = $1 AND id = erasure
             WHERE it.tenant = $1 AND name IN ({}) ORDER BY erased_at DESC",
            placeholders(2, names.len())
        );
        let query = sqlx::query_as(AssertSqlSafe(select)).bind(self.tenant.as_str());
        let query = names.iter().fold(query, |query, name| query.bind(name.to_string()));
        let rows: Vec<(String, String, String, i64)> = query.fetch_all(&mut *self.sql).await?;

        let mut bar = None;
        for (name, erasure, scope, erased_at) in rows {
            let (name, erasure): (Fingerprint, _) = (name.parse()?, erasure.parse()?);
            let scope: ErasureScope = scope.parse().map_err(|_| StoreError::Malformed("scope"))?;
            let is_later = arrival.started_at.is_some_and(|time| time > erased_at) && !arrival.proofs.contains(&name);
            if !is_later && !scope.is_retention() {
                return Ok(Some(Bar::Erased(erasure)));
            }
            let is_in_the_way =
                |stage: &Option<Stage>| matches!(stage, None | Some(Stage::EraseKeys | Stage::EraseStore));
            if ids.contains(&name) && self.unanswered(erasure).await?.iter().any(is_in_the_way) {
                bar = Some(Bar::NotYet);
            }
        }
        Ok(bar)
    }

    /// Whether each of these conversations and documents is still there, so that text drawn from them may be stored.
    pub async fn has_sources(&mut self, sources: &[ConversationKey]) -> Result<bool> {
        let mut distinct = sources.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let names = literals(&distinct);
        let select = format!(
            "SELECT (SELECT COUNT(*) FROM conversations WHERE tenant = $1 AND conversation IN ({names}))
                  + (SELECT COUNT(*) FROM document_texts WHERE tenant = $1 AND document IN ({names}))"
        );
        Ok(self.count_of(select).await? == distinct.len() as u64)
    }
}
