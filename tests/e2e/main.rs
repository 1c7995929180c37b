//! The built binary, with the real models, as its users run it.

mod audio;
mod bad_input;
mod briefs;
mod conversations;
mod costs;
mod crashes;
mod eval;
mod harness;
mod knowledge;
mod ladder;
mod live;
mod llama;
mod llms;
mod main_job;
mod manifests;
mod memory;
mod operations;
mod privacy;
mod receiver;
mod search;
mod sending;
mod server;
mod serving;
mod setup;
mod stores;
mod webhooks;
