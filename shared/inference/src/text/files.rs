//! A pack's files, wherever they came from. None is trusted.

use std::{borrow::Cow, collections::BTreeMap, fs::File, io::Read, path::Path};

use callmem_domain::RecordType;
use sha2::{Digest, Sha256};

use super::{
    BASE_WEIGHTS, built_in,
    manifest::{BaseFile, Manifest},
    onnx,
    training::TrainedTurns,
};
use crate::{Data, Error, Graph};

const MANIFEST: &str = "pack.json";
const GRAPH: &str = "graph.onnx";
const STANCE_GRAPH: &str = "stance.onnx";
const ADAPTER: &str = "adapter.safetensors";
const TOKENIZER: &str = "tokenizer.json";
const MIB: u64 = 1 << 20;

/// Every file that a pack can have, and how large it can be.
pub const PACK_FILES: [(&str, u64); 6] = [
    (MANIFEST, 4 * MIB),
    (GRAPH, 16 * MIB),
    (STANCE_GRAPH, 16 * MIB),
    (ADAPTER, 128 * MIB),
    (TOKENIZER, 32 * MIB),
    (BASE_WEIGHTS, 512 * MIB),
];

type Bytes = Cow<'static, [u8]>;

/// A pack that is well formed, and has not been run.
#[derive(Clone)]
pub struct PackFiles {
    /// What errors call it.
    pub(super) title: String,
    pub(super) manifest: Manifest,
    id: String,
    files: BTreeMap<&'static str, Bytes>,
}

impl PackFiles {
    /// The pack in `folder` or, if there is no such folder, the built-in one of that name. With none, the default.
    pub fn read(folder: Option<&Path>) -> Result<Self, Error> {
        let place = folder.unwrap_or(built_in::DEFAULT.as_ref());
        let is_own = folder.is_some_and(Path::exists);
        match place.to_str().filter(|_| !is_own).and_then(built_in::folder) {
            Some(files) => {
                let files = files.iter().map(|&(file, bytes)| (file, bytes.into()));
                Self::from_files(format!("{} pack", place.display()), files.collect())
            }
            None => Self::from_folder(place),
        }
    }

    fn from_folder(folder: &Path) -> Result<Self, Error> {
        Self::gather(folder.display().to_string(), |name, most| {
            let mut bytes = Vec::new();
            let read = File::open(folder.join(name)).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
            read.map(|_| bytes.into()).map_err(|error| format!("cannot read {name}: {error}"))
        })
    }

    /// Files that its manifest has no use for are dropped.
    pub fn from_files(title: String, mut files: BTreeMap<&str, Bytes>) -> Result<Self, Error> {
        Self::gather(title, |name, _| files.remove(name).ok_or_else(|| format!("it has no {name}")))
    }

    /// Its name, and a hash of its files.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The encoder that it adapts.
    pub fn base(&self) -> &str {
        match &self.manifest.weights {
            BaseFile::Hub(file) => &file.repo,
            BaseFile::Own { .. } => "in the pack",
        }
    }

    /// Each with whether it passed the gate that it was trained under.
    pub fn tasks(&self) -> impl Iterator<Item = (RecordType, bool)> {
        self.manifest.tasks.iter().map(|task| (task.kind, task.passed_gate))
    }

    /// The id of the dataset that it was trained on.
    pub fn dataset(&self) -> Option<&str> {
        self.manifest.dataset.as_deref()
    }

    pub fn trained_turns(&self) -> &TrainedTurns {
        &self.manifest.turns
    }

    /// Without any, a load cannot tell that its encoder is broken.
    pub fn has_known_answers(&self) -> bool {
        !self.manifest.known_answers.spans.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        self.files.iter().map(|(&name, bytes)| (name, &**bytes))
    }

    pub(super) fn graph(&self) -> Graph {
        let mut graph = self.graph_in(GRAPH);
        graph.data.insert(0, (BASE_WEIGHTS.into(), self.base_file(&self.manifest.weights, BASE_WEIGHTS)));
        graph
    }

    pub(super) fn stance_graph(&self) -> Option<Graph> {
        self.manifest.stance.as_ref().map(|_| self.graph_in(STANCE_GRAPH))
    }

    pub(super) fn tokenizer(&self) -> Data {
        self.base_file(&self.manifest.tokenizer, TOKENIZER)
    }

    fn graph_in(&self, file: &str) -> Graph {
        let adapter = (ADAPTER.into(), Data::Bytes(self.files[ADAPTER].clone()));
        Graph { name: self.title.clone(), model: self.files[file].clone(), data: vec![adapter] }
    }

    fn base_file(&self, file: &BaseFile, own: &str) -> Data {
        match file {
            BaseFile::Hub(file) => Data::Hub(file.clone()),
            BaseFile::Own { .. } => Data::Bytes(self.files[own].clone()),
        }
    }

    /// `get` is told how many bytes are allowed, and need give no more than one beyond that.
    fn gather(title: String, mut get: impl FnMut(&'static str, u64) -> Result<Bytes, String>) -> Result<Self, Error> {
        let mut files = BTreeMap::new();
        let mut take = |name: &'static str| {
            let most = PACK_FILES.iter().find(|(file, _)| *file == name).map_or(0, |&(_, most)| most);
            let bytes = get(name, most)?;
            if bytes.len() as u64 > most { Err(format!("its {name} is over {} MiB", most / MIB)) } else { Ok(bytes) }
        };
        let mut check = || {
            let json = files.entry(MANIFEST).or_insert(take(MANIFEST)?);
            let manifest = Manifest::parse(json).map_err(|problem| format!("{MANIFEST}: {problem}"))?;
            files.insert(ADAPTER, take(ADAPTER)?);
            let stance = manifest.stance.as_ref().map(|_| (STANCE_GRAPH, &[ADAPTER][..]));
            for (name, data) in [(GRAPH, &[ADAPTER, BASE_WEIGHTS][..])].into_iter().chain(stance) {
                let graph = files.entry(name).or_insert(take(name)?);
                onnx::check(graph, data).map_err(|problem| format!("{name} {problem}"))?;
            }
            for (name, file) in [(BASE_WEIGHTS, &manifest.weights), (TOKENIZER, &manifest.tokenizer)] {
                if let BaseFile::Own { sha256 } = file
                    && !crate::cache::hash(files.entry(name).or_insert(take(name)?)).eq_ignore_ascii_case(sha256)
                {
                    return Err(format!("its {name} does not match its checksum"));
                }
            }
            Ok::<_, String>(manifest)
        };
        let unfit = |problem| Error::model(&title, format!("{problem}; name a folder that models.trainer wrote"));
        let manifest = check().map_err(unfit)?;

        let mut hasher = Sha256::new();
        for (name, bytes) in &files {
            hasher.update(format!("{name} {}\n", bytes.len()));
            hasher.update(bytes);
        }
        let id = format!("{}-{:.12}", manifest.name, hex::encode(hasher.finalize()));
        Ok(Self { title, manifest, id, files })
    }
}
