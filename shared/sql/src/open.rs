use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use sqlx::{AnyConnection, Connection, Executor, any::AnyPoolOptions};
use tokio::time::timeout;

use crate::{Database, Dialect, Schema, SqlError, wall};

const SQLITE_READERS: u32 = 4;
/// A role that has nothing to do gives its connections back to the server.
const POSTGRES_IDLE: Duration = Duration::from_secs(30);
const SQLITE_PATIENCE: Duration = Duration::from_secs(60);
/// Also how long a request waits for a server that is down.
const POSTGRES_PATIENCE: Duration = Duration::from_secs(15);
/// The server frees the locks of a machine that vanishes within a minute. No statement repays being compiled.
const POSTGRES_SESSION: &str =
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; SET jit = off";

#[derive(Clone)]
pub enum Location {
    Sqlite { file: PathBuf, durability: Durability },
    Postgres { url: String, connections: u32 },
}

/// What a commit survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    PowerLoss,
    /// Power loss may undo the last commits, but leaves the file sound.
    ProcessDeath,
    /// For scratch data.
    Nothing,
}

impl Database {
    /// Connects, and brings the schema's tables up to date. Safe for several processes to do at once.
    pub async fn open(location: &Location, schema: Schema) -> Result<Self, SqlError> {
        sqlx::any::install_default_drivers();
        let opened = async {
            let database = match location {
                Location::Sqlite { file, durability } => open_sqlite(file, *durability, schema).await?,
                Location::Postgres { url, connections } => open_postgres(url, *connections, schema).await?,
            };
            database.migrate().await.map(|()| database)
        };
        opened.await.map_err(|cause| {
            let place = match location {
                Location::Sqlite { file, .. } => file.display().to_string(),
                // Not the URL, which may hold a password.
                Location::Postgres { .. } => format!("the {} database on PostgreSQL", schema.name),
            };
            SqlError::Open { place, cause: Box::new(cause) }
        })
    }
}

async fn open_sqlite(file: &Path, durability: Durability, schema: Schema) -> Result<Database, SqlError> {
    let path: String = file.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let url = format!("sqlite:{path}?mode=rwc");
    create_private(file);
    enable_write_ahead_log(&url).await?;
    let synchronous = match durability {
        Durability::PowerLoss => "PRAGMA synchronous = FULL",
        Durability::ProcessDeath => "PRAGMA synchronous = NORMAL",
        Durability::Nothing => "PRAGMA synchronous = OFF",
    };
    let pool = |size| {
        pool_options(size, SQLITE_PATIENCE).test_before_acquire(false).after_connect(move |connection, _| {
            Box::pin(async move {
                connection.execute("PRAGMA busy_timeout = 30000; PRAGMA secure_delete = ON").await?;
                connection.execute(synchronous).await.map(drop)
            })
        })
    };
    Ok(Database {
        dialect: Dialect::Sqlite,
        schema,
        file: Some(file.into()),
        readers: pool(SQLITE_READERS).connect_lazy(&url)?,
        writers: pool(1).connect_lazy(&url)?,
    })
}

/// SQLite would let everyone read a new file. Its logs take the file's permissions, and it reports any trouble itself.
fn create_private(file: &Path) {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(file).ok();
}

/// SQLite does not wait for the lock that this needs, so two processes creating one file must take turns.
async fn enable_write_ahead_log(url: &str) -> Result<(), SqlError> {
    let mut connection = AnyConnection::connect(url).await?;
    let mut tries_left = 100;
    while let Err(error) = connection.execute("PRAGMA journal_mode = WAL").await.map_err(SqlError::from) {
        if !error.is_outage() || tries_left == 0 {
            return Err(error);
        }
        tries_left -= 1;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(connection.close().await?)
}

async fn open_postgres(url: &str, connections: u32, schema: Schema) -> Result<Database, SqlError> {
    // A pool would retry a refused connection, and then report only that it timed out.
    let first = timeout(POSTGRES_PATIENCE, AnyConnection::connect(url)).await;
    first.map_err(|_| sqlx::Error::Io(io::ErrorKind::TimedOut.into()))??.close().await?;
    let pool = |size| {
        let options =
            pool_options(size, POSTGRES_PATIENCE).idle_timeout(POSTGRES_IDLE).after_connect(|connection, _| {
                Box::pin(async move {
                    connection.execute(POSTGRES_SESSION).await?;
                    connection.execute(wall::SPAN_ALL_TENANTS).await.map(drop)
                })
            });
        options.connect_lazy(url)
    };
    // Apart, or writers who wait for a lock could take the connection that its holder needs for a read.
    let (readers, writers) = (pool(connections / 2)?, pool(connections.div_ceil(2))?);
    Ok(Database { dialect: Dialect::Postgres, schema, file: None, readers, writers })
}

fn pool_options(size: u32, patience: Duration) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(size).acquire_timeout(patience)
}
