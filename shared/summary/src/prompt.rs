use callmem_domain::MaskedText;
use serde_json::Value;

/// A question for an LLM. The same input always gives the same one.
#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub instructions: &'static str,
    /// JSON, so that a call's words stay inside its strings.
    pub data: MaskedText,
    pub schema: Value,
    pub max_output_tokens: u32,
}
