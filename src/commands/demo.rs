//! `demo`: a server on scratch stores, with fictional calls in it.

mod examples;

use std::{convert::Infallible, future::pending, net::SocketAddr};

use anyhow::Result;
use callmem_access::Invitations;
use callmem_domain::{Goal, Tenant};
use callmem_gateway::Source;
use futures::StreamExt;
use serde::Serialize;

use super::{Outcome, serve::Server};
use crate::{
    app::{App, Principal, Role},
    args::not_remote,
    config::Config,
    models::Models,
    output::Output,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to listen [default: a free port on this machine]
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", hide_default_value = true)]
    listen: SocketAddr,
}

/// Signs one browser in.
#[derive(Serialize)]
pub struct Link {
    pub url: String,
    /// The one before it has been used.
    #[serde(skip)]
    pub is_another: bool,
}

impl Args {
    pub async fn run(&self, config: &Config, models: &Models, output: &Output) -> Result<Outcome> {
        if config.remote.is_some() {
            return Err(not_remote("the demo is a server of its own"));
        }
        let (mut config, tenant): (_, Tenant) = (config.clone(), "demo".parse()?);
        (config.audio.keep, config.server, config.ingest) = (true, Default::default(), Default::default());
        // A server would wait for a missing model for ever.
        tokio::try_join!(models.pack.get(), models.embedder.get())?;
        let principal = Principal { tenant: &tenant, books: None, answers: Source::Models };
        let app = App::scratch(&config, models, Goal::Memory, principal).await?;

        let invitations = Invitations::new("Demo");
        let server = Server {
            listen: self.listen,
            roles: Role::ALL,
            // Nobody is told it: the links stand for it.
            admin_key: Some(blake3::Hash::from(callmem_seal::random::<32>()).to_string()),
            invitations: Some(invitations.clone()),
        };
        let show = async |url: String| -> Result<Infallible> {
            // A browser will not open the address that means every address.
            let url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
            output.note("reading the examples");
            examples::load(&app.client).await?;
            let (mut paths, mut is_another) = (invitations.paths(), false);
            while let Some(path) = paths.next().await {
                output.print(&Link { url: format!("{url}{path}"), is_another })?;
                is_another = true;
            }
            pending().await
        };
        let outcome = server.run(&app, &config, &tenant, output, show).await;
        app.close().await;
        outcome
    }
}
