//! Every setting, as the schema of [`Config`] describes it. Their variables and their reference both come from here.

use std::env;

use anyhow::{Result, bail};
use figment::{Figment, value::Value as Setting};
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::Config;

const PREFIX: &str = "CALLMEM_";

pub struct Key {
    /// Such as `llm.budget.url`.
    pub path: String,
    pub schema: Value,
}

/// In the order of the alphabet. A table whose own keys are the user's to choose is one setting.
pub fn all() -> Vec<Key> {
    let generator = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true).into_generator();
    within("", generator.into_root_schema_for::<Config>().as_value())
}

pub fn within(prefix: &str, table: &Value) -> Vec<Key> {
    let mut keys = Vec::new();
    for (name, schema) in table["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        match forms(schema).find(|form| form["properties"].is_object()) {
            Some(section) => keys.extend(within(&format!("{path}."), section)),
            None => keys.push(Key { path, schema: schema.clone() }),
        }
    }
    keys.sort_by(|a, b| a.path.cmp(&b.path));
    keys
}

/// Puts what the environment sets over `settings`.
pub fn overridden(mut settings: Figment) -> Result<Figment> {
    let keys = all();
    for (name, value) in env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        // A compose file passes on a variable that is not set as an empty one.
        if !name.starts_with(PREFIX) || value.is_empty() {
            continue;
        }
        if let Some(key) = keys.iter().find(|key| key.variable() == name) {
            settings = settings.merge((&key.path, key.read(&value)));
        } else if keys.iter().filter_map(Key::section).any(|section| name.starts_with(&variable(section)))
            && !is_service_link(&name)
        {
            bail!("{name} is in the environment, but there is no such setting");
        }
    }
    Ok(settings)
}

/// Kubernetes gives a pod such variables for each service beside it, and one may be called `callmem-store`.
fn is_service_link(name: &str) -> bool {
    env::var_os("KUBERNETES_SERVICE_HOST").is_some() && ["_SERVICE_", "_PORT"].iter().any(|part| name.contains(part))
}

impl Key {
    pub fn variable(&self) -> String {
        variable(&self.path)
    }

    /// With its dot.
    fn section(&self) -> Option<&str> {
        self.path.find('.').map(|dot| &self.path[..=dot])
    }

    /// Text stays text, however much it looks like a number or a list.
    fn read(&self, given: &str) -> Setting {
        if is_text(&self.schema) {
            given.into()
        } else if forms(&self.schema).any(|form| is_text(&form["items"])) {
            let list = given.trim();
            let list = list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(list);
            let items = list.split(',').map(|item| item.trim().trim_matches(['"', '\'']));
            Vec::from_iter(items.filter(|item| !item.is_empty())).into()
        } else {
            let Ok(setting) = given.parse();
            setting
        }
    }
}

fn variable(path: &str) -> String {
    format!("{PREFIX}{}", path.replace('.', "_").to_uppercase())
}

/// A schema, and the alternatives that it allows.
pub fn forms(schema: &Value) -> Box<dyn Iterator<Item = &Value> + '_> {
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|word| schema[word].as_array()).flatten();
    Box::new([schema].into_iter().chain(alternatives.flat_map(forms)))
}

fn is_text(schema: &Value) -> bool {
    forms(schema).any(|form| match &form["type"] {
        Value::Array(types) => types.iter().any(|it| it == "string"),
        only => only == "string",
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_variable_is_read_as_its_key_has_it() {
        let keys = all();
        for (variable, given, read) in [
            ("CALLMEM_BUS_PASSWORD", "007", json!("007")),
            ("CALLMEM_BUS_PASSWORD", "[true, \"", json!("[true, \"")),
            ("CALLMEM_LLM_BUDGET_MODEL", "4.10", json!("4.10")),
            ("CALLMEM_LLM_BUDGET_RETRIES", "4", json!(4)),
            ("CALLMEM_BUS_TLS", "true", json!(true)),
            ("CALLMEM_EXTRACTION_MASK", "[phone, \"email\"]", json!(["phone", "email"])),
            ("CALLMEM_EXTRACTION_MASK", "phone", json!(["phone"])),
            ("CALLMEM_EXTRACTION_MASK", "[]", json!([])),
            ("CALLMEM_LLM_PRICES", r#"{"gpt-4.1" = {input = 2}}"#, json!({"gpt-4.1": {"input": 2}})),
            ("CALLMEM_TASKS", "{phone = {threshold = 0.5}}", json!({"phone": {"threshold": 0.5}})),
        ] {
            assert_eq!(json!(keys.iter().find(|key| key.variable() == variable).unwrap().read(given)), read);
        }
        assert_eq!(HashSet::<String>::from_iter(keys.iter().map(Key::variable)).len(), keys.len());
    }
}
