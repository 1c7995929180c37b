//! From a trained pack to one that serves: storing it, the gate, the shadow, promotion, and the check for drift.

mod assets;
mod drift;
mod gate;
mod overlap;
mod overview;
mod packs;
mod promotion;
mod references;
mod report;
mod settings;
mod shadow;
mod trial;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use axum::http::StatusCode;
use callmem_domain::{RecordType, Tenant};
use callmem_extraction::{ExtractionSettings, Extractor};
use callmem_gateway::Gateway;
use callmem_http::{About, Action, Code, Named, Operation, Problem, Routes, Scope, media, models::PackForm};
use callmem_inference::{Engine, text::Pack};
use callmem_reading::Shelf;
use callmem_runtime::{Failure, Model, Ports};
pub use drift::Drift;
pub use settings::PromotionSettings;
pub use shadow::Shadow;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// For each built-in task, the id of the pack that the settings give it, and whether that passed its trainer's gate.
pub type UsualPacks = BTreeMap<RecordType, (String, bool)>;

#[derive(Clone)]
pub struct Lab {
    pub ports: Ports,
    pub settings: PromotionSettings,
    pub extraction: ExtractionSettings,
    pub gateway: Gateway,
    pub engine: Model<Engine>,
    /// Masks reference sets.
    pub main_pack: Model<Pack>,
    pub usual: Model<UsualPacks>,
    /// The tasks that do not go to the frontier for want of their gate.
    pub provisional: Vec<RecordType>,
    /// Not the extractors', so that no call waits for a pack on trial, or loses its own to one.
    pub shelf: Shelf,
    /// How long a pack may take over 2,000 tokens.
    pub patience: Duration,
    pub benches: Benches,
}

/// Room for the requests that hold a whole pack or set in memory.
#[derive(Clone)]
pub struct Benches(Arc<Semaphore>);

impl Default for Benches {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(2)))
    }
}

impl Lab {
    pub fn routes(self) -> Routes {
        let change = |named: Named| named.needs(Scope::Admin).about(About::Tenant).audited(Action::Admin);
        let read = |named: Named| named.needs(Scope::Read).about(About::Tenant);
        let add_pack = change(Operation::post("/v1/models/packs", "Add a pack")).takes_as::<PackForm>(media::FORM);
        let create = |named: Named| change(named).answers(StatusCode::CREATED);
        let add_set = create(Operation::post("/v1/models/references", "Freeze a file as a reference set"));
        let add_reviewed =
            Operation::post("/v1/models/reviewed-references", "Freeze reviewed calls as a reference set");
        let remove_set = Operation::delete("/v1/models/references/{name}", "Remove a reference set");
        let gate = change(Operation::post("/v1/models/gate", "Score a pack on a reference set"))
            .described("It becomes the candidate for each task that it passes, and stops serving any that it fails.");
        let shadow = read(Operation::get("/v1/models/shadow", "Get the shadow and drift reports"));
        Routes::new()
            .add(read(Operation::get("/v1/models", "List each task's models")).unaudited(), overview::list)
            .add(add_pack.takes_up_to(packs::most_bytes()), packs::add)
            .add(change(Operation::delete("/v1/models/packs/{id}", "Remove a pack")), packs::remove)
            .add(read(Operation::get("/v1/models/references", "List reference sets")).unaudited(), references::list)
            .add(add_set.takes(media::BYTES).takes_up_to(references::MOST_BYTES as u64), references::add_file)
            .add(create(add_reviewed), references::add_reviewed)
            .add(change(remove_set), references::remove)
            .add(gate, gate::gate)
            .add(shadow.audited(Action::Read), report::report)
            .add(change(Operation::post("/v1/models/dismiss", "End the shadows of tasks")), promotion::dismiss)
            .add(change(Operation::post("/v1/models/promote", "Promote a pack")), promotion::promote)
            .add(change(Operation::post("/v1/models/rollback", "Roll tasks back")), promotion::roll_back)
            .with_state(self)
    }

    fn rules(&self) -> Result<Extractor, Failure> {
        Extractor::new(&self.extraction).map_err(Failure::permanent)
    }

    fn bench(&self) -> Result<OwnedSemaphorePermit, Problem> {
        let busy = |_| Problem::put_off("the server is busy with other packs and sets", Duration::from_secs(2));
        self.benches.0.clone().try_acquire_owned().map_err(busy)
    }

    /// The tasks that a tenant's pack may do: any but the secrets.
    async fn open_tasks(&self, tenant: &Tenant) -> Result<Vec<RecordType>, Failure> {
        let (rules, defined) = (self.rules()?, self.ports.tasks(tenant).await?);
        Ok(RecordType::all(&defined).filter(|&task| !rules.is_secret(task)).collect())
    }

    /// Those that are `asked` for, each of which the pack must be allowed to do, or else all such of the pack's.
    async fn tasks_for(
        &self,
        tenant: &Tenant,
        pack: &packs::Stored,
        asked: &[RecordType],
    ) -> Result<Vec<RecordType>, Problem> {
        let (open, rules) = (self.open_tasks(tenant).await?, self.rules()?);
        let is_wanted = |task: &RecordType| open.contains(task) && (asked.is_empty() || asked.contains(task));
        let tasks = Vec::from_iter(pack.about.tasks.iter().copied().filter(is_wanted));
        let unfit = asked.iter().find(|task| !tasks.contains(task));
        let Some(&task) = unfit.or(pack.about.tasks.first().filter(|_| tasks.is_empty())) else { return Ok(tasks) };
        Err(invalid(if rules.is_secret(task) {
            format!("{task} is a secret, and only the main pack and the rules find those")
        } else if pack.about.tasks.contains(&task) {
            format!("{task} is not defined; `callmem models tasks add` defines it")
        } else {
            format!("{} was not trained for {task}", pack.name)
        }))
    }
}

fn invalid(cause: impl std::fmt::Display) -> Problem {
    Code::InvalidInput.because(cause)
}

/// For the audit log: each task, with the hash in its pack's id.
fn as_object<'a>(duties: impl IntoIterator<Item = (RecordType, &'a str)>) -> String {
    Vec::from_iter(duties.into_iter().map(|(task, pack)| format!("{task}:{}", packs::hash_in(pack)))).join(" ")
}
