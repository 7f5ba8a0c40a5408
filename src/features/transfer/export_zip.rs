//! The Export button, and the job that sends a person their notes as zips.

use std::io::{Cursor, Write};

use serde::{Deserialize, Serialize};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    export::{Export, ExportedFile},
    store,
};
use crate::{
    content::notes::store::quotations::EXPORT_SCHEDULE,
    error::Result,
    ids::UserId,
    ingress::{Ack, Click},
    outbox::{self, Message},
    refusal,
    scheduler::{self, Done, Job, Run},
    slack::{Content, time_of},
    t,
    workspace::{Ctx, Person, audit::Actor, people},
};

/// Counted before packing, so that each zip is small enough to be sent back to the bot.
const BYTES_IN_A_ZIP: usize = 16 * 1024 * 1024;

/// Exports the notes of this person.
#[derive(Serialize, Deserialize)]
pub struct ExportZip(UserId);

impl Job for ExportZip {
    const NAME: &'static str = "export-zip";

    fn person(&self) -> Option<&UserId> {
        Some(&self.0)
    }
}

pub async fn request(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let time = time_of(&click.at).unwrap_or_else(|| ctx.now());
    let job = ExportZip(person.id.clone());
    let writes = [
        scheduler::defer(format!("{EXPORT_SCHEDULE}:{}", person.id), &job, time),
        Actor::Slack(person.id.clone()).did("notes export", &person.id.0),
    ];
    if !store::start_job(&ctx.db, &person.id, person.as_of, &writes).await? {
        return Err(refusal!("privacy-not-saved"));
    }
    scheduler::wake(&ctx);
    Ok(Ack::words(t!(person.locale, "export-coming")))
}

pub async fn export(ctx: Ctx, run: Run, ExportZip(owner): ExportZip) -> Result<Done> {
    let owner = people::find_as_of(&ctx, &owner, run.scheduled_for).await?;
    let mut export = Export::of(&owner.id);
    for number in 1.. {
        let files = next_zipful(&ctx, &mut export).await?;
        if files.is_empty() && number > 1 {
            break;
        }
        let message = zip_message(&run, &owner, number, files).await?;
        run.commit(&ctx, [outbox::enqueue([message])]).await?;
    }
    run.finish(&ctx, []).await
}

/// The files of the next zip. None at the end.
async fn next_zipful(ctx: &Ctx, export: &mut Export<'_>) -> Result<Vec<ExportedFile>> {
    let mut files = Vec::new();
    let mut bytes = 0;
    while bytes < BYTES_IN_A_ZIP
        && let Some(page) = export.next_page(ctx).await?
    {
        bytes += page.iter().map(|file| file.text.len()).sum::<usize>();
        files.extend(page);
    }
    Ok(files)
}

/// The upload of one zip, or the message that there is nothing to export.
async fn zip_message(
    run: &Run,
    owner: &Person,
    number: usize,
    files: Vec<ExportedFile>,
) -> Result<Message> {
    let key = run.key(number);
    if files.is_empty() {
        let nothing = Content::words(&t!(owner.locale, "export-empty"));
        return Ok(Message::post(key, &owner.id, nothing));
    }
    let name = match number {
        1 => "til-notes.zip".to_owned(),
        _ => format!("til-notes-{number}.zip"),
    };
    let comment = t!(owner.locale, "export-here", count = files.len());
    let zip = tokio::task::spawn_blocking(move || pack(files)).await??;
    Ok(Message::file(key, &owner.id, &name, zip, Some(comment)))
}

fn pack(files: Vec<ExportedFile>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files {
        zip.start_file(file.name, SimpleFileOptions::default())?;
        zip.write_all(file.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
