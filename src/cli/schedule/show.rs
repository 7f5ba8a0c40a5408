//! Schedules and their histories as tables and as JSON.

use std::collections::HashMap;

use serde::Serialize;

use crate::{
    cli::Output,
    clock::{Time, Zone, rfc3339},
    error::Result,
    features::schedules::{
        post::Post,
        span,
        standing::{self, Standing},
    },
    i18n::Locale,
    ids::ChannelId,
    scheduler::{
        Kind, Schedule, ScheduleName, Status,
        calendar::{OnDaysOff, Timing},
        history::{self, Occurrence},
        notices::{self, Notice},
    },
    slack::markup::Markdown,
    workspace::{Ctx, Settings},
};

/// Each id is a bound value, and a statement takes only so many.
const IDS_AT_ONCE: usize = 1024;

/// A schedule as `--json` prints it. Its times are in the schedule's zone.
#[derive(Serialize)]
struct Description {
    name: ScheduleName,
    kind: Kind,
    state: Standing,
    problem: Option<String>,
    cron: Option<String>,
    at: Option<String>,
    tz: String,
    days_off: Option<OnDaysOff>,
    catch_up: Option<String>,
    channel: Option<ChannelId>,
    text: Option<Markdown>,
    notify: Option<String>,
    paused: bool,
    paused_until: Option<String>,
    skips: Option<String>,
    next_at: Option<String>,
    last_at: Option<String>,
    last_status: Option<Status>,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    schedule: Description,
    notices: Vec<String>,
}

pub async fn list(ctx: &Ctx, out: Output) -> Result<()> {
    let schedules = Schedule::list(&ctx.db).await?;
    let ids: Vec<_> = schedules.iter().map(|schedule| schedule.id).collect();
    let mut last_runs = HashMap::new();
    for batch in ids.chunks(IDS_AT_ONCE) {
        for run in history::latest(&ctx.db, batch).await? {
            last_runs.insert(run.schedule, run);
        }
    }
    let settings = ctx.settings();
    let described: Vec<Description> = schedules
        .iter()
        .map(|schedule| describe(schedule, last_runs.get(&schedule.id), &settings, ctx.now()))
        .collect();
    let heading = ["NAME", "WHEN", "ZONE", "CHANNEL", "STATE", "NEXT", "LAST"];
    out.table(&described, heading, described.iter().map(list_row))
}

/// How a schedule stands after a change.
pub async fn changed(
    ctx: &Ctx,
    name: &ScheduleName,
    notices: &[Notice],
    out: Output,
) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let changed = Changed {
        schedule: describe(&schedule, None, &ctx.settings(), ctx.now()),
        notices: notices
            .iter()
            .map(|notice| notices::in_words(Locale::En, notice))
            .collect(),
    };
    let mut lines = vec![summary(&changed.schedule)];
    lines.extend(changed.notices.iter().cloned());
    out.either(&changed, &lines.join("\n"))
}

pub async fn history(ctx: &Ctx, name: &ScheduleName, limit: i64, out: Output) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let runs = history::of(&ctx.db, schedule.id, limit).await?;
    let zone = standing::zone(&schedule, &ctx.settings());
    let heading = ["ID", "DUE", "RAN", "REGION", "STATUS", "DELIVERED", "ERROR"];
    let rows = runs.iter().map(|run| history_row(run, &zone));
    out.table(&runs, heading, rows)
}

fn describe(
    schedule: &Schedule,
    last_run: Option<&Occurrence>,
    settings: &Settings,
    now: Time,
) -> Description {
    let plan = schedule.plan().ok();
    let timing = plan.as_ref().map(|plan| &plan.timing);
    let post = schedule.job::<Post>();
    let obstacle = standing::obstacle(schedule, settings).map(|why| why.render(Locale::En));
    let zone = standing::zone(schedule, settings);
    let local = |time: Time| rfc3339(time, &zone);
    Description {
        name: schedule.name.clone(),
        kind: schedule.kind(),
        state: Standing::of(schedule, now),
        problem: standing::damage(schedule).or(obstacle),
        cron: match timing {
            Some(Timing::Cron(cron)) => Some(cron.to_string()),
            _ => None,
        },
        at: match timing {
            Some(Timing::Once(time)) => Some(local(*time)),
            _ => None,
        },
        tz: zone.name().to_owned(),
        days_off: plan.as_ref().map(|plan| plan.on_days_off),
        catch_up: plan.as_ref().map(|plan| span::spell(plan.catch_up)),
        channel: post.as_ref().map(|post| post.channel.clone()),
        text: post.as_ref().map(|post| post.text.clone()),
        notify: post.as_ref().map(|post| post.notify.to_string()),
        paused: schedule.paused,
        paused_until: schedule.paused_until.map(local),
        skips: standing::skips(schedule, now).map(local),
        next_at: standing::next_time(schedule, settings).map(local),
        last_at: last_run.map(|run| local(run.scheduled_for)),
        last_status: last_run.map(|run| run.status),
    }
}

fn summary(schedule: &Description) -> String {
    let mut parts = vec![schedule.state.to_string()];
    parts.push(match &schedule.next_at {
        Some(time) => format!("next run {time}"),
        None => "no next run".into(),
    });
    parts.extend(schedule.skips.as_ref().map(|time| format!("skips {time}")));
    format!("{}: {}", schedule.name, parts.join(", "))
}

fn list_row(schedule: &Description) -> [String; 7] {
    let last_status = schedule.last_status.map(|status| status.to_string());
    [
        schedule.name.to_string(),
        cell([schedule.cron.clone(), schedule.at.clone()]),
        schedule.tz.clone(),
        cell([schedule.channel.as_ref().map(ToString::to_string)]),
        cell([Some(schedule.state.to_string()), schedule.problem.clone()]),
        cell([schedule.next_at.clone()]),
        cell([schedule.last_at.clone(), last_status]),
    ]
}

fn history_row(run: &Occurrence, zone: &Zone) -> [String; 7] {
    let manual = run.manual.then(|| "(run now)".to_owned());
    let mut delivered = vec![format!("{} of {}", run.delivered, run.messages)];
    for (count, state) in [(run.waiting, "waiting"), (run.parked, "parked")] {
        if count > 0 {
            delivered.push(format!("{count} {state}"));
        }
    }
    [
        run.id.to_string(),
        rfc3339(run.scheduled_for, zone),
        cell([run.started_at.map(|time| rfc3339(time, zone))]),
        cell([run.region.clone()]),
        cell([Some(run.status.to_string()), manual]),
        delivered.join(", "),
        cell([run.error.clone()]),
    ]
}

/// The parts that are there, with a space between them.
fn cell<const N: usize>(parts: [Option<String>; N]) -> String {
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    parts.join(" ")
}
