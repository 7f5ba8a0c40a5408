//! The Today tab: the activity grid, drafts, today's notes and the trash, read in one query.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use slack_morphism::prelude::*;

use super::{
    Listed, NoteId, action,
    activity::{self, Activity},
    store, views,
};
use crate::{
    clock::Time,
    db::{Json, Sql},
    error::Result,
    features::{privacy, search, transfer},
    home,
    ids::{ChannelId, Ts},
    record,
    slack::{
        blocks::{self, Span},
        markup,
    },
    sql, t,
    workspace::{Ctx, Person},
};

pub const TAB: &str = "home:tab:today";
const PAGE: usize = 10;

/// Which page of each list is shown.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Pages {
    notes: u16,
    drafts: u16,
    trash: u16,
}

record! {
    /// A row of any of the lists, which `list` tells apart.
    struct Line {
        list: String,
        id: NoteId,
        title: String,
        excerpt: String,
        tags: Option<Json<Vec<String>>>,
        at: Time,
        channel: Option<ChannelId>,
        thread_ts: Option<Ts>,
        until: Option<Time>,
    }
}

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let pages: Pages = serde_json::from_str(&state).unwrap_or_default();
    let (locale, settings, today) = (person.locale, ctx.settings(), person.zone.date(ctx.now()));
    let mut lines: Vec<Line> = ctx.db.all(query(&ctx, &person, today, pages)).await?;
    // A union keeps no order.
    lines.sort_by_key(|line| std::cmp::Reverse((line.at, line.id)));
    let list =
        |name: &str| -> Vec<&Line> { lines.iter().filter(|line| line.list == name).collect() };

    let recent = list("recent").pop().map(|line| &*line.excerpt);
    let activity = Activity::read(
        &ctx,
        &person,
        today,
        &settings.days_off,
        recent.unwrap_or_default(),
    )
    .await?;
    let write = blocks::primary(blocks::button(
        &t!(locale, "today-write"),
        action::WRITE,
        "",
    ));
    // Blocks are large, so the list is never made to grow or shift.
    let mut view = Vec::with_capacity(2 * lines.len() + 12);
    view.extend([
        search::search_box(locale, ""),
        blocks::section_with(&t!(locale, "today-streak", days = activity.streak()), write),
        blocks::section(&activity.grid()),
    ]);
    if list("draft").is_empty() && list("note").is_empty() {
        view.push(blocks::context(&t!(locale, "today-empty")));
    }

    let mut add_list = |heading: String,
                        lines: Vec<&Line>,
                        page: fn(&mut Pages) -> &mut u16,
                        row: &dyn Fn(&Line) -> [SlackBlock; 2]| {
        let pager = pager(&person, pages, page, lines.len() > PAGE);
        if !lines.is_empty() || pager.is_some() {
            view.push(blocks::header(&heading));
            view.extend(lines.into_iter().take(PAGE).flat_map(row).chain(pager));
        }
    };
    add_list(
        t!(locale, "today-drafts"),
        list("draft"),
        |pages| &mut pages.drafts,
        &|line| draft_row(&ctx, &person, line),
    );
    add_list(
        t!(locale, "today-notes"),
        list("note"),
        |pages| &mut pages.notes,
        &|line| views::note_row(&person, &line.listed()),
    );
    add_list(
        t!(locale, "today-trash"),
        list("trash"),
        |pages| &mut pages.trash,
        &|line| trash_row(&person, line),
    );

    let reminders_on = list("reminders off").is_empty();
    view.push(blocks::divider());
    view.push(blocks::section_with(
        &views::reminder_status(locale, reminders_on),
        views::reminder_switch(locale, reminders_on),
    ));
    view.push(crate::features::digest::hall_of_fame_switch(
        locale,
        list("fame off").is_empty(),
    ));
    view.push(blocks::actions([
        transfer::export_button(locale),
        privacy::erase_button(locale),
    ]));
    Ok(view)
}

fn query(ctx: &Ctx, person: &Person, today: NaiveDate, pages: Pages) -> Sql {
    // One more than a page tells whether there is another. A bound limit would make PostgreSQL plan
    // every time.
    let page = |number: u16| match i64::from(number) * PAGE as i64 {
        0 => sql!("LIMIT 11"),
        skipped => sql!("LIMIT 11 OFFSET $1", skipped),
    };
    sql!(
        "SELECT * FROM (
             SELECT 'note' AS list, id, title, excerpt, tags, finished_at AS at, share_channel AS channel, thread_ts,
                 delete_at AS until
             FROM notes WHERE author = $1 AND state = 'done' AND finished_at >= $2 ORDER BY finished_at DESC, id DESC $3
         ) AS finished
         UNION ALL SELECT * FROM (
             SELECT 'draft' AS list, id, title, $4 AS excerpt, tags, created_at, dm, thread_ts, delete_at
             FROM notes WHERE author = $1 AND state = 'draft' ORDER BY created_at DESC, id DESC $5
         ) AS drafts
         UNION ALL SELECT * FROM (
             SELECT 'trash' AS list, id, title, $4 AS excerpt, tags, dropped_at, dm, thread_ts, dropped_at + $6
             FROM notes WHERE author = $1 AND state = 'trashed' AND dropped_at >= $9
             ORDER BY dropped_at DESC, id DESC $7
         ) AS trash
         UNION ALL SELECT 'reminders off', 0, '', '', NULL, 0, NULL, NULL, NULL FROM preferences WHERE person = $1 AND NOT reminders
         UNION ALL SELECT 'fame off', 0, '', '', NULL, 0, NULL, NULL, NULL FROM preferences WHERE person = $1 AND NOT hall_of_fame
         UNION ALL SELECT 'recent', 0, '', ($8), NULL, 0, NULL, NULL, NULL",
        person.id,
        person.zone.start_of(today),
        page(pages.notes),
        sql!(store::DRAFT_EXCERPT),
        page(pages.drafts),
        store::TRASH_KEPT_FOR,
        page(pages.trash),
        activity::recent_times(person, today),
 ctx.now() - store::TRASH_KEPT_FOR
    )
}

impl Line {
    fn listed(&self) -> Listed {
        Listed {
            id: self.id,
            title: self.title.clone(),
            excerpt: self.excerpt.clone(),
            tags: self.tags.clone().unwrap_or_default(),
            finished_at: self.at,
            share_channel: self.channel.clone(),
        }
    }
}

fn draft_row(ctx: &Ctx, person: &Person, line: &Line) -> [SlackBlock; 2] {
    let locale = person.locale;
    let thread = line.channel.as_ref().zip(line.thread_ts.as_ref());
    let url = thread
        .map(|(dm, root)| ctx.identity.permalink(dm, root, Some(root)))
        .unwrap_or_default();
    let when = match line.until.filter(|delete_at| *delete_at > ctx.now()) {
        Some(delete_at) => t!(
            locale,
            "today-draft-doomed",
            time = person.moment(delete_at)
        ),
        None => t!(locale, "today-draft-started", time = person.moment(line.at)),
    };
    let summary = format!(
        "{}\n_{when}_",
        markup::link(&url, &views::draft_label(locale, &line.excerpt))
    );
    [
        blocks::section(&summary),
        views::draft_buttons(locale, Some(line.id)),
    ]
}

fn trash_row(person: &Person, line: &Line) -> [SlackBlock; 2] {
    let locale = person.locale;
    let until = t!(
        locale,
        "today-trash-until",
        time = person.moment(line.until.unwrap_or(line.at))
    );
    [
        blocks::rich([
            Span::Plain(&views::draft_label(locale, &line.excerpt)),
            Span::Plain("\n"),
            Span::Italic(&until),
        ]),
        blocks::actions([blocks::button(
            &t!(locale, "draft-restore"),
            action::RESTORE,
            line.id,
        )]),
    ]
}

fn pager(
    person: &Person,
    pages: Pages,
    page: fn(&mut Pages) -> &mut u16,
    has_more: bool,
) -> Option<SlackBlock> {
    let turn = |label: &'static str, step: i16| {
        let mut turned = pages;
        *page(&mut turned) = page(&mut turned).checked_add_signed(step)?;
        Some(home::link(
            &t!(person.locale, label),
            TAB,
            label,
            serde_json::to_string(&turned).ok()?,
        ))
    };
    let later = has_more.then(|| turn("button-next", 1)).flatten();
    let buttons: Vec<_> = turn("button-previous", -1)
        .into_iter()
        .chain(later)
        .collect();
    (!buttons.is_empty()).then(|| blocks::actions(buttons))
}
