//! All the distinct turns that are written out in the repository.

use std::{collections::HashSet, fs, path::Path};

use anyhow::{Context, Result};
use callmem_domain::{Role, Turn};
use serde::Deserialize;

const MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../models");

pub fn turns() -> Result<Vec<Turn>> {
    #[derive(Deserialize)]
    struct Call {
        turns: Vec<Turn>,
    }
    let read = |file: &Path| fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()));
    let mut turns = Vec::new();
    for line in read(&Path::new(MODELS).join("reference/calls.jsonl"))?.lines() {
        turns.extend(serde_json::from_str::<Call>(line)?.turns);
    }
    for folder in ["default/exchanges", "dialogues/text"] {
        let mut files =
            fs::read_dir(Path::new(MODELS).join(folder))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        files.sort();
        for file in files {
            turns.extend(read(&file)?.lines().flat_map(exchange));
        }
    }
    let mut seen = HashSet::new();
    turns.retain(|turn| seen.insert(turn.text.clone()));
    Ok(turns)
}

/// The turns of a line such as `A: Who is it? C: It's [person_name: Ann].` A line with choices in it has none.
fn exchange(line: &str) -> Vec<Turn> {
    let mut turns: Vec<(Role, Vec<String>)> = Vec::new();
    let is_plain = ["A: ", "C: "].iter().any(|start| line.starts_with(start)) && !line.contains(['{', '|']);
    for word in line.split_whitespace().filter(|_| is_plain) {
        match (word, turns.last_mut()) {
            ("A:", _) => turns.push((Role::Agent, Vec::new())),
            ("C:", _) => turns.push((Role::Customer, Vec::new())),
            (label, _) if label.contains('[') && label.ends_with(':') => {}
            (word, turn) => turn.into_iter().for_each(|(_, words)| words.push(word.replace(['[', ']', '<', '>'], ""))),
        }
    }
    turns.into_iter().map(|(role, words)| Turn::new(role, words.join(" "))).collect()
}
