mod grounding;
mod languages;
mod live;
mod masking;
mod metadata;
mod properties;
mod records;
mod roles;
mod values;

use callmem_domain::{Candidate, RecordType, Role, Span, Turn};
use callmem_extraction::{Extraction, ExtractionSettings, Extractor};

/// A Wednesday.
const USUAL_TIME: &str = "2026-06-10T15:00:00-04:00";

/// A call written as turns parted by ` / `, each after `A: ` for the agent or `C: ` for the customer.
///
/// `{kind words}` is a candidate of the model's, and `{kind? words}` a doubtful one.
struct Call {
    turns: Vec<Turn>,
    candidates: Vec<Candidate>,
    settings: ExtractionSettings,
    started_at: Option<&'static str>,
}

impl Call {
    fn new(script: &str) -> Self {
        let (mut turns, mut candidates) = (Vec::new(), Vec::new());
        for (turn, line) in script.split(" / ").enumerate() {
            let (role, mut rest) = match line.split_at_checked(3) {
                Some(("A: ", rest)) => (Role::Agent, rest),
                Some(("C: ", rest)) => (Role::Customer, rest),
                _ => (Role::Unknown, line),
            };
            let mut text = String::new();
            while let Some((before, marked)) = rest.split_once('{') {
                let (kind, marked) = marked.split_once(' ').unwrap();
                let (words, after) = marked.split_once('}').unwrap();
                text += before;
                let start = text.chars().count();
                text += words;
                let span = Span { turn, start, end: text.chars().count() };
                let doubtful = kind.ends_with('?');
                candidates.push(Candidate { doubtful, ..candidate(kind.trim_end_matches('?').parse().unwrap(), span) });
                rest = after;
            }
            turns.push(Turn::new(role, text + rest));
        }
        Self { turns, candidates, settings: ExtractionSettings::default(), started_at: Some(USUAL_TIME) }
    }

    fn in_region(mut self, region: &str) -> Self {
        self.settings.region = region.into();
        self
    }

    fn extract(self) -> Extraction {
        let started_at = self.started_at.map(|time| time.parse().unwrap());
        Extractor::new(&self.settings).unwrap().extract(self.turns, &self.candidates, started_at)
    }
}

fn candidate(kind: RecordType, span: Span) -> Candidate {
    Candidate { kind, span, score: 0.9, topic: None, doubtful: false, provisional: false }
}

/// Runs every case, and fails with all that went wrong.
#[track_caller]
fn check<'a>(cases: impl IntoIterator<Item = (&'a str, String)>, outcome: impl Fn(&str) -> String) {
    let wrong = |(input, expected): (&str, String)| {
        let found = outcome(input);
        (found != expected).then(|| format!("{input}\n  expected {expected}\n     found {found}"))
    };
    let faults: Vec<String> = cases.into_iter().filter_map(wrong).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}
