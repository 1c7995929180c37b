//! Words and phrases as recognisers write them. Their names differ, but no two use one name for different things.

use super::{Draft, Grain, Span, Voice};
use crate::{
    FormatError,
    details::Names,
    error::Problem,
    fields::{Fields, Value},
};

const TEXT: Names = &["text", "word", "content", "value", "transcript", "name"];
pub(crate) const START: Names = &[
    "start",
    "start_time",
    "start_offset",
    "begin_offset",
    "begin",
    "begin_time",
    "offset",
    "ts",
    "audio_start",
    "audio_window_start",
    "absolute_time",
    "timestamp",
    "time",
    "date_time",
    "timecode",
    "sent_at",
    "created_at",
];
pub(crate) const END: Names = &[
    "end",
    "end_time",
    "end_offset",
    "end_ts",
    "audio_end",
    "audio_window_end",
    "result_end_time",
    "result_end_offset",
    "stop",
];

impl Draft<'_> {
    pub fn add_item(&mut self, grain: Grain, item: &Fields, within: &Voice) -> Result<(), FormatError> {
        let text = item.text("punctuated_word")?.map_or_else(|| item.required_text(TEXT), Ok)?;
        let is_mark = item.is("type", "punctuation") || item.is("type", "punct");
        if is_mark && (item.is("attaches_to", "next") || text.starts_with(['¿', '¡', '(', '“'])) {
            self.open_with(&text)
        } else {
            let span = self.span(item)?;
            self.add(grain, &Voice::of(item).or(within), &text, span)
        }
    }

    /// Says whether there were any.
    pub fn add_words<'a>(
        &mut self,
        words: impl Iterator<Item = Fields<'a>>,
        within: &Voice,
    ) -> Result<bool, FormatError> {
        let mut any = false;
        for word in words {
            self.add_item(Grain::Word, &word.best(), within)?;
            any = true;
        }
        Ok(any)
    }

    /// A phrase by its words, which have finer times and speakers, or whole where it has no list of them.
    pub fn add_phrase(&mut self, phrase: &Fields, within: &Voice) -> Result<(), FormatError> {
        let voice = Voice::of(phrase).or(within);
        if self.add_words(phrase.list(["words", "items", "elements"]), &voice)? || !phrase.has(TEXT) {
            return Ok(());
        }
        self.add_item(Grain::Phrase, phrase, &voice)
    }

    pub fn span(&mut self, item: &Fields) -> Result<Span, FormatError> {
        let start = self.time(item, START)?;
        let end = match self.time(item, END)? {
            None => start.zip(self.time(item, &["duration"])?).map(|(start, length)| start + length),
            end => end,
        };
        let is_zero = self.omits_zero && end.is_some() && item.has("word");
        Ok(Span { start: start.or(is_zero.then_some(0.0)), end })
    }

    pub fn time(&mut self, item: &Fields, names: Names) -> Result<Option<f64>, FormatError> {
        let Some((value, unit)) = item.time(names) else { return Ok(None) };
        self.time_of(value, unit).map_err(|problem| problem.of(names[0]))
    }

    fn time_of(&mut self, value: Value, unit: Option<f64>) -> Result<Option<f64>, Problem> {
        let Some(parts) = value.json().filter(|json| json.is_object()).map(Fields::of) else {
            return self.seconds(&value.text()?, unit);
        };
        if let Some(absolute) = parts.get("absolute_time") {
            return self.seconds(&absolute.text()?, None);
        }
        // A protobuf duration, which leaves out zeros. Node's seconds are in two halves.
        let seconds = parts.label("seconds").or_else(|| parts.object("seconds").label("low"));
        let [seconds, nanos] = [seconds, parts.label("nanos")].map(|part| part.map_or(Ok(0.0), |it| it.parse::<f64>()));
        let total = seconds.ok().zip(nanos.ok()).map(|(seconds, nanos)| seconds + nanos / 1e9);
        self.seconds(&total.ok_or(Problem::NotOffset)?.to_string(), Some(1.0))
    }
}
