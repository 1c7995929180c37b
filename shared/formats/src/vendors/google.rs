//! Google Speech-to-Text, versions 1 and 2, whole or streamed.

use std::collections::HashMap;

use super::{Extent, Vendor, extent, note_language};
use crate::{
    Format, FormatError,
    draft::{CHANNEL, Draft, END, Voice},
    error::Problem,
    fields::Fields,
    json::Json,
    limits::MAX_PIECES,
};

pub(super) const VENDOR: Vendor = Vendor { format: Format::Google, unit: Some(1.0), recognise, read };

/// A batch's result for each of its files, if this is the map of them.
pub(crate) fn by_file(results: Json<'_>) -> Option<impl Iterator<Item = Json<'_>>> {
    let (name, first) = results.entries().next()?;
    let is_map = name.contains("://") || Fields::of(first).has(["inline_result", "cloud_storage_result"]);
    is_map.then(|| results.entries().map(|(_, file)| file))
}

fn recognise(response: &Fields) -> Option<Extent> {
    let is_result = |result: &Fields| result.first("alternatives").has(["transcript", "words"]);
    let results = || response.list("results").take(100);
    let is_streamed = results().any(|result| result.has("stability") || result.is("is_final", "true"));
    let is_whole = results().any(|result| is_result(&result));
    extent(is_whole, is_whole && is_streamed || is_result(response))
}

fn read(parts: &mut dyn Iterator<Item = Fields>, draft: &mut Draft) -> Result<(), FormatError> {
    draft.omits_zero = true;
    let mut results = Vec::new();
    for part in parts {
        let bare = part.has("alternatives").then(|| part.clone());
        let is_final = |result: &Fields| result.is("is_final", "true") || !result.has(["is_final", "stability"]);
        for result in part.list("results").chain(bare).filter(is_final) {
            if results.len() == MAX_PIECES / 4 {
                return Err(Problem::TooLarge(MAX_PIECES / 4, "results in a conversation").into());
            }
            results.push(result.best());
        }
    }
    for result in without_repeats(results, draft)? {
        note_language(draft, &result);
        draft.add_phrase(&result, &Voice::default())?;
    }
    Ok(())
}

/// To name speakers, version 1 ends with a result that gives every word so far again.
fn without_repeats<'a>(results: Vec<Fields<'a>>, draft: &mut Draft) -> Result<Vec<Fields<'a>>, FormatError> {
    // For each channel, or for all, when the later results that name speakers begin.
    let (mut named_from, mut kept) = (HashMap::<Option<String>, Option<f64>>::new(), Vec::new());
    for result in results.into_iter().rev() {
        let (word, channel) = (result.first("words"), result.label(CHANNEL).filter(|tag| tag != "0"));
        let (span, is_named) = (draft.span(&word)?, Voice::of(&word).speaker.is_some());
        let ends = span.end.or(draft.time(&result, END)?);
        let repeats = |from: &Option<f64>| from.zip(ends).map_or(!is_named, |(from, ends)| from < ends);
        if named_from.get(&channel).into_iter().chain(named_from.get(&None)).any(repeats) {
            continue;
        } else if is_named {
            named_from.insert(channel, span.start);
        }
        kept.push(result);
    }
    kept.reverse();
    Ok(kept)
}
