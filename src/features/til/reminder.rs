//! `til-reminder`: one DM to each person who has unfinished notes.

use chrono::TimeDelta;

use super::{NoteId, action, cleanup, store, views};
use crate::{
    cells,
    clock::Time,
    db::Sql,
    error::Result,
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Ack, Click},
    outbox::{self, Message, Priority},
    record, refusal,
    scheduler::{Done, Run, Schedule},
    slack::{Content, blocks, markup},
    sql, t,
    workspace::{Ctx, Identity, Person, Role, Settings, people},
};

/// Within Slack's 50 blocks and its limit on a message's text. More drafts continue in the
/// reminder's thread.
const DRAFTS_IN_A_MESSAGE: usize = 20;
/// Their messages are in memory together.
const PEOPLE_AT_ONCE: usize = 256;
/// Time to deliver the reminders, on top of the notice that the cleanup demands.
const DELIVERY_MARGIN: TimeDelta = TimeDelta::minutes(5);

record! {
    struct Unfinished {
        id: NoteId,
        author: UserId,
        dm: ChannelId,
        thread_ts: Ts,
        excerpt: String,
    }
}

pub async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let (read_at, settings) = (ctx.db.now().await?, Settings::load(&ctx.db).await?);
    let cleanup = Schedule::named(&ctx.db, &cleanup::NAME.into()).await?;
    let delete_at = cleanup.fires_from(read_at + cleanup::NOTICE + DELIVERY_MARGIN, &settings);
    let drafts: Vec<Unfinished> = ctx
        .db
        .all(sql!(
            "SELECT id, author, dm, thread_ts, $1 AS excerpt FROM notes
             WHERE $2 AND state = 'draft' AND $3 ORDER BY author, thread_ts",
            sql!(store::DRAFT_EXCERPT),
            sql!(store::UNFINISHED),
            sql!(store::REMINDERS_ON)
        ))
        .await?;
    let by_author: Vec<&[Unfinished]> = drafts.chunk_by(|a, b| a.author == b.author).collect();
    let mut people = people::known(
        &ctx,
        &by_author
            .iter()
            .map(|own| own[0].author.clone())
            .collect::<Vec<_>>(),
    )
    .await?;

    let tx = run.begin(&ctx).await?;
    for some in by_author.chunks(PEOPLE_AT_ONCE) {
        let (mut messages, mut named) = (Vec::new(), Vec::new());
        for own in some {
            let author = &own[0].author;
            let person = people
                .remove(author)
                .unwrap_or_else(|| people::stand_in(&ctx, author, Role::Guest));
            if !person.active {
                continue;
            }
            let first = run.key(author);
            for (page, drafts) in own.chunks(DRAFTS_IN_A_MESSAGE).enumerate() {
                let content = reminder(
                    &ctx.identity,
                    &person,
                    drafts,
                    (page == 0).then_some(own.len()),
                    delete_at,
                );
                let key = if page == 0 {
                    first.clone()
                } else {
                    first.part(page)
                };
                named.extend(drafts.iter().map(|draft| cells![draft.id, key]));
                let message = run
                    .own(Message::post(key, author, content))
                    .in_dm(&own[0].dm)
                    .priority(Priority::Bulk);
                let message = message.expires_at(delete_at.unwrap_or(read_at + TimeDelta::days(1)));
                let message = message.unless_erased_since(read_at);
                messages.push(if page == 0 {
                    message
                } else {
                    message.under(&first)
                });
            }
        }
        if messages.is_empty() {
            continue;
        }
        outbox::enqueue_all(&tx, messages).await?;
        tx.run(sql!(
            "UPDATE notes SET reminder = named.column2, reminded_at = $2, delete_at = $3
             FROM $1 AS named WHERE id = named.column1 AND state = 'draft'",
            Sql::table(named),
            read_at,
            delete_at
        ))
        .await?;
    }
    run.finish_in(&ctx, tx).await
}

/// Only the first message of a reminder has the `total`, and the words around the list.
fn reminder(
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
        (Some(count), Some(time)) => t!(
            locale,
            "reminder-deletion",
            count = count,
            time = deadline(person, time)
        ),
    };
    let mut view = vec![blocks::section(&summary)];
    view.extend(drafts.iter().map(|draft| {
        let url = identity.permalink(&draft.dm, &draft.thread_ts, Some(&draft.thread_ts));
        let keep = blocks::button(&t!(locale, "reminder-keep"), action::KEEP, draft.id);
        blocks::section_with(
            &markup::link(&url, &views::draft_label(locale, &draft.excerpt)),
            keep,
        )
    }));
    if let Some(total) = total {
        view.push(blocks::context(&t!(
            locale,
            "reminder-footer",
            more = total - drafts.len()
        )));
        view.push(blocks::actions([views::reminder_switch(locale, true)]));
    }
    Content::new(&summary, view)
}

/// "Saturday 00:00" is easily read as a day later than it is.
fn deadline(person: &Person, time: Time) -> String {
    let eve = person.zone.date(time - TimeDelta::seconds(1));
    if eve == person.zone.date(time) {
        return t!(person.locale, "reminder-moment", time = person.moment(time));
    }
    t!(
        person.locale,
        "reminder-midnight",
        day = person.locale.day(eve)
    )
}

pub async fn switch(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let on: bool = click.parse()?;
    let choose = sql!(
        "INSERT INTO preferences (person, reminders) SELECT $1, $2 WHERE $3
         ON CONFLICT (person) DO UPDATE SET reminders = $2",
        person.id,
        on,
        person.not_erased()
    );
    // They were just told that their drafts are kept, which must outlast turning reminders on
    // again.
    let disarm = sql!(
        "UPDATE notes SET delete_at = NULL WHERE author = $1 AND state = 'draft' AND NOT $2",
        person.id,
        on
    );
    if !ctx.db.atomically(choose, [disarm]).await? {
        return Err(refusal!("privacy-not-saved"));
    }
    home::refresh(&ctx, &person.id);
    Ok(if click.message.is_some() {
        Ack::words(views::reminder_status(person.locale, on))
    } else {
        Ack::Done
    })
}
