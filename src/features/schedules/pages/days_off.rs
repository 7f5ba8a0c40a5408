//! The Days off page.

use chrono::NaiveDate;
use slack_morphism::prelude::*;

use super::{
    action, actor, hinted,
    paging::{Cursor, Paged, ROWS_TO_READ},
    redrawn,
};
use crate::{
    db::Conn,
    error::Result,
    features::schedules::days_off,
    home,
    i18n::Locale,
    ingress::{Ack, Click, Submission},
    refusal,
    scheduler::calendar::holidays::Imported,
    slack::{File, blocks, markup::escape},
    t,
    workspace::{
        Ctx, Person,
        days_off::{DayOff, list_before, list_from},
    },
};

pub const PAGE: &str = "days-off";
const TYPED: &str = "days";
const FILE: &str = "file";
const MAX_LEFT_OUT_SHOWN: usize = 80;

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let today = ctx.settings().zone.date(ctx.now());
    let days = load(&ctx.db, today, &Cursor::read(&state)).await?;
    Ok(view(person.locale, &days))
}

/// Days that have passed are not shown.
async fn load(db: &Conn, today: NaiveDate, cursor: &Cursor<NaiveDate>) -> Result<Paged<DayOff>> {
    let rows = match *cursor {
        Cursor::Start => list_from(db, today, ROWS_TO_READ).await?,
        Cursor::After(day) => {
            let first = day.succ_opt().unwrap_or(day).max(today);
            list_from(db, first, ROWS_TO_READ).await?
        }
        Cursor::Before(day) => list_before(db, today, day, ROWS_TO_READ).await?,
    };
    Ok(cursor.page(rows))
}

pub async fn open(_: Ctx, person: Person, _: Click) -> Result<Ack> {
    Ok(Ack::Open(form(person.locale)))
}

pub async fn add(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let typed = days_off::read_typed(modal.form.untrimmed(TYPED));
    let mut read = typed.map_err(|error| error.in_field(TYPED))?;
    if let Some(file) = modal.form.files(FILE).first() {
        let imported = download(&ctx, file)
            .await
            .map_err(|error| error.in_field(FILE))?;
        read.days.extend(imported.days);
        read.left_out = imported.left_out;
        // The sort is stable, so of a day that is in both, the typed one stays.
        read.days.sort_by_key(|day| day.date);
        read.days.dedup_by_key(|day| day.date);
    }
    let added = days_off::add(&ctx, &actor(&person), &read).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Redraw(report(person.locale, added, &read)))
}

async fn download(ctx: &Ctx, file: &File) -> Result<Imported> {
    days_off::require_size(file.size)?;
    let bytes = ctx
        .slack
        .download(file)
        .await
        .map_err(|_| refusal!("days-off-no-download"))?;
    days_off::read_file(ctx, &file.name, &bytes)
}

pub async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let removed = days_off::remove(&ctx, &actor(&person), &[click.parse()?]).await;
    redrawn(&ctx, &person, removed)
}

fn view(locale: Locale, days: &Paged<DayOff>) -> Vec<SlackBlock> {
    let add = blocks::button(&t!(locale, "days-off-add"), action::ADD_DAYS, "");
    let mut view = vec![
        blocks::section_with(&t!(locale, "days-off-about"), blocks::primary(add)),
        blocks::divider(),
    ];
    view.extend(days.rows.iter().map(|day_off| row(locale, day_off)));
    if days.rows.is_empty() {
        view.push(blocks::context(&t!(locale, "days-off-none")));
    }
    view.extend(days.bar(locale, PAGE, |day_off| day_off.day));
    view
}

fn row(locale: Locale, DayOff { day, name }: &DayOff) -> SlackBlock {
    let year = day.format("%Y").to_string();
    let date = t!(
        locale,
        "schedule-in-year",
        moment = locale.day(*day),
        year = year
    );
    let remove = blocks::button(&t!(locale, "schedule-remove"), action::REMOVE_DAY, day);
    blocks::section_with(&format!("*{date}* {}", escape(name)), remove)
}

fn form(locale: Locale) -> SlackModalView {
    let typed = blocks::text_input("value", "").with_multiline(true);
    let typed = blocks::input(TYPED, &t!(locale, "days-off-field-days"), typed);
    let file = SlackBlockFileInputElement::new()
        .with_action_id("value".into())
        .with_max_files(1);
    let file = blocks::input(FILE, &t!(locale, "days-off-field-file"), file);
    let inputs = [
        hinted(typed, &t!(locale, "days-off-hint-days")),
        hinted(file, &t!(locale, "days-off-hint-file")),
    ];
    let inputs = inputs.map(|input| input.with_optional(true).into());
    let title = t!(locale, "days-off-add");
    let submit = t!(locale, "button-save");
    blocks::form(locale, action::ADD_DAYS, &title, &submit, inputs.to_vec())
}

fn report(locale: Locale, added: usize, read: &Imported) -> SlackModalView {
    let known = read.days.len() - added;
    let summary = t!(locale, "days-off-added", added = added, known = known);
    let mut shown = vec![blocks::words(&summary)];
    let count = read.left_out.len();
    if count > 0 {
        shown.push(blocks::header(&t!(
            locale,
            "days-off-left-out-count",
            count = count
        )));
    }
    for event in read.left_out.iter().take(MAX_LEFT_OUT_SHOWN) {
        shown.push(blocks::words(&days_off::why_left_out(event).render(locale)));
    }
    if count > MAX_LEFT_OUT_SHOWN {
        shown.push(blocks::context(&t!(locale, "days-off-left-out-more")));
    }
    blocks::dialog(locale, &t!(locale, "admin-page-days-off"), shown)
}
