//! Who may claim a drop in Slack.

use std::collections::{BTreeSet, HashSet};

use super::{
    manage::describe,
    model::{CouponDrop, Door, DropId, Period},
    store,
};
use crate::{
    db::{Conn, Sql, erasure},
    error::Result,
    features::posts,
    ids::UserId,
    refusal, sql,
    workspace::{Ctx, Settings, audit::Actor},
};

/// Why someone may not claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    NotInAudience(Period),
    /// Nothing says any more whether they have already won.
    Erased,
}

/// Holds for as long as the drop's revision does.
#[derive(Default)]
pub(super) struct Gate {
    audience: Option<(Period, HashSet<String>)>,
    erased: HashSet<String>,
}

impl Gate {
    pub async fn load(db: &Conn, drop: &CouponDrop) -> Result<Self> {
        if drop.door() == Door::Api {
            return Ok(Self::default());
        }
        let audience = match drop.period() {
            Some(period) => Some((
                period,
                listed(db, drop.id, true).await?.into_iter().collect(),
            )),
            None => None,
        };
        let erased = db
            .values(sql!(
                "SELECT person FROM erasures WHERE under_way OR at >= $1",
                drop.opens_at
            ))
            .await?;
        Ok(Self {
            audience,
            erased: erased.into_iter().collect(),
        })
    }

    pub fn bars(&self, claimant: &str) -> Option<Bar> {
        match &self.audience {
            _ if self.erased.contains(claimant) => Some(Bar::Erased),
            Some((period, people)) if !people.contains(claimant) => {
                Some(Bar::NotInAudience(*period))
            }
            _ => None,
        }
    }
}

async fn listed(db: &Conn, id: DropId, included: bool) -> Result<Vec<String>> {
    db.values(sql!(
        "SELECT person FROM audiences WHERE drop_id = $1 AND included = $2",
        id,
        included
    ))
    .await
}

/// Sharing after the opening does not count, however late the list is frozen.
async fn sharers(db: &Conn, settings: &Settings, drop: &CouponDrop) -> Result<Vec<UserId>> {
    let Some(Period { from, to }) = drop.period().filter(|_| !drop.announced) else {
        return Ok(Vec::new());
    };
    let end = to.succ_opt().map_or(drop.opens_at, |day| {
        settings.zone.start_of(day).min(drop.opens_at)
    });
    Ok(posts::sharers(db, settings.zone.start_of(from), end)
        .await?
        .into_iter()
        .collect())
}

/// The list as it was frozen, or as it would be now.
pub async fn of(ctx: &Ctx, drop: &CouponDrop) -> Result<Vec<UserId>> {
    if drop.period().is_none() {
        return Err(refusal!("drop-open-to-everyone"));
    }
    let (db, settings) = (&ctx.db, ctx.settings());
    let (sharers, added, removed) = tokio::try_join!(
        sharers(db, &settings, drop),
        listed(db, drop.id, true),
        listed(db, drop.id, false)
    )?;
    let everyone: BTreeSet<String> = sharers
        .into_iter()
        .map(|person| person.0)
        .chain(added)
        .collect();
    Ok(everyone
        .difference(&removed.into_iter().collect())
        .map(|person| person.clone().into())
        .collect())
}

pub(super) async fn freeze(tx: &Conn, settings: &Settings, drop: &CouponDrop) -> Result<()> {
    tx.run(insert(
        drop,
        &sharers(tx, settings, drop).await?,
        true,
        "NOTHING",
    ))
    .await
    .map(|_| ())
}

pub async fn amend(
    ctx: &Ctx,
    actor: &Actor,
    id: DropId,
    add: &[UserId],
    remove: &[UserId],
) -> Result<()> {
    let drop = store::get(&ctx.db, id).await?;
    if drop.period().is_none() {
        return Err(refusal!("drop-open-to-everyone"));
    }
    let removed: HashSet<&UserId> = remove.iter().collect();
    if add.iter().any(|person| removed.contains(person)) {
        return Err(refusal!("drop-added-and-removed").in_field("remove"));
    }
    let replace = "UPDATE SET included = excluded.included";
    let detail = format!(
        "{}: {} added, {} removed",
        describe(&drop),
        add.len(),
        remove.len()
    );
    let steps = [
        insert(&drop, add, true, replace),
        insert(&drop, remove, false, replace),
        actor.did("drop audience", detail),
    ];
    let unopened = sql!(
        "UPDATE drops SET $2 WHERE id = $1 AND state = 'live' AND opens_at > :now",
        id,
        store::next_revision()
    );
    let amended = ctx.db.atomically(unopened, steps).await?;
    if amended {
        Ok(())
    } else {
        Err(refusal!("drop-audience-frozen"))
    }
}

fn insert(drop: &CouponDrop, people: &[UserId], included: bool, on_conflict: &'static str) -> Sql {
    sql!(
        "INSERT INTO audiences (drop_id, person, included) SELECT DISTINCT $1, value, $3 FROM $2 AS list
         WHERE :changed AND $5 ON CONFLICT (drop_id, person) DO $4",
        drop.id,
        Sql::numbered(people),
        included,
        sql!(on_conflict),
        erasure::none_since(sql!("value"), drop.now)
    )
}
