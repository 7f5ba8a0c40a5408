//! Zips in Slack. The work is deferred to the scheduler, so that it outlives the pod that was
//! asked.

use std::{
    io::{Cursor, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{EXPORT_JOB, IMPORT_JOB, export::Export, import::Import, views, zipped::Zipped};
use crate::{
    db::{Sql, erasure},
    error::Result,
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Ack, Click, Event, MessageChange},
    outbox::{self, Key, Message},
    refusal,
    scheduler::{self, Done, Run, edit::defer},
    slack::{self, Content, File, MAX_FILE_BYTES, SlackError, time_of},
    sql, t,
    workspace::{Ctx, Person, Role, audit::Actor, people},
};

const PROGRESS_EVERY: Duration = Duration::from_secs(3);
/// Of notes before packing, so that each zip is small enough to be sent back to the bot.
const BYTES_IN_A_ZIP: usize = 16 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct Upload {
    owner: UserId,
    dm: ChannelId,
    ts: Ts,
    file: File,
}

/// The zips that a DM asks to have imported. One in a draft's thread is only an attachment.
pub fn zips_in(message: &slack::Message) -> impl Iterator<Item = &File> {
    let starts_thread = *message.root() == message.ts;
    message
        .files
        .iter()
        .filter(move |file| starts_thread && file.name.to_lowercase().ends_with(".zip"))
}

pub async fn receive_zip(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::Message {
        channel,
        in_dm: true,
        change: MessageChange::Posted(message),
    } = &*event
    else {
        return Ok(());
    };
    let Some(owner) = message.human_author() else {
        return Ok(());
    };
    for file in zips_in(message) {
        let upload = Upload {
            owner: owner.clone(),
            dm: channel.clone(),
            ts: message.ts.clone(),
            file: file.clone(),
        };
        // At the message's own time, so that a second delivery of the event names the same
        // occurrence.
        let time = time_of(&message.ts).unwrap_or_else(|| ctx.now());
        let job = defer(
            &format!("import:{}:{}", message.ts, file.id).into(),
            IMPORT_JOB,
            &upload,
            time,
        )?;
        start(&ctx, erasure::none_since(owner, time), vec![job]).await?;
    }
    Ok(())
}

/// Commits a person's job, and tells whether they were `not_erased`. Erasing them later ends the
/// job.
async fn start(ctx: &Ctx, not_erased: Sql, statements: Vec<Sql>) -> Result<bool> {
    let tx = ctx.db.begin().await?;
    if !tx.value::<bool>(sql!("SELECT $1", not_erased)).await? {
        return Ok(false);
    }
    for statement in statements {
        tx.run(statement).await?;
    }
    tx.commit().await?;
    scheduler::wake(ctx);
    Ok(true)
}

pub async fn import_zip(ctx: Ctx, run: Run) -> Result<Done> {
    let upload: Upload = run.payload()?;
    let owner = people::find_as_of(&ctx, &upload.owner, run.scheduled_for).await?;
    if owner.role == Role::Outsider {
        return run.finish(&ctx, []).await;
    }
    let (key, locale, name) = (
        Key::new("import", &run.schedule),
        owner.locale,
        &upload.file.name,
    );
    let answer = |content| {
        Message::post(key.clone(), &owner.id, content)
            .in_dm(&upload.dm)
            .in_thread(&upload.ts)
    };
    let update = |content| outbox::enqueue_legacy([Message::update(&key, &owner.id, content)]);
    let refuse = |words: String| {
        run.finish(
            &ctx,
            outbox::enqueue_legacy([answer(Content::words(&words))]),
        )
    };

    let bytes = match ctx.slack.download(&upload.file).await {
        Err(SlackError::Rejected(_)) => {
            return refuse(t!(
                locale,
                "import-not-downloaded",
                name = name,
                megabytes = MAX_FILE_BYTES >> 20
            ))
            .await;
        }
        bytes => bytes?,
    };
    let zone = owner.zone.clone();
    let entries = match tokio::task::spawn_blocking(move || Zipped::open(bytes, zone)).await? {
        Ok(entries) if entries.len() == 0 => {
            return refuse(t!(locale, "import-no-notes", name = name)).await;
        }
        Ok(entries) => entries,
        Err(problem) => return refuse(views::zip_problem(locale, name, &problem)).await,
    };
    let total = entries.len();
    run.commit(
        &ctx,
        outbox::enqueue_legacy([answer(views::progress(locale, name, 0, total))]),
    )
    .await?;
    let (mut import, mut shown_at) = (Import::new(&ctx, &owner, entries), Instant::now());
    while import.step().await? {
        if shown_at.elapsed() > PROGRESS_EVERY {
            run.commit(
                &ctx,
                update(views::progress(locale, name, import.tally.seen(), total)),
            )
            .await?;
            shown_at = Instant::now();
        }
    }
    let full_list = views::all_problems(locale, &import.tally).map(|list| {
        Message::file(
            key.part("problems"),
            &owner.id,
            "unread-files.txt",
            list.into_bytes(),
            None,
        )
        .in_dm(&upload.dm)
        .in_thread(&upload.ts)
    });
    let summary = Message::update(&key, &owner.id, views::summary(locale, name, &import.tally));
    let done = run
        .finish(
            &ctx,
            outbox::enqueue_legacy([summary].into_iter().chain(full_list)),
        )
        .await?;
    home::refresh(&ctx, &owner.id);
    Ok(done)
}

pub async fn request_export(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let time = time_of(&click.at).unwrap_or_else(|| ctx.now());
    let job = defer(
        &format!("export:{}", person.id).into(),
        EXPORT_JOB,
        &person.id,
        time,
    )?;
    let audit = Actor::Slack(person.id.clone()).did("notes export", &person.id.0);
    if !start(&ctx, person.not_erased(), vec![job, audit]).await? {
        return Err(refusal!("privacy-not-saved"));
    }
    Ok(Ack::words(t!(person.locale, "export-coming")))
}

pub async fn export_zip(ctx: Ctx, run: Run) -> Result<Done> {
    let owner = people::find_as_of(&ctx, &run.payload()?, run.scheduled_for).await?;
    let mut export = Export::of(&owner.id);
    for part in 1.. {
        let (mut files, mut bytes) = (Vec::new(), 0);
        while bytes < BYTES_IN_A_ZIP
            && let page @ [_, ..] = export.next_page(&ctx).await?.as_slice()
        {
            bytes += page.iter().map(|(_, text)| text.len()).sum::<usize>();
            files.extend_from_slice(page);
        }
        if files.is_empty() && part > 1 {
            break;
        }
        run.commit(&ctx, zip_message(&run, &owner, part, files).await?)
            .await?;
    }
    run.finish(&ctx, []).await
}

async fn zip_message(
    run: &Run,
    owner: &Person,
    part: usize,
    files: Vec<(String, String)>,
) -> Result<Option<Sql>> {
    let (key, count) = (run.key(part), files.len());
    if count == 0 {
        return Ok(outbox::enqueue_legacy([Message::post(
            key,
            &owner.id,
            Content::words(&t!(owner.locale, "export-empty")),
        )]));
    }
    let zip = tokio::task::spawn_blocking(move || pack(files)).await??;
    let name = if part == 1 {
        "til-notes.zip".to_owned()
    } else {
        format!("til-notes-{part}.zip")
    };
    Ok(outbox::enqueue_legacy([Message::file(
        key,
        &owner.id,
        &name,
        zip,
        Some(t!(owner.locale, "export-here", count = count)),
    )]))
}

fn pack(files: Vec<(String, String)>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
