//! Creating and changing drops, the same from Slack, the command line and the API.

mod change;
mod plan;

pub use change::Change;
pub use plan::{MAX_QUANTITY, MAX_TITLE_CHARS, Plan};

use super::{
    announcement, codes,
    model::{CouponDrop, DropId, State},
    store::{self, Attempt, Attempted, Locking},
};
use crate::{
    db::{Conn, Write},
    error::{Error, Result},
    outbox, refusal, scheduler,
    workspace::{Ctx, audit::Actor, channels},
};

const CREATING: &str = "create a drop";
const CHANGING: &str = "change a drop";

/// The same `id` again, as from a form that is submitted twice, returns the drop that has it.
pub async fn create(ctx: &Ctx, actor: &Actor, id: DropId, plan: &Plan) -> Result<CouponDrop> {
    let mut planned = CouponDrop::blank(id, ctx.now());
    plan.apply_to(&mut planned)?;
    let (existing, ()) = tokio::try_join!(store::find(&ctx.db, id), check_channel(ctx, plan))?;
    if let Some(existing) = existing {
        return Ok(existing);
    }
    // Checking an admin's own codes writes, so it needs a transaction.
    let locking = match plan.codes {
        Some(_) => Locking::RowLock,
        None => Locking::Optimistic,
    };
    let work = |attempt| try_to_create(attempt, actor, planned.clone(), plan);
    match Attempt::run(&ctx.db, CREATING, id, locking, work).await? {
        Attempted::Finished(drop) => {
            scheduler::wake(ctx);
            Ok(drop)
        }
        Attempted::Overtaken => store::get(&ctx.db, id).await,
    }
}

async fn try_to_create(
    attempt: Attempt<'_>,
    actor: &Actor,
    mut drop: CouponDrop,
    plan: &Plan,
) -> Result<CouponDrop> {
    let mut consequences = Vec::new();
    consequences.extend(codes::restock(attempt.db(), &mut drop, plan.codes.as_deref()).await?);
    consequences.extend(announcement::schedule(&drop));
    consequences.push(actor.did("drop create", drop.audit_detail()));
    attempt
        .commit(CREATING, store::insert(&drop), consequences)
        .await?;
    Ok(drop)
}

/// Returns the drop as the change leaves it.
pub async fn change(ctx: &Ctx, actor: &Actor, id: DropId, change: &Change) -> Result<CouponDrop> {
    if let Change::Edit(plan) = change {
        check_channel(ctx, plan).await?;
    }
    for locking in Locking::ATTEMPTS {
        // Checking an admin's own codes writes, so it needs a transaction.
        let locking = match change.codes() {
            Some(_) => Locking::RowLock,
            None => locking,
        };
        let work = |attempt| try_to_change(ctx, attempt, actor, id, change);
        let attempted = Attempt::run(&ctx.db, CHANGING, id, locking, work).await?;
        if let Attempted::Finished(drop) = attempted {
            scheduler::wake(ctx);
            outbox::wake(ctx);
            return Ok(drop);
        }
    }
    if store::awaits_recovery(ctx).await? {
        return Err(refusal!("drop-awaits-recovery"));
    }
    Err(Error::fault("the drop kept changing"))
}

async fn try_to_change(
    ctx: &Ctx,
    attempt: Attempt<'_>,
    actor: &Actor,
    id: DropId,
    change: &Change,
) -> Result<CouponDrop> {
    let before = store::get(attempt.db(), id).await?;
    let mut drop = before.clone();
    change.apply_to(&mut drop)?;
    let mut consequences = Vec::new();
    consequences.extend(restock(attempt.db(), change, &mut drop).await?);
    consequences.extend(announcement::schedule(&drop));
    consequences.push(outbox::enqueue(announcement::update(
        &ctx.settings(),
        &drop,
    )));
    consequences.push(actor.did(change.action(), drop.audit_detail()));
    let update = store::update(ctx, &before, &drop);
    attempt.commit(CHANGING, update, consequences).await?;
    Ok(drop)
}

/// The write that gives `drop` the codes that it needs after `change`, if it needs any.
async fn restock(db: &Conn, change: &Change, drop: &mut CouponDrop) -> Result<Option<Write>> {
    match (change, change.codes()) {
        (Change::Resume, _) => return Ok(Some(store::codes::put_back(drop.id))),
        (Change::Edit(_), Some(_)) => {
            let old_codes = store::codes::delete_all(drop.id);
            db.execute("replace a drop's codes", old_codes).await?;
            drop.stock = 0;
        }
        (_, Some(_)) if !drop.own_codes => {
            return Err(refusal!("drop-codes-are-generated").in_field("codes"));
        }
        (_, None) if drop.state != State::Live => return Ok(None),
        _ => {}
    }
    codes::restock(db, drop, change.codes()).await
}

async fn check_channel(ctx: &Ctx, plan: &Plan) -> Result<()> {
    if let Some(channel) = &plan.channel {
        let checked = channels::require_postable(ctx, channel).await;
        checked.map_err(|error| error.in_field("channel"))?;
    }
    Ok(())
}
