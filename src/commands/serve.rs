//! `serve`: the workers, and the routes on a socket.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use callmem_domain::Tenant;
use callmem_http::behind_key;
use tokio::net::TcpListener;

use super::{
    Outcome,
    working::{Interrupted, beside},
};
use crate::{
    app::{App, Role},
    config::Config,
    output::Output,
};

pub async fn run(app: &App, address: SocketAddr, roles: &[Role], tenant: Tenant, output: &Output) -> Result<Outcome> {
    let routes = match roles.contains(&Role::Api) {
        true => behind_key(app.router.clone(), &Config::admin_key()?, tenant),
        false => axum::Router::new(),
    };
    let listener = TcpListener::bind(address).await.map_err(|error| anyhow!("cannot listen on {address}: {error}"))?;
    output.note(format_args!("listening on http://{}", listener.local_addr()?));
    let routes = callmem_telemetry::observed(routes).merge(app.probes(roles));
    match beside(app.start_workers(roles, None).await?, output, async { Ok(axum::serve(listener, routes).await?) })
        .await
    {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        _ => Ok(Outcome::Done),
    }
}
