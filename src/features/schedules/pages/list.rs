//! The Schedules page: every schedule with its next and last run.

use slack_morphism::prelude::*;

use super::{
    action, history,
    paging::Cursor,
    words::{self, Speaker},
};
use crate::{
    error::Result,
    features::{
        admin,
        schedules::{
            post::Post,
            standing::{self, Standing},
        },
    },
    scheduler::{
        Kind, Schedule,
        history::{Occurrence, latest},
    },
    slack::{blocks, markup::escape},
    sql, t,
    workspace::{Ctx, Person},
};

pub const PAGE: &str = "schedules";
/// A state that starts with this names the schedule whose history is shown.
pub const HISTORY_OF: char = '=';

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    if let Some(name) = state.strip_prefix(HISTORY_OF)
        && let Some(view) = history::draw(&ctx, &person, &name.into()).await?
    {
        return Ok(view);
    }
    let (locale, cursor) = (person.locale, Cursor::<String>::read(&state));
    let (built_in, posts) = tokio::try_join!(
        Schedule::select(&ctx.db, sql!("kind = 'built-in' ORDER BY name")),
        Schedule::select(
            &ctx.db,
            sql!(
                "kind NOT IN ('built-in', 'chore') AND $1",
                cursor.select("name")
            )
        )
    )?;
    let posts = cursor.page(posts);
    let built_in = if posts.has_previous {
        Vec::new()
    } else {
        built_in
    };
    let ids: Vec<_> = built_in
        .iter()
        .chain(&posts.rows)
        .map(|schedule| schedule.id)
        .collect();
    let last_runs = latest(&ctx.db, &ids).await?;
    let entry = |schedule: &Schedule| {
        let last = last_runs.iter().find(|run| run.schedule == schedule.id);
        let mut buttons = controls(&ctx, &person, schedule);
        let state = format!("{HISTORY_OF}{}", schedule.name);
        buttons.push(admin::link(&t!(locale, "schedule-history"), PAGE, "history", state).into());
        [
            summary(&ctx, &person, schedule, last),
            blocks::actions(buttons),
        ]
    };

    let new = blocks::primary(blocks::button(
        &t!(locale, "schedule-new"),
        action::EDIT,
        "",
    ));
    let mut view = vec![blocks::section_with(&t!(locale, "schedule-about"), new)];
    if !built_in.is_empty() {
        view.push(blocks::header(&t!(locale, "schedule-built-in-jobs")));
        view.extend(built_in.iter().flat_map(entry));
    }
    view.push(blocks::header(&t!(locale, "schedule-posts")));
    view.extend(posts.rows.iter().flat_map(entry));
    if posts.rows.is_empty() {
        view.push(blocks::context(&t!(locale, "schedule-no-posts")));
    }
    view.extend(posts.bar(locale, PAGE, |schedule| schedule.name.clone()));
    Ok(view)
}

pub fn speaker(ctx: &Ctx, person: &Person, schedule: &Schedule) -> Speaker {
    Speaker {
        locale: person.locale,
        zone: standing::zone(schedule, &ctx.settings()),
        now: ctx.now(),
    }
}

pub fn summary(
    ctx: &Ctx,
    person: &Person,
    schedule: &Schedule,
    last: Option<&Occurrence>,
) -> SlackBlock {
    let (locale, say) = (person.locale, speaker(ctx, person, schedule));
    let channel = Post::of(schedule)
        .map(|post| format!(" → <#{}>", escape(&post.channel.0)))
        .unwrap_or_default();
    let mut lines = vec![format!("*{}*{channel}", escape(schedule.name.as_str()))];
    lines.extend(schedule.plan().ok().map(|plan| say.rule(&plan)));
    let standing = Standing::of(schedule, ctx.now());
    let state = match (standing, schedule.paused_until) {
        (Standing::Broken, _) => standing::damage(schedule)
            .map(|why| t!(locale, "schedule-broken", why = words::code(&why))),
        (Standing::Paused, Some(until)) => Some(t!(
            locale,
            "schedule-paused-until",
            moment = say.moment(until)
        )),
        (Standing::Paused, None) => Some(t!(locale, "schedule-paused")),
        (Standing::Finished, _) => Some(t!(locale, "schedule-finished")),
        (Standing::Active, _) => None,
    };
    let skips = standing::skips(schedule, say.now)
        .map(|time| t!(locale, "schedule-skips", moment = say.moment(time)));
    let next =
        standing::next_time(schedule, &ctx.settings()).filter(|_| standing != Standing::Broken);
    let next = next.map(|time| t!(locale, "schedule-next", moment = say.moment(time)));
    let next = standing::obstacle(schedule, &ctx.settings())
        .map(|why| why.render(locale))
        .or(next);
    let last = last.map_or_else(
        || t!(locale, "schedule-never-ran"),
        |run| {
            t!(
                locale,
                "schedule-last",
                moment = say.moment(run.scheduled_for),
                outcome = history::outcome(locale, run)
            )
        },
    );
    lines.extend(state.into_iter().chain(skips).chain(next).chain([last]));
    blocks::section(&lines.join("\n"))
}

/// The buttons that suit how it stands.
pub fn controls(ctx: &Ctx, person: &Person, schedule: &Schedule) -> Vec<SlackActionBlockElement> {
    let (locale, name) = (person.locale, &schedule.name);
    let button =
        |label: String, action| SlackActionBlockElement::from(blocks::button(&label, action, name));
    // A date picker has no value of its own, so its action id carries the name.
    let pause_until = SlackBlockDatePickerElement::new()
        .with_action_id(format!("{}#{name}", action::PAUSE_UNTIL).into())
        .with_placeholder(blocks::plain(&t!(locale, "schedule-pause-until"), 150));
    let run = button(t!(locale, "schedule-run-now"), action::RUN);
    let mut controls = match Standing::of(schedule, ctx.now()) {
        Standing::Broken => Vec::new(),
        Standing::Finished => vec![run],
        Standing::Paused => vec![
            run,
            button(t!(locale, "schedule-resume"), action::END_PAUSE),
        ],
        Standing::Active => {
            let skip = match standing::skips(schedule, ctx.now()) {
                Some(_) => button(t!(locale, "schedule-undo-skip"), action::RESUME),
                None => button(t!(locale, "schedule-skip-next"), action::SKIP),
            };
            vec![
                run,
                skip,
                button(t!(locale, "schedule-pause"), action::PAUSE),
                pause_until.into(),
            ]
        }
    };
    controls.push(button(t!(locale, "schedule-edit"), action::EDIT));
    if schedule.kind() != Kind::BuiltIn {
        let remove = blocks::button(&t!(locale, "schedule-remove"), action::REMOVE, name);
        controls.push(
            blocks::confirmed(
                locale,
                remove,
                &t!(locale, "schedule-remove-question", name = name.as_str()),
            )
            .into(),
        );
    }
    controls
}
