//! What a process must have in order to be ready, and what it measures.

use axum::Router;
use callmem_runtime::Model;
use callmem_store::registry::Place;
use callmem_telemetry::Probes;

use super::{App, Role};
use crate::models::Models;

const PLACES: [(&str, Place); 6] = [
    ("store", Place::Store),
    ("keys", Place::Keys),
    ("index", Place::Index),
    ("bus", Place::Bus),
    ("blobs", Place::Blobs),
    ("audit", Place::Audit),
];

impl App {
    /// `/healthz`, `/readyz` and `/metrics`. It sets about loading the models without which these roles can do nothing;
    /// any other is loaded when it is first used.
    pub fn probes(&self, roles: &[Role]) -> Router {
        let (mut probes, ports) = (Probes::default(), self.stores.ports.clone());
        let Models { pack, embedder, query_embedder, whisper, .. } = &self.models;
        let has = |wanted: &[Role]| wanted.iter().any(|role| roles.contains(role));
        if has(&[Role::Api, Role::ExtractorCpu]) {
            load(&mut probes, "pack", pack);
        }
        if has(&[Role::Api, Role::Indexer]) {
            load(&mut probes, "embedder", if has(&[Role::Api]) { query_embedder } else { embedder });
        }
        // A process that does everything may never be sent a recording.
        if has(&[Role::Transcriber]) && !Role::are_all(roles) {
            load(&mut probes, "speech", whisper);
        }
        for (name, place) in PLACES {
            let ports = ports.clone();
            probes.needs(name, move || {
                let ports = ports.clone();
                async move { ports.reach(place).await }
            });
        }
        // These cover the whole installation, so one role's word is enough.
        if has(&[Role::Api]) {
            probes.measures(move || {
                let (work, deliveries) = (ports.clone().measure_work(), callmem_notifier::measure(ports.clone()));
                let drift = callmem_learner::Drift::measure(ports.clone());
                async { tokio::try_join!(work, deliveries, drift).map(drop) }
            });
        }
        probes.routes()
    }
}

fn load<T: Send + Sync + 'static>(probes: &mut Probes, name: &str, model: &Model<T>) {
    let model = model.clone();
    probes.loads(name, move || {
        let model = model.clone();
        async move { model.get().await }
    });
}
