//! The two engines' inverted indexes, reduced to what they do alike: find the newest entries that
//! have certain terms.
//!
//! Terms hold letters, digits and the marks `^!=~@_+#`, and so nothing that either query syntax
//! reads inside quotes.

use std::collections::HashSet;

use super::Sql;
use crate::sql;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Match {
    Term(String),
    StartOfTerm(String),
    /// Neither list may be empty.
    All(Vec<Match>),
    Any(Vec<Match>),
}

struct Syntax {
    open: &'static str,
    close: char,
    start: &'static str,
    and: &'static str,
    or: &'static str,
}

const TURN: &str = "hashtext('tilbot search index')";

/// A segment's number goes before each dot.
const TSQUERY: Syntax = Syntax {
    open: "'.",
    close: '\'',
    start: ":*",
    and: " & ",
    or: " | ",
};
const FTS5: Syntax = Syntax {
    open: "\"",
    close: '"',
    start: "*",
    and: " AND ",
    or: " OR ",
};

impl Match {
    /// What the index would say of a text with these terms.
    pub fn is_met_by(&self, terms: &HashSet<&str>) -> bool {
        match self {
            Self::Term(term) => terms.contains(&**term),
            Self::StartOfTerm(start) => terms.iter().any(|term| term.starts_with(start)),
            Self::All(parts) => parts.iter().all(|part| part.is_met_by(terms)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met_by(terms)),
        }
    }

    fn spell(&self, syntax: &Syntax) -> String {
        let Syntax {
            open,
            close,
            start,
            and,
            or,
        } = syntax;
        let list = |parts: &[Self], between: &str| {
            format!(
                "({})",
                parts
                    .iter()
                    .map(|part| part.spell(syntax))
                    .collect::<Vec<_>>()
                    .join(between)
            )
        };
        match self {
            Self::Term(term) => format!("{open}{term}{close}"),
            Self::StartOfTerm(term) => format!("{open}{term}{close}{start}"),
            Self::All(parts) => list(parts, and),
            Self::Any(parts) => list(parts, or),
        }
    }
}

/// Terms with spaces between them, as the column `search_entries.terms` takes them.
pub fn stored_terms(text: Sql) -> Sql {
    let postgres =
        "CAST(replace(' ' || $1, ' ', (SELECT ' ' || search_newest_segment() || '.')) AS TSVECTOR)";
    Sql::by_engine(sql!(postgres, text), text)
}

/// Makes the index's writers take turns, until their transaction ends. GIN leaves the merging of
/// its pending list to whichever writer comes next, and several at once fill the list faster than
/// one can merge it.
pub fn take_turn() -> Sql {
    Sql::by_engine(
        sql!("SELECT pg_advisory_xact_lock($1)", sql!(TURN)),
        sql!("SELECT 1"),
    )
}

/// Merges what GIN keeps in its pending list, all of which every search would read. Only between
/// writers' turns, since it would go on for as long as an import keeps adding to the list.
pub fn tidy() -> Sql {
    let postgres = "SELECT CASE WHEN pg_try_advisory_xact_lock($1) THEN gin_clean_pending_list('search_entries_by_terms') END";
    Sql::by_engine(sql!(postgres, sql!(TURN)), sql!("SELECT 1"))
}

/// A table of what is in the backlog, once each, with the columns `id`, `note`, `post` and
/// `bookmark`.
pub fn unindexed() -> Sql {
    let sqlite = "(SELECT max(id) AS id, note, post, bookmark FROM search_backlog GROUP BY note, post, bookmark)";
    Sql::by_engine(sql!("search_unindexed()"), sql!(sqlite))
}

/// Selects the ids of `most` entries: the newest of the first tier, then of the next, and so on.
/// `allowed` is a condition on `entry`, which has the columns `note`, `post` and `bookmark`.
pub fn first_entries(tiers: &[Match], allowed: &Sql, most: i64) -> Sql {
    // GIN gives its matches in no order, so each step reads all that one tier has in one segment,
    // and only if needed.
    let postgres = sql!(
        "WITH RECURSIVE pool (step, segments, ids) AS (
             SELECT 0, CAST(search_newest_segment() + 1 AS INTEGER), CAST('{}' AS BIGINT[])
             UNION ALL SELECT step + 1, segments, ids || ARRAY(
                 SELECT entry.id FROM search_matches(CAST(
                     replace(split_part($1, ';', step / segments + 1), '.', (segments - 1 - step % segments) || '.')
                 AS TSQUERY)) WITH ORDINALITY entry
                 WHERE entry.id <> ALL (ids) AND $3 ORDER BY ordinality LIMIT $4 - cardinality(ids))
             FROM pool WHERE step < $2 * segments AND cardinality(ids) < $4)
         SELECT unnest((SELECT ids FROM pool ORDER BY step DESC LIMIT 1))",
        tiers.iter().map(|tier| tier.spell(&TSQUERY)).collect::<Vec<_>>().join(";"),
        tiers.len() as i64,
        allowed,
        most
    );
    // FTS5 gives the newest first. SQLite reads the tiers in turn, and no further than the limit
    // needs.
    let tier = |wanted: &Match| {
        sql!(
            "SELECT * FROM (
                 SELECT entry.id FROM search_terms CROSS JOIN search_entries entry ON entry.id = search_terms.rowid
                 WHERE search_terms MATCH $1 AND $2 ORDER BY search_terms.rowid DESC LIMIT $3)",
            wanted.spell(&FTS5),
            allowed,
            most
        )
    };
    let tiers = Sql::join(tiers.iter().map(tier), " UNION ALL ");
    Sql::by_engine(
        postgres,
        sql!("SELECT DISTINCT id FROM ($1) LIMIT $2", tiers, most),
    )
}
