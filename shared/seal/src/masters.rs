use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, PoisonError, RwLock},
};

use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use crate::{MasterKey, MasterKeyError};

/// The master keys that a process has: at least one, the newest first. Written with commas or lines between them.
#[derive(Clone)]
pub struct MasterKeys {
    keys: Arc<RwLock<Vec<MasterKey>>>,
    /// Where another process may put a new one.
    file: Option<PathBuf>,
}

impl MasterKeys {
    pub fn read(file: &Path) -> Result<Option<Self>, MasterKeyError> {
        match fs::read(file).map(Zeroizing::new) {
            Ok(bytes) => {
                let keys = str::from_utf8(&bytes).ok().and_then(|text| text.parse::<Self>().ok());
                let keys = keys.ok_or_else(|| MasterKeyError::Damaged(file.into()))?;
                Ok(Some(Self { file: Some(file.into()), ..keys }))
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(MasterKeyError::File { file: file.into(), cause }),
        }
    }

    /// Writes a new key that only this user can read. If another process gets there first, its key is the key.
    pub fn create(file: &Path) -> Result<Self, MasterKeyError> {
        let written = write(file, &[MasterKey::generate()], |draft| draft.persist_noclobber(file));
        let cause = written.err().unwrap_or(io::ErrorKind::NotFound.into());
        Self::read(file)?.ok_or(MasterKeyError::File { file: file.into(), cause })
    }

    /// Puts a new key before the others, in their file. Keys that came from no file stay as they are.
    pub fn add_new(&self) -> Result<(), MasterKeyError> {
        let Some(file) = &self.file else { return Ok(()) };
        let keys = [vec![MasterKey::generate()], self.all()].concat();
        // Beside a link's target, so that a key which is kept on another disk stays there.
        let written = fs::canonicalize(file).and_then(|file| write(&file, &keys, |draft| draft.persist(&file)));
        written.map_err(|cause| MasterKeyError::File { file: file.clone(), cause })?;
        self.replace(keys);
        Ok(())
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn all(&self) -> Vec<MasterKey> {
        self.keys.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn first(&self) -> MasterKey {
        self.all().swap_remove(0)
    }

    /// One that is not known is looked for in the file again.
    pub fn with_id(&self, id: &str) -> Option<MasterKey> {
        let find = || self.all().into_iter().find(|key| key.id() == id);
        find().or_else(|| {
            self.reload();
            find()
        })
    }

    /// Reads their file again, if they have one.
    pub fn reload(&self) {
        if let Some(Ok(Some(found))) = self.file().map(Self::read) {
            self.replace(found.all());
        }
    }

    fn replace(&self, keys: Vec<MasterKey>) {
        *self.keys.write().unwrap_or_else(PoisonError::into_inner) = keys;
    }

    fn of(keys: Vec<MasterKey>) -> Self {
        Self { keys: Arc::new(RwLock::new(keys)), file: None }
    }
}

/// All or nothing, and durably.
fn write(
    file: &Path,
    keys: &[MasterKey],
    put_in_place: impl FnOnce(NamedTempFile) -> Result<fs::File, tempfile::PersistError>,
) -> io::Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    let mut draft = NamedTempFile::new_in(folder)?;
    for key in keys {
        writeln!(draft, "{}", *key.digits())?;
    }
    draft.as_file().sync_all()?;
    put_in_place(draft)?;
    if cfg!(unix) { fs::File::open(folder)?.sync_all() } else { Ok(()) }
}

impl From<MasterKey> for MasterKeys {
    fn from(key: MasterKey) -> Self {
        Self::of(vec![key])
    }
}

impl FromStr for MasterKeys {
    type Err = MasterKeyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let keys = text.split(',').flat_map(str::split_whitespace).map(str::parse).collect::<Result<Vec<_>, _>>()?;
        if keys.is_empty() { Err(MasterKeyError::Malformed) } else { Ok(Self::of(keys)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_key_written_is_the_one_that_everybody_gets() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("master.key");
        assert!(MasterKeys::read(&file).unwrap().is_none());
        let first = MasterKeys::create(&file).unwrap().first();
        assert_eq!(MasterKeys::create(&file).unwrap().first().id(), first.id());
        assert_ne!(MasterKey::generate().id(), first.id());
    }

    #[test]
    fn a_damaged_key_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("master.key");
        fs::write(&file, "0123").unwrap();
        assert!(matches!(MasterKeys::create(&file), Err(MasterKeyError::Damaged(_))));
        assert_eq!(fs::read_to_string(&file).unwrap(), "0123");
    }

    #[test]
    fn a_key_that_another_process_adds_is_found_and_the_old_one_stays() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = [(); 2].map(|()| MasterKeys::create(&folder.path().join("master.key")).unwrap());
        let old = ours.first().id();
        theirs.add_new().unwrap();
        assert_ne!(theirs.first().id(), old);
        assert!(ours.with_id(&theirs.first().id()).is_some() && ours.with_id(&old).is_some());
    }

    #[test]
    fn a_list_is_parted_by_commas_or_lines() {
        let [a, b] = ["a", "b"].map(|digit| digit.repeat(64));
        let count = |text: String| text.parse::<MasterKeys>().ok().map(|keys| keys.all().len());
        assert_eq!([format!("{a}, {b}"), format!("{a}\r\n{b}\r\n")].map(count), [Some(2); 2]);
        assert_eq!([" ,".into(), format!("{a},b"), format!("{a}{b}")].map(count), [None; 3]);
    }
}
