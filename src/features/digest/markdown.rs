//! The digest as Markdown, for a wiki or a board.

use super::{
    Edition,
    edition::{Entry, group_by_channel},
    fame,
};
use crate::{t, workspace::Ctx};

impl Edition {
    /// In the language of channel posts, each channel once.
    pub fn to_markdown(&self, ctx: &Ctx) -> String {
        let locale = ctx.settings().locale;
        let mut parts = vec![
            format!("# {}", t!(locale, "digest-title")),
            self.summary(ctx, locale),
        ];
        if !self.hall_of_fame.is_empty() {
            parts.push(format!("## {}", t!(locale, "digest-hall-of-fame")));
            parts.push(list(
                fame::lines(locale, &self.hall_of_fame)
                    .iter()
                    .map(|line| literal(line)),
            ));
        }
        let item = |entry: &&Entry| {
            let (title, rest) = entry.headline(locale);
            let rest = if rest.is_empty() {
                rest
            } else {
                format!(" — {}", literal(&rest))
            };
            format!(
                "[{}]({}){rest} · {}",
                literal(&title),
                entry.link,
                literal(&entry.byline())
            )
        };
        let mut entries: Vec<&Entry> = self.posts.iter().collect();
        group_by_channel(&mut entries, |entry| &entry.post.channel);
        for group in entries.chunk_by(|a, b| a.post.channel == b.post.channel) {
            parts.push(format!("## #{}", literal(&group[0].channel_name)));
            parts.push(list(group.iter().map(item)));
        }
        parts.join("\n\n")
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items
        .map(|item| format!("- {item}"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// For the middle of a line. Besides CommonMark's marks, it disarms wikis' tables, formulas and
/// templates.
fn literal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if "\\`*_[]<>&~|${}".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
