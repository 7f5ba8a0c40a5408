//! A round takes one batch of claimants through Redis and SQL to their answers.

use std::{collections::HashMap, sync::Arc};

use tokio::time::Instant;

use super::{
    Answer, Outcome, QueueId,
    admission::{self, Admission, Seat, Seating},
    batch::{Batch, Claimant},
    ledger::{self, Entry},
    queue::CachedAnswers,
};
use crate::{
    error::Result,
    features::drops::{
        audience::Eligibility,
        model::{CouponDrop, Door, Phase},
        store,
    },
    ids::UserId,
    workspace::{Ctx, people},
};

/// A round's attempts, in turn. The last ones go without Redis, so that nothing it holds can keep a
/// coupon from being given out.
const ATTEMPTS: [Route; 4] = [
    Route::ViaRedis,
    Route::ViaRedis,
    Route::SqlOnly,
    Route::SqlOnly,
];
/// Caching a drop's answers means reading all its winners. That pays once this pod has seen one
/// claimant for this many of them.
const WINNERS_PER_CLAIMANT: usize = 64;

#[derive(Clone, Copy)]
enum Route {
    ViaRedis,
    SqlOnly,
}

/// Does a worker's rounds. SQL checks whatever it carries from one to the next before an answer
/// rests on it.
pub(super) struct Decider {
    ctx: Ctx,
    queue: QueueId,
    revision: Option<Revision>,
    claimants_seen: usize,
}

/// What is known of the drop until its revision moves.
struct Revision {
    drop: CouponDrop,
    eligibility: Eligibility,
    admission: Admission,
    winners: Option<Winners>,
}

struct Winners {
    /// The drop's count when they were read.
    issued: i64,
    codes: Arc<HashMap<String, String>>,
}

/// How an attempt at a round ended.
enum Progress {
    AllDecided,
    /// The drop has another revision by now.
    Outdated,
    /// Redis turned someone away although SQL, with every admitted claim committed, has room.
    WronglyRefused,
}

impl Decider {
    pub fn new(ctx: Ctx, queue: QueueId) -> Self {
        Self {
            ctx,
            queue,
            revision: None,
            claimants_seen: 0,
        }
    }

    pub fn has_found_drop(&self) -> bool {
        self.revision.is_some()
    }

    /// An answer for each of `claimants`, in order.
    pub async fn decide(&mut self, claimants: &[String]) -> Result<Vec<Answer>> {
        self.claimants_seen += claimants.len();
        let slack_ids: Vec<UserId> = match self.queue.door {
            Door::Slack(_) => claimants.iter().map(UserId::from).collect(),
            Door::Api => Vec::new(),
        };
        let ctx = self.ctx.clone();
        let (outcomes, people) =
            tokio::join!(self.outcomes(claimants), people::known(&ctx, &slack_ids));
        // An answer in the workspace's language is better than none.
        let people = people.unwrap_or_default();
        let mut answers: Vec<Answer> = outcomes?.into_iter().map(Answer::from).collect();
        for (answer, id) in answers.iter_mut().zip(&slack_ids) {
            answer.locale = people.get(id).map(|person| person.locale);
        }
        Ok(answers)
    }

    async fn outcomes(&mut self, claimants: &[String]) -> Result<Vec<Outcome>> {
        let ctx = &self.ctx;
        let mut batch = Batch::of(claimants);
        for route in ATTEMPTS {
            let revision = match &mut self.revision {
                Some(revision) => revision,
                None => match Revision::load(ctx, &self.queue).await? {
                    Ok(revision) => self.revision.insert(revision),
                    Err(for_everyone) => {
                        admission::forget_queue(ctx, &self.queue).await;
                        return Ok(vec![for_everyone; claimants.len()]);
                    }
                },
            };
            match revision.decide(ctx, &mut batch, route).await? {
                Progress::AllDecided => break,
                Progress::Outdated => self.revision = None,
                Progress::WronglyRefused => revision.admission.distrust_seats(),
            }
        }
        Ok(batch.into_outcomes())
    }

    /// `None` unless the drop is over, and enough claimants come for a cache to pay.
    pub async fn answers_to_cache(&mut self, read_at: Instant) -> Result<Option<CachedAnswers>> {
        // Clicks in Slack always get a round, which finds out the clicker's language.
        let (Door::Api, Some(revision)) = (&self.queue.door, &mut self.revision) else {
            return Ok(None);
        };
        let drop = &revision.drop;
        let pays = drop.issued as usize <= self.claimants_seen * WINNERS_PER_CLAIMANT;
        match refusal(drop) {
            Some(for_everyone_else) if drop.phase().is_over() && pays => Ok(Some(CachedAnswers {
                read_at,
                is_refreshing: false,
                codes_by_winner: revision.codes_by_winner(&self.ctx).await?,
                for_everyone_else,
            })),
            _ => Ok(None),
        }
    }
}

impl Revision {
    /// The inner error is the answer for everyone, if the queue has no drop to claim from.
    async fn load(ctx: &Ctx, queue: &QueueId) -> Result<Result<Self, Outcome>> {
        let Some(drop) = store::find(&ctx.db, queue.drop).await? else {
            return Ok(Err(Outcome::NoSuchDrop));
        };
        if drop.door() != queue.door {
            return Ok(Err(Outcome::WrongDoor));
        }
        Ok(Ok(Self {
            eligibility: Eligibility::load(&ctx.db, &drop).await?,
            admission: Admission::of(ctx, &drop),
            winners: None,
            drop,
        }))
    }

    /// One attempt at deciding the rest of the batch.
    async fn decide(&mut self, ctx: &Ctx, batch: &mut Batch<'_>, route: Route) -> Result<Progress> {
        let issued_before = self.drop.issued;
        let (mut eligible, barred): (Vec<_>, Vec<_>) = batch
            .undecided()
            .partition(|claimant| self.eligibility.bar(claimant.id).is_none());

        let ids: Vec<&str> = eligible.iter().map(|claimant| claimant.id).collect();
        let seating = match route {
            Route::ViaRedis => self.admission.admit(ctx, &self.drop, &ids).await?,
            Route::SqlOnly => None,
        };
        let entries = ledger_entries(seating.as_ref(), &mut eligible, &barred);
        let Some(mut holdings) = ledger::issue(ctx, &mut self.drop, &entries).await? else {
            return Ok(Progress::Outdated);
        };

        let mut progress = Progress::AllDecided;
        for claimant in eligible.into_iter().chain(barred) {
            let Some(holding) = holdings.remove(claimant.id) else {
                claimant.outcome = self.refusal_for(claimant.id);
                if claimant.outcome.is_none() {
                    progress = Progress::WronglyRefused;
                }
                continue;
            };
            // Another pod may have found the claim in Redis, and committed it a moment ago.
            let is_recent = seating.is_some() && holding.place >= issued_before;
            claimant.outcome = if claimant.is_newcomer && (holding.is_new || is_recent) {
                Some(Outcome::Won(holding.code))
            } else {
                Some(Outcome::WonBefore(holding.code))
            };
        }
        if let Some(seating) = seating {
            self.admission.mark_committed(seating);
        }
        Ok(progress)
    }

    /// Why a claimant has no coupon. `None` if they should have got one.
    fn refusal_for(&self, claimant: &str) -> Option<Outcome> {
        refusal(&self.drop).or_else(|| self.eligibility.bar(claimant).map(Outcome::Barred))
    }

    /// Read again only when the drop's count has moved.
    async fn codes_by_winner(&mut self, ctx: &Ctx) -> Result<Arc<HashMap<String, String>>> {
        let issued = self.drop.issued;
        if let Some(winners) = &self.winners
            && winners.issued == issued
        {
            return Ok(winners.codes.clone());
        }
        let winners = store::claims::winners(&ctx.db, self.drop.id).await?;
        let codes = winners
            .into_iter()
            .filter_map(|winner| Some((winner.user_id?, winner.code)));
        let winners = self.winners.insert(Winners {
            issued,
            codes: Arc::new(codes.collect()),
        });
        Ok(winners.codes.clone())
    }
}

/// Puts the claimants in the order in which they are to win, and marks the newcomers. Those whom
/// any pod admitted earlier come first. Without Redis, everyone eligible is admitted.
fn ledger_entries<'a, 'id: 'a>(
    seating: Option<&'a Seating>,
    eligible: &mut [&mut Claimant<'id>],
    barred: &[&mut Claimant<'id>],
) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(eligible.len() + barred.len());
    if let Some(seating) = seating {
        entries.extend(seating.claimants_ahead().map(Entry::admitted));
    }
    for (index, claimant) in eligible.iter_mut().enumerate() {
        let seat = seating.map_or(Seat::New, |seating| seating.seat(index));
        claimant.is_newcomer |= seat == Seat::New;
        entries.push(match seat {
            Seat::New | Seat::Held => Entry::admitted(claimant.id),
            Seat::Refused => Entry::not_admitted(claimant.id),
        });
    }
    entries.extend(
        barred
            .iter()
            .map(|claimant| Entry::not_admitted(claimant.id)),
    );
    entries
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
