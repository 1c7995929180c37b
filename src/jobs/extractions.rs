//! `extract` and `transcribe`.

use std::pin::pin;

use axum::{
    Extension,
    extract::{Request, State},
    http::header::CONTENT_TYPE,
};
use callmem_domain::{Goal, Tenant};
use callmem_gateway::Source;
use callmem_http::{About, Caller, Client, ImportOptions, Lines, Operation, Problem, Routes, Scope};
use futures::StreamExt;

use super::{Answer, Jobs, Line};
use crate::commands::send::Finished;

pub fn routes() -> Routes<Jobs> {
    let upload = |path, summary| {
        let operation = Operation::post(path, summary).needs(Scope::Ingest).about(About::Tenant).unaudited();
        operation.takes_form::<ImportOptions>().takes_up_to(u64::MAX)
    };
    let to = |goal| move |State(jobs), Extension(tenant): Caller, request| process(jobs, tenant, goal, request);
    Routes::new()
        .add(upload("/v1/extractions", "Extract from a file and store nothing"), to(Goal::Records))
        .add(upload("/v1/transcriptions", "Transcribe a file and store nothing"), to(Goal::Transcript))
}

async fn process(jobs: Jobs, tenant: Tenant, goal: Goal, request: Request) -> Result<Lines<Line<Finished>>, Problem> {
    let (place, (head, form)) = (jobs.place()?, request.into_parts());
    let mut import = Request::builder();
    if let Some(media) = head.headers.get(CONTENT_TYPE) {
        import = import.header(CONTENT_TYPE, media);
    }
    Answer::of(|answer| async move {
        let job = |client: Client| async move {
            let mut calls = pin!(client.import_form(import, form).await?);
            while let Some(call) = calls.next().await {
                answer.give(async { Finished::wait(&client, goal, call?).await }.await).await?;
            }
            Ok(())
        };
        let _place = place;
        jobs.on_scratch(&tenant, goal, Source::Models, job).await
    })
    .await
}
