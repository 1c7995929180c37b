//! An object as a file that seeks, so that a recording's header can be read without the rest. It blocks.

use std::io::{self, Read, Seek, SeekFrom};

use axum::body::Bytes;
use callmem_blobs::Bucket;
use tokio::runtime::Handle;

const BLOCK: u64 = 128 << 10;

pub struct Ranged {
    runtime: Handle,
    bucket: Bucket,
    key: String,
    size: u64,
    position: u64,
    /// The last that was fetched, and where it starts.
    block: Option<(u64, Bytes)>,
}

impl Ranged {
    pub fn new(bucket: &Bucket, key: &str, size: u64) -> Self {
        Self { runtime: Handle::current(), bucket: bucket.clone(), key: key.into(), size, position: 0, block: None }
    }
}

impl Read for Ranged {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        let start = self.position - self.position % BLOCK;
        let block = match self.block.take() {
            Some((held, block)) if held == start => block,
            _ => self.runtime.block_on(self.bucket.part(&self.key, start..self.size.min(start + BLOCK)))?,
        };
        let length = block.get((self.position - start) as usize..).unwrap_or_default().read(buffer)?;
        (self.block, self.position) = (Some((start, block)), self.position + length as u64);
        Ok(length)
    }
}

impl Seek for Ranged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
