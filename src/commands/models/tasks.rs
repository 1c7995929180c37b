//! A tenant's own tasks.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use callmem_domain::{Task, TaskName};
use callmem_http::Client;
use figment::{
    Figment,
    providers::{Format, Toml},
};

use crate::{
    commands::{Needs, Outcome},
    config::{extract, read_short_text},
    output::Output,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Define a task, in place of any of that name
    Add {
        /// A TOML file with its name, description, fields and examples
        file: PathBuf,
    },
    /// List the tasks that are defined
    List,
    /// Stop looking for a task; the records that it has made stay
    Remove { name: TaskName },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Add { .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        match self {
            Self::Add { file } => {
                let task = read(&file).map_err(|cause| anyhow!("{}: {cause}", file.display()))?;
                output.print(&client.define_task(&task).await?)?;
                output.remark("Calls that are read from now on go to the frontier for it, until a pack serves it.")?;
            }
            Self::List => output.list(&client.tasks().await?.tasks, "No tasks are defined.")?,
            Self::Remove { name } => {
                output.print(&client.remove_task(name).await?)?;
                output.remark("Removed.")?;
            }
        }
        Ok(Outcome::Done)
    }
}

fn read(file: &Path) -> Result<Task> {
    let task: Task = extract(&Figment::from(Toml::string(&read_short_text(file)?)))?;
    task.check()?;
    Ok(task)
}
