use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// One of the files that a contact centre keeps of a call, from the least use to the most. Redaction takes out the
/// names and numbers that memory is made of, and a vendor's transcript already knows who is speaking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rendition {
    /// What was said to the menu, before an agent answered.
    MenuRecording,
    RedactedRecording,
    RedactedTranscript,
    Recording,
    Transcript,
}
