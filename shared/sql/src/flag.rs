//! Something that one process at a time holds, and that falls when it dies.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use sqlx::AnyConnection;

use crate::{Database, SqlError};

/// Up for as long as this is kept. It blocks no statement.
#[must_use]
pub struct Flag {
    _file: Option<File>,
    _session: Option<AnyConnection>,
}

impl Database {
    /// Nothing, if it is up already or somebody is looking at it just then.
    pub async fn raise(&self, flag: &str) -> Result<Option<Flag>, SqlError> {
        if let Some(database) = &self.file {
            let file =
                File::options().create(true).append(true).open(beside(database, flag)).map_err(sqlx::Error::Io)?;
            return Ok(is_taken(file.try_lock())?.then_some(Flag { _file: Some(file), _session: None }));
        }
        let mut session = self.readers.acquire().await?.detach();
        let lock = sqlx::query_scalar("SELECT pg_try_advisory_lock(hashtextextended($1, 1))").bind(flag);
        let is_ours: bool = lock.fetch_one(&mut session).await?;
        Ok(is_ours.then_some(Flag { _file: None, _session: Some(session) }))
    }

    pub async fn is_raised(&self, flag: &str) -> Result<bool, SqlError> {
        let Some(database) = &self.file else {
            let look = sqlx::query_scalar("SELECT NOT pg_try_advisory_xact_lock_shared(hashtextextended($1, 1))");
            return Ok(look.bind(flag).fetch_one(&self.readers).await?);
        };
        match File::open(beside(database, flag)) {
            Ok(file) => Ok(!is_taken(file.try_lock_shared())?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(sqlx::Error::Io(error).into()),
        }
    }
}

fn beside(database: &Path, flag: &str) -> PathBuf {
    database.with_file_name(format!("{flag}.lock"))
}

fn is_taken(attempt: Result<(), TryLockError>) -> sqlx::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
