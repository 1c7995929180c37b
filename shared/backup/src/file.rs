//! A file of rows. Each cell is a byte that says its kind, a little-endian 64-bit integer that is its value or its
//! length, and then any bytes.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use callmem_sql::Cell;
use sha2::{Digest, Sha256};

use crate::{BackupError, Result, at, manifest::Listed};

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const TEXT: u8 = 2;
const BYTES: u8 = 3;

pub struct Writer {
    path: PathBuf,
    file: BufWriter<File>,
    digest: Sha256,
    listed: Listed,
}

impl Writer {
    pub fn create(path: PathBuf, columns: Vec<String>) -> Result<Self> {
        let file = BufWriter::new(File::create_new(&path).map_err(at(&path))?);
        Ok(Self { path, file, digest: Sha256::new(), listed: Listed { columns, ..Listed::default() } })
    }

    pub fn add(&mut self, row: &[Cell]) -> Result<()> {
        for cell in row {
            let (kind, number, bytes) = match cell {
                Cell::Null => (NULL, 0, &[][..]),
                Cell::Integer(number) => (INTEGER, *number, &[][..]),
                Cell::Text(text) => (TEXT, text.len() as i64, text.as_bytes()),
                Cell::Bytes(bytes) => (BYTES, bytes.len() as i64, &bytes[..]),
            };
            for piece in [&[kind][..], &number.to_le_bytes(), bytes] {
                self.file.write_all(piece).map_err(at(&self.path))?;
                self.digest.update(piece);
                self.listed.bytes += piece.len() as u64;
            }
        }
        self.listed.rows += 1;
        Ok(())
    }

    /// Makes it durable.
    pub fn finish(mut self) -> Result<Listed> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_all()).map_err(at(&self.path))?;
        Ok(Listed { sha256: format!("{:x}", self.digest.finalize()), ..self.listed })
    }
}

pub fn verify(path: &Path, listed: &Listed) -> Result<()> {
    let mut digest = Sha256::new();
    match File::open(path).and_then(|mut file| io::copy(&mut file, &mut digest)) {
        Ok(_) if format!("{:x}", digest.finalize()) == listed.sha256 => Ok(()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(at(path)(cause)),
        _ => Err(BackupError::Damaged(path.into())),
    }
}

/// As they are read.
pub fn rows(path: PathBuf, listed: &Listed) -> Result<impl Iterator<Item = Result<Vec<Cell>>> + use<>> {
    let (mut file, width) = (BufReader::new(File::open(&path).map_err(at(&path))?), listed.columns.len());
    Ok((0..listed.rows).map(move |_| (0..width).map(|_| cell(&mut file)).collect::<io::Result<_>>().map_err(at(&path))))
}

fn cell(file: &mut impl BufRead) -> io::Result<Cell> {
    let mut head = [0; 9];
    file.read_exact(&mut head)?;
    let [kind, number @ ..] = head;
    // Read, not allocated ahead, so that a wrong length costs no more than the file holds.
    let mut bytes = || {
        let (length, mut bytes) = (u64::from_le_bytes(number), Vec::new());
        let is_whole = file.take(length).read_to_end(&mut bytes)? as u64 == length;
        is_whole.then_some(bytes).ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))
    };
    match kind {
        NULL => Ok(Cell::Null),
        INTEGER => Ok(Cell::Integer(i64::from_le_bytes(number))),
        TEXT => String::from_utf8(bytes()?).map(Cell::Text).map_err(|_| io::ErrorKind::InvalidData.into()),
        BYTES => bytes().map(Cell::Bytes),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    fn any_cell() -> impl Strategy<Value = Cell> {
        prop_oneof![
            Just(Cell::Null),
            any::<i64>().prop_map(Cell::Integer),
            any::<String>().prop_map(Cell::Text),
            any::<Vec<u8>>().prop_map(Cell::Bytes),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..ProptestConfig::default() })]

        #[test]
        fn rows_read_back_and_any_change_is_noticed(written in vec(vec(any_cell(), 3), 1..6), at: Index) {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("rows");
            let mut writer = Writer::create(path.clone(), vec![String::new(); 3]).unwrap();
            written.iter().for_each(|row| writer.add(row).unwrap());
            let listed = writer.finish().unwrap();
            let read = || rows(path.clone(), &listed).unwrap().collect::<Result<Vec<_>>>();
            prop_assert!(verify(&path, &listed).is_ok());
            prop_assert_eq!(read().unwrap(), written);

            let mut bytes = fs::read(&path).unwrap();
            let at = at.index(bytes.len());
            fs::write(&path, &bytes[..at]).unwrap();
            prop_assert!(verify(&path, &listed).is_err() && read().is_err());
            bytes[at] ^= 0x80;
            fs::write(&path, bytes).unwrap();
            prop_assert!(verify(&path, &listed).is_err());
            // Whatever it makes of them, it does not panic.
            read().ok();
        }
    }
}
