//! One schedule's page: what it does next, and what became of its latest occurrences.

use slack_morphism::prelude::SlackBlock;

use super::{
    action, actor,
    list::{self, PAGE},
    redrawn,
    words::{self, Speaker},
};
use crate::{
    error::Result,
    features::{
        admin,
        schedules::{messages, standing::Standing},
    },
    i18n::Locale,
    ingress::{Ack, Click},
    refusal,
    scheduler::{
        Schedule, ScheduleName,
        history::{self, KEPT_FOR, Occurrence},
    },
    slack::blocks,
    sql, t,
    workspace::{Ctx, Person},
};

const SHOWN: i64 = 30;

/// `None` once the schedule has been removed.
pub async fn draw(
    ctx: &Ctx,
    person: &Person,
    name: &ScheduleName,
) -> Result<Option<Vec<SlackBlock>>> {
    let (mut found, retractable) = tokio::try_join!(
        Schedule::select(&ctx.db, sql!("name = $1 AND kind <> 'chore'", name)),
        messages::retractable(&ctx.db, name, SHOWN)
    )?;
    let Some(schedule) = found.pop() else {
        return Ok(None);
    };
    let runs = history::of(&ctx.db, schedule.id, SHOWN).await?;
    let (locale, say) = (person.locale, list::speaker(ctx, person, &schedule));
    let mut view = vec![
        blocks::actions([admin::link(&t!(locale, "schedule-back"), PAGE, "back", "")]),
        list::summary(ctx, person, &schedule, runs.first()),
        blocks::actions(list::controls(ctx, person, &schedule)),
    ];
    if let Ok(plan) = schedule.plan() {
        let regular = Standing::of(&schedule, ctx.now()) == Standing::Active;
        view.extend(regular.then(|| {
            blocks::section(&say.preview(
                &plan,
                &ctx.settings(),
                schedule.next_at,
                schedule.skip_at,
            ))
        }));
        view.push(blocks::context(&say.catch_up(&plan)));
    }
    view.push(blocks::header(&t!(locale, "schedule-history")));
    view.extend(runs.iter().map(|run| {
        if !retractable.contains(&run.id) {
            return blocks::section(&describe(&say, run));
        }
        let label = if run.delivered > 0 {
            t!(locale, "schedule-retract")
        } else {
            t!(locale, "schedule-cancel-post")
        };
        let button = blocks::button(&label, action::RETRACT, format_args!("{} {name}", run.id));
        blocks::section_with(
            &describe(&say, run),
            blocks::confirmed(locale, button, &t!(locale, "schedule-retract-question")),
        )
    }));
    view.push(blocks::context(&t!(
        locale,
        "schedule-history-about",
        shown = SHOWN,
        days = KEPT_FOR.num_days()
    )));
    Ok(Some(view))
}

fn describe(say: &Speaker, run: &Occurrence) -> String {
    let locale = say.locale;
    let manual = if run.manual {
        format!(" ({})", t!(locale, "schedule-run-now"))
    } else {
        String::new()
    };
    let mut lines = vec![format!(
        "*{}*{manual} · {}",
        say.moment(run.scheduled_for),
        outcome(locale, run)
    )];
    if let (Some(time), Some(region)) = (run.started_at, &run.region) {
        let moment = format!(
            "{}{}",
            locale.moment(say.zone.local(time)),
            say.zone.local(time).format(":%S")
        );
        lines.push(t!(
            locale,
            "schedule-ran",
            moment = moment,
            region = words::code(region)
        ));
    }
    lines.extend(run.error.as_deref().map(words::code));
    lines.join("\n")
}

/// Its status, and where its messages are.
pub fn outcome(locale: Locale, run: &Occurrence) -> String {
    let gone = run.messages - run.delivered - run.waiting - run.parked;
    let counts = [
        (run.delivered, "delivered"),
        (run.waiting, "waiting"),
        (run.parked, "parked"),
        (gone, "gone"),
    ];
    let deliveries = counts.into_iter().filter(|(count, _)| *count > 0);
    let deliveries =
        deliveries.map(|(count, fate)| t!(locale, "schedule-delivery", count = count, fate = fate));
    [words::status(locale, run.status)]
        .into_iter()
        .chain(deliveries)
        .collect::<Vec<_>>()
        .join(" · ")
}

pub async fn retract(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let named = click
        .value
        .split_once(' ')
        .and_then(|(run, name)| Some((run.parse().ok()?, name)));
    let (run, name) = named.ok_or_else(|| refusal!("error-stale"))?;
    let retracted = messages::retract(&ctx, &actor(&person), &name.into(), run).await;
    redrawn(&ctx, &person, retracted).map(|_| Ack::words(t!(person.locale, "schedule-retracting")))
}
