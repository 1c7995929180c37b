//! Makes many vectors of a few, with the spread that real ones have.

use callmem_index::Vector;
use fastrand::Rng;

/// Enough that no one pair of real vectors shows in the sum.
const DIFFERENCES: usize = 4;

pub struct Noise {
    real: Vec<Vec<f32>>,
    /// The median cosine of a real vector and its nearest neighbour, and so of two copies of one vector.
    pub nearness: f32,
}

impl Noise {
    pub fn like(real: &[&Vector]) -> Self {
        let nearest = |at: usize| {
            let others = real[..at].iter().chain(&real[at + 1..]);
            others.map(|other| real[at].cosine(other)).fold(0.0, f32::max)
        };
        let mut nearest = Vec::from_iter((0..real.len()).map(nearest));
        nearest.sort_by(f32::total_cmp);
        Self { real: real.iter().map(|vector| vector.direction()).collect(), nearness: nearest[nearest.len() / 2] }
    }

    /// Adds differences between real vectors, so that copies vary most in the directions that sentences do.
    pub fn copy(&self, vector: &Vector, random: &mut Rng) -> Vector {
        let mut values = vector.direction();
        let mut noise = vec![0.0; values.len()];
        for _ in 0..DIFFERENCES {
            let [to, from] = [(); 2].map(|()| &self.real[random.usize(..self.real.len())]);
            noise.iter_mut().zip(to).zip(from).for_each(|((sum, to), from)| *sum += to - from);
        }
        // Two copies share only the original, so their cosine is 1 / (1 + the square of the noise's length).
        let square: f32 = noise.iter().map(|value| value * value).sum();
        let scale = ((1.0 / self.nearness - 1.0) / square).sqrt();
        values.iter_mut().zip(noise).for_each(|(value, noise)| *value += scale * noise);
        Vector::quantise(&values)
    }
}
