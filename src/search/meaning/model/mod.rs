//! The embedding model: from a text or a question to vectors.

mod encoder;
mod fetch;
mod files;
#[cfg(test)]
mod tests;
mod tokenizer;
mod weights;

use std::io::Read;
use std::path::Path;

use anyhow::Result;

use self::encoder::Encoder;
pub use self::fetch::{Fetched, Progress, fetch};
pub use self::files::MODEL_NAME;
use self::tokenizer::{Token, Tokenizer};
use self::weights::Weights;
use super::embedding::{Embedding, PassageVector};
use super::passages;
use super::rank::Question;
use super::vector::Vector;

/// How much of a question is read. A pasted page would take a fifth of a second.
const QUESTION_TOKENS: usize = 96;
const TAG_TOKENS: usize = 16;
const TITLE_TOKENS: usize = 48;

/// Strings that mean nothing. Their vectors show where the model puts such text.
const GIBBERISH: [&str; 9] = [
    "qpwo eiru tyal",
    "xcvbnm",
    "mmmmm nnnn",
    "k7q2w9z4",
    "snorble wuzzle",
    "vrtxgh",
    "ㅇㄴㅁㄹㅇ ㅎㅗㅓ",
    "꿹 쒫퉯",
    "뱌퍄 툐쿄",
];

const _: () = assert!(TAG_TOKENS + TITLE_TOKENS + passages::MAX_TOKENS <= encoder::MAX_TOKENS);

/// A note or a post. Any part may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Text<'a> {
    pub title: &'a str,
    pub tags: &'a [String],
    pub body: &'a str,
}

/// The loaded model, which threads may share.
///
/// Every method computes on the calling thread alone, and blocks it: async
/// code calls them through `spawn_blocking`.
pub struct Model {
    tokenizer: Tokenizer,
    encoder: Encoder,
    background: Vector,
}

impl Model {
    /// Fails where [`Model::load`] would, without taking its memory.
    pub fn check(folder: &Path) -> Result<()> {
        files::TOKENIZER.open(folder)?;
        files::WEIGHTS.open(folder)?;
        Ok(())
    }

    /// Loads the model from `folder`, and refuses any but the pinned files.
    pub fn load(folder: &Path) -> Result<Self> {
        let tokenizer = {
            let mut json = Vec::new();
            files::TOKENIZER.open(folder)?.read_to_end(&mut json)?;
            Tokenizer::from_json(&json)?
        };
        let weights = Weights::new(files::WEIGHTS.open(folder)?)?;
        let encoder = Encoder::load(weights)?;

        let mut gibberish = Vec::new();
        for text in GIBBERISH {
            let tokens: Vec<_> = tokenizer.tokens(text).collect();
            gibberish.push(Vector::quantize(&encoder.encode(&tokens)?));
        }
        let background = Vector::mean(&gibberish);
        Ok(Self {
            tokenizer,
            encoder,
            background,
        })
    }

    /// The vector of a text that means nothing. Every vector leans towards it.
    pub fn background(&self) -> Vector {
        self.background.clone()
    }

    pub fn embed_question(&self, question: &str) -> Result<Question> {
        let tokens: Vec<_> = self
            .tokenizer
            .tokens(question)
            .take(QUESTION_TOKENS)
            .collect();
        Ok(Question::new(self.embed(&tokens)?, &self.background))
    }

    /// Embeds each passage of `text` under its tags and title, which say what
    /// a passage from the middle is about.
    pub fn embed_text(&self, text: Text) -> Result<Embedding> {
        let tags = text.tags.iter().flat_map(|tag| self.tokenizer.tokens(tag));
        let title = self.tokenizer.tokens(text.title).take(TITLE_TOKENS);
        let heading: Vec<_> = tags.take(TAG_TOKENS).chain(title).collect();

        let mut tokens = Vec::new();
        let mut spans = Vec::new();
        for (span, word) in passages::words(text.body) {
            tokens.extend(self.tokenizer.tokens(word));
            spans.resize(
                tokens.len(),
                u32::try_from(span.start)?..u32::try_from(span.end)?,
            );
        }

        let mut embedding = Embedding::default();
        for passage in passages::divide(tokens.len()) {
            let span = spans[passage.start].start..spans[passage.end - 1].end;
            let vector = self.embed(&[&heading, &tokens[passage]].concat())?;
            embedding.passages.push(PassageVector { span, vector });
        }
        if tokens.is_empty() && !heading.is_empty() {
            let vector = self.embed(&heading)?;
            embedding
                .passages
                .push(PassageVector { span: 0..0, vector });
        }
        Ok(embedding)
    }

    fn embed(&self, tokens: &[Token]) -> Result<Vector> {
        Ok(Vector::quantize(&self.encoder.encode(tokens)?))
    }
}
