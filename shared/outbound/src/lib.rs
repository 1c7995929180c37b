//! What every connection to another server has in common.

use std::{error::Error, iter::successors, time::Duration};

use reqwest::{ClientBuilder, Url, redirect};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Less than servers and proxies keep an idle connection for.
const IDLE: Duration = Duration::from_secs(20);

/// Comes before any use of TLS.
pub fn choose_cryptography() {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the program's one provider")]
    let _already_chosen = rustls::crypto::ring::default_provider().install_default();
}

/// The makings of a client for one server, which follows no redirect: that could lead to a server that nobody chose.
pub fn client_for(url: &Url) -> ClientBuilder {
    choose_cryptography();
    let http = reqwest::Client::builder()
        .user_agent(concat!("callmem/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE);
    match (is_loopback(url), url.scheme()) {
        // Loading the system's certificates fails on a machine that has none.
        (true, "http") => http.no_proxy().tls_certs_only([]),
        (true, _) => http.no_proxy(),
        (false, _) => http,
    }
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// What a failed request comes down to, without its address.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
