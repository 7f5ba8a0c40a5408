use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Output, actor, open};
use crate::{
    clock::{Time, Zone, rfc3339},
    error::{Error, Result},
    features::schedules::{
        edits::{self, What, When, field},
        messages,
        mistakes::{bad_cron, bad_time, bad_zone},
        notices,
        post::Post,
        span,
        standing::{self, Standing},
    },
    i18n::Locale,
    refusal,
    scheduler::{
        RunId, Schedule, ScheduleName,
        calendar::{Calendar, DaysOff, OnDaysOff, Timing},
        edit::{self, Change},
        history::{self, Occurrence},
    },
    workspace::{Ctx, Settings},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every schedule, with its next and last run
    List,
    /// Schedule a post to a channel
    Add(Fields),
    /// Change a schedule; what is not named stays as it is
    Set {
        #[command(flatten)]
        fields: Fields,
        /// Take the new times as they come, even if today's occurrence then runs twice or not at
        /// all
        #[arg(long)]
        from_now: bool,
    },
    /// Stop a schedule from firing
    Pause {
        name: String,
        /// Resume by itself at this date or time, in the schedule's zone
        #[arg(long, value_name = "TIME")]
        until: Option<String>,
    },
    /// End a pause or, if there is none, take back a skip; nothing from the past fires
    Resume { name: String },
    /// Leave out the next occurrence
    Skip { name: String },
    /// Run a schedule now, besides its regular times
    Run { name: String },
    /// Cancel an occurrence's post if it still waits, or delete it from Slack
    Retract {
        name: String,
        /// An id from `schedule history`; without it, the latest occurrence
        #[arg(long, value_name = "ID")]
        run: Option<RunId>,
    },
    /// Remove a scheduled post and its history
    Remove { name: String },
    /// Show what became of each occurrence, newest first
    History {
        name: String,
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = 1..=100_000)]
        limit: i64,
    },
    /// Print the next times of a cron expression; needs no database
    Next(Next),
}

#[derive(clap::Args)]
pub struct Fields {
    name: String,
    /// Five fields, or six with seconds first, such as "30 9 * * MON-FRI"
    #[arg(long, value_name = "EXPR")]
    cron: Option<String>,
    /// Post once, at a time such as "2027-01-08 19:00"
    #[arg(long, value_name = "TIME", conflicts_with = "cron")]
    at: Option<String>,
    /// Such as Europe/Berlin; empty follows the workspace's zone, which is the default
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    #[arg(long, value_name = "ID")]
    channel: Option<String>,
    /// Markdown, up to 3,000 characters; nothing in it notifies anyone
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Member ids, @here or @channel, separated by commas; empty notifies nobody, which is the
    /// default
    #[arg(long, value_name = "WHOM")]
    notify: Option<String>,
    /// On a day off: run (the default), skip, or move to the next working day
    #[arg(long, value_name = "run|skip|move")]
    days_off: Option<String>,
    /// How late it may still run after an outage, from 1m to 7d; a post starts with 15m
    #[arg(long, value_name = "SPAN")]
    catch_up: Option<String>,
}

#[derive(clap::Args)]
pub struct Next {
    /// Five fields, or six with seconds first
    expr: String,
    /// Asia/Seoul unless given
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Start after this time rather than now
    #[arg(long, value_name = "RFC3339")]
    after: Option<String>,
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    perform(command, out).await.map_err(naming_the_option)
}

pub(super) fn naming_the_option(error: Error) -> Error {
    match error {
        Error::Refused {
            field: Some(option),
            ..
        } if option != field::NAME => Error::fault(format!("--{option}: {error}")),
        other => other,
    }
}

async fn perform(command: Command, out: Output) -> Result<()> {
    if let Command::Next(args) = command {
        return next(&args, out);
    }
    let (ctx, actor) = (&open().await?, &actor());
    let change = async |name: &ScheduleName, change| {
        standing::require_sound(&Schedule::named(&ctx.db, name).await?)?;
        edit::change(ctx, actor, name, change).await
    };
    let adding = matches!(command, Command::Add(_));
    let from_now = matches!(command, Command::Set { from_now: true, .. });
    let mut told = Vec::new();
    let changed = match command {
        Command::Next(_) => unreachable!("answered above"),
        Command::List => return show(ctx, &Schedule::list(&ctx.db).await?, out).await,
        Command::History { name, limit } => {
            return show_history(ctx, &edits::name(&name), limit, out).await;
        }
        Command::Add(fields) | Command::Set { fields, .. } => {
            let Fields {
                name,
                cron,
                at,
                tz,
                channel,
                text,
                notify,
                days_off,
                catch_up,
            } = fields;
            let (when, what) = (
                When {
                    cron,
                    at,
                    zone: tz,
                    days_off,
                    catch_up,
                    from_now,
                },
                What {
                    channel,
                    text,
                    notify,
                },
            );
            let name = edits::name(&name);
            match adding {
                true => edits::add(ctx, actor, &name, &when, &what).await?,
                false => told = edits::set(ctx, actor, &name, &when, &what).await?,
            }
            name.to_string()
        }
        Command::Pause { name, until: None } => {
            edit::change(ctx, actor, &edits::name(&name), Change::Pause)
                .await
                .map(|_| name)?
        }
        Command::Pause {
            name,
            until: Some(until),
        } => edits::pause_until(ctx, actor, &edits::name(&name), &until)
            .await
            .map(|()| name)?,
        Command::Resume { name } => change(&edits::name(&name), Change::Resume)
            .await
            .map(|_| name)?,
        Command::Skip { name } => change(&edits::name(&name), Change::SkipNext)
            .await
            .map(|_| name)?,
        Command::Run { name } => {
            let name = edits::name(&name);
            standing::require_sound(&Schedule::named(&ctx.db, &name).await?)?;
            edit::run_now(
                ctx,
                actor,
                &name,
                &format!("cli:{:x}", rand::random::<u64>()),
            )
            .await?;
            return out.done(&format!(
                "{name} is queued, and runs as soon as a pod takes it."
            ));
        }
        Command::Retract { name, run } => {
            let name = Schedule::named(&ctx.db, &edits::name(&name)).await?.name;
            let run = run.or(messages::retractable(&ctx.db, &name, 1).await?.pop());
            messages::retract(
                ctx,
                actor,
                &name,
                run.ok_or_else(|| refusal!("schedule-nothing-to-retract"))?,
            )
            .await?;
            return out.done("The post is being taken back.");
        }
        Command::Remove { name } => {
            edit::remove(ctx, actor, &edits::name(&name)).await?;
            return out.done(&format!("{name} is removed."));
        }
    };
    let schedule = Schedule::named(&ctx.db, &edits::name(&changed)).await?;
    let told: Vec<String> = told
        .iter()
        .map(|notice| notices::in_words(Locale::En, notice))
        .collect();
    let mut shown = describe(ctx, &schedule, None);
    shown["notices"] = json!(told);
    let next = shown["next_at"]
        .as_str()
        .map_or("no next run".into(), |time| format!("next run {time}"));
    let skips = shown["skips"]
        .as_str()
        .map(|time| format!(", skips {time}"))
        .unwrap_or_default();
    let summary = format!(
        "{}: {}, {next}{skips}",
        schedule.name,
        Standing::of(&schedule, ctx.now())
    );
    out.either(&shown, &[vec![summary], told].concat().join("\n"))
}

fn next(args: &Next, out: Output) -> Result<()> {
    let timing = Timing::Cron(args.expr.parse().map_err(bad_cron)?);
    let zone: Zone = match &args.tz {
        Some(name) => name
            .parse()
            .map_err(|error| bad_zone(error).in_field(field::ZONE))?,
        None => Settings::default().zone,
    };
    let after = match &args.after {
        Some(time) => zone
            .parse_time(time)
            .map_err(|error| bad_time(error).in_field("after"))?,
        None => chrono::Utc::now().into(),
    };
    let calendar = Calendar {
        timing,
        zone,
        on_days_off: OnDaysOff::Run,
    };
    let preview = calendar.preview(after, args.count.into(), &DaysOff::default());
    let times: Vec<String> = preview
        .iter()
        .map(|occurrence| rfc3339(occurrence.at, &calendar.zone))
        .collect();
    out.either(&times, &times.join("\n"))
}

async fn show(ctx: &Ctx, schedules: &[Schedule], out: Output) -> Result<()> {
    let mut last_runs = HashMap::new();
    for schedules in schedules.chunks(1024) {
        let ids: Vec<_> = schedules.iter().map(|schedule| schedule.id).collect();
        last_runs.extend(
            history::latest(&ctx.db, &ids)
                .await?
                .into_iter()
                .map(|run| (run.schedule, run)),
        );
    }
    let shown: Vec<Value> = schedules
        .iter()
        .map(|schedule| describe(ctx, schedule, last_runs.get(&schedule.id)))
        .collect();
    let rows = shown.iter().map(|shown| {
        let cell = |keys: &[&str]| {
            keys.iter()
                .filter_map(|key| shown[key].as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        [
            &["name"][..],
            &["cron", "at"],
            &["tz"],
            &["channel"],
            &["state", "problem"],
            &["next_at"],
            &["last_at", "last_status"],
        ]
        .map(cell)
    });
    out.table(
        &shown,
        ["NAME", "WHEN", "ZONE", "CHANNEL", "STATE", "NEXT", "LAST"],
        rows,
    )
}

fn describe(ctx: &Ctx, schedule: &Schedule, last: Option<&Occurrence>) -> Value {
    let (settings, plan, post) = (ctx.settings(), schedule.plan().ok(), Post::of(schedule));
    let zone = standing::zone(schedule, &settings);
    let obstacle = standing::obstacle(schedule, &settings).map(|why| why.render(Locale::En));
    let local = |time: Option<Time>| time.map(|time| rfc3339(time, &zone));
    let (cron, at) = match plan.as_ref().map(|plan| &plan.timing) {
        Some(Timing::Cron(cron)) => (Some(cron.to_string()), None),
        Some(Timing::Once(time)) => (None, Some(*time)),
        None => (None, None),
    };
    json!({
        "name": schedule.name,
        "kind": schedule.kind(),
        "state": Standing::of(schedule, ctx.now()),
        "problem": standing::damage(schedule).or(obstacle),
        "cron": cron,
        "at": local(at),
        "tz": zone.name(),
        "days_off": plan.as_ref().map(|plan| plan.on_days_off),
        "catch_up": plan.as_ref().map(|plan| span::spell(plan.catch_up)),
        "channel": post.as_ref().map(|post| &post.channel),
        "text": post.as_ref().map(|post| &post.text),
        "notify": post.as_ref().map(|post| post.notify.to_string()),
        "paused": schedule.paused,
        "paused_until": local(schedule.paused_until),
        "skips": local(standing::skips(schedule, ctx.now())),
        "next_at": local(standing::next_time(schedule, &settings)),
        "last_at": local(last.map(|run| run.scheduled_for)),
        "last_status": last.map(|run| run.status),
    })
}

async fn show_history(ctx: &Ctx, name: &ScheduleName, limit: i64, out: Output) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let (runs, zone) = (
        history::of(&ctx.db, schedule.id, limit).await?,
        standing::zone(&schedule, &ctx.settings()),
    );
    let rows = runs.iter().map(|run| {
        let counts = [(run.waiting, "waiting"), (run.parked, "parked")];
        let rest: String = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, state)| format!(", {count} {state}"))
            .collect();
        [
            run.id.to_string(),
            rfc3339(run.scheduled_for, &zone),
            run.started_at
                .map(|time| rfc3339(time, &zone))
                .unwrap_or_default(),
            run.region.clone().unwrap_or_default(),
            format!(
                "{}{}",
                run.status,
                if run.manual { " (run now)" } else { "" }
            ),
            format!("{} of {}{rest}", run.delivered, run.messages),
            run.error.clone().unwrap_or_default(),
        ]
    });
    out.table(
        &runs,
        ["ID", "DUE", "RAN", "REGION", "STATUS", "DELIVERED", "ERROR"],
        rows,
    )
}
