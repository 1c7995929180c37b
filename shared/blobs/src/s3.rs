//! A bucket, reached with the usual `AWS_` variables.

use std::{sync::Arc, time::Duration};

use futures::TryStreamExt;
use object_store::{
    ObjectStore, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    path::Path as Location,
    prefix::PrefixStore,
};

use crate::{BlobError, Blobs};

/// Brief, since a caller may have a transaction open, and waits out an outage itself.
const RETRY_FOR: Duration = Duration::from_secs(10);
const RETRIES: usize = 4;

impl Blobs {
    /// `url` is `s3://bucket` or `s3://bucket/prefix`. The bucket must be there.
    pub async fn in_bucket(url: &str) -> Result<Self, BlobError> {
        let (bucket, prefix) = split(url).ok_or(BlobError::Url)?;
        let objects = PrefixStore::new(builder(bucket).build()?, prefix);
        // A get would take a missing bucket for a missing blob.
        objects.list(Some(&"-".into())).try_next().await.map_err(BlobError::Bucket)?;
        Ok(Self { objects: Arc::new(objects), folder: None })
    }
}

pub(crate) fn builder(bucket: &str) -> AmazonS3Builder {
    callmem_outbound::choose_cryptography();
    let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(RetryConfig {
        max_retries: RETRIES,
        retry_timeout: RETRY_FOR,
        ..RetryConfig::default()
    });
    let endpoints = [AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint];
    if endpoints.iter().filter_map(|key| builder.get_config_value(key)).any(|it| it.starts_with("http://")) {
        builder = builder.with_allow_http(true);
    }
    builder
}

pub(crate) fn split(url: &str) -> Option<(&str, Location)> {
    let place = url.strip_prefix("s3://")?;
    let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
    let is_name = !bucket.is_empty() && bucket.bytes().all(|it| it.is_ascii_alphanumeric() || b".-_".contains(&it));
    Some((is_name.then_some(bucket)?, Location::parse(prefix).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_a_bucket_and_perhaps_a_prefix() {
        assert_eq!(split("s3://calls"), Some(("calls", Location::default())));
        assert_eq!(split("s3://calls/eu/live/"), Some(("calls", "eu/live".into())));
        for wrong in ["calls", "s3://", "s3:///eu", "s3://key:secret@calls", "s3://calls/../other", "gs://calls"] {
            assert_eq!(split(wrong), None, "{wrong}");
        }
    }
}
