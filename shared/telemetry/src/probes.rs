//! `/healthz`, `/readyz` and `/metrics`. They need no key, so they name what is wrong and leave the cause to the log.

use std::{
    collections::BTreeMap,
    fmt::Display,
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use futures::{
    FutureExt, TryFutureExt,
    future::{BoxFuture, join_all, ready},
};
use serde::Serialize;
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::catalogue::RECORDER;

/// How long an answer is given again, so that asking often costs the stores nothing.
const FRESH_FOR: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(2);
const RELOAD_AFTER: Duration = Duration::from_secs(5);

type Probe<T> = Box<dyn Fn() -> BoxFuture<'static, Result<T, String>> + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    Loading,
    Failing,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Readiness {
    ready: bool,
    checks: BTreeMap<String, Health>,
}

/// What a process needs in order to work, and what it measures when it is scraped.
#[derive(Default)]
pub struct Probes {
    checks: Vec<(String, Probe<Health>)>,
    gauges: Vec<Probe<()>>,
    loaders: Vec<AbortOnDropHandle<()>>,
    checked: Recent<Readiness>,
    measured: Recent<()>,
}

impl Probes {
    /// The process is ready only while `check` passes, and promptly.
    pub fn needs<T, E: Display, F>(&mut self, name: &str, check: impl Fn() -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let check = move || check().map_ok(|_| Health::Ok).map_err(|cause| cause.to_string()).boxed();
        self.checks.push((name.into(), Box::new(check)));
    }

    /// The process is ready only once `load` has passed. That begins now, and is repeated until it does.
    pub fn loads<T, E: Display, F>(&mut self, name: &str, load: impl Fn() -> F + Send + 'static)
    where
        F: Future<Output = Result<T, E>> + Send,
    {
        let (report, reported) = watch::channel(Ok(Health::Loading));
        self.checks.push((name.into(), Box::new(move || ready(reported.borrow().clone()).boxed())));
        self.loaders.push(AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                let health = load().await.map(|_| Health::Ok).map_err(|cause| cause.to_string());
                if report.send(health).is_err() || report.borrow().is_ok() {
                    return;
                }
                sleep(RELOAD_AFTER).await;
            }
        })));
    }

    /// `measure` sets gauges before a scrape.
    pub fn measures<E: Display, F>(&mut self, measure: impl Fn() -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<(), E>> + Send + 'static,
    {
        self.gauges.push(Box::new(move || measure().map_err(|cause| cause.to_string()).boxed()));
    }

    /// From here on the process keeps metrics.
    pub fn routes(self) -> Router {
        LazyLock::force(&RECORDER);
        let routes = Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readyz));
        routes.route("/metrics", get(scrape)).with_state(Arc::new(self))
    }

    async fn readiness(&self) -> Readiness {
        let check = async |before: Option<Readiness>| {
            let (before, mut checks) = (before.unwrap_or_default().checks, BTreeMap::new());
            let outcomes = join_all(self.checks.iter().map(|(_, check)| promptly(check()))).await;
            for ((name, _), outcome) in self.checks.iter().zip(outcomes) {
                let health = outcome.unwrap_or_else(|cause| {
                    if before.get(name) != Some(&Health::Failing) {
                        tracing::warn!(check = name, "not ready: {cause}");
                    }
                    Health::Failing
                });
                metrics::gauge!("callmem_ready", "check" => name.clone()).set(u8::from(health == Health::Ok));
                checks.insert(name.clone(), health);
            }
            Readiness { ready: checks.values().all(|&health| health == Health::Ok), checks }
        };
        self.checked.or(check).await
    }

    async fn measure(&self) {
        for cause in join_all(self.gauges.iter().map(|it| promptly(it()))).await.into_iter().filter_map(Result::err) {
            tracing::warn!("some gauges are out of date: {cause}");
        }
    }
}

async fn readyz(State(probes): State<Arc<Probes>>) -> impl IntoResponse {
    let readiness = probes.readiness().await;
    (if readiness.ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(readiness))
}

async fn scrape(State(probes): State<Arc<Probes>>) -> impl IntoResponse {
    tokio::join!(probes.readiness(), probes.measured.or(|_| probes.measure()));
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], RECORDER.render())
}

async fn promptly<T>(probe: BoxFuture<'static, Result<T, String>>) -> Result<T, String> {
    timeout(PATIENCE, probe).await.unwrap_or_else(|_| Err(format!("no answer in {PATIENCE:?}")))
}

#[derive(Default)]
struct Recent<T>(Mutex<Option<(Instant, T)>>);

impl<T: Clone> Recent<T> {
    /// The last answer if it is fresh, and else one made from it. Those who ask meanwhile share that.
    async fn or<F: Future<Output = T>>(&self, renew: impl FnOnce(Option<T>) -> F) -> T {
        let mut last = self.0.lock().await;
        let answer = match last.clone() {
            Some((at, answer)) if at.elapsed() < FRESH_FOR => return answer,
            stale => renew(stale.map(|(_, answer)| answer)).await,
        };
        last.insert((Instant::now(), answer)).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

    use serde_json::{Value, json};

    use super::*;

    async fn after_a_while(probes: &Probes) -> Value {
        sleep(FRESH_FOR).await;
        json!(probes.readiness().await)
    }

    #[tokio::test]
    async fn readiness_follows_loading_and_outages_and_is_kept_a_while() {
        static IS_UP: AtomicBool = AtomicBool::new(false);
        static ASKED: AtomicUsize = AtomicUsize::new(0);
        let (mut probes, (finish, finished)) = (Probes::default(), watch::channel(false));
        probes.loads("pack", move || {
            let mut finished = finished.clone();
            async move { finished.wait_for(|&is_done| is_done).await.map(drop) }
        });
        probes.needs("store", || {
            ASKED.fetch_add(1, Relaxed);
            ready(if IS_UP.load(Relaxed) { Ok(()) } else { Err("down") })
        });

        let answers = join_all((0..5).map(|_| probes.readiness())).await;
        assert_eq!(json!(answers[4]), json!({"ready": false, "checks": {"pack": "loading", "store": "failing"}}));
        assert_eq!(ASKED.load(Relaxed), 1);
        finish.send(true).unwrap();
        IS_UP.store(true, Relaxed);
        assert_eq!(after_a_while(&probes).await, json!({"ready": true, "checks": {"pack": "ok", "store": "ok"}}));
        probes.needs("bus", std::future::pending::<Result<(), String>>);
        assert_eq!(after_a_while(&probes).await["checks"], json!({"bus": "failing", "pack": "ok", "store": "ok"}));
    }
}
