//! The tab, the shortcut and the buttons.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{
    copy::copy_of,
    listing::{self, TabState},
    views::{self, MAX_REMARK_CHARS, REMARK_FIELD},
};
use crate::{
    content::{
        bookmarks::{
            BookmarkId,
            store::{self, Bookmark, Request, Target},
        },
        posts::{self, Place},
        visibility,
    },
    error::Result,
    features::HomeSections,
    home,
    ingress::{Ack, Click, Shortcut, Submission},
    refusal,
    workspace::{Ctx, Person},
};

pub(super) async fn draw_tab(
    ctx: Ctx,
    person: Person,
    state: String,
    sections: Arc<HomeSections>,
) -> Result<Vec<SlackBlock>> {
    let state = TabState::decode(&state);
    let page = listing::page(&ctx, &person, &state).await?;
    let headers = sections.headers.iter().map(|header| header(person.locale));
    Ok(headers
        .chain(views::tab(&ctx.identity, &person, &state, &page))
        .collect())
}

/// Slack offers the shortcut only on what the person can see, and sends the message with it.
pub(super) async fn bookmark_message(ctx: Ctx, person: Person, shortcut: Shortcut) -> Result<Ack> {
    let place = Place::new(&shortcut.channel, &shortcut.message.ts);
    let (target, copy) = tokio::try_join!(
        store::target(&ctx.db, &person.id, &place),
        copy_of(&ctx, &shortcut.message)
    )?;
    add(&ctx, &person, &target).await?;
    if target.post.is_none() && !shortcut.message.unreadable {
        store::save_copy(&ctx, target.id, &copy).await?;
    }
    Ok(confirm(&ctx, &person, target.id))
}

/// The button beside a post in a digest or among search results.
pub(super) async fn bookmark_post(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let unavailable = || refusal!("bookmark-post-unavailable");
    let post = posts::store::find_visible(&ctx.db, click.parse()?).await?;
    let post = post.ok_or_else(unavailable)?;
    let open_to_them = visibility::channels_open_to(&ctx, &person).await?;
    if !open_to_them.contains(&post.channel) {
        return Err(unavailable());
    }
    let place = Place::new(&post.channel, &post.ts);
    let target = store::target(&ctx.db, &person.id, &place).await?;
    add(&ctx, &person, &target).await?;
    Ok(confirm(&ctx, &person, target.id))
}

async fn add(ctx: &Ctx, person: &Person, target: &Target) -> Result<()> {
    let add = store::add(
        ctx,
        target,
        Request::Click {
            began: person.as_of,
        },
    );
    ctx.db.execute("add a bookmark", add).await?;
    Ok(())
}

fn confirm(ctx: &Ctx, person: &Person, id: BookmarkId) -> Ack {
    home::refresh(ctx, &person.id);
    Ack::Tell(views::saved(person.locale, id))
}

pub(super) async fn ask_for_remark(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let bookmark = own_bookmark(&ctx, &person, click.parse()?).await?;
    Ok(Ack::Open(views::remark_form(person.locale, &bookmark)))
}

pub(super) async fn save_remark(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let remark = submission.modal.form.text(REMARK_FIELD);
    if remark.chars().count() > MAX_REMARK_CHARS {
        return Err(refusal!(
            "bookmark-remark-too-long",
            most = MAX_REMARK_CHARS
        ));
    }
    let bookmark = own_bookmark(&ctx, &person, submission.modal.parse()?).await?;
    store::set_remark(&ctx.db, bookmark.id, remark).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub(super) async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    if !store::remove(&ctx, &person.id, click.parse()?).await? {
        return Err(refusal!("bookmark-not-yours"));
    }
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

/// Someone else's bookmark is refused in the same words as one that does not exist.
async fn own_bookmark(ctx: &Ctx, person: &Person, id: BookmarkId) -> Result<Bookmark> {
    let bookmark = store::find_own(&ctx.db, &person.id, id).await?;
    bookmark.ok_or_else(|| refusal!("bookmark-not-yours"))
}
