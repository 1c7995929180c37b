//! The table of operations, from which the router, its guards and the OpenAPI document are all drawn.

mod backlog;
mod guard;
mod intake;
mod openapi;
mod operation;
mod signature;

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    handler::Handler,
    middleware::from_fn_with_state,
    routing::{MethodFilter, MethodRouter, on},
};
use backlog::Backlog;
use callmem_runtime::Ports;
use guard::Guard;
pub use operation::{About, Named, Operation};
use signature::Signature;
pub use signature::{Input, Output};

use crate::{Code, Problem};

/// The media types that operations take and give.
pub mod media {
    pub const BYTES: &str = "application/octet-stream";
    pub const CSV: &str = "text/csv";
    pub const EVENTS: &str = "text/event-stream";
    pub const FORM: &str = "multipart/form-data";
    pub const HTML: &str = "text/html";
    pub const JSON: &str = "application/json";
    pub const LINES: &str = "application/x-ndjson";
    pub const PROBLEM: &str = "application/problem+json";
    pub const TEXT: &str = "text/plain";
}

/// A service's operations, whose handlers share the state `S`.
///
/// ```text
/// Routes::new().add(
///     Operation::get("/v1/customers/{id}/facts", "List a customer's facts")
///         .needs(Scope::Read)
///         .about(About::Customer)
///         .audited(Action::Read), // or .unaudited()
///     facts,
/// )
/// ```
///
/// - The scope, and what the operation is [`About`], are checked before the handler runs.
/// - A handler takes this crate's [`Path`](crate::Path), [`Query`](crate::Query) and [`Payload`](crate::Payload),
///   and gives `Result<T, Problem>`, where `T` is `Json<_>` or [`Lines`](crate::Lines), perhaps behind a status or
///   headers. Its schemas are drawn from those types.
/// - What types cannot tell is declared on the [`Operation`]: `.answers(StatusCode::ACCEPTED)`,
///   `.takes(media::BYTES)`, `.takes_form::<Options>()`, `.gives(media::HTML)`, `.header(…)`, `.takes_up_to(bytes)`.
/// - An operation that a command or a tool calls has a method on [`Client`](crate::Client).
pub struct Routes<S = ()> {
    entries: Vec<(Operation, MethodRouter<S>)>,
}

impl<S> Default for Routes<S> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<S: Clone + Send + Sync + 'static> Routes<S> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add<H, T: 'static, A>(mut self, mut operation: Operation, handler: H) -> Self
    where
        H: Handler<T, S> + Signature<A>,
    {
        H::describe(&mut operation);
        let method = MethodFilter::try_from(operation.method.clone()).expect("operations use the standard methods");
        self.entries.push((operation, on(method, handler)));
        self
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self
    }

    pub fn with_state<Next>(self, state: S) -> Routes<Next> {
        let entries = self.entries.into_iter().map(|(operation, route)| (operation, route.with_state(state.clone())));
        Routes { entries: entries.collect() }
    }

    /// The OpenAPI 3.1 document, of these operations and of `others` that are served beside them.
    pub fn openapi(&self, others: &[Operation]) -> serde_json::Value {
        openapi::document(self.entries.iter().map(|(operation, _)| operation).chain(others))
    }
}

impl<S> Clone for Routes<S> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone() }
    }
}

impl Routes {
    /// Every operation behind its guard, which takes the caller's [`Grant`](crate::Grant) from the request.
    pub fn into_router(self, ports: &Ports) -> Router {
        let backlog = Backlog::default();
        let add = |router: Router, (operation, route): (Operation, MethodRouter)| {
            let (path, guard) =
                (operation.path, Arc::new(Guard { operation, ports: ports.clone(), backlog: backlog.clone() }));
            router.route(path, route.route_layer(from_fn_with_state(guard, guard::admit)))
        };
        self.entries
            .into_iter()
            .fold(Router::new(), add)
            .method_not_allowed_fallback(async || Problem::no_method())
            .fallback(async || Code::NotFound.because("there is no such route; /openapi.json lists them"))
            // Each guard has a limit of its own.
            .layer(DefaultBodyLimit::disable())
    }
}
