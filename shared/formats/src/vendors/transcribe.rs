//! Amazon Transcribe: a job's output, by speaker or by channel, and the events of a stream.

use super::{Extent, Spells, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, Grain, Span, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Transcribe, unit: Some(1.0), recognise, read };

fn recognise(job: &Fields) -> Option<Extent> {
    let results = job.inside("results");
    let is_job = results.first("items").has("alternatives")
        || results.has(["audio_segments", "channel_labels"])
        || job.has(["results", "items"]) && results.first("transcripts").has("transcript");
    extent(is_job, streamed(job).next().is_some_and(|result| result.has("alternatives") && result.has("is_partial")))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for part in parts {
        draft.note("job_id", part.label("job_name"));
        draft.note_redacted(part.is("is_redacted", "true"));
        read_job(&part.inside("results"), draft)?;
        for result in streamed(&part).filter(|result| result.is("is_partial", "false")) {
            note_language(draft, &result);
            draft.add_phrase(&result.best(), &Voice::default())?;
        }
    }
    Ok(())
}

/// The results of an event, however much of its wrapping was logged.
fn streamed<'a>(event: &Fields<'a>) -> impl Iterator<Item = Fields<'a>> {
    let transcript = event.inside("transcript_result_stream").inside("transcript_event").inside("transcript");
    transcript.list("results").chain(transcript.has("is_partial").then_some(transcript))
}

/// A job gives its words several times over. The fullest account is read.
fn read_job(results: &Fields, draft: &mut Draft) -> Result<(), FormatError> {
    note_language(draft, results);
    let speakers = Spells::of(results.object("speaker_labels").list("segments"), "speaker_label", draft)?;
    let mut any = false;
    for channel in results.object("channel_labels").list("channels") {
        any |= draft.add_words(channel.list("items"), &Voice::of(&channel))?;
    }
    if any || speakers.add_words(results.list("items"), draft)? {
        return Ok(());
    }
    for segment in results.list("audio_segments") {
        draft.add_item(Grain::Phrase, &segment, &Voice::default())?;
    }
    for whole in results.list("transcripts").take(usize::from(draft.is_empty())) {
        draft.add_prose(&whole.text("transcript")?.unwrap_or_default(), Span::default())?;
    }
    Ok(())
}
