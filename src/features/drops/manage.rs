//! Creating and changing drops, the same through every door.

use super::{
    announcement,
    code_list::{Code, MAX_CODES},
    codes,
    model::{CouponDrop, DropId, Period, Phase, SLOTS_PER_DROP, State},
    recovery,
    store::{self, Turn},
};
use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::{Error, Result},
    ids::ChannelId,
    outbox, refusal, scheduler, sql,
    workspace::{Ctx, audit::Actor, channels, pods::continuity},
};

pub const MAX_TITLE_CHARS: usize = 100;
pub const MAX_QUANTITY: i64 = MAX_CODES as i64;

/// What an admin chooses before the opening.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub title: String,
    pub quantity: i64,
    /// `None`, or a time that has passed, is at once.
    pub opens_at: Option<Time>,
    pub closes_at: Option<Time>,
    pub channel: Option<ChannelId>,
    pub period: Option<Period>,
    /// `None` generates them, or in an edit keeps those that it has.
    pub codes: Option<Vec<Code>>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Edit(Plan),
    Cancel,
    /// To a later closing time, or to none.
    Extend(Option<Time>),
    /// To a new total, so that a request that comes twice adds once.
    TopUp {
        quantity: i64,
        codes: Option<Vec<Code>>,
    },
    Close,
    /// Closes it for good, and frees its unclaimed codes for another drop.
    ReturnCodes,
    /// Goes on after a pause, with the codes that it had.
    Resume,
    /// Gives up a paused drop's codes for good.
    Withhold,
    /// After a review, with this many more coupons.
    Reopen {
        left: i64,
        closes_at: Option<Time>,
        codes: Option<Vec<Code>>,
    },
}

impl Plan {
    pub fn of(drop: &CouponDrop) -> Self {
        Self {
            title: drop.title.clone(),
            quantity: drop.quantity,
            opens_at: Some(drop.opens_at),
            closes_at: drop.closes_at,
            channel: drop.channel.clone(),
            period: drop.period(),
            codes: None,
        }
    }

    fn apply_to(&self, drop: &mut CouponDrop) -> Result<()> {
        let title = self.title.trim();
        if title.is_empty()
            || title.chars().count() > MAX_TITLE_CHARS
            || title.contains(char::is_control)
        {
            return Err(refusal!("drop-bad-title", most = MAX_TITLE_CHARS).in_field("title"));
        }
        match self.period {
            Some(_) if self.channel.is_none() => {
                return Err(refusal!("drop-audience-needs-channel"));
            }
            Some(Period { from, to }) if to < from => {
                return Err(refusal!("drop-bad-period").in_field("shared_to"));
            }
            _ => {}
        }
        (drop.title, drop.channel) = (title.to_owned(), self.channel.clone());
        drop.opens_at = self.opens_at.map_or(drop.now, |time| time.max(drop.now));
        (drop.shared_from, drop.shared_to) =
            self.period.map(|period| (period.from, period.to)).unzip();
        drop.own_codes |= self.codes.is_some();
        set_quantity(drop, self.quantity)?;
        set_closing(drop, self.closes_at)
    }

    async fn check_channel(&self, ctx: &Ctx) -> Result<()> {
        let Some(channel) = &self.channel else {
            return Ok(());
        };
        channels::require_postable(ctx, channel)
            .await
            .map(drop)
            .map_err(|error| error.in_field("channel"))
    }
}

fn set_quantity(drop: &mut CouponDrop, quantity: i64) -> Result<()> {
    drop.quantity = quantity;
    require(
        (1..=MAX_QUANTITY).contains(&quantity),
        refusal!("drop-bad-quantity", most = MAX_QUANTITY).in_field("quantity"),
    )
}

fn set_closing(drop: &mut CouponDrop, closes_at: Option<Time>) -> Result<()> {
    drop.closes_at = closes_at;
    let is_ahead = closes_at.is_none_or(|time| time > drop.opens_at.max(drop.now));
    require(is_ahead, refusal!("drop-bad-closing").in_field("closes_at"))
}

fn require(holds: bool, otherwise: Error) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The same `id` again, as from a form that is submitted twice, returns the drop that has it.
pub async fn create(ctx: &Ctx, actor: &Actor, id: DropId, plan: &Plan) -> Result<CouponDrop> {
    let mut drop = CouponDrop {
        number: 0,
        id,
        title: String::new(),
        channel: None,
        state: State::Live,
        quantity: 0,
        issued: 0,
        stock: 0,
        kept: 0,
        own_codes: false,
        opens_at: ctx.now(),
        closes_at: None,
        shared_from: None,
        shared_to: None,
        announced: false,
        revision: 0,
        now: ctx.now(),
    };
    plan.apply_to(&mut drop)?;
    let (existing, ()) = tokio::try_join!(store::find(&ctx.db, id), plan.check_channel(ctx))?;
    if let Some(existing) = existing {
        return Ok(existing);
    }
    let turn = Turn::begin(ctx, id, plan.codes.is_some()).await?;
    let mut steps =
        Vec::from_iter(codes::restock(turn.db(), &mut drop, plan.codes.as_deref()).await?);
    steps.extend(announcement::schedule(&drop)?);
    steps.push(actor.did("drop create", describe(&drop)));
    let insert = sql!(
        "INSERT INTO drops (id, revision, touched_at, $2) VALUES ($1, :now, :now, $3) ON CONFLICT (id) DO NOTHING",
        id,
        sql!(COLUMNS),
        columns(&drop)
    );
    turn.commit(insert, steps).await?;
    scheduler::wake(ctx);
    Ok(drop)
}

pub async fn change(ctx: &Ctx, actor: &Actor, id: DropId, change: &Change) -> Result<CouponDrop> {
    if let Change::Edit(plan) = change {
        plan.check_channel(ctx).await?;
    }
    for lock in Turn::TRIES {
        let turn = Turn::begin(ctx, id, lock || change.codes().is_some()).await?;
        let before = store::get(turn.db(), id).await?;
        let mut drop = before.clone();
        let action = change.apply_to(&mut drop)?;
        let mut steps = Vec::from_iter(change.restock(turn.db(), &mut drop).await?);
        steps.extend(announcement::schedule(&drop)?);
        steps.extend(outbox::enqueue_legacy(announcement::update(
            &ctx.settings(),
            &drop,
        )));
        steps.push(actor.did(action, describe(&drop)));
        let update = sql!(
            "UPDATE drops SET ($1) = ($2), $3 WHERE $4 AND (opens_at > :now) = $5 AND $6",
            sql!(COLUMNS),
            columns(&drop),
            store::next_revision(),
            store::unchanged(&before),
            before.opens_at > before.now,
            // Or a change could take the drop out of the recovery's reach.
            continuity::holds(ctx)
        );
        if turn.commit(update, steps).await? {
            scheduler::wake(ctx);
            outbox::wake(ctx);
            return Ok(drop);
        }
    }
    require(
        ctx.db
            .value(sql!("SELECT $1", continuity::holds(ctx)))
            .await?,
        refusal!("drop-awaits-recovery"),
    )?;
    Err(Error::fault("the drop kept changing"))
}

impl Change {
    fn codes(&self) -> Option<&[Code]> {
        match self {
            Self::Edit(Plan { codes, .. })
            | Self::TopUp { codes, .. }
            | Self::Reopen { codes, .. } => codes.as_deref(),
            _ => None,
        }
    }

    /// Returns the audit trail's word for it.
    fn apply_to(&self, drop: &mut CouponDrop) -> Result<&'static str> {
        let live = match drop.state {
            State::Live => Ok(()),
            State::Review if drop.phase() == Phase::Paused => Err(refusal!("drop-is-paused")),
            State::Review => Err(refusal!("drop-in-review")),
            _ => Err(refusal!("drop-is-over")),
        };
        let unopened = require(drop.is_before_opening(), refusal!("drop-has-opened"));
        Ok(match self {
            Self::Edit(plan) => {
                live.and(unopened)?;
                let same_door = plan.channel.is_some() == drop.channel.is_some();
                require(same_door, refusal!("drop-keeps-door").in_field("channel"))?;
                plan.apply_to(drop)?;
                "drop edit"
            }
            Self::Cancel => {
                live.and(unopened)?;
                drop.state = State::Cancelled;
                "drop cancel"
            }
            Self::Extend(until) => {
                live?;
                let is_later =
                    until.is_none_or(|until| drop.closes_at.is_some_and(|old| until >= old));
                require(is_later, refusal!("drop-not-later").in_field("closes_at"))?;
                set_closing(drop, *until)?;
                "drop extend"
            }
            Self::TopUp { quantity, .. } => {
                live?;
                require(
                    *quantity > drop.quantity,
                    refusal!("drop-not-more", quantity = drop.quantity).in_field("quantity"),
                )?;
                set_quantity(drop, *quantity)?;
                "drop top-up"
            }
            Self::Close => {
                if matches!(drop.state, State::Live | State::Review) {
                    drop.state = State::Closed;
                }
                "drop close"
            }
            Self::ReturnCodes => {
                require(drop.phase().is_over(), refusal!("drop-close-first"))?;
                require(drop.state != State::Review, refusal!("drop-in-review"))?;
                if drop.state != State::Cancelled {
                    drop.state = State::Returned;
                }
                "drop unclaimed codes"
            }
            Self::Resume => {
                require(drop.phase() == Phase::Paused, refusal!("drop-not-paused"))?;
                drop.state = State::Live;
                drop.stock += std::mem::take(&mut drop.kept);
                "drop resume"
            }
            Self::Withhold => {
                require(drop.phase() == Phase::Paused, refusal!("drop-not-paused"))?;
                drop.kept = 0;
                "drop withhold"
            }
            Self::Reopen {
                left, closes_at, ..
            } => {
                require(drop.state == State::Review, refusal!("drop-not-in-review"))?;
                require(
                    *left > 0,
                    refusal!("drop-bad-quantity", most = MAX_QUANTITY).in_field("quantity"),
                )?;
                drop.state = State::Live;
                drop.kept = 0;
                set_quantity(drop, drop.issued.saturating_add(*left))?;
                set_closing(drop, *closes_at)?;
                "drop reopen"
            }
        })
    }

    async fn restock(&self, db: &Conn, drop: &mut CouponDrop) -> Result<Option<Sql>> {
        match (self, self.codes()) {
            (Self::Resume, _) => return Ok(Some(recovery::put_back_codes(drop.id))),
            (Self::Edit(_), Some(_)) => {
                db.run(sql!(
                    "DELETE FROM codes WHERE $1",
                    store::in_slots(drop.id, 0..SLOTS_PER_DROP)
                ))
                .await?;
                drop.stock = 0;
            }
            (_, Some(_)) => require(
                drop.own_codes,
                refusal!("drop-codes-are-generated").in_field("codes"),
            )?,
            _ if drop.state != State::Live => return Ok(None),
            _ => {}
        }
        codes::restock(db, drop, self.codes()).await
    }
}

const COLUMNS: &str = "title, channel, state, quantity, stock, kept, own_codes, opens_at, closes_at, shared_from, shared_to";

fn columns(drop: &CouponDrop) -> Sql {
    sql!(
        "$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11",
        drop.title,
        drop.channel,
        drop.state,
        drop.quantity,
        drop.stock,
        drop.kept,
        drop.own_codes,
        drop.opens_at,
        drop.closes_at,
        drop.shared_from,
        drop.shared_to
    )
}

/// For the audit trail.
pub(super) fn describe(drop: &CouponDrop) -> String {
    format!(
        "{} \"{}\", {} of {} issued",
        drop.id, drop.title, drop.issued, drop.quantity
    )
}
