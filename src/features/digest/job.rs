//! `weekly-digest`: builds the digest, and moves the cursors in the transaction that queues it.

use chrono::TimeDelta;

use super::{
    Edition,
    gather::{self, Gathered, Source, Unread},
    store, views,
};
use crate::{
    db::Tx,
    error::{Error, Result},
    i18n::Locale,
    ids::ChannelId,
    outbox::{self, Message},
    scheduler::{Done, Run},
    slack::Content,
    workspace::{Ctx, Settings, channels, people},
};

/// When Slack fails for every channel, the whole digest waits this long for it before the week is
/// put off.
const WAIT_FOR_SLACK: TimeDelta = TimeDelta::minutes(30);

pub async fn post(ctx: Ctx, run: Run) -> Result<Done> {
    let settings = Settings::load(&ctx.db).await?;
    let Some(destination) = &settings.digest_channel else {
        return run.skip(&ctx, "no digest channel is set").await;
    };
    let sources = gather::sources(&ctx.db, &settings.tech_channels, run.scheduled_for).await?;
    // Whatever goes wrong from here on, the next digest starts where this one should have.
    run.commit(
        &ctx,
        store::set_cursors(
            sources
                .iter()
                .map(|source| (&source.channel, source.cursor)),
        ),
    )
    .await?;
    check_destination(&ctx, &run, destination).await?;

    let now = ctx.db.now().await?;
    let (read, mut unread) = gather::read_again(&ctx, sources).await?;
    let slack_is_away =
        read.is_empty() && unread.iter().all(|unread| gather::may_pass(&unread.error));
    if let Some(Unread { error, .. }) =
        unread.pop_if(|_| slack_is_away && now - run.scheduled_for < WAIT_FOR_SLACK)
    {
        return Err(error);
    }
    let notices = match unread.as_slice() {
        [] => Vec::new(),
        unread => {
            to_admins(&ctx, &run, "unread", |locale| {
                views::unread_notice(locale, unread)
            })
            .await?
        }
    };
    let (
        tx,
        Gathered {
            edition,
            complete_until,
        },
    ) = loop {
        let mut gathered = gather::gather(&ctx, &read, now).await?;
        gather::name_authors(&ctx, &mut gathered.edition).await?;
        // Reading and naming can take minutes.
        check_destination(&ctx, &run, destination).await?;
        let tx = run.begin(&ctx).await?;
        if gathered.edition.is_current(&tx).await? {
            break (tx, gathered);
        }
    };
    if !edition.posts.is_empty() {
        queue(&ctx, &tx, &run, &edition, destination, settings.locale).await?;
    }
    outbox::enqueue_all(&tx, notices).await?;
    let moved = read.iter().map(
        |Source {
             channel, cursor, ..
         }| (channel, complete_until.max(*cursor)),
    );
    for statement in store::set_cursors(moved)
        .into_iter()
        .chain([store::forget_cursors_but(&settings.tech_channels)])
    {
        tx.run(statement).await?;
    }
    run.finish_in(&ctx, tx).await
}

async fn queue(
    ctx: &Ctx,
    tx: &Tx,
    run: &Run,
    edition: &Edition,
    to: &ChannelId,
    locale: Locale,
) -> Result<()> {
    let first = run.key("digest");
    let keys = (0..).map(|page| {
        if page == 0 {
            first.clone()
        } else {
            first.part(page)
        }
    });
    let pages: Vec<_> = keys.zip(edition.pages()).collect();
    let subject = store::add(tx, edition, &pages).await?.subject();
    let messages = pages.iter().map(|(key, entries)| {
        let message = if *key == first {
            Message::post(key.clone(), to, views::top(ctx, locale, edition, entries))
        } else {
            Message::post(key.clone(), to, views::page(locale, entries)).under(&first)
        };
        run.own(message)
            .about(&subject)
            .expires_at(run.too_late_at())
    });
    outbox::enqueue_all(tx, messages.collect()).await
}

/// A refusal fails the run, so that its history says why nothing went out.
async fn check_destination(ctx: &Ctx, run: &Run, channel: &ChannelId) -> Result<()> {
    let checked = channels::require_internal(ctx, channel).await.map(drop);
    if let Err(refusal @ Error::Refused { .. }) = &checked {
        let notices = to_admins(ctx, run, "refused", |locale| {
            views::refused_notice(locale, refusal)
        })
        .await?;
        run.commit(ctx, outbox::enqueue_legacy(notices)).await?;
    }
    checked
}

async fn to_admins(
    ctx: &Ctx,
    run: &Run,
    about: &str,
    notice: impl Fn(Locale) -> Content,
) -> Result<Vec<Message>> {
    let message = |admin: &people::Person| {
        run.own(Message::post(
            run.key(format_args!("{about}:{}", admin.id)),
            &admin.id,
            notice(admin.locale),
        ))
    };
    Ok(people::admins(ctx).await?.iter().map(message).collect())
}
