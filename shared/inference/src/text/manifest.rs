//! What a pack's `pack.json` says.

use std::collections::BTreeSet;

use callmem_domain::{Channel, Mode, Qualifier, RecordType, Span, Stance, Topic, Turn};
use serde::Deserialize;

use super::{reading::Reading, training::TrainedTurns};
use crate::{HubFile, graph::is_plain_name};

const FORMAT: u64 = 1;
/// BERT has no position embeddings beyond this.
const LONGEST_WINDOW: usize = 512;
const LONGEST_STRETCH: usize = 4096;
const LONGEST_NAME: usize = 64;
const MOST_TASKS: usize = 64;
/// Every load reads them.
const MOST_KNOWN_BYTES: usize = 64 << 10;
const MOST_KNOWN_TURNS: usize = 1000;

/// For each token the graph gives a logit of being inside a span of each task, one of beginning such a span, one for
/// each topic, and one of being said by the agent; then its features for the stance graph.
#[derive(Clone, Deserialize)]
pub struct Manifest {
    #[serde(default = "default_name")]
    pub name: String,
    pub weights: BaseFile,
    pub tokenizer: BaseFile,
    /// The most tokens in a window, markers included.
    window: usize,
    pub context: usize,
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub topics: Vec<Topic>,
    /// Whether it has the logit of being said by the agent.
    #[serde(default = "yes")]
    pub roles: bool,
    pub stance: Option<StanceHeads>,
    pub known_answers: KnownAnswers,
    pub dataset: Option<String>,
    #[serde(default)]
    pub turns: TrainedTurns,
}

/// One of the base encoder's files.
#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "a base's file needs its sha256 and, unless it is in the pack, a repo, revision and name"
)]
pub enum BaseFile {
    Hub(HubFile),
    /// It is in the pack.
    Own {
        sha256: String,
    },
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
#[derive(Clone, Deserialize)]
pub struct KnownAnswers {
    pub turns: Vec<Turn>,
    pub spans: Vec<KnownSpan>,
}

#[derive(Clone, Deserialize)]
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
            reading.candidates.iter().any(|found| found.kind == known.kind && found.span.matches(known.span))
                && (known.stance.is_none() || known.stance == reading.stance(known.kind, known.span))
        };
        let missed = self.spans.iter().filter(|known| !is_found(known));
        Vec::from_iter(BTreeSet::from_iter(missed.map(|known| known.kind)))
    }
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        /// Read first, since another format's fields may be any.
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let Version { format } = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        if format != FORMAT {
            let remedy = if format > FORMAT { ", so it needs a newer callmem" } else { "" };
            return Err(format!("its format is {format}, and this callmem reads {FORMAT}{remedy}"));
        }
        let mut manifest: Self = serde_json::from_slice(json).map_err(|error| error.to_string())?;
        // It was a folder's name, and will be typed in commands.
        let words = manifest.name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty());
        let name = words.collect::<Vec<_>>().join("-");
        manifest.name = if name.is_empty() { "pack".into() } else { format!("{name:.LONGEST_NAME$}") };
        manifest.check().map(|()| manifest)
    }

    fn check(&self) -> Result<(), String> {
        let kinds = BTreeSet::from_iter(self.tasks.iter().map(|task| task.kind));
        let known = &self.known_answers.turns;
        let is_plain = |name: &str| name.len() <= LONGEST_NAME && is_plain_name(name);
        let is_unpinned = |file: &BaseFile| matches!(file, BaseFile::Hub(file) if !file.is_pinned());
        if !self.dataset.as_deref().is_none_or(is_plain) {
            Err(format!("its dataset must be 1 to {LONGEST_NAME} letters, digits, '-', '_' or '.'"))
        } else if is_unpinned(&self.weights) || is_unpinned(&self.tokenizer) {
            Err("its base must be a plain name on the hub, pinned to a commit and a checksum".into())
        } else if self.window > LONGEST_WINDOW || self.capacity() / 3 <= self.context {
            Err(format!("its window must be over three times its context, and at most {LONGEST_WINDOW}"))
        } else if kinds.len() != self.tasks.len() || !(1..=MOST_TASKS).contains(&kinds.len()) {
            Err(format!("it must have 1 to {MOST_TASKS} tasks, each once"))
        } else if let Some(task) = self.tasks.iter().find(|task| !task.is_in_order()) {
            Err(format!("{} must have 0 < edge <= threshold <= sure <= 1", task.kind))
        } else if self.stance.as_ref().is_some_and(|heads| !heads.is_in_range()) {
            Err(format!("its stance's features, owned, before and after must be from 1 to {LONGEST_STRETCH}"))
        } else if known.len() > MOST_KNOWN_TURNS
            || known.iter().map(|it| it.text.len()).sum::<usize>() > MOST_KNOWN_BYTES
        {
            Err(format!("its known answers can be at most {MOST_KNOWN_TURNS} turns and {MOST_KNOWN_BYTES} bytes"))
        } else {
            Ok(())
        }
    }

    /// The tokens that a window has room for between its two markers.
    pub fn capacity(&self) -> usize {
        self.window.saturating_sub(2)
    }

    /// The one after the topics.
    pub fn agent_column(&self) -> usize {
        2 * self.tasks.len() + self.topics.len()
    }

    /// How many of a token's numbers are logits.
    pub fn logits(&self) -> usize {
        self.agent_column() + usize::from(self.roles)
    }

    /// How many numbers the graph gives for a token.
    pub fn width(&self) -> usize {
        self.logits() + self.stance.as_ref().map_or(0, |heads| heads.features)
    }
}

fn default_name() -> String {
    "default".into()
}

fn yes() -> bool {
    true
}
