//! The words around a span.

use std::collections::BTreeSet;

use callmem_domain::{
    Field, MaskedTurn, Record,
    RecordType::{Commitment, PersonName, Resolution},
    Role, Span,
};

use crate::words::{TITLES, Words};

/// How many code points either side of a span can bear on it.
const REACH: usize = 160;
const HESITATIONS: &str = "um|uh|er|erm|oh|ah|hmm|well|sorry|actually";

pub(crate) struct Call<'a> {
    turns: &'a [MaskedTurn],
    chars: Vec<Vec<char>>,
    records: &'a [Record],
    secrets: BTreeSet<Span>,
}

/// What the customer made of something that the agent read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Yes,
    No,
    Neither,
}

impl<'a> Call<'a> {
    pub fn new(turns: &'a [MaskedTurn], records: &'a [Record]) -> Self {
        let secrets = records.iter().filter(|record| record.secret).map(|record| record.span).collect();
        Self { turns, chars: turns.iter().map(|turn| turn.text.as_str().chars().collect()).collect(), records, secrets }
    }

    /// The records that quote their span, are sure of their type and hold no secret, in the order of their spans.
    pub fn sound_records(&self) -> Vec<&'a Record> {
        let is_sound = |record: &&Record| {
            !record.text.is_empty()
                && self.text(record.span) == record.text
                && !record.unsettled.contains(&Field::Type)
                // A promise to charge a card is worth keeping with its stars.
                && (matches!(record.kind, Commitment | Resolution) || !self.has_secret(record.span))
        };
        let mut sound: Vec<_> = self.records.iter().filter(is_sound).collect();
        sound.sort_by_key(|record| (record.span, record.kind));
        sound
    }

    /// The words of all the records that point at a value.
    pub fn values(&self) -> Words {
        let values = self.records.iter().filter(|record| !record.kind.is_event());
        Words::of(&Vec::from_iter(values.map(|record| record.text.as_str())).join(" "))
    }

    /// The first word of each person's name.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let names = self.records.iter().filter(|record| record.kind == PersonName);
        names.filter_map(|record| Words::of(&record.text).iter().next().map(String::from))
    }

    pub fn has_secret(&self, span: Span) -> bool {
        let nearest = self.secrets.range(..Span { start: span.end, end: 0, ..span }).next_back();
        nearest.is_some_and(|secret| secret.overlaps(span))
    }

    pub fn role(&self, turn: usize) -> Role {
        self.turns.get(turn).map_or(Role::Unknown, |turn| turn.role)
    }

    pub fn text(&self, span: Span) -> String {
        self.turn(span.turn).get(span.chars()).unwrap_or_default().iter().collect()
    }

    /// The sentence or sentences that the span is in.
    pub fn sentence(&self, span: Span) -> Span {
        let (turn, length) = (span.turn, self.turn(span.turn).len());
        let (earliest, latest) = (span.start.saturating_sub(REACH), length.min(span.end + REACH));
        let start = (earliest..span.start).rfind(|&at| self.ends_sentence(turn, at)).map_or(earliest, |at| at + 1);
        let end = (span.end.max(1) - 1..latest).find(|&at| self.ends_sentence(turn, at)).map_or(latest, |at| at + 1);
        Span { turn, start, end }
    }

    /// Each sentence of a turn, without the space and the full stop around it.
    pub fn sentences(&self, turn: usize) -> Vec<Span> {
        let chars = self.turn(turn);
        let places: Vec<usize> = (0..chars.len()).collect();
        let trimmed = |places: &[usize]| {
            let start = *places.iter().find(|&&at| !chars[at].is_whitespace())?;
            let last = *places.iter().rfind(|&&at| !chars[at].is_whitespace() && !".;".contains(chars[at]))?;
            Some(Span { turn, start, end: last + 1 })
        };
        places.split_inclusive(|&at| self.ends_sentence(turn, at)).filter_map(trimmed).collect()
    }

    /// From the start of its sentence up to the span.
    pub fn before(&self, span: Span) -> String {
        self.text(Span { end: span.start, ..self.sentence(span) })
    }

    /// From the span to the end of its sentence.
    pub fn after(&self, span: Span) -> String {
        self.text(Span { start: span.end, ..self.sentence(span) })
    }

    /// The end of the turn before, if the agent spoke it.
    pub fn question(&self, turn: usize) -> Words {
        let Some(turn) = turn.checked_sub(1).filter(|&it| self.role(it) == Role::Agent) else {
            return Words::default();
        };
        Words::of(&self.text(self.last_sentence(turn)))
    }

    pub fn last_sentence(&self, turn: usize) -> Span {
        let end = self.turn(turn).len();
        self.sentence(Span { turn, start: end.saturating_sub(1), end })
    }

    pub fn reply_to(&self, span: Span) -> Reply {
        let next = span.turn + 1;
        if (self.role(span.turn), self.role(next)) != (Role::Agent, Role::Customer) {
            return Reply::Neither;
        }
        // "Anything else?" "No." is no denial of what came before it.
        let rest = Span { start: self.sentence(span).end, end: self.turn(span.turn).len(), ..span };
        if rest.end > rest.start + REACH
            || Words::of(&self.after(span)).has("else")
            || !is_tag(&Words::of(&self.text(rest)))
        {
            return Reply::Neither;
        }
        let opening = Span { turn: next, start: 0, end: self.turn(next).len().min(REACH) };
        let said = Words::of(&self.text(opening)).after_any(HESITATIONS);
        let reply = said.clone().after_any("that|it|is|i|am|you|are");
        // "It is." "You are."
        let is_echo = reply.is_empty() && !said.is_empty();
        if reply
            .starts_with("no problem|no worries|no rush|not a problem|no thanks|no thank you|no that all|no that fine")
            || reply.has("no that right|no that correct")
        {
            Reply::Neither
        } else if reply.starts_with("no|nope|not|wrong|incorrect|isnt|my old|the old|an old|out of date") {
            Reply::No
        } else if is_echo
            || reply.starts_with("yes|yeah|yep|yup|correct|right|exactly|the one|spot on|perfect|still|speaking")
        {
            Reply::Yes
        } else {
            Reply::Neither
        }
    }

    /// Whether a name is that of whoever says it.
    pub fn is_introduction(&self, name: Span) -> bool {
        let (before, after) = (self.before(name), self.after(name));
        let lead_in = Words::of(&before).before_any(TITLES);
        let is_in_doubt =
            after.trim_start().starts_with(['?', '\'', '’']) || Words::of(&after).starts_with("right|isnt");
        let follows_greeting =
            lead_in.is_empty() || before.trim_end().ends_with(',') || lead_in.ends_with("it|hi|hello");
        let is_own = lead_in.ends_with("my name is|my name|this is|im|i am")
            || follows_greeting && Words::of(&after).starts_with("speaking|here")
            || self.role(name.turn) == Role::Agent
                && lead_in.ends_with("through to|youre speaking with|youre speaking to");
        is_own && !is_in_doubt
    }

    /// The role, unless a model had to guess it.
    pub fn given_role(&self, turn: usize) -> Option<Role> {
        self.turns.get(turn).filter(|turn| !turn.role_inferred).map(|turn| turn.role)
    }

    fn turn(&self, turn: usize) -> &[char] {
        self.chars.get(turn).map_or(&[], Vec::as_slice)
    }

    fn ends_sentence(&self, turn: usize, at: usize) -> bool {
        let chars = self.turn(turn);
        let is_short_form = || {
            let word = chars[at.saturating_sub(5)..at].rsplit(|c| !c.is_alphanumeric()).next().unwrap_or_default();
            let word = String::from_iter(word).to_lowercase();
            ["mr", "mrs", "ms", "dr", "st", "apt"].contains(&&*word) || word.len() == 1 && word.parse::<u8>().is_err()
        };
        match chars[at] {
            '\n' => true,
            '.' | '?' | '!' | ';' if chars.get(at + 1).is_none_or(|next| next.is_whitespace()) => {
                chars[at] != '.' || !is_short_form()
            }
            _ => false,
        }
    }
}

/// Nothing, or no more than a request to confirm.
fn is_tag(words: &Words) -> bool {
    words.is_empty() || words.iter().count() <= 8 && words.has("right|correct|still|current|that you|that it|confirm")
}
