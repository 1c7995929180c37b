//! Recognises, validates, stages and announces calls. What it accepts is durable.

mod admit;
mod assign;
mod customer;
mod decision;
mod import;
mod note;

use axum::{Router, extract::DefaultBodyLimit, routing::post};
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};
use callmem_runtime::Ports;
use serde::Serialize;

/// What decides how a call comes out, besides the call. Under another recipe, the same call can replace itself.
#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    pub extraction: ExtractionSettings,
    /// Any text that changes when the models do.
    pub models: String,
}

#[derive(Clone)]
struct Ingest {
    ports: Ports,
    recipe: Recipe,
    /// For the rules alone: masking metadata, and normalising identifiers.
    rules: Extractor,
}

pub fn routes(ports: Ports, recipe: Recipe) -> Result<Router, SettingsError> {
    let ingest = Ingest { ports, rules: Extractor::new(&recipe.extraction)?, recipe };
    let routes = Router::new()
        // The route has limits of its own, by kind of file.
        .route("/v1/imports", post(import::import).layer(DefaultBodyLimit::disable()))
        .route("/v1/conversations/{id}/assign", post(assign::assign))
        .route("/v1/customers/{id}/notes", post(note::note));
    Ok(routes.with_state(ingest))
}
