//! Following a channel's change of id, for every feature.
//!
//! What is small moves before the event is acknowledged. A job moves the rest in batches, so that
//! it goes on after an interruption.
//!
//! The id can change again while rows are still moving, and the two events can arrive in either
//! order. So whoever has moved something from A to B then looks for a move from B, and repeats that
//! one too.

use std::sync::Arc;

use futures::future::join_all;
use serde::{Deserialize, Serialize};

use crate::{
    content::posts::{ContentWithdrawn, ReadInChannels, channels, store},
    db::{Commit, Write},
    error::{Result, contain_panic},
    features::{ChannelMove, Reaction},
    ids::ChannelId,
    ingress::Event,
    outbox,
    scheduler::{self, Done, Job, Run},
    workspace::Ctx,
};

/// Makes the writes that move a batch of one feature's rows.
type Mover = fn(&ChannelMove) -> Vec<Write>;

/// Moves every row from the first id to the second.
#[derive(Serialize, Deserialize)]
pub(super) struct MoveChannel(ChannelId, ChannelId);

impl Job for MoveChannel {
    const NAME: &'static str = "move-channel";
}

/// The name under which the move away from `old` is deferred, and can be found again.
fn schedule_name(old: &ChannelId) -> String {
    format!("{}:{old}", MoveChannel::NAME)
}

/// One move and those that came after it.
struct Trail {
    step: ChannelMove,
    /// Every id up to `step.old`, so that moves which form a circle come to an end.
    former_ids: Vec<ChannelId>,
}

impl Trail {
    fn new(old: ChannelId, new: ChannelId) -> Self {
        Self {
            former_ids: vec![old.clone()],
            step: ChannelMove { old, new },
        }
    }

    /// Goes on to the next move, and tells whether there is one. Ask only when this step's rows
    /// have moved: a move that is recorded later than that finds them all by itself.
    async fn advance(&mut self, ctx: &Ctx) -> Result<bool> {
        match scheduler::deferred(&ctx.db, schedule_name(&self.step.new)).await? {
            Some(MoveChannel(old, new)) if !self.former_ids.contains(&new) => {
                self.former_ids.push(old.clone());
                self.step = ChannelMove { old, new };
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}

pub(super) async fn follow(
    ctx: Ctx,
    reactions: Arc<[Reaction<ChannelMove>]>,
    event: Arc<Event>,
) -> Result<()> {
    let Event::ChannelIdChanged { old, new } = &*event else {
        return Ok(());
    };
    let is_tech = |channel| ctx.settings().tech_channels.contains(channel);
    let was_tech = is_tech(old) || is_tech(new);
    let mut trail = Trail::new(old.clone(), new.clone());
    let mut outcome = Ok(());
    if old != new {
        loop {
            begin(&ctx, &trail.step).await?;
            outcome = outcome.and(run_reactions(&ctx, &reactions, &trail.step).await);
            if !trail.advance(&ctx).await? {
                break;
            }
        }
        scheduler::wake(&ctx);
    }
    // Sharing a channel is what changes its id, so it may no longer be open.
    if was_tech {
        channels::check_now(&ctx, &trail.step.new).await?;
    }
    outcome
}

/// Moves the channel's own row, and defers the job.
async fn begin(ctx: &Ctx, step: &ChannelMove) -> Result<()> {
    let job = &MoveChannel(step.old.clone(), step.new.clone());
    let work = |tx| async move {
        store::channels::change_id(&tx, &step.old, &step.new).await?;
        let defer = scheduler::defer(schedule_name(&step.old), job, ctx.now());
        tx.execute("defer a channel's move", defer).await?;
        Ok(())
    };
    ctx.db.transaction("begin a channel's move", work).await
}

/// One that fails keeps none of the others waiting. Slack then sends the event again.
async fn run_reactions(
    ctx: &Ctx,
    reactions: &[Reaction<ChannelMove>],
    step: &ChannelMove,
) -> Result<()> {
    let mut running = Vec::new();
    for react in reactions {
        running.push(contain_panic(react(ctx.clone(), step.clone())));
    }
    join_all(running).await.into_iter().collect()
}

pub(super) async fn move_rows(
    ctx: Ctx,
    run: Run,
    MoveChannel(old, new): MoveChannel,
    movers: Arc<[Mover]>,
) -> Result<Done> {
    let mut trail = Trail::new(old, new);
    loop {
        while move_batch(&ctx, &movers, &trail.step).await? > 0 {}
        if !trail.advance(&ctx).await? {
            break;
        }
    }
    // An edit or deletion that arrived meanwhile went to a twin of its post, which the move has
    // deleted. So the channel is read again.
    let afterwards = [
        store::channels::mark_unread(&trail.step.new),
        ReadInChannels::soon(&ctx),
        ContentWithdrawn::soon(&ctx),
    ];
    run.finish(&ctx, afterwards).await
}

/// Returns how many rows changed.
async fn move_batch(ctx: &Ctx, movers: &[Mover], step: &ChannelMove) -> Result<u64> {
    let mut changed = 0;
    for mover in movers {
        for write in mover(step) {
            changed += ctx
                .db
                .execute("move rows to a channel's new id", write)
                .await?;
        }
    }
    Ok(changed)
}

pub(super) fn move_messages_and_posts(step: &ChannelMove) -> Vec<Write> {
    let mut writes = vec![outbox::follow_channel(&step.old, &step.new)];
    writes.extend(store::moves::to_channel(&step.old, &step.new));
    writes
}

/// Moves the outbox's first batch at once, so that waiting messages are not sent to the old id.
pub(super) async fn redirect_outbox(ctx: Ctx, step: ChannelMove) -> Result<()> {
    let commit = Commit::new(outbox::follow_channel(&step.old, &step.new));
    outbox::commit(&ctx, "redirect messages to a channel's new id", commit).await?;
    Ok(())
}
