use std::cmp::Ordering;

/// Where an entry is stored. Of two with one score the greater wins, which is the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub at: i64,
    pub block: i64,
    pub position: usize,
}

/// The highest scores of a stream, holding no more than twice as many as are wanted.
pub struct Best {
    limit: usize,
    /// What scores less cannot be among them.
    floor: f32,
    scored: Vec<(f32, Place)>,
}

impl Best {
    pub fn new(limit: usize) -> Self {
        Self { limit, floor: f32::NEG_INFINITY, scored: Vec::new() }
    }

    pub fn offer(&mut self, score: f32, place: Place) {
        if score >= self.floor {
            self.scored.push((score, place));
            if self.scored.len() / 2 > self.limit {
                self.trim();
            }
        }
    }

    pub fn places(mut self) -> Vec<Place> {
        self.trim();
        self.scored.into_iter().map(|(_, place)| place).collect()
    }

    fn trim(&mut self) {
        if self.scored.len() > self.limit {
            self.floor = self.scored.select_nth_unstable_by(self.limit, best_first).1.0;
            self.scored.truncate(self.limit);
        }
    }
}

fn best_first(a: &(f32, Place), b: &(f32, Place)) -> Ordering {
    b.0.total_cmp(&a.0).then(b.1.cmp(&a.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_highest_and_of_equals_the_latest() {
        let mut best = Best::new(3);
        for at in (0..100).map(|step| step * 37 % 100) {
            best.offer(if at == 5 { 2.0 } else { (at % 2) as f32 }, Place { at, block: 0, position: 0 });
        }
        let mut times = Vec::from_iter(best.places().iter().map(|place| place.at));
        times.sort();
        assert_eq!(times, [5, 97, 99]);
    }
}
