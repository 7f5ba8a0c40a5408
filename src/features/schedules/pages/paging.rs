//! Paging a list in both directions by one ascending column.

use std::{fmt::Display, str::FromStr};

use slack_morphism::prelude::SlackBlock;

use crate::{home::admin, i18n::Locale, slack::blocks, t};

pub const PAGE_SIZE: usize = 15;
/// How many rows to read for a page. The one too many shows whether there are more.
pub const ROWS_TO_READ: u64 = PAGE_SIZE as u64 + 1;

const AFTER: char = '>';
const BEFORE: char = '<';

/// Which page is shown, by the key of the row next to it.
pub enum Cursor<K> {
    Start,
    After(K),
    Before(K),
}

pub struct Paged<T> {
    pub rows: Vec<T>,
    pub has_previous: bool,
    has_next: bool,
}

impl<K: FromStr> Cursor<K> {
    /// From the state that [`Paged::bar`] gives its buttons.
    pub fn read(state: &str) -> Self {
        let key = |mark| state.strip_prefix(mark)?.parse().ok();
        key(AFTER)
            .map(Self::After)
            .or_else(|| key(BEFORE).map(Self::Before))
            .unwrap_or(Self::Start)
    }

    /// `rows` lead away from the cursor, and so are in descending order for [`Cursor::Before`].
    pub fn page<T>(&self, mut rows: Vec<T>) -> Paged<T> {
        let more = rows.len() > PAGE_SIZE;
        rows.truncate(PAGE_SIZE);
        match self {
            Self::Start => Paged {
                rows,
                has_previous: false,
                has_next: more,
            },
            Self::After(_) => Paged {
                rows,
                has_previous: true,
                has_next: more,
            },
            Self::Before(_) => Paged {
                rows: rows.into_iter().rev().collect(),
                has_previous: more,
                has_next: true,
            },
        }
    }
}

impl<T> Paged<T> {
    /// The two buttons. From a page whose rows have all gone, Previous leads to the start.
    pub fn bar<K: Display>(
        &self,
        locale: Locale,
        page: &str,
        key: impl Fn(&T) -> K,
    ) -> Option<SlackBlock> {
        let mut links = Vec::new();
        if self.has_previous {
            let state = self.rows.first().map(|row| format!("{BEFORE}{}", key(row)));
            let label = t!(locale, "button-previous");
            links.push(admin::link(
                &label,
                page,
                "previous",
                state.unwrap_or_default(),
            ));
        }
        if self.has_next
            && let Some(last) = self.rows.last()
        {
            let state = format!("{AFTER}{}", key(last));
            links.push(admin::link(&t!(locale, "button-next"), page, "next", state));
        }
        (!links.is_empty()).then(|| blocks::actions(links))
    }
}
