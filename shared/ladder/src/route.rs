//! After the encoder: what is settled, what is in doubt, and what has to be done again.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{Candidate, Cause, Handover, MaskedTurn, Measure, Record, RecordType, Stage};
use callmem_extraction::{Extractor, SettingsError};

use crate::{
    Errand, Reading,
    chunk::{Chunk, chunk_of, chunks},
    errand::Load,
    frontier,
    question::{is_open, open_fields},
};

/// A residue request takes no further chunk that would bring it past this many questions.
const MOST_QUESTIONS: usize = 150;

/// What the encoders and rules made of a call.
pub struct Encoded<'a> {
    /// It is a call, and not a note, so it counts towards what the frontier would have cost.
    pub is_call: bool,
    pub turns: &'a [MaskedTurn],
    pub records: Vec<Record>,
    /// The candidates that no rule could accept or reject.
    pub lost: Vec<Candidate>,
    /// The tasks whose model did not work, and why.
    pub failed: BTreeMap<RecordType, String>,
    /// The tasks that are for the frontier, if there is one, because they have not passed their gate.
    pub ungated: BTreeSet<RecordType>,
}

/// The tiers that the tenant can use.
#[derive(Clone, Copy, Debug)]
pub struct Tiers {
    pub budget: bool,
    pub frontier: bool,
}

/// Failed work goes to the frontier even if there is none, since that is where it becomes a gap that can be retried.
pub fn route(encoded: Encoded, reading: Reading, tiers: Tiers) -> Result<Handover<Errand>, SettingsError> {
    let rules = Extractor::new(&reading.settings)?;
    let tasks: Vec<RecordType> = RecordType::BUILT_IN.iter().copied().filter(|&it| !rules.is_secret(it)).collect();
    let chunks = chunks(encoded.turns);
    let mut handover = Handover::default();
    handover.tally.add(Measure::ChunkTasks, chunks.len() * tasks.len());
    if encoded.is_call {
        handover.tally.add(Measure::Conversations, 1);
        frontier::count_whole(&chunks, &encoded.records, &mut handover.tally);
    }

    let lost: BTreeSet<_> = encoded.lost.iter().map(|it| (chunk_of(&chunks, it.span), it.kind)).collect();
    let mut by_chunk = vec![Vec::new(); chunks.len().max(1)];
    encoded.records.into_iter().for_each(|record| by_chunk[chunk_of(&chunks, record.span)].push(record));

    let mut doubts = Vec::new();
    for (number, (chunk, mut records)) in chunks.into_iter().zip(by_chunk).enumerate() {
        let in_doubt = |task| records.iter().any(|record| record.kind == task && is_open(record, &reading));
        let trouble = |task| {
            if let Some(why) = encoded.failed.get(&task) {
                Some((Cause::ModelFailed, format!("its model failed: {why}")))
            } else if tiers.frontier && encoded.ungated.contains(&task) {
                Some((Cause::Ungated, "it has not passed its gate".into()))
            } else if lost.contains(&(number, task)) && records.iter().all(|record| record.kind != task) {
                Some((Cause::NoneSurvived, "none of its candidates survived assembly".into()))
            } else {
                (tiers.frontier && !tiers.budget && in_doubt(task)).then(|| (Cause::NoBudgetTier, IN_DOUBT.into()))
            }
        };
        let troubles: BTreeMap<_, _> = tasks.iter().filter_map(|&task| Some((task, trouble(task)?))).collect();
        let is_residue = |&task: &RecordType| tiers.budget && !troubles.contains_key(&task) && in_doubt(task);
        let residue: BTreeMap<_, _> =
            tasks.iter().copied().filter(is_residue).map(|it| (it, IN_DOUBT.into())).collect();

        if !residue.is_empty() {
            let records = records.extract_if(.., |record| residue.contains_key(&record.kind)).collect();
            doubts.push(Load { chunk: Chunk::clone(&chunk), tasks: residue, records });
        }
        let tasks = troubles.iter().map(|(&task, (_, why))| (task, why.clone())).collect();
        Load { chunk, tasks, records }.fall_back(&reading, |task| troubles[&task].0, &mut handover);
    }
    handover.onward.extend(batches(doubts, &reading).into_iter().map(|errand| (Stage::Residue, errand)));
    Ok(handover)
}

const IN_DOUBT: &str = "the encoder was in doubt";

fn batches(loads: Vec<Load>, reading: &Reading) -> Vec<Errand> {
    let (mut errands, mut room) = (Vec::<Errand>::new(), 0);
    for load in loads {
        let questions = load.records.iter().flat_map(|record| open_fields(record, reading)).count();
        match errands.last_mut() {
            Some(errand) if questions <= room => errand.loads.push(load),
            _ => {
                errands.push(Errand { reading: reading.clone(), loads: vec![load] });
                room = MOST_QUESTIONS;
            }
        }
        room = room.saturating_sub(questions);
    }
    errands
}
