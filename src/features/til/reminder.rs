//! `til-reminder`: one DM to each person who has unfinished notes.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{
    action,
    cleanup::{self, Cleanup},
    store::{self, reminders::Unfinished},
    views,
};
use crate::{
    clock::Time,
    content::notes::{NoteId, store::quotations::REMINDER_JOB},
    db::{Commit, Conn},
    error::Result,
    home,
    ids::UserId,
    ingress::{Ack, Click},
    outbox::{self, Key, Message, Priority},
    refusal,
    scheduler::{Done, Job, Run, Schedule},
    slack::{Content, blocks},
    t,
    workspace::{Ctx, Identity, Person, Role, Settings, people, preferences},
};

/// Within Slack's 50 blocks and its limit on a message's text. More drafts continue in the
/// reminder's thread.
const DRAFTS_IN_A_MESSAGE: usize = 20;
/// How many people's messages are in memory together.
const PEOPLE_IN_A_BATCH: usize = 256;
/// Time to deliver the reminders, on top of the notice that the cleanup demands.
const DELIVERY_MARGIN: TimeDelta = TimeDelta::minutes(5);
/// How long a reminder may wait to be sent when it announces no deletion.
const DEFAULT_LIFETIME: TimeDelta = TimeDelta::days(1);

#[derive(Serialize, Deserialize)]
pub struct Reminder;

impl Job for Reminder {
    const NAME: &'static str = REMINDER_JOB;
}

pub async fn remind(ctx: Ctx, run: Run, _: Reminder) -> Result<Done> {
    let read_at = ctx.db.now().await?;
    let settings = Settings::load(&ctx.db).await?;
    let cleanup = Schedule::of::<Cleanup>(&ctx.db).await?;
    let delete_at = cleanup.fires_from(read_at + cleanup::NOTICE + DELIVERY_MARGIN, &settings);

    let drafts = store::reminders::unfinished(&ctx.db).await?;
    let by_author: Vec<&[Unfinished]> = drafts.chunk_by(|a, b| a.author == b.author).collect();
    let authors: Vec<UserId> = by_author.iter().map(|own| own[0].author.clone()).collect();
    let reminders = &Reminders {
        ctx: &ctx,
        run: &run,
        people: people::known(&ctx, &authors).await?,
        read_at,
        delete_at,
    };
    let by_author = &by_author;
    run.finish_with(&ctx, "queue the reminders", |tx| async move {
        for batch in by_author.chunks(PEOPLE_IN_A_BATCH) {
            reminders.queue(&tx, batch).await?;
        }
        Ok(())
    })
    .await
}

/// What the reminders of one run have in common.
struct Reminders<'a> {
    ctx: &'a Ctx,
    run: &'a Run,
    people: HashMap<UserId, Person>,
    /// When the drafts were read. One that changes after this is spared.
    read_at: Time,
    /// The first cleanup that gives enough notice, if one is coming.
    delete_at: Option<Time>,
}

impl Reminders<'_> {
    /// Queues each author's messages, and records on each draft which message names it.
    async fn queue(&self, tx: &Conn, by_author: &[&[Unfinished]]) -> Result<()> {
        let mut messages = Vec::new();
        let mut named: Vec<(NoteId, Key)> = Vec::new();
        for own in by_author {
            let author = self.person(&own[0].author);
            if !author.active {
                continue;
            }
            let first_key = self.run.key(&author.id);
            for (page, drafts) in own.chunks(DRAFTS_IN_A_MESSAGE).enumerate() {
                let is_first = page == 0;
                let key = if is_first {
                    first_key.clone()
                } else {
                    first_key.part(page)
                };
                named.extend(drafts.iter().map(|draft| (draft.id, key.clone())));
                messages.push(if is_first {
                    self.message(key, &author, drafts, Some(own.len()))
                } else {
                    self.message(key, &author, drafts, None).under(&first_key)
                });
            }
        }
        outbox::enqueue_all(tx, messages).await?;
        store::reminders::record(tx, named, self.read_at, self.delete_at).await
    }

    fn person(&self, id: &UserId) -> Person {
        let known = self.people.get(id).cloned();
        known.unwrap_or_else(|| people::stand_in(self.ctx, id, Role::Guest))
    }

    fn message(
        &self,
        key: Key,
        author: &Person,
        drafts: &[Unfinished],
        total: Option<usize>,
    ) -> Message {
        let content = view(&self.ctx.identity, author, drafts, total, self.delete_at);
        self.run
            .own(Message::post(key, &author.id, content))
            .in_dm(&drafts[0].dm)
            .priority(Priority::Bulk)
            .expires_at(self.delete_at.unwrap_or(self.read_at + DEFAULT_LIFETIME))
            .unless_erased_since(self.read_at)
    }
}

/// Only the first message of a reminder has the `total` of drafts, and the words around the list.
fn view(
    identity: &Identity,
    person: &Person,
    drafts: &[Unfinished],
    total: Option<usize>,
    delete_at: Option<Time>,
) -> Content {
    let locale = person.locale;
    let summary = match (total, delete_at) {
        (None, _) => t!(locale, "reminder-continued"),
        (Some(count), None) => t!(locale, "reminder-no-deletion", count = count),
        (Some(count), Some(time)) => {
            let time = deadline(person, time);
            t!(locale, "reminder-deletion", count = count, time = time)
        }
    };
    let mut view = vec![blocks::section(&summary)];
    for draft in drafts {
        let link = views::draft_link(
            identity,
            locale,
            &draft.dm,
            &draft.thread_ts,
            &draft.excerpt,
        );
        let keep = blocks::button(&t!(locale, "reminder-keep"), action::KEEP, draft.id);
        view.push(blocks::section_with(&link, keep));
    }
    if let Some(total) = total {
        let footer = t!(locale, "reminder-footer", more = total - drafts.len());
        view.push(blocks::context(&footer));
        view.push(blocks::actions([views::reminder_switch(locale, true)]));
    }
    Content::new(&summary, view)
}

/// Names a midnight by the day that it ends, since "Saturday 00:00" is easily read as a day later
/// than it is.
fn deadline(person: &Person, time: Time) -> String {
    let locale = person.locale;
    let day_before = person.zone.date(time - TimeDelta::seconds(1));
    if day_before == person.zone.date(time) {
        t!(locale, "reminder-moment", time = person.moment(time))
    } else {
        t!(locale, "reminder-midnight", day = locale.day(day_before))
    }
}

/// The button that turns a person's reminders, and with them the cleanup, on or off.
pub async fn switch(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let on: bool = click.parse()?;
    let mut commit = Commit::new(preferences::set_reminders(&person, on));
    if !on {
        // They are told that their drafts are kept. That must hold when they turn reminders on.
        commit = commit.always(store::reminders::spare_all_of(&person.id));
    }
    if !ctx.db.commit("switch reminders", commit).await? {
        return Err(refusal!("privacy-not-saved"));
    }
    home::refresh(&ctx, &person.id);
    Ok(match click.message {
        Some(_) => Ack::words(views::reminder_status(person.locale, on)),
        None => Ack::Done,
    })
}
