//! The table of operations, wire types, problem documents and the client.
//!
//! An operation is a route of the service that owns it, and everything else is a client of those routes.
//! [`Routes`] says how to add one.

mod access;
mod audio;
pub mod audit;
pub mod briefs;
pub mod calls;
pub mod client;
pub mod costs;
pub mod datasets;
pub mod erasure;
pub mod exports;
mod extract;
pub mod imports;
pub mod keys;
pub mod knowledge;
mod limits;
mod lines;
pub mod memory;
pub mod models;
pub mod overview;
mod payload;
mod problem;
pub mod reindex;
pub mod reviews;
mod routes;
pub mod search;
pub mod session;
pub mod subjects;
pub mod tasks;
pub mod webhooks;
mod wire;

pub use access::{Access, Grant};
pub use audio::KeptAudio;
pub use callmem_domain::{Action, Scope};
pub use client::Client;
pub use extract::{Path, Query};
pub use limits::Limits;
pub use lines::Lines;
pub use payload::Payload;
pub use problem::{Code, Problem};
pub use reqwest::Url;
pub use routes::{About, Input, Named, Operation, Output, Routes, media};
pub use wire::*;

/// Where the web console is served.
pub const CONSOLE: &str = "/console/";

/// Names the tenant that a caller means, so that a key which is another's is refused.
pub const TENANT_HEADER: &str = "callmem-tenant";

/// The tenant that a request acts for. Whoever admits the request sets it; the request itself cannot.
pub type Caller = axum::Extension<callmem_domain::Tenant>;
