//! Finds the files of one kind in a folder.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use crate::output::{Output, text::a_few};

/// What a command takes from a folder.
pub struct Wanted {
    /// Those that cannot be read belong here too, so that they are refused and not passed over.
    pub extensions: &'static [&'static str],
    /// The ones to tell people of.
    pub usual: &'static str,
}

impl Wanted {
    /// Each file in order of name, or each place that gave none and why. Other visible files are noted.
    pub fn in_folder(&self, folder: &Path, output: &Output) -> Vec<(PathBuf, Result<(), String>)> {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
        let (mut found, mut passed_over) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && self.takes(entry.path()) => {
                    found.push((entry.into_path(), Ok(())));
                }
                Ok(entry) => passed_over.push(entry.file_name().display().to_string()),
                Err(error) => {
                    let cause = error.io_error().map_or("its links form a loop".into(), ToString::to_string);
                    found.push((error.path().unwrap_or(folder).into(), Err(cause)));
                }
            }
        }
        if found.is_empty() {
            found.push((folder.into(), Err(format!("the folder holds no {} files", self.usual))));
        } else if !passed_over.is_empty() {
            output.note(format_args!("{}: passed over {}", folder.display(), a_few(&passed_over)));
        }
        found
    }

    fn takes(&self, file: &Path) -> bool {
        file.extension().is_some_and(|ending| self.extensions.iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }
}

/// Word keeps a lock file beside each document that is open.
pub fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
}
