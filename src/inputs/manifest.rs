//! Matches a manifest's rows to files.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail, ensure};
use callmem_domain::{Details, ReadOptions};
use callmem_formats::{ManifestRow, read_manifest};

use super::{File, Obstacle, Skip, file::split_url};
use crate::output::{Output, text::a_few};

pub struct Manifest {
    path: PathBuf,
    rows: Vec<ManifestRow>,
}

/// Which of the rows is a file's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Row {
    None,
    Only(usize),
    Ambiguous(usize),
}

impl Manifest {
    pub async fn read(file: &File, options: &ReadOptions) -> Result<Self> {
        let rows = async {
            if let Some(Obstacle::Unreadable(cause)) = &file.obstacle {
                bail!("{cause}");
            }
            let mut bytes = file.read().await?;
            if file.obstacle == Some(Obstacle::Unsettled) {
                // Half a row could name somebody else.
                bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
            }
            let rows = read_manifest(&bytes, options)?;
            ensure!(!rows.is_empty(), "the manifest has a header but no rows");
            Ok(rows)
        };
        let rows = rows.await.map_err(|cause| anyhow!("{}: {cause}", file.path.display()))?;
        Ok(Self { path: file.path.clone(), rows })
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rows.iter().map(|row| self.locate(row))
    }

    pub fn details(&self, row: Row) -> Result<Option<Details>, String> {
        match row {
            Row::None => Ok(None),
            Row::Only(row) => Ok(Some(self.rows[row].details.clone())),
            Row::Ambiguous(row) => {
                let (manifest, line) = (self.path.display(), self.rows[row].line);
                Err(format!("line {line} of {manifest} is ambiguous; give each file one row, with its folder"))
            }
        }
    }

    /// Gives each file its row. A row names a file by its path or, failing that, by the end of its path. What is left
    /// over is noted in `output`; with none, a file waits for its row.
    pub fn match_to(&self, files: &mut [File], output: Option<&Output>) -> Vec<Row> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let paths: Vec<PathBuf> = files.iter().map(|file| real(&file.path)).collect();
        let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
        let mut by_path: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, (file, path)) in files.iter().zip(&paths).enumerate() {
            by_name.entry(file.path.file_name()).or_default().push(at);
            by_path.entry(path).or_default().push(at);
        }

        let (mut rows, mut unused) = (vec![Row::None; files.len()], Vec::new());
        for (number, row) in self.rows.iter().enumerate() {
            let located = real(&self.locate(row));
            let mut meant = by_path.get(&located).cloned().unwrap_or_default();
            let is_exact = !meant.is_empty() || located.exists();
            if !is_exact {
                let named = by_name.get(&Path::new(&row.file).file_name()).into_iter().flatten();
                meant
                    .extend(named.filter(|&&at| paths[at].ends_with(&row.file) || files[at].path.ends_with(&row.file)));
                unused.extend(meant.is_empty().then(|| row.file.clone()));
            }
            for &at in &meant {
                let is_only = rows[at] == Row::None && (is_exact || meant.len() == 1);
                rows[at] = if is_only { Row::Only(number) } else { Row::Ambiguous(number) };
            }
        }

        let (itself, mut left_out) = (real(&self.path), Vec::new());
        for ((file, path), &row) in files.iter_mut().zip(&paths).zip(&rows) {
            if *path == itself {
                file.obstacle.get_or_insert(Obstacle::Skip(Skip::Manifest));
            } else if row != Row::None {
                file.is_named = true;
                file.obstacle.take_if(|obstacle| matches!(obstacle, Obstacle::Skip(_)) && file.version.is_some());
            } else if file.obstacle.is_none() && output.is_none() {
                file.obstacle = Some(Obstacle::Skip(Skip::NoRow));
            } else if file.obstacle.is_none() {
                left_out.push(file.path.display().to_string());
            }
        }
        for (what, names) in [("no file was found for", unused), ("there is no row for", left_out)] {
            if let Some(output) = output.filter(|_| !names.is_empty()) {
                output.note(format_args!("{}: {what} {}", self.path.display(), a_few(&names)));
            }
        }
        rows
    }

    /// Beside the manifest, unless it is a URL or is only found from the working folder.
    fn locate(&self, row: &ManifestRow) -> PathBuf {
        let (written, folder) = (Path::new(&row.file), self.path.parent().unwrap_or(Path::new("")));
        let beside = folder.join(row.file.trim_start_matches("./"));
        let is_elsewhere = split_url(&self.path).is_none() && !beside.exists() && written.exists();
        if is_elsewhere || split_url(written).is_some() { written.into() } else { beside }
    }
}
