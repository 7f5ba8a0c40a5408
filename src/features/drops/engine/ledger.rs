//! Giving out coupons in SQL: one read and one write for a batch. Doing a batch twice changes
//! nothing.

use std::collections::HashMap;

use crate::{
    db::Write,
    error::{Error, Result},
    features::drops::{
        announcement,
        model::{CouponDrop, Phase},
        store::{
            Attempt, Attempted, Locking,
            issuing::{self, HeldCoupon},
        },
    },
    ids::UserId,
    outbox,
    workspace::{Ctx, Person, people},
};

/// A longer batch is done in parts, because the winners' DMs must fit into the same commit.
const MAX_AT_ONCE: usize = 1024;
const DOING: &str = "give out coupons";

pub(super) struct Entry<'a> {
    claimant: &'a str,
    is_admitted: bool,
}

impl<'a> Entry<'a> {
    /// They win if they hold no coupon and one is left.
    pub fn admitted(claimant: &'a str) -> Self {
        Self {
            claimant,
            is_admitted: true,
        }
    }

    /// They cannot win now, but may have won before.
    pub fn not_admitted(claimant: &'a str) -> Self {
        Self {
            claimant,
            is_admitted: false,
        }
    }
}

/// Each claimant's coupon, if they have one.
pub(super) type Holdings = HashMap<String, Holding>;

pub(super) struct Holding {
    pub code: String,
    pub place: i64,
    /// Committed by this call.
    pub is_new: bool,
}

/// Gives coupons to the admitted, in order, and says what the entries hold. `None` if the drop has
/// another revision by now.
///
/// It brings the count and the time in `drop` up to date, so that its phase says why the others
/// hold nothing.
pub(super) async fn issue(
    ctx: &Ctx,
    drop: &mut CouponDrop,
    entries: &[Entry<'_>],
) -> Result<Option<Holdings>> {
    // Even a round without entries reads the drop, since that is how a cache is refreshed.
    if entries.len() <= MAX_AT_ONCE {
        return issue_part(ctx, drop, entries).await;
    }
    let mut holdings = Holdings::new();
    for part in entries.chunks(MAX_AT_ONCE) {
        let Some(more) = issue_part(ctx, drop, part).await? else {
            return Ok(None);
        };
        add_missing(&mut holdings, more);
    }
    if drop.phase() != Phase::Open {
        // Someone from an early part may have won through another pod since, and must not hear
        // "sold out".
        let Some(snapshot) = issuing::snapshot(&ctx.db, drop, &everyone(entries), 0).await? else {
            return Ok(None);
        };
        add_missing(&mut holdings, holdings_of(snapshot.held.0));
    }
    Ok(Some(holdings))
}

async fn issue_part(
    ctx: &Ctx,
    drop: &mut CouponDrop,
    entries: &[Entry<'_>],
) -> Result<Option<Holdings>> {
    let part = Part::new(ctx, drop, entries).await?;
    for locking in Locking::ATTEMPTS {
        let work = |attempt| part.attempt(attempt, drop.clone());
        let attempted = Attempt::run(&ctx.db, DOING, drop.id, locking, work).await?;
        if let Attempted::Finished(issued) = attempted {
            return Ok(issued.map(|issued| issued.report(ctx, drop)));
        }
        // No race can be lost under the lock, so a guard refused the commit. If it was for an
        // erased claimant, the round starts again and bars them.
        if locking == Locking::RowLock
            && issuing::revise_if_any_erased(&ctx.db, drop, &part.admitted).await?
        {
            return Ok(None);
        }
    }
    Err(Error::fault(
        "the drop kept changing, or the database has yet to be recovered from a failover",
    ))
}

/// As many entries as one commit takes.
struct Part<'a> {
    ctx: &'a Ctx,
    everyone: Vec<&'a str>,
    /// In order. A claimant may stand here twice.
    admitted: Vec<&'a str>,
    /// For the language of their DMs. They are read beforehand, to keep the lock short.
    people: HashMap<UserId, Person>,
}

/// What came of a part.
struct Issued {
    drop: CouponDrop,
    holdings: Holdings,
    new_winners: usize,
}

impl<'a> Part<'a> {
    async fn new(ctx: &'a Ctx, drop: &CouponDrop, entries: &[Entry<'a>]) -> Result<Self> {
        let admitted: Vec<&str> = entries
            .iter()
            .filter(|entry| entry.is_admitted)
            .map(|entry| entry.claimant)
            .collect();
        let slack_ids: Vec<UserId> = match drop.channel {
            Some(_) => admitted.iter().copied().map(UserId::from).collect(),
            None => Vec::new(),
        };
        Ok(Self {
            ctx,
            everyone: everyone(entries),
            admitted,
            people: people::known(ctx, &slack_ids).await?,
        })
    }

    /// `None` if the drop has another revision by now.
    async fn attempt(&self, attempt: Attempt<'_>, mut drop: CouponDrop) -> Result<Option<Issued>> {
        let snapshot = issuing::snapshot(attempt.db(), &drop, &self.everyone, self.admitted.len());
        let Some(snapshot) = snapshot.await? else {
            return Ok(None);
        };
        drop.issued = snapshot.issued;
        drop.now = snapshot.now;
        let mut holdings = holdings_of(snapshot.held.0);
        let winners = self.pick_winners(&drop, snapshot.next_codes.0, &mut holdings);
        if !winners.is_empty() {
            let count = issuing::count_winners(self.ctx, &drop, &winners);
            let mut consequences = vec![issuing::insert_claims(attempt.db(), &drop, &winners)];
            drop.issued += winners.len() as i64;
            consequences.extend(self.messages(&drop, &winners, &holdings));
            attempt.commit(DOING, count, consequences).await?;
        }
        Ok(Some(Issued {
            drop,
            holdings,
            new_winners: winners.len(),
        }))
    }

    /// Adds the next codes to the `holdings` of the admitted who have none. Returns them in order.
    fn pick_winners(
        &self,
        drop: &CouponDrop,
        next_codes: Vec<String>,
        holdings: &mut Holdings,
    ) -> Vec<&'a str> {
        let mut winners = Vec::new();
        if drop.phase() != Phase::Open {
            return winners;
        }
        holdings.reserve(next_codes.len());
        let mut coupons = next_codes.into_iter().zip(drop.issued..);
        for &claimant in &self.admitted {
            if holdings.contains_key(claimant) {
                continue;
            }
            let Some((code, place)) = coupons.next() else {
                break;
            };
            let holding = Holding {
                code,
                place,
                is_new: true,
            };
            holdings.insert(claimant.to_owned(), holding);
            winners.push(claimant);
        }
        winners
    }

    /// For a drop in Slack, queues the winners' DMs and the announcement's new count.
    fn messages(&self, drop: &CouponDrop, winners: &[&str], holdings: &Holdings) -> Option<Write> {
        drop.channel.as_ref()?;
        let settings = self.ctx.settings();
        let dm = |winner: &&str| {
            let id = UserId::from(*winner);
            let person = self.people.get(&id);
            let locale = person.map_or(settings.locale, |person| person.locale);
            announcement::to_winner(drop, &id, locale, &holdings[*winner].code)
        };
        let dms = winners.iter().map(dm);
        let new_count = announcement::update(&settings, drop);
        Some(outbox::enqueue(dms.chain(new_count)))
    }
}

impl Issued {
    /// Once it is committed: counts the coupons, wakes the sender of the DMs, and updates `drop`.
    fn report(self, ctx: &Ctx, drop: &mut CouponDrop) -> Holdings {
        if self.new_winners > 0 {
            metrics::counter!("tilbot_coupons_issued_total").increment(self.new_winners as u64);
            if drop.channel.is_some() {
                outbox::wake(ctx);
            }
        }
        *drop = self.drop;
        self.holdings
    }
}

fn everyone<'a>(entries: &[Entry<'a>]) -> Vec<&'a str> {
    entries.iter().map(|entry| entry.claimant).collect()
}

fn holdings_of(held: Vec<HeldCoupon>) -> Holdings {
    let by_claimant = |coupon: HeldCoupon| {
        let holding = Holding {
            code: coupon.code,
            place: coupon.place,
            is_new: false,
        };
        (coupon.claimant, holding)
    };
    held.into_iter().map(by_claimant).collect()
}

/// Keeps what `holdings` has, since only the part that committed a coupon knows that it is new.
fn add_missing(holdings: &mut Holdings, more: Holdings) {
    for (claimant, holding) in more {
        holdings.entry(claimant).or_insert(holding);
    }
}
