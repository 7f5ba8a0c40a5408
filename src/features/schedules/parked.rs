//! Telling admins that a message cannot be delivered: once, and never in a flood.

use std::time::Duration;

use super::pages::outbox::{reason, recipient, retry_button};
use crate::{
    db::Write,
    error::Result,
    i18n::Locale,
    outbox::{
        Key, Message, Parked,
        parkings::{self, Tally},
    },
    slack::{Content, blocks},
    t,
    workspace::{Ctx, Person, people},
};

const KEY_KIND: &str = "parked";
/// Beyond these, one more notice stands for all the rest of that hour's.
const NOTICES_AN_HOUR: i64 = 5;
const LOOK_UP_WITHIN: Duration = Duration::from_secs(3);

/// The outbox's hook: a notice for each admin, or none if they need not hear of this message.
pub async fn notices(ctx: Ctx, parked: Parked) -> Result<Vec<Message>> {
    // A notice that is parked causes no further notice.
    if parked.key.kind() == KEY_KIND {
        return Ok(Vec::new());
    }
    // While an earlier message waits there for the same reason, the admins know.
    let Some(tally) = parkings::count(&ctx.db, &parked).await? else {
        return Ok(Vec::new());
    };
    let mut admins = people::admins(&ctx).await?;
    if admins.is_empty() && tally.count <= NOTICES_AN_HOUR {
        // After a set-up from the command line, no admin is known until the daily look-up. If this
        // one fails, the message is parked all the same.
        tokio::time::timeout(LOOK_UP_WITHIN, people::store_admins(&ctx))
            .await
            .ok();
        admins = people::admins(&ctx).await?;
    }
    let active = admins.iter().filter(|admin| admin.active);
    Ok(active.map(|admin| notice(admin, &parked, tally)).collect())
}

fn notice(admin: &Person, parked: &Parked, tally: Tally) -> Message {
    // All notices beyond the hour's limit share one key, so only the first of them is queued.
    let number = tally.count.min(NOTICES_AN_HOUR + 1);
    let key = Key::new(
        KEY_KIND,
        format_args!("{}:{number}:{}", tally.hour, admin.id),
    );
    let content = if number <= NOTICES_AN_HOUR {
        about_one(admin.locale, parked)
    } else {
        Content::words(&t!(admin.locale, "outbox-notice-many"))
    };
    Message::post(key, &admin.id, content)
}

fn about_one(locale: Locale, parked: &Parked) -> Content {
    let words = t!(
        locale,
        "outbox-notice",
        to = recipient(&parked.to),
        reason = reason(locale, &parked.reason)
    );
    let shown = vec![
        blocks::section_with(&words, retry_button(locale, parked.id)),
        blocks::context(&t!(locale, "outbox-notice-once")),
    ];
    Content::new(&t!(locale, "outbox-notice-summary"), shown)
}

pub fn prune() -> Write {
    parkings::prune()
}
