//! Cuts a long text into overlapping pieces, at the strongest joints that keep them near a size.

use std::{iter, ops::Range};

/// A short word is one token, and a longer one takes another for each of these letters.
const SHORT_WORD: usize = 6;
const LETTERS_A_TOKEN: usize = 4;
const DIGITS_A_TOKEN: usize = 2;
/// Spaces are no tokens, but a piece cannot have any number of them.
const SPACES_A_TOKEN: usize = 8;

/// What parts an atom from the one before, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Joint {
    None,
    Space,
    Line,
    /// Or the start of a row or of an item in a list.
    Sentence,
    Paragraph,
}

/// About one of the embedder's tokens.
struct Atom {
    bytes: Range<usize>,
    joint: Joint,
}

/// An estimate that errs on the high side for English.
pub fn tokens(text: &str) -> usize {
    atoms(text).count()
}

/// Pieces of at most `budget` tokens. Each starts after the start of the one before, and before its end.
pub fn cut(text: &str, budget: usize) -> Vec<Range<usize>> {
    let (mut atoms, mut window, mut pieces) = (atoms(text), Vec::new(), Vec::new());
    loop {
        window.extend(atoms.by_ref().take(budget + 1 - window.len()));
        let is_last = window.len() <= budget;
        let end = if is_last { Some(window.len()) } else { (budget / 2..=budget).max_by_key(|&at| window[at].joint) };
        let Some(end @ 1..) = end else { return pieces };
        pieces.push(window[0].bytes.start..window[end - 1].bytes.end);
        if is_last {
            return pieces;
        }
        // The next piece repeats this one's last sentence or, if that is long, its last few words.
        let sentence = (end - budget / 4..end).rfind(|&at| window[at].joint >= Joint::Sentence);
        let few = end - budget / 10;
        let words = || (few..end).find(|&at| window[at].joint >= Joint::Space);
        window.drain(..sentence.or_else(words).unwrap_or(few));
    }
}

fn atoms(text: &str) -> impl Iterator<Item = Atom> {
    let mut end = text.len() - text.trim_start().len();
    let text = text.trim_end();
    iter::from_fn(move || {
        let (before, rest) = text.split_at_checked(end)?;
        let (gap, rest) = rest.split_at(leading(rest, SPACES_A_TOKEN, char::is_whitespace));
        let is_in_word = gap.is_empty() && before.ends_with(|c: char| c.is_ascii_alphanumeric());
        let length = match rest.chars().next()? {
            '0'..='9' => leading(rest, DIGITS_A_TOKEN, |c| c.is_ascii_digit()),
            'a'..='z' | 'A'..='Z' => {
                leading(rest, if is_in_word { LETTERS_A_TOKEN } else { SHORT_WORD }, |c| c.is_ascii_alphabetic())
            }
            other => other.len_utf8(),
        };
        let start = end + gap.len();
        end = start + length;
        Some(Atom { bytes: start..end, joint: joint(before, gap, rest) })
    })
}

/// How many bytes of `text` are taken by up to `most` leading characters of a kind.
fn leading(text: &str, most: usize, is_of_kind: impl Fn(char) -> bool) -> usize {
    text.chars().take(most).take_while(|&c| is_of_kind(c)).map(char::len_utf8).sum()
}

fn joint(before: &str, gap: &str, after: &str) -> Joint {
    let closes = ['"', '\'', '”', '’', ')', '*'];
    let ends_sentence = before.strip_suffix(closes).unwrap_or(before).ends_with(['.', '?', '!'])
        && !after.starts_with(char::is_lowercase);
    match gap.matches('\n').count() {
        2.. => Joint::Paragraph,
        1 if ends_sentence || after.starts_with(|c: char| "|-*+".contains(c) || c.is_ascii_digit()) => Joint::Sentence,
        1 => Joint::Line,
        0 if before.ends_with(['。', '？', '！']) => Joint::Sentence,
        0 if gap.is_empty() => Joint::None,
        0 if ends_sentence && !is_item_number(before) => Joint::Sentence,
        0 => Joint::Space,
    }
}

/// Whether the text ends with the "3." that opens an item.
fn is_item_number(before: &str) -> bool {
    let mut earlier = before.chars().rev().skip(1).take(4).skip_while(char::is_ascii_digit);
    earlier.next().is_none_or(|c| c == '\n')
}
