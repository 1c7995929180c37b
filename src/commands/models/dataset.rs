//! Training data, as a folder for the trainer.

use std::{
    io::{self, Write},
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

use crate::{
    commands::Outcome,
    draft::{Draft, make_empty},
    output::{Output, tasks::Distilled},
};

const EXAMPLES: &str = "train.jsonl";
const DESCRIPTION: &str = "dataset.json";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these tasks [default: all that have labels]
    #[arg(long = "task", value_name = "TYPE", value_delimiter = ',')]
    tasks: Vec<RecordType>,
    /// A new or empty folder. It will hold masked calls, which no erasure reaches
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let Self { tasks, out } = self;
        let at_out = |cause: io::Error| anyhow!("{}: {cause}", out.display());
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
            let mut description = Draft::of(&out.join(DESCRIPTION))?;
            write_line(&mut description, &dataset)?;
            examples.save()?;
            description.save()
        };
        save().map_err(at_out)?;
        let Dataset { id, tasks, conversations, labels, .. } = dataset;
        output.print(&Distilled { id, folder: out, tasks, conversations, labels })?;
        Ok(Outcome::Done)
    }
}

async fn receive(lines: impl Stream<Item = Result<DatasetLine>>, folder: &Path) -> Result<(Draft, Dataset)> {
    let (mut lines, mut examples) = (pin!(lines), Draft::of(&folder.join(EXAMPLES))?);
    while let Some(line) = lines.try_next().await? {
        match line {
            DatasetLine::Example(example) => write_line(&mut examples, &example)?,
            DatasetLine::Dataset(dataset) => return Ok((examples, dataset)),
            DatasetLine::Error(problem) => return Err(problem.into()),
        }
    }
    bail!("the server's answer broke off; run the command again")
}

fn write_line(draft: &mut Draft, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *draft, value)?;
    writeln!(draft)
}
