//! A cluster on loopback, for tests and load tests. It starts its own servers, so that it can kill them.

mod server;

pub use server::{Kind, Server};
