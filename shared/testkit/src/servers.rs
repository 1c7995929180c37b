//! Places of a test's own on the servers that `.ci/servers` starts.

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

pub fn url(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} must be set in CI; .ci/run starts the server"))
}

pub fn unique_name() -> String {
    format!("test_{}", hex::encode(callmem_seal::random::<8>()))
}

/// A new database with pgvector. Its owner is no superuser, so row-level security applies.
pub async fn postgres() -> String {
    let (server, name) = (url("CALLMEM_TEST_POSTGRES_URL"), unique_name());
    let database = format!("{server}{}dbname={name}", if server.contains('?') { '&' } else { '?' });
    for (url, statement) in [
        (&server, format!("CREATE ROLE {name} LOGIN PASSWORD '{name}'")),
        (&server, format!("CREATE DATABASE {name} OWNER {name}")),
        (&database, "CREATE EXTENSION vector".into()),
    ] {
        let mut connection = PgConnection::connect(url).await.unwrap();
        connection.execute(AssertSqlSafe(statement)).await.unwrap();
        connection.close().await.unwrap();
    }
    format!("{database}&user={name}&password={name}")
}

/// A new prefix in the bucket.
pub fn s3() -> String {
    // Without these, the client would go looking for the machine's own credentials and for AWS itself.
    url("AWS_ACCESS_KEY_ID");
    std::env::var("AWS_ENDPOINT").unwrap_or_else(|_| url("AWS_ENDPOINT_URL"));
    format!("{}/{}", url("CALLMEM_TEST_S3_URL").trim_end_matches('/'), unique_name())
}

/// Makes a function into a test that needs PostgreSQL and S3, in a crate that has no build script to look for them.
#[cfg(all(postgres, s3))]
#[macro_export]
macro_rules! on_servers {
    ($test:item) => {
        #[test]
        $test
    };
}

#[cfg(not(all(postgres, s3)))]
#[macro_export]
macro_rules! on_servers {
    ($test:item) => {
        #[test]
        #[ignore = "needs CALLMEM_TEST_POSTGRES_URL and CALLMEM_TEST_S3_URL"]
        $test
    };
}
