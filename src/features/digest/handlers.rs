//! The digest's page in the Admin tab, its switch on Today, and the events that it follows.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{Edition, edition, gather, refresh, store, views};
use crate::{
    content::posts::ContentWithdrawn,
    db::Commit,
    error::Result,
    features::ChannelMove,
    home,
    ingress::{Ack, Click, Event},
    outbox::{self, Key, Message},
    t,
    workspace::{Ctx, Person, audit::Actor, people, preferences},
};

const DIGESTS_PER_PAGE: usize = 10;

/// The state is the id of the last digest on the page before, if any.
pub async fn admin_page(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let mut digests = store::list(&ctx.db, state.parse().ok(), DIGESTS_PER_PAGE as u64 + 1).await?;
    let has_older = digests.len() > DIGESTS_PER_PAGE;
    digests.truncate(DIGESTS_PER_PAGE);
    Ok(views::admin_page(
        &ctx.settings(),
        person.locale,
        &digests,
        has_older,
    ))
}

/// Shows one message of the next digest. It reads no history, since a modal must open within three
/// seconds.
pub async fn preview(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let page: usize = click.parse()?;
    let now = ctx.now();
    let settings = ctx.settings();
    let sources = gather::sources(&ctx.db, &settings.tech_channels, now).await?;
    let mut edition = gather::next_edition(&ctx, &sources, now).await?;

    let on_page = edition.pages().nth(page).unwrap_or_default();
    let mut people_shown = edition::authors(on_page.iter().map(|entry| &entry.post));
    people_shown.extend(edition.hall_of_fame.iter().map(|sharer| sharer.id.clone()));
    edition.set_names(&people::names(&ctx, &people_shown).await?);

    let modal = views::preview(&settings, person.locale, &edition, page);
    Ok(if click.modal.is_some() {
        Ack::Redraw(modal)
    } else {
        Ack::Open(modal)
    })
}

pub async fn send_file(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let settings = ctx.settings();
    let digest = store::find(&ctx.db, Some(click.parse()?)).await?;
    let markdown = Edition::of(&ctx, &digest).await?.to_file(&settings);
    let name = format!("digest-{}.md", settings.zone.date(digest.ends_at));
    let key = Key::new("digest-file", &click.trigger);
    let file =
        Message::file(key, &person.id, &name, markdown, None).about(&digest.id.files_subject());

    let audit_line = Actor::Slack(person.id.clone()).did("digest export", digest.id.to_string());
    let export = Commit::new(audit_line).if_changed(outbox::enqueue([file]));
    outbox::commit(&ctx, "export a digest", export).await?;
    Ok(Ack::words(t!(person.locale, "digest-file-coming")))
}

/// The choice also applies to the digests that are already posted.
pub async fn set_hall_of_fame(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let choice = preferences::set_hall_of_fame(&person, click.parse()?);
    let commit = Commit::new(choice).always(ContentWithdrawn::soon(&ctx));
    ctx.db.commit("store a hall of fame choice", commit).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub async fn follow_channel_move(ctx: Ctx, moved: ChannelMove) -> Result<()> {
    let copy = store::cursors::copy(&moved.old, &moved.new);
    ctx.db.execute("move a channel's cursor", copy).await?;
    Ok(())
}

/// A change to the digest channel may be that it is now shared with another company.
pub async fn watch_digest_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    match &*event {
        Event::ChannelChanged(channel)
            if ctx.settings().digest_channel.as_ref() == Some(channel) =>
        {
            refresh::cancel_in_shared_channels(&ctx).await
        }
        _ => Ok(()),
    }
}
