//! The bytes of a file.

use std::{
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use symphonia::core::io::MediaSource;

/// A recording's file. It must seek, as some formats end with the index to their sound.
pub trait Source: Read + Seek + Send + 'static {}

impl<T: Read + Seek + Send + 'static> Source for T {}

/// A stretch of a file that reads as a file of its own. Each clone has its own position.
#[derive(Clone)]
pub(crate) struct Excerpt {
    file: Arc<Mutex<dyn Source>>,
    bounds: Range<u64>,
    position: u64,
}

impl Excerpt {
    pub fn whole(mut file: impl Source) -> io::Result<Self> {
        let bounds = 0..file.seek(SeekFrom::End(0))?;
        Ok(Self { file: Arc::new(Mutex::new(file)), bounds, position: 0 })
    }

    pub fn len(&self) -> u64 {
        self.bounds.end - self.bounds.start
    }

    /// Up to `len` bytes from `start`.
    pub fn part(&self, start: u64, len: u64) -> Self {
        let start = start.min(self.len());
        let (start, len) = (self.bounds.start + start, len.min(self.len() - start));
        Self { file: self.file.clone(), bounds: start..start + len, position: 0 }
    }

    pub fn after(&self, start: u64) -> Self {
        self.part(start, u64::MAX)
    }

    /// Up to `len` bytes from `start`.
    pub fn peek(&self, start: u64, len: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.part(start, len).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Excerpt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.len().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.bounds.start + self.position))?;
        let count = file.read(&mut buffer[..wanted])?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Excerpt {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Excerpt {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.len())
    }
}
