use std::fs;

use callmem_bus::{Bus, BusSettings, NatsBus};
use callmem_cluster::{Kind, Server};
use callmem_testkit::{bus::SUBJECT, conform, servers::url};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use super::{outlasts, send, settings, take};

conform!(bus, nats_bus, #[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]);
conform!(broker, nats_broker, #[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]);

async fn nats_bus() -> (NatsBus, ()) {
    (NatsBus::connect(&settings(&url("CALLMEM_TEST_NATS_URL"))).await.unwrap(), ())
}

async fn nats_broker() -> (NatsBus, ()) {
    nats_bus().await
}

async fn own_server() -> (Server, NatsBus) {
    let server = Server::start(Kind::Nats, &[]).unwrap();
    let bus = NatsBus::connect(&settings(&server.url)).await.unwrap();
    (server, bus)
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]
async fn outlasts_a_killed_server() {
    let (mut server, bus) = own_server().await;
    outlasts(&bus, async || server.restart().unwrap()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]
async fn goes_on_when_the_server_has_lost_its_files() {
    let (mut server, bus) = own_server().await;
    let subscription = bus.subscribe(SUBJECT).await.unwrap();
    server.wipe().and_then(|()| server.restart()).unwrap();
    send(&bus, 5..6).await;
    assert_eq!(take(&*subscription).await.0, 5);
}

#[tokio::test]
#[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]
async fn a_thousand_delayed_messages_hold_up_no_other() {
    let (bus, ()) = nats_bus().await;
    let subscription = bus.subscribe(SUBJECT).await.unwrap();
    send(&bus, 0..1010).await;
    for _ in 0..1010 {
        take(&*subscription).await.1.retry(std::time::Duration::from_secs(600)).await.unwrap();
    }
    assert_eq!(bus.backlog(SUBJECT).await.unwrap(), 1010);
}

/// An authority, and a certificate that it signed for 127.0.0.1.
fn certificates() -> TempDir {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let signed = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let folder = TempDir::new().unwrap();
    for (name, pem) in [("ca", authority.pem()), ("cert", signed.pem()), ("key", key.serialize_pem())] {
        fs::write(folder.path().join(name), pem).unwrap();
    }
    folder
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]
async fn signs_in_over_mutual_tls() {
    let (folder, strangers) = (certificates(), certificates());
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| folder.path().join(name));
    let files = [("tlscacert", &ca), ("tlscert", &cert), ("tlskey", &key)];
    let files = files.map(|(flag, file)| format!("--{flag}={}", file.display()));
    let flags = ["--tlsverify", "--user=ann", "--pass=hunter2"].map(String::from);
    let server = Server::start(Kind::Nats, &[flags, files].concat()).unwrap();
    let right = BusSettings {
        ca_file: Some(ca),
        cert_file: Some(cert),
        key_file: Some(key),
        username: Some("ann".into()),
        password: Some("hunter2".into()),
        ..settings(&server.url.replace("nats://", "tls://"))
    };
    let bus = right.connect().await.unwrap().unwrap();
    send(&*bus, 5..6).await;
    assert_eq!(take(&*bus.subscribe(SUBJECT).await.unwrap()).await.0, 5);

    for (wrong, cause) in [
        (BusSettings { password: Some("hunter3".into()), ..right.clone() }, "authorization"),
        (BusSettings { ca_file: Some(strangers.path().join("ca")), ..right.clone() }, "certificate"),
        (BusSettings { cert_file: None, key_file: None, ..right.clone() }, "cannot connect"),
    ] {
        let error = wrong.connect().await.err().expect(cause).to_string();
        assert!(error.to_lowercase().contains(cause) && !error.contains("hunter"), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(not(nats), ignore = "needs CALLMEM_TEST_NATS_URL")]
async fn signs_in_with_a_token_and_never_falls_back_from_tls() {
    let server = Server::start(Kind::Nats, &["--auth=hunter2".into()]).unwrap();
    let right = BusSettings { password: Some("hunter2".into()), ..settings(&server.url) };
    right.connect().await.unwrap();
    assert!(settings(&server.url).connect().await.is_err());
    assert!(BusSettings { tls: true, ..right }.connect().await.is_err());
}
