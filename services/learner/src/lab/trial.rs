//! What a shadow and a check for drift share: a call as it was served, and its comparison with a second reading.

use std::collections::BTreeMap;

use callmem_domain::{Agreement, Header, MaskedText, MaskedTurn, Record, RecordType, Span, Tier, Trial, Work};
use callmem_http::models::{Disagreement, Side};
use callmem_runtime::Failure;
use callmem_scoring::Matching;
use callmem_seal::DataKey;
use callmem_store::{
    Finishing, StoreError, Tx,
    models::{Comparison, Duty},
};
use jiff::Timestamp;

use super::Lab;

/// Drift is judged on this many calls, of those in which either side found something.
const RECENT_CALLS: u32 = 50;
/// Of one task in one call. Any more are only counted.
const MOST_KEPT: usize = 20;
const CONTEXT_CHARS: usize = 80;

pub struct Served {
    pub header: Header,
    pub turns: Vec<MaskedTurn>,
    /// The tasks to compare, each with the pack that is on trial.
    pub duties: BTreeMap<RecordType, Duty>,
    records: Vec<Record>,
    key: DataKey,
}

/// For each task, what the challenger found, or why it gave no answer.
pub type Challenge = BTreeMap<RecordType, Result<Vec<Span>, String>>;

pub async fn figures(tx: &mut Tx, of: Comparison<'_>) -> Result<Agreement, StoreError> {
    let all = tx.agreement(of).await?;
    Ok(match of.trial {
        Trial::Shadow => all,
        Trial::Drift => {
            Agreement { failed: all.failed, failure: all.failure, ..tx.recent_agreement(of, RECENT_CALLS).await? }
        }
    })
}

pub fn spans_of(task: RecordType, records: &[Record]) -> Vec<Span> {
    records.iter().filter(|record| record.kind == task).map(|record| record.span).collect()
}

impl Served {
    /// None if there is nothing left to compare.
    pub async fn read(lab: &Lab, work: &Work, trial: Trial) -> Result<Option<Self>, Failure> {
        let (Work { tenant, revision, .. }, ports) = (work, &lab.ports);
        let (key, open) = (ports.conversation_key(tenant, revision.conversation).await?, lab.open_tasks(tenant).await?);
        let mut tx = ports.store.read(tenant).await?;
        let (asked_at, gaps) = (tx.asked_at(work).await?, tx.gaps(&key, *revision).await?);
        let is_latest = tx.conversation(revision.conversation).await?.is_some_and(|row| row.latest == *revision);
        // The frontier would be shown the whole call.
        if trial == Trial::Drift && gaps.iter().any(|gap| gap.language.is_some()) {
            return Ok(None);
        }
        let mut duties = BTreeMap::new();
        for (&task, duty) in tx.duties().await?.on(trial).iter().filter(|(task, _)| is_latest && open.contains(task)) {
            // A pack that was promoted since had no part in this call's records.
            let was_served =
                gaps.iter().all(|gap| !gap.tasks.contains(&task)) && (trial == Trial::Shadow || duty.since <= asked_at);
            if was_served && !tx.was_compared(Comparison { trial, task, pack: &duty.pack }, *revision).await? {
                duties.insert(task, duty.clone());
            }
        }
        if duties.is_empty() {
            return Ok(None);
        }
        let (header, turns) = (tx.header(&key, *revision).await?, tx.turns(&key, *revision).await?);
        Ok(Some(Self { header, turns, duties, records: tx.records(&key, *revision).await?, key }))
    }

    /// Stores the comparison of each task whose pack is still on trial.
    pub async fn compare(
        &self,
        tx: &mut Finishing,
        work: &Work,
        trial: Trial,
        challenge: Challenge,
    ) -> Result<(), Failure> {
        let duties = tx.duties().await?;
        for (task, found) in challenge {
            let pack = &self.duties[&task].pack;
            if duties.on(trial).get(&task).is_none_or(|duty| duty.pack != *pack) {
                continue;
            }
            let (counts, disagreements) = match found {
                Ok(found) => self.against(task, found, trial),
                Err(failure) => (Agreement { failure: Some(failure), ..Agreement::default() }, Vec::new()),
            };
            let of = Comparison { trial, task, pack };
            tx.put_comparison(&self.key, (of, work.revision), &counts, &disagreements).await?;
            let outcome = match disagreements.is_empty() {
                _ if counts.failure.is_some() => "failed",
                true => "agreed",
                false => "disagreed",
            };
            metrics::counter!("callmem_trials_total", "trial" => <&str>::from(trial), "outcome" => outcome)
                .increment(1);
        }
        Ok(())
    }

    fn against(&self, task: RecordType, found: Vec<Span>, trial: Trial) -> (Agreement, Vec<Disagreement>) {
        // What the rules found would be served beside the candidate too.
        let stays = |record: &&Record| trial == Trial::Shadow && record.tier == Tier::Rule;
        let (ruled, served): (Vec<_>, Vec<_>) = self.records.iter().filter(|it| it.kind == task).partition(stays);
        let [ruled, served] = [ruled, served].map(|records| Vec::from_iter(records.into_iter().map(|it| it.span)));
        let Matching { found, missed, wrong, .. } = Matching::of(served, found, &ruled);
        let counts = Agreement::of(found.into(), missed.len() as u64, wrong.len() as u64);
        let sides = [(Side::Served, missed), (Side::Challenger, wrong)].into_iter();
        let mut apart = Vec::from_iter(sides.flat_map(|(side, spans)| spans.into_iter().map(move |span| (span, side))));
        apart.sort_by_key(|&(span, _)| span);
        (counts, apart.into_iter().take(MOST_KEPT).filter_map(|(span, only)| self.quote(span, only)).collect())
    }

    fn quote(&self, span: Span, only: Side) -> Option<Disagreement> {
        let said = self.turns.get(span.turn)?.text.as_str();
        let words = |start, end: usize| MaskedText::derived(said.chars().take(end).skip(start).collect());
        Some(Disagreement {
            conversation: self.header.id.clone(),
            span,
            only,
            before: words(span.start.saturating_sub(CONTEXT_CHARS), span.start),
            text: words(span.start, span.end),
            after: words(span.end, span.end + CONTEXT_CHARS),
            compared_at: Timestamp::now(),
        })
    }
}
