//! Who may claim a drop in Slack.

use std::collections::{BTreeSet, HashSet};

use super::{
    model::{CouponDrop, Door, DropId, Period},
    store::{
        self,
        audiences::{self, Listing},
    },
};
use crate::{
    content::posts,
    db::{Commit, Conn},
    error::Result,
    ids::UserId,
    refusal,
    workspace::{Ctx, Settings, audit::Actor, erasures},
};

/// Why someone may not claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    NotInAudience(Period),
    /// They were erased after the opening, so nothing says any more whether they have won.
    Erased,
}

/// Who may claim. It holds for as long as the drop's revision does.
#[derive(Default)]
pub(super) struct Eligibility {
    /// `None` for everyone.
    audience: Option<(Period, HashSet<String>)>,
    erased: HashSet<String>,
}

impl Eligibility {
    pub async fn load(db: &Conn, drop: &CouponDrop) -> Result<Self> {
        let mut eligibility = Self::default();
        if drop.door() == Door::Api {
            return Ok(eligibility);
        }
        if let Some(period) = drop.period() {
            let people = audiences::listed(db, drop.id, Listing::Included).await?;
            eligibility.audience = Some((period, as_claimants(people)));
        }
        eligibility.erased = as_claimants(erasures::since(db, drop.opens_at).await?);
        Ok(eligibility)
    }

    /// `None` if they may claim.
    pub fn bar(&self, claimant: &str) -> Option<Bar> {
        if self.erased.contains(claimant) {
            return Some(Bar::Erased);
        }
        let (period, people) = self.audience.as_ref()?;
        (!people.contains(claimant)).then_some(Bar::NotInAudience(*period))
    }
}

fn as_claimants(people: Vec<UserId>) -> HashSet<String> {
    people.into_iter().map(|person| person.0).collect()
}

/// The list as it was frozen, or as it would be now.
pub async fn of(ctx: &Ctx, drop: &CouponDrop) -> Result<Vec<UserId>> {
    require_audience(drop)?;
    let settings = ctx.settings();
    let (sharers, included, excluded) = tokio::try_join!(
        unlisted_sharers(&ctx.db, &settings, drop),
        audiences::listed(&ctx.db, drop.id, Listing::Included),
        audiences::listed(&ctx.db, drop.id, Listing::Excluded)
    )?;
    let mut people: BTreeSet<UserId> = sharers.into_iter().chain(included).collect();
    for person in &excluded {
        people.remove(person);
    }
    Ok(people.into_iter().collect())
}

/// Puts those who shared on the list. Call it in the transaction that announces the drop.
pub(super) async fn freeze(tx: &Conn, settings: &Settings, drop: &CouponDrop) -> Result<()> {
    let sharers = unlisted_sharers(tx, settings, drop).await?;
    let include = audiences::include_sharers(drop, &sharers);
    tx.execute("freeze a drop's audience", include).await?;
    Ok(())
}

/// Those who shared in the drop's period, or nobody once the list is frozen and has them.
///
/// Sharing after the opening does not count, however late the list is frozen.
async fn unlisted_sharers(
    db: &Conn,
    settings: &Settings,
    drop: &CouponDrop,
) -> Result<Vec<UserId>> {
    let Some(Period { from, to }) = drop.period().filter(|_| !drop.announced) else {
        return Ok(Vec::new());
    };
    let start = settings.zone.start_of(from);
    let end = match to.succ_opt() {
        Some(day_after) => settings.zone.start_of(day_after).min(drop.opens_at),
        None => drop.opens_at,
    };
    posts::store::sharers(db, start, end).await
}

pub async fn amend(
    ctx: &Ctx,
    actor: &Actor,
    id: DropId,
    add: &[UserId],
    remove: &[UserId],
) -> Result<()> {
    let drop = store::get(&ctx.db, id).await?;
    require_audience(&drop)?;
    let removed: HashSet<&UserId> = remove.iter().collect();
    if add.iter().any(|person| removed.contains(person)) {
        return Err(refusal!("drop-added-and-removed").in_field("remove"));
    }
    let detail = format!(
        "{}: {} added, {} removed",
        drop.audit_detail(),
        add.len(),
        remove.len()
    );
    let commit = Commit::new(store::revise_if_unopened(id))
        .if_changed(audiences::amend(&drop, add, Listing::Included))
        .if_changed(audiences::amend(&drop, remove, Listing::Excluded))
        .if_changed(actor.did("drop audience", detail));
    if !ctx.db.commit("amend a drop's audience", commit).await? {
        return Err(refusal!("drop-audience-frozen"));
    }
    Ok(())
}

fn require_audience(drop: &CouponDrop) -> Result<()> {
    match drop.period() {
        Some(_) => Ok(()),
        None => Err(refusal!("drop-open-to-everyone")),
    }
}
