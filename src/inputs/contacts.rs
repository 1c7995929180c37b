//! Joins Amazon Connect's contact records, recordings and transcripts by their contact ids.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use callmem_domain::{Details, ReadOptions, Rendition};
use callmem_formats::{ContactFile, ContactRecord};
use callmem_http::imports::Contact;
use futures::{StreamExt, stream};
use jiff::Timestamp;

use super::{
    File, Obstacle, Skip,
    content::{AT_ONCE, Content},
    junk::is_meant_as_sound,
};

#[derive(Clone, Default)]
pub struct Contacts {
    /// The latest of each contact's.
    records: HashMap<String, ContactRecord>,
    /// The contact of each file that a record names, by the start of the file's name.
    owners: HashMap<String, String>,
    /// By the mark of each file that had to be opened.
    opened: HashMap<u64, Opened>,
}

#[derive(Clone)]
enum Opened {
    NoCall(Obstacle),
    Transcript(String, Rendition),
    Other,
}

/// The places of the files of each call that has several.
#[derive(Default)]
pub struct Copies {
    /// Best first, under the place of the best.
    led_by: HashMap<usize, Vec<usize>>,
    spares: HashSet<usize>,
}

impl Contacts {
    /// Finds the records among the files. Only where the names suggest that there are some is any file opened.
    pub async fn learn(&mut self, files: &mut [File], options: &ReadOptions) {
        let has_id = |file: &File| ContactFile::of(&file.slashed()).is_some();
        let has_ids = files.iter().any(has_id);
        let is_unknown = |file: &File| {
            file.obstacle.is_none() && file.version.is_some() && !is_meant_as_sound(&file.path) && !has_id(file)
        };
        self.open(files.iter().filter(|file| is_unknown(file) && (has_ids || suggests_records(file))), options).await;
        if !self.records.is_empty() {
            // A transcript that was renamed still has its contact id inside.
            self.open(files.iter().filter(|file| is_unknown(file)), options).await;
        }
        for file in files {
            if let Some(Opened::NoCall(obstacle)) = self.opened.get(&file.mark()) {
                file.obstacle = Some(obstacle.clone());
            }
        }
    }

    async fn open(&mut self, files: impl Iterator<Item = &File>, options: &ReadOptions) {
        let new = Vec::from_iter(files.filter(|file| !self.opened.contains_key(&file.mark())));
        let examine = async |file: &File| (file.mark(), file.examine(options).await.map(|(content, _)| content));
        let mut examined = stream::iter(new).map(examine).buffered(AT_ONCE);
        while let Some((mark, content)) = examined.next().await {
            let opened = match content {
                Ok(Content::Records(records)) => {
                    let is_sound = records.iter().all(Result::is_ok);
                    records.into_iter().flatten().for_each(|record| self.add(record));
                    // A file with faults is opened again in its turn, to report them.
                    if is_sound { Opened::NoCall(Obstacle::Skip(Skip::Records)) } else { Opened::Other }
                }
                Ok(Content::Transcripts(read)) => {
                    read.contact.map_or(Opened::Other, |(id, it)| Opened::Transcript(id, it))
                }
                Ok(_) => Opened::Other,
                // It is tried again, and reported, in its turn.
                Err(_) => continue,
            };
            self.opened.insert(mark, opened);
        }
    }

    fn add(&mut self, mut record: ContactRecord) {
        for file in std::mem::take(&mut record.files) {
            self.owners.entry(start_of(&file).into()).or_insert_with(|| record.id.clone());
        }
        if self.records.get(&record.id).is_none_or(|earlier| earlier.updated_at <= record.updated_at) {
            self.records.insert(record.id.clone(), record);
        }
    }

    /// The file's contact, what it is of that, and when its name says that it began.
    fn identify(&self, file: &File) -> Option<(String, Rendition, Option<Timestamp>)> {
        if let Some(Opened::Transcript(id, rendition)) = self.opened.get(&file.mark()) {
            return Some((id.clone(), *rendition, None));
        }
        let (path, owner) = (file.slashed(), self.owners.get(start_of(&file.name()?)));
        match (ContactFile::of(&path), owner) {
            (Some(it), _) if self.records.contains_key(it.id) => Some((it.id.into(), it.rendition, it.started_at)),
            (Some(it), Some(owner)) => Some((owner.clone(), it.rendition, it.started_at)),
            // Anybody may name a file by a UUID, and it need not be the call's.
            (Some(it), None) => it.started_at.map(|time| (it.id.into(), it.rendition, Some(time))),
            (None, owner) => {
                let rendition =
                    if is_meant_as_sound(&file.path) { Rendition::Recording } else { Rendition::Transcript };
                Some((owner?.clone(), rendition, None))
            }
        }
    }

    pub fn describe(&self, file: &File, options: &ReadOptions) -> Option<(Contact, Details)> {
        let (id, rendition, started_at) = self.identify(file)?;
        let record = self.records.get(&id);
        let named = Details { started_at: started_at.map(|time| options.local(time)), ..Details::default() };
        let details = record.map_or(named, |record| record.details(options));
        Some((Contact { described_at: record.map(|it| it.updated_at), ..Contact::new(id, rendition) }, details))
    }

    pub fn copies(&self, files: &[File]) -> Copies {
        let readable = files.iter().enumerate().filter(|(_, file)| file.obstacle.is_none());
        let ranked = readable.filter_map(|(at, file)| self.identify(file).map(|(id, it, _)| (id, Reverse(it), at)));
        let (mut ranked, mut copies) = (Vec::from_iter(ranked), Copies::default());
        ranked.sort_unstable();
        for call in ranked.chunk_by(|one, next| one.0 == next.0).filter(|call| call.len() > 1) {
            let places = Vec::from_iter(call.iter().map(|&(.., at)| at));
            copies.spares.extend(&places[1..]);
            copies.led_by.insert(places[0], places);
        }
        copies
    }
}

impl Copies {
    pub fn is_spare(&self, at: usize) -> bool {
        self.spares.contains(&at)
    }

    /// Nothing, for a call's only file.
    pub fn led_by(&self, at: usize) -> &[usize] {
        self.led_by.get(&at).map_or(&[], Vec::as_slice)
    }
}

/// The UUID that begins a name, which all of a call's files share however they were downloaded. Else the whole name.
fn start_of(name: &str) -> &str {
    ContactFile::of(name).map_or(name, |file| file.id)
}

/// Firehose's names are `stream-1-2026-03-05-15-04-05-` and a UUID.
fn suggests_records(file: &File) -> bool {
    let path = file.path.to_string_lossy().to_lowercase();
    let words = Vec::from_iter(path.split(|c: char| !c.is_alphabetic()));
    let parts = Vec::from_iter(path.rsplit('-').take(12).map(|part| part.split('.').next().unwrap_or(part).len()));
    parts.starts_with(&[12, 4, 4, 4, 8, 2, 2, 2, 2, 2, 4])
        || words.iter().any(|word| ["ctr", "ctrs"].contains(word))
        || ["contactrecord", "contacttrace"].iter().any(|name| words.concat().contains(name))
}
