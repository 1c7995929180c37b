//! Amazon Connect's contact records, and the names that it gives a contact's files.

use callmem_domain::{Details, Identifiers, ReadOptions, Rendition};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde_json::{Deserializer, Value};

use crate::{
    Format, FormatError, Reading, check_id,
    details::{self, name},
    error::Problem,
    text,
};

const ID_CHARS: usize = 36;
/// Any two tell a contact record, even a faulty one, from an agent's event or a transcript.
const TELLING: [&str; 5] = [
    "AWSContactTraceRecordFormatVersion",
    "ContactId",
    "InitiationMethod",
    "InitiationTimestamp",
    "LastUpdateTimestamp",
];

/// What a contact record says of a call. Its attributes are left out: each flow gives them meanings of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct ContactRecord {
    pub id: String,
    /// A record may be delivered again, with more in it.
    pub updated_at: Timestamp,
    /// The names of its recordings and chat transcripts, which need not hold its id.
    pub files: Vec<String>,
    started_at: Timestamp,
    identifiers: Identifiers,
    metadata: Vec<(&'static str, String)>,
}

/// What the name of one of a contact's files says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContactFile<'a> {
    pub id: &'a str,
    pub rendition: Rendition,
    /// When the agent was connected. Only the names that Connect itself gives have it.
    pub started_at: Option<Timestamp>,
}

/// The records in a file, which has them in a list, on a line each or, as Firehose writes them, end to end. `None` if
/// it is some other kind of file.
pub fn read_contact_records(bytes: &[u8]) -> Option<Vec<Result<ContactRecord, FormatError>>> {
    let may_hold_any = |text: &str| ["\"InitiationTimestamp\"", TELLING[0]].iter().any(|key| text.contains(key));
    let text = text::decode(bytes).ok().filter(|text| may_hold_any(text))?;
    let (mut records, mut number) = (Vec::new(), 0);
    for value in Deserializer::from_str(&text).into_iter() {
        let values = match value {
            Ok(Value::Array(values)) => values,
            Ok(value) => vec![value],
            Err(_) if records.is_empty() => return None,
            Err(error) => {
                records.push(Err(Problem::BrokenRecords.on_line(error.line())));
                break;
            }
        };
        for value in values {
            number += 1;
            // A stream may carry agents' events too.
            if TELLING.iter().filter(|key| value.get(key).is_some()).count() > 1 {
                records.push(ContactRecord::of(&value).map_err(|cause| cause.in_record(number)));
            }
        }
    }
    (!records.is_empty()).then_some(records)
}

impl ContactRecord {
    fn of(record: &Value) -> Result<Self, FormatError> {
        let text = |pointer: &str| record.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
        let word = |pointer: &str| name(text(pointer)?).ok();
        let time = |field: &'static str| match &record[field] {
            blank if blank.is_null() || blank == "" => Ok(None),
            time => {
                time.as_str().and_then(|it| it.parse::<Timestamp>().ok()).map(Some).ok_or(Problem::NotTime.of(field))
            }
        };
        let id = match &record["ContactId"] {
            Value::String(id) => details::id(id),
            Value::Null => Err(Problem::Missing),
            _ => Err(Problem::Expected("a string")),
        };
        let id = id.map_err(|problem| problem.of("ContactId"))?;
        let initiated_at = time("InitiationTimestamp")?.ok_or(Problem::Missing.of("InitiationTimestamp"))?;

        // Whoever dialled, this end is the customer's, unless the centre was calling itself.
        let address = word("/CustomerEndpoint/Address").filter(|it| Some(&**it) != text("/SystemEndpoint/Address"));
        let identifiers = match text("/CustomerEndpoint/Type") {
            Some("EMAIL_ADDRESS") => Identifiers { email: address, phone: None },
            // A withheld number is a word, such as "anonymous".
            _ => Identifiers { phone: address.filter(|it| !it.contains(char::is_alphabetic)), email: None },
        };
        let metadata = [
            ("agent", word("/Agent/Username")),
            ("queue", word("/Queue/Name")),
            ("channel", word("/Channel").map(|it| it.to_lowercase())),
            ("initiation", word("/InitiationMethod").map(|it| it.to_lowercase())),
            ("initial_contact_id", word("/InitialContactId").filter(|initial| *initial != id)),
        ];
        let recordings = record["Recordings"].as_array().into_iter().flatten().chain([&record["Recording"]]);
        let files = recordings.filter_map(|recording| recording["Location"].as_str()?.rsplit('/').next());
        Ok(Self {
            files: files.filter(|file| !file.starts_with(&id)).map(String::from).collect(),
            id,
            updated_at: time("LastUpdateTimestamp")?.unwrap_or(initiated_at),
            // A callback is initiated when it is asked for, which may be the day before.
            started_at: time("ConnectedToSystemTimestamp")?.map_or(initiated_at, |it| it.max(initiated_at)),
            identifiers,
            metadata: metadata.into_iter().filter_map(|(key, value)| Some((key, value?))).collect(),
        })
    }

    pub fn details(&self, options: &ReadOptions) -> Details {
        Details {
            identifiers: self.identifiers.clone(),
            started_at: Some(options.local(self.started_at)),
            metadata: self.metadata.iter().map(|(key, value)| (key.to_string(), value.as_str().into())).collect(),
            ..Details::default()
        }
    }
}

impl<'a> ContactFile<'a> {
    /// For any path whose name begins with a UUID.
    pub fn of(path: &'a str) -> Option<Self> {
        let mut segments = path.rsplit('/');
        let (id, rest) = segments.next()?.split_at_checked(ID_CHARS)?;
        let is_in_place =
            |(at, c): (usize, char)| if [8, 13, 18, 23].contains(&at) { c == '-' } else { c.is_ascii_hexdigit() };
        id.char_indices().all(is_in_place).then_some(())?;

        let rest = rest.to_ascii_lowercase();
        let rendition = match (rest.ends_with(".json"), rest.contains("_redacted")) {
            (true, false) => Rendition::Transcript,
            (true, true) => Rendition::RedactedTranscript,
            (false, _) if segments.any(|folder| folder == "ivr") => Rendition::MenuRecording,
            (false, false) => Rendition::Recording,
            (false, true) => Rendition::RedactedRecording,
        };
        Some(Self { id, rendition, started_at: time_in(&rest) })
    }
}

/// `_20260305t15:00_utc.wav` or `_analysis_2026-03-05t15:00:00z.json`, with anything for a colon, as Windows has none.
fn time_in(rest: &str) -> Option<Timestamp> {
    let is_analysis = ["_analysis_", "_call_recording_redacted_"].iter().any(|start| rest.starts_with(start));
    let rest = rest.replace("%3a", "");
    let (time, _) = rest.split_once("_utc").or_else(|| rest.split_once('z').filter(|_| is_analysis))?;
    let digits = String::from_iter(time.chars().filter(char::is_ascii_digit));
    let time =
        [12, 14].contains(&digits.len()).then(|| DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}")))?;
    TimeZone::UTC.to_timestamp(time.ok()?).ok()
}

impl Reading {
    /// The contact that it is a transcript of, if its vendor says so. In anybody else's file that word may mean a person.
    pub fn contact(&self) -> Option<(&str, Rendition)> {
        let metadata = &self.transcript.details.metadata;
        let id = metadata.get("contact_id")?.as_str().filter(|id| check_id(id).is_ok())?;
        let is_redacted = metadata.get("redacted").is_some_and(|it| it == true);
        matches!(self.format, Format::ContactLens | Format::CallAnalytics)
            .then_some((id, if is_redacted { Rendition::RedactedTranscript } else { Rendition::Transcript }))
    }
}
