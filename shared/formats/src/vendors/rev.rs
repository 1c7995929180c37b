//! Rev.ai: monologues, and a stream's hypotheses.

use super::{Extent, Vendor, extent};
use crate::{
    Format, FormatError,
    draft::{Draft, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::RevAi, unit: Some(1.0), recognise, read };

fn recognise(file: &Fields) -> Option<Extent> {
    extent(file.has_list("monologues"), file.first("elements").has("value"))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for part in parts {
        let bare = (!part.is("type", "partial")).then(|| part.clone());
        for monologue in part.list("monologues").chain(bare) {
            let name = monologue.object("speaker_info").label("display_name");
            let voice = Voice::named(name.as_deref()).or(&Voice::of(&monologue));
            draft.add_words(monologue.list("elements"), &voice)?;
        }
    }
    Ok(())
}
