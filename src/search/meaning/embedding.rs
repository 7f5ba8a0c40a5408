//! The vectors of one text, and the bytes that they are stored as.

use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::vector::{DIMENSIONS, Vector};

/// A vector for each passage of a text. A text without words has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Embedding {
    pub(super) passages: Vec<PassageVector>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PassageVector {
    /// Where the passage lies in the text's body, in bytes.
    pub(super) span: Range<u32>,
    pub(super) vector: Vector,
}

/// The passage of a text that is nearest to a question.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Match {
    pub(super) similarity: f32,
    pub(super) span: Range<usize>,
}

/// A passage is stored as its start and end (little-endian), then its vector.
const PASSAGE_BYTES: usize = 4 + 4 + DIMENSIONS;

impl Embedding {
    /// The first stored byte. Raise it when the model, the passages or the
    /// layout change, and add a migration that queues every text again.
    pub const VERSION: u8 = 1;

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![Self::VERSION];
        for PassageVector { span, vector } in &self.passages {
            bytes.extend(span.start.to_le_bytes());
            bytes.extend(span.end.to_le_bytes());
            bytes.extend(vector.0.map(i8::cast_unsigned));
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let Some((&Self::VERSION, bytes)) = bytes.split_first() else {
            bail!("the stored vectors are not of version {}", Self::VERSION);
        };
        let (passages, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "the stored vectors are cut short");
        let passages = passages.iter().map(read_passage).collect();
        Ok(Self { passages })
    }

    /// What the text as a whole is about, for finding related ones.
    pub fn topic(&self) -> Vector {
        Vector::mean(self.passages.iter().map(|passage| &passage.vector))
    }

    /// The passage nearest to `question`, unless the text has none.
    pub(super) fn best_match(&self, question: &Vector) -> Option<Match> {
        let matches = self.passages.iter().map(|passage| Match {
            similarity: passage.vector.similarity(question),
            span: passage.span.start as usize..passage.span.end as usize,
        });
        matches.max_by(|a, b| a.similarity.total_cmp(&b.similarity))
    }
}

/// Joins vectors that come from no text, for benchmarks.
impl FromIterator<Vector> for Embedding {
    fn from_iter<I: IntoIterator<Item = Vector>>(vectors: I) -> Self {
        let passages = vectors
            .into_iter()
            .map(|vector| PassageVector { span: 0..0, vector });
        Self {
            passages: passages.collect(),
        }
    }
}

fn read_passage(bytes: &[u8; PASSAGE_BYTES]) -> PassageVector {
    let [a, b, c, d, e, f, g, h, values @ ..] = *bytes;
    let start = u32::from_le_bytes([a, b, c, d]);
    let end = u32::from_le_bytes([e, f, g, h]);
    PassageVector {
        span: start..end,
        vector: Vector(values.map(u8::cast_signed)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_passages() -> Embedding {
        let first = PassageVector {
            span: 0..258,
            vector: Vector([-2; DIMENSIONS]),
        };
        let second = PassageVector {
            span: 259..70_000,
            vector: Vector([3; DIMENSIONS]),
        };
        Embedding {
            passages: vec![first, second],
        }
    }

    #[test]
    fn the_stored_layout_is_fixed_and_reads_back() {
        let bytes = two_passages().to_bytes();
        assert_eq!(bytes[..10], [1, 0, 0, 0, 0, 2, 1, 0, 0, 254]);
        assert_eq!(bytes.len(), 1 + 2 * 392);
        for embedding in [two_passages(), Embedding::default()] {
            assert_eq!(
                Embedding::from_bytes(&embedding.to_bytes()).unwrap(),
                embedding
            );
        }
    }

    #[test]
    fn other_versions_and_cut_bytes_are_refused() {
        let mut bytes = two_passages().to_bytes();
        assert!(Embedding::from_bytes(&[]).is_err());
        assert!(Embedding::from_bytes(&bytes[..500]).is_err());
        bytes[0] += 1;
        assert!(Embedding::from_bytes(&bytes).is_err());
    }

    #[test]
    fn the_nearest_passage_stands_for_the_text() {
        let question = Vector([1; DIMENSIONS]);
        let found = two_passages().best_match(&question);
        assert_eq!(
            found,
            Some(Match {
                similarity: 1.0,
                span: 259..70_000
            })
        );
        assert_eq!(Embedding::default().best_match(&question), None);
    }
}
