//! Asking for an erasure in Slack: one's own, or as an admin that of someone who has left.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{Erasure, views};
use crate::{
    config::parse_ids,
    error::Result,
    home,
    ids::UserId,
    ingress::{Ack, Click, Submission},
    refusal, t,
    workspace::{Ctx, Person, audit::Actor, people},
};

const LEAVERS_SHOWN: u64 = 30;

pub async fn ask_self(_: Ctx, person: Person, _: Click) -> Result<Ack> {
    Ok(Ack::Open(views::own_form(person.locale)))
}

pub async fn erase_self(erasure: Arc<Erasure>, ctx: Ctx, person: Person) -> Result<Ack> {
    erasure
        .begin(&ctx, &Actor::Slack(person.id.clone()), &person.id)
        .await?;
    ctx.spawn(
        "complete an erasure",
        complete_and_say_so(erasure, ctx.clone(), person),
    );
    Ok(Ack::Done)
}

async fn complete_and_say_so(erasure: Arc<Erasure>, ctx: Ctx, person: Person) -> Result<()> {
    let completed = erasure.complete(&ctx, &person.id).await;
    // Published directly, because drawing Home the usual way would look the person up and store
    // them again.
    let farewell = views::farewell(person.locale, completed.is_ok());
    ctx.slack.publish_home(&person.id, farewell).await?;
    completed
}

pub async fn page(ctx: Ctx, admin: Person, _: String) -> Result<Vec<SlackBlock>> {
    let leavers = people::deactivated(&ctx.db, LEAVERS_SHOWN).await?;
    Ok(views::page(admin.locale, &leavers))
}

pub async fn ask_other(_: Ctx, admin: Person, click: Click) -> Result<Ack> {
    Ok(Ack::Open(views::other_form(admin.locale, &click.value)))
}

pub async fn erase_other(
    erasure: Arc<Erasure>,
    ctx: Ctx,
    admin: Person,
    submission: Submission,
) -> Result<Ack> {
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
        _ => {
            erasure
                .erase(&ctx, &Actor::Slack(admin.id.clone()), person)
                .await?
        }
    }
    home::refresh(&ctx, &admin.id);
    Ok(Ack::words(t!(
        admin.locale,
        "privacy-erased-other",
        id = &person.0
    )))
}
