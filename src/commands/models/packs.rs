//! A tenant's packs, from storing them to rolling them back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use callmem_domain::RecordType;
use callmem_http::{
    Client,
    models::{ChangedTasks, GateRequest, PackForm, Promotion, Verdict},
};
use callmem_inference::text::PackFiles;

use crate::{
    commands::{Needs, Outcome},
    output::Output,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Store a pack, so that it can be gated and promoted
    Add {
        /// A folder that the trainer wrote, or the name of a built-in pack
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Show who does each task, and the packs that are stored
    List,
    /// Delete a pack that serves no task
    Remove {
        /// Its id, or a name that no other pack has
        pack: String,
    },
    /// Score a pack on a reference set; it runs in shadow for each task that it passes
    Gate {
        /// Its id, or a name that no other pack has
        pack: String,
        /// The reference set [default: the only one]
        #[arg(long, value_name = "NAME")]
        reference: Option<String>,
        /// Only these tasks [default: all that the set labels]
        #[arg(long = "task", value_name = "TYPE", value_delimiter = ',')]
        tasks: Vec<RecordType>,
    },
    /// End the shadow of these tasks' candidates
    Dismiss {
        #[arg(value_name = "TYPE", required = true)]
        tasks: Vec<RecordType>,
    },
    /// Have a pack serve tasks on which it has passed the gate
    Promote {
        /// Its id, or a name that no other pack has
        pack: String,
        /// Only these tasks [default: all that it has passed]
        #[arg(long = "task", value_name = "TYPE", value_delimiter = ',')]
        tasks: Vec<RecordType>,
    },
    /// Give tasks back to whoever did them before their last promotion
    Rollback {
        #[arg(value_name = "TYPE", required = true)]
        tasks: Vec<RecordType>,
    },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Add { .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let print = |ChangedTasks { tasks }| tasks.iter().try_for_each(|task| output.print(task));
        match self {
            Self::Add { folder } => {
                let pack = client.add_pack(read(&folder)?).await?;
                output.print(&pack)?;
                output.remark(format_args!("Next: callmem models gate {}", pack.id))?;
            }
            Self::List => output.print(&client.models().await?)?,
            Self::Remove { pack } => {
                output.print(&client.remove_pack(&pack).await?)?;
                output.remark("Removed.")?;
            }
            Self::Gate { pack, reference, tasks } => {
                return gate(client, &GateRequest { pack, reference, tasks }, output).await;
            }
            Self::Dismiss { tasks } => print(client.dismiss_candidates(tasks).await?)?,
            Self::Promote { pack, tasks } => {
                print(client.promote(&Promotion { pack, tasks }).await?)?;
                output
                    .remark("This holds for calls that are read from now on; `callmem reprocess` redoes old ones.")?;
            }
            Self::Rollback { tasks } => print(client.roll_back(tasks).await?)?,
        }
        Ok(Outcome::Done)
    }
}

fn read(folder: &Path) -> Result<PackForm> {
    let pack = PackFiles::read(Some(folder))?;
    Ok(PackForm(pack.files().map(|(name, bytes)| (name, bytes.to_vec().into())).collect()))
}

/// It fails unless every task passes, but for those that were not asked for and of which the set cannot tell.
async fn gate(client: &Client, request: &GateRequest, output: &Output) -> Result<Outcome> {
    let report = client.gate(request).await?;
    report.results.iter().try_for_each(|result| output.print(result))?;
    for task in &report.withdrawn {
        output.note(format_args!("the pack no longer serves {task}"));
    }
    let is_excused =
        |verdict| verdict == Verdict::Passed || verdict == Verdict::TooFewLabels && request.tasks.is_empty();
    let refused = Vec::from_iter(report.results.iter().filter(|it| !is_excused(it.verdict)).map(|it| it.task.as_str()));
    if refused.is_empty() {
        output.remark("`callmem models shadow` will show how it does on calls from now on.")?;
        return Ok(Outcome::Done);
    }
    output.error(format_args!("the gate refuses the pack for {}", refused.join(", ")));
    Ok(Outcome::Failed)
}
