//! Speech recognition with Whisper: pieces of a recording become timed utterances, and those become turns.

mod align;
mod decoder;
mod encoder;
mod frames;
mod hearing;
mod hypothesis;
mod language;
mod mel;
mod model;
mod speakers;
mod turns;
mod vocabulary;
mod whisper;
mod window;

pub use model::{SpeechModel, SpeechSettings};
pub use turns::{Speech, Utterance};
pub use whisper::Whisper;
