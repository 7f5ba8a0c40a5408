//! How a [`Document`] is laid out in tantivy.

use std::{ops::Range, sync::LazyLock};

use tantivy::{
    Index, TantivyDocument, Term,
    schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::{Token, TokenStream, Tokenizer},
};

use crate::search::{
    Audience, ChannelKey, Document, Key, PersonKey,
    text::{self, terms::Analyzer},
};

const TOKENIZER: &str = "words";
pub const KIND: &str = "kind";
pub const ID: &str = "id";
/// Microseconds since 1970.
pub const AT: &str = "at";

pub struct Fields {
    pub schema: Schema,
    /// All of the text, with the title and the tags. What is not here is not in those two either.
    pub text: Field,
    pub title: Field,
    pub tags: Field,
    pub labels: Field,
    kind: Field,
    id: Field,
    at: Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let words = TextFieldIndexing::default().set_tokenizer(TOKENIZER);
    let words = TextOptions::default()
        .set_indexing_options(words.set_index_option(IndexRecordOption::WithFreqsAndPositions));
    let whole = TextFieldIndexing::default()
        .set_tokenizer("raw")
        .set_fieldnorms(false);
    let mut builder = Schema::builder();
    Fields {
        text: builder.add_text_field("text", words.clone()),
        title: builder.add_text_field("title", words.clone()),
        tags: builder.add_text_field("tags", words),
        labels: builder
            .add_text_field("labels", TextOptions::default().set_indexing_options(whole)),
        kind: builder.add_u64_field(KIND, FAST),
        id: builder.add_i64_field(ID, FAST),
        at: builder.add_i64_field(AT, FAST),
        schema: builder.build(),
    }
});

/// A fact that documents are selected by.
pub enum Label<'a> {
    Key(Key),
    Kind(u8),
    Owner(&'a PersonKey),
    Shared,
    SharedIn(&'a ChannelKey),
    Author(&'a PersonKey),
    Channel(&'a ChannelKey),
    Tag(&'a str),
}

impl Label<'_> {
    fn text(&self) -> String {
        match self {
            Self::Key(key) => format!("key:{}:{}", key.kind, key.id),
            Self::Kind(kind) => format!("kind:{kind}"),
            Self::Owner(person) => format!("owner:{}", person.0),
            Self::Shared => "shared".to_owned(),
            Self::SharedIn(channel) => format!("shared:{}", channel.0),
            Self::Author(person) => format!("author:{}", person.0),
            Self::Channel(channel) => format!("channel:{}", channel.0),
            Self::Tag(tag) => format!("tag:{}", text::fold_tag(tag)),
        }
    }

    pub fn term(&self) -> Term {
        Term::from_field_text(FIELDS.labels, &self.text())
    }
}

pub fn lay_out(document: &Document) -> TantivyDocument {
    let fields = &*FIELDS;
    let mut laid_out = TantivyDocument::with_capacity(document.body.len() + 512);
    laid_out.add_u64(fields.kind, document.key.kind.into());
    laid_out.add_i64(fields.id, document.key.id);
    laid_out.add_i64(fields.at, document.at.timestamp_micros());
    laid_out.add_text(fields.title, &document.title);
    for text in [&document.title, &document.body, &document.extra] {
        laid_out.add_text(fields.text, text);
    }
    for tag in &document.tags {
        laid_out.add_text(fields.tags, tag);
        laid_out.add_text(fields.text, tag);
    }

    let mut labels = vec![Label::Key(document.key), Label::Kind(document.key.kind)];
    labels.extend(document.owner.as_ref().map(Label::Owner));
    labels.extend(document.author.as_ref().map(Label::Author));
    labels.extend(document.channel.as_ref().map(Label::Channel));
    labels.extend(document.tags.iter().map(|tag| Label::Tag(tag)));
    if let Audience::SharedIn(channel) = &document.audience {
        labels.extend([Label::Shared, Label::SharedIn(channel)]);
    }
    for label in labels {
        laid_out.add_text(fields.labels, label.text());
    }
    laid_out
}

pub fn register_tokenizer(index: &Index) {
    index
        .tokenizers()
        .register(TOKENIZER, WordTokenizer::default());
}

/// Hands the [`Analyzer`]'s terms to tantivy. Its buffers are used again for each text.
#[derive(Clone, Default)]
struct WordTokenizer {
    analyzer: Analyzer,
    letters: String,
    /// Each term's place in `letters`, and its position.
    terms: Vec<(Range<usize>, u32)>,
}

impl Tokenizer for WordTokenizer {
    type TokenStream<'a> = WordStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> WordStream<'a> {
        self.letters.clear();
        self.terms.clear();
        self.analyzer.analyze(&text::composed(text), |occurrence| {
            let start = self.letters.len();
            self.letters.push_str(occurrence.term);
            self.terms
                .push((start..self.letters.len(), occurrence.position));
        });
        // A pair spans two positions. Saying so of every term keeps a phrase from running on into
        // the next text.
        let token = Token {
            position_length: 2,
            ..Token::default()
        };
        WordStream {
            letters: &self.letters,
            terms: self.terms.iter(),
            token,
        }
    }
}

struct WordStream<'a> {
    letters: &'a str,
    terms: std::slice::Iter<'a, (Range<usize>, u32)>,
    token: Token,
}

impl TokenStream for WordStream<'_> {
    fn advance(&mut self) -> bool {
        let Some((bytes, position)) = self.terms.next() else {
            return false;
        };
        self.token.text.clear();
        self.token.text.push_str(&self.letters[bytes.clone()]);
        self.token.position = *position as usize;
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
