//! The one way from raw turns to masked ones: the packs point at spans, and the rules decide.

mod shelf;
mod task_pack;

use callmem_domain::{CallTime, Candidate, RecordType, Role, Tier, Turn};
use callmem_extraction::{Extraction, Extractor, infer_roles};
use callmem_inference::{Error, text::Pack};
use callmem_runtime::{Failure, Model};
pub use shelf::{Levels, Shelf, fetch_pack, store_pack};
pub use task_pack::{Found, TaskPack};

/// How one call is to be read.
pub struct Reader<'a> {
    pub pack: &'a Model<Pack>,
    pub task_packs: &'a [TaskPack],
    pub rules: &'a Extractor,
    pub started_at: Option<CallTime>,
    /// More turns may follow, so what they could show to be a secret is held back.
    pub is_live: bool,
}

impl<'a> Reader<'a> {
    /// For a whole, undated text, by the main pack alone, which finds every secret.
    pub fn new(pack: &'a Model<Pack>, rules: &'a Extractor) -> Self {
        Self { pack, task_packs: &[], rules, started_at: None, is_live: false }
    }

    /// Fails if any model that masking needs does.
    pub async fn read(&self, turns: Vec<Turn>) -> Result<(Extraction, Found), Failure> {
        let turns = with_roles(self.pack, turns).await?;
        let mut found = Found::default();
        let mut own_tasks = RecordType::BUILT_IN.to_vec();
        for task_pack in self.task_packs {
            found.extend(task_pack.read(&turns).await);
            own_tasks.retain(|task| !task_pack.tasks().contains(task));
        }
        let (rules, started_at) = (self.rules.clone(), self.started_at);
        let extract = if self.is_live { Extractor::extract_so_far } else { Extractor::extract };
        let read = move |pack: &Pack| -> Result<_, Error> {
            let mut read = pack.read(&turns)?;
            let (own, others) = (std::mem::take(&mut read.candidates), found.candidates.clone());
            found.extend(Found::of(pack, own.clone(), &own_tasks));
            if let Some((secret, why)) = found.failed.iter().find(|(task, _)| rules.masks(**task)) {
                return Ok(Err(Failure::NoModel(format!("{secret} cannot be masked, as its model failed: {why}"))));
            }
            let alone = (found.candidates != own).then(|| extract(&rules, turns.clone(), &own, started_at));
            let mut extraction = extract(&rules, turns, &found.candidates, started_at);
            if let Some(alone) = alone.filter(|alone| alone.turns != extraction.turns) {
                extraction = beside(alone, (&own_tasks, &others), &rules, started_at);
            }
            found.sign(&mut extraction.records);
            for record in &mut extraction.records {
                record.stance = read.stance(record.kind, record.span).filter(|_| !record.secret);
            }
            Ok(Ok((extraction, found)))
        };
        self.pack.run(read).await?
    }
}

/// For when other packs' spans would change what is masked, as by claiming a PIN for a reference. The main pack and
/// the rules `alone` decide that, and the others' spans count only outside the masks.
fn beside(
    mut alone: Extraction,
    (own_tasks, others): (&[RecordType], &[Candidate]),
    rules: &Extractor,
    started_at: Option<CallTime>,
) -> Extraction {
    let records = &mut alone.records;
    records.retain(|record| own_tasks.contains(&record.kind) || record.tier == Tier::Rule);
    records.extend(rules.assemble(&alone.turns, others, started_at));
    records.sort_by_key(|record| (record.kind, record.span));
    records.dedup_by(|a, b| (a.kind, a.topic) == (b.kind, b.topic) && !a.secret && a.span.overlaps(b.span));
    records.sort_by_key(|record| (record.span, record.kind));
    alone
}

/// Infers the roles that the turns do not give.
pub async fn with_roles(pack: &Model<Pack>, mut turns: Vec<Turn>) -> Result<Vec<Turn>, Failure> {
    if turns.iter().all(|turn| turn.role != Role::Unknown) {
        return Ok(turns);
    }
    let infer = move |pack: &Pack| {
        let agent_probabilities = pack.agent_probabilities(&turns)?;
        infer_roles(&mut turns, &agent_probabilities);
        Ok::<_, Error>(turns)
    };
    pack.run(infer).await
}
