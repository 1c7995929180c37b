//! AssemblyAI: a transcript, its sentences or paragraphs, and both versions of its stream.

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, Grain, Span, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::AssemblyAi, unit: Some(1e-3), recognise, read };

fn recognise(transcript: &Fields) -> Option<Extent> {
    let has_model = transcript.has(["acoustic_model", "language_model", "speech_model", "audio_duration"]);
    let has_job = transcript.has("audio_url") && transcript.has("status");
    // Others have these lists too, with times in seconds.
    let item = transcript.list(["utterances", "sentences", "paragraphs", "words"]).take(5).last().unwrap_or_default();
    let ends_whole =
        item.label("end").is_some_and(|end| end.parse::<f64>().is_ok_and(|it| it.fract() == 0.0 && it >= 100.0));
    let has_items = item.has("text") && item.has("confidence") && ends_whole && !transcript.has("start");
    let is_live = transcript.has("turn_order") || transcript.has("message_type") && transcript.has("audio_start");
    extent(
        has_items || (has_model || has_job) && transcript.has(["text", "status"]) && !transcript.has("segments"),
        is_live,
    )
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    let mut parts = parts
        .filter(|part| !part.is("end_of_turn", "false") && !part.is("message_type", "PartialTranscript"))
        .peekable();
    while let Some(part) = parts.next() {
        note_language(draft, &part);
        if let Some(order) = part.label("turn_order") {
            // A finished turn is sent again once it is punctuated.
            if !parts.peek().is_some_and(|next| next.is("turn_order", &order)) {
                add_turn(&part, draft)?;
            }
        } else if part.has("message_type") {
            draft.add_item(Grain::Phrase, &part, &Voice::default())?;
        } else {
            read_transcript(&part, draft)?;
        }
    }
    Ok(())
}

fn read_transcript(transcript: &Fields, draft: &mut Draft) -> Result<(), FormatError> {
    draft.note("job_id", transcript.label("id"));
    draft.note_redacted(transcript.is("redact_pii", "true"));
    for (list, grain) in [
        ("utterances", Grain::Phrase),
        ("sentences", Grain::Phrase),
        ("paragraphs", Grain::Phrase),
        ("words", Grain::Word),
    ] {
        for item in transcript.list(list) {
            draft.add_item(grain, &item, &Voice::of(&item.first("words")))?;
        }
        if !draft.is_empty() {
            return Ok(());
        }
    }
    draft.add_prose(&transcript.text("text")?.unwrap_or_default(), Span::default())
}

fn add_turn(turn: &Fields, draft: &mut Draft) -> Result<(), FormatError> {
    let (first, last) = (turn.first("words"), turn.list("words").last().unwrap_or_default());
    let span = Span { start: draft.span(&first)?.start, end: draft.span(&last)?.end };
    draft.add(Grain::Phrase, &Voice::of(turn), &turn.required_text(&["transcript"])?, span)
}
