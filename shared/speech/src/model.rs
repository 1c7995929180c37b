//! The sizes of Whisper, as `models/whisper/` exports them.

use callmem_domain::Glossary;
use callmem_inference::{Data, Error, Graph, HubFile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpeechSettings {
    /// The size of Whisper. A larger one mishears less and takes longer.
    pub model: SpeechModel,
    /// Names and terms to listen for, as they are to be spelled: 400 bytes at most.
    pub vocabulary: Glossary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
pub enum SpeechModel {
    #[serde(rename = "openai/whisper-tiny", alias = "tiny")]
    #[strum(to_string = "openai/whisper-tiny")]
    Tiny,
    #[default]
    #[serde(rename = "openai/whisper-base", alias = "base")]
    #[strum(to_string = "openai/whisper-base")]
    Base,
    #[serde(rename = "openai/whisper-small", alias = "small")]
    #[strum(to_string = "openai/whisper-small")]
    Small,
}

#[derive(Deserialize)]
pub(crate) struct Manifest {
    weights: HubFile,
    pub vocabulary: HubFile,
    pub layers: usize,
    pub heads: usize,
    /// The tokens that ask for English, transcribed, without timestamps.
    pub prompt: [i64; 4],
    /// Begins text that is taken to have been said before.
    pub earlier_token: i64,
    pub end_token: i64,
}

pub(crate) struct Export {
    pub manifest: Manifest,
    pub encoder: Graph,
    pub decoder: Graph,
}

macro_rules! files {
    ($size:literal) => {
        [files!($size, "model.json"), files!($size, "encoder.onnx"), files!($size, "decoder.onnx")]
    };
    ($size:literal, $name:literal) => {
        include_bytes!(concat!("../../../models/whisper/", $size, "/", $name)).as_slice()
    };
}

impl SpeechModel {
    pub(crate) fn export(self) -> Result<Export, Error> {
        let [manifest, encoder, decoder] = match self {
            Self::Tiny => files!("tiny"),
            Self::Base => files!("base"),
            Self::Small => files!("small"),
        };
        let manifest: Manifest = serde_json::from_slice(manifest)
            .map_err(|error| self.error(&format!("its manifest is malformed ({error}); export it again")))?;
        let graph = |part: &str, model: &'static [u8]| Graph {
            name: format!("{self} {part}"),
            model: model.into(),
            data: vec![(manifest.weights.name.clone(), Data::Hub(manifest.weights.clone()))],
        };
        Ok(Export { encoder: graph("encoder", encoder), decoder: graph("decoder", decoder), manifest })
    }

    pub(crate) fn error(self, problem: &str) -> Error {
        Error::model(self.to_string(), problem)
    }
}
