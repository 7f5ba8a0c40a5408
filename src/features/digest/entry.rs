//! One post, as a digest shows it.

use serde::Serialize;

use crate::{content::posts::Post, i18n::Locale, slack::markup::shorten, t};

const TITLE_CHARS: usize = 80;
const EXCERPT_CHARS: usize = 160;
pub(super) const NAME_CHARS: usize = 40;

#[derive(Clone, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub post: Post,
    pub author_name: String,
    pub channel_name: String,
    pub link: String,
}

impl Entry {
    /// The title, and what the excerpt adds to it. If the title was cut, its last word may be
    /// incomplete, so that word moves to the excerpt.
    pub(super) fn headline(&self, locale: Locale) -> (String, String) {
        let title = shorten(&self.post.title, TITLE_CHARS);
        let excerpt = &self.post.excerpt;
        let (opening, ellipsis) = match title.strip_suffix('…') {
            Some(cut) => (cut.rsplit_once(' ').map_or(cut, |(words, _)| words), "…"),
            None => (&*title, ""),
        };
        let rest = match excerpt.strip_prefix(opening).map(str::trim_start) {
            Some("") => String::new(),
            Some(rest) => format!("{ellipsis}{rest}"),
            None => excerpt.clone(),
        };
        let title = if title.is_empty() {
            t!(locale, "digest-untitled")
        } else {
            format!("{opening}{ellipsis}")
        };
        (title, shorten(&rest, EXCERPT_CHARS).into_owned())
    }

    /// "mina · 👍 3 · 💬 2"
    pub(super) fn byline(&self) -> String {
        let mut parts = vec![self.author_name.clone()];
        for (sign, count) in [("👍", self.post.reactions), ("💬", self.post.replies)] {
            if count > 0 {
                parts.push(format!("{sign} {count}"));
            }
        }
        parts.join(" · ")
    }
}
