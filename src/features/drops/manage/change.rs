//! The changes that an admin can make to a drop, and when each is allowed.

use super::plan::{Plan, check_quantity, set_closing, set_quantity};
use crate::{
    clock::Time,
    error::{Error, Result},
    features::drops::{
        code_list::Code,
        model::{CouponDrop, Phase, State},
    },
    refusal,
};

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

impl Change {
    /// The admin's own codes that come with it.
    pub(super) fn codes(&self) -> Option<&[Code]> {
        match self {
            Self::Edit(Plan { codes, .. })
            | Self::TopUp { codes, .. }
            | Self::Reopen { codes, .. } => codes.as_deref(),
            _ => None,
        }
    }

    /// What the audit trail calls it.
    pub(super) fn action(&self) -> &'static str {
        match self {
            Self::Edit(_) => "drop edit",
            Self::Cancel => "drop cancel",
            Self::Extend(_) => "drop extend",
            Self::TopUp { .. } => "drop top-up",
            Self::Close => "drop close",
            Self::ReturnCodes => "drop unclaimed codes",
            Self::Resume => "drop resume",
            Self::Withhold => "drop withhold",
            Self::Reopen { .. } => "drop reopen",
        }
    }

    /// Changes `drop` in memory, or refuses.
    pub(super) fn apply_to(&self, drop: &mut CouponDrop) -> Result<()> {
        match self {
            Self::Edit(plan) => {
                require_unopened(drop)?;
                let same_door = plan.channel.is_some() == drop.channel.is_some();
                require(same_door, refusal!("drop-keeps-door").in_field("channel"))?;
                plan.apply_to(drop)?;
            }
            Self::Cancel => {
                require_unopened(drop)?;
                drop.state = State::Cancelled;
            }
            Self::Extend(until) => {
                require_live(drop)?;
                let is_later =
                    until.is_none_or(|until| drop.closes_at.is_some_and(|old| until >= old));
                require(is_later, refusal!("drop-not-later").in_field("closes_at"))?;
                set_closing(drop, *until)?;
            }
            Self::TopUp { quantity, .. } => {
                require_live(drop)?;
                let not_more = refusal!("drop-not-more", quantity = drop.quantity);
                require(*quantity > drop.quantity, not_more.in_field("quantity"))?;
                set_quantity(drop, *quantity)?;
            }
            Self::Close => {
                if matches!(drop.state, State::Live | State::Review) {
                    drop.state = State::Closed;
                }
            }
            Self::ReturnCodes => {
                require(drop.phase().is_over(), refusal!("drop-close-first"))?;
                require(drop.state != State::Review, refusal!("drop-in-review"))?;
                if drop.state != State::Cancelled {
                    drop.state = State::Returned;
                }
            }
            Self::Resume => {
                require(drop.phase() == Phase::Paused, refusal!("drop-not-paused"))?;
                drop.state = State::Live;
                drop.stock += std::mem::take(&mut drop.kept);
            }
            Self::Withhold => {
                require(drop.phase() == Phase::Paused, refusal!("drop-not-paused"))?;
                drop.kept = 0;
            }
            Self::Reopen {
                left, closes_at, ..
            } => {
                require(drop.state == State::Review, refusal!("drop-not-in-review"))?;
                check_quantity(*left)?;
                drop.state = State::Live;
                drop.kept = 0;
                set_quantity(drop, drop.issued + left)?;
                set_closing(drop, *closes_at)?;
            }
        }
        Ok(())
    }
}

fn require_live(drop: &CouponDrop) -> Result<()> {
    match drop.state {
        State::Live => Ok(()),
        State::Review if drop.phase() == Phase::Paused => Err(refusal!("drop-is-paused")),
        State::Review => Err(refusal!("drop-in-review")),
        State::Closed | State::Returned | State::Cancelled => Err(refusal!("drop-is-over")),
    }
}

fn require_unopened(drop: &CouponDrop) -> Result<()> {
    require_live(drop)?;
    require(drop.is_before_opening(), refusal!("drop-has-opened"))
}

fn require(holds: bool, otherwise: Error) -> Result<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}
