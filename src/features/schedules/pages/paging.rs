//! Paging a list in both directions by one ascending column.

use std::{fmt::Display, str::FromStr};

use slack_morphism::prelude::SlackBlock;

use crate::{
    db::{Bind, Sql},
    features::admin,
    i18n::Locale,
    slack::blocks,
    sql, t,
};

pub const PAGE_SIZE: usize = 15;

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

impl<K: FromStr + Bind> Cursor<K> {
    pub fn read(state: &str) -> Self {
        let key = |mark| state.strip_prefix(mark)?.parse().ok();
        key('>')
            .map(Self::After)
            .or_else(|| key('<').map(Self::Before))
            .unwrap_or(Self::Start)
    }

    /// A condition, an order and a limit. The one row too many shows whether there are more.
    pub fn select(&self, column: &'static str) -> Sql {
        let (column, limit) = (sql!(column), PAGE_SIZE as i64 + 1);
        match self {
            Self::Start => sql!("TRUE ORDER BY $1 LIMIT $2", column, limit),
            Self::After(key) => sql!("$1 > $3 ORDER BY $1 LIMIT $2", column, limit, key),
            Self::Before(key) => sql!("$1 < $3 ORDER BY $1 DESC LIMIT $2", column, limit, key),
        }
    }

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
    /// From a page whose rows have all gone, Previous leads to the start.
    pub fn bar<K: Display>(
        &self,
        locale: Locale,
        page: &str,
        key: impl Fn(&T) -> K,
    ) -> Option<SlackBlock> {
        let before = self
            .rows
            .first()
            .map(|row| format!("<{}", key(row)))
            .unwrap_or_default();
        let previous = self
            .has_previous
            .then(|| admin::link(&t!(locale, "button-previous"), page, "previous", before));
        let last = self.rows.last().filter(|_| self.has_next);
        let next = last.map(|row| {
            admin::link(
                &t!(locale, "button-next"),
                page,
                "next",
                format!(">{}", key(row)),
            )
        });
        let links: Vec<_> = previous.into_iter().chain(next).collect();
        (!links.is_empty()).then(|| blocks::actions(links))
    }
}
