//! Matches a manifest's rows to files.

use std::{
    collections::HashMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, ensure};
use callmem_formats::{MAX_FILE_BYTES, ManifestRow, ReadOptions, read_manifest};

use crate::{
    inputs::{Input, a_few},
    output::Output,
};

pub struct Manifest {
    path: PathBuf,
    rows: Vec<ManifestRow>,
}

impl Manifest {
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let rows = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            let rows = read_manifest(&bytes, options)?;
            ensure!(!rows.is_empty(), "the manifest has a header but no rows");
            Ok(rows)
        };
        Ok(Self { path: path.into(), rows: rows().map_err(|cause| anyhow!("{}: {cause}", path.display()))? })
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rows.iter().map(|row| self.locate(row))
    }

    /// Gives each input its row's details. A row names a file by its path or, failing that, by the end of its path.
    pub fn describe(&self, inputs: &mut [Input], output: &Output) {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let paths: Vec<PathBuf> = inputs.iter().map(|input| real(&input.path)).collect();
        let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
        let mut by_path: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, (input, path)) in inputs.iter().zip(&paths).enumerate() {
            by_name.entry(input.path.file_name().map(ToOwned::to_owned)).or_default().push(at);
            by_path.entry(path).or_default().push(at);
        }

        let mut described = vec![false; inputs.len()];
        let mut unused = Vec::new();
        for row in &self.rows {
            let located = real(&self.locate(row));
            let mut meant = by_path.get(&located).cloned().unwrap_or_default();
            let is_exact = !meant.is_empty() || located.exists();
            if !is_exact {
                let named = by_name.get(&Path::new(&row.file).file_name().map(ToOwned::to_owned)).into_iter().flatten();
                meant.extend(
                    named.filter(|&&at| paths[at].ends_with(&row.file) || inputs[at].path.ends_with(&row.file)),
                );
                unused.extend(meant.is_empty().then(|| row.file.clone()));
            }
            for &at in &meant {
                if std::mem::replace(&mut described[at], true) || !is_exact && meant.len() > 1 {
                    let (manifest, line) = (self.path.display(), row.line);
                    inputs[at].details =
                        Err(format!("line {line} of {manifest} is ambiguous; give each file one row, with its folder"));
                } else if let Ok(details) = &mut inputs[at].details {
                    *details = row.details.clone();
                }
            }
        }

        let left_out = inputs.iter().zip(described).filter(|(input, described)| !described && input.details.is_ok());
        let left_out: Vec<String> = left_out.map(|(input, _)| input.path.display().to_string()).collect();
        for (what, names) in [("no file was found for", unused), ("there is no row for", left_out)] {
            if !names.is_empty() {
                output.note(format_args!("{}: {what} {}", self.path.display(), a_few(&names)));
            }
        }
    }

    /// Beside the manifest, unless it is only found from the working folder.
    fn locate(&self, row: &ManifestRow) -> PathBuf {
        let beside = self.path.parent().unwrap_or(Path::new("")).join(&row.file);
        if !beside.exists() && Path::new(&row.file).exists() { row.file.clone().into() } else { beside }
    }
}
