//! `export`.

use std::{
    fs,
    io::{BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use axum::body::{Body, to_bytes};
use callmem_http::{
    Client,
    exports::{RecordsFormat, RecordsOptions},
    search::Moment,
    subjects::{Export, ExportFormat, LeadKind},
};
use clap::ArgGroup;
use futures::TryStreamExt;
use serde::{Deserialize, de::IgnoredAny};

use super::choose::Person;
use crate::{
    commands::Outcome,
    draft::{Draft, make_empty},
    output::{Output, privacy::Written},
};

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = ArgGroup::new("whom").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    person: Person,
    /// Print only records, a row each, as CSV: everybody's, unless somebody is named
    #[arg(long, group = "whom")]
    records: bool,
    /// Records of calls from this day or time on: 2026-03-05, or 2026-03-05T10:00:00-05:00
    #[arg(long, value_name = "TIME", requires = "records")]
    since: Option<Moment>,
    /// Records of calls up to and including this day or time
    #[arg(long, value_name = "TIME", requires = "records")]
    until: Option<Moment>,
    /// Write it to this new or empty folder instead, as JSON and as a page, with any kept audio
    #[arg(long, value_name = "DIR", conflicts_with = "records")]
    out: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let format = if output.is_json() { RecordsFormat::Jsonl } else { RecordsFormat::Csv };
        let records = RecordsOptions { customer: None, since: self.since, until: self.until, format };
        let customer = match self.person.customer.clone() {
            Some(customer) => customer,
            None if !self.person.is_sought() => return print_records(records, client, output).await,
            None => match self.person.choose(client, true, output).await? {
                Some(lead) if lead.kind != LeadKind::Mention => lead.customer,
                Some(_) => bail!("that call is somebody else's; read it with `show`, and pass on only what is theirs"),
                None => {
                    output.note("nothing was exported; choose with --customer ID");
                    return Ok(Outcome::Failed);
                }
            },
        };
        if self.records {
            return print_records(RecordsOptions { customer: Some(customer), ..records }, client, output).await;
        }
        let fetch = async |format| client.export(&customer, format).await.map_err(|it| anyhow!("{customer}: {it}"));
        let json = fetch(ExportFormat::Json).await?;
        if let Some(folder) = &self.out {
            make_empty(folder).map_err(|cause| anyhow!("{}: {cause}", folder.display()))?;
            let mut files = vec![folder.join("export.json"), folder.join("export.html")];
            save(json, &files[0]).await?;
            save(fetch(ExportFormat::Html).await?, &files[1]).await?;
            for (number, id) in (1..).zip(with_audio(&files[0])?) {
                let name: String = id.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(64).collect();
                let file = folder.join(format!("audio-{number}-{name}.wav"));
                save(Body::from_stream(client.audio(&id).await?), &file).await?;
                files.push(file);
            }
            output.print(&Written { customer: customer.clone(), files })?;
        } else if output.is_json() {
            copy(json, |bytes| output.bytes(bytes)).await?;
        } else {
            output.print(&serde_json::from_slice::<Export>(&to_bytes(json, usize::MAX).await?)?)?;
        }
        Ok(Outcome::Done)
    }
}

async fn print_records(options: RecordsOptions, client: &Client, output: &Output) -> Result<Outcome> {
    copy(client.export_records(&options).await?, |bytes| output.bytes(bytes)).await?;
    Ok(Outcome::Done)
}

/// The ids of the calls in an export whose sound is kept. The rest of the file is passed over, not held.
fn with_audio(export: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Calls {
        conversations: Vec<Call>,
    }
    #[derive(Deserialize)]
    struct Call {
        id: String,
        audio: Option<IgnoredAny>,
    }
    let Calls { conversations } = serde_json::from_reader(BufReader::new(fs::File::open(export)?))?;
    Ok(conversations.into_iter().filter(|call| call.audio.is_some()).map(|call| call.id).collect())
}

async fn save(body: Body, file: &Path) -> Result<()> {
    let saved = async {
        let mut draft = Draft::of(file)?;
        copy(body, |bytes| draft.write_all(bytes)).await?;
        anyhow::Ok(draft.save()?)
    };
    saved.await.map_err(|cause| anyhow!("{}: {cause}", file.display()))
}

async fn copy(body: Body, mut write: impl FnMut(&[u8]) -> std::io::Result<()>) -> Result<()> {
    let mut chunks = body.into_data_stream();
    while let Some(bytes) = chunks.try_next().await? {
        write(&bytes)?;
    }
    Ok(())
}
