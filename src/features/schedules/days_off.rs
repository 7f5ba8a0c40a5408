//! The workspace's list of days off.

use chrono::NaiveDate;
use serde::Serialize;

use super::mistakes::bad_days_off;
use crate::{
    db::{Conn, Sql},
    error::Result,
    i18n::Text,
    record, refusal,
    scheduler::{
        self,
        calendar::holidays::{self, HolidayError, Imported, LeftOut, MAX_BYTES, MAX_DAYS},
    },
    sql, text, text_file,
    workspace::{Ctx, Settings, audit::Actor, settings::announce_change},
};

const ROWS_AT_ONCE: usize = 500;

record! {
    #[derive(Serialize)]
    pub struct DayOff {
        pub day: NaiveDate,
        pub name: String,
    }
}

/// `rest` follows `WHERE`.
pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<DayOff>> {
    db.all(sql!("SELECT day, name FROM days_off WHERE $1", rest))
        .await
}

pub async fn list(db: &Conn) -> Result<Vec<DayOff>> {
    select(db, sql!("TRUE ORDER BY day")).await
}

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

/// A heading, which is a row without a digit above the first date, becomes a blank line.
fn rows_as_lines(table: &str) -> Result<String> {
    let mut rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .from_reader(table.as_bytes());
    let (mut lines, mut begun) = (String::new(), false);
    for row in rows.records() {
        let line = row?
            .iter()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(['\r', '\n'], " ");
        begun |= line.contains(char::is_numeric);
        lines += if begun { &line } else { "" };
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
pub async fn add(
    ctx: &Ctx,
    actor: &Actor,
    Imported { days, left_out }: &Imported,
) -> Result<usize> {
    // Nothing to add is no mistake when the events that were left out say why.
    if days.is_empty() && !left_out.is_empty() {
        return Ok(0);
    }
    let upserts = days.chunks(ROWS_AT_ONCE).map(|days| {
        sql!(
            "INSERT INTO days_off (day, name) $1
             ON CONFLICT (day) DO UPDATE SET name = excluded.name WHERE excluded.name <> ''",
            Sql::rows(days.iter().map(|day| sql!("($1, $2)", day.date, day.name)))
        )
    });
    let dates: Vec<NaiveDate> = days.iter().map(|day| day.date).collect();
    change(
        ctx,
        actor,
        "days-off add",
        &dates,
        upserts.collect(),
        |settings| {
            settings.days_off.extend(&dates);
            let too_many = settings.days_off.len() > MAX_DAYS;
            if too_many {
                Err(bad_days_off(HolidayError::TooManyDays { limit: MAX_DAYS }))
            } else {
                Ok(())
            }
        },
    )
    .await
}

/// Returns how many were listed, which must be at least one.
pub async fn remove(ctx: &Ctx, actor: &Actor, dates: &[NaiveDate]) -> Result<usize> {
    let deletions = dates
        .chunks(ROWS_AT_ONCE)
        .map(|dates| sql!("DELETE FROM days_off WHERE day IN $1", Sql::list(dates)));
    change(
        ctx,
        actor,
        "days-off remove",
        dates,
        deletions.collect(),
        |settings| {
            let removed = dates
                .iter()
                .filter(|date| settings.days_off.remove(date))
                .count();
            if removed == 0 {
                Err(refusal!("days-off-not-listed"))
            } else {
                Ok(())
            }
        },
    )
    .await
}

/// The rows, the schedules' next times and the audit line change together, with the settings
/// locked.
async fn change(
    ctx: &Ctx,
    actor: &Actor,
    action: &'static str,
    dates: &[NaiveDate],
    statements: Vec<Sql>,
    apply: impl FnOnce(&mut Settings) -> Result<()>,
) -> Result<usize> {
    let detail = match dates {
        [] => return Err(refusal!("days-off-none-given")),
        [only] => only.to_string(),
        [first, .., last] => format!("{} days from {first} to {last}", dates.len()),
    };
    let tx = ctx.db.begin().await?;
    tx.run(announce_change()).await?;
    let mut settings = Settings::load(&tx).await?;
    let before = settings.days_off.len();
    apply(&mut settings)?;
    scheduler::edit::realign(&tx, &settings).await?;
    for statement in statements.into_iter().chain([actor.did(action, detail)]) {
        tx.run(statement).await?;
    }
    tx.commit().await?;
    ctx.reload_settings().await?;
    Ok(before.abs_diff(settings.days_off.len()))
}
