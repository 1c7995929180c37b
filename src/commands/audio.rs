//! `audio`.

use std::{
    fs::File,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    pin::pin,
};

use anyhow::{Result, anyhow, bail};
use callmem_http::Client;
use futures::TryStreamExt;
use serde::Serialize;

use super::Outcome;
use crate::{args::id, draft::Draft, output::Output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The conversation
    #[arg(value_parser = id)]
    id: String,
    /// Where to write the WAV file; - is standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Serialize)]
pub struct Saved {
    pub id: String,
    pub file: String,
    pub bytes: usize,
}

impl Args {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        if self.out == Path::new("-") {
            if io::stdout().is_terminal() {
                bail!("audio is not for a terminal; name a file, or pipe it to a player");
            }
            return self.copy(client, &mut io::stdout()).await.map(|_| Outcome::Done);
        }
        let unwritable = |error: io::Error| anyhow!("cannot write {}: {}", self.out.display(), error.kind());
        let bytes = if self.out.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            // A pipe, a device or a link is written through, not replaced.
            self.copy(client, &mut File::create(&self.out).map_err(unwritable)?).await?
        } else {
            let mut file = Draft::of(&self.out).map_err(unwritable)?;
            let bytes = self.copy(client, &mut file).await?;
            file.save().map_err(unwritable)?;
            bytes
        };
        output.print(&Saved { file: self.out.display().to_string(), id: self.id, bytes })?;
        Ok(Outcome::Done)
    }

    async fn copy(&self, client: &Client, out: &mut impl Write) -> Result<usize> {
        let mut sound = pin!(client.audio(&self.id).await.map_err(|problem| anyhow!("{}: {problem}", self.id))?);
        let mut written = 0;
        while let Some(bytes) = sound.try_next().await? {
            out.write_all(&bytes)?;
            written += bytes.len();
        }
        out.flush()?;
        Ok(written)
    }
}
