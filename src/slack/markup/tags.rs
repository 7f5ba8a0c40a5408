//! Finds `#tags`.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::document::Block;

const MAX_TAG_CHARS: usize = 50;
const MAX_TAGS: usize = 1000;

pub fn find(blocks: &[Block]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut tags = Vec::new();
    for block in blocks.iter().filter(|block| !block.is_code()) {
        // Code and links stand as a mark that neither starts nor continues a tag.
        let prose = block.spans.iter().map(|span| {
            if span.is_prose() {
                span.text.as_str()
            } else {
                "\u{fffc}"
            }
        });
        let prose: String = prose.flat_map(str::chars).nfc().collect();
        let words = prose.split(|c: char| c.is_whitespace() || "([{,\"“‘".contains(c));
        tags.extend(words.filter_map(tag).filter(|tag| seen.insert(tag.clone())));
    }
    tags.truncate(MAX_TAGS);
    tags
}

fn tag(word: &str) -> Option<String> {
    let body = word.strip_prefix('#')?;
    let end = body
        .find(|c: char| !c.is_alphanumeric() && !"_-+#./".contains(c))
        .unwrap_or(body.len());
    let name = body[..end].trim_end_matches(['-', '.', '/', '_']);
    // `#2fa` is a tag; `#123` and `#123에서` refer to a number.
    let worded = name.starts_with(char::is_alphabetic)
        || name
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(|c: char| c.is_ascii_alphabetic());
    let colour = name.len() == 6
        && name.bytes().all(|byte| byte.is_ascii_hexdigit())
        && name.contains(char::is_numeric);
    (worded && !colour && name.chars().count() <= MAX_TAG_CHARS).then(|| name.to_lowercase())
}
