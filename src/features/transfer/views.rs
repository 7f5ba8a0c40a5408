//! What the bot says about imports and exports.

use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};

use super::{EXPORT, import::Tally, note_file::NoteError, zipped::ZipError};
use crate::{
    i18n::Locale,
    slack::{
        Content,
        blocks::{self, Span},
        markup::shorten,
    },
    t,
};

const BAR_CELLS: usize = 20;
const PROBLEMS_SHOWN: usize = 15;

pub(super) fn export_button(locale: Locale) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "export-button"), EXPORT, "")
}

pub(super) fn progress(locale: Locale, name: &str, done: usize, total: usize) -> Content {
    let filled = BAR_CELLS * done / total.max(1);
    let bar = format!(
        "{}{} {done} / {total}",
        "█".repeat(filled),
        "░".repeat(BAR_CELLS.saturating_sub(filled))
    );
    Content::words(&format!(
        "{}\n{bar}",
        t!(locale, "import-running", name = name)
    ))
}

pub(super) fn summary(locale: Locale, name: &str, tally: &Tally) -> Content {
    let mut content = Content::words(&t!(
        locale,
        "import-done",
        name = name,
        added = tally.added,
        known = tally.already_there,
        unread = tally.unreadable.len()
    ));
    for (path, problem) in tally.unreadable.iter().take(PROBLEMS_SHOWN) {
        content.blocks.push(problem_line(locale, path, problem));
    }
    content
}

fn problem_line(locale: Locale, path: &str, problem: &NoteError) -> SlackBlock {
    blocks::rich([
        Span::Bold(&shorten(path, 150)),
        Span::Plain(": "),
        Span::Plain(&shorten(&reason(locale, problem), 250)),
    ])
}

/// The whole list, when the summary cannot hold it.
pub(super) fn all_problems(locale: Locale, tally: &Tally) -> Option<String> {
    let lines = tally
        .unreadable
        .iter()
        .map(|(path, problem)| format!("{path}: {}\n", reason(locale, problem)));
    (tally.unreadable.len() > PROBLEMS_SHOWN).then(|| lines.collect())
}

fn reason(locale: Locale, problem: &NoteError) -> String {
    use NoteError::*;
    match problem {
        TooLarge { limit } => t!(locale, "import-file-too-large", kilobytes = limit >> 10),
        Empty => t!(locale, "import-file-empty"),
        NotText(_) | NameNotText | Nul => t!(locale, "import-file-not-text"),
        Encrypted => t!(locale, "import-file-encrypted"),
        NotAFile | Unreadable { .. } => t!(
            locale,
            "import-file-unreadable",
            detail = problem.to_string()
        ),
        FrontMatter { .. }
        | FrontMatterUnclosed
        | FrontMatterTooLarge { .. }
        | FrontMatterTooDeep { .. }
        | FrontMatterAliases
        | Date { .. } => t!(
            locale,
            "import-file-front-matter",
            detail = problem.to_string()
        ),
    }
}

pub(super) fn zip_problem(locale: Locale, name: &str, problem: &ZipError) -> String {
    match problem {
        ZipError::Damaged { .. } => t!(locale, "import-zip-damaged", name = name),
        past_a_limit => t!(
            locale,
            "import-zip-too-large",
            name = name,
            detail = past_a_limit.to_string()
        ),
    }
}
