//! The lists of codes that admins can get. Each look leaves a line in the audit trail.

use std::{collections::HashMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    manage::{self, Change, describe},
    model::{CouponDrop, DropId},
    store::{self, Winner},
};
use crate::{
    clock::{Zone, rfc3339},
    error::Result,
    ids::UserId,
    sheet::Sheet,
    slack::SlackError,
    sql,
    workspace::{Ctx, audit::Actor, people},
};

const LONGEST_SEARCH_FOR_NAMES: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum List {
    Winners,
    Unclaimed,
    /// After a failover or a restored backup: they may have been given out.
    Withheld,
}

#[derive(Serialize)]
pub struct NamedWinner {
    #[serde(flatten)]
    winner: Winner,
    name: Option<String>,
}

impl NamedWinner {
    pub const COLUMNS: [&str; 4] = ["user_id", "name", "code", "won_at"];

    pub fn cells(&self, zone: &Zone) -> [String; 4] {
        let Self { winner, name } = self;
        let or_blank = |text: &Option<String>| text.clone().unwrap_or_default();
        [
            or_blank(&winner.user_id),
            or_blank(name),
            winner.code.clone(),
            rfc3339(winner.won_at, zone),
        ]
    }
}

/// Comes before reading a list. Asking for the unclaimed codes closes the drop for good, so that
/// they stay unclaimed.
pub async fn permit(ctx: &Ctx, actor: &Actor, id: DropId, list: List) -> Result<CouponDrop> {
    let action = match list {
        List::Unclaimed => return manage::change(ctx, actor, id, &Change::ReturnCodes).await,
        List::Winners => "drop winners",
        List::Withheld => "drop withheld codes",
    };
    let drop = store::get(&ctx.db, id).await?;
    ctx.db.run(actor.did(action, describe(&drop))).await?;
    Ok(drop)
}

pub async fn winners(ctx: &Ctx, drop: &CouponDrop) -> Result<Vec<NamedWinner>> {
    let winners = store::winners(&ctx.db, drop.id).await?;
    let member = |winner: &Winner| {
        drop.channel
            .as_ref()
            .and(winner.user_id.clone())
            .map(UserId)
    };
    let mut names = names(ctx, &winners.iter().filter_map(member).collect::<Vec<_>>()).await?;
    let named = |winner| NamedWinner {
        name: member(&winner).and_then(|id| names.remove(&id)?),
        winner,
    };
    Ok(winners.into_iter().map(named).collect())
}

/// A click looks nobody up, so most winners are new to SQL. Those whom Slack does not name either
/// go without a name.
async fn names(ctx: &Ctx, ids: &[UserId]) -> Result<HashMap<UserId, Option<String>>> {
    let mut known = people::known(ctx, ids).await?;
    let mut names: HashMap<_, _> = ids
        .iter()
        .map(|id| (id.clone(), known.remove(id).map(|person| person.name)))
        .collect();
    let search = async {
        let mut cursor = None;
        while names.values().any(Option::is_none) {
            match ctx.slack.users(cursor.clone()).await {
                Err(SlackError::RateLimited(wait)) => tokio::time::sleep(wait).await,
                Err(_) => break,
                Ok(page) => {
                    for user in &page.items {
                        names
                            .entry(user.id.clone())
                            .and_modify(|name| *name = Some(user.display_name().to_owned()));
                    }
                    let Some(next) = page.next_cursor() else {
                        break;
                    };
                    cursor = Some(next);
                }
            }
        }
    };
    tokio::time::timeout(LONGEST_SEARCH_FOR_NAMES, search)
        .await
        .ok();
    Ok(names)
}

/// The unclaimed or the withheld ones.
pub async fn codes(ctx: &Ctx, drop: &CouponDrop, list: List) -> Result<Vec<String>> {
    let which = match list {
        List::Withheld => sql!("withheld_from = $1 ORDER BY code", drop.id),
        _ => sql!(
            "$1 ORDER BY slot",
            store::in_slots(drop.id, drop.issued..drop.stock)
        ),
    };
    ctx.db
        .values(sql!("SELECT code FROM codes WHERE $1", which))
        .await
}

pub async fn csv(ctx: &Ctx, drop: &CouponDrop, list: List) -> Result<Vec<u8>> {
    let mut sheet;
    if let List::Winners = list {
        let zone = ctx.settings().zone.clone();
        sheet = Sheet::new(NamedWinner::COLUMNS);
        winners(ctx, drop)
            .await?
            .iter()
            .for_each(|winner| sheet.row(winner.cells(&zone)));
    } else {
        sheet = Sheet::new(["code"]);
        codes(ctx, drop, list)
            .await?
            .into_iter()
            .for_each(|code| sheet.row([code]));
    }
    Ok(sheet.finish())
}
