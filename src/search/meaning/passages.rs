//! Cuts a text into the passages that each get a vector.
//!
//! One vector cannot stand for a long note, and the model reads only 512
//! tokens. The number of passages is bounded, and with it what one text can
//! cost in time, storage and memory.

use std::ops::Range;

/// The most passages that a text has.
pub(super) const MAX_PASSAGES: usize = 16;
/// Passages are at most this long, in tokens, while that covers the text.
const USUAL_TOKENS: usize = 256;
/// How far they grow for a longer text. The model also reads the heading.
pub(super) const MAX_TOKENS: usize = 384;

/// The words of `body` that carry meaning, each with its place in bytes.
///
/// Addresses and bare punctuation (bullets, rules, braces) are left out: they
/// take many tokens and make unrelated notes look alike.
pub(super) fn words(body: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut next = 0;
    body.split(|c: char| c.is_ascii_whitespace())
        .filter_map(move |word| {
            let span = next..next + word.len();
            next = span.end + 1;
            let address = word.find("https://").or_else(|| word.find("http://"));
            let word = &word[..address.unwrap_or(word.len())];
            word.contains(char::is_alphanumeric).then_some((span, word))
        })
}

/// Divides `tokens` tokens into passages of equal length.
///
/// A text too long to cover is sampled evenly, from its start to its end.
pub(super) fn divide(tokens: usize) -> impl Iterator<Item = Range<usize>> {
    let count = tokens.div_ceil(USUAL_TOKENS).min(MAX_PASSAGES);
    (0..count).map(move |passage| {
        let length = tokens.div_ceil(count).min(MAX_TOKENS);
        let start = (tokens - length) * passage / (count - 1).max(1);
        start..start + length
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_cover_every_token_up_to_the_bound() {
        for tokens in 0..=MAX_PASSAGES * MAX_TOKENS {
            let mut covered = 0;
            for passage in divide(tokens) {
                assert!(passage.start <= covered, "a gap in {tokens} tokens");
                assert!((1..=MAX_TOKENS).contains(&passage.len()));
                covered = passage.end;
            }
            assert_eq!(covered, tokens);
        }
    }

    #[test]
    fn a_huge_text_is_sampled_from_its_start_to_its_end() {
        let passages: Vec<_> = divide(1_000_000).collect();
        assert_eq!(passages.len(), MAX_PASSAGES);
        assert_eq!(passages[0], 0..MAX_TOKENS);
        assert_eq!(
            passages[MAX_PASSAGES - 1],
            1_000_000 - MAX_TOKENS..1_000_000
        );
    }

    #[test]
    fn words_leave_out_addresses_and_punctuation_and_know_their_place() {
        let body = "## 배포\r\n\n* [docs](https://example.com) http://a.test |--| ok";
        let found: Vec<_> = words(body)
            .map(|(span, word)| (&body[span], word))
            .collect();
        let link = ("[docs](https://example.com)", "[docs](");
        assert_eq!(found, [("배포", "배포"), link, ("ok", "ok")]);
    }
}
