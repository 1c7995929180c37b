//! Calls that come as rows of who said what: those of a table, and chat messages.

use std::collections::HashMap;

use callmem_domain::{Details, ReadOptions};

use crate::{
    Format, FormatError, Reading,
    dates::Stamp,
    details::{Detail, Names, restore_digits},
    draft::{Draft, Grain, START, Span, Voice},
    error::Problem,
    fields::Fields,
    gathered::Gathered,
    limits::{MAX_ITEMS, TOO_MANY_CALLS},
};

pub(crate) const TEXT: Names = &[
    "text",
    "utterance",
    "utterance_text",
    "message_text",
    "content",
    "message",
    "transcript",
    "transcript_text",
    "transcription",
    "body",
    "sentence",
    "phrase",
    "dialogue",
    "speech",
    "words",
    "word",
    "line",
    "value",
];
/// These may hold a whole call.
pub(crate) const WHOLE: Names = &["transcript", "transcript_text", "transcription", "dialogue"];
pub(crate) const CALL_ID: Names = &[
    "conversation_id",
    "call_id",
    "call_sid",
    "contact_id",
    "interaction_id",
    "chat_id",
    "session_id",
    "dialogue_id",
    "transcript_id",
    "recording_id",
    "conv_id",
    "thread_id",
    "ticket_id",
];
pub(crate) const DATE: Names = &["date", "call_date", "call_start", "call_time"];
/// Kept as metadata. Other fields may repeat the words, which only turns have fully masked.
const KEPT: Names = &["language", "queue", "agent_name", "agent_id", "direction", "campaign", "department"];

/// The calls of a file, in the order of their first rows.
pub(crate) struct Calls<'o> {
    format: Format,
    options: &'o ReadOptions,
    drafts: Vec<Result<Draft<'o>, FormatError>>,
    by_id: HashMap<String, usize>,
    latest: Option<usize>,
    wholes: Gathered,
}

impl<'o> Calls<'o> {
    pub fn new(format: Format, options: &'o ReadOptions) -> Self {
        Self { format, options, drafts: Vec::new(), by_id: HashMap::new(), latest: None, wholes: Gathered::default() }
    }

    /// Lets `read` add to the call of this id, or else to the one before. Its error spoils that call alone.
    pub fn add(
        &mut self,
        id: Option<String>,
        line: usize,
        read: impl FnOnce(&mut Draft<'o>) -> Result<(), FormatError>,
    ) -> Result<(), FormatError> {
        let id =
            id.map(|id| restore_digits(&id).map(String::from)).transpose().map_err(|it| it.of("id").on_line(line))?;
        let known = id.as_ref().map_or(self.latest, |id| self.by_id.get(id).copied());
        let at = known.unwrap_or(self.drafts.len());
        if at == MAX_ITEMS {
            return Err(TOO_MANY_CALLS.into());
        } else if known.is_none() {
            let mut draft = Draft::new(self.format, self.options);
            let named = Detail::Id.set(&mut draft.details, id.as_deref().unwrap_or_default(), self.options);
            self.drafts.push(named.map(|()| draft).map_err(|error| error.on_line(line)));
            self.by_id.extend(id.map(|id| (id, at)));
        }
        self.latest = Some(at);
        if let Ok(draft) = &mut self.drafts[at]
            && let Err(error) = read(draft)
        {
            self.drafts[at] = Err(error.on_line(line));
        }
        Ok(())
    }

    /// A row that holds a whole call: its text, and what that was read as, unless it is only words.
    pub fn add_whole(
        &mut self,
        id: Option<String>,
        line: usize,
        row: &Fields,
        text: Result<(String, Option<Reading>), FormatError>,
    ) -> Result<(), FormatError> {
        let read = || {
            let (mut draft, (text, inner)) = (Draft::new(self.format, self.options), text?);
            Detail::Id.set_from_cell(&mut draft.details, &id.unwrap_or_default(), self.options)?;
            draft.describe(row)?;
            draft.date_by(row);
            let Some(mut call) = inner else {
                return draft.add_prose(&text, Span::default()).and_then(|()| draft.finish());
            };
            draft.lend(&mut call);
            Ok(call)
        };
        let call = read().map_err(|error| error.on_line(line));
        Ok(self.wholes.add([call])?)
    }

    pub fn finish(self) -> Vec<Result<Reading, FormatError>> {
        self.drafts.into_iter().map(|draft| draft?.finish()).chain(self.wholes.calls).collect()
    }
}

impl Draft<'_> {
    /// One turn, with whatever its row says of the whole call.
    pub fn add_row(&mut self, row: &Fields, text: &str) -> Result<(), FormatError> {
        self.describe(row)?;
        let time = row.label("time").filter(|_| row.time(&START[..2]).is_none());
        let in_two_columns = row.label(DATE).zip(time).map(|(day, time)| format!("{day} {time}"));
        let span = match in_two_columns.filter(|both| Stamp::parse(both).is_some()) {
            Some(both) => Span { start: self.seconds(&both, None).map_err(|it| it.of("time"))?, end: None },
            None => {
                self.date(&row.label(DATE).unwrap_or_default());
                self.span(row)?
            }
        };
        let voice = Voice::of(row).or(&Voice::named(row.label("name").as_deref()));
        self.add(if row.has("word") { Grain::Word } else { Grain::Turn }, &voice, text, span)
    }

    pub fn date_by(&mut self, fields: &Fields) {
        let given = fields.label(DATE).or_else(|| Some(fields.time(START)?.0.text().ok()?.into_owned()));
        self.date(&given.unwrap_or_default());
    }

    /// Takes the details that a row gives. Two customers in one call would mix their memories, so that is an error.
    pub fn describe(&mut self, row: &Fields) -> Result<(), FormatError> {
        let mut given = Details::default();
        for detail in [Detail::Customer, Detail::StartedAt, Detail::Phone, Detail::Email] {
            let Some(value) = row.label(detail.names()) else { continue };
            detail.set_from_cell(&mut given, &value, self.options)?;
        }
        if given.customer.as_ref().zip(self.details.customer.as_ref()).is_some_and(|(now, before)| now != before) {
            return Err(Problem::OtherCustomer.of("customer"));
        } else if given != Details::default() {
            self.details = std::mem::take(&mut self.details).or(given);
        }
        KEPT.iter().for_each(|&key| self.note(key, row.label(key)));
        Ok(())
    }
}
