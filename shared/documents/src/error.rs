use callmem_formats::FormatError;

use crate::{MAX_FILE_BYTES, MAX_MARKDOWN_BYTES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    #[error(transparent)]
    Undecodable(#[from] FormatError),
    #[error("the file is {0}; save it as PDF, HTML, Markdown or text")]
    Unsupported(&'static str),
    #[error("the document holds no text")]
    NoText,
    #[error("the PDF has pictures and no text layer, as a scan has; run OCR on it first")]
    Scanned,
    #[error("the PDF is encrypted; save a copy that opens without a password")]
    Encrypted,
    #[error("the PDF is truncated: its end is missing")]
    Truncated,
    #[error("the PDF is damaged: its pages cannot all be read")]
    Damaged,
    #[error("the PDF's fonts do not say which letters they show; export it again, or run OCR on it")]
    UnknownFonts,
    #[error("the reader failed on this file, which may be damaged")]
    ReaderFailed,
    #[error("over the limit of {0} {1}; split it into smaller documents")]
    TooLarge(usize, &'static str),
}

impl DocumentError {
    pub(crate) const FILE_TOO_LARGE: Self = Self::TooLarge(MAX_FILE_BYTES >> 20, "MiB in a file");
    pub(crate) const TOO_MUCH_TEXT: Self = Self::TooLarge(MAX_MARKDOWN_BYTES >> 20, "MiB of text");
}
