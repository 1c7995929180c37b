//! After the encoder: what is settled, what is in doubt, and what has to be done again.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{Candidate, Cause, Field, Handover, MaskedTurn, Measure, Record, RecordType, Stage};
use callmem_extraction::{Extractor, SettingsError};

use crate::{
    Errand, Reading,
    chunk::{Chunk, chunk_of, chunks},
    custom::fields_of,
    errand::Load,
    frontier,
    question::{asked_of, open_fields},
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
    /// The tenant's own tasks that no pack serves.
    pub unserved: BTreeSet<RecordType>,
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
    let tasks: Vec<RecordType> = RecordType::all(&reading.defined).filter(|&it| !rules.is_secret(it)).collect();
    let chunks = chunks(encoded.turns);
    let mut handover = Handover::default();
    handover.tally.add(Measure::ChunkTasks, chunks.len() * tasks.len());
    if encoded.is_call {
        handover.tally.add(Measure::Conversations, 1);
        frontier::count_whole(&chunks, &encoded.records, &reading.defined, &mut handover.tally);
    }

    let lost: BTreeSet<_> = encoded.lost.iter().map(|it| (chunk_of(&chunks, it.span), it.kind)).collect();
    let mut by_chunk = vec![Vec::new(); chunks.len().max(1)];
    for mut record in encoded.records {
        // A pack only points at words.
        record.unsettled.extend(fields_of(&record, &reading).next().map(|_| Field::Fields));
        by_chunk[chunk_of(&chunks, record.span)].push(record);
    }

    let mut doubts = Vec::new();
    for (number, (chunk, mut records)) in chunks.into_iter().zip(by_chunk).enumerate() {
        let open = |task| records.iter().filter(move |it| it.kind == task).flat_map(|it| open_fields(it, &reading));
        let in_doubt = |task| open(task).next().is_some();
        // Every such record lacks its fields, so to ask the frontier for them would undo what the pack saves.
        let is_worth_a_chunk = |task| open(task).any(|field| field != Field::Fields);
        let trouble = |task| {
            if let Some(why) = encoded.failed.get(&task) {
                Some((Cause::ModelFailed, format!("its model failed: {why}")))
            } else if encoded.unserved.contains(&task) {
                Some((Cause::NoPack, if tiers.frontier { NO_PACK } else { NO_TEACHER }.into()))
            } else if tiers.frontier && encoded.ungated.contains(&task) {
                Some((Cause::Ungated, "it has not passed its gate".into()))
            } else if lost.contains(&(number, task)) && records.iter().all(|record| record.kind != task) {
                Some((Cause::NoneSurvived, "none of its candidates survived assembly".into()))
            } else {
                (tiers.frontier && !tiers.budget && is_worth_a_chunk(task))
                    .then(|| (Cause::NoBudgetTier, IN_DOUBT.into()))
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
const NO_PACK: &str = "no pack serves it";
const NO_TEACHER: &str = "no pack serves it (to have it done, set up llm.frontier and run `callmem retry --all`)";

fn batches(loads: Vec<Load>, reading: &Reading) -> Vec<Errand> {
    let (mut errands, mut room) = (Vec::<Errand>::new(), 0);
    for load in loads {
        let questions = load.records.iter().flat_map(|record| asked_of(record, reading)).count();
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
