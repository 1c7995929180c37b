//! Scores a pack on a reference set, task by task.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{RecordType, Tenant};
use callmem_http::{
    Access, Caller, Code, Payload, Problem,
    models::{GateReport, GateRequest, GateResult, Labeller, Verdict},
};
use callmem_reading::fetch_pack;
use callmem_scoring::Tally;
use jiff::Timestamp;

use super::{
    Lab, PromotionSettings, as_object, invalid,
    overlap::overlap,
    packs::{self, Stored},
    references::{self, Call, labels_of},
};

const LEAST_RECALL: f64 = 0.9;
/// With fewer, the interval reaches below [`LEAST_RECALL`] even if every one is found.
const LEAST_LABELS: u32 = 35;

impl PromotionSettings {
    pub(super) fn verdict(&self, labels: u32, recall: f64, precision: f64) -> Verdict {
        match () {
            () if labels < LEAST_LABELS => Verdict::TooFewLabels,
            () if recall < LEAST_RECALL => Verdict::LowRecall,
            () if precision < self.least_precision => Verdict::LowPrecision,
            () => Verdict::Passed,
        }
    }

    pub(super) fn check_labeller(&self, set: &str, labeller: Labeller) -> Result<(), Problem> {
        let refusal = || format!("a model labelled the set {set}, and promotion.human_labels demands people's labels");
        (!self.human_labels || labeller == Labeller::People)
            .then_some(())
            .ok_or_else(|| Code::Conflict.because(refusal()))
    }
}

pub async fn gate(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Payload(request): Payload<GateRequest>,
) -> Result<Json<GateReport>, Problem> {
    let (_bench, mut tx) = (lab.bench()?, lab.ports.store.read(&tenant).await?);
    let pack = packs::find(&mut tx, &request.pack).await?;
    let set = references::find(&mut tx, request.reference.as_deref()).await?;
    drop(tx);
    lab.settings.check_labeller(&set.name, set.about.labeller)?;
    let mut tasks = lab.tasks_for(&tenant, &pack, &request.tasks).await?;
    let (calls, checksum) = references::open(&lab.ports, &tenant, &set).await?;
    tasks.retain(|&task| !request.tasks.is_empty() || labels_of(task, &calls) > 0);
    let most_labels = tasks.iter().map(|&task| labels_of(task, &calls)).max().unwrap_or(0);
    if most_labels < LEAST_LABELS {
        return Err(invalid(format!(
            "the set {} is too small to tell: a task needs {LEAST_LABELS} labels, and none has more than {most_labels}",
            set.name
        )));
    }

    let (tallies, broken) = lab.score(&tenant, &pack, &tasks, (&set.name, &calls)).await?;
    let result = |(task, tally): (RecordType, Tally)| GateResult {
        pack: pack.name.clone(),
        task,
        verdict: match broken.contains(&task) {
            true => Verdict::Broken,
            false => lab.settings.verdict(tally.labelled, tally.recall(), tally.precision()),
        },
        labels: tally.labelled,
        recall: tally.recall(),
        recall_interval: tally.recall_interval(),
        precision: tally.precision(),
        labeller: set.about.labeller,
        reference: set.name.clone(),
        checksum: checksum.clone(),
        scored_at: Timestamp::now(),
    };
    let results = Vec::from_iter(tasks.iter().copied().zip(tallies).map(result));
    access.about_object(&as_object(tasks.iter().map(|&task| (task, &*pack.name))));
    let withdrawn = lab.abide_by(&tenant, &pack.name, &results).await?;
    Ok(Json(GateReport { results, withdrawn }))
}

impl Lab {
    /// A tally for each task, and the tasks whose known answers the pack misses.
    async fn score(
        &self,
        tenant: &Tenant,
        pack: &Stored,
        tasks: &[RecordType],
        (set, calls): (&str, &[Call]),
    ) -> Result<(Vec<Tally>, BTreeSet<RecordType>), Problem> {
        let files = fetch_pack(&self.ports, tenant, &pack.name, pack.id).await?;
        let dataset = match files.dataset().and_then(|id| id.parse().ok()) {
            Some(id) => self.ports.store.read(tenant).await?.dataset_conversations(id).await?,
            None => Vec::new(),
        };
        if let Some(met) = overlap(calls, tasks, &BTreeSet::from_iter(dataset), |it| files.trained_turns().has(it)) {
            return Err(invalid(format!("the set {set} overlaps the training data: the pack was trained on {met}")));
        }

        let reader = self.shelf.pack((&self.ports, tenant), (&pack.name, pack.id), tasks.into(), self.patience).await?;
        let (rules, mut tallies) = (self.rules()?, vec![Tally::default(); tasks.len()]);
        let mut broken = BTreeSet::new();
        for Call { labels, .. } in calls {
            let (records, failed) = reader.try_out(&rules, &labels.turns).await?;
            broken.extend(failed.into_keys());
            tallies.iter_mut().zip(tasks).for_each(|(tally, &task)| *tally += labels.tally(task, &records));
        }
        if !files.has_known_answers() && tallies.iter().any(|tally| tally.recall() >= LEAST_RECALL) {
            return Err(invalid("the pack has no known answers, so a broken copy of it would go unnoticed"));
        }
        Ok((tallies, broken))
    }

    /// Keeps the results. The pack is the candidate where it passed, and is taken off the tasks that it failed.
    async fn abide_by(&self, tenant: &Tenant, pack: &str, results: &[GateResult]) -> Result<Vec<RecordType>, Problem> {
        let mut tx = self.ports.store.write_models(tenant).await?;
        packs::find(&mut tx, pack).await?;
        let (duties, mut withdrawn) = (tx.duties().await?, Vec::new());
        for result @ &GateResult { task, verdict, .. } in
            results.iter().filter(|it| it.verdict != Verdict::TooFewLabels)
        {
            tx.put_gate_result(pack, task, result).await?;
            let [serves, is_candidate] =
                [&duties.serving, &duties.candidates].map(|them| them.get(&task).is_some_and(|it| it.pack == pack));
            if verdict != Verdict::Passed {
                tx.withdraw(task, pack).await?;
                withdrawn.extend(serves.then_some(task));
            } else if !serves && !is_candidate {
                tx.nominate(task, pack).await?;
            }
        }
        tx.commit().await?;
        Ok(withdrawn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_labels_are_the_fewest_that_can_show_the_least_recall() {
        let lowest = |labelled| Tally { labelled, found: labelled, ..Tally::default() }.recall_interval()[0];
        assert!(lowest(LEAST_LABELS - 1) < LEAST_RECALL && lowest(LEAST_LABELS) >= LEAST_RECALL);
    }

    #[test]
    fn a_task_passes_at_its_floors_and_not_below() {
        let verdict = |labelled, found, wrong| {
            let tally = Tally { labelled, found, wrong, exact: 0 };
            PromotionSettings::default().verdict(labelled, tally.recall(), tally.precision())
        };
        let verdicts = [verdict(40, 36, 9), verdict(40, 35, 0), verdict(40, 36, 10), verdict(34, 34, 0)];
        assert_eq!(verdicts, [Verdict::Passed, Verdict::LowRecall, Verdict::LowPrecision, Verdict::TooFewLabels]);
    }
}
