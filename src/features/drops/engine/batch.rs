//! A round's requests, with those of one claimant taken together.

use std::collections::HashMap;

use super::Outcome;

pub(super) struct Batch<'a> {
    claimants: Vec<Claimant<'a>>,
    /// For each request, its index in `claimants`.
    requests: Vec<usize>,
}

pub(super) struct Claimant<'a> {
    pub id: &'a str,
    /// Redis had not seen them before this round, or was not asked.
    pub is_newcomer: bool,
    pub outcome: Option<Outcome>,
}

impl<'a> Batch<'a> {
    pub fn of(ids: &'a [String]) -> Self {
        let mut claimants = Vec::with_capacity(ids.len());
        let mut requests = Vec::with_capacity(ids.len());
        let mut indexes = HashMap::with_capacity(ids.len());
        for id in ids {
            let index = *indexes.entry(id).or_insert(claimants.len());
            if index == claimants.len() {
                claimants.push(Claimant {
                    id,
                    is_newcomer: false,
                    outcome: None,
                });
            }
            requests.push(index);
        }
        Self {
            claimants,
            requests,
        }
    }

    pub fn undecided(&mut self) -> impl Iterator<Item = &mut Claimant<'a>> {
        let claimants = self.claimants.iter_mut();
        claimants.filter(|claimant| claimant.outcome.is_none())
    }

    /// One for each request, and "pending" for the undecided. Only a winner's first request hears
    /// "won"; their others hear "won before".
    pub fn into_outcomes(mut self) -> Vec<Outcome> {
        let outcome_of = |index: usize| {
            let outcome = &mut self.claimants[index].outcome;
            let for_next_request = match &*outcome {
                Some(Outcome::Won(code)) => Some(Outcome::WonBefore(code.clone())),
                other => other.clone(),
            };
            std::mem::replace(outcome, for_next_request).unwrap_or(Outcome::Pending)
        };
        self.requests.into_iter().map(outcome_of).collect()
    }
}
