//! A record type that a tenant defines. All of it goes into prompts, so all of it is bounded.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{NameError, RecordType, TaskName, record_type::check_name};

/// How many a tenant can have.
pub const MOST_TASKS: usize = 20;
const MOST_FIELDS: usize = 8;
const MOST_VALUES: usize = 30;
const MOST_EXAMPLES: usize = 8;
const LONGEST_TEXT_CHARS: usize = 500;
const LONGEST_VALUE_CHARS: usize = 60;
const LONGEST_DEFINITION_BYTES: usize = 4000;

/// Something for callmem to find in calls, besides the built-in types.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// The `type` of its records.
    pub name: TaskName,
    /// What to find, as you would tell a person.
    pub description: String,
    /// What else to note of each record, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, TaskField>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskField {
    pub description: String,
    /// What it can be. With none listed, it is words of the call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// Something that might be said. Make it up, since erasing a customer does not reach it.
    pub text: String,
    /// The words of it to find. Without any, it shows what to leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
}

/// Where a definition is wrong, and how.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct TaskError {
    place: String,
    cause: String,
}

impl Task {
    pub fn kind(&self) -> RecordType {
        RecordType::Custom(self.name)
    }

    pub fn check(&self) -> Result<(), TaskError> {
        check_text("description", &self.description, LONGEST_TEXT_CHARS)?;
        check_count("fields", self.fields.len(), MOST_FIELDS)?;
        check_count("examples", self.examples.len(), MOST_EXAMPLES)?;
        for (name, field) in &self.fields {
            ensure(check_name(name).is_ok(), "fields", NameError::Malformed)?;
            field.check(&format!("fields.{name}"))?;
        }
        for (at, example) in self.examples.iter().enumerate() {
            example.check(&format!("examples[{at}]"), &self.fields)?;
        }
        let bytes = serde_json::to_vec(self).map_or(usize::MAX, |json| json.len());
        let cause = format_args!("it is {bytes} bytes as JSON, and can be at most {LONGEST_DEFINITION_BYTES}");
        ensure(bytes <= LONGEST_DEFINITION_BYTES, "the definition", cause)
    }
}

impl TaskField {
    /// The listed value that this is, whatever its case.
    pub fn listed(&self, value: &str) -> Option<&String> {
        self.values.iter().find(|listed| listed.trim().to_lowercase() == value.trim().to_lowercase())
    }

    fn check(&self, place: &str) -> Result<(), TaskError> {
        check_text(&format!("{place}.description"), &self.description, LONGEST_TEXT_CHARS)?;
        let place = &format!("{place}.values");
        check_count(place, self.values.len(), MOST_VALUES)?;
        self.values.iter().try_for_each(|value| {
            check_text(place, value, LONGEST_VALUE_CHARS)?;
            ensure(self.listed(value).is_some_and(|first| std::ptr::eq(first, value)), place, "one is listed twice")
        })
    }
}

impl Example {
    fn check(&self, place: &str, fields: &BTreeMap<String, TaskField>) -> Result<(), TaskError> {
        check_text(&format!("{place}.text"), &self.text, LONGEST_TEXT_CHARS)?;
        let is_said = |words: &str| !words.trim().is_empty() && self.text.contains(words);
        ensure(self.quote.as_deref().is_none_or(is_said), place, "its quote must be words of its text")?;
        ensure(self.quote.is_some() || self.fields.is_empty(), place, "it has fields, so it needs a quote")?;
        self.fields.iter().try_for_each(|(name, value)| match fields.get(name) {
            None => ensure(false, place, "it has a field that the task does not"),
            Some(field) if field.values.is_empty() => {
                ensure(is_said(value), place, format_args!("its {name} must be words of its text"))
            }
            Some(field) => {
                ensure(field.values.contains(value), place, format_args!("its {name} must be one of the values"))
            }
        })
    }
}

fn check_text(place: &str, text: &str, longest: usize) -> Result<(), TaskError> {
    let fits = !text.trim().is_empty() && text.chars().count() <= longest;
    ensure(fits, place, format_args!("it must be 1 to {longest} characters"))
}

fn check_count(place: &str, count: usize, most: usize) -> Result<(), TaskError> {
    ensure(count <= most, place, format_args!("there can be at most {most}"))
}

fn ensure(holds: bool, place: &str, cause: impl ToString) -> Result<(), TaskError> {
    holds.then_some(()).ok_or_else(|| TaskError { place: place.into(), cause: cause.to_string() })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// What is wrong with a sound definition once `value` is put at `pointer`.
    fn fault(pointer: &str, value: Value) -> Option<String> {
        let mut task = json!({
            "name": "rival_offer", "description": "An offer from another company",
            "fields": {"rival": {"description": "Who"}, "stage": {"description": "How far", "values": ["seen", "signed"]}},
            "examples": [{"text": "Zed has it for less", "quote": "Zed has it", "fields": {"rival": "Zed", "stage": "seen"}}],
        });
        *task.pointer_mut(pointer).unwrap() = value;
        Task::deserialize(task).unwrap().check().err().map(|error| error.to_string())
    }

    #[test]
    fn a_definition_is_bounded_and_agrees_with_itself() {
        assert_eq!(fault("/description", json!("é".repeat(500))), None);
        let long = json!({"text": "a".repeat(500)});
        for (pointer, value, expected) in [
            ("/description", json!(" "), "description: it must be 1 to 500"),
            ("/description", json!("a".repeat(501)), "description: it must be 1 to 500"),
            ("/fields", json!({"A b": {"description": "x"}}), "fields: a name is"),
            ("/fields/stage/values", json!(["seen", "Seen"]), "fields.stage.values: one is listed twice"),
            ("/examples", json!(vec![&long; 9]), "examples: there can be at most 8"),
            ("/examples", json!(vec![&long; 8]), "the definition: it is"),
            ("/examples/0/quote", json!("Yed"), "examples[0]: its quote must be words of its text"),
            ("/examples/0/quote", json!(null), "examples[0]: it has fields, so it needs a quote"),
            ("/examples/0/fields", json!({"price": "less"}), "examples[0]: it has a field that the task does not"),
            ("/examples/0/fields/rival", json!("Yed"), "examples[0]: its rival must be words of its text"),
            ("/examples/0/fields/stage", json!("less"), "examples[0]: its stage must be one of the values"),
        ] {
            let fault = fault(pointer, value).unwrap_or_default();
            assert!(fault.starts_with(expected), "{pointer}: {fault}");
        }
    }
}
