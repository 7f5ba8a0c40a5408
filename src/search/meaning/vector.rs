//! One vector, in the two precisions that search uses.

use serde::{Deserialize, Serialize};

/// How many values the model gives for a passage or a question.
pub(super) const DIMENSIONS: usize = 384;

/// The meaning of a passage or a question, at one byte a dimension.
///
/// Only its direction counts, so the scale that rounding used is not kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<i8>", try_from = "Vec<i8>")]
pub struct Vector(pub(super) [i8; DIMENSIONS]);

impl From<Vector> for Vec<i8> {
    fn from(vector: Vector) -> Self {
        vector.0.into()
    }
}

impl TryFrom<Vec<i8>> for Vector {
    type Error = std::array::TryFromSliceError;

    fn try_from(values: Vec<i8>) -> Result<Self, Self::Error> {
        values.as_slice().try_into().map(Self)
    }
}

impl Vector {
    /// Rounds `values` so that the largest of them fills a byte.
    pub fn quantize(values: &[f32; DIMENSIONS]) -> Self {
        let largest = values
            .iter()
            .copied()
            .map(f32::abs)
            .fold(f32::MIN_POSITIVE, f32::max);
        Self(values.map(|value| (value / largest * 127.0).round() as i8))
    }

    /// The cosine of the angle between the two: 1 for the same meaning.
    pub fn similarity(&self, other: &Self) -> f32 {
        let lengths = (self.dot(self) * other.dot(other)).sqrt();
        if lengths == 0.0 {
            return 0.0;
        }
        self.dot(other) / lengths
    }

    fn dot(&self, other: &Self) -> f32 {
        let pairs = self.0.iter().zip(&other.0);
        let sum: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        sum as f32
    }

    /// The direction that `vectors` have in common.
    pub(super) fn mean<'a>(vectors: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sums = [0.0; DIMENSIONS];
        for vector in vectors {
            let length = vector.dot(vector).sqrt().max(1.0);
            for (sum, &value) in sums.iter_mut().zip(&vector.0) {
                *sum += f32::from(value) / length;
            }
        }
        Self::quantize(&sums)
    }

    /// What is left of this vector after its part along `direction` is taken out.
    pub(super) fn without(&self, direction: &Self) -> [f32; DIMENSIONS] {
        let part = self.dot(direction) / direction.dot(direction).max(1.0);
        std::array::from_fn(|i| f32::from(self.0[i]) - part * f32::from(direction.0[i]))
    }
}

/// A vector at one bit a dimension: whether the value is positive.
#[derive(Clone, Copy)]
pub(super) struct Signs([u64; DIMENSIONS / 64]);

impl Signs {
    pub(super) fn of(values: &[f32; DIMENSIONS]) -> Self {
        let mut words = [0; DIMENSIONS / 64];
        for (word, values) in words.iter_mut().zip(values.as_chunks::<64>().0) {
            for (bit, &value) in values.iter().enumerate() {
                *word |= u64::from(value > 0.0) << bit;
            }
        }
        Self(words)
    }

    /// The Hamming distance, which grows with the angle between the vectors.
    pub(super) fn distance(&self, other: &Self) -> u32 {
        let pairs = self.0.iter().zip(&other.0);
        pairs.map(|(a, b)| (a ^ b).count_ones()).sum()
    }

    /// The sum of `vector`'s values where these signs are positive. It tells
    /// nearness better than the Hamming distance does, but more slowly.
    pub(super) fn agreement(&self, vector: &Vector) -> i32 {
        let mut sum = 0;
        for (word, values) in self.0.iter().zip(vector.0.as_chunks::<64>().0) {
            for (bit, &value) in values.iter().enumerate() {
                sum += i32::from(value) * ((word >> bit) & 1) as i32;
            }
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn dot(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[test]
    fn rounding_keeps_the_cosine() {
        let mut random = StdRng::seed_from_u64(1);
        for noise in [0.01, 1.0, 5.0, 1000.0] {
            let a = std::array::from_fn(|_| random.random_range(-1.0..1.0_f32));
            let b = a.map(|value| value + random.random_range(-noise..noise));
            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            let rounded = Vector::quantize(&a).similarity(&Vector::quantize(&b));
            assert!((exact - rounded).abs() < 0.001, "{rounded} is not {exact}");
        }
    }

    #[test]
    fn nothing_is_left_along_a_direction_that_is_taken_out() {
        let mut random = StdRng::seed_from_u64(2);
        let direction = Vector(std::array::from_fn(|_| random.random()));
        let other = Vector(std::array::from_fn(|_| random.random()));
        let both = Vector::mean([&direction, &other]);
        assert!(both.similarity(&direction) > 0.6);
        let rest = Vector::quantize(&both.without(&direction));
        assert!(rest.similarity(&direction).abs() < 0.01);
        assert!(rest.similarity(&other) > 0.95);
    }

    #[test]
    fn a_zero_vector_is_like_nothing() {
        let zero = Vector::quantize(&[0.0; DIMENSIONS]);
        assert_eq!(zero.similarity(&Vector([1; DIMENSIONS])), 0.0);
    }
}
