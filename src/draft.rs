//! Writing the files that hold calls.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

/// A file that only its owner can read, and that is there whole or not at all.
pub struct Draft {
    content: BufWriter<NamedTempFile>,
    file: PathBuf,
}

impl Draft {
    pub fn of(file: &Path) -> io::Result<Self> {
        let beside = NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
        Ok(Self { content: BufWriter::new(beside), file: file.into() })
    }

    pub fn save(self) -> io::Result<()> {
        self.content.into_inner()?.persist(self.file)?;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush()
    }
}

/// Empty, so that one person's data is never handed over with another's.
pub fn make_empty(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    match fs::read_dir(folder)?.next() {
        Some(_) => Err(io::Error::new(io::ErrorKind::DirectoryNotEmpty, "the folder is not empty")),
        None => Ok(()),
    }
}
