//! Vectors in one bit a dimension: on which side of their mean each lies.
//!
//! The query keeps its precision, and each code has a scale that makes the estimate unbiased, as in RaBitQ (Gao and
//! Long, 2024). Sentence vectors spread evenly enough over their dimensions to do without its rotation.

use std::iter;

use super::bytes::{Reader, Writer};
use crate::vector::{inverse_length, unit};

const SCALE_BYTES: usize = size_of::<f32>();

pub fn write(data: &mut Writer, vectors: &[&[u8]]) {
    let mut mean = vec![0.0; vectors.iter().map(|vector| vector.len()).max().unwrap_or(0).next_multiple_of(8)];
    for vector in vectors {
        mean.iter_mut().zip(unit(vector)).for_each(|(sum, value)| *sum += value);
    }
    mean.iter_mut().for_each(|sum| *sum /= vectors.len() as f32);
    data.list(mean.iter().map(|value| value.to_le_bytes()));

    let mut offsets = vec![0.0; mean.len()];
    for vector in vectors {
        offsets.iter_mut().zip(&mean).for_each(|(offset, mean)| *offset = -mean);
        offsets.iter_mut().zip(unit(vector)).for_each(|(offset, value)| *offset += value);
        let (squares, sizes) =
            offsets.iter().fold((0.0, 0.0), |(squares, sizes), x| (squares + x * x, sizes + x.abs()));
        data.array((squares / f32::max(sizes, f32::MIN_POSITIVE)).to_le_bytes());
        for eight in offsets.as_chunks::<8>().0 {
            data.array([eight.iter().rev().fold(0, |bits, &offset| bits << 1 | u8::from(offset > 0.0))]);
        }
    }
}

/// A query, ready to be compared with codes.
pub struct Probe {
    direction: Vec<f32>,
    /// For each byte of a code, what each of its values adds to the dot product, in units of `step`.
    tables: Vec<[i16; 256]>,
    step: f32,
}

impl Probe {
    pub fn new(vector: &[u8]) -> Self {
        let signed = |bits: usize, (bit, value): (usize, &u8)| {
            i16::from(value.cast_signed()) * if bits >> bit & 1 == 1 { 1 } else { -1 }
        };
        let table =
            |eight: &[u8]| std::array::from_fn(|bits| eight.iter().enumerate().map(|it| signed(bits, it)).sum());
        let direction = Vec::from_iter(unit(vector));
        Self { direction, tables: vector.chunks(8).map(table).collect(), step: inverse_length(vector) }
    }

    /// Reads what [`write`] wrote of `count` vectors, which must be all that is left.
    pub fn aim<'a>(&'a self, mut data: Reader<'a>, count: usize) -> Option<Estimates<'a>> {
        let mean = data.list()?;
        let to_mean = iter::zip(mean, &self.direction).map(|(&mean, value)| f32::from_le_bytes(mean) * value).sum();
        let width = SCALE_BYTES + mean.len() / 8;
        (data.0.len() == count * width).then_some(Estimates { probe: self, to_mean, width, codes: data.0 })
    }
}

pub struct Estimates<'a> {
    probe: &'a Probe,
    to_mean: f32,
    width: usize,
    codes: &'a [u8],
}

impl Estimates<'_> {
    /// About the cosine of the query and the vector at this position.
    pub fn at(&self, position: usize) -> f32 {
        let (scale, code) = self.codes[position * self.width..][..self.width].split_at(SCALE_BYTES);
        let scale = scale.try_into().map_or(0.0, f32::from_le_bytes);
        let sum: i32 =
            iter::zip(code, &self.probe.tables).map(|(&byte, table)| i32::from(table[usize::from(byte)])).sum();
        self.to_mean + scale * self.probe.step * sum as f32
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::Vector;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 8, ..ProptestConfig::default() })]

        /// Every value is positive, so signs alone would tell nothing.
        #[test]
        fn estimates_are_near_the_cosines(values in vec(vec(0.0f32..1.0, 381), 20)) {
            let vectors = Vec::from_iter(values.iter().map(|values| Vector::quantise(values)));
            let mut data = Writer::default();
            write(&mut data, &Vec::from_iter(vectors.iter().map(Vector::as_bytes)));
            let probe = Probe::new(vectors[0].as_bytes());
            let estimates = probe.aim(Reader(&data.0), vectors.len()).unwrap();
            for (position, vector) in vectors.iter().enumerate() {
                prop_assert!((estimates.at(position) - vectors[0].cosine(vector)).abs() < 0.07);
            }
            prop_assert!(probe.aim(Reader(&data.0[..data.0.len() - 1]), vectors.len()).is_none());
        }
    }
}
