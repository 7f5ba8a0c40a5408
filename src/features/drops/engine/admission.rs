//! Admission: Redis puts the claimants of all pods in one order, and turns away those who come
//! after the last coupon.
//!
//! For each drop it holds the *seats*, a set of everyone admitted so far, and a *stream* of the
//! admitted claims that are not yet known to be committed. Whichever pod comes next commits the
//! whole stream, so a dead pod's claims wait for no timeout.
//!
//! The keys name the drop's revision, so that a claim that was refused under old terms is not
//! granted under new ones.

use std::sync::LazyLock;

use redis::{Script, ScriptInvocation};

use super::QueueId;
use crate::{
    error::Result,
    features::drops::{
        model::{CouponDrop, Door, DropId},
        store,
    },
    workspace::Ctx,
};

static ADMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("admit.lua")));

/// One revision of a drop in Redis.
pub(super) struct Admission {
    seats_key: String,
    stream_key: String,
    /// Stream entries to delete with the next call, which saves a round trip.
    committed: Vec<String>,
    are_seats_distrusted: bool,
}

/// What the script does to the seats before it admits anyone.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum SeatsMode {
    Keep,
    /// Adds SQL's winners, because Redis has lost the seats. Any that are there by now come from
    /// another pod's rebuild and may be newer, so they stay.
    Restore,
    /// Starts again from SQL's winners, because the seats are wrong.
    Replace,
}

/// The script's answer for one batch.
pub(super) struct Seating {
    /// One for each claimant: see [`Seating::seat`].
    letters: String,
    /// The id of the stream entry with the batch's newcomers. Empty if it has none.
    own_entry: String,
    /// The id and the claimants of each entry that was in the stream before.
    entries_ahead: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    New,
    /// From an earlier request.
    Held,
    Refused,
}

impl Seating {
    /// What the claimant at `index` of the batch got.
    pub fn seat(&self, index: usize) -> Seat {
        match self.letters.as_bytes().get(index) {
            Some(b'n') => Seat::New,
            Some(b'h') => Seat::Held,
            _ => Seat::Refused,
        }
    }

    pub fn claimants_ahead(&self) -> impl Iterator<Item = &str> {
        self.entries_ahead
            .iter()
            .flat_map(|(_, claimants)| claimants.split('\n'))
    }
}

impl Admission {
    pub fn of(ctx: &Ctx, drop: &CouponDrop) -> Self {
        let key = |part| {
            ctx.cache.key(format_args!(
                "{{drops}}:{}:{}:{part}",
                drop.id, drop.revision
            ))
        };
        Self {
            seats_key: key("seats"),
            // The name that 0.1.0 uses, whose pods share the stream during an upgrade.
            stream_key: key("line"),
            committed: Vec::new(),
            are_seats_distrusted: false,
        }
    }

    /// `None` when Redis cannot be used. The claimants are all different.
    pub async fn admit(
        &mut self,
        ctx: &Ctx,
        drop: &CouponDrop,
        claimants: &[&str],
    ) -> Result<Option<Seating>> {
        // A drop that is over admits nobody, but the call still empties its stream.
        let claimants = if drop.phase().is_over() {
            &[]
        } else {
            claimants
        };
        let mut mode = if self.are_seats_distrusted && !claimants.is_empty() {
            SeatsMode::Replace
        } else {
            SeatsMode::Keep
        };
        loop {
            let Some(mut redis) = ctx.cache.shared() else {
                return Ok(None);
            };
            let call = self.prepare_call(ctx, drop, claimants, mode).await?;
            match redis.script(&call).await {
                Ok(Some((letters, own_entry, entries_ahead))) => {
                    self.committed.clear();
                    self.are_seats_distrusted = false;
                    return Ok(Some(Seating {
                        letters,
                        own_entry,
                        entries_ahead,
                    }));
                }
                Ok(None) if mode == SeatsMode::Keep => mode = SeatsMode::Restore,
                _ => return Ok(None),
            }
        }
    }

    /// `admit.lua` names the keys and arguments, in this order.
    async fn prepare_call(
        &self,
        ctx: &Ctx,
        drop: &CouponDrop,
        claimants: &[&str],
        mode: SeatsMode,
    ) -> Result<ScriptInvocation<'static>> {
        let winners = match mode {
            SeatsMode::Keep => Vec::new(),
            SeatsMode::Restore | SeatsMode::Replace => seats_of_winners(ctx, drop.id).await?,
        };
        let now = ctx.now().max(drop.now);
        let closes_at = drop.closes_at.map(|time| time.timestamp_millis());
        let mut call = ADMIT.prepare_invoke();
        call.key(&self.seats_key)
            .key(&self.stream_key)
            .key(unfinished_key(ctx))
            .arg(queue_name(drop.id, &drop.door()))
            .arg(now.timestamp_millis())
            .arg(drop.opens_at.timestamp_millis())
            .arg(closes_at.unwrap_or(i64::MAX))
            .arg(drop.quantity)
            .arg(self.committed.join("\n"))
            .arg(claimants.join("\n"))
            .arg(<&str>::from(mode))
            .arg(winners.join("\n"));
        Ok(call)
    }

    /// SQL has decided everyone in `seating`, so their entries can leave the stream.
    pub fn mark_committed(&mut self, seating: Seating) {
        let ahead = seating.entries_ahead.into_iter().map(|(id, _)| id);
        self.committed.extend(ahead);
        if !seating.own_entry.is_empty() {
            self.committed.push(seating.own_entry);
        }
    }

    /// Has the seats rebuilt from SQL before anyone else is admitted.
    pub fn distrust_seats(&mut self) {
        self.are_seats_distrusted = true;
    }
}

/// An erased winner's seat stays taken, under a name that no claimant can have.
async fn seats_of_winners(ctx: &Ctx, id: DropId) -> Result<Vec<String>> {
    let winners = store::claims::winners(&ctx.db, id).await?;
    let seats = winners
        .into_iter()
        .enumerate()
        .map(|(place, winner)| winner.user_id.unwrap_or_else(|| format!("\t{place}")));
    Ok(seats.collect())
}

/// Whether the claimant has a seat while some claims are still to be committed.
pub(super) async fn may_await_commit(ctx: &Ctx, drop: &CouponDrop, claimant: &str) -> bool {
    let Some(mut redis) = ctx.cache.shared() else {
        return false;
    };
    let admission = Admission::of(ctx, drop);
    let mut questions = redis::pipe();
    questions
        .sismember(admission.seats_key, claimant)
        .xlen(admission.stream_key);
    let answers = redis.pipeline::<(bool, usize)>(&questions).await;
    answers.is_ok_and(|(has_seat, entries)| has_seat && entries > 0)
}

/// The queues, on any pod, whose stream is not empty.
pub(super) async fn unfinished_queues(ctx: &Ctx) -> Vec<QueueId> {
    let Some(mut redis) = ctx.cache.shared() else {
        return Vec::new();
    };
    let (names,): (Vec<String>,) = redis
        .pipeline(redis::pipe().smembers(unfinished_key(ctx)))
        .await
        .unwrap_or_default();
    names
        .iter()
        .filter_map(|name| parse_queue_name(name))
        .collect()
}

/// Takes a queue that has no drop off the unfinished ones. Should this fail, the key still expires.
pub(super) async fn forget_queue(ctx: &Ctx, queue: &QueueId) {
    let Some(mut redis) = ctx.cache.shared() else {
        return;
    };
    let mut removal = redis::pipe();
    removal
        .srem(unfinished_key(ctx), queue_name(queue.drop, &queue.door))
        .ignore();
    redis.pipeline::<()>(&removal).await.ok();
}

fn unfinished_key(ctx: &Ctx) -> String {
    ctx.cache.key(format_args!("{{drops}}:unfinished"))
}

fn queue_name(drop: DropId, door: &Door) -> String {
    format!("{drop}:{door}")
}

fn parse_queue_name(name: &str) -> Option<QueueId> {
    let (drop, door) = name.split_once(':')?;
    Some(QueueId {
        drop: drop.parse().ok()?,
        door: door.parse().ok()?,
    })
}
