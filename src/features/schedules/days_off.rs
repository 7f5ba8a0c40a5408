//! Reading days off from what admins type or upload, and changing the workspace's list of them.

use chrono::NaiveDate;

use super::mistakes::bad_days_off;
use crate::{
    db::{Tx, Write},
    error::Result,
    i18n::Text,
    refusal,
    scheduler::{
        self,
        calendar::holidays::{self, HolidayError, Imported, LeftOut, MAX_BYTES, MAX_DAYS},
    },
    text, text_file,
    workspace::{
        Ctx, Settings,
        audit::Actor,
        days_off::{self, DayOff},
        settings::announce_change,
    },
};

const ROWS_AT_ONCE: usize = 500;

/// A date or a range on each line, then its name.
pub fn read_typed(lines: &str) -> Result<Imported> {
    Ok(Imported {
        days: holidays::from_lines(lines).map_err(bad_days_off)?,
        left_out: Vec::new(),
    })
}

/// An `.ics` file, a `.csv` of dates and names, or under any other name a typed list.
pub fn read_file(ctx: &Ctx, name: &str, bytes: &[u8]) -> Result<Imported> {
    require_size(bytes.len() as u64)?;
    let name = name.to_lowercase();
    if name.ends_with(".ics") {
        let zone = &ctx.settings().zone;
        return holidays::from_ics(bytes, zone, zone.date(ctx.now())).map_err(bad_days_off);
    }
    let lines = text_file::decode(bytes).map_err(|error| bad_days_off(error.into()))?;
    if name.ends_with(".csv") {
        read_typed(&rows_as_lines(&lines)?)
    } else {
        read_typed(&lines)
    }
}

/// Turns CSV into a typed list. A heading, which is a row without a digit above the first date,
/// becomes a blank line, so that an error names the right line.
fn rows_as_lines(table: &str) -> Result<String> {
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(table.as_bytes());
    let mut lines = String::new();
    let mut is_past_heading = false;
    for row in rows.records() {
        let row = row?;
        let cells: Vec<&str> = row.iter().collect();
        let line = cells.join(" ").replace(['\r', '\n'], " ");
        is_past_heading |= line.contains(char::is_numeric);
        if is_past_heading {
            lines.push_str(&line);
        }
        lines.push('\n');
    }
    Ok(lines)
}

pub fn require_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES as u64 {
        Err(bad_days_off(HolidayError::TooLarge { limit: MAX_BYTES }))
    } else {
        Ok(())
    }
}

pub fn why_left_out(event: &LeftOut) -> Text {
    text!(
        "days-off-left-out",
        name = &event.name,
        date = event.date.to_string(),
        reason = <&str>::from(event.reason)
    )
}

/// Returns how many were new. A day that is listed already takes the new name, if it has one.
pub async fn add(ctx: &Ctx, actor: &Actor, imported: &Imported) -> Result<usize> {
    // Nothing to add is no mistake when the events that were left out say why.
    if imported.days.is_empty() && !imported.left_out.is_empty() {
        return Ok(0);
    }
    let dates: Vec<NaiveDate> = imported.days.iter().map(|day| day.date).collect();
    let mut writes = Vec::new();
    for batch in imported.days.chunks(ROWS_AT_ONCE) {
        let rows = batch.iter().map(|day| DayOff {
            day: day.date,
            name: day.name.clone(),
        });
        writes.push(days_off::add(rows));
    }
    writes.push(actor.did("days-off add", audit_detail(&dates)?));
    change(ctx, &writes, |settings| add_to(settings, &dates)).await
}

fn add_to(settings: &mut Settings, dates: &[NaiveDate]) -> Result<()> {
    settings.days_off.extend(dates);
    if settings.days_off.len() > MAX_DAYS {
        return Err(bad_days_off(HolidayError::TooManyDays { limit: MAX_DAYS }));
    }
    Ok(())
}

/// Returns how many were listed, which must be at least one.
pub async fn remove(ctx: &Ctx, actor: &Actor, dates: &[NaiveDate]) -> Result<usize> {
    let mut writes: Vec<Write> = dates.chunks(ROWS_AT_ONCE).map(days_off::remove).collect();
    writes.push(actor.did("days-off remove", audit_detail(dates)?));
    change(ctx, &writes, |settings| remove_from(settings, dates)).await
}

fn remove_from(settings: &mut Settings, dates: &[NaiveDate]) -> Result<()> {
    if !dates.iter().any(|date| settings.days_off.contains(date)) {
        return Err(refusal!("days-off-not-listed"));
    }
    for date in dates {
        settings.days_off.remove(date);
    }
    Ok(())
}

/// Refuses an empty list.
fn audit_detail(dates: &[NaiveDate]) -> Result<String> {
    match dates {
        [] => Err(refusal!("days-off-none-given")),
        [only] => Ok(only.to_string()),
        [first, .., last] => Ok(format!("{} days from {first} to {last}", dates.len())),
    }
}

/// Commits `writes` together with the schedules' new times, while the settings are locked. `apply`
/// makes the same change to the settings in memory. Returns how many days came or went.
async fn change(
    ctx: &Ctx,
    writes: &[Write],
    apply: impl Fn(&mut Settings) -> Result<()>,
) -> Result<usize> {
    const DOING: &str = "change the days off";
    let apply = &apply;
    let store = |tx: Tx| async move {
        tx.execute("lock the settings", announce_change()).await?;
        let before = Settings::load(&tx).await?;
        let mut after = before.clone();
        apply(&mut after)?;
        scheduler::realign(&tx, &before, &after).await?;
        for write in writes {
            tx.execute(DOING, write.clone()).await?;
        }
        Ok(before.days_off.len().abs_diff(after.days_off.len()))
    };
    let changed = ctx.db.transaction(DOING, store).await?;
    ctx.reload_settings().await?;
    Ok(changed)
}
