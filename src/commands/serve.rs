//! `serve`: the workers, and the routes on a socket.

use std::{convert::Infallible, future::pending, net::SocketAddr, pin::pin};

use anyhow::Result;
use axum::{
    Router,
    body::Bytes,
    http::{StatusCode, header::CONTENT_TYPE},
    routing::get,
};
use callmem_access::{Gate, Invitations, Listener, session_operations};
use callmem_domain::{Scope, Tenant};
use callmem_http::{Operation, Problem, keys::NewKey, media};
use strum::VariantArray;
use tokio_util::sync::CancellationToken;

use super::{Outcome, working::interruption};
use crate::{
    app::{App, Role},
    config::Config,
    jobs,
    output::Output,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7470")]
    listen: SocketAddr,
    /// Run only these roles [default: all]
    #[arg(long = "role", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    #[arg(default_values_t = Role::ALL.to_vec(), hide_default_value = true)]
    roles: Vec<Role>,
}

pub struct Server<'a> {
    pub listen: SocketAddr,
    pub roles: &'a [Role],
    pub admin_key: Option<String>,
    pub invitations: Option<Invitations>,
}

impl Args {
    pub async fn run(self, app: &App, config: &Config, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let server =
            Server { listen: self.listen, roles: &self.roles, admin_key: Config::admin_key()?, invitations: None };
        server.run(app, config, tenant, output, async |_| pending().await).await
    }
}

impl Server<'_> {
    /// `meanwhile` is given the server's URL, and stops the server if it fails.
    pub async fn run(
        self,
        app: &App,
        config: &Config,
        tenant: &Tenant,
        output: &Output,
        meanwhile: impl AsyncFnOnce(String) -> Result<Infallible>,
    ) -> Result<Outcome> {
        let Self { listen, roles, admin_key, invitations } = self;
        let is_api = roles.contains(&Role::Api);
        let gate = || Gate::new(app.ports().clone(), &config.server, tenant, admin_key.as_deref());
        let routes = if is_api { api(app, config, gate()?.inviting(invitations), output) } else { Router::new() };
        let routes = callmem_telemetry::observed(routes).merge(app.probes(roles));
        let routes = routes.method_not_allowed_fallback(async || Problem::no_method());
        let listener = Listener::bind(listen, &config.server).await?;
        if is_api && admin_key.is_none() && !app.ports().store.has_api_keys().await? {
            first_key(app, output).await?;
        }

        let (mut workers, _presence) = app.start_workers(roles, None).await?;
        let (stop, url) = (CancellationToken::new(), listener.url());
        let mut serving = pin!(async {
            output.note(format_args!("listening on {}", listener.url()));
            listener.serve(routes, stop.cancelled()).await
        });
        let failure = tokio::select! {
            biased;
            () = interruption() => None,
            failure = workers.failure() => Some(failure.into()),
            ended = &mut serving => return Ok(ended.map(|()| Outcome::Done)?),
            Err(failure) = meanwhile(url) => Some(failure),
        };
        output.note("finishing the requests and the work in hand; interrupt again to stop at once");
        stop.cancel();
        // The workers go last, since a request may be waiting for them.
        let finish = async {
            serving.await.ok();
            workers.stop().await;
        };
        tokio::select! {
            () = finish => {}
            () = interruption() => {}
        }
        failure.map_or(Ok(Outcome::Done), Err)
    }
}

/// Every operation behind the gate, and their description and the console before it.
fn api(app: &App, config: &Config, gate: Gate, output: &Output) -> Router {
    let routes = app.routes.clone().merge(jobs::routes(app, config, output.progress()));
    let open = [
        Operation::get("/healthz", "Check liveness").public().gives(media::TEXT),
        Operation::get("/readyz", "Check readiness")
            .public()
            .answers(StatusCode::OK)
            .answers(StatusCode::SERVICE_UNAVAILABLE)
            .gives_as::<serde_json::Value>(media::JSON),
        Operation::get("/metrics", "Get Prometheus metrics").public().gives(media::TEXT),
        Operation::get("/openapi.json", "Get the OpenAPI document").public().gives_as::<serde_json::Value>(media::JSON),
    ];
    let document = Bytes::from(format!("{:#}\n", routes.openapi(&[&open[..], &session_operations()].concat())));
    let routes = routes.into_router(app.ports());
    let routes = gate.before(routes.clone().merge(callmem_mcp::routes(routes)));
    routes.route("/openapi.json", get(([(CONTENT_TYPE, media::JSON)], document))).merge(callmem_console::routes())
}

async fn first_key(app: &App, output: &Output) -> Result<()> {
    let wanted = NewKey { name: "first".into(), scopes: Scope::VARIANTS.iter().copied().collect(), customer: None };
    let made = app.client.create_key(&wanted).await?;
    let (tenant, key) = (made.tenant, made.key.unwrap_or_default());
    output.note(format_args!("this key has every scope for the tenant {tenant}, and is not shown again: {key}"));
    Ok(())
}
