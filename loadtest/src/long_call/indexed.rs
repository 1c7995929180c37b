//! The texts that the indexer embeds for a call.

use anyhow::Result;
use callmem_extraction::{ExtractionSettings, Extractor};
use callmem_recall::Drafter;
use callmem_seal::DataKey;

use super::commands::Printed;

/// Its turns and facts. Its summary's few sentences are left out.
pub fn texts(Printed { header, turns, records }: &Printed) -> Result<Vec<String>> {
    let rules = Extractor::new(&ExtractionSettings::default())?;
    let drafter = Drafter::new(DataKey::generate().into(), rules, &header.metadata);
    let drafts = drafter.page(0, turns, records, &callmem_memory::claims(header, turns, records));
    Ok(drafts.into_iter().flatten().map(|draft| draft.text).collect())
}
