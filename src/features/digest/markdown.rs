//! The digest as Markdown, for a wiki or a board.

use super::{Edition, entry::Entry, fame, ranking::group_by_channel};
use crate::{i18n::Locale, t, workspace::Settings};

impl Edition {
    /// [`Edition::to_markdown`] as the contents of a file.
    pub(super) fn to_file(&self, settings: &Settings) -> Vec<u8> {
        (self.to_markdown(settings) + "\n").into_bytes()
    }

    /// In the language of channel posts, with one heading for each channel.
    pub fn to_markdown(&self, settings: &Settings) -> String {
        let locale = settings.locale;
        let mut parts = vec![
            format!("# {}", t!(locale, "digest-title")),
            self.summary(&settings.zone, locale),
        ];
        if !self.hall_of_fame.is_empty() {
            let lines = fame::lines(locale, &self.hall_of_fame);
            parts.push(format!("## {}", t!(locale, "digest-hall-of-fame")));
            parts.push(list(lines.iter().map(|line| escape(line))));
        }
        let mut entries: Vec<&Entry> = self.posts.iter().collect();
        group_by_channel(&mut entries, |entry| &entry.post.channel);
        for group in entries.chunk_by(|a, b| a.post.channel == b.post.channel) {
            parts.push(format!("## #{}", escape(&group[0].channel_name)));
            parts.push(list(group.iter().map(|entry| item(locale, entry))));
        }
        parts.join("\n\n")
    }
}

fn item(locale: Locale, entry: &Entry) -> String {
    let (title, rest) = entry.headline(locale);
    let mut item = format!("[{}]({})", escape(&title), entry.link);
    if !rest.is_empty() {
        item = format!("{item} — {}", escape(&rest));
    }
    format!("{item} · {}", escape(&entry.byline()))
}

fn list(items: impl Iterator<Item = String>) -> String {
    let lines: Vec<String> = items.map(|item| format!("- {item}")).collect();
    lines.join("\n")
}

/// Keeps text in the middle of a line from being read as markup: CommonMark's, and the tables,
/// formulas and templates of wikis.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if "\\`*_[]<>&~|${}".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
