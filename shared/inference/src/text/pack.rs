use std::{
    path::Path,
    time::{Duration, Instant},
};

use callmem_domain::{RecordType, Role, Span, Turn};

use super::{
    decode::ReadTurn,
    encoder::{Encoder, Sequence},
    files::PackFiles,
    manifest::Manifest,
    reading::{Reading, Stances},
    stance::StanceReader,
    tokens::{Token, Tokenizer, role_style},
    windows::{Window, windows},
};
use crate::{Engine, Error, spread::spread};

/// Windows are encoded this many at a time, and finished turns decoded, so a long call's logits are never all held.
const ROUND_WINDOWS: usize = 384;
/// Fewer turns are not worth another thread.
const TOKENIZED_AT_ONCE: usize = 128;

/// An encoder, with an adapter and heads, that points at spans.
pub struct Pack {
    id: String,
    name: String,
    manifest: Manifest,
    tokenizer: Tokenizer,
    encoder: Encoder,
    stance: Option<StanceReader>,
    failed: Vec<RecordType>,
    threads: usize,
}

/// What a pack's graphs alone cost on a call.
#[derive(Clone, Copy, Debug)]
pub struct BarePass {
    /// The call's own tokens, without markers or overlap.
    pub tokens: usize,
    pub windows: usize,
    pub encoder: Duration,
    pub stances: Duration,
}

/// A call's turns end to end, each followed by the closing marker.
struct Stream {
    tokens: Vec<Vec<Token>>,
    roles: Vec<Role>,
    turn_ends: Vec<usize>,
    whole: Sequence,
}

impl Stream {
    /// Where each token lies, up to the start of the next. A marker lies nowhere.
    fn places(&self) -> impl Iterator<Item = Option<Span>> {
        self.tokens.iter().enumerate().flat_map(|(turn, said)| {
            let place = move |(at, token): (usize, &Token)| {
                let end = said.get(at + 1).map_or(token.chars.end, |next| next.chars.start);
                Some(Span { turn, start: token.chars.start, end })
            };
            said.iter().enumerate().map(place).chain([None])
        })
    }
}

impl Pack {
    /// Loads the pack in `folder`, or the default one.
    pub fn load(engine: &Engine, folder: Option<&Path>) -> Result<Self, Error> {
        let files = PackFiles::read(folder)?;
        if !files.has_known_answers() {
            return Err(Error::model(files.title, "it has no known answers; train it for longer"));
        }
        Self::from_files(engine, &files)
    }

    /// Checks its known answers: a broken encoder would otherwise find nothing, which looks like a call with nothing
    /// in it. Missing a secret is an error, since nothing could be masked; any other miss puts its task among the
    /// [`Self::failed_tasks`].
    pub fn from_files(engine: &Engine, files: &PackFiles) -> Result<Self, Error> {
        let (id, name, manifest) = (files.id().into(), files.title.clone(), files.manifest.clone());
        let tokenizer = Tokenizer::from_data(engine, &files.tokenizer())?;
        let encoder = Encoder::load(engine, files.graph(), manifest.width())?;
        let stance = files.stance_graph().zip(manifest.stance.clone());
        let stance = stance.map(|(graph, heads)| StanceReader::load(engine, graph, heads)).transpose()?;
        let (failed, threads) = (Vec::new(), engine.threads());
        let mut pack = Self { id, name, manifest, tokenizer, encoder, stance, failed, threads };

        let known = &pack.manifest.known_answers;
        pack.failed = known.missed_in(&pack.read(&known.turns)?);
        if let Some(secret) = pack.failed.iter().find(|kind| kind.is_secret_by_default()) {
            let remedy = "restore the pack's files, or use another ONNX Runtime";
            return Err(Error::model(pack.name, format!("it misses the {secret} in its known answers; {remedy}")));
        }
        Ok(pack)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Refuses a pack that could not be the main one, which tells roles and finds every secret.
    pub fn check_main(&self) -> Result<(), Error> {
        let tasks = self.tasks();
        let secret = RecordType::BUILT_IN.iter().find(|kind| kind.is_secret_by_default() && !tasks.contains(kind));
        let Some(lack) = secret.map(RecordType::as_str).or((!self.manifest.roles).then_some("roles")) else {
            return Ok(());
        };
        let remedy = "`callmem models add` lets it serve beside the main pack";
        Err(Error::model(&self.name, format!("it has no head for {lack}, so it cannot be the main pack; {remedy}")))
    }

    /// For a pack that another gate than its trainer's decides on.
    pub fn pass_gate(&mut self) {
        self.manifest.tasks.iter_mut().for_each(|task| task.passed_gate = true);
    }

    /// The types that the pack was trained to find, failed ones included.
    pub fn tasks(&self) -> Vec<RecordType> {
        self.manifest.tasks.iter().map(|task| task.kind).collect()
    }

    pub fn has_passed_gate(&self, kind: RecordType) -> bool {
        self.manifest.tasks.iter().any(|task| task.kind == kind && task.passed_gate)
    }

    /// The tasks that missed a known answer, and so give no candidates and no stances.
    pub fn failed_tasks(&self) -> &[RecordType] {
        &self.failed
    }

    /// Overrides the score from which a task's spans are kept, or that from which they are beyond doubt.
    pub fn set_thresholds(&mut self, kind: RecordType, threshold: Option<f32>, sure: Option<f32>) -> Result<(), Error> {
        let task = self.manifest.tasks.iter_mut().find(|task| task.kind == kind);
        let task = task.ok_or_else(|| format!("it has no task for {kind}; remove that type's thresholds"));
        task.and_then(|task| task.set_levels(threshold, sure)).map_err(|problem| Error::model(&self.name, problem))
    }

    pub fn read(&self, turns: &[Turn]) -> Result<Reading, Error> {
        let stream = self.stream(turns, |turn| turn.role)?;
        let mut candidates = Vec::new();
        let mut places = stream.places();
        let tokens = stream.whole.ids.len();
        let mut stances = self.stance.as_ref().map(|reader| (reader.pass(tokens), Stances::new(reader.heads.clone())));
        let read_stances = |rows: &[f32]| {
            let Some((pass, stances)) = &mut stances else { return Ok(()) };
            let features = rows.chunks(self.manifest.width()).map(|row| &row[self.manifest.logits()..]);
            stances.extend(&pass.advance(features)?, &mut places);
            Ok(())
        };
        self.each_turn(&stream, read_stances, |turn| candidates.extend(turn.candidates()))?;
        candidates.retain(|candidate| !self.failed.contains(&candidate.kind));
        Ok(Reading { candidates, stances: stances.map(|(_, stances)| stances), failed: self.failed.clone() })
    }

    /// For each turn, how likely it is that the agent said it, going by the words and not by any role given.
    pub fn agent_probabilities(&self, turns: &[Turn]) -> Result<Vec<f32>, Error> {
        if !self.manifest.roles {
            return Err(Error::model(&self.name, "it has no head for roles; use another as the main pack"));
        }
        let mut probabilities = Vec::with_capacity(turns.len());
        let stream = self.stream(turns, |_| Role::Unknown)?;
        self.each_turn(&stream, |_| Ok(()), |turn| probabilities.push(turn.agent_probability()))?;
        Ok(probabilities)
    }

    /// Times the forward passes of [`Self::read`] alone, on the same batches and threads.
    pub fn bare_pass(&self, turns: &[Turn]) -> Result<BarePass, Error> {
        let stream = self.stream(turns, |turn| turn.role)?;
        let windows = self.windows(&stream);
        let mut encoder = Duration::ZERO;
        for round in windows.chunks(ROUND_WINDOWS) {
            let (sequences, began) = (self.sequences(&stream, round), Instant::now());
            self.encoder.run(&sequences, |_| ())?;
            encoder += began.elapsed();
        }
        let began = Instant::now();
        if let Some(reader) = &self.stance {
            // Its time does not depend on the features' values.
            let (row, tokens) = (vec![0.5; reader.heads.features], stream.whole.ids.len());
            reader.pass(tokens).advance(std::iter::repeat_n(&row[..], tokens))?;
        }
        let tokens = stream.tokens.iter().map(Vec::len).sum();
        Ok(BarePass { tokens, windows: windows.len(), encoder, stances: began.elapsed() })
    }

    fn stream(&self, turns: &[Turn], role: impl Fn(&Turn) -> Role) -> Result<Stream, Error> {
        let shares = spread(&Vec::from_iter(turns.chunks(TOKENIZED_AT_ONCE)), self.threads, |turns| {
            turns.iter().map(|turn| self.tokenizer.tokenize(&turn.text)).collect::<Result<Vec<_>, _>>()
        })?;
        let tokens = Vec::from_iter(shares.into_iter().flatten());
        let roles: Vec<Role> = turns.iter().map(role).collect();
        let mut whole = Sequence::default();
        let mut turn_ends = Vec::with_capacity(turns.len());
        for (said, &role) in tokens.iter().zip(&roles) {
            whole.ids.extend(said.iter().map(|token| token.id).chain([self.tokenizer.close]));
            whole.styles.extend(said.iter().map(|token| token.style(role)).chain([role_style(role)]));
            turn_ends.push(whole.ids.len());
        }
        Ok(Stream { tokens, roles, turn_ends, whole })
    }

    fn windows(&self, stream: &Stream) -> Vec<Window> {
        windows(&stream.turn_ends, self.manifest.capacity(), self.manifest.context)
    }

    fn sequences(&self, stream: &Stream, windows: &[Window]) -> Vec<Sequence> {
        let marker_style = |at| role_style(stream.roles[stream.turn_ends.partition_point(|&end| end <= at)]);
        let sequence = |Window { read, .. }: &Window| {
            let mut ids = [&[self.tokenizer.open], &stream.whole.ids[read.clone()]].concat();
            let mut styles = [&[marker_style(read.start)], &stream.whole.styles[read.clone()]].concat();
            if ids.last() != Some(&self.tokenizer.close) {
                ids.push(self.tokenizer.close);
                styles.push(marker_style(read.end - 1));
            }
            Sequence { ids, styles }
        };
        windows.iter().map(sequence).collect()
    }

    /// Visits the turns in order, each with its logits joined from however many windows own its tokens.
    /// `on_rows` is given every token's row, the markers' too, a round at a time.
    fn each_turn(
        &self,
        stream: &Stream,
        mut on_rows: impl FnMut(&[f32]) -> Result<(), Error>,
        mut visit: impl FnMut(ReadTurn),
    ) -> Result<(), Error> {
        let width = self.manifest.width();
        let mut unvisited = stream.tokens.iter().enumerate().peekable();
        let mut pending = Vec::new();
        for round in self.windows(stream).chunks(ROUND_WINDOWS) {
            let outputs = self.encoder.run(&self.sequences(stream, round), <[f32]>::to_vec)?;
            let seen = pending.len();
            for (Window { read, owned }, logits) in round.iter().zip(outputs) {
                let skipped = 1 + owned.start - read.start;
                pending.extend_from_slice(&logits[skipped * width..][..owned.len() * width]);
            }
            on_rows(&pending[seen..])?;
            let mut used = 0;
            while let Some((index, tokens)) = unvisited.next_if(|(_, said)| used + said.len() * width < pending.len()) {
                let logits = &pending[used..][..tokens.len() * width];
                visit(ReadTurn { manifest: &self.manifest, index, tokens, logits });
                used += (tokens.len() + 1) * width;
            }
            pending.drain(..used);
        }
        Ok(())
    }
}
