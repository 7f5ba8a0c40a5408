//! `weekly-digest`: builds the digest, and moves the cursors in the transaction that queues it.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{
    edition::{Edition, Outdated},
    gather::{self, Reading, Source},
    store::{self, Page},
    views,
};
use crate::{
    content::posts::DIGEST_JOB,
    db::Tx,
    error::{Error, Result},
    i18n::Locale,
    ids::ChannelId,
    outbox::{self, Message},
    scheduler::{Done, Job, Run},
    slack::Content,
    workspace::{Ctx, Person, Settings, channels, people},
};

/// When Slack fails for every channel, the run is retried for this long before the week is put
/// off.
const WAIT_FOR_SLACK: TimeDelta = TimeDelta::minutes(30);
/// Ends the key of a digest's first message. See [`Run::key`].
pub(super) const KEY_SUFFIX: &str = "digest";

#[derive(Serialize, Deserialize)]
pub(super) struct WeeklyDigest;

impl Job for WeeklyDigest {
    const NAME: &'static str = DIGEST_JOB;
}

pub(super) async fn post(ctx: Ctx, run: Run, _: WeeklyDigest) -> Result<Done> {
    let settings = Settings::load(&ctx.db).await?;
    let Some(destination) = &settings.digest_channel else {
        return run.skip(&ctx, "no digest channel is set").await;
    };
    let sources = gather::sources(&ctx.db, &settings.tech_channels, run.scheduled_for).await?;
    // Stored first, so that if this run fails, the next digest starts where this one should have.
    let starts = sources
        .iter()
        .map(|source| (&source.channel, source.cursor));
    run.commit(&ctx, [store::cursors::set(starts)]).await?;
    check_destination(&ctx, &run, destination).await?;

    let now = ctx.db.now().await?;
    let mut reading = gather::read_history(&ctx, sources).await?;
    if now - run.scheduled_for < WAIT_FOR_SLACK {
        fail_if_slack_is_down(&mut reading)?;
    }
    let notices = if reading.unread.is_empty() {
        Vec::new()
    } else {
        let notice = |locale| views::unread_notice(locale, &reading.unread);
        to_admins(&ctx, &run, "unread", notice).await?
    };

    loop {
        let mut edition = gather::next_edition(&ctx, &reading.read, now).await?;
        gather::name_authors(&ctx, &mut edition).await?;
        // Checked again, because reading and naming can take minutes.
        check_destination(&ctx, &run, destination).await?;

        let ready = Ready {
            run: &run,
            settings: &settings,
            destination,
            edition: &edition,
            sources: &reading.read,
            notices: &notices,
        };
        let outcome = run
            .finish_with(&ctx, "queue a digest", |tx| ready.store(tx))
            .await;
        if !Outdated::ended(&outcome) {
            return outcome;
        }
    }
}

/// Slack counts as down when no channel could be read, and none of them was refused.
fn fail_if_slack_is_down(reading: &mut Reading) -> Result<()> {
    let all_transient = reading
        .unread
        .iter()
        .all(|unread| gather::is_transient(&unread.error));
    let is_down = reading.read.is_empty() && all_transient;
    match reading.unread.pop_if(|_| is_down) {
        Some(unread) => Err(unread.error),
        None => Ok(()),
    }
}

/// A digest that is ready to be queued, with all that is committed together with it.
struct Ready<'a> {
    run: &'a Run,
    settings: &'a Settings,
    destination: &'a ChannelId,
    edition: &'a Edition,
    sources: &'a [Source],
    notices: &'a [Message],
}

impl Ready<'_> {
    async fn store(&self, tx: Tx) -> Result<()> {
        self.edition.require_current(&tx).await?;
        if !self.edition.posts.is_empty() {
            self.queue_messages(&tx).await?;
        }
        outbox::enqueue_all(&tx, self.notices.to_vec()).await?;

        let ends = self
            .sources
            .iter()
            .map(|source| (&source.channel, self.edition.ends_at.max(source.cursor)));
        tx.execute("move the digest's cursors", store::cursors::set(ends))
            .await?;
        let drop_unlisted = store::cursors::keep_only(&self.settings.tech_channels);
        tx.execute("delete former channels' cursors", drop_unlisted)
            .await?;
        Ok(())
    }

    async fn queue_messages(&self, tx: &Tx) -> Result<()> {
        let first_key = self.run.key(KEY_SUFFIX);
        let mut pages = Vec::new();
        for (number, entries) in self.edition.pages().enumerate() {
            let key = match number {
                0 => first_key.clone(),
                _ => first_key.part(number),
            };
            pages.push(Page { key, entries });
        }
        let subject = store::add(tx, self.edition, &pages).await?.subject();

        let mut messages = Vec::new();
        for Page { key, entries } in pages {
            let message = if key == first_key {
                let content = views::first_message(self.settings, self.edition, entries);
                Message::post(key, self.destination, content)
            } else {
                let content = views::reply(self.settings, entries);
                Message::post(key, self.destination, content).under(&first_key)
            };
            let message = message.about(&subject).expires_at(self.run.too_late_at());
            messages.push(self.run.own(message));
        }
        outbox::enqueue_all(tx, messages).await
    }
}

/// A refusal is told to the admins, and fails the run so that its history says why nothing went
/// out.
async fn check_destination(ctx: &Ctx, run: &Run, channel: &ChannelId) -> Result<()> {
    let checked = channels::require_internal(ctx, channel).await.map(drop);
    if let Err(refusal @ Error::Refused { .. }) = &checked {
        let notice = |locale| views::refused_notice(locale, refusal);
        let notices = to_admins(ctx, run, "refused", notice).await?;
        run.commit(ctx, [outbox::enqueue(notices)]).await?;
    }
    checked
}

/// A DM for each admin, in their language. A run sends each of them one on a `topic`.
async fn to_admins(
    ctx: &Ctx,
    run: &Run,
    topic: &str,
    notice: impl Fn(Locale) -> Content,
) -> Result<Vec<Message>> {
    let message = |admin: &Person| {
        let key = run.key(format_args!("{topic}:{}", admin.id));
        run.own(Message::post(key, &admin.id, notice(admin.locale)))
    };
    Ok(people::admins(ctx).await?.iter().map(message).collect())
}
