//! Training data from the frontier's logged answers and people's corrections, made a few calls at a time.

mod labels;
mod sources;

use std::collections::BTreeMap;

use axum::{Extension, extract::State};
use callmem_domain::{ConversationKey, DatasetId, RecordType};
use callmem_http::{
    About, Access, Action, Caller, Code, Lines, Operation, Payload, Problem, Routes, Scope,
    datasets::{Dataset, DatasetLine, LabelCounts, NewDataset},
    tasks::check_types,
};
use callmem_inference::text::TrainedTurns;
use callmem_runtime::Ports;
use callmem_seal::random;
use futures::{StreamExt, stream};

use self::{labels::Labels, sources::Sources};

const CALLS_AT_ONCE: u32 = 16;

pub fn routes() -> Routes<Ports> {
    let export = Operation::post("/v1/datasets", "Export training data").needs(Scope::Admin).about(About::Tenant);
    let how = "Masked calls, labelled by the frontier's logged answers and by people. It needs the scope `read` too.";
    Routes::new().add(export.audited(Action::Export).described(how), self::export)
}

struct Export {
    sources: Sources,
    id: DatasetId,
    after: Option<ConversationKey>,
    conversations: u64,
    labels: BTreeMap<RecordType, LabelCounts>,
    turns: TrainedTurns,
}

async fn export(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    access: Access,
    Payload(NewDataset { tasks }): Payload<NewDataset>,
) -> Result<Lines<DatasetLine>, Problem> {
    access.grant().require(Scope::Read)?;
    check_types(&tasks, &ports.tasks(&tenant).await?)?;
    if let Some(secret) = tasks.iter().find(|task| task.is_secret_by_default()) {
        return Err(Code::InvalidInput.because(format!("{secret} is masked in what is stored, so it cannot be learnt")));
    }
    let export = Export {
        sources: Sources::new(ports, tenant, &tasks).await?,
        id: DatasetId(random()),
        after: None,
        conversations: 0,
        labels: tasks.into_iter().map(|task| (task, LabelCounts::default())).collect(),
        turns: TrainedTurns::default(),
    };
    // Each page is a task of its own, or a slow reader would stall it in the middle of a transaction.
    let pages = stream::unfold(Some(export), |export: Option<Export>| async {
        let page = tokio::spawn(export?.page()).await.unwrap_or_else(|panic| Err(panic.into()));
        Some(page.unwrap_or_else(|problem| (vec![DatasetLine::Error(problem)], None)))
    });
    Ok(Lines::new(pages.flat_map(stream::iter)))
}

impl Export {
    /// The next lines, and what is left to do.
    async fn page(mut self) -> Result<(Vec<DatasetLine>, Option<Self>), Problem> {
        let Sources { ports, tenant, .. } = &self.sources;
        let calls = ports.store.read(tenant).await?.taught(self.after, CALLS_AT_ONCE).await?;
        let Some(last) = calls.last() else { return Ok((vec![DatasetLine::Dataset(self.finish())], None)) };
        self.after = Some(last.conversation);

        let mut labelled: BTreeMap<_, Labels> = BTreeMap::new();
        for call in calls {
            labelled.extend(self.sources.labels(call).await?.map(|labels| (call.conversation, labels)));
        }
        if labelled.is_empty() {
            return Ok((Vec::new(), Some(self)));
        }
        // A call leaves only once its lineage is stored, so an erasure either keeps it out or shows.
        let mut tx = ports.store.write_dataset(tenant, self.id).await?;
        let surviving = tx.add_to_dataset(self.id, &Vec::from_iter(labelled.keys().copied())).await?;
        tx.commit().await?;

        let mut lines = Vec::new();
        for (call, labels) in labelled.into_iter().filter(|(call, _)| surviving.contains(call)) {
            self.conversations += 1;
            labels.count(&mut self.labels);
            for stretch in labels.stretches(&call.to_string()) {
                stretch.turns.iter().for_each(|turn| self.turns.add(turn.text.as_str()));
                lines.push(DatasetLine::Example(stretch));
            }
        }
        Ok((lines, Some(self)))
    }

    fn finish(self) -> Dataset {
        let Self { id, conversations, labels, turns, .. } = self;
        let teachable = labels.iter().filter(|(_, counts)| counts.turns > 0 && counts.spans > 0);
        let tasks = teachable.map(|(&task, _)| task).collect();
        Dataset {
            format: Dataset::FORMAT,
            id: id.to_string(),
            tasks,
            conversations,
            labels,
            turns: turns.into_hashes(),
        }
    }
}
