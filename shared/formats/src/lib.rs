//! Readers for transcripts and manifests; no I/O.
//!
//! Errors name a place and a cause, and never quote the file: it has not been masked yet.

mod connect;
mod dates;
mod details;
mod error;
mod format;
mod json;
mod limits;
mod manifest;
mod pattern;
mod table;
mod text;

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
pub use text::decode;

/// The conversations in a file, in order. Its content decides the format, not its name.
///
/// A bad conversation does not stop those around it. A file without a good one is a single error.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Vec<Result<Reading, FormatError>>, FormatError> {
    let text = text::decode(bytes)?;
    let conversations =
        if json::recognises(&text) { json::read(&text, options)? } else { return Err(Problem::Unknown.into()) };
    match conversations.first() {
        None => Err(Problem::NoConversations.into()),
        Some(Err(first)) if conversations.iter().all(Result::is_err) => {
            Err(first.clone().and_others(conversations.len() - 1))
        }
        Some(_) => Ok(conversations),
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
