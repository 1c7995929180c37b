//! ONNX Runtime, model files, and the text encoders.
//!
//! Everything here blocks; async code calls it from a blocking thread.

mod cache;
mod engine;
mod error;
mod graph;
mod hub;
mod pool;
mod process;
mod progress;
mod runtime;
mod sessions;
mod spread;
#[cfg(test)]
mod testing;
pub mod text;
mod wheel;

pub use engine::{Engine, EngineSettings};
pub use error::Error;
pub use graph::{Data, Graph, HubFile};
pub use pool::Pool;
pub use process::{exit, give_back_free_memory};
pub use progress::Progress;
pub use spread::spread;
