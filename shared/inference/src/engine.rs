use std::{
    io::ErrorKind,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use etcetera::BaseStrategy;
use ort::session::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Graph, HubFile, Progress, cache::Cache, graph::inner_path, hub::Hub, runtime::Runtime, sessions::Sessions,
};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EngineSettings {
    /// Where downloads and optimised models are kept. By default, `callmem` in the user's cache folder. Safe to delete.
    pub cache: Option<PathBuf>,
    /// Read weights from `<folder>/<organisation>/<model>/<file>`, and download none.
    pub folder: Option<PathBuf>,
    /// How many threads inference may use. By default, one a core.
    pub threads: Option<NonZeroUsize>,
}

impl EngineSettings {
    pub fn thread_count(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

/// A loaded ONNX Runtime, and the way to model files and sessions.
#[derive(Clone)]
pub struct Engine {
    runtime: &'static Runtime,
    cache: Cache,
    hub: Hub,
    folder: Option<PathBuf>,
    threads: usize,
    progress: Option<Arc<dyn Progress>>,
}

impl Engine {
    /// The first engine of a process finds, or fetches, the runtime library; later ones share it.
    pub fn new(settings: EngineSettings, progress: Option<Arc<dyn Progress>>) -> Result<Self, Error> {
        let threads = settings.thread_count();
        let root = match settings.cache {
            Some(root) => std::path::absolute(&root).map_err(Error::cache(&root))?,
            None => etcetera::choose_base_strategy().map_err(|_| Error::NoCache)?.cache_dir().join("callmem"),
        };
        let cache = Cache::new(root);
        Ok(Self {
            runtime: Runtime::shared(&cache, progress.as_deref())?,
            cache,
            hub: Hub::from_env(),
            folder: settings.folder,
            threads,
            progress,
        })
    }

    /// The path of a copy that matches its checksum.
    pub fn fetch(&self, file: &HubFile) -> Result<PathBuf, Error> {
        match &self.folder {
            Some(folder) => self.find_in(folder, file),
            None => self.hub.fetch(file, &self.cache, self.progress.as_deref()),
        }
    }

    /// The first session of a graph fetches its weights and optimises it. Later ones need only the optimised copy.
    pub fn session(&self, graph: &Graph, threads: usize) -> Result<Session, Error> {
        let sessions = Sessions { runtime: self.runtime, cache: &self.cache, progress: self.progress.as_deref() };
        sessions.open(graph, threads, |file| self.fetch(file))
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// A bare file name if the system's loader found the library.
    pub fn runtime_path(&self) -> &Path {
        &self.runtime.path
    }

    pub fn cache(&self) -> &Path {
        self.cache.root()
    }

    fn find_in(&self, folder: &Path, file: &HubFile) -> Result<PathBuf, Error> {
        let path = folder.join(inner_path(&file.repo, &file.repo)?).join(inner_path(&file.repo, &file.name)?);
        let problem = match self.cache.sha256(&path) {
            Ok(found) if found.eq_ignore_ascii_case(&file.sha256) => return Ok(path),
            Ok(_) => "does not match its checksum, so is damaged or of another version".to_owned(),
            Err(error) if error.kind() == ErrorKind::NotFound => "is missing".to_owned(),
            Err(error) => format!("cannot be read: {error}"),
        };
        Err(Error::Folder { path, problem, repo: file.repo.clone(), revision: file.revision.clone() })
    }
}

#[cfg(test)]
mod tests;
