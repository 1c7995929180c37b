//! From a turn's logits to its candidates. `models/trainer/decode.py` does the same to tune and score a pack.

use std::ops::Range;

use callmem_domain::{Candidate, RecordType, Span, Topic};

use super::{manifest::Manifest, tokens::Token};

/// Unlike clauses, two values of one type seldom touch, so a cut between them needs odds of seven to one.
const BEGINS_LOGIT: f32 = 2.0;
/// In a turn longer than this, an event of one word is a stray piece of some clause.
const SHORT_TURN_TOKENS: usize = 4;
/// A clause carries on over this many words that score too low, unless one of them ends a sentence.
const BRIDGED_WORDS: usize = 2;
/// A value's first and last words must score this share of its best.
const END_SHARE: f32 = 0.5;
/// A request whose likeliest topic is less likely than this has none.
const LEAST_TOPIC_PROBABILITY: f32 = 0.2;

pub struct ReadTurn<'a> {
    pub manifest: &'a Manifest,
    pub index: usize,
    pub tokens: &'a [Token],
    /// A row for each token, laid out as [`Manifest`] says.
    pub logits: &'a [f32],
}

/// One task's view of a word or punctuation mark.
struct Word {
    tokens: Range<usize>,
    first_char: char,
    inside: f32,
    begins: bool,
}

impl ReadTurn<'_> {
    /// In span order.
    pub fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (column, task) in self.manifest.tasks.iter().enumerate() {
            let words = self.words(column, task.kind);
            for run in runs(&words, task.kind, task.edge) {
                let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
                let score = mean(run.iter().map(|word| word.inside));
                let is_stray = task.kind.is_event() && run.len() == 1 && self.tokens.len() > SHORT_TURN_TOKENS;
                if score < task.threshold || is_stray {
                    continue;
                }
                let tokens = first.tokens.start..last.tokens.end;
                let (start, end) = (self.tokens[tokens.start].chars.start, self.tokens[tokens.end - 1].chars.end);
                candidates.push(Candidate {
                    kind: task.kind,
                    span: Span { turn: self.index, start, end },
                    score,
                    topic: if task.kind == RecordType::Request { self.topic(tokens) } else { None },
                    doubtful: score < task.sure,
                    provisional: !task.passed_gate && !task.kind.is_secret_by_default(),
                });
            }
        }
        candidates.sort_by_key(|candidate| (candidate.span, candidate.kind));
        candidates
    }

    /// One half for a turn without words.
    pub fn agent_probability(&self) -> f32 {
        sigmoid(mean(self.column(self.manifest.agent_column(), 0..self.tokens.len())))
    }

    fn words(&self, column: usize, kind: RecordType) -> Vec<Word> {
        let begins = self.manifest.tasks.len() + column;
        let cut_above = if kind.is_event() { 0.0 } else { BEGINS_LOGIT };
        let mut end = 0;
        let word = |pieces: &[Token]| {
            let tokens = end..end + pieces.len();
            end = tokens.end;
            let first_char = pieces[0].first_char;
            // A surname can begin a name, but not right after a first name. Spelling it out does begin another.
            let extends_name = kind == RecordType::PersonName
                && first_char.is_alphabetic()
                && (pieces.len() > 1 || pieces[0].chars.len() > 1);
            Word {
                first_char,
                inside: mean(self.column(column, tokens.clone()).map(sigmoid)),
                begins: !extends_name && self.logit(tokens.start, begins) > cut_above,
                tokens,
            }
        };
        // A clause takes all of "I've", but a name only the first part of "Ann's".
        let contracted = |a: &Token, b: &Token| b.glued && [a, b].iter().any(|token| "'’".contains(token.first_char));
        self.tokens.chunk_by(|a, b| b.continues_word || (kind.is_event() && contracted(a, b))).map(word).collect()
    }

    fn topic(&self, tokens: Range<usize>) -> Option<Topic> {
        let columns = 2 * self.manifest.tasks.len()..self.manifest.agent_column();
        let pooled: Vec<f32> = columns.map(|column| mean(self.column(column, tokens.clone()))).collect();
        let (&topic, best) = self.manifest.topics.iter().zip(&pooled).max_by(|a, b| a.1.total_cmp(b.1))?;
        let probability = pooled.iter().map(|logit| (logit - best).exp()).sum::<f32>().recip();
        (probability >= LEAST_TOPIC_PROBABILITY).then_some(topic)
    }

    fn column(&self, column: usize, tokens: Range<usize>) -> impl ExactSizeIterator<Item = f32> {
        tokens.map(move |token| self.logit(token, column))
    }

    fn logit(&self, token: usize, column: usize) -> f32 {
        self.logits[token * self.manifest.width() + column]
    }
}

/// The stretches of words that score at least `edge`, parted where a new span begins.
fn runs(words: &[Word], kind: RecordType, edge: f32) -> impl Iterator<Item = &[Word]> {
    let bridged = if kind.is_event() { BRIDGED_WORDS } else { 0 };
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.inside >= edge) {
        let joins = |run: &Range<usize>| {
            let gap = &words[run.end..at];
            !word.begins && gap.len() <= bridged && !gap.iter().any(|word| ".?!".contains(word.first_char))
        };
        match runs.last_mut() {
            Some(run) if joins(run) => run.end = at + 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs.into_iter().map(move |run| trimmed(&words[run], kind))
}

/// Without marks at its ends, or a value's weak end words. A secret keeps both: a password may well end in a mark.
fn trimmed(words: &[Word], kind: RecordType) -> &[Word] {
    if kind.is_secret_by_default() {
        return words;
    }
    let least =
        if kind.is_event() { 0.0 } else { END_SHARE * words.iter().map(|word| word.inside).fold(0.0, f32::max) };
    let counts = |word: &Word| word.inside >= least && !".,;:?!-".contains(word.first_char);
    match (words.iter().position(counts), words.iter().rposition(counts)) {
        (Some(first), Some(last)) => &words[first..=last],
        _ => &[],
    }
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1);
    values.sum::<f32>() / count as f32
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use callmem_domain::{RecordType::*, slice_chars};

    use super::*;

    /// Decodes `text`, in which each run of letters and each mark is a token. `scores` has a character for each:
    /// `B` begins a span, `i` is inside one, `?` might be, and `.` is not.
    fn check(kind: RecordType, text: &str, scores: &str, expected: &[&str]) {
        let manifest = crate::text::PackFiles::read(None).unwrap().manifest;
        let column = manifest.tasks.iter().position(|task| task.kind == kind).unwrap();
        let chars: Vec<(usize, char)> = text.chars().enumerate().collect();
        let mut tokens: Vec<Token> = Vec::new();
        for word in chars.chunk_by(|a, b| a.1.is_alphanumeric() && b.1.is_alphanumeric()).filter(|w| w[0].1 != ' ') {
            let (start, first_char) = word[0];
            let glued = tokens.last().is_some_and(|last| last.chars.end == start);
            tokens.push(Token { id: 0, chars: start..start + word.len(), first_char, glued, continues_word: false });
        }
        assert_eq!(tokens.len(), scores.len());

        let edge = manifest.tasks[column].edge + 0.01;
        let mut logits = vec![-9.0; tokens.len() * manifest.width()];
        for (row, score) in logits.chunks_mut(manifest.width()).zip(scores.chars()) {
            (row[column], row[manifest.tasks.len() + column]) = match score {
                'B' => (9.0, 9.0),
                'i' => (9.0, -9.0),
                '?' => ((edge / (1.0 - edge)).ln(), -9.0),
                _ => (-9.0, -9.0),
            };
        }
        let found = ReadTurn { manifest: &manifest, index: 0, tokens: &tokens, logits: &logits }.candidates();
        assert_eq!(Vec::from_iter(found.iter().map(|each| slice_chars(text, each.span.chars()).unwrap())), expected);
    }

    #[test]
    fn a_span_ends_where_the_next_begins() {
        check(Place, "from Leeds New York", ".BBi", &["Leeds", "New York"]);
    }

    #[test]
    fn a_name_is_not_cut_before_its_surname() {
        check(PersonName, "Lena Ito I T O", "BBBii", &["Lena Ito", "I T O"]);
    }

    #[test]
    fn weak_words_join_a_value_and_extend_a_secret_but_make_neither() {
        check(Organization, "Bank of Utah 12 or so", "B?i?.?", &["Bank of Utah"]);
        check(Password, "tulip 12 or so", "B?.?", &["tulip 12"]);
    }

    #[test]
    fn marks_are_trimmed_from_all_but_secrets() {
        check(PersonName, "it, Ann!", ".iii", &["Ann"]);
        check(Password, "it is tulip!", "..Bi", &["tulip!"]);
    }

    #[test]
    fn a_clause_bridges_a_stumble_but_not_a_full_stop() {
        check(
            Commitment,
            "we will, uh send it. It goes today",
            "Bi..ii.iii",
            &["we will, uh send it", "It goes today"],
        );
        check(Date, "May or June", "i.i", &["May", "June"]);
    }

    #[test]
    fn only_clauses_keep_contractions_whole() {
        check(Resolution, "I've fixed it", ".iiii", &["I've fixed it"]);
        check(PersonName, "Ann's card", "B...", &["Ann"]);
    }

    #[test]
    fn one_word_is_an_event_only_in_a_short_turn() {
        check(Escalation, "Manager, please.", "B...", &["Manager"]);
        check(Escalation, "my manager told me to ring", ".B....", &[]);
    }
}
