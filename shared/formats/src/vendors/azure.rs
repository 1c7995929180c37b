//! Azure Speech: batch transcription in versions 2 and 3, fast transcription, and the SDK's live results.

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    details::Names,
    draft::{Draft, Grain, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Azure, unit: Some(1e-7), recognise, read };

const TEXT: Names = &["display", "display_text", "text", "lexical"];
const PHRASES: Names = &["recognized_phrases", "segment_results", "phrases"];

fn recognise(file: &Fields) -> Option<Extent> {
    let is_whole = file.has(["recognized_phrases", "segment_results", "audio_file_results", "combined_phrases"])
        || file.first("phrases").has("offset_milliseconds");
    extent(is_whole, file.has("recognition_status"))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for part in parts {
        // Version 2 has a file for each channel.
        for (index, file) in part.list("audio_file_results").enumerate() {
            file.list(PHRASES).try_for_each(|phrase| add(phrase, &Voice::on(index), draft))?;
        }
        let live = part.has("recognition_status").then(|| part.clone());
        part.list(PHRASES).chain(live).try_for_each(|phrase| add(phrase, &Voice::default(), draft))?;
    }
    Ok(())
}

/// A phrase is read whole, since its list of words is unpunctuated and spells numbers out.
fn add(phrase: Fields, within: &Voice, draft: &mut Draft) -> Result<(), FormatError> {
    let phrase = phrase.best();
    // Silence and noise have a status, and no words.
    if !phrase.has(TEXT) && phrase.has("recognition_status") && !phrase.is("recognition_status", "success") {
        return Ok(());
    }
    note_language(draft, &phrase.inside("primary_language"));
    let mut voice = Voice::of(&phrase).or(within);
    // These are numbers given to strangers, and say nothing of their roles.
    voice.speaker = voice.speaker.map(|label| label.strip_prefix("Guest-").unwrap_or(&label).into());
    let span = draft.span(&phrase)?;
    draft.add(Grain::Phrase, &voice, &phrase.required_text(TEXT)?, span)
}
