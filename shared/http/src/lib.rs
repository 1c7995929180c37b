//! Wire types, problem documents and the client.
//!
//! An operation is a route of the service that owns it, and everything else is a client of those routes.

mod auth;
pub mod briefs;
mod client;
pub mod costs;
pub mod knowledge;
pub mod memory;
mod payload;
mod problem;
pub mod search;
mod wire;

pub use auth::behind_key;
pub use client::Client;
pub use payload::Payload;
pub use problem::{Code, Problem};
pub use wire::*;

/// The tenant that a request acts for. Whoever admits the request sets it; the request itself cannot.
pub type Caller = axum::Extension<callmem_domain::Tenant>;
