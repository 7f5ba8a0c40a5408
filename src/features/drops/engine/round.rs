//! One batch of claimants, from Redis through SQL to their answers.

use std::{collections::HashMap, sync::Arc};

use tokio::time::Instant;

use super::{
    Answer, Memory, Outcome,
    ledger::{self, Entry},
    line::{self, Line, Seat},
};
use crate::{
    error::Result,
    features::drops::{
        audience::Gate,
        model::{CouponDrop, Door, DropId, Phase},
        store,
    },
    ids::UserId,
    workspace::{Ctx, people},
};

/// The last ones go without Redis, so that nothing it holds can keep a coupon from being given out.
const TRIES: usize = 4;
const TRIES_WITH_REDIS: usize = 2;
/// Reading a drop's winners pays once there have been this many of them or fewer for each claimant.
const WINNERS_PER_CLAIMANT: usize = 64;

/// What a clerk carries from round to round. SQL checks all of it before anything rests on it.
pub(super) struct Rounds {
    ctx: Ctx,
    id: DropId,
    door: Door,
    terms: Option<Terms>,
    claimants_seen: usize,
}

/// What holds for one revision of the drop.
struct Terms {
    drop: CouponDrop,
    gate: Gate,
    line: Line,
    /// With the count at which they were read.
    winners: Option<(i64, Arc<HashMap<String, String>>)>,
}

impl Rounds {
    pub fn new(ctx: Ctx, id: DropId, door: Door) -> Self {
        Self {
            ctx,
            id,
            door,
            terms: None,
            claimants_seen: 0,
        }
    }

    pub fn knows_the_drop(&self) -> bool {
        self.terms.is_some()
    }

    pub async fn decide(&mut self, claimants: &[String]) -> Result<Vec<Answer>> {
        self.claimants_seen += claimants.len();
        let ctx = self.ctx.clone();
        let in_slack = claimants.iter().filter(|_| self.door != Door::Api);
        let in_slack: Vec<UserId> = in_slack.map(|id| id.clone().into()).collect();
        let (outcomes, known) =
            tokio::join!(self.outcomes(claimants), people::known(&ctx, &in_slack));
        let known = known.unwrap_or_default();
        let locale = |index| Some(known.get(in_slack.get(index)?)?.locale);
        Ok(outcomes?
            .into_iter()
            .enumerate()
            .map(|(index, outcome)| Answer {
                outcome,
                locale: locale(index),
            })
            .collect())
    }

    async fn outcomes(&mut self, claimants: &[String]) -> Result<Vec<Outcome>> {
        let ctx = &self.ctx;
        let mut batch = Batch::of(claimants);
        for attempt in 0..TRIES {
            let terms = match &mut self.terms {
                Some(terms) => terms,
                None => match store::find(&ctx.db, self.id).await? {
                    Some(drop) if drop.door() == self.door => {
                        let gate = Gate::load(&ctx.db, &drop).await?;
                        self.terms.insert(Terms {
                            line: Line::of(ctx, &drop),
                            drop,
                            gate,
                            winners: None,
                        })
                    }
                    other => {
                        line::forget(ctx, self.id, &self.door).await;
                        return Ok(vec![
                            other
                                .map_or(Outcome::NoSuchDrop, |_| Outcome::WrongDoor);
                            claimants.len()
                        ]);
                    }
                },
            };
            if !terms
                .try_to_decide(ctx, &mut batch, attempt < TRIES_WITH_REDIS)
                .await?
            {
                self.terms = None;
            } else if batch.people.iter().all(|person| person.outcome.is_some()) {
                break;
            } else {
                // Redis turned people away although SQL, with the whole line committed, has room.
                terms.line.distrust();
            }
        }
        Ok(batch.into_outcomes())
    }

    /// Clicks in Slack always get a round, which finds out the clicker's language.
    pub fn is_worth_remembering(&self) -> bool {
        let pays =
            |drop: &CouponDrop| drop.issued as usize <= self.claimants_seen * WINNERS_PER_CLAIMANT;
        let is_over = |terms: &Terms| terms.drop.phase().is_over() && pays(&terms.drop);
        self.door == Door::Api && self.terms.as_ref().is_some_and(is_over)
    }

    pub async fn memory(&mut self, read_at: Instant) -> Result<Option<Memory>> {
        let Some(Terms { drop, winners, .. }) = &mut self.terms else {
            return Ok(None);
        };
        if winners
            .as_ref()
            .is_none_or(|(issued, _)| *issued != drop.issued)
        {
            let all = store::winners(&self.ctx.db, drop.id).await?;
            let by_claimant = all
                .into_iter()
                .filter_map(|winner| Some((winner.user_id?, winner.code)));
            *winners = Some((drop.issued, Arc::new(by_claimant.collect())));
        }
        Ok(winners
            .clone()
            .zip(refusal(drop))
            .map(|((_, winners), for_the_rest)| Memory {
                read_at,
                rereading: false,
                winners,
                for_the_rest,
            }))
    }
}

impl Terms {
    /// Returns false, having decided nothing more, when the drop has another revision by now.
    async fn try_to_decide(
        &mut self,
        ctx: &Ctx,
        batch: &mut Batch<'_>,
        use_redis: bool,
    ) -> Result<bool> {
        let Self {
            drop, gate, line, ..
        } = self;
        let issued_before = drop.issued;
        let undecided = batch
            .people
            .iter_mut()
            .filter(|person| person.outcome.is_none());
        let (mut hopefuls, barred): (Vec<_>, Vec<_>) =
            undecided.partition(|person| gate.bars(person.id).is_none());

        let ids: Vec<&str> = hopefuls.iter().map(|person| person.id).collect();
        let admission = if use_redis {
            line.admit(ctx, drop, &ids).await?
        } else {
            None
        };
        let mut entries = Vec::with_capacity(ids.len() + barred.len());
        // Those who were in line before, on whichever pod, come first.
        entries.extend(
            admission
                .iter()
                .flat_map(|admission| admission.ahead())
                .map(Entry::admitted),
        );
        let ahead = entries.len();
        for (index, person) in hopefuls.iter_mut().enumerate() {
            let seat = admission.as_ref().map(|admission| admission.seat(index));
            person.is_newcomer |= matches!(seat, None | Some(Seat::New));
            entries.push(Entry {
                claimant: person.id,
                admitted: seat != Some(Seat::Refused),
            });
        }
        entries.extend(barred.iter().map(|person| Entry {
            claimant: person.id,
            admitted: false,
        }));

        let Some(holdings) = ledger::settle(ctx, drop, &entries).await? else {
            return Ok(false);
        };
        for (person, holding) in hopefuls
            .into_iter()
            .chain(barred)
            .zip(holdings.into_iter().skip(ahead))
        {
            person.outcome = match holding {
                // Another pod may have committed a newcomer's claim a moment ago.
                Some(held) if held.is_new || admission.is_some() && held.place >= issued_before => {
                    Some(if person.is_newcomer {
                        Outcome::Won(held.code)
                    } else {
                        Outcome::WonBefore(held.code)
                    })
                }
                Some(held) => Some(Outcome::WonBefore(held.code)),
                None => refusal(drop).or_else(|| gate.bars(person.id).map(Outcome::Barred)),
            };
        }
        if let Some(admission) = admission {
            line.committed(admission);
        }
        Ok(true)
    }
}

/// What the drop says to anyone who holds no coupon. `None` while it is open.
fn refusal(drop: &CouponDrop) -> Option<Outcome> {
    match drop.phase() {
        Phase::Open => None,
        Phase::NotOpen => Some(Outcome::NotOpen(drop.opens_at)),
        Phase::SoldOut => Some(Outcome::SoldOut),
        Phase::Paused => Some(Outcome::Paused),
        Phase::Closed | Phase::Cancelled | Phase::NeedsReview => Some(Outcome::Closed),
    }
}

/// A queue's requests, with those of one person taken together.
struct Batch<'a> {
    people: Vec<Claimant<'a>>,
    /// For each request, its index in `people`.
    requests: Vec<usize>,
}

struct Claimant<'a> {
    id: &'a str,
    /// Redis had not seen them before this round.
    is_newcomer: bool,
    outcome: Option<Outcome>,
}

impl<'a> Batch<'a> {
    fn of(claimants: &'a [String]) -> Self {
        let (mut people, mut indexes) = (
            Vec::with_capacity(claimants.len()),
            HashMap::with_capacity(claimants.len()),
        );
        let index_of = |id: &'a String| {
            *indexes.entry(id).or_insert_with(|| {
                people.push(Claimant {
                    id,
                    is_newcomer: false,
                    outcome: None,
                });
                people.len() - 1
            })
        };
        let requests = claimants.iter().map(index_of).collect();
        Self { people, requests }
    }

    fn into_outcomes(mut self) -> Vec<Outcome> {
        let outcome_of = |index: usize| {
            let outcome = &mut self.people[index].outcome;
            let for_a_repeat = match &*outcome {
                Some(Outcome::Won(code)) => Some(Outcome::WonBefore(code.clone())),
                other => other.clone(),
            };
            std::mem::replace(outcome, for_a_repeat).unwrap_or(Outcome::Pending)
        };
        self.requests.into_iter().map(outcome_of).collect()
    }
}
