//! Holds what claimants were told against what SQL has. It knows nothing of how either came about.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Said {
    /// `is_new` is a 201, as against a 200.
    Won {
        code: Option<String>,
        is_new: bool,
    },
    SoldOut,
    /// Final, but it says neither of those.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub user: String,
    pub said: Said,
    pub asked_at: Instant,
    pub heard_at: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    ToldWonButNotInSql(String),
    InSqlButNeverToldWon(String),
    WrongNumberOfRows(usize),
    CodeMissingOrShared(String),
    ToldAnotherCode(String),
    WinnerToldSoldOut(String),
    WonAfterSoldOutWasSaid(String),
    UnexpectedAnswer(String),
}

/// `rows` has each winner in SQL with their code.
pub fn check(
    heard: &[Heard],
    rows: &[(String, Option<String>)],
    quantity: usize,
) -> HashSet<Violation> {
    use Violation::*;
    let in_sql: HashMap<&String, &Option<String>> =
        rows.iter().map(|(user, code)| (user, code)).collect();
    let first_sold_out = heard
        .iter()
        .filter(|one| one.said == Said::SoldOut)
        .map(|one| one.heard_at)
        .min();
    let mut violations = HashSet::new();
    violations.extend(
        (rows.len() != quantity || in_sql.len() != quantity)
            .then_some(WrongNumberOfRows(rows.len())),
    );
    for Heard {
        user,
        said,
        asked_at,
        ..
    } in heard
    {
        let is_late = first_sold_out.is_some_and(|time| time < *asked_at);
        violations.extend(match (said, in_sql.get(user)) {
            (Said::Won { .. }, None) => Some(ToldWonButNotInSql(user.clone())),
            (Said::Won { code, .. }, Some(stored)) if code != *stored => {
                Some(ToldAnotherCode(user.clone()))
            }
            (Said::Won { is_new: true, .. }, _) if is_late => {
                Some(WonAfterSoldOutWasSaid(user.clone()))
            }
            (Said::SoldOut, Some(_)) => Some(WinnerToldSoldOut(user.clone())),
            (Said::Other(answer), _) => Some(UnexpectedAnswer(answer.clone())),
            _ => None,
        });
    }
    let told = told_won(heard);
    let mut codes = HashSet::new();
    for (user, code) in rows {
        violations.extend((!told.contains(user)).then(|| InSqlButNeverToldWon(user.clone())));
        violations.extend(
            (code.is_none() || !codes.insert(code)).then(|| CodeMissingOrShared(user.clone())),
        );
    }
    violations
}

pub fn told_won(heard: &[Heard]) -> HashSet<&String> {
    heard
        .iter()
        .filter(|one| matches!(one.said, Said::Won { .. }))
        .map(|one| &one.user)
        .collect()
}
