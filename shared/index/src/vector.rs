/// A direction in one signed byte a dimension. Its length is not kept, as only angles are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector(Vec<u8>);

impl Vector {
    pub fn quantise(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self(values.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()).collect())
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        Angles::to(self).cosine(&other.0)
    }

    /// Its values at a length of one.
    pub fn direction(&self) -> Vec<f32> {
        unit(&self.0).collect()
    }

    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = i16> {
        self.0.iter().map(wide)
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Compares one vector with many.
pub(crate) struct Angles {
    /// Widened, which lets the compiler multiply and add many at a time.
    values: Vec<i16>,
    square: f32,
}

impl Angles {
    pub fn to(vector: &Vector) -> Self {
        Self { values: vector.0.iter().map(wide).collect(), square: square(&vector.0) }
    }

    pub fn cosine(&self, other: &[u8]) -> f32 {
        let dot: i32 = self.values.iter().zip(other).map(|(&a, b)| i32::from(a) * i32::from(wide(b))).sum();
        let lengths = (self.square * square(other)).sqrt();
        if lengths > 0.0 { dot as f32 / lengths } else { 0.0 }
    }
}

/// The values of a vector, scaled to a length of one.
pub(crate) fn unit(vector: &[u8]) -> impl Iterator<Item = f32> {
    let scale = inverse_length(vector);
    vector.iter().map(move |byte| f32::from(wide(byte)) * scale)
}

pub(crate) fn inverse_length(vector: &[u8]) -> f32 {
    square(vector).max(1.0).sqrt().recip()
}

fn square(vector: &[u8]) -> f32 {
    vector.iter().map(|byte| i32::from(wide(byte)).pow(2)).sum::<i32>() as f32
}

fn wide(byte: &u8) -> i16 {
    byte.cast_signed().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_angles_whatever_the_length() {
        let cosine = |a: [f32; 2], b: [f32; 2]| Vector::quantise(&a).cosine(&Vector::quantise(&b));
        assert!((cosine([0.03, 0.04], [4.0, 3.0]) - 0.96).abs() < 0.005);
        assert_eq!(cosine([1.0, 0.0], [-2.0, 0.0]), -1.0);
        assert_eq!(cosine([0.0, 0.0], [1.0, 1.0]), 0.0);
    }
}
