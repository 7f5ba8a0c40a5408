//! `tilbot days-off`

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{Output, actor, open};
use crate::{
    error::{Error, Result},
    features::schedules::days_off,
    i18n::Locale,
    scheduler::calendar::holidays::{Imported, MAX_BYTES},
    workspace::{self, Ctx},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every day off
    List,
    /// Add a day or a range, then its name: 2027-09-14..2027-09-16 Chuseok
    Add {
        #[arg(required = true, value_name = "DAYS [NAME]")]
        words: Vec<String>,
    },
    /// Remove days or ranges
    Remove {
        #[arg(required = true)]
        days: Vec<String>,
    },
    /// Add the whole-day events of an .ics file, or the lines of a text file
    Import { file: PathBuf },
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = open().await?;
    match command {
        Command::List => list(&ctx, out).await,
        Command::Remove { days } => remove(&ctx, &days.join("\n"), out).await,
        Command::Add { words } => add(&ctx, &days_off::read_typed(&words.join(" "))?, out).await,
        Command::Import { file } => add(&ctx, &read_file(&ctx, &file)?, out).await,
    }
}

async fn list(ctx: &Ctx, out: Output) -> Result<()> {
    let days = workspace::days_off::list(&ctx.db).await?;
    let rows = days
        .iter()
        .map(|off| [off.day.format("%F %a").to_string(), off.name.clone()]);
    out.table(&days, ["DAY", "NAME"], rows)
}

async fn remove(ctx: &Ctx, lines: &str, out: Output) -> Result<()> {
    let read = days_off::read_typed(lines)?;
    let dates: Vec<_> = read.days.iter().map(|day| day.date).collect();
    let removed = days_off::remove(ctx, &actor(), &dates).await?;
    out.either(
        &json!({ "removed": removed }),
        &format!("Days off removed: {removed}"),
    )
}

fn read_file(ctx: &Ctx, path: &Path) -> Result<Imported> {
    // One byte more than is allowed, so that a file that is too large is refused rather than cut.
    let limit = MAX_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .map_err(|error| Error::fault(format!("cannot read {}: {error}", path.display())))?;
    days_off::read_file(ctx, &path.to_string_lossy(), &bytes)
}

async fn add(ctx: &Ctx, read: &Imported, out: Output) -> Result<()> {
    let added = days_off::add(ctx, &actor(), read).await?;
    let known = read.days.len() - added;
    let left_out: Vec<String> = read
        .left_out
        .iter()
        .map(|event| days_off::why_left_out(event).render(Locale::En))
        .collect();
    let mut lines = vec![format!("Days off added: {added} ({known} already listed)")];
    lines.extend(left_out.iter().map(|why| format!("Left out: {why}")));
    let data = json!({ "added": added, "already_listed": known, "left_out": left_out });
    out.either(&data, &lines.join("\n"))
}
