//! Who spoke, from the speakers, channels and roles that a file names.

use std::collections::{HashMap, HashSet};

use callmem_domain::Role;
use unicode_normalization::UnicodeNormalization;

use crate::{
    FormatError,
    details::{Names, name, restore_digits},
    error::Problem,
    fields::Fields,
    limits::MAX_SPEAKERS,
    roles,
};

pub(crate) const SPEAKER: Names = &[
    "speaker_name",
    "speaker",
    "speaker_label",
    "speaker_id",
    "participant_name",
    "participant",
    "participant_id",
    "sender_name",
    "sender",
    "author",
    "from",
    "party",
    "who",
];
pub(crate) const CHANNEL: Names = &["channel", "channel_label", "channel_tag", "channel_id", "channel_number"];
pub(crate) const ROLE: Names =
    &["role", "speaker_role", "participant_role", "speaker_type", "participant_type", "sender_type", "author_type"];

/// What a file says of who spoke.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Voice {
    pub speaker: Option<String>,
    pub channel: Option<String>,
    pub role: Option<String>,
}

impl Voice {
    pub fn of(item: &Fields) -> Self {
        // Google's tags count from 1.
        let tag = || item.label("speaker_tag").filter(|tag| tag != "0");
        let person = item.object(SPEAKER);
        Self {
            speaker: item.label(SPEAKER).or_else(tag).or_else(|| person.label(["name", "display_name", "label", "id"])),
            channel: item.label(CHANNEL),
            role: item.label(ROLE).or_else(|| person.label(["role", "type"])),
        }
    }

    pub fn named(speaker: Option<&str>) -> Self {
        Self { speaker: speaker.map(String::from), ..Self::default() }
    }

    /// Not whoever spoke last, but somebody unknown.
    pub fn nobody() -> Self {
        Self { role: Some(Role::Unknown.to_string()), ..Self::default() }
    }

    pub fn on(channel: impl ToString) -> Self {
        Self { channel: Some(channel.to_string()), ..Self::default() }
    }

    pub fn or(self, other: &Self) -> Self {
        Self {
            speaker: self.speaker.or_else(|| other.speaker.clone()),
            channel: self.channel.or_else(|| other.channel.clone()),
            role: self.role.or_else(|| other.role.clone()),
        }
    }
}

/// What a turn says of who spoke.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Identity {
    pub speaker: Option<String>,
    pub role: Role,
}

struct Known {
    speaker: Option<String>,
    channel: Option<String>,
    role: Option<Role>,
    last_piece: Option<usize>,
}

/// What tells one voice from another.
type Marks = (Option<String>, Option<String>, Option<Role>);

/// The voices of a call, each known by its number. Spellings of one label are one voice.
#[derive(Default)]
pub(super) struct Voices {
    known: Vec<Known>,
    numbers: HashMap<Marks, usize>,
    latest_on: HashMap<Option<String>, usize>,
    latest: Option<(Voice, usize)>,
}

impl Voices {
    pub fn find(&mut self, voice: &Voice) -> Result<usize, FormatError> {
        match &self.latest {
            Some((latest, number)) if latest == voice || *voice == Voice::default() => return Ok(*number),
            _ => {}
        }
        let role = voice.role.as_deref().and_then(|role| roles::named(&plain(role)));
        // A role of another name, such as `manager`, still tells one speaker from another.
        let speaker = voice.speaker.as_ref().or(voice.role.as_ref().filter(|_| role.is_none()));
        let role = role.or_else(|| Some(roles::of_label(voice.role.as_ref()?)).filter(|&role| role != Role::Unknown));
        let speaker = speaker.map(|label| title("Speaker", label)).transpose()?;
        let channel = voice.channel.as_ref().map(|label| title("Channel", label)).transpose()?;
        let key = (speaker.as_deref().map(plain), channel.as_deref().map(plain), role);
        let going_on = self.latest_on.get(&key.1).filter(|_| speaker.is_none() && role.is_none());
        let number = going_on.or(self.numbers.get(&key)).copied().unwrap_or(self.known.len());
        self.latest_on.insert(key.1.clone(), number);
        if number == MAX_SPEAKERS {
            return Err(Problem::TooLarge(MAX_SPEAKERS, "speakers in a conversation").into());
        } else if number == self.known.len() {
            self.numbers.insert(key, number);
            self.known.push(Known { speaker, channel, role, last_piece: None });
        }
        self.latest = Some((voice.clone(), number));
        Ok(number)
    }

    pub fn last_piece(&self, voice: usize) -> Option<usize> {
        self.known[voice].last_piece
    }

    pub fn spoke(&mut self, voice: usize, piece: usize) {
        self.known[voice].last_piece = Some(piece);
    }

    /// By the voices' numbers.
    pub fn identities(&self) -> Vec<Identity> {
        let heard = Vec::from_iter(self.known.iter().filter(|voice| voice.last_piece.is_some()));
        let channels = HashSet::<&String>::from_iter(heard.iter().flat_map(|voice| &voice.channel));
        // A recogniser numbers each channel's speakers afresh.
        let is_shared = |a: &Known| heard.iter().any(|b| a.speaker == b.speaker && a.channel != b.channel);
        let speakers_repeat = channels.len() > 1 && heard.iter().any(|voice| is_shared(voice));
        let identity = |voice: &Known| {
            let is_alone = || !heard.iter().any(|it| it.channel == voice.channel && it.speaker != voice.speaker);
            let speaker = voice.speaker.clone().filter(|label| !matches!(&*plain(label), "uu" | "unknown"));
            // The only channel holds everybody.
            let speaker = match (speaker, voice.channel.clone().filter(|_| channels.len() > 1)) {
                (Some(_), Some(channel)) if speakers_repeat && is_alone() => Some(channel),
                (Some(speaker), Some(channel)) if speakers_repeat => Some(format!("{channel}, {speaker}")),
                (speaker, channel) => speaker.or(channel),
            };
            let labels = voice.speaker.iter().chain(&voice.channel).map(|label| roles::of_label(&plain(label)));
            let labelled = labels.into_iter().find(|&role| role != Role::Unknown);
            Identity {
                speaker,
                role: voice.role.filter(|&role| role != Role::Unknown).or(labelled).unwrap_or_default(),
            }
        };
        let mut identities = Vec::from_iter(self.known.iter().map(identity));
        // `Caller 1` and `Caller 2` are just the two ends of the line.
        let are_alike = identities.len() > 1 && identities.iter().all(|it| it.role == identities[0].role);
        if are_alike && self.known.iter().all(|voice| voice.role.unwrap_or_default() == Role::Unknown) {
            identities.iter_mut().for_each(|identity| identity.role = Role::Unknown);
        }
        identities
    }
}

/// A bare number is given its kind: `Speaker 0`.
fn title(kind: &str, label: &str) -> Result<String, FormatError> {
    let label = restore_digits(label).unwrap_or(label);
    if label.len() <= 3 && label.parse::<u8>().is_ok() {
        return Ok(format!("{kind} {label}"));
    }
    name(label).map(|label| label.nfc().collect()).map_err(|problem| problem.of("speaker"))
}

/// A label whatever its case, width and final full stop.
fn plain(label: &str) -> String {
    label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}
