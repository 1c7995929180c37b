//! Writes the reference in docs/settings.md.

use std::{env, fs};

use serde_json::Value;

use super::keys::{self, Key, forms};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
const HEAD: &str = "| Key | Variable | Default | Means |\n| --- | --- | --- | --- |\n";
/// A longer list of choices is left to the key's own page.
const MOST_CHOICES: usize = 6;

fn table() -> String {
    let mut table = HEAD.to_owned();
    // The tiers have the same keys.
    let is_repeat = |key: &Key| ["llm.budget.", "llm.frontier."].iter().any(|tier| key.path.starts_with(tier));
    for mut key in keys::all().into_iter().filter(|key| !is_repeat(key)) {
        key.path = key.path.replace("llm.small.", "llm.TIER.");
        table += &row(&key, &format!("`{}`", key.variable()));
        for inner in keys::within(&format!("{}.NAME.", key.path), &key.schema["additionalProperties"]) {
            table += &row(&inner, "");
        }
    }
    table
}

fn row(Key { path, schema }: &Key, variable: &str) -> String {
    let meaning = schema["description"].as_str().unwrap_or_else(|| panic!("the field of {path} has no doc comment"));
    let mut meaning = Vec::from_iter(meaning.split_whitespace()).join(" ").replace('|', "\\|");
    let listed = forms(schema).flat_map(|form| form["enum"].as_array().into_iter().flatten().chain([&form["const"]]));
    let choices = Vec::from_iter(listed.filter(|choice| choice.is_string()).map(shown));
    if (2..=MOST_CHOICES).contains(&choices.len()) {
        meaning += &format!(" One of {}.", choices.join(", "));
    }
    format!("| `{path}` | {variable} | {} | {meaning} |\n", shown(&schema["default"])).replace("  ", " ")
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) if !text.is_empty() => format!("`{text}`"),
        Value::Array(items) if !items.is_empty() => format!("`{value}`"),
        Value::Bool(_) | Value::Number(_) => format!("`{}`", value.to_string().trim_end_matches(".0")),
        _ => String::new(),
    }
}

#[test]
fn the_reference_is_current() {
    let page = fs::read_to_string(PAGE).unwrap();
    let (before, rest) = page.split_once(HEAD).unwrap();
    let current = format!("{before}{}\n{}", table(), rest.split_once("\n\n").unwrap().1);
    if env::var_os("CALLMEM_TEST_REWRITE").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "docs/settings.md is out of date; run this test with CALLMEM_TEST_REWRITE=1");
    }
}
