//! Choosing what to send next. No lock outlives a statement, so a frozen pod holds nothing but its
//! leases.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use chrono::TimeDelta;
use strum::VariantArray;

use super::{
    Budget, Key, Message, MessageId, Op, Priority, Recipient, State, Subject, message, pace,
};
use crate::{
    clock::Time,
    db::Sql,
    error::Result,
    ids::{ChannelId, FileId, Ts},
    record, sql,
    workspace::{Ctx, pods::continuity},
};

/// A send is abandoned after this long, well before its lease ends.
pub(super) const SEND_DEADLINE: Duration = Duration::from_secs(10);
const LEASE: TimeDelta = TimeDelta::seconds(15);
/// How long a post that Slack took may need to show in the conversation.
const SETTLING: TimeDelta = TimeDelta::seconds(10);
/// Of each budget, so that a backlog on one hides nothing that waits for another.
const HEADS_AT_ONCE: i64 = 128;
/// After this many takeovers a message may be what stops its pods. A pod then handles one such at a
/// time, so that those which merely went down with it get through.
const SUSPECT_AFTER: i64 = 2;

/// When another pod may look for the outcome of a claim made now.
pub(super) fn takeover_time() -> Sql {
    sql!(":now + $1", LEASE + SETTLING)
}

record! {
    #[derive(Clone)]
    pub(super) struct Row {
        pub id: MessageId,
        pub key: Key,
        pub op: Op,
        pub state: State,
        pub conversation: Recipient,
        pub channel: Option<ChannelId>,
        pub thread_ts: Option<Ts>,
        pub target: Option<Key>,
        pub payload: Option<String>,
        pub subject: Option<Subject>,
        pub attempt: i64,
        pub failures: i64,
        pub resends: i64,
        pub takeovers: i64,
        pub created_at: Time,
        pub expires_at: Option<Time>,
        pub look_since: Option<Time>,
        pub file: Option<FileId>,
        pub ts: Option<Ts>,
        /// Set while a send that the database has forgotten may still be on its way.
        pub unsettled_until: Option<Time>,
    }
}

fn columns() -> Sql {
    sql!(
        "id, key, op, state, conversation, channel, thread_ts, target, payload, subject, attempt, failures, resends,
         takeovers, created_at, expires_at, look_since, file, ts, CASE WHEN $1 > :now THEN $1 END AS unsettled_until",
        sql!("$1 + $2", continuity::last_loss(), LEASE + SETTLING)
    )
}

impl Row {
    pub async fn with_key(ctx: &Ctx, key: &Key) -> Result<Option<Self>> {
        ctx.db
            .first(sql!("SELECT $1 FROM outbox WHERE key = $2", columns(), key))
            .await
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Queued | State::Sending | State::Unsure)
    }

    /// True only while nobody has claimed or settled the row since it was read. After a failover,
    /// its id may have gone to another message.
    pub fn unchanged(&self) -> Sql {
        sql!(
            "id = $1 AND key = $2 AND attempt = $3 AND state = $4",
            self.id,
            self.key,
            self.attempt,
            self.state
        )
    }
}

/// One step of one message: either to look for it, or to send it.
pub(super) struct Claim {
    pub row: Row,
    pub looking: bool,
    pub is_suspect: bool,
    pub budget: Budget,
    /// Counted from before the claim, on a clock that runs on while the process is stopped.
    pub deadline: Instant,
}

impl Claim {
    fn new(ctx: &Ctx, row: Row, looking: bool, budget: Budget, deadline: Instant) -> Self {
        let until_expiry = row
            .expires_at
            .map(|time| (time - ctx.now()).to_std().unwrap_or_default());
        let deadline = until_expiry.map_or(deadline, |left| {
            deadline.min(Instant::now() + left.min(SEND_DEADLINE))
        });
        Self {
            row,
            looking,
            is_suspect: false,
            budget,
            deadline,
        }
    }
}

record! {
    /// The first live row of a lane, once it is due.
    struct Head {
        id: MessageId,
        op: Op,
        state: State,
        takeovers: i64,
        threaded: bool,
        pointless: bool,
        too_soon: bool,
    }
}

impl Head {
    fn is_suspect(&self) -> bool {
        self.takeovers >= SUSPECT_AFTER
    }

    fn is_looking(&self) -> bool {
        self.state != State::Queued && matches!(self.op, Op::Post | Op::Upload)
    }

    fn budget(&self) -> Budget {
        match self.op {
            _ if self.is_looking() => Budget::for_reading(self.threaded),
            Op::Sweep => Budget::for_reading(self.threaded),
            Op::Post => Budget::Post,
            Op::Upload => Budget::Upload,
            Op::Update => Budget::Update,
            Op::Delete => Budget::Delete,
        }
    }
}

pub(super) struct Batch {
    pub claims: Vec<Claim>,
    /// Whether due messages were left for want of budget or room.
    pub more: bool,
}

pub(super) async fn next_batch(ctx: &Ctx, room: usize, room_for_suspects: usize) -> Result<Batch> {
    let heads = due_heads(ctx).await?;
    if heads.iter().any(|head| head.pointless) {
        drop_pointless(ctx).await?;
    }
    let mut by_budget: Vec<(Budget, Vec<&Head>)> = Vec::new();
    let ready = heads
        .iter()
        .filter(|head| !head.pointless && !head.too_soon);
    let suspects = ready
        .clone()
        .filter(|head| head.is_suspect())
        .take(room_for_suspects);
    for head in suspects.chain(ready.filter(|head| !head.is_suspect())) {
        match by_budget
            .iter_mut()
            .find(|(budget, _)| *budget == head.budget())
        {
            Some((_, waiting)) => waiting.push(head),
            None => by_budget.push((head.budget(), vec![head])),
        }
    }
    let mut chosen: HashMap<MessageId, &Head> = HashMap::new();
    for (budget, waiting) in by_budget {
        let wanted = waiting.len().min(room - chosen.len());
        let granted = if wanted == 0 {
            0
        } else {
            pace::take(ctx, budget, wanted).await?
        };
        chosen.extend(
            waiting
                .into_iter()
                .take(granted)
                .map(|head| (head.id, head)),
        );
    }
    let claims = if chosen.is_empty() {
        Vec::new()
    } else {
        lease_heads(ctx, &chosen).await?
    };
    Ok(Batch {
        more: claims.len() < heads.len(),
        claims,
    })
}

/// A lane is as urgent as its most urgent row, so a reply pulls along the reminder that is ahead of
/// it. Among equals the longest due goes first, so that those which keep failing take their turn
/// behind the rest.
async fn due_heads(ctx: &Ctx) -> Result<Vec<Head>> {
    let ranked = sql!(
        "SELECT outbox.id, lanes.priority, $1 AS threaded,
             row_number() OVER (PARTITION BY op, state = 'queued', $1 ORDER BY lanes.priority, due_at, outbox.id) AS place
         FROM (SELECT $3 AS id, min(priority) AS priority FROM ($2) AS waiting GROUP BY lane) AS lanes
         JOIN outbox ON outbox.id = lanes.id
         WHERE due_at <= :now AND op IN ('post', 'upload', 'update', 'delete', 'sweep')",
        sql!("(thread_ts IS NOT NULL OR (target IS NOT NULL AND op <> 'sweep'))"),
        worth_ranking(),
        head_of(sql!("waiting.lane"))
    );
    let heads = sql!(
        "SELECT outbox.id, op, state, takeovers, threaded, $2 AS pointless, op = 'post' AND state = 'queued' AND $1 AS too_soon
         FROM ($3) AS ranked JOIN outbox ON outbox.id = ranked.id
         WHERE place <= $4 AND $5 ORDER BY ranked.priority, due_at, outbox.id",
        just_posted_in(ctx, sql!("outbox.conversation")),
        pointless(),
        ranked,
        HEADS_AT_ONCE,
        // Or budget that the recovery needs would be spent on claims that cannot succeed.
        continuity::holds(ctx)
    );
    ctx.db.all(heads).await
}

/// The due rows, but of a bulk only the first heads in each state, so that a long backlog makes no
/// round dearer.
fn worth_ranking() -> Sql {
    let due = sql!(
        "SELECT id, lane, priority FROM outbox WHERE state || '' IN ('queued', 'sending', 'unsure') AND due_at <= :now"
    );
    // The inner limit only keeps the planners from looking up every row's head before they sort.
    let first_of_bulk = |state: State| {
        sql!(
            "SELECT * FROM (
                 SELECT * FROM ($1 AND priority = $2 AND state || '' = $3 ORDER BY due_at, id LIMIT 1000000) AS bulk
                 WHERE id = $4 LIMIT $5) AS heads",
            due,
            Priority::Bulk as i64,
            state,
            head_of(sql!("bulk.lane")),
            HEADS_AT_ONCE
        )
    };
    let others = Priority::VARIANTS
        .iter()
        .filter(|priority| **priority != Priority::Bulk)
        .map(|other| *other as i64);
    let bulk = [State::Queued, State::Sending, State::Unsure].map(first_of_bulk);
    sql!(
        "$1 AND priority IN $2 UNION ALL $3",
        due,
        Sql::list(others),
        Sql::join(bulk, " UNION ALL ")
    )
}

/// The id of a lane's first live row.
fn head_of(lane: Sql) -> Sql {
    // A plain `min(id)` could be planned as a walk along the primary key, through everything that
    // was ever sent.
    sql!(
        "(SELECT min(id + 0) FROM outbox head WHERE lane = $1 AND state IN ('queued', 'sending', 'unsure'))",
        lane
    )
}

fn just_posted_in(ctx: &Ctx, conversation: Sql) -> Sql {
    sql!(
        "EXISTS (SELECT 1 FROM outbox earlier
             WHERE earlier.conversation = $1 AND earlier.sent_at > :now - $2 AND earlier.op = 'post')",
        conversation,
        pace::gap_between_posts(ctx)
    )
}

/// Past its purpose, taken back, replaced by a later one of its kind, or the deletion of what never
/// went out.
fn pointless() -> Sql {
    sql!(
        "(state = 'queued' AND (coalesce(expires_at <= :now, FALSE) OR CASE
             WHEN op IN ('post', 'upload') THEN EXISTS (
                 SELECT 1 FROM outbox later WHERE later.target = outbox.key AND later.op = 'delete')
             WHEN op = 'delete' THEN EXISTS (
                 SELECT 1 FROM outbox original
                 WHERE original.key = outbox.target AND original.state IN ('cancelled', 'expired'))
             ELSE EXISTS (
                 SELECT 1 FROM outbox later WHERE later.target = outbox.target AND later.op = outbox.op
                     AND later.id > outbox.id AND (later.op = 'update' OR later.conversation = outbox.conversation))
         END))"
    )
}

async fn drop_pointless(ctx: &Ctx) -> Result<()> {
    let dropped = sql!(
        "UPDATE outbox SET state = CASE WHEN expires_at <= :now THEN 'expired' ELSE 'cancelled' END,
             payload = NULL, attachment = NULL
         WHERE id IN (SELECT id FROM outbox WHERE state IN ('queued', 'sending', 'unsure') AND $1 :lock_or_skip)",
        pointless()
    );
    ctx.db.run(dropped).await.map(drop)
}

async fn lease_heads(ctx: &Ctx, chosen: &HashMap<MessageId, &Head>) -> Result<Vec<Claim>> {
    let in_doubt = chosen
        .values()
        .filter(|head| head.state != State::Queued)
        .map(|head| head.id);
    let deadline = Instant::now() + SEND_DEADLINE;
    let leased = sql!(
        "UPDATE outbox SET state = 'sending', attempt = attempt + 1, due_at = $4, look_since = coalesce(look_since, :now),
             takeovers = takeovers + CASE state WHEN 'sending' THEN 1 ELSE 0 END
         WHERE id IN (
             SELECT id FROM outbox WHERE id IN $1 AND due_at <= :now AND $7
                 AND CASE WHEN id IN $2 THEN state IN ('sending', 'unsure') ELSE state = 'queued' AND NOT $3 END
                 AND NOT EXISTS (SELECT 1 FROM pace WHERE budget IN $5 AND blocked_until > :now)
             :lock_or_skip)
         RETURNING $6",
        Sql::list(chosen.keys()),
        Sql::list(in_doubt),
        pointless(),
        takeover_time(),
        // Another pod may have been told to wait since this one took its share of the budget.
        Sql::list(chosen.values().map(|head| head.budget()).collect::<HashSet<_>>()),
        columns(),
        continuity::holds(ctx)
    );
    let claim = |row: Row| {
        let head = chosen[&row.id];
        Claim {
            is_suspect: head.is_suspect(),
            ..Claim::new(ctx, row, head.is_looking(), head.budget(), deadline)
        }
    };
    Ok(ctx.db.all(leased).await?.into_iter().map(claim).collect())
}

/// Queues a post and claims it in one statement. Does neither if it has anything to wait for, or is
/// already there.
pub(super) async fn from_the_start(ctx: &Ctx, post: Message) -> Result<Option<Claim>> {
    let deadline = Instant::now() + SEND_DEADLINE;
    let nothing_ahead = sql!(
        "$1 IS NULL AND NOT $2",
        head_of(sql!("$1", post.lane())),
        just_posted_in(ctx, sql!("$1", post.lane()))
    );
    let insert = message::enqueue_leased(
        post,
        takeover_time(),
        sql!("$1 AND $2", nothing_ahead, continuity::holds(ctx)),
    );
    let row = ctx
        .db
        .first(sql!("$1 RETURNING $2", insert, columns()))
        .await?;
    Ok(row.map(|row| Claim::new(ctx, row, false, Budget::Post, deadline)))
}
