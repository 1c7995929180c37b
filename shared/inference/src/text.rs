//! The text encoders: packs that point at spans, and the embedder.

mod decode;
mod embedder;
mod encoder;
mod manifest;
mod pack;
mod pool;
mod reading;
mod reranker;
mod stance;
mod tokens;
mod windows;

pub use embedder::Embedder;
pub use pack::*;
pub use reading::Reading;
pub use reranker::Reranker;

/// The name by which graphs know their base encoder's weights.
const BASE_WEIGHTS: &str = "model.safetensors";
