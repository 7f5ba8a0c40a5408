//! The Days off page.

use chrono::NaiveDate;
use slack_morphism::prelude::*;

use super::{action, actor, hinted, paging::Cursor, redrawn};
use crate::{
    error::Result,
    features::schedules::days_off::{self, DayOff},
    home,
    i18n::Locale,
    ingress::{Ack, Click, Submission},
    refusal,
    scheduler::calendar::holidays::Imported,
    slack::{File, blocks, markup::escape},
    sql, t,
    workspace::{Ctx, Person},
};

pub const PAGE: &str = "days-off";
const TYPED: &str = "days";
const FILE: &str = "file";
const MOST_LEFT_OUT_SHOWN: usize = 80;

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let (locale, cursor) = (person.locale, Cursor::<NaiveDate>::read(&state));
    let today = ctx.settings().zone.date(ctx.now());
    let days = cursor.page(
        days_off::select(
            &ctx.db,
            sql!("day >= $1 AND $2", today, cursor.select("day")),
        )
        .await?,
    );
    let row = |DayOff { day, name }: &DayOff| {
        let date = t!(
            locale,
            "schedule-in-year",
            moment = locale.day(*day),
            year = day.format("%Y").to_string()
        );
        let remove = blocks::button(&t!(locale, "schedule-remove"), action::REMOVE_DAY, day);
        blocks::section_with(&format!("*{date}* {}", escape(name)), remove)
    };
    let add = blocks::primary(blocks::button(
        &t!(locale, "days-off-add"),
        action::ADD_DAYS,
        "",
    ));
    let mut view = vec![
        blocks::section_with(&t!(locale, "days-off-about"), add),
        blocks::divider(),
    ];
    view.extend(days.rows.iter().map(row));
    view.extend(
        days.rows
            .is_empty()
            .then(|| blocks::context(&t!(locale, "days-off-none"))),
    );
    view.extend(days.bar(locale, PAGE, |off| off.day));
    Ok(view)
}

pub async fn open(_: Ctx, person: Person, _: Click) -> Result<Ack> {
    let locale = person.locale;
    let typed = blocks::input(
        TYPED,
        &t!(locale, "days-off-field-days"),
        blocks::text_input("value", "").with_multiline(true),
    );
    let file = SlackBlockFileInputElement::new()
        .with_action_id("value".into())
        .with_max_files(1);
    let file = blocks::input(FILE, &t!(locale, "days-off-field-file"), file);
    let inputs = [
        hinted(typed, &t!(locale, "days-off-hint-days")),
        hinted(file, &t!(locale, "days-off-hint-file")),
    ];
    let inputs = inputs
        .map(|input| input.with_optional(true).into())
        .to_vec();
    Ok(Ack::Open(blocks::form(
        locale,
        action::ADD_DAYS,
        &t!(locale, "days-off-add"),
        &t!(locale, "button-save"),
        inputs,
    )))
}

pub async fn add(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let mut read =
        days_off::read_typed(modal.form.untrimmed(TYPED)).map_err(|error| error.in_field(TYPED))?;
    if let Some(file) = modal.form.files(FILE).first() {
        let imported = download(&ctx, file)
            .await
            .map_err(|error| error.in_field(FILE))?;
        read = Imported {
            days: [read.days, imported.days].concat(),
            ..imported
        };
        // Of a day in both, the typed one stays.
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

fn report(locale: Locale, added: usize, read: &Imported) -> SlackModalView {
    let mut shown = vec![blocks::words(&t!(
        locale,
        "days-off-added",
        added = added,
        known = read.days.len() - added
    ))];
    if !read.left_out.is_empty() {
        shown.push(blocks::header(&t!(
            locale,
            "days-off-left-out-count",
            count = read.left_out.len()
        )));
        let named = read.left_out.iter().take(MOST_LEFT_OUT_SHOWN);
        shown.extend(
            named.map(|event| blocks::words(&days_off::why_left_out(event).render(locale))),
        );
        shown.extend(
            (read.left_out.len() > MOST_LEFT_OUT_SHOWN)
                .then(|| blocks::context(&t!(locale, "days-off-left-out-more"))),
        );
    }
    blocks::dialog(locale, &t!(locale, "admin-page-days-off"), shown)
}

pub async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    redrawn(
        &ctx,
        &person,
        days_off::remove(&ctx, &actor(&person), &[click.parse()?]).await,
    )
}
