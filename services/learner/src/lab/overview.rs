//! Who does each task, and how each pack has fared.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{LlmTier, RecordType, Tenant, Trial};
use callmem_http::{
    Caller, Problem,
    models::{ChangedTasks, Flag, Models, PackOnTask, StoredPack, TaskModels},
};
use callmem_store::{
    StoreError, Tx,
    models::{AssetKind, Comparison, Duty},
    time,
};

use super::{Lab, packs::Stored, trial};

pub async fn list(State(lab): State<Lab>, Extension(tenant): Caller) -> Result<Json<Models>, Problem> {
    lab.overview(&tenant).await.map(Json)
}

impl Lab {
    pub(super) async fn changed(&self, tenant: &Tenant, tasks: &[RecordType]) -> Result<Json<ChangedTasks>, Problem> {
        let all = self.overview(tenant).await?.tasks;
        Ok(Json(ChangedTasks { tasks: all.into_iter().filter(|it| tasks.contains(&it.task)).collect() }))
    }

    async fn overview(&self, tenant: &Tenant) -> Result<Models, Problem> {
        let (usual, defined, rules) = (self.usual.get().await?, self.ports.tasks(tenant).await?, self.rules()?);
        let has_frontier = self.gateway.allows(tenant, LlmTier::Frontier);
        let mut tx = self.ports.store.read(tenant).await?;
        let (duties, mut packs, mut tasks) = (tx.duties().await?, Vec::new(), Vec::new());
        for pack in tx.assets(AssetKind::Pack).await? {
            packs.push(describe(&mut tx, pack).await?);
        }
        // A task that is no longer defined is listed for as long as a pack is left on it.
        let with_duties = duties.serving.keys().chain(duties.candidates.keys()).copied();
        for task in BTreeSet::from_iter(RecordType::all(&defined).chain(with_duties)) {
            let is_secret = rules.is_secret(task);
            let serving = match (duties.serving.get(&task).filter(|_| !is_secret), usual.get(&task)) {
                (Some(duty), _) => Some(on_duty(&mut tx, &packs, (task, duty), Trial::Drift).await?),
                (None, Some((pack, passed))) => Some(PackOnTask {
                    pack: pack.clone(),
                    since: None,
                    gate: tx.gate_result(pack, task).await?,
                    shadow: None,
                    flags: Vec::from_iter((!passed && !is_secret).then_some(Flag::Provisional)),
                }),
                (None, None) => None,
            };
            let candidate = match duties.candidates.get(&task) {
                Some(duty) => Some(on_duty(&mut tx, &packs, (task, duty), Trial::Shadow).await?),
                None => None,
            };
            let is_ungated = serving.as_ref().is_none_or(|pack| pack.flags.contains(&Flag::Provisional));
            let on_frontier = has_frontier && is_ungated && !self.provisional.contains(&task);
            tasks.push(TaskModels { task, serving, on_frontier, candidate });
        }
        Ok(Models { tasks, packs, waiting: tx.waiting_trials().await? })
    }
}

pub async fn describe(tx: &mut Tx, Stored { name: id, about, added_at, .. }: Stored) -> Result<StoredPack, StoreError> {
    let (mut gate, mut flags) = (Vec::new(), Vec::new());
    for &task in &about.tasks {
        gate.extend(tx.gate_result(&id, task).await?);
    }
    if let Some(dataset) = about.dataset.as_ref().and_then(|id| id.parse().ok()) {
        flags.extend(tx.dataset(dataset).await?.filter(|it| it.erased > 0).map(|_| Flag::TrainedOnErased));
    }
    Ok(StoredPack { id, about, added_at: time(added_at), gate, flags })
}

async fn on_duty(
    tx: &mut Tx,
    packs: &[StoredPack],
    (task, duty): (RecordType, &Duty),
    trial: Trial,
) -> Result<PackOnTask, StoreError> {
    let own_flags = packs.iter().filter(|pack| pack.id == duty.pack).flat_map(|pack| pack.flags.iter().copied());
    Ok(PackOnTask {
        pack: duty.pack.clone(),
        since: Some(time(duty.since)),
        gate: tx.gate_result(&duty.pack, task).await?,
        shadow: Some(trial::figures(tx, Comparison { trial, task, pack: &duty.pack }).await?),
        flags: duty.is_drifting.then_some(Flag::Drifting).into_iter().chain(own_flags).collect(),
    })
}
