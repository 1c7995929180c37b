//! A pack's files, and what its `pack.json` says.

use std::{borrow::Cow, collections::BTreeSet, fs, path::Path};

use callmem_domain::{Channel, Mode, Qualifier, RecordType, Span, Stance, Topic, Turn};
use serde::Deserialize;

use super::{BASE_WEIGHTS, decode::same_place, reading::Reading};
use crate::{Data, Error, Graph, HubFile};

const FORMAT: u32 = 1;
const MANIFEST: &str = "pack.json";
const GRAPH: &str = "graph.onnx";
const STANCE_GRAPH: &str = "stance.onnx";
const ADAPTER: &str = "adapter.safetensors";
/// BERT has no position embeddings beyond this.
const LONGEST_WINDOW: usize = 512;
const LONGEST_STRETCH: usize = 4096;

pub struct Files {
    pub manifest: Manifest,
    pub graph: Graph,
    pub stance_graph: Option<Graph>,
}

/// For each token the graph gives a logit of being inside a span of each task, one of beginning such a span, one for
/// each topic, and one of being said by the agent; then its features for the stance graph.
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
    pub stance: Option<StanceHeads>,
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

/// For each token the stance graph gives the probability of being the customer's and another's, of each mode, of no
/// qualifier and each qualifier, and of each channel's being unmentioned, allowed and ruled out.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct StanceHeads {
    /// How many numbers the stance graph takes for each token.
    pub features: usize,
    /// It answers for this many tokens at a time,
    pub owned: usize,
    /// and reads this many on either side of them.
    pub before: usize,
    pub after: usize,
    modes: Vec<Mode>,
    qualifiers: Vec<Qualifier>,
    channels: Vec<Channel>,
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
    pub stance: Option<Stance>,
}

impl StanceHeads {
    pub const CUSTOMER: usize = 0;
    const FIRST_MODE: usize = 2;

    /// Each with its column.
    pub fn modes(&self) -> impl Iterator<Item = (Mode, usize)> {
        self.modes.iter().copied().zip(Self::FIRST_MODE..)
    }

    pub fn qualifiers(&self) -> impl Iterator<Item = (Qualifier, usize)> {
        self.qualifiers.iter().copied().zip(Self::FIRST_MODE + self.modes.len() + 1..)
    }

    /// Each with the columns of its being allowed and ruled out.
    pub fn channels(&self) -> impl Iterator<Item = (Channel, usize, usize)> {
        let firsts = (self.width() - 3 * self.channels.len()..).step_by(3);
        self.channels.iter().zip(firsts).map(|(&channel, first)| (channel, first + 1, first + 2))
    }

    pub fn width(&self) -> usize {
        Self::FIRST_MODE + self.modes.len() + 1 + self.qualifiers.len() + 3 * self.channels.len()
    }

    fn is_in_range(&self) -> bool {
        [self.features, self.owned, self.before, self.after].iter().all(|size| (1..=LONGEST_STRETCH).contains(size))
    }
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
                && (known.stance.is_none() || known.stance == reading.stance(known.kind, known.span))
        };
        let missed = self.spans.iter().filter(|known| !is_found(known));
        Vec::from_iter(BTreeSet::from_iter(missed.map(|known| known.kind)))
    }
}

impl Manifest {
    /// The pack in `folder`, or the default one.
    pub fn read(folder: Option<&Path>) -> Result<Files, Error> {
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
        let adapter = (ADAPTER.to_owned(), Data::Bytes(adapter));
        let stance_graph = manifest.stance.as_ref().map(|_| {
            let model = file(STANCE_GRAPH, include_bytes!("../../../../models/default/stance.onnx"))?;
            Ok::<_, Error>(Graph { name: name.clone(), model, data: vec![adapter.clone()] })
        });
        let data = vec![(BASE_WEIGHTS.to_owned(), weights), adapter];
        Ok(Files { manifest, stance_graph: stance_graph.transpose()?, graph: Graph { name, model, data } })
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
        } else if manifest.stance.as_ref().is_some_and(|heads| !heads.is_in_range()) {
            Err(format!("its stance's features, owned, before and after must be from 1 to {LONGEST_STRETCH}"))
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

    /// The last of a token's logits.
    pub fn agent_column(&self) -> usize {
        2 * self.tasks.len() + self.topics.len()
    }

    /// How many numbers the graph gives for a token.
    pub fn width(&self) -> usize {
        self.agent_column() + 1 + self.stance.as_ref().map_or(0, |heads| heads.features)
    }
}
