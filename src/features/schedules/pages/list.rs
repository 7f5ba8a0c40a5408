//! The Schedules page: every schedule with its next and last run.

use slack_morphism::prelude::SlackBlock;

use super::{
    action,
    card::{Card, Scene},
    history,
    paging::{Cursor, Paged, ROWS_TO_READ},
};
use crate::{
    db::Conn,
    error::Result,
    home::admin,
    scheduler::{self, Schedule, ScheduleName, history::Occurrence},
    slack::blocks,
    t,
    workspace::{Ctx, Person},
};

pub const PAGE: &str = "schedules";
/// A state that starts with this names the schedule whose history is shown.
const HISTORY_OF: char = '=';

/// One page of the list.
struct Listing {
    /// Only on the first page.
    built_in: Vec<Schedule>,
    posts: Paged<Schedule>,
    last_runs: Vec<Occurrence>,
}

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let settings = ctx.settings();
    let scene = Scene {
        locale: person.locale,
        settings: &settings,
        now: ctx.now(),
    };
    if let Some(name) = state.strip_prefix(HISTORY_OF)
        && let Some(history) = history::load(&ctx.db, &name.into()).await?
    {
        return Ok(history::view(scene, &history));
    }
    let listing = load(&ctx.db, &Cursor::read(&state)).await?;
    Ok(view(scene, &listing))
}

async fn load(db: &Conn, cursor: &Cursor<ScheduleName>) -> Result<Listing> {
    let (mut built_in, posts) =
        tokio::try_join!(Schedule::list_built_in(db), load_posts(db, cursor))?;
    if posts.has_previous {
        built_in.clear();
    }
    let shown = built_in.iter().chain(&posts.rows);
    let ids: Vec<_> = shown.map(|schedule| schedule.id).collect();
    let last_runs = scheduler::history::latest(db, &ids).await?;
    Ok(Listing {
        built_in,
        posts,
        last_runs,
    })
}

async fn load_posts(db: &Conn, cursor: &Cursor<ScheduleName>) -> Result<Paged<Schedule>> {
    let rows = match cursor {
        Cursor::Start => Schedule::list_custom(db, None, ROWS_TO_READ).await?,
        Cursor::After(name) => Schedule::list_custom(db, Some(name), ROWS_TO_READ).await?,
        Cursor::Before(name) => Schedule::list_custom_before(db, name, ROWS_TO_READ).await?,
    };
    Ok(cursor.page(rows))
}

fn view(scene: Scene<'_>, listing: &Listing) -> Vec<SlackBlock> {
    let locale = scene.locale;
    let entry_of = |schedule: &Schedule| entry(scene, schedule, &listing.last_runs);
    let new = blocks::button(&t!(locale, "schedule-new"), action::EDIT, "");
    let mut view = vec![blocks::section_with(
        &t!(locale, "schedule-about"),
        blocks::primary(new),
    )];
    if !listing.built_in.is_empty() {
        view.push(blocks::header(&t!(locale, "schedule-built-in-jobs")));
        view.extend(listing.built_in.iter().flat_map(entry_of));
    }
    view.push(blocks::header(&t!(locale, "schedule-posts")));
    view.extend(listing.posts.rows.iter().flat_map(entry_of));
    if listing.posts.rows.is_empty() {
        view.push(blocks::context(&t!(locale, "schedule-no-posts")));
    }
    view.extend(listing.posts.bar(locale, PAGE, |post| post.name.clone()));
    view
}

fn entry(scene: Scene<'_>, schedule: &Schedule, last_runs: &[Occurrence]) -> [SlackBlock; 2] {
    let card = Card::new(scene, schedule);
    let last_run = last_runs.iter().find(|run| run.schedule == schedule.id);
    let label = t!(scene.locale, "schedule-history");
    let state = format!("{HISTORY_OF}{}", schedule.name);
    let mut buttons = card.controls();
    buttons.push(admin::link(&label, PAGE, "history", state).into());
    [card.summary(last_run), blocks::actions(buttons)]
}
