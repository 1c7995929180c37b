//! The whole tenant at a glance. No part's work grows with the number of calls.

mod callers;
mod overdue;

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use axum::{Extension, Json, extract::State};
use callmem_domain::{Status, Tenant};
use callmem_http::{
    About, Access, Action, Caller, Code, Operation, Problem, Query, Routes, Scope,
    costs::Period,
    overview::{Backlog, Day, Overview},
};
use callmem_runtime::summaries::hashed;
use callmem_summary::Mark;
use jiff::{
    civil::{Date, date},
    tz::Offset,
};

use crate::{Api, costs};

const MOST_DAYS: i64 = 731;
const MOST_COUNTED: u32 = 100_000;
const OVERDUE_SHOWN: u32 = 20;

pub fn routes() -> Routes<Api> {
    let read =
        |path, summary| Operation::get(path, summary).needs(Scope::Read).about(About::Tenant).audited(Action::Read);
    Routes::new()
        .add(read("/v1/overview", "Get the overview").described("The period can be up to two years long."), overview)
        .add(read("/v1/overdue", "List overdue commitments"), overdue::list)
}

async fn overview(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Query(period): Query<Period>,
) -> Result<Json<Overview>, Problem> {
    let (since, until) = costs::days_of(period)?;
    let midnight = |day: Date| day.duration_since(date(1970, 1, 1)).as_micros() as i64;
    let a_day = midnight(date(1970, 1, 2));
    let during = midnight(since)..midnight(until) + a_day;
    if during.end - during.start > MOST_DAYS * a_day {
        return Err(Code::BadRequest.because(format!("the period can be at most {MOST_DAYS} days")));
    }
    Ok(Json(Overview {
        since,
        until,
        days: days(&api, &tenant, during.clone()).await?,
        repeat_callers: callers::repeating(&api, &tenant, &access, during).await?,
        overdue: overdue::page(&api, &tenant, &access, None, OVERDUE_SHOWN).await?,
        costs: costs::over_days(&api, &tenant, (since, until)).await?,
        backlog: backlog(&api, &tenant).await?,
    }))
}

async fn days(api: &Api, tenant: &Tenant, during: Range<i64>) -> Result<BTreeMap<Date, Day>, Problem> {
    let hashes = api.ports.keys.hashes(tenant).await?;
    let marks: HashMap<u64, Mark> = Mark::all().map(|mark| (hashed(&hashes, mark), mark)).collect();
    let mut days = BTreeMap::<Date, Day>::new();
    for count in api.ports.store.read(tenant).await?.day_counts(during).await? {
        let day = days.entry(Offset::UTC.to_datetime(count.day).date()).or_default();
        let figure = match marks.get(&count.mark) {
            Some(Mark::Call) => &mut day.calls,
            Some(Mark::Complaint) => &mut day.complaints,
            Some(&Mark::Topic(topic)) => day.topics.entry(topic).or_default(),
            Some(&Mark::Ended(ending)) => day.outcomes.entry(ending).or_default(),
            Some(Mark::Erasure) | None => continue,
        };
        *figure = count.calls;
    }
    Ok(days)
}

async fn backlog(api: &Api, tenant: &Tenant) -> Result<Backlog, Problem> {
    let mut tx = api.ports.store.read(tenant).await?;
    Ok(Backlog {
        queued: tx.count_unfinished(Status::Queued, MOST_COUNTED).await?,
        processing: tx.count_unfinished(Status::Processing, MOST_COUNTED).await?,
        open: tx.count_unfinished(Status::Open, MOST_COUNTED).await?,
        partial: tx.count_unfinished(Status::Partial, MOST_COUNTED).await?,
        failed: tx.count_unfinished(Status::Failed, MOST_COUNTED).await?,
    })
}
