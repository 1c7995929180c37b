//! Speechmatics: a job's results, a stream's `AddTranscript` messages, and the lists of version 1.

use super::{Extent, Spells, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Speechmatics, unit: Some(1.0), recognise, read };

fn recognise(file: &Fields) -> Option<Extent> {
    let is_word = |item: &Fields| item.first("alternatives").has("content");
    let is_whole = file.list("results").take(2).any(|item| is_word(&item))
        || file.has("job") && file.has_list(["results", "words"]);
    extent(is_whole, file.is("message", "AddTranscript") || file.is("message", "AddPartialTranscript") || is_word(file))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for part in parts.filter(|part| !part.is("message", "AddPartialTranscript")) {
        draft.note("job_id", part.object("job").label("id"));
        note_language(draft, &part.first("results").best());
        let bare = part.has("alternatives").then(|| part.clone());
        let words = part.list("results").chain(bare).filter(|item| !item.is("type", "speaker_change"));
        draft.add_words(words, &Voice { channel: part.label("channel"), ..Voice::default() })?;
        Spells::of(part.list("speakers"), "name", draft)?.add_words(part.list("words"), draft)?;
    }
    Ok(())
}
