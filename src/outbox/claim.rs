//! Choosing what to send next. No lock outlives a statement, so a frozen pod holds nothing but its
//! leases.

use std::time::{Duration, Instant};

use super::{
    Budget, Op, State, pace,
    store::{
        claiming::{self, Row},
        heads::{self, Head},
    },
};
use crate::{
    clock::Time,
    error::Result,
    workspace::{Ctx, pods::continuity},
};

/// A send is abandoned after two thirds of its lease, well before another pod may take over.
pub(super) const SEND_DEADLINE: Duration =
    Duration::from_secs(claiming::LEASE.num_seconds().unsigned_abs() * 2 / 3);
/// After this many takeovers a message is a *suspect*: it may be what stops its pods. A pod handles
/// one suspect at a time, so that those which merely went down with the culprit get through.
const SUSPECT_AFTER: i64 = 2;

/// The right to take one step with one message: either to reconcile it, or to send it.
pub(super) struct Claim {
    pub row: Row,
    pub is_reconciling: bool,
    pub is_suspect: bool,
    pub budget: Budget,
    /// Counted from before the claim, on a clock that runs on while the process is stopped.
    pub deadline: Instant,
}

impl Claim {
    fn new(ctx: &Ctx, head: &Head, row: Row, mut deadline: Instant) -> Self {
        if let Some(expires_at) = row.expires_at {
            let until_expiry = (expires_at - ctx.now()).to_std().unwrap_or_default();
            deadline = deadline.min(Instant::now() + until_expiry.min(SEND_DEADLINE));
        }
        Self {
            row,
            is_reconciling: head.needs_reconciling(),
            is_suspect: head.is_suspect(),
            budget: head.budget(),
            deadline,
        }
    }

    /// The state to go back to if this claim has no effect.
    pub fn waiting_state(&self) -> State {
        if self.is_reconciling {
            State::Unsure
        } else {
            State::Queued
        }
    }

    /// If this claim has no effect: since when Slack may have a copy from an earlier one. `None`
    /// means that it cannot have any.
    pub fn in_doubt_since(&self) -> Option<Time> {
        // A sweep keeps the time too, since its age is counted from there.
        let keeps_time = self.is_reconciling || self.row.resends > 0 || self.row.op == Op::Sweep;
        self.row.look_since.filter(|_| keeps_time)
    }
}

impl Head {
    fn is_suspect(&self) -> bool {
        self.takeovers >= SUSPECT_AFTER
    }

    fn needs_reconciling(&self) -> bool {
        self.state != State::Queued && self.op.adds_a_message()
    }

    fn budget(&self) -> Budget {
        match self.op {
            _ if self.needs_reconciling() => Budget::for_reading(self.is_threaded),
            Op::Sweep => Budget::for_reading(self.is_threaded),
            Op::Post => Budget::Post,
            Op::Upload => Budget::Upload,
            Op::Update => Budget::Update,
            Op::Delete => Budget::Delete,
        }
    }
}

/// The heads that wait for one budget, in the order in which they are to go.
pub(super) struct Candidates<'a> {
    budget: Budget,
    heads: Vec<&'a Head>,
}

/// Reads no heads while the database is in doubt. Claims cannot succeed then, and trying would
/// spend budget that the recovery needs.
pub(super) async fn due_heads(ctx: &Ctx) -> Result<Vec<Head>> {
    heads::due(
        &ctx.db,
        pace::gap_between_posts(ctx),
        continuity::holds(ctx),
    )
    .await
}

/// Groups the heads that may go now by their budgets. Suspects come first, and otherwise the order
/// of `heads` is kept.
pub(super) fn by_budget(heads: &[Head], room_for_suspects: usize) -> Vec<Candidates<'_>> {
    let ready = heads
        .iter()
        .filter(|head| !head.is_obsolete && !head.is_too_soon);
    let suspects = ready.clone().filter(|head| head.is_suspect());
    let others = ready.filter(|head| !head.is_suspect());

    let mut groups: Vec<Candidates> = Vec::new();
    for head in suspects.take(room_for_suspects).chain(others) {
        let budget = head.budget();
        match groups.iter_mut().find(|group| group.budget == budget) {
            Some(group) => group.heads.push(head),
            None => groups.push(Candidates {
                budget,
                heads: vec![head],
            }),
        }
    }
    groups
}

impl Candidates<'_> {
    /// Claims as many as the budget allows, and at most `room`.
    pub async fn claim(mut self, ctx: &Ctx, room: usize) -> Result<Vec<Claim>> {
        self.heads.truncate(room);
        if self.heads.is_empty() {
            return Ok(Vec::new());
        }
        let deadline = Instant::now() + SEND_DEADLINE;
        let rate = self.budget.rate(ctx);
        let rows = claiming::claim(&ctx.db, rate, &self.heads, continuity::holds(ctx)).await?;
        let claims = rows.into_iter().filter_map(|row| {
            let head = self.heads.iter().find(|head| head.id == row.id)?;
            Some(Claim::new(ctx, head, row, deadline))
        });
        Ok(claims.collect())
    }
}
