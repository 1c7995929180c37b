//! A pack that does some tasks in the main pack's place. Its failure is its tasks' alone.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use callmem_domain::{Candidate, MaskedTurn, Record, RecordType, Span, Turn, estimate_tokens};
use callmem_extraction::Extractor;
use callmem_inference::text::Pack;
use callmem_runtime::{Failure, Model, blocking};
use tokio::{sync::Semaphore, time::timeout};

/// The time allowed is for this many tokens.
const TIMED_TOKENS: usize = 2000;

#[derive(Clone)]
pub struct TaskPack {
    tasks: Vec<RecordType>,
    pack: Model<Pack>,
    patience: Duration,
    /// A run that timed out cannot be stopped, and keeps its permit. So a stuck model holds only so many threads.
    runs: Arc<Semaphore>,
}

/// What the encoders pointed at, and how each task fared.
#[derive(Default)]
pub struct Found {
    pub candidates: Vec<Candidate>,
    pub failed: BTreeMap<RecordType, String>,
    pub ungated: BTreeSet<RecordType>,
    /// The id of the pack that did each task.
    packs: BTreeMap<RecordType, String>,
}

impl Found {
    /// Of what `pack` read, the part that concerns `tasks`.
    pub fn of(pack: &Pack, mut candidates: Vec<Candidate>, tasks: &[RecordType]) -> Self {
        candidates.retain(|candidate| tasks.contains(&candidate.kind));
        let failed = pack.failed_tasks().iter().filter(|task| tasks.contains(task));
        Self {
            candidates,
            failed: failed.map(|&task| (task, "it misses its known answers".into())).collect(),
            ungated: tasks.iter().copied().filter(|&task| !pack.has_passed_gate(task)).collect(),
            packs: tasks.iter().map(|&task| (task, pack.id().into())).collect(),
        }
    }

    /// Names its pack in each record that one pointed at, with or without a rule.
    pub(crate) fn sign(&self, records: &mut [Record]) {
        let pointed = BTreeSet::from_iter(self.candidates.iter().map(|candidate| (candidate.kind, candidate.span)));
        for Record { kind, span, pack, .. } in records {
            let last_before_its_end = pointed.range(..(*kind, Span { start: span.end, end: 0, ..*span })).next_back();
            let was_pointed_at = last_before_its_end.is_some_and(|(other, at)| other == kind && at.overlaps(*span));
            *pack = self.packs.get(kind).filter(|_| was_pointed_at).cloned();
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.candidates.extend(other.candidates);
        self.candidates.sort_by_key(|candidate| (candidate.span, candidate.kind));
        self.failed.extend(other.failed);
        self.ungated.extend(other.ungated);
        self.packs.extend(other.packs);
    }
}

impl TaskPack {
    /// `patience` is how long it may take over 2,000 tokens, and `at_once` how many calls it may have in hand.
    pub fn new(tasks: Vec<RecordType>, pack: Model<Pack>, patience: Duration, at_once: usize) -> Self {
        Self { tasks, pack, patience, runs: Arc::new(Semaphore::new(at_once)) }
    }

    pub fn tasks(&self) -> &[RecordType] {
        &self.tasks
    }

    /// The same pack, on other tasks.
    pub fn doing(self, tasks: Vec<RecordType>, patience: Duration) -> Self {
        Self { tasks, patience, ..self }
    }

    /// What it alone finds in a call that is masked already, and the tasks that have failed.
    pub async fn try_out(
        &self,
        rules: &Extractor,
        turns: &[MaskedTurn],
    ) -> Result<(Vec<Record>, BTreeMap<RecordType, String>), Failure> {
        let plain = Vec::from_iter(turns.iter().map(|turn| Turn::new(turn.role, turn.text.as_str())));
        let Found { candidates, failed, .. } = self.try_to_read(&plain).await?;
        let (rules, turns) = (rules.clone(), turns.to_vec());
        Ok((blocking(move || rules.assemble(&turns, &candidates, None)).await?, failed))
    }

    pub(crate) async fn read(&self, turns: &[Turn]) -> Found {
        self.try_to_read(turns).await.unwrap_or_else(|failure| {
            tracing::warn!("a task's own pack failed: {failure}");
            Found { failed: self.tasks.iter().map(|&task| (task, failure.to_string())).collect(), ..Found::default() }
        })
    }

    async fn try_to_read(&self, turns: &[Turn]) -> Result<Found, Failure> {
        // Loading may mean a download, which is not timed.
        self.pack.get().await?;
        let tokens: usize = turns.iter().map(|turn| estimate_tokens(&turn.text)).sum();
        let (turns, tasks) = (turns.to_vec(), self.tasks.clone());
        let run = async {
            let permit = self.runs.clone().acquire_owned().await;
            let read = move |pack: &Pack| {
                let _permit = permit;
                pack.read(&turns).map(|reading| Found::of(pack, reading.candidates, &tasks))
            };
            self.pack.run(read).await
        };
        let allowed = self.patience.saturating_mul(tokens.div_ceil(TIMED_TOKENS).max(1) as u32);
        timeout(allowed, run).await.map_err(|_| Failure::transient("it timed out"))?
    }
}
