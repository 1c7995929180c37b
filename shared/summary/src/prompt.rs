use callmem_domain::MaskedText;
use serde_json::{Map, Value, json};

/// A question for an LLM. The same input always gives the same one.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub instructions: &'static str,
    /// JSON, so that a call's words stay inside its strings.
    pub data: MaskedText,
    pub schema: Value,
    pub max_output_tokens: u32,
}

/// The schema of an object that has all of these properties and no others.
pub(crate) fn object<K: Into<String>>(properties: impl IntoIterator<Item = (K, Value)>) -> Value {
    let properties: Map<String, Value> = properties.into_iter().map(|(name, schema)| (name.into(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
