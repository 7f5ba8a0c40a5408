//! Telling admins that a message cannot be delivered: once, and never in a flood.

use std::time::Duration;

use chrono::TimeDelta;
use slack_morphism::prelude::SlackBlock;

use super::pages::outbox::{reason, recipient, retry_button};
use crate::{
    db::Sql,
    error::Result,
    features::upkeep,
    i18n::Locale,
    outbox::{Key, Message, Parked},
    slack::{Content, blocks},
    sql, t,
    workspace::{Ctx, Person, people},
};

const KEY_KIND: &str = "parked";
/// Beyond these, one more notice stands for all the rest of that hour's.
const NOTICES_AN_HOUR: i64 = 5;
const LOOK_UP_WITHIN: Duration = Duration::from_secs(3);
const HOUR: TimeDelta = TimeDelta::hours(1);

pub async fn notices(ctx: Ctx, parked: Parked) -> Result<Vec<Message>> {
    if parked.key.kind() == KEY_KIND {
        return Ok(Vec::new());
    }
    // While an earlier message waits there for the same reason, the admins know.
    let counted = sql!(
        "INSERT INTO parkings (hour, count) SELECT :now / $1, 1
         WHERE NOT EXISTS (SELECT 1 FROM outbox WHERE state = 'parked' AND conversation = $2 AND error = $3)
         ON CONFLICT (hour) DO UPDATE SET count = parkings.count + 1 RETURNING hour, count",
        HOUR,
        parked.to,
        parked.reason
    );
    let Some((hour, count)) = ctx.db.first::<(i64, i64)>(counted).await? else {
        return Ok(Vec::new());
    };
    let notice = |admin: &Person| {
        let key = Key::new(
            KEY_KIND,
            format_args!("{hour}:{}:{}", count.min(NOTICES_AN_HOUR + 1), admin.id),
        );
        let content = match count <= NOTICES_AN_HOUR {
            true => about_one(admin.locale, &parked),
            false => Content::words(&t!(admin.locale, "outbox-notice-many")),
        };
        Message::post(key, &admin.id, content)
    };
    let mut admins = people::admins(&ctx).await?;
    if admins.is_empty() && count <= NOTICES_AN_HOUR {
        // After a set-up from the command line, none is known until the daily look-up. Parking goes
        // on regardless.
        tokio::time::timeout(LOOK_UP_WITHIN, upkeep::store_admins(&ctx))
            .await
            .ok();
        admins = people::admins(&ctx).await?;
    }
    Ok(admins
        .iter()
        .filter(|admin| admin.active)
        .map(notice)
        .collect())
}

fn about_one(locale: Locale, parked: &Parked) -> Content {
    let words = t!(
        locale,
        "outbox-notice",
        to = recipient(&parked.to),
        reason = reason(locale, &parked.reason)
    );
    let shown: Vec<SlackBlock> = vec![
        blocks::section_with(&words, retry_button(locale, parked.id)),
        blocks::context(&t!(locale, "outbox-notice-once")),
    ];
    Content::new(&t!(locale, "outbox-notice-summary"), shown)
}

pub fn prune() -> Sql {
    sql!("DELETE FROM parkings WHERE hour < :now / $1 - 1", HOUR)
}
