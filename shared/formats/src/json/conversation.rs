//! One conversation. Fields that are not named here are ignored, so callmem's output reads back as input.

use callmem_domain::{Details, Metadata, ReadOptions, Role, Transcript, Turn};

use super::value::Json;
use crate::{
    FormatError,
    details::{Detail, Names, name, restore_digits},
    error::Problem,
    limits::{MAX_METADATA_BYTES, MAX_TEXT_BYTES, MAX_TURNS, TOO_MANY_TURNS, TOO_MUCH_TEXT},
    roles,
    text::Lines,
};

const TURNS: Names = &["turns"];

pub(super) fn has_turns(json: Json) -> bool {
    matches!(json.fields([TURNS]), Ok([Some(_)]))
}

/// `line` is where the conversation starts.
pub(super) fn read(json: Json, line: usize, options: &ReadOptions) -> Result<Transcript, FormatError> {
    transcript(json, Lines::new(json.source(), line), options).map_err(|error| error.on_line(line))
}

fn transcript(json: Json, mut lines: Lines, options: &ReadOptions) -> Result<Transcript, FormatError> {
    if !json.is_object() {
        return Err(Problem::NotConversation.into());
    }
    let [list] = json.fields([TURNS])?;
    let list = list.ok_or(Problem::NotConversation)?;
    if !list.is_list() {
        return Err(list.is_not("a list").of("turns"));
    }
    let members = list.members(MAX_TURNS).ok_or(TOO_MANY_TURNS)?;
    if members.is_empty() {
        return Err(Problem::Blank.of("turns"));
    }
    let read_turn = |(index, json): (usize, Json)| {
        turn(json).map_err(|error| error.in_turn(index).on_line(lines.of(json.source())))
    };
    let turns: Vec<Turn> = members.into_iter().enumerate().map(read_turn).collect::<Result<_, _>>()?;
    if turns.iter().map(|turn| turn.text.len()).sum::<usize>() > MAX_TEXT_BYTES {
        return Err(TOO_MUCH_TEXT.into());
    }
    Ok(Transcript { details: details(json, options)?, turns })
}

pub(super) fn details(json: Json, options: &ReadOptions) -> Result<Details, FormatError> {
    let [identifiers, metadata] = json.fields([&["identifiers"], &["metadata"]])?;
    let metadata = optional(metadata, "metadata", self::metadata)?.unwrap_or_default();
    let mut details = Details { metadata, ..Details::default() };
    set_details(&mut details, json, [Detail::Id, Detail::Customer, Detail::StartedAt], options)?;
    if let Some(identifiers) = optional(identifiers, "identifiers", object)? {
        set_details(&mut details, identifiers, [Detail::Phone, Detail::Email], options)?;
    }
    Ok(details)
}

fn set_details<const N: usize>(
    details: &mut Details,
    json: Json,
    which: [Detail; N],
    options: &ReadOptions,
) -> Result<(), FormatError> {
    for (detail, value) in which.into_iter().zip(json.fields(which.map(Detail::names))?) {
        if let Some(value) = optional(value, detail.names()[0], string_or_digits)? {
            detail.set(details, &value, options)?;
        }
    }
    Ok(())
}

fn turn(json: Json) -> Result<Turn, FormatError> {
    if !json.is_object() {
        return Err(Problem::NotTurn.into());
    }
    let [text, role, inferred, speaker, start, end] =
        json.fields([&["text"], &["role"], &["role_inferred"], &["speaker"], &["start_s"], &["end_s"]])?;
    let role = optional(role, "role", self::role)?;
    let speaker = optional(speaker, "speaker", |json| name(string_or_digits(json)?.trim()))?;
    let role = role.or(speaker.as_deref().map(roles::of_label)).unwrap_or_default();
    let turn = Turn {
        role,
        role_inferred: role != Role::Unknown && inferred.is_some_and(|json| json.source() == "true"),
        speaker: speaker.filter(|speaker| !speaker.is_empty()),
        text: optional(text, "text", Json::string)?.ok_or(Problem::Missing.of("text"))?,
        start_s: optional(start, "start_s", seconds)?.flatten(),
        end_s: optional(end, "end_s", seconds)?.flatten(),
    };
    match (turn.start_s, turn.end_s) {
        (Some(start), Some(end)) if end < start => Err(Problem::Expected("no earlier than `start_s`").of("end_s")),
        _ => Ok(turn),
    }
}

fn optional<'a, T>(
    value: Option<Json<'a>>,
    field: &'static str,
    read: impl FnOnce(Json<'a>) -> Result<T, Problem>,
) -> Result<Option<T>, FormatError> {
    value.map(read).transpose().map_err(|problem| problem.of(field))
}

fn role(json: Json) -> Result<Role, Problem> {
    roles::named(&json.string()?).ok_or(Problem::Expected("agent, customer or unknown; other labels go in `speaker`"))
}

fn string_or_digits(json: Json) -> Result<String, Problem> {
    if json.is_number() { restore_digits(json.source()).map(str::to_owned) } else { json.string() }
}

/// A number, which exports also put in quotes.
fn seconds(json: Json) -> Result<Option<f64>, Problem> {
    const EXPECTED: &str = "a number of seconds, zero or more";

    let text =
        if json.is_number() { json.source().to_owned() } else { json.string().map_err(|_| json.is_not(EXPECTED))? };
    match text.trim() {
        "" => Ok(None),
        text => {
            text.parse().ok().filter(|n| (0.0..f64::INFINITY).contains(n)).map(Some).ok_or(Problem::Expected(EXPECTED))
        }
    }
}

fn object(json: Json) -> Result<Json, Problem> {
    if json.is_object() { Ok(json) } else { Err(json.is_not("an object")) }
}

pub(super) fn metadata(json: Json) -> Result<Metadata, Problem> {
    if object(json)?.source().len() > MAX_METADATA_BYTES {
        return Err(Problem::TooLong(MAX_METADATA_BYTES >> 10, "KiB"));
    }
    serde_json::from_str(json.source())
        .map_err(|_| Problem::Expected("less deeply nested, with valid numbers and text"))
}
