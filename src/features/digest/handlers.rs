//! The digest's page in the Admin tab.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{edition, gather, mend, store, views};
use crate::{
    error::Result,
    ingress::{Ack, Click, Event},
    outbox::{self, Key, Message},
    t,
    workspace::{Ctx, Person, audit::Actor, people},
};

pub async fn admin_page(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let digests = store::list(
        &ctx.db,
        state.parse().ok(),
        views::LISTED_IN_ADMIN as i64 + 1,
    )
    .await?;
    Ok(views::admin_page(&ctx, person.locale, &digests))
}

/// From what is stored, since a modal must open within three seconds.
pub async fn preview(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (number, now): (usize, _) = (click.parse()?, ctx.now());
    let sources = gather::sources(&ctx.db, &ctx.settings().tech_channels, now).await?;
    let mut edition = gather::gather(&ctx, &sources, now).await?.edition;
    let on_page = edition.pages().nth(number).unwrap_or_default();
    let mut shown = edition::authors(on_page.iter().map(|entry| &entry.post));
    shown.extend(edition.hall_of_fame.iter().map(|sharer| sharer.id.clone()));
    edition.name(&people::names(&ctx, &shown).await?);
    let modal = views::preview(&ctx, person.locale, &edition, number);
    Ok(if click.modal.is_some() {
        Ack::Redraw(modal)
    } else {
        Ack::Open(modal)
    })
}

pub async fn send_file(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let digest = store::find(&ctx.db, Some(click.parse()?)).await?;
    let markdown = digest.edition(&ctx).await?.to_markdown(&ctx) + "\n";
    let name = format!("digest-{}.md", ctx.settings().zone.date(digest.ends_at));
    let file = Message::file(
        Key::new("digest-file", &click.trigger),
        &person.id,
        &name,
        markdown.into_bytes(),
        None,
    );
    let audited = Actor::Slack(person.id.clone()).did("digest export", digest.id.to_string());
    outbox::commit_legacy(&ctx, audited, outbox::enqueue_legacy([file])).await?;
    Ok(Ack::words(t!(person.locale, "digest-file-coming")))
}

pub async fn follow_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    match &*event {
        Event::ChannelIdChanged { old, new } => {
            ctx.db.run(store::move_cursor(old, new)).await.map(drop)
        }
        Event::ChannelChanged(channel)
            if ctx.settings().digest_channel.as_ref() == Some(channel) =>
        {
            mend::hold_back_from_outsiders(&ctx).await
        }
        _ => Ok(()),
    }
}
