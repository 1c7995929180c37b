//! The JSON of speech recognisers. Each file says where one vendor puts its words; the draft does the rest.

mod assemblyai;
mod azure;
mod connect;
mod deepgram;
mod google;
mod rev;
mod speechmatics;
mod transcribe;
mod whisper;

use callmem_domain::ReadOptions;
pub(crate) use google::by_file;

use crate::{
    Format, FormatError, Reading,
    details::Names,
    draft::{Draft, START, Voice},
    error::Problem,
    fields::Fields,
    json::Json,
    limits::MAX_PIECES,
};

/// Those with the surest signs come first.
const ALL: [&Vendor; 9] = [
    &connect::VENDOR,
    &azure::VENDOR,
    &rev::VENDOR,
    &deepgram::VENDOR,
    &speechmatics::VENDOR,
    &transcribe::VENDOR,
    &google::VENDOR,
    &assemblyai::VENDOR,
    &whisper::VENDOR,
];
const LANGUAGE: Names = &["language_code", "detected_language", "language", "locale"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// One of the results of a stream, or one page.
    Part,
}

pub(crate) struct Vendor {
    pub format: Format,
    /// The seconds in a bare number, if that is known.
    unit: Option<f64>,
    recognise: fn(&Fields) -> Option<Extent>,
    /// Is given a whole result, or all the parts of one.
    read: fn(&mut dyn Iterator<Item = Fields>, &mut Draft) -> Result<(), FormatError>,
}

impl Vendor {
    pub fn read(&self, parts: &[Json], options: &ReadOptions) -> Result<Reading, FormatError> {
        let mut draft = Draft::new(self.format, options);
        draft.unit = self.unit;
        let read = (self.read)(&mut parts.iter().copied().map(Fields::of), &mut draft);
        read.map_err(|error| error.in_format(draft.format))?;
        if draft.is_empty() && parts.iter().any(|&part| is_unfinished(&Fields::of(part))) {
            return Err(FormatError::from(Problem::Unfinished).in_format(draft.format));
        }
        draft.finish()
    }
}

pub(crate) fn recognise(fields: &Fields) -> Option<(&'static Vendor, Extent)> {
    ALL.into_iter().find_map(|vendor| Some((vendor, (vendor.recognise)(fields)?)))
}

/// Which call a part belongs to, where a log holds those of several.
pub(crate) fn session(part: &Fields) -> Option<String> {
    let names = ["contact_id", "call_id", "transaction_id", "request_id"];
    part.label(names).or_else(|| part.object("metadata").label(names))
}

/// Whether this tells of a job, and not of its result.
pub(crate) fn is_unfinished(job: &Fields) -> bool {
    let is_in = |state| job.is(["status", "job_status"], state);
    job.has(["error", "err_msg", "transcription_job", "call_analytics_job", "cloud_storage_result"])
        || job.is("done", "false")
        || ["error", "failed", "queued", "processing", "in_progress", "running"].into_iter().any(is_in)
}

fn extent(is_whole: bool, is_part: bool) -> Option<Extent> {
    if is_part { Some(Extent::Part) } else { is_whole.then_some(Extent::Whole) }
}

fn note_language(draft: &mut Draft, fields: &Fields) {
    draft.note("language", fields.label(LANGUAGE));
}

/// Who speaks from when, for vendors that list speakers apart from words.
struct Spells(Vec<(f64, Voice)>);

impl Spells {
    fn of<'a>(
        spells: impl Iterator<Item = Fields<'a>>,
        speaker: &'static str,
        draft: &mut Draft,
    ) -> Result<Self, FormatError> {
        let mut starts = Vec::new();
        for spell in spells.take(MAX_PIECES) {
            starts
                .extend(draft.time(&spell, START)?.map(|start| (start, Voice::named(spell.label(speaker).as_deref()))));
        }
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self(starts))
    }

    /// Says whether there were any.
    fn add_words<'a>(&self, words: impl Iterator<Item = Fields<'a>>, draft: &mut Draft) -> Result<bool, FormatError> {
        let (nobody, mut any) = (Voice::default(), false);
        for word in words {
            let begun = draft.time(&word, START)?.map(|start| self.0.partition_point(|spell| spell.0 <= start));
            let spell = begun.and_then(|begun| self.0.get(begun.saturating_sub(1)));
            any |= draft.add_words(std::iter::once(word), spell.map_or(&nobody, |(_, voice)| voice))?;
        }
        Ok(any)
    }
}
