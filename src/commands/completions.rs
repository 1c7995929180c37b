//! `completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Shell, generate};
use serde::Serialize;

use super::Outcome;
use crate::{
    args::Args,
    output::{Output, Readable},
};

#[derive(Serialize)]
struct Completions {
    script: String,
}

impl Readable for Completions {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.script.as_bytes())
    }
}

pub fn run(shell: Shell, output: &Output) -> Result<Outcome> {
    // Not straight to standard output, where a reader that has gone would make it panic.
    let mut script = Vec::new();
    generate(shell, &mut Args::command(), env!("CARGO_BIN_NAME"), &mut script);
    output.print(&Completions { script: String::from_utf8(script)? })?;
    Ok(Outcome::Done)
}
