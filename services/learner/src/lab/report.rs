//! The figures of each trial, and the disagreements to read.

use axum::{Extension, Json, extract::State};
use callmem_domain::Trial;
use callmem_http::{
    Access, Caller, Code, Problem, Query,
    models::{Disagreement, ShadowOptions, ShadowReport, TrialReport},
    tasks::check_types,
};
use callmem_store::models::Comparison;

use super::{Lab, trial::figures};

const USUAL_LIMIT: u32 = 20;
const MOST_LIMIT: u32 = 200;

pub async fn report(
    State(Lab { ports, .. }): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Query(ShadowOptions { task: wanted, limit }): Query<ShadowOptions>,
) -> Result<Json<ShadowReport>, Problem> {
    check_types(wanted.as_slice(), &ports.tasks(&tenant).await?)?;
    let limit = limit.unwrap_or(USUAL_LIMIT);
    if limit > MOST_LIMIT {
        return Err(Code::BadRequest.because(format!("`limit` can be at most {MOST_LIMIT}")));
    }
    let mut tx = ports.store.read(&tenant).await?;
    let (duties, waiting, mut trials) = (tx.duties().await?, tx.waiting_trials().await?, Vec::new());
    for trial in [Trial::Shadow, Trial::Drift] {
        for (&task, duty) in duties.on(trial).iter().filter(|(task, _)| wanted.is_none_or(|it| it == **task)) {
            let of = Comparison { trial, task, pack: &duty.pack };
            let (calls, mut disagreements) = (tx.disagreeing(of, limit).await?, Vec::new());
            let keys = Vec::from_iter(calls.iter().map(|call| call.conversation));
            let keys = ports.keys.of_conversations(&tenant, &keys).await?;
            for call in calls {
                let room = limit as usize - disagreements.len();
                let Some(key) = keys.get(&call.conversation).filter(|_| room > 0) else { continue };
                disagreements.extend(call.disagreements::<Disagreement>(key)?.into_iter().take(room));
                let customer = tx.conversation(call.conversation).await?.map(|row| row.customer);
                access.about(customer, Some(call.conversation));
            }
            let figures = figures(&mut tx, of).await?;
            trials.push(TrialReport { task, trial, pack: duty.pack.clone(), figures, disagreements });
        }
    }
    Ok(Json(ShadowReport { trials, waiting }))
}
