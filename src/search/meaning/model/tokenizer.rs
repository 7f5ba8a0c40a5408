//! Cuts text into the model's tokens: SentencePiece's unigram model.
//!
//! The `tokenizers` crate holds this vocabulary in a trie of 290 MB. A hash map
//! takes a tenth of that, and leaves only the Viterbi search to write. The
//! normalizer is the one that `tokenizers` uses.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use spm_precompiled::Precompiled;

/// A row of the model's token table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token(pub(super) u32);

impl Token {
    pub(super) const START: Self = Self(0);
    pub(super) const END: Self = Self(2);
    const UNKNOWN: Self = Self(3);
}

/// What a word's first piece begins with.
const WORD_START: char = '▁';
/// The longest piece of the vocabulary, in characters.
const LONGEST_PIECE: usize = 16;
/// How much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f32 = 10.0;

pub(super) struct Tokenizer {
    normalizer: Precompiled,
    pieces: HashMap<Box<str>, Piece>,
    unknown: Piece,
}

#[derive(Clone, Copy)]
struct Piece {
    token: Token,
    log_probability: f32,
}

/// The last step of the likeliest way to cut a word up to some character.
#[derive(Clone, Copy)]
struct Step {
    from: usize,
    token: Token,
    log_probability: f64,
}

impl Tokenizer {
    pub(super) fn from_json(json: &[u8]) -> Result<Self> {
        let file: TokenizerFile = serde_json::from_slice(json)?;
        let mut pieces = HashMap::with_capacity(file.model.vocab.len());
        let mut rarest = 0.0_f32;
        for (id, (text, log_probability)) in (0..).zip(file.model.vocab) {
            rarest = rarest.min(log_probability);
            pieces.insert(
                text,
                Piece {
                    token: Token(id),
                    log_probability,
                },
            );
        }
        // In a note, `<s>` is an HTML tag and not the model's marker.
        for marker in file.added_tokens {
            pieces.remove(&marker.content);
        }
        let unknown = Piece {
            token: Token::UNKNOWN,
            log_probability: rarest - UNKNOWN_PENALTY,
        };
        Ok(Self {
            normalizer: file.normalizer.normalizers.0,
            pieces,
            unknown,
        })
    }

    /// The tokens of `text`. Words are cut only as their tokens are asked for.
    pub(super) fn tokens(&self, text: &str) -> impl Iterator<Item = Token> {
        text.split_ascii_whitespace().flat_map(|word| {
            // Normalizing turns other kinds of space into plain ones.
            let normalized = self.normalizer.normalize_string(word);
            let words = normalized
                .split([' ', WORD_START])
                .filter(|word| !word.is_empty());
            words.flat_map(|word| self.cut(word)).collect::<Vec<_>>()
        })
    }

    /// Finds the likeliest sequence of pieces that spells `word`.
    fn cut(&self, word: &str) -> Vec<Token> {
        let word = format!("{WORD_START}{word}");
        let starts = word.char_indices().map(|(offset, _)| offset);
        let offsets: Vec<usize> = starts.chain([word.len()]).collect();
        let characters = offsets.len() - 1;

        let unreached = Step {
            from: 0,
            token: Token::UNKNOWN,
            log_probability: f64::NEG_INFINITY,
        };
        let mut best = vec![unreached; characters + 1];
        best[0].log_probability = 0.0;
        for from in 0..characters {
            for to in from + 1..=characters.min(from + LONGEST_PIECE) {
                let piece = match self.pieces.get(&word[offsets[from]..offsets[to]]) {
                    Some(piece) => piece,
                    None if to == from + 1 => &self.unknown,
                    None => continue,
                };
                let log_probability = best[from].log_probability + f64::from(piece.log_probability);
                if log_probability > best[to].log_probability {
                    best[to] = Step {
                        from,
                        token: piece.token,
                        log_probability,
                    };
                }
            }
        }

        let mut tokens = Vec::new();
        let mut position = characters;
        while position > 0 {
            tokens.push(best[position].token);
            position = best[position].from;
        }
        tokens.reverse();
        // A run of unknown characters is one token.
        tokens.dedup_by(|a, b| *a == Token::UNKNOWN && *b == Token::UNKNOWN);
        tokens
    }
}

/// The parts of `tokenizer.json` that are needed.
#[derive(Deserialize)]
struct TokenizerFile {
    added_tokens: Vec<AddedToken>,
    normalizer: Normalizers,
    model: Unigram,
}

#[derive(Deserialize)]
struct AddedToken {
    content: Box<str>,
}

#[derive(Deserialize)]
struct Normalizers {
    /// The second joins runs of spaces, as splitting into words does.
    normalizers: (Precompiled, IgnoredAny),
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(Box<str>, f32)>,
}
