use std::fmt;

use crate::Format;

/// Where a file went wrong and why, as in ``line 7, turn 2: `text` is missing``.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    line: Option<usize>,
    /// A turn or a record, and its number.
    item: Option<(&'static str, usize)>,
    format: Option<Format>,
    field: Option<&'static str>,
    problem: Problem,
    /// How many later conversations failed too, in a file where all did.
    others: usize,
}

/// The first group is said of a file; the second follows the name of a field.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("the file is empty")]
    Empty,
    #[error("the file is {0}, not text; unpack it or export it as text")]
    Packed(&'static str),
    #[error("the file is binary, not text")]
    Binary,
    #[error("the text is damaged or in an unknown encoding; save it as UTF-8")]
    Encoding,
    #[error(
        "not a recording or a transcript: expected JSON, captions, a table with a header, or lines like `Agent: Hello`"
    )]
    Unknown,
    #[error("the JSON is truncated: it ends in the middle of a value")]
    Truncated,
    #[error("invalid JSON at column {column}: {cause}")]
    Syntax { column: usize, cause: String },
    #[error("the file holds no conversations: its list is empty")]
    NoConversations,
    #[error(
        r#"wrong shape: a conversation is a known vendor's transcript or has a list of `turns`, as in {{"turns": [{{"text": "Hello"}}]}}"#
    )]
    NotConversation,
    #[error(r#"wrong shape: a turn is an object, as in {{"text": "Hello"}}"#)]
    NotTurn,
    #[error("the contact records are cut short, or are not JSON")]
    BrokenRecords,
    #[error("its name does not fit --pattern")]
    Misfit,
    #[error("its name fits --pattern in more than one way; spell out more of it")]
    FitsTwice,
    #[error("the transcript has no words")]
    NoWords,
    #[error("this tells of a job that failed, is not finished or keeps its result elsewhere; it holds no transcript")]
    Unfinished,
    #[error("it has a recording without a transcript, or no words at all; ingest the recording itself")]
    NoTranscript,
    #[error("it is encrypted; decrypt it first")]
    Encrypted,
    #[error("the transcript is wrapped too deeply")]
    TooDeep,
    #[error("the transcript of one call holds several")]
    SeveralInside,
    #[error("a cue's times should be like 00:01:02.500 --> 00:01:04.000")]
    CueTimes,
    #[error("this table lists files, so it is a manifest and no transcript; give it with --manifest")]
    Manifest,
    #[error("this table is no transcript: its header should name a `text` column, and a `speaker`, `role` or `start`")]
    OtherTable,
    #[error("the table has a header but no words")]
    NoRows,
    #[error("no header row with a `file` column was found")]
    NoHeader,
    #[error("columns {0} and {1} have the same name")]
    RepeatedColumn(usize, usize),
    #[error("column {0} has a value but no name in the header; put quotes round values that hold the separator")]
    UnnamedColumn(usize),
    #[error("a quote is never closed, so the file is truncated or the quote is stray")]
    OpenQuote,
    #[error("the last row is short and has no line ending, so the file looks truncated")]
    ShortLastRow,
    #[error("over the limit of {0} {1}; split it into smaller ones")]
    TooLarge(usize, &'static str),

    #[error("is missing")]
    Missing,
    #[error("is empty")]
    Blank,
    #[error("is at a URL, which is not fetched; put it inline")]
    NotInline,
    #[error("differs from an earlier row of the same call; tell calls apart with a `call_id`")]
    OtherCustomer,
    #[error("should be seconds, a clock like 00:01:02.5, or a date and time")]
    NotOffset,
    #[error("is given twice")]
    Repeated,
    #[error("is already described differently on line {0}")]
    RepeatedRow(usize),
    #[error("should be {expected}, not {found}")]
    Type { expected: &'static str, found: &'static str },
    #[error("should be {0}")]
    Expected(&'static str),
    #[error("is over the limit of {0} {1}")]
    TooLong(usize, &'static str),
    #[error("was rounded to a number like 1.2E+11; export it as text")]
    Rounded,
    #[error("cannot be read: it is not a time like 2026-03-05T10:00:00-05:00")]
    NotTime,
    #[error("cannot be read: the time has no UTC offset; add one, or name its zone with --timezone")]
    NoOffset,
    #[error("cannot be read: the abbreviation after the time is not that of the zone given with --timezone")]
    OtherZone,
    #[error("is ambiguous: the day or the month may come first; say which with --date-order dmy or mdy")]
    AmbiguousDate,
    #[error("has its day and month the other way round from --date-order")]
    OtherOrder,
}

impl Problem {
    pub fn of(self, field: &'static str) -> FormatError {
        FormatError { field: Some(field), ..self.into() }
    }

    pub fn on_line(self, line: usize) -> FormatError {
        FormatError::from(self).on_line(line)
    }
}

impl From<Problem> for FormatError {
    fn from(problem: Problem) -> Self {
        Self { line: None, item: None, format: None, field: None, problem, others: 0 }
    }
}

impl FormatError {
    /// The file is not text at all.
    pub fn is_binary(&self) -> bool {
        matches!(self.problem, Problem::Packed(_) | Problem::Binary)
    }

    /// The file is text in none of the formats, which is not to be a damaged one.
    pub fn is_foreign(&self) -> bool {
        use Problem::*;
        matches!(self.problem, Unknown | NotConversation | NoConversations | OtherTable | Manifest)
    }

    /// Keeps a line that is already known, which is the more exact.
    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    /// For an error in a text that lay inside another, whose lines are not the file's.
    pub(crate) fn off_line(self) -> Self {
        Self { line: None, ..self }
    }

    pub(crate) fn in_format(self, format: Format) -> Self {
        Self { format: self.format.or(Some(format)), ..self }
    }

    pub(crate) fn in_turn(self, turn: usize) -> Self {
        Self { item: Some(("turn", turn)), ..self }
    }

    pub(crate) fn in_record(self, record: usize) -> Self {
        Self { item: Some(("record", record)), ..self }
    }

    pub(crate) fn and_others(self, others: usize) -> Self {
        Self { others, ..self }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.item) {
            (Some(line), Some((item, number))) => write!(f, "line {line}, {item} {number}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some((item, number))) => write!(f, "{item} {number}: ")?,
            (None, None) => {}
        }
        if let Some(format) = self.format {
            write!(f, "read as {format}, ")?;
        }
        if let Some(field) = self.field {
            write!(f, "`{field}` ")?;
        }
        self.problem.fmt(f)?;
        if self.others > 0 {
            write!(f, " (and {} more that cannot be read)", self.others)?;
        }
        Ok(())
    }
}
