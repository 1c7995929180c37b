//! The socket, with or without TLS.

use std::{
    io,
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use axum::Router;
use axum_server::{
    Handle,
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use hyper_util::rt::TokioTimer;

use crate::{ServerSettings, SettingsError};

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Option<RustlsConfig>,
    client_timeout: Duration,
    grace: Duration,
}

impl Listener {
    pub async fn bind(address: SocketAddr, settings: &ServerSettings) -> Result<Self, SettingsError> {
        let tls = tls(settings).await?;
        let bound = async {
            let socket = tokio::net::TcpListener::bind(address).await?.into_std()?;
            socket.local_addr().map(|address| (socket, address))
        };
        let (socket, address) =
            bound.await.map_err(|error| SettingsError(format!("cannot listen on {address}: {error}")))?;
        let grace = Duration::from_secs(settings.shutdown_s.into());
        Ok(Self { socket, address, tls, client_timeout: settings.client_timeout(), grace })
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Serves until `stop`, and then until the requests in hand have finished or had their time.
    pub async fn serve(self, routes: Router, stop: impl Future<Output = ()>) -> io::Result<()> {
        let (handle, timeout) = (Handle::new(), self.client_timeout);
        let mut server = axum_server::from_tcp(self.socket)?.handle(handle.clone()).first_request_timeout(timeout);
        server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(timeout);
        server.http_builder().http2().timer(TokioTimer::new()).keep_alive_interval(timeout);
        let (service, plain) = (routes.into_make_service(), NoDelayAcceptor::new());
        let mut serving = std::pin::pin!(async {
            match self.tls {
                Some(tls) => server.acceptor(RustlsAcceptor::new(tls).acceptor(plain)).serve(service).await,
                None => server.acceptor(plain).serve(service).await,
            }
        });
        tokio::select! {
            biased;
            () = stop => handle.graceful_shutdown(Some(self.grace)),
            ended = &mut serving => return ended,
        }
        serving.await
    }
}

async fn tls(settings: &ServerSettings) -> Result<Option<RustlsConfig>, SettingsError> {
    match (&settings.tls_certificate, &settings.tls_key) {
        (None, None) => Ok(None),
        (Some(certificate), Some(key)) => {
            callmem_outbound::choose_cryptography();
            let unusable = |error| SettingsError(format!("server.tls_certificate and server.tls_key: {error}"));
            RustlsConfig::from_pem_file(certificate, key).await.map(Some).map_err(unusable)
        }
        _ => Err(SettingsError("server.tls_certificate and server.tls_key must be set together".into())),
    }
}
