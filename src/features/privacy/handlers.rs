use slack_morphism::prelude::*;

use super::{erase, erasing, views};
use crate::{
    config::parse_ids,
    error::Result,
    home,
    ids::UserId,
    ingress::{Ack, Click, Submission},
    refusal,
    slack::blocks,
    sql, t,
    workspace::{Ctx, Person, audit::Actor},
};

const LEAVERS_SHOWN: i64 = 30;

pub async fn ask_self(_: Ctx, person: Person, _: Click) -> Result<Ack> {
    Ok(Ack::Open(views::own_form(person.locale)))
}

pub async fn erase_self(ctx: Ctx, person: Person, _: Submission) -> Result<Ack> {
    erasing::begin(&ctx, &Actor::Slack(person.id.clone()), &person.id).await?;
    let pod = ctx.clone();
    ctx.spawn("complete an erasure", async move {
        let completed = erasing::complete(&pod, &person.id).await;
        let farewell = t!(
            person.locale,
            if completed.is_ok() {
                "privacy-erased-self"
            } else {
                "privacy-under-way"
            }
        );
        // Drawing Home the usual way would look them up, and store them again.
        pod.slack
            .publish_home(&person.id, vec![blocks::words(&farewell)])
            .await?;
        completed
    });
    Ok(Ack::Done)
}

pub async fn page(ctx: Ctx, admin: Person, _: String) -> Result<Vec<SlackBlock>> {
    let leavers = sql!(
        "SELECT id, name FROM people WHERE NOT active ORDER BY name LIMIT $1",
        LEAVERS_SHOWN
    );
    Ok(views::page(admin.locale, &ctx.db.all(leavers).await?))
}

pub async fn ask_other(_: Ctx, admin: Person, click: Click) -> Result<Ack> {
    Ok(Ack::Open(views::other_form(admin.locale, &click.value)))
}

pub async fn erase_other(ctx: Ctx, admin: Person, submission: Submission) -> Result<Ack> {
    let typed = submission.modal.form.text(views::MEMBER_FIELD);
    let ids = parse_ids::<UserId>(typed, "UW").unwrap_or_default();
    let [person] = ids.as_slice() else {
        return Err(refusal!("setting-bad-member", value = typed));
    };
    match ctx.slack.user(person).await {
        Ok(user) if !user.flags.deleted => {
            return Err(refusal!("privacy-still-here", name = user.display_name()));
        }
        Err(error) if !error.is_any(&["user_not_found"]) => return Err(error.into()),
        _ => erase(&ctx, &Actor::Slack(admin.id.clone()), person).await?,
    }
    home::refresh(&ctx, &admin.id);
    Ok(Ack::words(t!(
        admin.locale,
        "privacy-erased-other",
        id = &person.0
    )))
}
