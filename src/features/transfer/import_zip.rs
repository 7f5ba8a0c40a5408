//! A zip in a DM, and the job that imports it and reports in its thread.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    import::{Import, Tally},
    store, views,
    zipped::Zipped,
};
use crate::{
    content::notes::sources::zips_to_import,
    db::Write,
    error::Result,
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Event, MessageChange},
    outbox::{self, Key, Message},
    scheduler::{self, Done, Job, Run},
    slack::{Content, File, MAX_FILE_BYTES, SlackError, time_of},
    t,
    workspace::{Ctx, Person, Role, people},
};

const PROGRESS_EVERY: Duration = Duration::from_secs(3);

/// Imports a zip that `owner` sent in the message `ts`.
#[derive(Serialize, Deserialize)]
pub struct ImportZip {
    owner: UserId,
    dm: ChannelId,
    ts: Ts,
    file: File,
}

impl Job for ImportZip {
    const NAME: &'static str = "import-zip";

    fn person(&self) -> Option<&UserId> {
        Some(&self.owner)
    }
}

pub async fn on_event(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::Message {
        channel: dm,
        in_dm: true,
        change: MessageChange::Posted(message),
    } = &*event
    else {
        return Ok(());
    };
    let Some(owner) = message.human_author() else {
        return Ok(());
    };
    for file in zips_to_import(message) {
        let job = ImportZip {
            owner: owner.clone(),
            dm: dm.clone(),
            ts: message.ts.clone(),
            file: file.clone(),
        };
        // At the message's own time, so that a second delivery of the event names the same
        // occurrence.
        let time = time_of(&message.ts).unwrap_or_else(|| ctx.now());
        let defer = scheduler::defer(format!("import:{}:{}", message.ts, file.id), &job, time);
        if store::start_job(&ctx.db, owner, time, &[defer]).await? {
            scheduler::wake(&ctx);
        }
    }
    Ok(())
}

pub async fn import(ctx: Ctx, run: Run, job: ImportZip) -> Result<Done> {
    let owner = people::find_as_of(&ctx, &job.owner, run.scheduled_for).await?;
    if owner.role == Role::Outsider {
        return run.finish(&ctx, []).await;
    }
    let report = Report {
        key: Key::new("import", &run.schedule),
        job: &job,
        owner: &owner,
    };
    let entries = match open_zip(&ctx, &owner, &job.file).await? {
        Opened::Notes(entries) => entries,
        Opened::Refused(why) => return run.finish(&ctx, [report.post(Content::words(&why))]).await,
    };

    let total = entries.len();
    let progress = |done| views::progress(owner.locale, &job.file.name, done, total);
    run.commit(&ctx, [report.post(progress(0))]).await?;
    let mut import = Import::new(&ctx, &owner, entries);
    let mut shown_at = Instant::now();
    while import.step().await? {
        if shown_at.elapsed() > PROGRESS_EVERY {
            let update = report.update(progress(import.tally.seen()));
            run.commit(&ctx, [outbox::enqueue([update])]).await?;
            shown_at = Instant::now();
        }
    }
    let done = run.finish(&ctx, [report.conclude(&import.tally)]).await?;
    home::refresh(&ctx, &owner.id);
    Ok(done)
}

enum Opened {
    Notes(Zipped),
    /// With the reason, in the owner's language.
    Refused(String),
}

/// An error is a failure that another attempt may not meet.
async fn open_zip(ctx: &Ctx, owner: &Person, file: &File) -> Result<Opened> {
    let locale = owner.locale;
    let name = &file.name;
    let bytes = match ctx.slack.download(file).await {
        Ok(bytes) => bytes,
        Err(SlackError::Rejected(_)) => {
            return Ok(Opened::Refused(t!(
                locale,
                "import-not-downloaded",
                name = name,
                megabytes = MAX_FILE_BYTES >> 20
            )));
        }
        Err(error) => return Err(error.into()),
    };
    let zone = owner.zone.clone();
    let zip = tokio::task::spawn_blocking(move || Zipped::open(bytes, zone)).await?;
    Ok(match zip {
        Ok(notes) if notes.len() > 0 => Opened::Notes(notes),
        Ok(_) => Opened::Refused(t!(locale, "import-no-notes", name = name)),
        Err(problem) => Opened::Refused(views::zip_problem(locale, name, &problem)),
    })
}

/// The bot's reply in the zip's thread, which shows the progress and then the result.
struct Report<'a> {
    key: Key,
    job: &'a ImportZip,
    owner: &'a Person,
}

impl Report<'_> {
    fn post(&self, content: Content) -> Write {
        let reply = Message::post(self.key.clone(), &self.owner.id, content);
        outbox::enqueue([self.in_thread(reply)])
    }

    fn update(&self, content: Content) -> Message {
        Message::update(&self.key, &self.owner.id, content)
    }

    /// The summary, and a file with all the problems if the summary cannot hold them.
    fn conclude(&self, tally: &Tally) -> Write {
        let locale = self.owner.locale;
        let mut messages = vec![self.update(views::summary(locale, &self.job.file.name, tally))];
        if let Some(list) = views::all_problems(locale, tally) {
            let key = self.key.part("problems");
            let file = Message::file(key, &self.owner.id, "unread-files.txt", list.into(), None);
            messages.push(self.in_thread(file));
        }
        outbox::enqueue(messages)
    }

    fn in_thread(&self, message: Message) -> Message {
        message.in_dm(&self.job.dm).in_thread(&self.job.ts)
    }
}
