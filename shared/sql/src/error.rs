const DAMAGED: &str = "the file is damaged; restore the data folder from a backup";
const SQLSTATE_LENGTH: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    #[error("cannot open {place}: {cause}")]
    Open { place: String, cause: Box<SqlError> },
    #[error("the {schema} tables are at version {found} and this callmem knows only {known}; upgrade callmem")]
    Newer { schema: &'static str, found: usize, known: usize },
    #[error("its tables were never free for long enough to be migrated; let any backup or long query end first")]
    NeverFree,
    #[error("{DAMAGED}")]
    Damaged,
    #[error("another process is holding its log")]
    LogInUse,
    #[error("{}", describe(.0))]
    Query(#[from] sqlx::Error),
}

impl SqlError {
    /// The database is down, full or busy, so the statement is not at fault and may pass later.
    pub fn is_outage(&self) -> bool {
        use sqlx::Error::*;
        match self {
            Self::Open { cause, .. } => cause.is_outage(),
            Self::Query(Io(_) | Tls(_) | PoolTimedOut | PoolClosed | WorkerCrashed) | Self::LogInUse => true,
            Self::Query(Database(error)) => error.code().is_some_and(|code| is_outage_code(&code)),
            Self::Query(_) | Self::Newer { .. } | Self::NeverFree | Self::Damaged => false,
        }
    }

    pub(crate) fn is_lock_timeout(&self) -> bool {
        matches!(self, Self::Query(sqlx::Error::Database(error)) if error.code().as_deref() == Some("55P03"))
    }
}

fn is_outage_code(code: &str) -> bool {
    if code.len() == SQLSTATE_LENGTH {
        // PostgreSQL: connection, rollback, resources, operator intervention, system, read-only standby, locks.
        return ["08", "40", "53", "57", "58", "25006", "55P03"].iter().any(|class| code.starts_with(class));
    }
    // Busy, locked, out of memory, I/O, full, cannot open.
    matches!(sqlite_class(code), Some(5 | 6 | 7 | 10 | 13 | 14))
}

/// The low byte of an SQLite result code.
fn sqlite_class(code: &str) -> Option<u32> {
    code.parse::<u32>().ok().filter(|_| code.len() != SQLSTATE_LENGTH).map(|code| code & 0xff)
}

/// Says what to do, where a person can do something.
fn describe(error: &sqlx::Error) -> String {
    match error.as_database_error().and_then(|error| sqlite_class(&error.code()?)) {
        Some(8 | 14) => {
            "the file cannot be written, which even reading needs; check its permissions and its folder's".into()
        }
        Some(10 | 13) => "a read or write failed; check that the disk is not full".into(),
        Some(11 | 26) => DAMAGED.into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_an_outage_and_a_broken_constraint_is_not() {
        assert!(["13", "517", "53100", "57P01"].into_iter().all(is_outage_code));
        assert!(!["2067", "11", "23505", "42P01"].into_iter().any(is_outage_code));
    }
}
