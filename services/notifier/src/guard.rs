//! Keeps webhooks to the public internet, so that whoever adds one cannot reach what only this machine can.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, LazyLock},
};

use ipnet::IpNet;
use reqwest::{
    Url,
    dns::{Addrs, Name, Resolve, Resolving},
};
use serde::Deserialize;

const LONGEST_URL: usize = 2048;

/// IANA's special-purpose ranges, all of IPv6 that is not global unicast, and the address of Azure's host agent.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
     192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
     ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1"
        .split_whitespace()
        .map(|network| network.parse().expect("these are networks"))
        .collect()
});

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(IpNet);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the url must be http:// or https:// and a host, in at most {LONGEST_URL} characters")]
    Malformed,
    #[error("the url cannot hold a user or a password; the signature shows who is sending")]
    Credentials,
    #[error("the address is not public; to allow it, add it to webhooks.allow")]
    NotPublic,
}

#[derive(Clone)]
pub struct Guard {
    allowed: Arc<[Network]>,
}

impl Guard {
    pub fn new(allowed: &[Network]) -> Self {
        Self { allowed: allowed.into() }
    }

    /// Judges what can be judged without a look-up. A name is judged whenever it is resolved.
    pub fn url(&self, url: &str) -> Result<Url, Refusal> {
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= LONGEST_URL;
        // Parsing puts every spelling of an address, such as 0x7f.1, in its usual form.
        let url = Url::parse(url).ok().filter(is_web).ok_or(Refusal::Malformed)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Refusal::Credentials);
        }
        let host = url.host_str().ok_or(Refusal::Malformed)?.trim_end_matches('.');
        let localhost = (host.rsplit('.').next() == Some("localhost")).then_some(Ipv4Addr::LOCALHOST.into());
        self.addresses(host.trim_matches(['[', ']']).parse().ok().or(localhost))?;
        Ok(url)
    }

    fn addresses(&self, addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), Refusal> {
        let is_admitted = |address: IpAddr| {
            self.allowed.iter().any(|network| network.0.contains(&address))
                || !NOT_PUBLIC.iter().any(|network| network.contains(&address))
        };
        addresses.into_iter().map(destination).all(is_admitted).then_some(()).ok_or(Refusal::NotPublic)
    }
}

/// The addresses that are judged are the ones that are connected to, so a name cannot change in between.
impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            guard.addresses(found.iter().map(SocketAddr::ip))?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

/// The IPv4 address that a mapped or a NAT64 address stands for.
fn destination(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(six) if matches!(six.segments(), [0x64, 0xff9b, 0, 0, 0, 0, _, _]) => {
            Ipv4Addr::from_bits(six.to_bits() as u32).into()
        }
        other => other.to_canonical(),
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| "expected an address or a network, such as 10.1.0.0/16")
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn allowing(networks: &[&str]) -> Guard {
        Guard::new(&Vec::from_iter(networks.iter().map(|it| it.to_string().try_into().unwrap())))
    }

    fn verdict(guard: &Guard, host: &str) -> Result<(), Refusal> {
        guard.url(&format!("https://{host}:8443/hook")).map(drop)
    }

    #[test]
    fn refuses_what_is_not_public_however_it_is_spelled() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. %31%32%37.0.0.1 ①②⑦.0.0.1 127。0。0。1 0
            localhost LOCALHOST. a.localhost 10.0.0.1 172.31.255.255 192.168.1.1 169.254.169.254 0xa9fea9fe 100.100.100.200
            168.63.129.16 224.0.0.1 255.255.255.255 [::] [::1] [::127.0.0.1] [::ffff:10.0.0.1] [0:0:0:0:0:ffff:a9fe:a9fe]
            [::ffff:0:10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::808:808] [2002:7f00:1::] [2001::1] [fe80::1] [fd00:ec2::254]
            [fec0::1] [ff02::1]";
        for host in hosts.split_whitespace() {
            assert_eq!(verdict(&allowing(&[]), host), Err(Refusal::NotPublic), "{host}");
        }
        let hosts = "example.com localhost.example.com 172.15.255.255 172.32.0.0 100.128.0.0 223.255.255.255
            [2600::1] [::ffff:11.0.0.1] [64:ff9b::b00:1]";
        for host in hosts.split_whitespace() {
            assert_eq!(verdict(&allowing(&[]), host), Ok(()), "{host}");
        }
    }

    #[test]
    fn takes_only_web_addresses_without_credentials() {
        let long = format!("https://example.com/{}", "a".repeat(LONGEST_URL));
        for url in
            ["", "example.com", "ftp://example.com", "file:///etc/hosts", "https://", "http://[fe80::1%25a]", &long]
        {
            assert_eq!(allowing(&[]).url(url), Err(Refusal::Malformed), "{url}");
        }
        assert_eq!(allowing(&[]).url("https://example.com@10.0.0.1/"), Err(Refusal::Credentials));
    }

    #[test]
    fn the_setting_opens_only_what_it_names() {
        let guard = allowing(&["10.1.0.0/16", "::1"]);
        let verdicts =
            ["10.1.2.3", "[::ffff:10.1.2.3]", "[::1]", "10.2.0.1", "127.0.0.1"].map(|it| verdict(&guard, it));
        assert_eq!(verdicts.map(|verdict| verdict.is_ok()), [true, true, true, false, false]);
    }

    #[tokio::test]
    async fn a_name_is_refused_if_any_of_its_addresses_is() {
        let addresses = ["11.0.0.1", "10.0.0.1"].map(|address| address.parse().unwrap());
        assert_eq!(allowing(&[]).addresses(addresses), Err(Refusal::NotPublic));
        let resolved = async |guard: Guard| guard.resolve("localhost".parse().unwrap()).await.map(Iterator::count);
        assert!(resolved(allowing(&[])).await.unwrap_err().is::<Refusal>());
        assert!(resolved(allowing(&["127.0.0.0/8", "::1"])).await.unwrap() > 0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_spelling_of_an_address_gets_one_verdict(
            first in prop_oneof![Just(10u8), Just(127), Just(169), Just(172), Just(192), any::<u8>()],
            [b, c, d]: [u8; 3],
        ) {
            let (guard, address) = (allowing(&[]), Ipv4Addr::new(first, b, c, d));
            let (expected, bits) = (verdict(&guard, &address.to_string()), address.to_bits());
            prop_assert!(expected.is_err() || !(address.is_private() || address.is_loopback() || address.is_link_local()));
            let octal = format!("0{first:o}.0{b:o}.0{c:o}.0{d:o}");
            for host in [format!("{bits}"), format!("{bits:#x}"), octal, format!("[::ffff:{address}]"), format!("[64:ff9b::{address}]")] {
                prop_assert_eq!(verdict(&guard, &host), expected);
            }
        }
    }
}
