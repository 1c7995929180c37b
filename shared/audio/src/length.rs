//! What a file says of its own length, by which one that was cut short is known.

use std::io;

use crate::{recording::MAX_HOURS, source::Excerpt};

/// Encoders' delays and writers' slips come to less.
const SLACK_SECONDS: f64 = 1.0;
/// A writer that cannot go back to its header leaves a length of about 2 or 4 GiB there.
const PLACEHOLDER_BYTES: u64 = 0x7000_0000;
const OGG_HEADER_LEN: usize = 27;
const LONGEST_OGG_PAGE: u64 = 65_307;

#[derive(Clone, Copy)]
pub(crate) enum Promised {
    Nothing,
    /// As its encoder counted them; never an estimate.
    Seconds(f64),
    MoreThanIsThere,
}

impl Promised {
    pub fn more_if(is_cut_short: bool) -> Self {
        if is_cut_short { Self::MoreThanIsThere } else { Self::Nothing }
    }

    /// By sound that should have `stated` bytes.
    pub fn by_bytes(stated: u64, present: u64, byte_rate: f64) -> Self {
        let [stated_seconds, present_seconds] = [stated, present].map(|bytes| bytes as f64 / byte_rate);
        Self::more_if(stated < PLACEHOLDER_BYTES && Self::Seconds(stated_seconds).exceeds(present_seconds))
    }

    /// Ogg states no length but each page's.
    pub fn by_last_ogg_page(file: &Excerpt) -> io::Result<Self> {
        let tail = file.peek(file.len().saturating_sub(LONGEST_OGG_PAGE), LONGEST_OGG_PAGE)?;
        let is_whole = |page: &[u8]| {
            let (header, rest) = page.split_first_chunk::<OGG_HEADER_LEN>()?;
            let (segments, body) = rest.split_at_checked(header[OGG_HEADER_LEN - 1].into())?;
            Some(segments.iter().map(|&len| usize::from(len)).sum::<usize>() <= body.len())
        };
        let last = tail.windows(5).rposition(|bytes| bytes == b"OggS\0");
        Ok(Self::more_if(last.is_some_and(|at| is_whole(&tail[at..]) != Some(true))))
    }

    pub fn exceeds(self, seconds: f64) -> bool {
        match self {
            Self::Nothing => false,
            // A length that no recording may have is a placeholder too.
            Self::Seconds(promised) => (seconds + SLACK_SECONDS..=(MAX_HOURS * 3600) as f64).contains(&promised),
            Self::MoreThanIsThere => true,
        }
    }
}
