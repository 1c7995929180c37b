//! The routes that do for a remote caller what a command does on scratch stores.
//!
//! Each request has stores of its own, so nothing outlasts it and any server can take it.

mod extractions;
mod replays;

use std::{sync::Arc, time::Duration};

use axum::{Extension, Json, body::Bytes, extract::State};
use callmem_domain::{Goal, Tenant};
use callmem_formats::MAX_FILE_BYTES;
use callmem_gateway::Source;
use callmem_http::{About, Access, Caller, Client, Code, Lines, Operation, Problem, Query, Routes, Scope, media};
use callmem_inference::Progress;
use callmem_runtime::{Ports, blocking};
use futures::{StreamExt, stream};
pub use replays::Replay;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    app::{App, Principal, Role},
    commands::{
        doctor::{self, Checks},
        eval::{EvalOptions, Measured, Set},
        working::PATIENCE,
    },
    config::Config,
    models::Models,
};

const JOBS_AT_ONCE: usize = 4;
/// How long a job keeps its place for a caller who has stopped reading.
const READER_PATIENCE: Duration = Duration::from_secs(10 * 60);

#[derive(Clone)]
struct Jobs {
    config: Arc<Config>,
    models: Models,
    progress: Arc<dyn Progress>,
    ports: Ports,
    client: Client,
    places: Arc<Semaphore>,
}

/// One line of a job's answer.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "{T}Line")]
pub enum Line<T> {
    Result(T),
    /// One conversation failed or, if no line follows, perhaps the job.
    Error(Problem),
}

struct Answer<T>(mpsc::Sender<Line<T>>);

pub fn routes(app: &App, config: &Config, progress: Arc<dyn Progress>) -> Routes {
    let admin = |named: callmem_http::Named| named.needs(Scope::Admin).about(About::Tenant).unaudited();
    let evaluation = admin(Operation::post("/v1/evaluations", "Evaluate search or extraction"));
    let routes = extractions::routes()
        .add(admin(Operation::post("/v1/replays", "Replay stored calls")), replays::replay)
        .add(evaluation.takes(media::BYTES).takes_up_to(MAX_FILE_BYTES as u64), evaluate)
        .add(admin(Operation::get("/v1/doctor", "Check the installation")), examine);
    routes.with_state(Jobs {
        config: Arc::new(config.clone()),
        models: app.models.clone(),
        progress,
        ports: app.ports().clone(),
        client: app.client.clone(),
        places: Arc::new(Semaphore::new(JOBS_AT_ONCE)),
    })
}

async fn evaluate(
    State(jobs): State<Jobs>,
    Extension(tenant): Caller,
    access: Access,
    Query(options): Query<EvalOptions>,
    file: Result<Bytes, axum::extract::rejection::BytesRejection>,
) -> Result<Json<Measured>, Problem> {
    let (_place, file) = (jobs.place()?, file.map_err(|rejection| Code::BadRequest.because(rejection))?);
    let set = blocking(move || Set::read(&file[..])).await?.map_err(invalid)?;
    let goal = set.goal();
    let measure = |client| async move { set.measure(&client, &options).await.map(Json).map_err(invalid) };
    match goal {
        Some(goal) => jobs.on_scratch(&tenant, goal, Source::Models, measure).await,
        None => {
            access.grant().require(Scope::Read)?;
            measure(jobs.client.bearing(access.grant().clone())).await
        }
    }
}

async fn examine(State(jobs): State<Jobs>, Extension(tenant): Caller) -> Result<Json<Checks>, Problem> {
    let (_place, mut checks) = (jobs.place()?, Vec::new());
    let keep = |check| {
        checks.push(check);
        Ok(())
    };
    doctor::examine(&jobs.config, &jobs.models, &tenant, keep).await.map_err(internal)?;
    Ok(Json(Checks { checks }))
}

impl Jobs {
    fn place(&self) -> Result<OwnedSemaphorePermit, Problem> {
        let busy = |_| Problem::put_off("the server is busy with other jobs", Duration::from_secs(2));
        self.places.clone().try_acquire_owned().map_err(busy)
    }

    async fn on_scratch<T, Job: Future<Output = Result<T, Problem>>>(
        &self,
        tenant: &Tenant,
        goal: Goal,
        answers: Source,
        job: impl FnOnce(Client) -> Job,
    ) -> Result<T, Problem> {
        let principal = Principal { tenant, books: Some(self.ports.clone()), answers };
        let app = App::scratch(&self.config, &self.models, goal, principal).await.map_err(internal)?;
        let (mut workers, _presence) = app.start_workers(Role::ALL, Some(PATIENCE)).await.map_err(internal)?;
        let outcome = tokio::select! {
            failure = workers.failure() => Err(failure.into()),
            outcome = job(app.client.clone()) => outcome,
        };
        workers.stop().await;
        app.close().await;
        outcome
    }
}

impl<T: Serialize + Send + 'static> Answer<T> {
    /// The lines that `job` gives. Its failure before the first is the request's, and it ends if the caller goes.
    async fn of<Job>(job: impl FnOnce(Self) -> Job) -> Result<Lines<Line<T>>, Problem>
    where
        Job: Future<Output = Result<(), Problem>> + Send + 'static,
    {
        let (sender, mut receiver) = mpsc::channel(1);
        let task = AbortOnDropHandle::new(tokio::spawn(job(Self(sender))));
        let ending = async { task.await? };
        let Some(first) = receiver.recv().await else { return ending.await.map(|()| Lines::new(stream::empty())) };
        let rest = stream::poll_fn(move |context| receiver.poll_recv(context));
        let failure = stream::once(ending).filter_map(|ended| std::future::ready(ended.err().map(Line::Error)));
        Ok(Lines::new(stream::iter([first]).chain(rest).chain(failure)))
    }

    async fn give(&self, line: Result<T, Problem>) -> Result<(), Problem> {
        let sent = self.0.send_timeout(line.map_or_else(Line::Error, Line::Result), READER_PATIENCE).await;
        sent.map_err(|_| Code::TimedOut.because("the answer was not being read"))
    }
}

impl<T> Line<T> {
    pub fn into_result(self) -> Result<T, Problem> {
        match self {
            Self::Result(result) => Ok(result),
            Self::Error(problem) => Err(problem),
        }
    }
}

fn invalid(error: anyhow::Error) -> Problem {
    Code::InvalidInput.because(error)
}

fn internal(error: anyhow::Error) -> Problem {
    Code::Internal.because(error)
}
