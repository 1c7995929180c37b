//! `knowledge`.

mod files;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use callmem_http::{Client, knowledge::Changed};
use clap::Subcommand;

use super::{Needs, Outcome};
use crate::{
    args::id,
    output::{Output, text::a_few},
    venue::Venue,
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Keep documents to search beside the calls
    #[command(subcommand)]
    Knowledge(Action),
}

#[derive(Debug, Subcommand)]
pub enum Action {
    /// Store documents, and print each once it is searchable; adding one again replaces it
    Add {
        /// Markdown, text, HTML or PDF files, or folders of them; - is standard input
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// The document's name, when there is only one [default: the file's name]
        #[arg(long, value_parser = id)]
        name: Option<String>,
        /// Replace a document that has the same name and came from another file
        #[arg(long)]
        replace: bool,
    },
    /// List the documents by name
    List,
    /// Print a document as the Markdown that is stored
    Show {
        #[arg(value_parser = id)]
        name: String,
    },
    /// Delete a document and destroy its key
    Remove {
        #[arg(value_parser = id)]
        name: String,
    },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Knowledge(Action::Add { .. })) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let (Self::Knowledge(action), client) = (self, &venue.client);
        match action {
            Action::Add { paths, name, replace } => {
                return add(client, files::gather(&paths, name, output)?, replace, output).await;
            }
            Action::List => {
                let documents = client.documents().await?;
                output.list(&documents, "No documents.")?;
            }
            Action::Show { name } => {
                output.print(&client.document(&name).await.map_err(|problem| anyhow!("{name}: {problem}"))?)?;
            }
            Action::Remove { name } => {
                output.print(&client.remove_document(&name).await.map_err(|problem| anyhow!("{name}: {problem}"))?)?;
            }
        }
        Ok(Outcome::Done)
    }
}

async fn add(client: &Client, files: Vec<files::File>, replace: bool, output: &Output) -> Result<Outcome> {
    let mut outcome = Outcome::Done;
    for file in files {
        let path = file.path.clone();
        output.working_on(Some(&path));
        let sent = send(client, file, replace).await;
        output.working_on(None);
        match sent {
            Ok(added) => {
                output.print(&added)?;
                if !added.unread_pages.is_empty() {
                    let pages = a_few(&Vec::from_iter(added.unread_pages.iter().map(usize::to_string)));
                    output.note(format_args!(
                        "{}: these pages are scans or damaged, and were not read: {pages}",
                        path.display()
                    ));
                }
            }
            Err(error) => {
                output.error(format_args!("{}: {error}", path.display()));
                outcome = Outcome::Failed;
            }
        }
    }
    Ok(outcome)
}

async fn send(client: &Client, file: files::File, replace: bool) -> Result<Changed> {
    let (mut options, bytes) = file.read().await?;
    options.replace = replace;
    Ok(client.add_document(&options, bytes).await?)
}
