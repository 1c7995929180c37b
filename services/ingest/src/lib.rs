//! Recognises, validates, stages and announces calls. What it accepts is durable.

mod admit;
mod assign;
mod bars;
mod contact;
mod customer;
mod decision;
mod form;
mod idempotency;
mod import;
mod known;
mod live;
mod note;
mod quiet;
mod reprocess;
mod requested;
mod room;
mod send;
mod upload;

use axum::http::StatusCode;
use callmem_blobs::Sources;
use callmem_domain::Details;
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};
use callmem_http::{
    About, Action, Code, ImportOptions, Operation, Problem, Routes, Scope,
    calls::{ConversationForm, NewConversation, NewTurns},
    media,
};
use callmem_runtime::{Ports, Supervisor};
pub use live::LiveSettings;
pub use requested::IngestSettings;
use serde::Serialize;
pub use upload::read_past;

/// They mostly wait for the network.
const REQUESTS_AT_ONCE: usize = 4;
const MAX_LOOKUP_BYTES: u64 = 8 << 20;

/// What decides how a call comes out, besides the call. Under another recipe, the same call can replace itself.
#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    pub extraction: ExtractionSettings,
    /// Any text that changes when the models do.
    pub models: String,
    /// Whether a recording's sound is kept.
    pub keep_audio: bool,
}

#[derive(Clone)]
struct Ingest {
    ports: Ports,
    recipe: Recipe,
    /// For the rules alone: masking metadata, and normalising identifiers.
    rules: Extractor,
}

impl Ingest {
    fn new(ports: Ports, recipe: Recipe) -> Result<Self, SettingsError> {
        Ok(Self { ports, rules: Extractor::new(&recipe.extraction)?, recipe })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Extraction(#[from] SettingsError),
    #[error("ingest.sources.{0}")]
    Sources(String),
}

/// Starts the work that takes requests from the bus, moves live calls on, and forgets idempotency keys.
pub fn start(
    workers: &mut Supervisor,
    ports: Ports,
    recipe: Recipe,
    settings: &IngestSettings,
    live: LiveSettings,
) -> Result<(), StartError> {
    let ingest = Ingest::new(ports, recipe)?;
    // Or a command that shares the bus, and not this setting, would refuse every request that it took.
    if !settings.sources.is_empty() {
        let sources = Sources::new(&settings.sources).map_err(StartError::Sources)?;
        workers.take_requests(requested::Requested { ingest: ingest.clone(), sources }, REQUESTS_AT_ONCE);
    }
    live::start(workers, ingest, live);
    let forget = async |ports: Ports| Ok(ports.store.forget_expired_outcomes().await?);
    workers.every(idempotency::KEY_LIFETIME / 24, forget);
    Ok(())
}

pub fn routes(ports: Ports, recipe: Recipe) -> Result<Routes, SettingsError> {
    let routes = Routes::new()
        // These two have lower limits of their own, by kind of file.
        .add(
            Operation::post("/v1/conversations", "Send a conversation")
                .needs(Scope::Ingest)
                .about(About::Request)
                .unaudited()
                .described(
                    "One call: as JSON, as a form with a file, or as the file alone. Once accepted, it is durable.",
                )
                .takes_as::<NewConversation>(media::JSON)
                .takes_as::<ConversationForm>(media::FORM)
                .takes(media::BYTES)
                .takes_up_to(u64::MAX)
                .answers(StatusCode::ACCEPTED)
                .adds_work(),
            send::send,
        )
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
            Operation::post("/v1/imports/lookup", "Look up imported files")
                .needs(Scope::Ingest)
                .about(About::Tenant)
                .unaudited()
                .takes_up_to(MAX_LOOKUP_BYTES),
            known::look_up,
        )
        // Live calls have a lane of their own, so a backlog is no reason to put them off.
        .add(
            Operation::post("/v1/live", "Open a live call")
                .needs(Scope::Ingest)
                .about(About::Request)
                .unaudited()
                .takes_as::<Details>(media::JSON)
                .answers(StatusCode::ACCEPTED),
            live::open,
        )
        .add(
            Operation::post("/v1/conversations/{id}/turns", "Append turns")
                .needs(Scope::Ingest)
                .about(About::Conversation)
                .unaudited()
                .takes_as::<NewTurns>(media::JSON)
                .answers(StatusCode::ACCEPTED),
            live::append,
        )
        .add(
            Operation::post("/v1/conversations/{id}/close", "Close a live call")
                .needs(Scope::Ingest)
                .about(About::Conversation)
                .unaudited()
                .answers(StatusCode::ACCEPTED),
            live::close,
        )
        .add(
            Operation::post("/v1/conversations/{id}/assign", "Assign a conversation")
                .needs(Scope::Write)
                .about(About::Conversation)
                .audited(Action::Correction),
            assign::assign,
        )
        .add(
            Operation::post("/v1/conversations/{id}/reprocess", "Read a conversation again")
                .needs(Scope::Write)
                .about(About::Conversation)
                .audited(Action::Correction)
                .described("Its masked turns go through the models that serve now. People's decisions stand.")
                .answers(StatusCode::ACCEPTED)
                .adds_work(),
            reprocess::reprocess,
        )
        .add(
            Operation::post("/v1/customers/{id}/notes", "Add a note")
                .needs(Scope::Write)
                .about(About::Customer)
                .audited(Action::Correction)
                .answers(StatusCode::ACCEPTED),
            note::note,
        );
    Ok(routes.with_state(Ingest::new(ports, recipe)?))
}

fn invalid(cause: impl std::fmt::Display) -> Problem {
    Code::InvalidInput.because(cause)
}
