//! The worker loop, and the ports that handlers share.
//!
//! A [`Handler`] decides what an event means. Delivery is dealt with here, once: acks, retries, heartbeats, dead
//! letters, stopping, spans and metrics.

mod audit;
mod courier;
mod failure;
mod health;
pub mod memory;
mod model;
mod outbox;
mod policy;
mod ports;
mod priority;
mod requests;
mod sound;
mod staging;
mod stores;
pub mod summaries;
mod supervisor;
mod wait;
mod worker;

pub use audit::Audit;
pub use failure::Failure;
pub use model::{Model, blocking};
pub use policy::Policy;
pub use ports::Ports;
pub use requests::RequestHandler;
pub use sound::Sound;
pub use staging::{Item, RecordingReader, RecordingWriter, Staging};
pub use stores::{
    BlobSettings, Hidden, IndexSettings, Layout, OpenError, Presence, StoreSettings, Stores, create_private,
};
pub use supervisor::Supervisor;
pub use wait::Wait;
pub use worker::Handler;
