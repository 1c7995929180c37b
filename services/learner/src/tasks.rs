//! Defining tasks. Extractors read the definitions for each call, so a change needs no restart.

use axum::{Extension, Json, extract::State};
use callmem_domain::{MOST_TASKS, Task, Tenant};
use callmem_http::{About, Action, Caller, Code, Operation, Path, Payload, Problem, Routes, Scope, tasks::TaskList};
use callmem_runtime::{Failure, Ports};

pub fn routes() -> Routes<Ports> {
    let define = Operation::post("/v1/tasks", "Define a task").needs(Scope::Admin).about(About::Tenant);
    let list = Operation::get("/v1/tasks", "List the tenant's own tasks").needs(Scope::Read).about(About::Tenant);
    let remove = Operation::delete("/v1/tasks/{name}", "Remove a task").needs(Scope::Admin).about(About::Tenant);
    let replaces = "It takes the place of any of that name, and holds for calls that are read from now on.";
    Routes::new()
        .add(define.audited(Action::Admin).described(replaces), self::define)
        .add(list.unaudited(), self::list)
        .add(remove.audited(Action::Admin).described("The records that it has made stay."), self::remove)
}

/// Gives scratch stores the tasks of the tenant whom they work for, so that their routes know the names.
pub async fn copy_tasks(from: &Ports, to: &Ports, tenant: &Tenant) -> Result<(), Failure> {
    let (tasks, hashes) = (from.tasks(tenant).await?, to.keys.hashes(tenant).await?);
    let mut tx = to.store.write_tasks(tenant).await?;
    for task in &tasks {
        tx.put_task(&hashes, task).await?;
    }
    Ok(tx.commit().await?)
}

async fn define(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Payload(task): Payload<Task>,
) -> Result<Json<Task>, Problem> {
    task.check().map_err(|error| Code::InvalidInput.because(error))?;
    let hashes = ports.keys.hashes(&tenant).await?;
    let mut tx = ports.store.write_tasks(&tenant).await?;
    if tx.tasks(&hashes).await?.iter().filter(|other| other.task.name != task.name).count() >= MOST_TASKS {
        return Err(Code::Conflict.because(format!("a tenant can have at most {MOST_TASKS} tasks of its own")));
    }
    tx.put_task(&hashes, &task).await?;
    tx.commit().await?;
    Ok(Json(task))
}

async fn list(State(ports): State<Ports>, Extension(tenant): Caller) -> Result<Json<TaskList>, Problem> {
    Ok(Json(TaskList { tasks: ports.tasks(&tenant).await? }))
}

async fn remove(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Path(name): Path<String>,
) -> Result<Json<Task>, Problem> {
    let task = ports.tasks(&tenant).await?.into_iter().find(|task| task.name.as_str() == name);
    let task = task.ok_or_else(|| Code::NotFound.because("no task of that name is defined"))?;
    let mut tx = ports.store.write_models(&tenant).await?;
    tx.remove_task(task.name).await?;
    tx.commit().await?;
    Ok(Json(task))
}
