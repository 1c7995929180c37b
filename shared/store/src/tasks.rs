//! The record types that a tenant has defined.

use callmem_domain::{Task, TaskName, Tenant};
use callmem_seal::HashKey;
use callmem_sql::now;
use sqlx::AssertSqlSafe;

use crate::{Boxed, Result, Store, Tx, scoped, sealed};

pub struct StoredTask {
    pub task: Task,
    /// When its name was first defined.
    pub added_at: i64,
}

impl Store {
    /// Those who change one tenant's tasks take turns.
    pub async fn write_tasks(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("tasks/{tenant}")).await
    }
}

impl Tx {
    /// In place of any of that name.
    pub async fn put_task(&mut self, hashes: &HashKey, task: &Task) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO tasks (tenant, name, added_at, sealed) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant, name) DO UPDATE SET sealed = excluded.sealed",
        );
        let sealed = sealed::seal(&hashes.for_tasks(), &place(task.name.as_str()), task)?;
        scoped!(insert, self, by task.name).bind(now()).bind(sealed).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// By name.
    pub fn tasks<'a>(&'a mut self, hashes: &'a HashKey) -> Boxed<'a, Result<Vec<StoredTask>>> {
        Box::pin(async move {
            let select = sqlx::query_as("SELECT name, added_at, sealed FROM tasks WHERE tenant = $1");
            let rows: Vec<(String, i64, Vec<u8>)> = select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
            let open = |(name, added_at, task): (String, i64, Vec<u8>)| {
                Ok(StoredTask { task: sealed::open(&hashes.for_tasks(), &place(&name), &task)?, added_at })
            };
            let mut tasks = rows.into_iter().map(open).collect::<Result<Vec<_>>>()?;
            tasks.sort_by_key(|stored| stored.task.name);
            Ok(tasks)
        })
    }

    /// With all that packs earned at it, as the name may be given another meaning.
    pub async fn remove_task(&mut self, name: TaskName) -> Result<()> {
        let delete = sqlx::query("DELETE FROM tasks WHERE tenant = $1 AND name = $2");
        scoped!(delete, self, by name).execute(&mut *self.sql).await?;
        for table in ["duties", "gate_results", "comparisons"] {
            let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE tenant = $1 AND task = $2")));
            scoped!(delete, self, by name).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}

fn place(name: &str) -> String {
    format!("tasks/{name}")
}
