//! What one PDF may cost. A small file can unpack to any size, or paint itself over and over.

use std::time::{Duration, Instant};

use lopdf::{DecompressError, Error, Stream};

use super::Result;
use crate::DocumentError;

pub const MAX_STREAM_BYTES: usize = 8 << 20;
const MAX_UNPACKED_BYTES: usize = 256 << 20;
/// The least that a page, form or font is charged.
const OVERHEAD_BYTES: usize = 256;
const MAX_TIME: Duration = Duration::from_secs(120);

pub const STREAM_TOO_LARGE: DocumentError =
    DocumentError::TooLarge(MAX_STREAM_BYTES >> 20, "MiB unpacked from one page or stream of a PDF");

pub struct Budget {
    unpacked: usize,
    began: Instant,
}

impl Budget {
    pub fn new() -> Self {
        Self { unpacked: 0, began: Instant::now() }
    }

    pub fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>> {
        let bytes = stream.get_plain_content_with_limit(MAX_STREAM_BYTES).map_err(explain)?;
        self.spend(bytes.len()).map(|()| bytes)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.unpacked += bytes + OVERHEAD_BYTES;
        if self.unpacked > MAX_UNPACKED_BYTES {
            Err(DocumentError::TooLarge(MAX_UNPACKED_BYTES >> 20, "MiB unpacked from a PDF"))
        } else if self.began.elapsed() > MAX_TIME {
            Err(DocumentError::TooLarge(MAX_TIME.as_secs() as usize, "seconds to read a PDF"))
        } else {
            Ok(())
        }
    }
}

/// Not the library's own message, which could quote the file.
pub fn explain(error: Error) -> DocumentError {
    match error {
        Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => STREAM_TOO_LARGE,
        Error::Decryption(_) | Error::InvalidPassword | Error::UnsupportedSecurityHandler(_) => {
            DocumentError::Encrypted
        }
        _ => DocumentError::Damaged,
    }
}
