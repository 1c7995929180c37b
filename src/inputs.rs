//! From the paths on the command line to the files to send, each with what is known of it.

use std::path::PathBuf;

use anyhow::Result;
use callmem_domain::Details;
use clap::{CommandFactory, error::ErrorKind};

use crate::{
    args::{Args, Calls},
    folder::Wanted,
    manifest::Manifest,
    output::Output,
};

const CALLS: Wanted = Wanted {
    extensions: &[
        "json", "jsonl", "ndjson", "wav", "wave", "mp3", "aac", "aif", "aiff", "amr", "au", "flac", "gsm", "m4a",
        "mp4", "ogg", "opus", "webm", "wma",
    ],
    usual: ".json, .jsonl, .wav or .mp3",
};

pub struct Input {
    pub path: PathBuf,
    /// Or why the file cannot be sent.
    pub details: Result<Details, String>,
}

pub fn gather(calls: Calls, output: &Output) -> Result<Vec<Input>> {
    let started_at = calls.times.started_at()?;
    let manifest = calls.manifest.as_deref().map(|path| Manifest::read(path, &calls.times.reading())).transpose()?;
    let mut inputs = Vec::new();
    for path in &calls.paths {
        let found = if path.is_dir() { CALLS.in_folder(path, output) } else { vec![(path.clone(), Ok(()))] };
        inputs
            .extend(found.into_iter().map(|(path, found)| Input { path, details: found.map(|()| Details::default()) }));
    }
    if let Some(manifest) = &manifest {
        if calls.paths.is_empty() {
            inputs.extend(manifest.files().map(Input::of));
        }
        manifest.describe(&mut inputs, output);
    }
    if calls.id.is_some() && inputs.len() > 1 {
        let message = format!("--id names one conversation, but there are {} files", inputs.len());
        return Err(Args::command().error(ErrorKind::ArgumentConflict, message).into());
    }
    let flags = Details { id: calls.id, customer: calls.customer, started_at, ..Details::default() };
    let with_flags = |input: Input| Input { details: input.details.map(|details| details.or(flags.clone())), ..input };
    Ok(inputs.into_iter().map(with_flags).collect())
}

impl Input {
    fn of(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), details: Ok(Details::default()) }
    }
}

/// A list that fits on a line, however long it is.
pub fn a_few(names: &[String]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
