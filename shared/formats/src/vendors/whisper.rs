//! Whisper and what is built on it: OpenAI's API, WhisperX, whisper.cpp, Transformers, and vCon's own WTF.

use std::collections::HashMap;

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{Draft, END, Grain, START, Span, Voice, ends_sentence},
    error::Problem,
    fields::Fields,
    limits::MAX_SPEAKERS,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Whisper, unit: None, recognise, read };

/// A diarised list comes before the one that it was made from.
const SEGMENTS: [&str; 4] = ["speakers", "segments", "chunks", "transcription"];
const WORDS: [&str; 2] = ["word_segments", "words"];

fn recognise(result: &Fields) -> Option<Extent> {
    let has_words = result.first(WORDS).has(["word", "text"]) && result.time(START).is_none();
    let is_silent = result.has_list("segments") && result.has(["text", "language"]);
    extent(segments(result).is_some() || has_words || is_silent, false)
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    for result in parts {
        note_language(draft, &result.inside(["transcript", "result"]));
        let speakers = result.json("speakers").into_iter().flat_map(|by_id| by_id.entries()).take(MAX_SPEAKERS);
        let names = HashMap::from_iter(speakers.filter_map(|(id, it)| Some((id, Fields::of(it).label("label")?))));
        match segments(&result) {
            Some(list) => result.list(list).try_for_each(|segment| add_segment(&segment, &names, draft))?,
            None => add_unsegmented(&result, draft)?,
        }
    }
    Ok(())
}

fn segments(result: &Fields) -> Option<&'static str> {
    SEGMENTS.into_iter().find(|&list| result.list(list).take(2).any(|segment| segment.has("text")))
}

/// A segment's own speaker is surer than its words', unless these change at the end of a sentence.
fn add_segment(segment: &Fields, names: &HashMap<&str, String>, draft: &mut Draft) -> Result<(), FormatError> {
    let mut voice = Voice::of(segment);
    voice.speaker = voice.speaker.map(|id| names.get(&*id).cloned().unwrap_or(id));
    let named = || segment.list("words").filter_map(|word| Some((Voice::of(&word).speaker?, word)));
    let changes = named().zip(named().skip(1)).any(|((speaker, word), (next, _))| {
        speaker != next
            && (voice.speaker.is_none() || word.label(["word", "text"]).is_some_and(|it| ends_sentence(&it)))
    });
    if changes {
        return draft.add_words(segment.list("words"), &Voice::default()).map(drop);
    }
    let voice = voice.or(&Voice::named(named().next().map(|(speaker, _)| speaker).as_deref()));
    let span = span(segment, draft)?;
    draft.add(Grain::Phrase, &voice, &segment.required_text(&["text"])?, span)
}

fn span(segment: &Fields, draft: &mut Draft) -> Result<Span, FormatError> {
    let (pair, unit) = match (segment.json("timestamp").filter(|it| it.is_list()), segment.object("offsets")) {
        (Some(pair), _) => ([0, 1].map(|at| pair.items().nth(at)), 1.0),
        (None, offsets) if offsets.has("from") => ([offsets.json("from"), offsets.json("to")], 1e-3),
        _ => return draft.span(segment),
    };
    let [start, end] = pair.map(|time| time.map_or(Ok(None), |time| draft.seconds(time.source(), Some(unit))));
    let named = |name| move |problem: Problem| problem.of(name);
    Ok(Span { start: start.map_err(named("start"))?, end: end.map_err(named("end"))? })
}

/// OpenAI's words lack the text's punctuation, and split `$40.50` in two.
fn add_unsegmented(result: &Fields, draft: &mut Draft) -> Result<(), FormatError> {
    let words = || result.list(WORDS).filter(|word| !word.is("type", "spacing"));
    let has_speakers = words().any(|word| Voice::of(&word).speaker.is_some());
    let Some(text) = result.text("text")?.filter(|_| !has_speakers) else {
        return draft.add_words(words(), &Voice::default()).map(drop);
    };
    if text.split_whitespace().count() != words().count() {
        let (first, last) = (words().next().unwrap_or_default(), words().last().unwrap_or_default());
        let span = Span { start: draft.time(&first, START)?, end: draft.time(&last, END)? };
        return draft.add_prose(&text, span);
    }
    text.split_whitespace().zip(words()).try_for_each(|(spelling, word)| {
        let span = draft.span(&word)?;
        draft.add(Grain::Word, &Voice::default(), spelling, span)
    })
}
