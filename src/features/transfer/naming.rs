//! File names for exported notes.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Leaves room for a number, and for a disk that stores Hangul decomposed, within the usual 255
/// bytes.
const MAX_STEM_BYTES: usize = 75;

/// Hands out the names of one folder.
#[derive(Default)]
pub struct FileNames {
    uses: HashMap<String, usize>,
}

impl FileNames {
    /// A name such as `row-locks.md`, then `row-locks_2.md`: one part of a path, valid and unique
    /// on any system.
    pub fn for_title(&mut self, title: &str) -> String {
        let stem = stem(title);
        // Upper case first, since disks that ignore case also take ς for σ and ß for ss.
        let uses = self
            .uses
            .entry(stem.to_uppercase().to_lowercase().nfd().collect())
            .or_default();
        *uses += 1;
        // No stem holds an underscore, so no title can take a numbered name.
        if *uses == 1 {
            format!("{stem}.md")
        } else {
            format!("{stem}_{uses}.md")
        }
    }
}

fn stem(title: &str) -> String {
    let title = title
        .nfkc()
        .take(MAX_STEM_BYTES * 4)
        .collect::<String>()
        .to_lowercase();
    let words: Vec<_> = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("-");
    let stem = joined[..joined.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches('-');
    let is_windows_device = matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    match stem {
        "" => "note".into(),
        _ if is_windows_device => format!("{stem}-note"),
        _ => stem.into(),
    }
}
