//! A drop in Redis: the set of those who have a seat, and the stream of those whose claim is not
//! yet known to be committed. Whichever pod comes next commits everything in the stream, so a dead
//! pod's entries wait for no timeout.
//!
//! The keys name the drop's revision: a claim that was refused under old terms is not granted under
//! new ones.

use std::sync::LazyLock;

use redis::Script;

use crate::{
    error::Result,
    features::drops::{
        model::{CouponDrop, Door, DropId},
        store,
    },
    workspace::Ctx,
};

static ADMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("admit.lua")));

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    New,
    /// From an earlier request.
    Held,
    Refused,
}

pub(super) struct Admission {
    letters: String,
    entry: String,
    /// Each entry's id and claimants.
    ahead: Vec<(String, String)>,
}

impl Admission {
    pub fn seat(&self, index: usize) -> Seat {
        match self.letters.as_bytes().get(index) {
            Some(b'n') => Seat::New,
            Some(b's') => Seat::Held,
            _ => Seat::Refused,
        }
    }

    pub fn ahead(&self) -> impl Iterator<Item = &str> {
        self.ahead
            .iter()
            .flat_map(|(_, claimants)| claimants.split('\n'))
    }
}

pub(super) struct Line {
    seats: String,
    stream: String,
    /// Entries to delete with the next call.
    committed: Vec<String>,
    distrusted: bool,
}

impl Line {
    pub fn of(ctx: &Ctx, drop: &CouponDrop) -> Self {
        let key = |part| {
            ctx.cache.key(format_args!(
                "{{drops}}:{}:{}:{part}",
                drop.id, drop.revision
            ))
        };
        Self {
            seats: key("seats"),
            stream: key("line"),
            committed: Vec::new(),
            distrusted: false,
        }
    }

    /// `None` when Redis cannot be used. The claimants are all different.
    pub async fn admit(
        &mut self,
        ctx: &Ctx,
        drop: &CouponDrop,
        claimants: &[&str],
    ) -> Result<Option<Admission>> {
        let claimants = if drop.phase().is_over() {
            String::new()
        } else {
            claimants.join("\n")
        };
        let mut rebuild = self.distrusted && !claimants.is_empty();
        loop {
            let Some(mut redis) = ctx.cache.shared() else {
                return Ok(None);
            };
            let winners = if rebuild {
                store::winners(&ctx.db, drop.id).await?
            } else {
                Vec::new()
            };
            let winners: Vec<String> = winners.into_iter().zip(0..).map(seat_of).collect();
            let mut call = ADMIT.prepare_invoke();
            call.key(&self.seats)
                .key(&self.stream)
                .key(unfinished_key(ctx))
                .arg(name(drop.id, &drop.door()));
            call.arg(ctx.now().max(drop.now).timestamp_millis())
                .arg(drop.opens_at.timestamp_millis());
            call.arg(
                drop.closes_at
                    .map_or(i64::MAX, |time| time.timestamp_millis()),
            )
            .arg(drop.quantity);
            call.arg(self.committed.join("\n"))
                .arg(&claimants)
                .arg(rebuild)
                .arg(self.distrusted)
                .arg(winners.join("\n"));
            match redis.script(&call).await {
                Ok(Some((letters, entry, ahead))) => {
                    self.committed.clear();
                    self.distrusted = false;
                    return Ok(Some(Admission {
                        letters,
                        entry,
                        ahead,
                    }));
                }
                Ok(None) if !rebuild => rebuild = true,
                _ => return Ok(None),
            }
        }
    }

    pub fn committed(&mut self, admission: Admission) {
        self.committed
            .extend(admission.ahead.into_iter().map(|(id, _)| id));
        self.committed
            .extend(Some(admission.entry).filter(|id| !id.is_empty()));
    }

    /// Has the seats rebuilt from SQL before anyone else is admitted.
    pub fn distrust(&mut self) {
        self.distrusted = true;
    }
}

/// An erased winner's seat is kept under a name that no claimant can have.
fn seat_of((winner, place): (store::Winner, u32)) -> String {
    winner.user_id.unwrap_or_else(|| format!("\t{place}"))
}

/// Whether the claimant stands in line.
pub(super) async fn holds(ctx: &Ctx, drop: &CouponDrop, claimant: &str) -> bool {
    let (Some(mut redis), line) = (ctx.cache.shared(), Line::of(ctx, drop)) else {
        return false;
    };
    let asked = redis
        .pipeline(
            redis::pipe()
                .sismember(line.seats, claimant)
                .xlen(line.stream),
        )
        .await;
    asked.is_ok_and(|(seated, entries): (bool, usize)| seated && entries > 0)
}

/// The drops with somebody in line.
pub(super) async fn unfinished(ctx: &Ctx) -> Vec<(DropId, Door)> {
    let Some(mut redis) = ctx.cache.shared() else {
        return Vec::new();
    };
    let (names,): (Vec<String>,) = redis
        .pipeline(redis::pipe().smembers(unfinished_key(ctx)))
        .await
        .unwrap_or_default();
    let parse = |name: &String| {
        name.split_once(':')
            .and_then(|(id, door)| id.parse().ok().zip(door.parse().ok()))
    };
    names.iter().filter_map(parse).collect()
}

/// For a drop that SQL does not have. Should this fail, the key still expires.
pub(super) async fn forget(ctx: &Ctx, id: DropId, door: &Door) {
    if let Some(mut redis) = ctx.cache.shared() {
        redis
            .pipeline::<()>(
                redis::pipe()
                    .srem(unfinished_key(ctx), name(id, door))
                    .ignore(),
            )
            .await
            .ok();
    }
}

fn unfinished_key(ctx: &Ctx) -> String {
    ctx.cache.key(format_args!("{{drops}}:unfinished"))
}

fn name(id: DropId, door: &Door) -> String {
    format!("{id}:{door}")
}
