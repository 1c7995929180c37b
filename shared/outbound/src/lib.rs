//! What every connection to another server has in common.

use std::{error::Error, iter::successors, net::IpAddr, time::Duration};

use reqwest::{ClientBuilder, Url, redirect};

pub const USER_AGENT: &str = concat!("callmem/", env!("CARGO_PKG_VERSION"));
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
        .user_agent(USER_AGENT)
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE);
    match (is_this_machine(url), url.scheme()) {
        // Loading the system's certificates fails on a machine that has none.
        (true, "http") => http.no_proxy().tls_certs_only([]),
        (true, _) => http.no_proxy(),
        (false, _) => http,
    }
}

/// Servers print `0.0.0.0` as their address, and a connection to it stays on this machine too.
fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.rsplit('.').next() == Some("localhost"),
    }
}

/// Stricter, for deciding to do without TLS: a resolver may send `name.localhost` elsewhere.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost error, which is the one that says "connection refused".
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_this_machine_by_any_name_and_trusts_only_the_plain_ones() {
        let kind = |host| {
            let url = format!("http://{host}:8080").parse().unwrap();
            (is_this_machine(&url), is_loopback(&url))
        };
        for host in ["localhost", "127.0.0.1", "127.1", "[::1]"] {
            assert_eq!(kind(host), (true, true), "{host}");
        }
        for host in ["LocalHost.", "llm.localhost", "0.0.0.0", "[::ffff:7f00:1]"] {
            assert_eq!(kind(host), (true, false), "{host}");
        }
        for host in ["localhost.example", "notlocalhost", "192.0.2.1", "[2001:db8::1]"] {
            assert_eq!(kind(host), (false, false), "{host}");
        }
    }
}
