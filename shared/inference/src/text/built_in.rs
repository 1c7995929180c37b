//! The packs that callmem comes with.

use std::collections::BTreeMap;

use callmem_domain::RecordType;
use serde::Deserialize;

pub const DEFAULT: &str = "default";
pub const ACCURATE: &str = "accurate";
/// In F2. A smaller lead is one label's worth.
const LEAST_LEAD: f64 = 0.02;

/// Files, by name.
type Folder = &'static [(&'static str, &'static [u8])];

macro_rules! compiled_in {
    ($pack:literal: $($file:literal),*) => {
        ($pack, &[$(($file, include_bytes!(concat!("../../../../models/", $pack, "/", $file)))),*])
    };
}

static PACKS: &[(&str, Folder)] = &[
    compiled_in!("default": "pack.json", "gate.json", "graph.onnx", "stance.onnx", "adapter.safetensors"),
    compiled_in!("accurate": "pack.json", "gate.json", "graph.onnx", "adapter.safetensors"),
];

/// The trainer's gate report.
#[derive(Deserialize)]
struct Report {
    tasks: BTreeMap<RecordType, Figures>,
}

#[derive(Deserialize)]
struct Figures {
    passed: bool,
    recall: f64,
    precision: f64,
}

pub fn folder(pack: &str) -> Option<Folder> {
    PACKS.iter().find(|(name, _)| *name == pack).map(|&(_, files)| files)
}

/// The tasks, but for secrets, that the accurate pack does better than the default one, by their gate reports.
pub fn won_by_accurate() -> Vec<RecordType> {
    let report = |pack| {
        let (_, json) = folder(pack)?.iter().find(|(name, _)| *name == "gate.json")?;
        serde_json::from_slice::<Report>(json).ok()
    };
    let [accurate, default] = [ACCURATE, DEFAULT].map(|pack| report(pack).expect("built-in packs have gate reports"));
    accurate.wins_over(&default)
}

impl Report {
    fn wins_over(&self, other: &Self) -> Vec<RecordType> {
        let wins = |(task, own): &(&RecordType, &Figures)| {
            !task.is_secret_by_default() && other.tasks.get(task).is_some_and(|theirs| own.beats(theirs))
        };
        self.tasks.iter().filter(wins).map(|(&task, _)| task).collect()
    }
}

impl Figures {
    fn beats(&self, other: &Self) -> bool {
        self.passed && (!other.passed || self.f2() > other.f2() + LEAST_LEAD)
    }

    /// It favours recall, as thresholds do.
    fn f2(&self) -> f64 {
        5.0 * self.precision * self.recall / (4.0 * self.precision + self.recall).max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::RecordType::*;

    use super::*;
    use crate::text::PackFiles;

    #[test]
    fn each_is_well_formed_and_has_its_report() {
        for (name, _) in PACKS {
            assert!(PackFiles::read(Some(name.as_ref())).unwrap().has_known_answers());
        }
        assert!(!won_by_accurate().is_empty());
    }

    #[test]
    fn a_task_is_won_by_passing_or_by_doing_better_and_a_secret_never() {
        let report = |all: [(f64, f64); 5]| {
            let figures = all.map(|(recall, precision)| Figures { passed: recall >= 0.9, recall, precision });
            Report { tasks: [Place, Money, Date, Time, Password].into_iter().zip(figures).collect() }
        };
        let theirs = report([(0.89, 1.0), (0.9, 0.9), (0.9, 0.9), (0.5, 0.5), (0.5, 0.5)]);
        let own = report([(0.9, 0.7), (0.95, 0.88), (0.91, 0.9), (0.89, 1.0), (1.0, 1.0)]);
        assert_eq!(own.wins_over(&theirs), [Place, Money]);
    }
}
