//! The record types that a tenant defines.

use callmem_domain::{RecordType, Task, TaskName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Code, Problem};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskList {
    /// By name.
    pub tasks: Vec<Task>,
}

/// Refuses a request that names a type which is neither built in nor defined.
pub fn check_types(types: &[RecordType], defined: &[Task]) -> Result<(), Problem> {
    types.iter().try_for_each(|kind| kind.check(defined).map(drop)).map_err(|error| Code::InvalidInput.because(error))
}

impl Client {
    pub async fn define_task(&self, task: &Task) -> Result<Task, Problem> {
        self.post("/v1/tasks", task).await
    }

    pub async fn tasks(&self) -> Result<TaskList, Problem> {
        self.get("/v1/tasks").await
    }

    pub async fn remove_task(&self, name: TaskName) -> Result<Task, Problem> {
        self.delete(format!("/v1/tasks/{name}")).await
    }
}
