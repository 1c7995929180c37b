//! A bucket that the user of a command reads, with their own `AWS_` variables.

use std::{io, ops::Range, sync::Arc, time::SystemTime};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::{
    Error, ObjectMeta, ObjectStoreExt,
    aws::AmazonS3,
    list::{PaginatedListOptions, PaginatedListStore},
    path::{self, Path as Location},
};

use crate::{s3::split, sources::downloader};

const PAGE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Bucket(Arc<AmazonS3>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub key: String,
    /// None for a key that cannot be asked for: one with a control character, or an empty, `.` or `..` segment.
    pub version: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub size: u64,
    pub modified: SystemTime,
    pub tag: String,
}

impl Bucket {
    /// Nothing is asked of it yet.
    pub fn new(name: &str) -> io::Result<Self> {
        let wrong = || io::Error::new(io::ErrorKind::InvalidInput, "write it as s3://bucket or s3://bucket/prefix");
        split(&format!("s3://{name}")).ok_or_else(wrong)?;
        Ok(Self(Arc::new(downloader(name).map_err(blame)?)))
    }

    /// Hands over each key that begins with `prefix`, in order, a page at a time.
    pub async fn list(&self, prefix: &str, mut each: impl FnMut(Listed)) -> io::Result<()> {
        let (mut page, mut size) = (PaginatedListOptions::default(), PAGE);
        loop {
            let options = PaginatedListOptions { max_keys: Some(size), ..page.clone() };
            match self.0.list_paginated(Some(prefix).filter(|it| !it.is_empty()), options).await {
                Ok(listed) => {
                    for object in listed.result.objects {
                        each(Listed { key: object.location.to_string(), version: Some(version(object)) });
                    }
                    let Some(token) = listed.page_token else { return Ok(()) };
                    page = PaginatedListOptions { page_token: Some(token), ..PaginatedListOptions::default() };
                    size = PAGE.min(size * 2);
                }
                // One odd key spoils its whole page, so the page is narrowed down to it, and it is stepped over.
                Err(Error::InvalidPath { .. }) if size > 1 => size /= 2,
                Err(Error::InvalidPath {
                    source: path::Error::EmptySegment { path: key } | path::Error::BadSegment { path: key, .. },
                }) if page.offset.as_ref() != Some(&key) => {
                    page = PaginatedListOptions { offset: Some(key.clone()), ..PaginatedListOptions::default() };
                    each(Listed { key, version: None });
                }
                Err(error) => return Err(blame(error)),
            }
        }
    }

    pub async fn version_of(&self, key: &str) -> io::Result<Version> {
        self.0.head(&location(key)?).await.map(version).map_err(blame)
    }

    pub async fn open(&self, key: &str) -> io::Result<BoxStream<'static, io::Result<Bytes>>> {
        Ok(self.0.get(&location(key)?).await.map_err(blame)?.into_stream().map_err(blame).boxed())
    }

    pub async fn part(&self, key: &str, range: Range<u64>) -> io::Result<Bytes> {
        self.0.get_range(&location(key)?, range).await.map_err(blame)
    }
}

fn location(key: &str) -> io::Result<Location> {
    Location::parse(key).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))
}

fn version(object: ObjectMeta) -> Version {
    Version { size: object.size, modified: object.last_modified.into(), tag: object.e_tag.unwrap_or_default() }
}

fn blame(error: Error) -> io::Error {
    match error {
        Error::NotFound { .. } => io::Error::new(io::ErrorKind::NotFound, "there is no such object"),
        Error::PermissionDenied { .. } | Error::Unauthenticated { .. } => io::Error::new(
            io::ErrorKind::PermissionDenied,
            "the bucket refused; check the AWS_ variables and its policy",
        ),
        _ => io::Error::other(format!("cannot read the bucket; check its name and the AWS_ variables: {error}")),
    }
}
