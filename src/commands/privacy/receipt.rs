//! `receipt`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use callmem_seal::PublicKey;

use crate::{
    commands::Outcome,
    inputs::read_at_most,
    output::{Output, privacy::Verified},
    venue::Venue,
};

/// A receipt is a few thousand bytes.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Check that a receipt is as this installation signed it
    Verify {
        /// The receipt's JSON; - is standard input
        file: PathBuf,
        /// Check against this key, or the file that holds it, with no need of the installation
        #[arg(long, value_name = "KEY", value_parser = public_key)]
        public_key: Option<PublicKey>,
    },
    /// Print the public key, for an auditor
    Key,
}

impl Command {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let has_installation = !venue.is_scratch();
        let Self::Verify { file, public_key } = self else {
            if !has_installation {
                bail!("there is no installation here, and so no key");
            }
            output.print(&venue.client.receipt_key().await?)?;
            return Ok(Outcome::Done);
        };
        let about_file = |cause: anyhow::Error| anyhow!("{}: {cause}", file.display());
        let (receipt, signer) = read(&file).and_then(|json| Ok(callmem_deleter::verify(&json)?)).map_err(about_file)?;
        let trusted = match public_key {
            None if has_installation => Some(venue.client.receipt_key().await?.public_key.parse()?),
            given => given,
        };
        if let Some(trusted) = trusted.filter(|&trusted| trusted != signer) {
            return Err(about_file(anyhow!("it was signed with the key {signer}, and not with {trusted}")));
        }
        let (valid, public_key) = (trusted.is_some(), signer.to_string());
        output.print(&Verified { id: receipt.id, status: receipt.status, valid, public_key })?;
        if !valid {
            output.note("anybody can sign with a key of their own; give the installation's with --public-key");
        }
        Ok(if valid { Outcome::Done } else { Outcome::Gaps })
    }
}

fn read(file: &Path) -> Result<String> {
    let Some(bytes) = read_at_most(MAX_BYTES, file)? else { bail!("it is too large to be a receipt") };
    Ok(callmem_formats::decode(&bytes)?.into())
}

/// The key itself, or a file with what `receipt key` printed in either form.
fn public_key(given: &str) -> Result<PublicKey> {
    given.parse().or_else(|malformed| {
        let text = fs::exists(given)?.then(|| read(Path::new(given))).ok_or(malformed)??;
        Ok(text.split(|c: char| !c.is_ascii_alphanumeric()).find_map(|word| word.parse().ok()).ok_or(malformed)?)
    })
}
