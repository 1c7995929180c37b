//! One file, on a disk, in a bucket or on standard input.

use std::{
    fmt,
    fs::Metadata,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    io::{self, Read},
    path::{MAIN_SEPARATOR, Path, PathBuf},
    time::SystemTime,
};

use axum::body::Bytes;
use callmem_blobs::Bucket;
use futures::{StreamExt, stream::BoxStream};
use jiff::Timestamp;
use tokio_util::io::ReaderStream;

use super::Skip;

const READ_BYTES: usize = 256 << 10;

pub type Body = BoxStream<'static, io::Result<Bytes>>;

#[derive(Clone, Debug)]
pub struct File {
    /// An object's is its URL.
    pub path: PathBuf,
    pub bucket: Option<Bucket>,
    /// None for a pipe, which can be read only once.
    pub version: Option<Version>,
    /// Somebody asked for this very file, so it is refused where one that was found would be skipped.
    pub is_named: bool,
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Skip(Skip),
    Unreadable(Box<str>),
    /// It may still be being written.
    Unsettled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub size: u64,
    pub modified: Timestamp,
    /// Of an object's entity tag, since its time is only to the second.
    tag: u64,
}

impl File {
    pub fn new(path: PathBuf, bucket: Option<Bucket>, version: io::Result<Option<Version>>) -> Self {
        let obstacle = version.as_ref().err().map(Obstacle::of);
        Self { path, bucket, version: version.ok().flatten(), is_named: false, obstacle }
    }

    pub fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn name(&self) -> Option<String> {
        self.path.file_name().filter(|_| !self.is_stdin()).map(|name| name.display().to_string())
    }

    /// Where it is kept, from anywhere.
    pub fn origin(&self) -> Option<String> {
        let path = if self.bucket.is_some() { self.path.clone() } else { std::path::absolute(&self.path).ok()? };
        (!self.is_stdin()).then(|| path.display().to_string())
    }

    /// The same, with `/` between folders on any system.
    pub fn slashed(&self) -> String {
        self.origin().unwrap_or_default().replace(MAIN_SEPARATOR, "/")
    }

    pub fn size(&self) -> u64 {
        self.version.map_or(0, |version| version.size)
    }

    /// Tells this version of this file from any other, within one run.
    pub fn mark(&self) -> u64 {
        mark((&self.path, self.version))
    }

    pub fn key(&self) -> &str {
        split_url(&self.path).unwrap_or_default().1
    }

    pub async fn open(&self) -> io::Result<Body> {
        Ok(match &self.bucket {
            Some(bucket) => bucket.open(self.key()).await?,
            None if self.is_stdin() => ReaderStream::with_capacity(tokio::io::stdin(), READ_BYTES).boxed(),
            None => ReaderStream::with_capacity(tokio::fs::File::open(&self.path).await?, READ_BYTES).boxed(),
        })
    }
}

impl Obstacle {
    pub fn of(cause: impl fmt::Display) -> Self {
        Self::Unreadable(cause.to_string().into())
    }
}

impl Version {
    pub fn of(file: &Metadata) -> Option<Self> {
        Some(Self { size: file.len(), modified: time(file.modified().ok()?), tag: 0 }).filter(|_| file.is_file())
    }
}

impl From<callmem_blobs::Version> for Version {
    fn from(callmem_blobs::Version { size, modified, tag }: callmem_blobs::Version) -> Self {
        let tag = blake3::hash(tag.as_bytes()).as_bytes().first_chunk().copied().map_or(0, u64::from_be_bytes);
        // A listing may give fractions of a second that a request for the object does not.
        Self { size, modified: Timestamp::from_second(time(modified).as_second()).unwrap_or_default(), tag }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {:x}", self.size, self.modified, self.tag)
    }
}

fn time(time: SystemTime) -> Timestamp {
    time.try_into().unwrap_or_default()
}

pub fn mark(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A small file, or standard input for `-`. None if it is larger.
pub fn read_at_most(most: u64, file: &Path) -> io::Result<Option<Vec<u8>>> {
    let source: Box<dyn Read> = if file == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(file)?) };
    let mut bytes = Vec::new();
    Ok((source.take(most + 1).read_to_end(&mut bytes)? as u64 <= most).then_some(bytes))
}

/// The bucket and the key, if the path is an `s3://` URL.
pub fn split_url(path: &Path) -> Option<(&str, &str)> {
    let place = path.to_str()?.strip_prefix("s3://")?;
    Some(place.split_once('/').unwrap_or((place, "")))
}
