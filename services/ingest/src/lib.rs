//! Recognises, validates, stages and announces calls. What it accepts is durable.

mod admit;
mod assign;
mod bars;
mod customer;
mod decision;
mod import;
mod note;

use axum::http::StatusCode;
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};
use callmem_http::{About, Action, ImportOptions, Operation, Routes, Scope};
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

pub fn routes(ports: Ports, recipe: Recipe) -> Result<Routes, SettingsError> {
    let ingest = Ingest { ports, rules: Extractor::new(&recipe.extraction)?, recipe };
    let routes = Routes::new()
        // The route has lower limits of its own, by kind of file.
        .add(
            Operation::post("/v1/imports", "Import a file")
                .needs(Scope::Ingest)
                .about(About::Tenant)
                .unaudited()
                .takes_form::<ImportOptions>()
                .takes_up_to(u64::MAX)
                .adds_work(),
            import::import,
        )
        .add(
            Operation::post("/v1/conversations/{id}/assign", "Assign a conversation")
                .needs(Scope::Write)
                .about(About::Conversation)
                .audited(Action::Correction),
            assign::assign,
        )
        .add(
            Operation::post("/v1/customers/{id}/notes", "Add a note")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction)
                .answers(StatusCode::ACCEPTED),
            note::note,
        );
    Ok(routes.with_state(ingest))
}
