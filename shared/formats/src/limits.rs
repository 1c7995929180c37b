//! Each limit is far above real use. Thirty hours of talk is about 8 MiB of text in 150,000 turns.

use crate::error::Problem;

pub const MAX_FILE_BYTES: usize = 256 << 20;
/// Conversations in a file, or rows in a manifest.
pub(crate) const MAX_ITEMS: usize = 1_000_000;
pub(crate) const MAX_TURNS: usize = 1_000_000;
pub(crate) const MAX_FILE_TURNS: usize = 5_000_000;
/// The words, cues or lines that a conversation's turns are made of, and the rows of a table.
pub(crate) const MAX_PIECES: usize = 2_000_000;
pub(crate) const MAX_SPEAKERS: usize = 1_000;
/// How far down a header or a first turn is looked for, below titles and notes.
pub(crate) const MAX_TITLE_LINES: usize = 50;
/// All the turns of one conversation together.
pub(crate) const MAX_TEXT_BYTES: usize = 32 << 20;
pub(crate) const MAX_METADATA_BYTES: usize = 64 << 10;
/// An id, speaker, phone number, e-mail address or column name.
pub(crate) const MAX_NAME_CHARS: usize = 256;
/// One line of a manifest.
pub(crate) const MAX_LINE_BYTES: usize = 1 << 20;
pub(crate) const MAX_COLUMNS: usize = 1_000;

pub(crate) const TOO_MANY_CALLS: Problem = Problem::TooLarge(MAX_ITEMS, "conversations in a file");
pub(crate) const TOO_MANY_VALUES: Problem = Problem::TooLarge(MAX_ITEMS, "conversations or messages in a file");
pub(crate) const TOO_MANY_TURNS: Problem = Problem::TooLarge(MAX_TURNS, "turns in a conversation");
pub(crate) const TOO_MUCH_TEXT: Problem = Problem::TooLarge(MAX_TEXT_BYTES >> 20, "MiB of text in a conversation");
