//! Readers for transcripts and manifests; no I/O.
//!
//! Errors name a place and a cause, and never quote the file: it has not been masked yet.

mod details;
mod error;
mod json;
mod limits;
mod manifest;
mod text;

use callmem_domain::Transcript;

pub use details::check_id;
pub use error::FormatError;
use error::Problem;
pub use limits::MAX_FILE_BYTES;
pub use manifest::{ManifestRow, read_manifest};
pub use text::decode;

/// The conversations in a file, in order. Its content decides the format, not its name.
///
/// A bad conversation does not stop those around it. A file without a good one is a single error.
pub fn read(bytes: &[u8]) -> Result<Vec<Result<Transcript, FormatError>>, FormatError> {
    let text = text::decode(bytes)?;
    let conversations = if json::recognises(&text) { json::read(&text)? } else { return Err(Problem::Unknown.into()) };
    match conversations.first() {
        None => Err(Problem::NoConversations.into()),
        Some(Err(first)) if conversations.iter().all(Result::is_err) => {
            Err(first.clone().and_others(conversations.len() - 1))
        }
        Some(_) => Ok(conversations),
    }
}
