//! What folders hold besides calls.

use std::path::Path;

use crate::folder::is_hidden;

/// Why a file is not sent. None of these is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum Skip {
    #[strum(serialize = "hidden or system files")]
    System,
    #[strum(serialize = "unfinished downloads")]
    Unfinished,
    #[strum(serialize = "documents, pictures and programs")]
    Document,
    #[strum(serialize = "spreadsheets; save a transcript as CSV")]
    Spreadsheet,
    #[strum(serialize = "archives; unpack them first")]
    Archive,
    #[strum(serialize = "empty files")]
    Empty,
    #[strum(serialize = "links back to a folder above them")]
    Loop,
    #[strum(serialize = "neither a recording nor a known kind of transcript")]
    Foreign,
    #[strum(serialize = "the manifest")]
    Manifest,
    #[strum(serialize = "manifests that were not given with --manifest")]
    UnusedManifest,
    #[strum(serialize = "not in the manifest yet")]
    NoRow,
    #[strum(serialize = "contact records, read for their calls' details")]
    Records,
    #[strum(serialize = "contact records that were not used; put ctr in their names")]
    UnusedRecords,
    #[strum(serialize = "other files of a call that has a better one")]
    Copy,
}

const SYSTEM: &[&str] = &[
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "@eadir",
    "$recycle.bin",
    "system volume information",
    "lost+found",
];
const DOCUMENT_NAMES: &[&str] = &["readme", "license", "licence", "copying", "changelog", "md5sums", "sha256sums"];
const BY_EXTENSION: [(Skip, &[&str]); 4] = [
    (Skip::Unfinished, &["part", "partial", "filepart", "crdownload", "download", "tmp"]),
    (Skip::Spreadsheet, &["xls", "xlsx", "xlsm", "ods", "numbers"]),
    (Skip::Archive, &["zip", "tar", "tgz", "bz2", "xz", "zst", "7z", "rar"]),
    (
        Skip::Document,
        &[
            "pdf", "doc", "docx", "odt", "ppt", "pptx", "html", "htm", "png", "jpg", "jpeg", "gif", "svg", "exe",
            "dll", "lnk", "bat", "sh", "py", "ini", "toml", "yaml", "yml", "md5", "sha256",
        ],
    ),
];
const SOUND: &[&str] = &[
    "wav", "wave", "mp3", "aac", "aif", "aiff", "amr", "au", "flac", "gsm", "m4a", "mp4", "ogg", "opus", "vox", "webm",
    "wma",
];
const TRANSCRIPTS: &[&str] = &["json", "jsonl", "ndjson", "vcon", "vtt", "srt"];

/// What the name alone settles. Any other file is known by its content.
pub fn by_name(path: &Path, size: u64) -> Option<Skip> {
    let stem = path.file_stem()?.to_string_lossy().to_lowercase();
    match BY_EXTENSION.iter().find(|(_, extensions)| ends_in(path, extensions)) {
        _ if is_system(Path::new(path.file_name()?)) => Some(Skip::System),
        Some(&(skip, _)) => Some(skip),
        None if is_meant_as_call(path) => None,
        None if DOCUMENT_NAMES.contains(&&*stem) => Some(Skip::Document),
        None => (size == 0).then_some(Skip::Empty),
    }
}

/// Whether any part of the path is something that a program keeps for itself.
pub fn is_system(path: &Path) -> bool {
    path.iter().any(|name| is_hidden(name) || SYSTEM.iter().any(|known| name.eq_ignore_ascii_case(known)))
}

/// If such a file is empty or damaged, a call has been lost, and somebody should know.
pub fn is_meant_as_call(path: &Path) -> bool {
    is_meant_as_sound(path) || ends_in(path, TRANSCRIPTS)
}

pub fn is_meant_as_sound(path: &Path) -> bool {
    ends_in(path, SOUND)
}

fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|ending| extensions.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}
