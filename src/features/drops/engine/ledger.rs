//! Giving out coupons in SQL: one read and one write for a batch. Doing a batch twice changes
//! nothing.

use std::collections::HashMap;

use crate::{
    clock::Time,
    db::{Conn, Sql, erasure},
    error::{Error, Result},
    features::drops::{
        announcement,
        model::{CouponDrop, Phase, SLOTS_PER_DROP},
        store::{self, Turn},
    },
    ids::UserId,
    outbox::{self, Message},
    record, sql,
    workspace::{Ctx, people, pods::continuity},
};

/// Their DMs must fit into one atomic change.
const MOST_AT_ONCE: usize = 1024;
const MESSAGES_PER_STATEMENT: usize = 256;

pub(super) struct Entry<'a> {
    pub claimant: &'a str,
    /// Otherwise they are only looked up.
    pub admitted: bool,
}

impl<'a> Entry<'a> {
    pub fn admitted(claimant: &'a str) -> Self {
        Self {
            claimant,
            admitted: true,
        }
    }
}

#[derive(Clone)]
pub(super) struct Holding {
    pub code: String,
    pub place: i64,
    /// Committed by this call.
    pub is_new: bool,
}

/// Gives coupons to the admitted, in order, and says what each entry holds. `drop` is left as SQL
/// had it when the last of those without a coupon was looked up. `None` if its revision has moved.
pub(super) async fn settle(
    ctx: &Ctx,
    drop: &mut CouponDrop,
    entries: &[Entry<'_>],
) -> Result<Option<Vec<Option<Holding>>>> {
    let mut holdings = Vec::with_capacity(entries.len());
    loop {
        let rest = &entries[holdings.len()..];
        let Some(settled) = settle_some(ctx, drop, &rest[..rest.len().min(MOST_AT_ONCE)]).await?
        else {
            return Ok(None);
        };
        holdings.extend(settled);
        if holdings.len() == entries.len() {
            break;
        }
    }
    if entries.len() > MOST_AT_ONCE && drop.phase() != Phase::Open {
        // Someone from an early part may have won through another pod since, and must not hear
        // "sold out".
        let Some(sight) = look(&ctx.db, drop, entries, 0).await? else {
            return Ok(None);
        };
        for (index, holding) in sight.held()? {
            holdings[index].get_or_insert(holding);
        }
    }
    Ok(Some(holdings))
}

async fn settle_some(
    ctx: &Ctx,
    drop: &mut CouponDrop,
    entries: &[Entry<'_>],
) -> Result<Option<Vec<Option<Holding>>>> {
    let admitted = || entries.iter().filter(|entry| entry.admitted);
    let in_slack = admitted()
        .filter(|_| drop.channel.is_some())
        .map(|entry| UserId::from(entry.claimant));
    let people = people::known(ctx, &in_slack.collect::<Vec<_>>()).await?;
    for lock in Turn::TRIES {
        let turn = Turn::begin(ctx, drop.id, lock).await?;
        let Some(sight) = look(turn.db(), drop, entries, admitted().count()).await? else {
            return Ok(None);
        };
        (drop.issued, drop.now) = (sight.issued, sight.now);
        let (holdings, winners) = sight.share_out(drop, entries)?;
        if winners.is_empty() {
            return Ok(Some(holdings));
        }
        let after = CouponDrop {
            issued: drop.issued + winners.len() as i64,
            ..drop.clone()
        };
        let mut steps = vec![insert_claims(drop, &winners)];
        if drop.channel.is_some() {
            let settings = ctx.settings();
            let dm = |(winner, code): (&&str, &str)| {
                let winner = UserId::from(*winner);
                let locale = people
                    .get(&winner)
                    .map_or(settings.locale, |person| person.locale);
                announcement::to_winner(drop, &winner, locale, code)
            };
            let messages: Vec<Message> = winners.iter().zip(sight.next_codes()).map(dm).collect();
            steps.extend(
                messages
                    .chunks(MESSAGES_PER_STATEMENT)
                    .filter_map(|some| outbox::enqueue_legacy(some.to_vec())),
            );
            steps.extend(outbox::enqueue_legacy(announcement::update(
                &settings, &after,
            )));
        }
        let count = sql!(
            "UPDATE drops SET issued = $2, touched_at = :now WHERE $1 AND coalesce(closes_at > :now, TRUE) AND $3 AND NOT $4",
            store::unchanged(drop),
            after.issued,
            continuity::holds(ctx),
            any_erased(drop, &winners)
        );
        if turn.commit(count, steps).await? {
            metrics::counter!("tilbot_coupons_issued_total").increment(winners.len() as u64);
            if drop.channel.is_some() {
                outbox::wake(ctx);
            }
            *drop = after;
            return Ok(Some(holdings));
        }
        // No race is lost under the lock. A new revision makes every pod read again who is barred.
        if lock {
            let revised = sql!(
                "UPDATE drops SET $2 WHERE id = $1 AND $3",
                drop.id,
                store::next_revision(),
                any_erased(drop, &winners)
            );
            if ctx.db.run(revised).await? > 0 {
                return Ok(None);
            }
        }
    }
    Err(Error::fault(
        "the drop kept changing, or the database has yet to be recovered from a failover",
    ))
}

/// An API customer whose id happens to be that of an erased person is someone else.
fn any_erased(drop: &CouponDrop, winners: &[&str]) -> Sql {
    if drop.channel.is_none() {
        return sql!("FALSE");
    }
    let is_there = erasure::none_since(sql!("value"), drop.opens_at);
    sql!(
        "EXISTS (SELECT 1 FROM $1 AS list WHERE NOT $2)",
        Sql::numbered(winners),
        is_there
    )
}

fn insert_claims(drop: &CouponDrop, winners: &[&str]) -> Sql {
    sql!(
        "INSERT INTO claims (slot, drop_id, claimant, won_at) SELECT $1 + key, $2, value, :now FROM $3 AS list WHERE :changed",
        drop.id.slot(drop.issued),
        drop.id,
        Sql::numbered(winners)
    )
}

record! {
    /// From one statement, so that whoever holds nothing here is not among the `issued`.
    /// The lists are lines of text, which cost far less than a row each.
    struct Sight {
        issued: i64,
        now: Time,
        /// `INDEX SLOT CODE` for each entry that holds a coupon.
        held: Option<String>,
        next_codes: Option<String>,
    }
}

async fn look(
    db: &Conn,
    drop: &CouponDrop,
    entries: &[Entry<'_>],
    codes: usize,
) -> Result<Option<Sight>> {
    let claimants: Vec<&str> = entries.iter().map(|entry| entry.claimant).collect();
    // PostgreSQL keeps a plan for each text, and one made for a nearly empty table scans it all. A
    // space more each time that the count has grown fourfold gets a new plan.
    let spaces = Sql::join((0..=drop.issued.max(1).ilog(4)).map(|_| sql!(" ")), "");
    db.first(sql!(
        "SELECT issued, :now AS now,
             (SELECT string_agg(key || ' ' || (SELECT slot || ' ' || $6 FROM claims WHERE claimant = value AND drop_id = $1), $7)
              FROM $3 AS list) AS held,
             (SELECT string_agg(code, $7 ORDER BY slot) FROM codes
              WHERE slot >= $4 + issued AND slot < $4 + :least(issued + $5, quantity)) AS next_codes
         FROM drops WHERE id = $1 AND revision = $2 $8",
        drop.id,
        drop.revision,
        Sql::numbered(&claimants),
        drop.id.slot(0),
        codes as i64,
        store::code_of_claim(),
        "\n",
        spaces
    ))
    .await
}

impl Sight {
    fn next_codes(&self) -> impl Iterator<Item = &str> {
        self.next_codes.iter().flat_map(|codes| codes.split('\n'))
    }

    fn held(&self) -> Result<Vec<(usize, Holding)>> {
        let read = |line: &str| {
            let (index, rest) = line.split_once(' ')?;
            let (slot, code) = rest.split_once(' ')?;
            let place = slot.parse::<i64>().ok()? % SLOTS_PER_DROP;
            Some((
                index.parse().ok()?,
                Holding {
                    code: code.to_owned(),
                    place,
                    is_new: false,
                },
            ))
        };
        let held: Option<_> = self
            .held
            .iter()
            .flat_map(|held| held.split('\n'))
            .map(read)
            .collect();
        held.ok_or_else(|| Error::fault("a stored code spans several lines"))
    }

    /// What each entry will hold, and the new winners in order.
    fn share_out<'a>(
        &self,
        drop: &CouponDrop,
        entries: &[Entry<'a>],
    ) -> Result<(Vec<Option<Holding>>, Vec<&'a str>)> {
        let mut holdings = vec![None; entries.len()];
        for (index, holding) in self.held()? {
            holdings[index] = Some(holding);
        }
        let is_open = drop.phase() == Phase::Open;
        let mut codes = self.next_codes().take_while(|_| is_open).zip(drop.issued..);
        let (mut winners, mut first_entries) = (Vec::new(), HashMap::with_capacity(entries.len()));
        for (index, entry) in entries.iter().enumerate() {
            if let Some(first) = first_entries.get(entry.claimant) {
                holdings[index] = Option::clone(&holdings[*first]);
            } else if holdings[index].is_none()
                && entry.admitted
                && let Some((code, place)) = codes.next()
            {
                holdings[index] = Some(Holding {
                    code: code.to_owned(),
                    place,
                    is_new: true,
                });
                first_entries.insert(entry.claimant, index);
                winners.push(entry.claimant);
            }
        }
        Ok((holdings, winners))
    }
}
