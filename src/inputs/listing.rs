//! From a path, which may be a folder, a glob or a bucket's prefix, to its files.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::Result;
use callmem_blobs::{Bucket, Listed};
use callmem_runtime::blocking;
use futures::{StreamExt, stream};
use walkdir::WalkDir;

use self::glob::Glob;
use super::{
    File, Obstacle, Skip,
    content::AT_ONCE,
    file::{Version, split_url},
    junk,
};

mod glob;

const ODD_KEY: &str = "its key has an empty, `.` or `..` segment or a control character; copy it to another key";

pub struct Lister {
    buckets: HashMap<String, Bucket>,
    data: Option<PathBuf>,
    may_be_empty: bool,
}

impl Lister {
    pub fn new(data: Option<PathBuf>, may_be_empty: bool) -> Self {
        Self { buckets: HashMap::new(), data: data.and_then(|data| data.canonicalize().ok()), may_be_empty }
    }

    /// Each path is one file, whatever it looks like.
    pub async fn named(&mut self, paths: impl Iterator<Item = PathBuf>) -> Vec<File> {
        let look = |path: PathBuf| {
            let bucket = split_url(&path).map(|(name, _)| self.bucket(name));
            async move {
                let (bucket, version) = match (bucket, split_url(&path)) {
                    (Some(Ok(bucket)), Some((_, key))) => {
                        let version = bucket.version_of(key).await;
                        (Some(bucket), version.map(|it| Some(it.into())))
                    }
                    (Some(Err(error)), _) => (None, Err(error)),
                    _ if path.as_os_str() == "-" => (None, Ok(None)),
                    _ => (None, fs::metadata(&path).map(|it| Version::of(&it))),
                };
                File { is_named: true, ..File::new(path, bucket, version) }
            }
        };
        stream::iter(paths).map(look).buffered(AT_ONCE).collect().await
    }

    /// Adds the path's files in order of name, and anything in the way of them.
    pub async fn expand(&mut self, path: &Path, files: &mut Vec<File>) -> Result<()> {
        let (start, is_url) = (files.len(), split_url(path).is_some());
        let is_prefix = split_url(path).is_some_and(|(_, key)| key.is_empty() || key.ends_with('/'));
        let itself = if is_prefix || path.is_dir() { None } else { self.named([path.into()].into_iter()).await.pop() };
        // A name that is there is never a glob, whatever it holds.
        let glob = Glob::of(path).filter(|_| !path.exists());
        match itself {
            Some(file) if file.obstacle.is_none() || !is_url && glob.is_none() => {
                files.push(file);
                return Ok(());
            }
            _ if is_url => {
                if let Err(error) = self.in_bucket(path, glob.as_ref(), files).await {
                    files.push(File::new(path.into(), None, Err(error)));
                }
            }
            _ => {
                let (folder, data, glob, mut all) =
                    (path.to_owned(), self.data.clone(), glob.clone(), std::mem::take(files));
                *files = blocking(move || {
                    in_folder(&folder, glob.as_ref(), data.as_deref(), &mut all);
                    all
                })
                .await?;
            }
        }
        if !self.may_be_empty && files[start..].iter().all(|file| matches!(file.obstacle, Some(Obstacle::Skip(_)))) {
            let cause = match glob {
                Some(_) => "it matches no recordings or transcripts",
                None if is_url => "there is no such object, and the prefix holds no recordings or transcripts",
                None => "the folder holds no recordings or transcripts",
            };
            files.push(File::new(path.into(), None, Err(io::Error::other(cause))));
        }
        Ok(())
    }

    fn bucket(&mut self, name: &str) -> io::Result<Bucket> {
        if !self.buckets.contains_key(name) {
            self.buckets.insert(name.into(), Bucket::new(name)?);
        }
        Ok(self.buckets[name].clone())
    }

    async fn in_bucket(&mut self, url: &Path, glob: Option<&Glob>, files: &mut Vec<File>) -> io::Result<()> {
        let (name, folder) = split_url(glob.map_or(url, Glob::base)).unwrap_or_default();
        // Whole segments, so that `acme` does not take in `acme-2`. SeaweedFS also loses keys between the pages of
        // any other prefix, so a glob narrows nothing.
        let folder = if folder.is_empty() || folder.ends_with('/') { folder.into() } else { format!("{folder}/") };
        let bucket = self.bucket(name)?;
        let add = |Listed { key, version }| {
            let within = Path::new(key.strip_prefix(&folder).unwrap_or_default());
            let path = PathBuf::from(format!("s3://{name}/{key}"));
            // A console makes an empty object for each folder.
            let is_marker =
                version.as_ref().map_or(key.ends_with('/'), |it| it.size == 0 && within.extension().is_none());
            if !is_marker && glob.is_none_or(|glob| glob.covers(within)) {
                let version = version.map(|it| Some(it.into())).ok_or_else(|| io::Error::other(ODD_KEY));
                let mut file = found(path, Some(bucket.clone()), version);
                if file.version.is_some() && junk::is_system(within) {
                    file.obstacle = Some(Obstacle::Skip(Skip::System));
                }
                files.push(file);
            }
        };
        bucket.list(&folder, add).await
    }
}

fn in_folder(path: &Path, glob: Option<&Glob>, data: Option<&Path>, files: &mut Vec<File>) {
    let base = glob.map_or(path, Glob::base);
    let root = if base.as_os_str().is_empty() { Path::new(".") } else { base };
    let within = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
    let skipped = |path, skip| File { obstacle: Some(Obstacle::Skip(skip)), ..File::new(path, None, Ok(None)) };
    let mut entries = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let within = within(entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), |entry| entry.path()));
        let (path, is_wanted) = (base.join(&within), glob.is_none_or(|glob| glob.covers(&within)));
        let file = match entry {
            Ok(folder) if folder.file_type().is_dir() => {
                let is_own = junk::is_system(&within) || data.is_some() && path.canonicalize().ok().as_deref() == data;
                if is_own || glob.is_some_and(|glob| !glob.may_lie_in(&within)) {
                    entries.skip_current_dir();
                }
                if !is_own {
                    continue;
                }
                skipped(path, Skip::System)
            }
            Ok(file) if file.file_type().is_file() => {
                found(path, None, file.metadata().map(|it| Version::of(&it)).map_err(Into::into))
            }
            Ok(_) => skipped(path, Skip::System),
            Err(error) => match error.into_io_error() {
                None => skipped(path, Skip::Loop),
                // A folder that cannot be read may hold what a glob was meant to match.
                Some(error)
                    if error.kind() != io::ErrorKind::NotFound && glob.is_some_and(|it| it.may_lie_in(&within)) =>
                {
                    files.push(found(path, None, Err(error)));
                    continue;
                }
                Some(error) => found(path, None, Err(error)),
            },
        };
        if is_wanted {
            files.push(file);
        }
    }
}

fn found(path: PathBuf, bucket: Option<Bucket>, version: io::Result<Option<Version>>) -> File {
    let file = File::new(path, bucket, version);
    let skip = junk::by_name(&file.path, file.version.map_or(u64::MAX, |version| version.size));
    File { obstacle: skip.map(Obstacle::Skip).or(file.obstacle), ..file }
}
