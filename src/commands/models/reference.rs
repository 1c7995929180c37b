//! The labelled calls that the gate scores packs on.

use std::{fs::File, path::PathBuf};

use anyhow::{Result, anyhow};
use callmem_http::{
    Client,
    models::{Labeller, NewReference},
};
use callmem_scoring::file::read_bounded;

use crate::{
    args::one_of,
    commands::{Needs, Outcome},
    output::Output,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Freeze labelled calls as a set
    Add {
        name: String,
        /// Labelled calls, as `eval` takes them
        #[arg(required_unless_present = "reviewed", requires = "labeller")]
        file: Option<PathBuf>,
        /// Who labelled the file
        #[arg(long, value_parser = one_of::<Labeller>())]
        labeller: Option<Labeller>,
        /// Take the calls that people have reviewed and marked `reference`
        #[arg(long, conflicts_with_all = ["file", "labeller"])]
        reviewed: bool,
    },
    /// List the sets
    List,
    /// Delete a set; the gate's results on it stay
    Remove { name: String },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Add { file: Some(_), .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        match self {
            Self::Add { name, file: Some(file), labeller: Some(labeller), .. } => {
                let add = async {
                    let bytes = read_bounded(File::open(&file)?)?;
                    anyhow::Ok(client.add_reference(&NewReference { name, labeller }, bytes).await?)
                };
                output.print(&add.await.map_err(|cause| anyhow!("{}: {cause}", file.display()))?)?;
            }
            Self::Add { name, .. } => output.print(&client.add_reviewed_reference(name).await?)?,
            Self::List => output.list(&client.references().await?.references, "No reference sets.")?,
            Self::Remove { name } => {
                output.print(&client.remove_reference(&name).await?)?;
                output.remark("Removed.")?;
            }
        }
        Ok(Outcome::Done)
    }
}
