mod keys;
mod ladder;
#[cfg(test)]
mod reference;

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use callmem_access::ServerSettings;
use callmem_bus::BusSettings;
use callmem_deleter::ErasureSettings;
use callmem_domain::{LlmTier, RecordType, Tenant};
use callmem_extraction::{ExtractionSettings, Extractor};
use callmem_extractor_cpu::Recipes;
use callmem_gateway::{Gateway, LlmSettings};
use callmem_http::Url;
use callmem_inference::{
    EngineSettings,
    text::{ACCURATE, won_by_accurate},
};
use callmem_ingest::{IngestSettings, LiveSettings, Recipe};
use callmem_learner::PromotionSettings;
use callmem_notifier::WebhookSettings;
use callmem_runtime::{BlobSettings, IndexSettings, Layout, StoreSettings};
use callmem_seal::MasterKeys;
use callmem_speech::SpeechSettings;
use callmem_telemetry::TelemetrySettings;
use callmem_transcriber::AudioSettings;
use etcetera::BaseStrategy;
use figment::{
    Figment,
    error::Kind,
    providers::{Format, Toml},
};
pub use ladder::{LadderSettings, TaskSettings, Tasks, read_short_text};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use strum::VariantArray;
use walkdir::WalkDir;

const SHORTEST_KEY: usize = 16;

/// The settings: the file's, then the environment's over them, then the flags'.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The data folder. By default, `callmem` in the user's data folder.
    data: Option<PathBuf>,
    /// What to log to standard error, as a `tracing` filter such as `info`. By default, warnings and errors.
    pub log: Option<String>,
    pub telemetry: TelemetrySettings,
    /// A folder with a pack to use instead of the built-in one.
    pub pack: Option<PathBuf>,
    /// Have the larger, slower built-in pack do the tasks that it does better.
    accurate: bool,
    pub models: EngineSettings,
    pub speech: SpeechSettings,
    pub audio: AudioSettings,
    extraction: ExtractionSettings,
    pub ingest: IngestSettings,
    pub live: LiveSettings,
    /// What differs for one task, by its record type.
    #[schemars(with = "BTreeMap<String, TaskSettings>")]
    #[serde(deserialize_with = "ladder::built_in_tasks")]
    pub tasks: Tasks,
    pub ladder: LadderSettings,
    pub promotion: PromotionSettings,
    llm: LlmSettings,
    pub webhooks: WebhookSettings,
    pub server: ServerSettings,
    /// From `--server`, with the tenant if one was named.
    #[serde(skip)]
    pub remote: Option<(Url, Option<Tenant>)>,
    pub bus: BusSettings,
    store: StoreSettings,
    index: IndexSettings,
    blobs: BlobSettings,
    pub erasure: ErasureSettings,
}

impl Config {
    pub fn load(file: Option<PathBuf>, data: Option<PathBuf>) -> Result<Self> {
        let file = file.or(path_from("CALLMEM_CONFIG"));
        let from_file =
            file.map(|file| read(&file).map_err(|cause| anyhow!("{}: {cause}", file.display()))).transpose()?;
        let settings = keys::overridden(from_file.unwrap_or_default())?;
        let mut config: Self = extract(&settings)
            .map_err(|cause| anyhow!("a CALLMEM_ variable in the environment: {cause} (a list is written [a, b])"))?;
        // Again, since a path need not be UTF-8.
        config.data = data.or(path_from("CALLMEM_DATA")).or(config.data);
        config.pack = path_from("CALLMEM_PACK").or(config.pack);
        let Self { data, pack, models, ladder, tasks, server, .. } = &mut config;
        let paths = [
            data,
            pack,
            &mut models.cache,
            &mut models.folder,
            &mut server.tls_certificate,
            &mut server.tls_key,
            &mut ladder.residue_prompt,
            &mut ladder.frontier_prompt,
        ];
        for path in paths.into_iter().chain(tasks.values_mut().map(|task| &mut task.pack)) {
            *path = path.take().map(expand_home);
        }
        if config.accurate {
            config.use_accurate();
        }
        Ok(config)
    }

    /// A task that is masked, or has a pack of its own, stays as it is.
    fn use_accurate(&mut self) {
        for task in won_by_accurate().into_iter().filter(|task| !self.extraction.mask.contains(task)) {
            self.tasks.entry(task).or_default().pack.get_or_insert(ACCURATE.into());
        }
    }

    pub fn data_folder(&self) -> Result<PathBuf> {
        let usual = || Some(etcetera::choose_base_strategy().ok()?.data_dir().join("callmem"));
        self.data
            .clone()
            .or_else(usual)
            .ok_or_else(|| anyhow!("there is no home folder; name a data folder with --data"))
    }

    pub fn layout(&self) -> Result<Layout> {
        if self.remote.is_some() {
            return Err(crate::args::not_remote("this command acts on the installation itself"));
        }
        let Self { store, index, blobs, bus, .. } = self.clone();
        Ok(Layout { folder: self.data_folder().ok(), store, index, blobs, bus, master: Self::master_key()? })
    }

    pub fn gateway(&self) -> Result<Gateway> {
        Ok(Gateway::new(&self.llm)?)
    }

    pub fn recipe(&self) -> Result<Recipe> {
        let rules = Extractor::new(&self.extraction).map_err(|error| anyhow!("the [extraction] settings: {error}"))?;
        if let Some((secret, _)) = self.tasks.iter().find(|(kind, task)| task.pack.is_some() && rules.is_secret(**kind))
        {
            bail!("tasks.{secret}.pack: a secret is always found by the main pack");
        }
        let llms = LlmTier::VARIANTS.iter().map(|&tier| self.llm.endpoint(tier).map(|endpoint| &endpoint.model));
        let ladder = (&self.ladder.provisional, self.ladder.prompts()?, Vec::from_iter(llms));
        let models = format!("{:?}", (self.task_recipes(), &self.speech, ladder));
        Ok(Recipe { extraction: self.extraction.clone(), models, keep_audio: self.audio.keep })
    }

    /// What decides each task's candidates.
    pub fn task_recipes(&self) -> Recipes {
        let main = digest(self.pack.as_deref());
        let recipe = |task: TaskSettings| {
            let pack = task.pack.map_or(main.clone(), |folder| digest(Some(&folder)));
            format!("{} {pack} {:?} {:?}", env!("CARGO_PKG_VERSION"), task.threshold, task.sure)
        };
        RecordType::BUILT_IN
            .iter()
            .map(|kind| (*kind, recipe(self.tasks.get(kind).cloned().unwrap_or_default())))
            .collect()
    }

    pub fn admin_key() -> Result<Option<String>> {
        let given = env::var_os("CALLMEM_ADMIN_KEY").filter(|key| !key.is_empty());
        match given.map(|key| key.to_string_lossy().trim().to_owned()) {
            Some(key) if key.len() < SHORTEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                bail!("CALLMEM_ADMIN_KEY must be a secret of {SHORTEST_KEY} or more ASCII characters")
            }
            key => Ok(key),
        }
    }

    /// From the environment only, so that it is not left in a file with the other settings.
    fn master_key() -> Result<Option<MasterKeys>> {
        let given = env::var("CALLMEM_MASTER_KEY").ok().filter(|key| !key.is_empty());
        given.map(|key| key.parse()).transpose().map_err(|error| anyhow!("CALLMEM_MASTER_KEY: {error}"))
    }
}

/// Of a pack's files, since a folder may be trained into again. One that cannot be read is reported when it is loaded.
fn digest(pack: Option<&Path>) -> String {
    let Some(folder) = pack else { return "built-in".into() };
    let mut hasher = blake3::Hasher::new();
    for file in WalkDir::new(folder).max_depth(1).sort_by_file_name().into_iter().flatten() {
        if file.path().extension().is_some_and(|ending| ["json", "onnx", "safetensors"].iter().any(|it| ending == *it))
        {
            fs::File::open(file.path()).and_then(|file| hasher.update_reader(file).map(drop)).ok();
        }
    }
    format!("{:.16}", hasher.finalize().to_string())
}

fn read(file: &Path) -> Result<Figment> {
    let settings = Figment::from(Toml::string(&fs::read_to_string(file)?));
    extract::<Config>(&settings).map(|_| settings)
}

pub fn extract<T: DeserializeOwned>(settings: &Figment) -> Result<T> {
    settings.extract().map_err(|error| {
        let cause = match &error.kind {
            // Not what was found, which may be a password without its quotes.
            Kind::InvalidType(_, expected) => format!("expected {expected}"),
            other => other.to_string(),
        };
        // A TOML error draws its place over several lines.
        let cause = cause.lines().filter(|line| !line.contains(" |")).collect::<Vec<_>>().join(": ");
        if error.path.is_empty() { anyhow!(cause) } else { anyhow!("{}: {cause}", error.path.join(".")) }
    })
}

/// No shell has been over a path in a file.
fn expand_home(path: PathBuf) -> PathBuf {
    path.strip_prefix("~").ok().zip(env::home_dir()).map(|(rest, home)| home.join(rest)).unwrap_or(path)
}

fn path_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}
