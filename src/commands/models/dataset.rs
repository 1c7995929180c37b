//! Training data, as a folder for the trainer.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    pin::pin,
};

use anyhow::{Result, anyhow, bail};
use callmem_domain::RecordType;
use callmem_http::{
    Client,
    datasets::{Dataset, DatasetLine, NewDataset},
};
use futures::{Stream, TryStreamExt};
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::{
    commands::{Outcome, privacy::export::make_empty},
    output::{Output, tasks::Distilled},
};

const EXAMPLES: &str = "train.jsonl";
const DESCRIPTION: &str = "dataset.json";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these tasks [default: all that have labels]
    #[arg(long = "task", value_name = "TASK", value_delimiter = ',')]
    tasks: Vec<RecordType>,
    /// A new or empty folder. It will hold masked calls, which no erasure reaches
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// A file that only its owner can read, and that is there whole or not at all.
struct Draft(BufWriter<NamedTempFile>);

impl Args {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let Self { tasks, out } = self;
        let at_out = |cause: anyhow::Error| anyhow!("{}: {cause}", out.display());
        make_empty(&out).map_err(at_out)?;
        let lines = client.dataset(&NewDataset { tasks: tasks.clone() }).await?;
        let (examples, dataset) = receive(lines.err_into(), &out).await?;

        let lacking = tasks.iter().find(|task| !dataset.tasks.contains(task)).map(RecordType::as_str);
        if let Some(task) = lacking.or(dataset.tasks.is_empty().then_some("any task")) {
            bail!(
                "there are no examples of {task} yet; have the frontier read, or people review, calls that have some"
            );
        }
        let save = || {
            let mut description = Draft::new(&out)?;
            description.line(&dataset)?;
            examples.save(&out.join(EXAMPLES))?;
            description.save(&out.join(DESCRIPTION))
        };
        save().map_err(at_out)?;
        let Dataset { id, tasks, conversations, labels, .. } = dataset;
        output.print(&Distilled { id, folder: out, tasks, conversations, labels })?;
        Ok(Outcome::Done)
    }
}

async fn receive(lines: impl Stream<Item = Result<DatasetLine>>, folder: &Path) -> Result<(Draft, Dataset)> {
    let (mut lines, mut examples) = (pin!(lines), Draft::new(folder)?);
    while let Some(line) = lines.try_next().await? {
        match line {
            DatasetLine::Example(example) => examples.line(&example)?,
            DatasetLine::Dataset(dataset) => return Ok((examples, dataset)),
            DatasetLine::Error(problem) => return Err(problem.into()),
        }
    }
    bail!("the server's answer broke off; run the command again")
}

impl Draft {
    fn new(folder: &Path) -> Result<Self> {
        Ok(Self(BufWriter::new(NamedTempFile::new_in(folder)?)))
    }

    fn line(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        Ok(writeln!(self.0)?)
    }

    fn save(self, file: &Path) -> Result<()> {
        self.0.into_inner()?.persist(file)?;
        Ok(())
    }
}
