//! The text encoders: packs that point at spans, and the embedder.

mod built_in;
mod decode;
mod embedder;
mod encoder;
mod files;
mod manifest;
mod onnx;
mod pack;
mod reading;
mod reranker;
mod stance;
mod tokens;
mod training;
mod windows;

pub use built_in::{ACCURATE, won_by_accurate};
pub use embedder::Embedder;
pub use files::{PACK_FILES, PackFiles};
pub use pack::*;
pub use reading::Reading;
pub use reranker::Reranker;
pub use training::TrainedTurns;

/// The name by which graphs know their base encoder's weights.
const BASE_WEIGHTS: &str = "model.safetensors";
