//! Deepgram: a recording's channels or utterances, a stream's results, and Flux's turns.

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, Grain, Span, Voice},
    fields::Fields,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Deepgram, unit: Some(1.0), recognise, read };

fn recognise(response: &Fields) -> Option<Extent> {
    let results = response.inside("results");
    let utterance = results.first("utterances");
    let is_whole =
        results.first("channels").has("alternatives") || utterance.has("transcript") && utterance.has("words");
    extent(is_whole, response.object("channel").has("alternatives") || response.is("type", "TurnInfo"))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for part in parts {
        draft.note("job_id", part.inside("metadata").label("request_id"));
        if part.is("event", "EndOfTurn") {
            draft.add_item(Grain::Turn, &part, &Voice::default())?;
        } else if !part.object("channel").has("alternatives") {
            read_recording(&part.inside("results"), draft)?;
        } else if !part.is("is_final", "false") {
            let index = part.json("channel_index").and_then(|index| index.items().next());
            let voice = index.map(|index| Voice::on(index.source())).unwrap_or_default();
            draft.add_phrase(&part.object("channel").best().over(part), &voice)?;
        }
    }
    Ok(())
}

fn read_recording(results: &Fields, draft: &mut Draft) -> Result<(), FormatError> {
    note_language(draft, &results.first("channels"));
    for utterance in results.list("utterances") {
        draft.add_phrase(&utterance, &Voice::default())?;
    }
    if !draft.is_empty() {
        return Ok(());
    }
    for (index, channel) in results.list("channels").enumerate() {
        let (best, voice) = (channel.best(), Voice::on(index));
        let mut any = draft.add_words(best.list("words"), &voice)?;
        for paragraph in best.object("paragraphs").list("paragraphs").take(if any { 0 } else { usize::MAX }) {
            any |= draft.add_words(paragraph.list("sentences"), &Voice::of(&paragraph).or(&voice))?;
        }
        if !any {
            draft.add_prose_by(&voice, &best.text("transcript")?.unwrap_or_default(), Span::default())?;
        }
    }
    Ok(())
}
