use std::{fs::File, io::Read, path::PathBuf};

use serde_json::json;

use super::{Output, actor, open};
use crate::{
    error::{Error, Result},
    features::schedules::days_off,
    i18n::Locale,
    scheduler::calendar::holidays::MAX_BYTES,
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
    let read = match command {
        Command::List => {
            let days = days_off::list(&ctx.db).await?;
            let rows = days
                .iter()
                .map(|off| [off.day.format("%F %a").to_string(), off.name.clone()]);
            return out.table(&days, ["DAY", "NAME"], rows);
        }
        Command::Remove { days } => {
            let dates: Vec<_> = days_off::read_typed(&days.join("\n"))?
                .days
                .iter()
                .map(|day| day.date)
                .collect();
            let removed = days_off::remove(&ctx, &actor(), &dates).await?;
            return out.either(
                &json!({ "removed": removed }),
                &format!("Days off removed: {removed}"),
            );
        }
        Command::Add { words } => days_off::read_typed(&words.join(" "))?,
        Command::Import { file } => {
            let mut bytes = Vec::new();
            let read = File::open(&file)
                .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
            read.map_err(|error| Error::fault(format!("cannot read {}: {error}", file.display())))?;
            days_off::read_file(&ctx, &file.to_string_lossy(), &bytes)?
        }
    };
    let added = days_off::add(&ctx, &actor(), &read).await?;
    let left_out: Vec<String> = read
        .left_out
        .iter()
        .map(|event| days_off::why_left_out(event).render(Locale::En))
        .collect();
    let known = read.days.len() - added;
    let notes: String = left_out
        .iter()
        .map(|why| format!("\nLeft out: {why}"))
        .collect();
    out.either(
        &json!({ "added": added, "already_listed": known, "left_out": left_out }),
        &format!("Days off added: {added} ({known} already listed){notes}"),
    )
}
