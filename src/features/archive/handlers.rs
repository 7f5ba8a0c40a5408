//! The shortcut and the buttons.

use slack_morphism::prelude::SlackBlock;

use super::{
    action,
    bookmark::{BookmarkId, MAX_REMARK_CHARS, MessageCopy},
    store::{self, Decided},
};
use crate::{
    error::Result,
    features::{
        posts::{self, Place, PostId},
        til::share,
    },
    home,
    i18n::Locale,
    ingress::{Ack, Click, Shortcut, Submission},
    refusal,
    slack::{Content, blocks},
    sql, t,
    workspace::{Ctx, Person},
};

const REMARK_FIELD: &str = "remark";

/// Slack offers the shortcut only on what the person can see, and sends the message with it.
pub async fn bookmark_message(ctx: Ctx, person: Person, shortcut: Shortcut) -> Result<Ack> {
    let place = Place::new(&shortcut.channel, &shortcut.message.ts);
    let (target, copy) = tokio::try_join!(
        store::target(&ctx.db, &person.id, &place),
        MessageCopy::of(&ctx, &shortcut.message)
    )?;
    store::add(
        &ctx,
        &person.id,
        (&place, &target),
        Decided::Clicked(person.as_of),
        None,
    )
    .await?;
    if target.post.is_none() && !shortcut.message.unreadable {
        store::keep_copy(&ctx, target.id, &copy).await?;
    }
    Ok(saved(&ctx, &person, target.id))
}

pub async fn bookmark_post(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let unavailable = || refusal!("bookmark-post-unavailable");
    let post = posts::store::select(&ctx.db, sql!("posts.id = $1", click.parse::<PostId>()?))
        .await?
        .pop();
    let place = post
        .map(|post| Place {
            channel: post.channel,
            ts: post.ts,
        })
        .ok_or_else(unavailable)?;
    if !share::open_to(&ctx, &person)
        .await?
        .contains(&place.channel)
    {
        return Err(unavailable());
    }
    let target = store::target(&ctx.db, &person.id, &place).await?;
    store::add(
        &ctx,
        &person.id,
        (&place, &target),
        Decided::Clicked(person.as_of),
        None,
    )
    .await?;
    Ok(saved(&ctx, &person, target.id))
}

fn saved(ctx: &Ctx, person: &Person, id: BookmarkId) -> Ack {
    home::refresh(ctx, &person.id);
    let words = t!(person.locale, "bookmark-saved");
    let remark = blocks::button(
        &t!(person.locale, "bookmark-add-remark"),
        action::REMARK,
        id,
    );
    Ack::Tell(Content::new(
        &words,
        vec![blocks::section_with(&words, remark)],
    ))
}

pub async fn ask_for_remark(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (locale, bookmark) = (
        person.locale,
        store::own(&ctx.db, &person.id, click.parse()?).await?,
    );
    let (title, save) = (t!(locale, "bookmark-remark"), t!(locale, "button-save"));
    let form = blocks::form(
        locale,
        action::REMARK,
        &title,
        &save,
        vec![remark_input(locale, &bookmark.remark)],
    );
    Ok(Ack::Open(
        form.with_private_metadata(bookmark.id.to_string()),
    ))
}

fn remark_input(locale: Locale, remark: &str) -> SlackBlock {
    let editor = blocks::text_input("value", remark)
        .with_multiline(true)
        .with_max_length(MAX_REMARK_CHARS as u64);
    blocks::input(REMARK_FIELD, &t!(locale, "bookmark-remark-label"), editor)
        .with_optional(true)
        .into()
}

pub async fn save_remark(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let remark = submission.modal.form.text(REMARK_FIELD);
    if remark.chars().count() > MAX_REMARK_CHARS {
        return Err(refusal!(
            "bookmark-remark-too-long",
            most = MAX_REMARK_CHARS
        ));
    }
    let bookmark = store::own(&ctx.db, &person.id, submission.modal.parse()?).await?;
    store::set_remark(&ctx, bookmark.id, remark).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    if !store::remove(&ctx, &person.id, click.parse()?).await? {
        return Err(refusal!("bookmark-not-yours"));
    }
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}
