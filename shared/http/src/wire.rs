use callmem_domain::{
    Cost, DateOrder, Details, Gap, Header, Hints, MaskedTurn, ReadOptions, Record, Status, Topic, Turn, Zone,
};
use callmem_recall::Moment;
use callmem_summary::{CallSummary, Ending};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    KeptAudio, Problem,
    imports::{Contact, Notify},
};

/// The first part of an import; the file is the second.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    /// These outrank what the file says.
    pub details: Details,
    pub replace: bool,
    /// The file's name.
    pub source: Option<String>,
    /// Where the file is kept, as a path or URL. An erasure lists it, as callmem does not delete originals.
    pub origin: Option<String>,
    /// Any text that changes when the file does. With `origin`, it lets the file be looked up before it is sent again.
    pub version: Option<String>,
    /// When the file was written.
    pub modified_at: Option<Timestamp>,
    /// Unless given, `recent` for an import and `all` for one conversation.
    pub notify: Option<Notify>,
    pub contact: Option<Contact>,
    /// The zone of the file's times that have no offset.
    pub timezone: Option<Zone>,
    /// How to read the file's dates such as 03/05/2026.
    pub date_order: Option<DateOrder>,
    #[serde(skip_serializing_if = "Hints::is_empty")]
    pub hints: Hints,
}

impl ImportOptions {
    pub fn reading(&self) -> ReadOptions {
        ReadOptions { timezone: self.timezone.clone(), date_order: self.date_order }
    }

    /// These options, with whatever `reading` says.
    pub fn read_with(self, reading: ReadOptions) -> Self {
        let ReadOptions { timezone, date_order } = reading.or(self.reading());
        Self { timezone, date_order, ..self }
    }
}

/// What became of one conversation in a file. An import answers with a line for each, in order.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Imported {
    Accepted(Accepted),
    Refused { error: Problem },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Accepted {
    pub id: String,
    pub status: Status,
    /// It was already there with the same content.
    pub unchanged: bool,
    /// Nobody named it, so its id was derived from its content.
    pub id_derived: bool,
    /// Nobody named its customer, so one was found or made up.
    pub customer_derived: bool,
    /// Why it has no start, though its file has a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undated: Option<String>,
    /// The conversation was made from another file of the same call, which is as good or better.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outranked: bool,
}

impl Accepted {
    /// Says nothing of how its ids came about.
    pub fn of(id: String, status: Status, unchanged: bool) -> Self {
        Self { id, status, unchanged, id_derived: false, customer_derived: false, undated: None, outranked: false }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WaitOptions {
    /// Seconds to hold the answer while the conversation is still being worked on.
    pub wait: u64,
    /// Wait for its background work too.
    pub summarized: bool,
}

/// Which conversation this is, and where it stands.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Heading {
    #[serde(flatten)]
    pub header: Header,
    pub revision: u32,
    pub status: Status,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Conversation {
    #[serde(flatten)]
    pub heading: Heading,
    pub turns: Vec<MaskedTurn>,
    pub records: Vec<Record>,
    /// Present if its sound is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audio: Option<KeptAudio>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<CallSummary>,
    /// The wait for its background work ran out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub summarizing: bool,
    pub gaps: Vec<Gap>,
    pub cost: Cost,
}

/// A conversation's unmasked turns. Only scratch stores give one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RawTranscript {
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListOptions {
    /// With every id merged with it.
    pub customer: Option<String>,
    pub status: Option<Status>,
    /// A day on the caller's own calendar, or a time with its offset. Both ends are included.
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    pub topic: Option<Topic>,
    /// Only calls with a complaint, or only those without.
    pub complaint: Option<bool>,
    pub outcome: Option<Ending>,
    /// `KEY=VALUE`, in any case.
    pub metadata: Option<String>,
    /// As the page before gave it.
    pub cursor: Option<String>,
    /// The most items in the page.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PageOptions {
    /// As the page before gave it.
    pub cursor: Option<String>,
    /// The most items in the page.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub conversations: Vec<Listed>,
    /// Asks for the next page, if there may be one. With a filter, a page can be short or empty and still have one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub heading: Heading,
    pub turn_count: usize,
    pub record_count: usize,
    /// Present if its sound is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audio: Option<KeptAudio>,
    /// Why they called, with no name, address or number in it. This and the rest come with its summary.
    pub reason: Option<String>,
    pub topics: Vec<Topic>,
    pub complaint: bool,
    pub outcome: Option<Ending>,
}
