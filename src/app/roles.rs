//! What each role runs.

use anyhow::Result;
use callmem_domain::LlmTier;
use callmem_extractor_cpu::{ExtractorCpu, Promoted, TaskPack};
use callmem_frontier_fallback::FrontierFallback;
use callmem_learner::{Drift, Shadow};
use callmem_residue_llm::ResidueLlm;
use callmem_runtime::Supervisor;
use callmem_transcriber::{Assembler, Keeper, Splitter, Transcriber};
use callmem_writer::Writer;
use strum::VariantArray;

use super::App;
use crate::models::Models;

/// A share of the work that can be given to processes of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    /// Serve every route
    Api,
    /// Move live calls on, and take in the objects that other systems name on the bus
    Ingest,
    /// Turn recordings into turns
    Transcriber,
    /// Mask secrets and find records
    ExtractorCpu,
    /// Ask the budget LLM about what is in doubt
    ResidueLlm,
    /// Have the frontier LLM redo what failed
    FrontierFallback,
    /// Store records, and fold them into facts
    Writer,
    /// Make turns, facts and summaries searchable
    Indexer,
    /// Sum up calls and customers
    Summarizer,
    /// Erase, and destroy what must not be kept
    Deleter,
    /// Send webhooks and public events
    Notifier,
}

impl Role {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Whether a process with these roles does everything itself.
    pub fn are_all(roles: &[Self]) -> bool {
        Self::ALL.iter().all(|role| roles.contains(role))
    }
}

impl App {
    pub(super) fn start(&self, role: Role, workers: &mut Supervisor) -> Result<()> {
        let Self { models: Models { whisper, threads, .. }, gateway, config, desk, goal, .. } = self;
        // One more than there are cores, so that they are busy while a handler waits for a store.
        let at_once = threads + 1;
        match role {
            Role::Api => {}
            Role::Ingest => {
                let (ports, recipe) = (self.stores.ports.clone(), self.recipe.clone());
                callmem_ingest::start(workers, ports, recipe, &config.ingest, config.live)?;
            }
            Role::Transcriber => {
                workers.work(Splitter, *threads);
                // Whisper hears two batches at once. More pieces would only wait for it, holding memory.
                workers.work(Transcriber { whisper: whisper.clone() }, (*threads).min(2));
                workers.work(Assembler, 1);
                workers.work(Keeper, *threads);
            }
            Role::ExtractorCpu => workers.work(self.extractor(at_once)?, at_once),
            Role::ResidueLlm => {
                let residue = ResidueLlm { gateway: gateway.clone(), prompt: config.ladder.prompts()?.residue };
                workers.work(residue, gateway.concurrency(LlmTier::Budget));
            }
            Role::FrontierFallback => {
                let fallback = FrontierFallback { gateway: gateway.clone(), prompt: config.ladder.prompts()?.frontier };
                workers.work(fallback, gateway.concurrency(LlmTier::Frontier));
            }
            Role::Writer => {
                workers.work(Writer { goal: *goal }, self.stores.writers());
                desk.start_folding(workers, config.promotion.samples(), self.stores.writers());
            }
            // A page is quick to embed, so about as many are waiting for a store.
            Role::Indexer => desk.start_indexing(workers, 2 * threads),
            Role::Summarizer => callmem_summarizer::start(workers, gateway, *goal),
            Role::Deleter => self.deleter.start(workers),
            Role::Notifier => callmem_notifier::start(workers, &config.webhooks)?,
        }
        Ok(())
    }

    /// Starts the role's second readings of sampled calls, one at a time.
    pub fn start_trials(&self, role: Role, workers: &mut Supervisor) -> Result<()> {
        let lab = self.lab.clone();
        match role {
            Role::ExtractorCpu => workers.work(Shadow(lab), 1),
            Role::FrontierFallback => workers.work(Drift { lab, prompt: self.config.ladder.prompts()?.frontier }, 1),
            _ => {}
        }
        Ok(())
    }

    fn extractor(&self, at_once: usize) -> Result<ExtractorCpu> {
        let (Models { pack, task_packs, .. }, patience) = (self.models.clone(), self.config.ladder.task_timeout()?);
        Ok(ExtractorCpu {
            pack,
            task_packs: task_packs
                .into_iter()
                .map(|(tasks, pack)| TaskPack::new(tasks, pack, patience, at_once))
                .collect(),
            promoted: Promoted { shelf: self.models.promoted.clone(), patience, home: self.home.clone() },
            recipes: self.config.task_recipes(),
            replaying: self.replaying.clone(),
            provisional: self.config.ladder.provisional.clone(),
            gateway: self.gateway.clone(),
            goal: self.goal,
        })
    }
}
