//! Masks secrets and points at spans: the one step from raw text to text that may be kept, or sent to an LLM.

mod first_reading;
mod promoted;
mod unread;

use async_trait::async_trait;
use callmem_domain::{Gap, Goal, Handover, Languages, LlmTier, RecordType, Stage, Task, Tenant, Turn, Work};
use callmem_extraction::{Extraction, Extractor, apply_hints, foreign_turns};
use callmem_gateway::Gateway;
use callmem_inference::text::Pack;
use callmem_ladder::{Encoded, Reading, Tiers};
pub use callmem_reading::TaskPack;
use callmem_reading::{Found, Reader, with_roles};
use callmem_runtime::{Failure, Handler, Item, Model, Ports, blocking};
use callmem_store::Keeping;
pub use first_reading::Recipes;
use first_reading::{FirstReading, Replay};
pub use promoted::Promoted;

pub struct ExtractorCpu {
    pub pack: Model<Pack>,
    pub task_packs: Vec<TaskPack>,
    pub promoted: Promoted,
    pub recipes: Recipes,
    /// In a replay, where the calls are stored.
    pub replaying: Option<(Ports, Tenant)>,
    /// The tasks that keep their provisional records even where there is a frontier to redo them.
    pub provisional: Vec<RecordType>,
    /// Asked only which tiers a tenant has.
    pub gateway: Gateway,
    pub goal: Goal,
}

#[async_trait]
impl Handler for ExtractorCpu {
    fn stage(&self) -> Stage {
        Stage::Extract
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let staging = ports.staging(&work.tenant, work.revision).await?;
        let mut turns: Vec<Turn> = staging.get(Item::Turns).await?;
        let hints = staging.get_or_default(Item::Hints).await?;
        let (turns, mut languages) = blocking(move || {
            apply_hints(&mut turns, &hints);
            let languages = foreign_turns(&turns);
            (turns, languages)
        })
        .await?;
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let mut unread: Vec<Gap> = staging.get_or_default(Item::Gaps).await?;
        if self.goal == Goal::Transcript {
            staging.put(Item::Turns, &with_roles(&self.pack, turns).await?).await?;
            let mut tx = ports.store.finish(work).await?;
            tx.leave_unread(&key, work, &unread).await?;
            return Ok(tx.commit().await?);
        }

        let header = ports.store.read(&work.tenant).await?.header(&key, work.revision).await?;
        let (home, owner) = self.promoted.home_of((ports, &work.tenant));
        let defined = if header.note { Vec::new() } else { home.tasks(owner).await? };
        let reading = Reading { started_at: header.started_at, settings: staging.get(Item::Settings).await?, defined };
        let rules = Extractor::new(&reading.settings).map_err(Failure::permanent)?;
        let replay = match &self.replaying {
            Some((stored, tenant)) => Replay::find(stored, tenant, &header.id, &turns).await?,
            None => Replay::of_reprocessing(ports, &key, work, &turns).await?,
        };
        let stars_before = stars(&turns);
        let may_serve = |task: RecordType| !rules.is_secret(task) && task.check(&reading.defined).is_ok();
        let (task_packs, recipes) = self.line_up((home, owner), may_serve).await?;
        let reader = Reader {
            task_packs: &task_packs,
            started_at: header.started_at,
            is_live: header.live,
            ..Reader::new(&self.pack, &rules)
        };
        let (Extraction { mut turns, mut records, lost }, Found { failed, mut ungated, .. }) =
            reader.read(turns).await?;
        // The ear outranks the eye, which needs more words.
        languages.extend(staging.get_or_default::<Languages>(Item::Languages).await?);
        if let Some((stored, tenant)) = &self.replaying {
            languages.extend(unread::languages_of_stored(stored, tenant, &header.id).await?);
        }
        let is_served = |task: &RecordType| task_packs.iter().any(|pack| pack.tasks().contains(task));
        let own_tasks = || reading.defined.iter().map(Task::kind);
        let undone = Vec::from_iter(own_tasks().filter(|task| !is_served(task) || failed.contains_key(task)));
        let unserved = own_tasks().filter(|task| !is_served(task)).collect();
        unread.extend(unread::set_aside(&languages, &mut records, &undone));

        let mut first = FirstReading { settings: reading.settings.clone(), recipes, records };
        first.recipes.retain(|task, _| !failed.contains_key(task));
        if let Some(replay) = replay {
            replay.carry_over(&rules, &mut first, &mut turns);
        }
        let is_kept = self.goal == Goal::Memory && !header.live && first.records.iter().any(|record| record.secret);
        let records = if is_kept { first.records.clone() } else { std::mem::take(&mut first.records) };

        ungated.retain(|task| !self.provisional.contains(task));
        let allows = |tier| self.gateway.allows(&work.tenant, tier);
        let tiers = Tiers { budget: allows(LlmTier::Budget), frontier: allows(LlmTier::Frontier) };
        let (turns, handover) = blocking(move || {
            // It will be read again, and only its last revision is worth an LLM, or counts in the costs.
            if header.live {
                return Ok((turns, Handover { records, ..Handover::default() }));
            }
            let encoded = Encoded { is_call: !header.note, turns: &turns, records, lost, failed, ungated, unserved };
            let handover = unread::route_around(&languages, encoded, reading, tiers);
            handover.map(|handover| (turns, handover)).map_err(Failure::permanent)
        })
        .await??;

        let mut tx = ports.store.finish(work).await?;
        tx.put_turns(&key, work.revision, &turns).await?;
        if is_kept {
            tx.put_first_reading(&key, work, &first).await?;
        }
        tx.leave_unread(&key, work, &unread).await?;
        tx.hand_over(&key, work, &handover).await?;
        let sound = tx.recording(work.revision).await?.map(|recording| recording.state);
        if matches!(sound, Some(Keeping::Kept(_))) && stars(&turns) > stars_before {
            tx.lose_recording(work.revision, "a secret that it does not silence was found later").await?;
        }
        let keeps_sound = self.goal == Goal::Memory && sound == Some(Keeping::Wanted);
        tx.then(if keeps_sound { Stage::Keep } else { Stage::Shred }, 0..1).await?;
        Ok(tx.commit().await?)
    }
}

fn stars(turns: &[Turn<impl AsRef<str>>]) -> usize {
    turns.iter().map(|turn| turn.text.as_ref().matches('*').count()).sum()
}
