//! `serve`: the workers, and the routes on a socket.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use axum::routing::get;
use callmem_domain::Tenant;
use callmem_http::behind_key;
use tokio::net::TcpListener;

use super::{
    Outcome,
    working::{Interrupted, beside},
};
use crate::{app::App, config::Config, output::Output};

pub async fn run(app: &App, address: SocketAddr, tenant: Tenant, output: &Output) -> Result<Outcome> {
    let key = Config::admin_key()?;
    // It listens only once its models are loaded, so whenever it answers it is ready.
    tokio::try_join!(app.models.pack.get(), app.models.embedder.get())?;
    let listener = TcpListener::bind(address).await.map_err(|error| anyhow!("cannot listen on {address}: {error}"))?;
    output.note(format_args!("listening on http://{}", listener.local_addr()?));
    let ok = get(async || "ok\n");
    let routes = behind_key(app.router.clone(), &key, tenant).route("/healthz", ok.clone()).route("/readyz", ok);
    match beside(app.start_workers(None).await?, output, async { Ok(axum::serve(listener, routes).await?) }).await {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        _ => Ok(Outcome::Done),
    }
}
