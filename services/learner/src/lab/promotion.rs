//! Promoting and rolling back. Each request changes all of its tasks, or none.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{RecordType, Tenant, Trial};
use callmem_http::{
    Access, Caller, Code, Payload, Problem,
    models::{ChangedTasks, GateResult, Promotion, SomeTasks, Verdict},
};

use super::{Lab, as_object, invalid, packs};

pub async fn promote(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Payload(Promotion { pack, tasks: asked }): Payload<Promotion>,
) -> Result<Json<ChangedTasks>, Problem> {
    let pack = packs::find(&mut lab.ports.store.read(&tenant).await?, &pack).await?;
    let tasks = lab.tasks_for(&tenant, &pack, &asked).await?;
    let mut tx = lab.ports.store.write_models(&tenant).await?;
    let (id, serving) = (packs::find(&mut tx, &pack.name).await?.name, tx.duties().await?.serving);
    let (mut promoted, mut refusals) = (Vec::new(), Vec::new());
    for task in tasks {
        let result = tx.gate_result(&id, task).await?;
        match lab.may_serve(task, result.as_ref()) {
            Ok(()) => promoted.push(task),
            Err(refusal) => refusals.push((result.is_none(), refusal)),
        }
    }
    let most_telling = refusals.into_iter().min_by_key(|(is_unscored, _)| *is_unscored);
    if let Some((_, refusal)) = most_telling.filter(|_| promoted.is_empty() || !asked.is_empty()) {
        return Err(refusal);
    }
    for &task in promoted.iter().filter(|task| serving.get(task).is_none_or(|duty| duty.pack != id)) {
        tx.promote(task, &id).await?;
    }
    access.about_object(&as_object(promoted.iter().map(|&task| (task, &*id))));
    tx.commit().await?;
    lab.changed(&tenant, &promoted).await
}

pub async fn roll_back(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Payload(SomeTasks { tasks }): Payload<SomeTasks>,
) -> Result<Json<ChangedTasks>, Problem> {
    lab.relieve(&tenant, &access, &tasks, Trial::Drift).await
}

pub async fn dismiss(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Payload(SomeTasks { tasks }): Payload<SomeTasks>,
) -> Result<Json<ChangedTasks>, Problem> {
    lab.relieve(&tenant, &access, &tasks, Trial::Shadow).await
}

impl Lab {
    /// The result is judged by the settings as they are now.
    fn may_serve(&self, task: RecordType, result: Option<&GateResult>) -> Result<(), Problem> {
        let refuse = |cause: String| Err(Code::Conflict.because(format!("the pack may not serve {task}: {cause}")));
        let Some(GateResult { verdict, labels, recall, precision, labeller, reference, .. }) = result else {
            return refuse("it has not passed the gate; `callmem models gate` scores it".into());
        };
        match self.settings.verdict(*labels, *recall, *precision) {
            _ if *verdict == Verdict::Broken => refuse("it misses its known answers".into()),
            Verdict::Passed => self.settings.check_labeller(reference, *labeller),
            _ => refuse(format!("it failed the gate, with a recall of {recall:.3} and a precision of {precision:.3}")),
        }
    }

    /// Takes off each task the pack that is on this trial: its candidate, or the one that serves.
    async fn relieve(
        &self,
        tenant: &Tenant,
        access: &Access,
        tasks: &[RecordType],
        trial: Trial,
    ) -> Result<Json<ChangedTasks>, Problem> {
        if tasks.is_empty() {
            return Err(invalid("name at least one task"));
        }
        let mut tx = self.ports.store.write_models(tenant).await?;
        let (duties, mut relieved) = (tx.duties().await?, Vec::new());
        let what = if trial == Trial::Shadow { "candidate" } else { "promoted pack" };
        for &task in BTreeSet::from_iter(tasks) {
            let duty = duties.on(trial).get(&task);
            let pack = &*duty.ok_or_else(|| Code::Conflict.because(format!("{task} has no {what}")))?.pack;
            match trial {
                Trial::Shadow => tx.dismiss_candidate(task).await?,
                Trial::Drift => tx.withdraw(task, pack).await?,
            }
            relieved.push((task, pack));
        }
        access.about_object(&as_object(relieved));
        tx.commit().await?;
        self.changed(tenant, tasks).await
    }
}
