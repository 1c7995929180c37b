//! Other systems' buckets, which are only read, and only where a tenant is allowed to.

use std::{collections::BTreeMap, time::Duration};

use bytes::Bytes;
use callmem_domain::Tenant;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use object_store::{
    Attribute, ClientConfigKey, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3ConfigKey},
    path::Path as Location,
};

use crate::s3::{builder, split};

/// For the whole of a download, which may be hours of sound.
const DOWNLOAD: Duration = Duration::from_secs(60 * 60);
const SILENCE: Duration = Duration::from_secs(30);

/// None of these quotes an object's name, which may say whose call it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceError {
    #[error("the URL is not s3://bucket/key, or has an empty, `.` or `..` segment")]
    Url,
    #[error("the object is not under any of the tenant's ingest.sources")]
    NotAllowed,
    #[error("there is no such object")]
    Missing,
    #[error("the bucket refused to give the object; check the AWS_ variables and its policy")]
    Denied,
    #[error("the object could not be downloaded")]
    Unreachable,
}

pub struct Sources(Vec<Source>);

struct Source {
    tenant: String,
    bucket: String,
    prefix: Location,
    client: AmazonS3,
}

pub struct Object {
    /// Changes when the object does.
    pub version: String,
    /// Its `x-amz-meta-` headers, without that prefix.
    pub metadata: Vec<(String, String)>,
    pub content: BoxStream<'static, Result<Bytes, SourceError>>,
}

impl Sources {
    /// `allowed` gives each tenant's places, as `s3://bucket` or `s3://bucket/prefix`. Nothing is asked of them yet.
    pub fn new(allowed: &BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        let source = |(tenant, url): (&String, &String)| {
            tenant.parse::<Tenant>().map_err(|error| format!("{tenant}: {error}"))?;
            let wrong = || format!("{tenant}: each must be s3://bucket or s3://bucket/prefix");
            let (bucket, prefix) = split(url).ok_or_else(wrong)?;
            let client = downloader(bucket).map_err(|error| error.to_string())?;
            Ok(Source { tenant: tenant.clone(), bucket: bucket.into(), prefix, client })
        };
        let places = allowed.iter().flat_map(|(tenant, urls)| urls.iter().map(move |url| (tenant, url)));
        places.map(source).collect::<Result<_, String>>().map(Self)
    }

    pub async fn open(&self, tenant: &Tenant, url: &str) -> Result<Object, SourceError> {
        let (source, key) = self.find(tenant, url)?;
        let found = source.client.get(&key).await.map_err(blame)?;
        let metadata = found.attributes.iter().filter_map(|(attribute, value)| match attribute {
            Attribute::Metadata(name) => Some((name.to_string(), value.to_string())),
            _ => None,
        });
        Ok(Object {
            version: format!("{} {}", found.meta.last_modified, found.meta.e_tag.as_deref().unwrap_or_default()),
            metadata: metadata.collect(),
            content: found.into_stream().map_err(blame).boxed(),
        })
    }

    /// A prefix is whole segments: `calls/acme` does not cover `calls/acme-2`.
    fn find(&self, tenant: &Tenant, url: &str) -> Result<(&Source, Location), SourceError> {
        let (bucket, key) = split(url).ok_or(SourceError::Url)?;
        let covers = |source: &&Source| {
            (&*source.tenant, &*source.bucket) == (tenant.as_str(), bucket)
                && key.prefix_match(&source.prefix).is_some_and(|mut rest| rest.next().is_some())
        };
        Ok((self.0.iter().find(covers).ok_or(SourceError::NotAllowed)?, key))
    }
}

pub(crate) fn downloader(bucket: &str) -> object_store::Result<AmazonS3> {
    [(ClientConfigKey::Timeout, DOWNLOAD), (ClientConfigKey::ReadTimeout, SILENCE)]
        .into_iter()
        .fold(builder(bucket), |builder, (key, limit)| {
            builder.with_config(AmazonS3ConfigKey::Client(key), format!("{}s", limit.as_secs()))
        })
        .build()
}

fn blame(error: object_store::Error) -> SourceError {
    use object_store::Error::*;
    match error {
        NotFound { .. } => SourceError::Missing,
        PermissionDenied { .. } | Unauthenticated { .. } => SourceError::Denied,
        _ => SourceError::Unreachable,
    }
}

#[cfg(test)]
mod tests {
    use super::{SourceError::*, *};

    #[test]
    fn a_tenant_can_name_only_what_is_under_its_own_prefixes() {
        let allowed = [("acme", "s3://calls/acme"), ("other", "s3://theirs")];
        let sources = Sources::new(&allowed.map(|(tenant, url)| (tenant.into(), vec![url.into()])).into()).unwrap();
        for (tenant, url, expected) in [
            ("acme", "s3://calls/acme/a b/1.wav", Ok("acme/a b/1.wav")),
            ("other", "s3://theirs/1.wav", Ok("1.wav")),
            ("other", "s3://theirs", Err(NotAllowed)),
            ("acme", "s3://calls/acme", Err(NotAllowed)),
            ("acme", "s3://calls/acme-2/1.wav", Err(NotAllowed)),
            ("acme", "s3://theirs/acme/1.wav", Err(NotAllowed)),
            ("nobody", "s3://calls/acme/1.wav", Err(NotAllowed)),
            ("acme", "s3://calls/acme/../other/1.wav", Err(Url)),
            ("acme", "file:///calls/acme/1.wav", Err(Url)),
        ] {
            let found = sources.find(&tenant.parse().unwrap(), url).map(|(_, key)| key.to_string());
            assert_eq!(found.as_deref(), expected.as_deref(), "{tenant} {url}");
        }
    }
}
