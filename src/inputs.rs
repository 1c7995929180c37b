//! From the paths on the command line to the files to send, each with what is known of it.

mod contacts;
pub mod content;
mod file;
mod junk;
mod listing;
mod live;
mod manifest;
mod ranged;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use callmem_domain::Details;
use callmem_formats::Pattern;
use callmem_http::{ImportOptions, imports::Contact};
#[cfg(test)]
pub use file::Version;
pub use file::{Body, File, Obstacle, mark, read_at_most};
pub use junk::Skip;
pub use live::live_turns;

use self::{
    contacts::{Contacts, Copies},
    listing::Lister,
    manifest::{Manifest, Row},
};
use crate::{
    args::{Calls, misuse},
    output::Output,
};

/// Where the calls are, and all that describes them.
pub struct Sources {
    paths: Vec<PathBuf>,
    manifest: Option<PathBuf>,
    pattern: Option<Pattern>,
    /// What the flags say of every file.
    options: ImportOptions,
    lister: Lister,
    contacts: Arc<Contacts>,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Every file is read by itself.
    Apart,
    /// Of a call's several files, only the best is.
    Joined,
    /// Likewise, and whatever is missing may yet come.
    Watched,
}

/// The files that were there at one look. Only their names are held; the rest is worked out as each is needed.
pub struct Inputs {
    pub files: Vec<File>,
    manifest: Option<(Manifest, Vec<Row>)>,
    pattern: Option<Pattern>,
    options: ImportOptions,
    contacts: Arc<Contacts>,
    copies: Copies,
}

pub struct Input {
    pub file: File,
    /// Or why it cannot be filed, should it prove to be a call.
    pub options: Result<ImportOptions, String>,
    /// The call's other files, best first, in case this one cannot be read.
    pub spares: Vec<Input>,
}

impl Sources {
    /// `data` is the data folder, which is never taken for calls.
    pub fn new(calls: Calls, options: ImportOptions, manner: Manner, data: Option<PathBuf>) -> Result<Self> {
        let (reading, started_at) = (calls.times.reading(), calls.times.started_at()?);
        if reading.timezone.is_none() && calls.pattern.as_ref().is_some_and(Pattern::needs_timezone) {
            return Err(misuse("the time in --pattern has no offset; name its zone with --timezone"));
        } else if manner == Manner::Watched && calls.paths.iter().any(|path| path.as_os_str() == "-") {
            return Err(misuse("standard input cannot be watched"));
        }
        let details = Details { id: calls.id, customer: calls.customer, started_at, ..Details::default() };
        Ok(Self {
            paths: calls.paths,
            manifest: calls.manifest,
            pattern: calls.pattern,
            options: ImportOptions { details, hints: calls.voices.hints(), ..options }.read_with(reading),
            lister: Lister::new(data, manner == Manner::Watched),
            contacts: Arc::default(),
            manner,
        })
    }

    /// What is there now: the manifest's file first, if there is one, and then the rest in order.
    pub async fn list(&mut self) -> Result<Vec<File>> {
        let mut files = self.lister.named(self.manifest.iter().cloned()).await;
        if let Some(manifest) = files.first().filter(|_| self.paths.is_empty()) {
            let manifest = Manifest::read(manifest, &self.options.reading()).await?;
            files.extend(self.lister.named(manifest.files()).await);
        }
        for path in &self.paths {
            self.lister.expand(path, &mut files).await?;
        }
        Ok(files)
    }

    /// Reads whatever describes the files that [`Self::list`] gave.
    pub async fn describe(&mut self, mut files: Vec<File>, output: &Output) -> Result<Inputs> {
        let (reading, output) = (self.options.reading(), Some(output).filter(|_| self.manner != Manner::Watched));
        let manifest = match self.manifest {
            Some(_) => Some(Manifest::read(&files.remove(0), &reading).await?),
            None => None,
        };
        let manifest = manifest.map(|manifest| {
            let rows = manifest.match_to(&mut files, output);
            (manifest, rows)
        });
        Arc::make_mut(&mut self.contacts).learn(&mut files, &reading).await;
        let copies = if self.manner == Manner::Apart { Copies::default() } else { self.contacts.copies(&files) };

        let inputs = Inputs {
            files,
            manifest,
            pattern: self.pattern.clone(),
            options: self.options.clone(),
            contacts: self.contacts.clone(),
            copies,
        };
        let calls =
            inputs.leaders().filter(|&at| !matches!(inputs.files[at].obstacle, Some(Obstacle::Skip(_)))).count();
        if self.options.details.id.is_some() && calls > 1 {
            return Err(misuse(format!("--id names one conversation, but there are {calls} files")));
        }
        Ok(inputs)
    }
}

impl Inputs {
    /// The place of each file that is not a spare of another.
    pub fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len())
            .filter(|&at| !self.copies.is_spare(at) && self.files[at].obstacle != Some(Obstacle::Unsettled))
    }

    /// Roughly, how much work a file is.
    pub fn weight(&self, at: usize) -> u64 {
        const OF_ANY_FILE: u64 = 4 << 10;
        if self.files[at].obstacle.is_some() { 0 } else { OF_ANY_FILE + self.files[at].size() }
    }

    pub fn replaces(&self) -> bool {
        self.options.replace
    }

    pub fn input(&self, at: usize) -> Input {
        let all = self.copies.led_by(at);
        let one = |at: usize| {
            let others = all.iter().filter(|&&other| other != at).take(Contact::MAX_OTHERS);
            let others = others.filter_map(|&other| self.files[other].origin()).collect();
            Input { file: self.files[at].clone(), options: self.options_for(at, others), spares: Vec::new() }
        };
        Input { spares: all.iter().skip(1).map(|&spare| one(spare)).collect(), ..one(at) }
    }

    /// A manifest's row outranks the pattern, that the flags, and they a contact record.
    fn options_for(&self, at: usize, other_origins: Vec<String>) -> Result<ImportOptions, String> {
        let (file, reading) = (&self.files[at], self.options.reading());
        let row = self.manifest.as_ref().map(|(manifest, rows)| manifest.details(rows[at])).transpose()?.flatten();
        let named = match self.pattern.as_ref().map(|pattern| pattern.read(&file.slashed(), &reading)) {
            Some(Err(cause)) if row.is_none() => return Err(cause.to_string()),
            named => named.and_then(Result::ok).unwrap_or_default(),
        };
        let (contact, recorded) = self.contacts.describe(file, &reading).unzip();
        let details = row.unwrap_or_default().or(named).or(self.options.details.clone());
        Ok(ImportOptions {
            details: details.or(recorded.unwrap_or_default()),
            source: file.name(),
            origin: file.origin(),
            version: file.version.map(|version| version.to_string()),
            modified_at: file.version.map(|version| version.modified),
            contact: contact.map(|contact| Contact { other_origins, ..contact }),
            ..self.options.clone()
        })
    }
}

impl Input {
    /// What it would be sent with, if it would be sent.
    pub fn wanted(&self) -> Option<ImportOptions> {
        self.options.clone().ok().filter(|_| self.file.obstacle.is_none())
    }

    /// Changes when the file does, or anything that is said of it.
    pub fn mark(&self) -> u64 {
        mark((self.file.mark(), &self.file.obstacle, serde_json::to_vec(&self.options).ok()))
    }
}
