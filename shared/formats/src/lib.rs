//! Readers for transcripts and manifests; no I/O.
//!
//! Errors name a place and a cause, and never quote the file: it has not been masked yet.

mod captions;
mod connect;
mod dates;
mod details;
mod draft;
mod error;
pub mod export;
mod fields;
mod format;
mod gathered;
mod inner;
mod json;
mod labels;
mod limits;
mod manifest;
mod pattern;
mod plain;
mod roles;
mod rows;
mod sheet;
mod table;
mod text;
mod vcon;
mod vendors;

use callmem_domain::Details;

pub use callmem_domain::ReadOptions;
pub use connect::{ContactFile, ContactRecord, read_contact_records};
pub use dates::read_time;
pub use details::{check_id, read_field, read_option};
pub use error::FormatError;
use error::Problem;
pub use format::{Format, Reading};
pub use limits::MAX_FILE_BYTES;
pub use manifest::{ManifestRow, read_manifest};
pub use pattern::{Pattern, PatternError};
pub use text::{decode, tidy};

use crate::{inner::Context, plain::Script};

/// Each conversation or why it cannot be read, unless the file cannot be read at all.
type Outcomes = Result<Vec<Result<Reading, FormatError>>, FormatError>;

/// The conversations in a file, in order. Its content decides the format, not its name.
///
/// A bad conversation does not stop those around it. A file without a good one is a single error.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Vec<Result<Reading, FormatError>>, FormatError> {
    let text = text::decode(bytes)?;
    let conversations = if json::recognises(&text) {
        json::read(&text, Context::new(options))?
    } else {
        read_text(&text::tidy(&text), options)?
    };
    match conversations.first() {
        None => Err(Problem::NoConversations.into()),
        Some(Err(first)) if conversations.iter().all(Result::is_err) => {
            Err(first.clone().and_others(conversations.len() - 1))
        }
        Some(_) => Ok(conversations),
    }
}

fn read_text(text: &str, options: &ReadOptions) -> Outcomes {
    if let Some(table) = sheet::find(text) {
        sheet::read(&table, options)
    } else if let Some(format) = captions::recognise(text) {
        Ok(vec![captions::read(text, format, options)])
    } else if let Some(script) = Script::of(text) {
        script.read(options)
    } else {
        Err(sheet::refusal(text).unwrap_or(Problem::Unknown).into())
    }
}

/// A conversation that has no turns yet. Nothing at all says nothing of it.
pub fn read_details(bytes: &[u8], options: &ReadOptions) -> Result<Details, FormatError> {
    if bytes.trim_ascii().is_empty() {
        Ok(Details::default())
    } else {
        json::read_details(&text::decode(bytes)?, options)
    }
}
