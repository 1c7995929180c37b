use std::ops::Range;

use callmem_domain::{Candidate, RecordType, Tier, Topic};

use crate::line::Line;

/// The score of what a rule found. Rules are not calibrated, and fire only on what they are sure of.
const RULE_SCORE: f32 = 0.95;

/// Something that the model or a rule pointed at, on its way to being a record.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: RecordType,
    pub turn: usize,
    /// Never empty.
    pub tokens: Range<usize>,
    pub tier: Tier,
    pub score: f32,
    pub topic: Option<Topic>,
    pub doubtful: bool,
    pub provisional: bool,
}

impl Finding {
    pub fn by_rule(kind: RecordType, turn: usize, tokens: Range<usize>) -> Self {
        Self {
            kind,
            turn,
            tokens,
            tier: Tier::Rule,
            score: RULE_SCORE,
            topic: None,
            doubtful: false,
            provisional: false,
        }
    }

    /// The candidate on whole tokens, unless it points at nothing.
    pub fn by_model(candidate: &Candidate, lines: &[Line]) -> Option<Self> {
        let Candidate { kind, span, score, topic, doubtful, provisional } = *candidate;
        let tokens = lines.get(span.turn)?.touched(span.chars())?;
        let score = if score.is_finite() { score } else { 0.0 };
        Some(Self { kind, turn: span.turn, tokens, tier: Tier::Span, score, topic, doubtful, provisional })
    }

    /// Orders findings as they stand in the call.
    pub fn place(&self) -> (usize, usize, usize) {
        (self.turn, self.tokens.start, self.tokens.end)
    }

    /// A name, a number, a date and the like, rather than an event or a secret.
    pub fn is_entity(&self) -> bool {
        !self.may_overlap() && !self.kind.is_secret_by_default()
    }

    /// An event, or a tenant's own task: it takes no words from another finding, and no rule has a say in it.
    pub fn may_overlap(&self) -> bool {
        self.kind.is_event() || self.kind.is_custom()
    }
}

/// A mark for each token of a call.
pub(crate) struct Marks<T>(Vec<Vec<Option<T>>>);

impl<T: Copy> Marks<T> {
    pub fn new(lines: &[Line]) -> Self {
        Self(lines.iter().map(|line| vec![None; line.tokens.len()]).collect())
    }

    pub fn set(&mut self, turn: usize, tokens: &Range<usize>, mark: T) {
        self.0[turn][tokens.clone()].fill(Some(mark));
    }

    pub fn at(&self, turn: usize, token: usize) -> Option<T> {
        self.0[turn][token]
    }

    /// The marks on a stretch, one for each marked token.
    pub fn on(&self, turn: usize, tokens: &Range<usize>) -> impl Iterator<Item = T> {
        self.0[turn][tokens.clone()].iter().flatten().copied()
    }

    /// The mark at the start of a stretch, if its end has one too.
    pub fn over(&self, turn: usize, tokens: &Range<usize>) -> Option<T> {
        self.at(turn, tokens.end - 1).and(self.at(turn, tokens.start))
    }
}

impl Marks<f32> {
    /// Keeps the highest score on each token.
    pub fn raise(&mut self, turn: usize, tokens: &Range<usize>, score: f32) {
        for mark in &mut self.0[turn][tokens.clone()] {
            *mark = Some(mark.map_or(score, |other| other.max(score)));
        }
    }
}

impl Marks<RecordType> {
    pub fn of<'a>(lines: &[Line], findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut marks = Self::new(lines);
        for finding in findings {
            marks.set(finding.turn, &finding.tokens, finding.kind);
        }
        marks
    }
}
