//! The lists of codes that admins can get. Each request is recorded in the audit trail.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{
    manage::{self, Change},
    model::{CouponDrop, DropId},
    store::{self, claims::Winner},
};
use crate::{
    clock::{Zone, rfc3339},
    error::Result,
    ids::UserId,
    sheet::Sheet,
    slack::SlackError,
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

/// Call it before reading a list: it writes the audit line. Asking for the unclaimed codes also
/// closes the drop for good, so that they stay unclaimed.
pub async fn permit(ctx: &Ctx, actor: &Actor, id: DropId, list: List) -> Result<CouponDrop> {
    let action = match list {
        List::Unclaimed => return manage::change(ctx, actor, id, &Change::ReturnCodes).await,
        List::Winners => "drop winners",
        List::Withheld => "drop withheld codes",
    };
    let drop = store::get(&ctx.db, id).await?;
    let audit_line = actor.did(action, drop.audit_detail());
    ctx.db.execute("record a look at codes", audit_line).await?;
    Ok(drop)
}

pub async fn winners(ctx: &Ctx, drop: &CouponDrop) -> Result<Vec<NamedWinner>> {
    let winners = store::claims::winners(&ctx.db, drop.id).await?;
    let ids: Vec<UserId> = winners
        .iter()
        .filter_map(|winner| slack_id(drop, winner))
        .collect();
    let mut names = names(ctx, &ids).await?;
    let named = |winner| NamedWinner {
        name: slack_id(drop, &winner).and_then(|id| names.remove(&id)),
        winner,
    };
    Ok(winners.into_iter().map(named).collect())
}

/// `None` for an API customer, and for someone who was erased.
fn slack_id(drop: &CouponDrop, winner: &Winner) -> Option<UserId> {
    drop.channel.as_ref()?;
    winner.user_id.as_ref().map(UserId::from)
}

/// A click looks nobody up, so most winners are new to SQL and must be found in Slack. Those whom
/// Slack does not name in time are left out.
async fn names(ctx: &Ctx, ids: &[UserId]) -> Result<HashMap<UserId, String>> {
    let known = people::known(ctx, ids).await?;
    let mut names = known
        .into_iter()
        .map(|(id, person)| (id, person.name))
        .collect();
    let search = add_names_from_slack(ctx, ids, &mut names);
    tokio::time::timeout(LONGEST_SEARCH_FOR_NAMES, search)
        .await
        .ok();
    Ok(names)
}

/// Pages through the workspace's members until each of `ids` has a name.
async fn add_names_from_slack(ctx: &Ctx, ids: &[UserId], names: &mut HashMap<UserId, String>) {
    let wanted: HashSet<&UserId> = ids.iter().collect();
    let mut cursor = None;
    while names.len() < wanted.len() {
        let page = match ctx.slack.users(cursor.clone()).await {
            Ok(page) => page,
            Err(SlackError::RateLimited(wait)) => {
                tokio::time::sleep(wait).await;
                continue;
            }
            Err(_) => return,
        };
        for user in page.items.iter().filter(|user| wanted.contains(&user.id)) {
            names.insert(user.id.clone(), user.display_name().to_owned());
        }
        cursor = page.next_cursor();
        if cursor.is_none() {
            return;
        }
    }
}

/// The withheld codes if `list` says so, and otherwise the unclaimed ones.
pub async fn codes(ctx: &Ctx, drop: &CouponDrop, list: List) -> Result<Vec<String>> {
    match list {
        List::Withheld => store::codes::withheld(&ctx.db, drop.id).await,
        _ => store::codes::unclaimed(&ctx.db, drop).await,
    }
}

pub async fn csv(ctx: &Ctx, drop: &CouponDrop, list: List) -> Result<Vec<u8>> {
    match list {
        List::Winners => {
            let settings = ctx.settings();
            let mut sheet = Sheet::new(NamedWinner::COLUMNS);
            for winner in winners(ctx, drop).await? {
                sheet.row(winner.cells(&settings.zone));
            }
            Ok(sheet.finish())
        }
        List::Unclaimed | List::Withheld => {
            let mut sheet = Sheet::new(["code"]);
            for code in codes(ctx, drop, list).await? {
                sheet.row([code]);
            }
            Ok(sheet.finish())
        }
    }
}
