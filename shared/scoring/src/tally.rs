use callmem_domain::Span;

/// How many standard deviations hold 95%.
const Z: f64 = 1.96;

/// Which spans that were found answer to which labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matching {
    pub found: u32,
    /// How many of those have their label's very edges.
    pub exact: u32,
    pub missed: Vec<Span>,
    pub wrong: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub labelled: u32,
    pub found: u32,
    pub exact: u32,
    pub wrong: u32,
}

impl Matching {
    /// A label answers for one span. One that matches none counts neither way if it touches any of `ignored`.
    pub fn of(labels: Vec<Span>, spans: impl IntoIterator<Item = Span>, ignored: &[Span]) -> Self {
        let mut matching = Self { missed: labels, ..Self::default() };
        for span in spans {
            if let Some(at) = matching.missed.iter().position(|label| label.matches(span)) {
                matching.found += 1;
                matching.exact += u32::from(matching.missed.remove(at) == span);
            } else if !ignored.iter().any(|it| it.overlaps(span)) {
                matching.wrong.push(span);
            }
        }
        matching
    }

    pub fn tally(&self) -> Tally {
        let Self { found, exact, .. } = *self;
        Tally { labelled: found + self.missed.len() as u32, found, exact, wrong: self.wrong.len() as u32 }
    }
}

impl Tally {
    pub fn recall(self) -> f64 {
        share(self.found, self.labelled)
    }

    pub fn precision(self) -> f64 {
        share(self.found, self.found + self.wrong)
    }

    pub fn exactness(self) -> f64 {
        share(self.exact, self.found)
    }

    /// Wilson's, at 95%.
    pub fn recall_interval(self) -> [f64; 2] {
        let (labels, found, recall) = (f64::from(self.labelled), f64::from(self.found), self.recall());
        let reach = Z * (found * (1.0 - recall) + Z * Z / 4.0).sqrt();
        [-reach, reach].map(|reach| ((found + Z * Z / 2.0 + reach) / (labels + Z * Z)).clamp(0.0, 1.0))
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.labelled += other.labelled;
        self.found += other.found;
        self.exact += other.exact;
        self.wrong += other.wrong;
    }
}

fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn span(start: usize, end: usize) -> Span {
        Span { turn: 0, start, end }
    }

    #[test]
    fn intervals_are_wilsons() {
        let interval = |found, labelled| Tally { found, labelled, ..Tally::default() }.recall_interval();
        for (found, labelled, expected) in [(90, 100, "0.826 0.945"), (35, 35, "0.901 1.000"), (0, 0, "0.000 1.000")] {
            let [low, high] = interval(found, labelled);
            assert_eq!(format!("{low:.3} {high:.3}"), expected);
        }
    }

    #[test]
    fn a_label_answers_for_one_span_that_shares_half_of_each() {
        let found = [span(0, 5), span(0, 10), span(20, 24), span(41, 43)];
        let matching = Matching::of(vec![span(0, 10), span(20, 30)], found, &[span(40, 42)]);
        let (missed, wrong) = (vec![span(20, 30)], vec![span(0, 10), span(20, 24)]);
        assert_eq!(matching, Matching { found: 1, exact: 0, missed, wrong });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_label_and_span_is_counted_once(sides in [vec((0..30usize, 1..9usize), 0..8), vec((0..30usize, 1..9usize), 0..8)]) {
            let [labels, spans] = sides.map(|side| Vec::from_iter(side.into_iter().map(|(at, long)| span(at, at + long))));
            let tally = Matching::of(labels.clone(), spans.clone(), &[]).tally();
            prop_assert_eq!([tally.labelled, tally.found + tally.wrong], [labels.len() as u32, spans.len() as u32]);
            let [low, high] = tally.recall_interval();
            prop_assert!(low - 1e-9 <= tally.recall() && tally.recall() <= high + 1e-9);
        }
    }
}
