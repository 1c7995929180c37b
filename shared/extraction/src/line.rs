use std::ops::Range;

use callmem_domain::{Role, Turn};

use crate::{
    cues::{self, Cue, Subject},
    text::{Alphabet, Cursor, Run, Token, is_in_uuid, runs, sentence, tokenize},
};

/// A turn, read once into everything that the rules look at.
pub(crate) struct Line {
    pub voice: Voice,
    pub tokens: Vec<Token>,
    pub cues: Vec<Cue>,
    pub speaks_of_secret: bool,
    /// The runs of digits.
    pub numbers: Vec<Run>,
    /// The runs of digits and letters.
    pub codes: Vec<Run>,
}

/// Who speaks, as far as the input tells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Voice {
    role: Role,
    speaker: Option<String>,
}

impl Voice {
    /// An inferred role may be wrong, and masking must not rest on it.
    fn of<T>(turn: &Turn<T>) -> Self {
        Self { role: if turn.role_inferred { Role::Unknown } else { turn.role }, speaker: turn.speaker.clone() }
    }

    pub fn may_be_agent(&self) -> bool {
        self.role != Role::Customer
    }

    pub fn may_be_customer(&self) -> bool {
        self.role != Role::Agent
    }

    /// Known to be one and the same person.
    pub fn is(&self, other: &Self) -> bool {
        self == other && *self != Self::default()
    }
}

impl Line {
    pub fn of(turn: &Turn<impl AsRef<str>>) -> Self {
        Self { voice: Voice::of(turn), ..Self::new(turn.text.as_ref()) }
    }

    pub fn new(text: &str) -> Self {
        let tokens = tokenize(text);
        let mut cues = cues::find(&tokens);
        cues.retain(|cue| !is_in_uuid(&tokens, &cue.tokens));
        // Runs lie between cues, so that the "four" of "last four" is no digit and the "PIN" of "PIN 12" no code.
        let between_cues = |alphabet| {
            let starts = [0].into_iter().chain(cues.iter().map(|cue| cue.tokens.end));
            let ends = cues.iter().map(|cue| cue.tokens.start).chain([tokens.len()]);
            starts.zip(ends).flat_map(|(start, end)| runs(Cursor::new(&tokens[..end], start), alphabet)).collect()
        };
        let (numbers, codes) = (between_cues(Alphabet::Digits), between_cues(Alphabet::DigitsAndLetters));
        let speaks_of_secret = cues.iter().any(|cue| cue.subject.is_secret());
        Self { voice: Voice::default(), tokens, cues, speaks_of_secret, numbers, codes }
    }

    pub fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor::new(&self.tokens, at)
    }

    pub fn names_bank(&self) -> bool {
        self.cues.iter().any(|cue| cue.subject == Subject::Bank && !cue.weak)
    }

    pub fn number_at(&self, token: usize) -> Option<&Run> {
        covering(&self.numbers, token, |run| &run.tokens)
    }

    pub fn code_at(&self, token: usize) -> Option<&Run> {
        covering(&self.codes, token, |run| &run.tokens)
    }

    pub fn cue_at(&self, token: usize) -> Option<&Cue> {
        covering(&self.cues, token, |cue| &cue.tokens)
    }

    /// The code points that a stretch of tokens covers.
    pub fn chars(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].chars.start..self.tokens[tokens.end - 1].chars.end
    }

    /// The tokens that a stretch of code points touches, if any.
    pub fn touched(&self, chars: Range<usize>) -> Option<Range<usize>> {
        let start = self.tokens.partition_point(|token| token.chars.end <= chars.start);
        let end = self.tokens.partition_point(|token| token.chars.start < chars.end);
        (start < end && !chars.is_empty()).then_some(start..end)
    }

    pub fn sentence(&self, tokens: &Range<usize>) -> Range<usize> {
        sentence(&self.tokens, tokens)
    }

    /// Reads with `read` wherever it succeeds, left to right and without overlaps.
    pub fn scan<T>(&self, read: impl Fn(&mut Cursor) -> Option<T>) -> Vec<(Range<usize>, T)> {
        let (mut cursor, mut found) = (self.cursor(0), Vec::new());
        while cursor.peek().is_some() {
            let start = cursor.at;
            found.extend(cursor.attempt(&read).map(|value| (start..cursor.at, value)));
            cursor.at = cursor.at.max(start + 1);
        }
        found
    }
}

/// Of `items` in order, the one whose tokens hold `token`.
fn covering<T>(items: &[T], token: usize, tokens: fn(&T) -> &Range<usize>) -> Option<&T> {
    items.get(items.partition_point(|item| tokens(item).end <= token)).filter(|item| tokens(item).contains(&token))
}
