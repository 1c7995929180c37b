//! A pack's files, and what its `pack.json` says.

use std::{borrow::Cow, collections::BTreeSet, fs, path::Path};

use callmem_domain::{RecordType, Span, Topic, Turn};
use serde::Deserialize;

use super::{BASE_WEIGHTS, decode::same_place, reading::Reading};
use crate::{Data, Error, Graph, HubFile};

const FORMAT: u32 = 1;
const MANIFEST: &str = "pack.json";
const GRAPH: &str = "graph.onnx";
const ADAPTER: &str = "adapter.safetensors";
/// BERT has no position embeddings beyond this.
const LONGEST_WINDOW: usize = 512;

/// For each token the graph gives a logit of being inside a span of each task, one of beginning such a span, one for
/// each topic, and one of being said by the agent.
#[derive(Deserialize)]
pub struct Manifest {
    format: u32,
    weights: HubFile,
    pub tokenizer: HubFile,
    /// The most tokens in a window, markers included.
    window: usize,
    pub context: usize,
    pub tasks: Vec<Task>,
    pub topics: Vec<Topic>,
    pub known_answers: KnownAnswers,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Task {
    #[serde(rename = "type")]
    pub kind: RecordType,
    /// A span runs as far as its words score this.
    pub edge: f32,
    /// A span is kept if it scores this,
    pub threshold: f32,
    /// and is doubtful unless it scores this.
    pub sure: f32,
    pub passed_gate: bool,
}

/// Spans that the pack found, beyond doubt, when it was exported.
#[derive(Deserialize)]
pub struct KnownAnswers {
    pub turns: Vec<Turn>,
    pub spans: Vec<KnownSpan>,
}

#[derive(Deserialize)]
pub struct KnownSpan {
    #[serde(rename = "type")]
    pub kind: RecordType,
    #[serde(flatten)]
    pub span: Span,
}

impl Task {
    /// A level that is not given moves only as far as it must to keep the three in order.
    pub fn set_levels(&mut self, threshold: Option<f32>, sure: Option<f32>) -> Result<(), String> {
        let threshold = threshold.unwrap_or(self.threshold.min(sure.unwrap_or(1.0)));
        let sure = sure.unwrap_or(self.sure.max(threshold));
        let changed = Self { edge: self.edge.min(threshold), threshold, sure, ..*self };
        if !changed.is_in_order() {
            return Err(format!("{} must have 0 < threshold <= sure <= 1; change those settings", self.kind));
        }
        *self = changed;
        Ok(())
    }

    fn is_in_order(&self) -> bool {
        [f32::MIN_POSITIVE, self.edge, self.threshold, self.sure, 1.0].is_sorted()
    }
}

impl KnownAnswers {
    /// The types, each once, with an answer that a reading of the turns lacks.
    pub fn missed_in(&self, reading: &Reading) -> Vec<RecordType> {
        let is_found = |known: &KnownSpan| {
            reading.candidates.iter().any(|found| found.kind == known.kind && same_place(found.span, known.span))
        };
        let missed = self.spans.iter().filter(|known| !is_found(known));
        Vec::from_iter(BTreeSet::from_iter(missed.map(|known| known.kind)))
    }
}

impl Manifest {
    /// The pack in `folder`, or the default one.
    pub fn read(folder: Option<&Path>) -> Result<(Self, Graph), Error> {
        let name = folder.map_or("default pack".into(), |folder| folder.display().to_string());
        let unfit = |problem| Error::model(&name, format!("{problem}; name a folder that models.trainer wrote"));
        let file = |file, default: &'static [u8]| match folder {
            Some(folder) => fs::read(folder.join(file))
                .map(Cow::Owned)
                .map_err(|error| unfit(format!("cannot read {file}: {error}"))),
            None => Ok(Cow::Borrowed(default)),
        };
        let json = file(MANIFEST, include_bytes!("../../../../models/default/pack.json"))?;
        let model = file(GRAPH, include_bytes!("../../../../models/default/graph.onnx"))?;
        let adapter = file(ADAPTER, include_bytes!("../../../../models/default/adapter.safetensors"))?;
        let manifest = Self::parse(&json).map_err(|problem| unfit(format!("{MANIFEST}: {problem}")))?;
        let weights = Data::Hub(manifest.weights.clone());
        let data = vec![(BASE_WEIGHTS.to_owned(), weights), (ADAPTER.to_owned(), Data::Bytes(adapter))];
        Ok((manifest, Graph { name, model, data }))
    }

    fn parse(json: &[u8]) -> Result<Self, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let manifest: Self = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        if manifest.format != FORMAT {
            Err(format!("its format is {}, and this callmem reads {FORMAT}", manifest.format))
        } else if manifest.window > LONGEST_WINDOW || manifest.capacity() / 3 <= manifest.context {
            Err(format!("its window must be over three times its context, and at most {LONGEST_WINDOW}"))
        } else if let Some(task) = manifest.tasks.iter().find(|task| !task.is_in_order()) {
            Err(format!("{} must have 0 < edge <= threshold <= sure <= 1", task.kind))
        } else if manifest.known_answers.spans.is_empty() {
            Err("it has no known answers".into())
        } else {
            Ok(manifest)
        }
    }

    /// The tokens that a window has room for between its two markers.
    pub fn capacity(&self) -> usize {
        self.window.saturating_sub(2)
    }

    /// How many logits a token has.
    pub fn width(&self) -> usize {
        2 * self.tasks.len() + self.topics.len() + 1
    }
}
