//! Whole tables, in a form that either database takes.

use futures::{Stream, TryStreamExt};
use sqlx::{
    AssertSqlSafe, Row, ValueRef,
    any::{AnyRow, AnyTypeInfoKind},
};

use crate::{Database, Dialect, SqlError, Transaction};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// Its names go into statements as they are, so they must be the database's own.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub columns: Vec<String>,
}

impl Database {
    pub async fn table(&self, name: &'static str) -> Result<Table, SqlError> {
        let select = match self.dialect {
            Dialect::Sqlite => "SELECT name FROM pragma_table_info($1) ORDER BY cid",
            Dialect::Postgres => {
                "SELECT CAST(attname AS TEXT) FROM pg_attribute
                 WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
            }
        };
        Ok(Table { name, columns: sqlx::query_scalar(select).bind(name).fetch_all(&self.readers).await? })
    }
}

impl Table {
    pub async fn has_rows(&self, database: &Database) -> Result<bool, SqlError> {
        let select = sqlx::query(AssertSqlSafe(format!("SELECT 1 FROM {} LIMIT 1", self.name)));
        Ok(select.fetch_optional(database.reader()).await?.is_some())
    }

    pub async fn clear(&self, database: &Database) -> Result<(), SqlError> {
        sqlx::query(AssertSqlSafe(format!("DELETE FROM {}", self.name))).execute(database.writer()).await?;
        Ok(())
    }

    /// Every row, as it arrives.
    pub fn rows<'a>(&self, transaction: &'a mut Transaction) -> impl Stream<Item = Result<Vec<Cell>, SqlError>> + 'a {
        let select = sqlx::query(AssertSqlSafe(format!("SELECT {} FROM {}", self.columns.join(", "), self.name)));
        let cells = async |row: AnyRow| (0..row.len()).map(|column| cell(&row, column)).collect();
        select.fetch(&mut **transaction).and_then(cells).err_into()
    }

    /// In one statement, so no more than some hundreds at a time.
    pub async fn insert(&self, database: &Database, rows: &[Vec<Cell>]) -> Result<(), SqlError> {
        let mut bound = 0;
        // A null that was bound would need its column's type.
        let mut value = |cell: &Cell| match cell {
            Cell::Null => "NULL".into(),
            _ => {
                bound += 1;
                format!("${bound}")
            }
        };
        let values = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(&mut value)).join(", ")));
        let insert =
            format!("INSERT INTO {} ({}) VALUES ({})", self.name, self.columns.join(", "), values.join("), ("));
        let bind = |query: sqlx::query::Query<'static, _, _>, cell: &Cell| match cell {
            Cell::Null => query,
            Cell::Integer(number) => query.bind(number),
            Cell::Text(text) => query.bind(text),
            Cell::Bytes(bytes) => query.bind(bytes),
        };
        let insert =
            rows.iter().flatten().fold(sqlx::query::<sqlx::Any>(AssertSqlSafe(insert)).persistent(false), bind);
        insert.execute(database.writer()).await?;
        Ok(())
    }
}

fn cell(row: &AnyRow, column: usize) -> sqlx::Result<Cell> {
    match row.try_get_raw(column)?.type_info().kind() {
        AnyTypeInfoKind::Null => Ok(Cell::Null),
        AnyTypeInfoKind::Text => row.try_get(column).map(Cell::Text),
        AnyTypeInfoKind::Blob => row.try_get(column).map(Cell::Bytes),
        _ => row.try_get(column).map(Cell::Integer),
    }
}
