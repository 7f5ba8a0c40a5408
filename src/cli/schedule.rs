//! `tilbot schedule`

mod show;

use super::{Output, actor, open};
use crate::{
    clock::{Zone, rfc3339},
    error::{Error, Result},
    features::schedules::{
        edits::{self, What, When, field},
        mistakes::{bad_cron, bad_time, bad_zone},
        standing,
    },
    refusal,
    scheduler::{
        RunId, Schedule, ScheduleName,
        calendar::{Calendar, DaysOff, OnDaysOff, Timing},
        edit::{self, Change},
        retraction,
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

impl Fields {
    fn split(self) -> (ScheduleName, When, What) {
        let when = When {
            cron: self.cron,
            at: self.at,
            zone: self.tz,
            days_off: self.days_off,
            catch_up: self.catch_up,
            from_now: false,
        };
        let what = What {
            channel: self.channel,
            text: self.text,
            notify: self.notify,
        };
        (edits::name(&self.name), when, what)
    }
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

/// Puts the option that a refusal points at before its text.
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
    let ctx = &open().await?;
    match command {
        Command::Next(_) => unreachable!("answered above, without a database"),
        Command::List => show::list(ctx, out).await,
        Command::History { name, limit } => {
            show::history(ctx, &edits::name(&name), limit, out).await
        }
        Command::Add(fields) => add(ctx, fields, out).await,
        Command::Set { fields, from_now } => set(ctx, fields, from_now, out).await,
        Command::Pause { name, until } => pause(ctx, &edits::name(&name), until, out).await,
        Command::Resume { name } => change(ctx, &edits::name(&name), Change::Resume, out).await,
        Command::Skip { name } => change(ctx, &edits::name(&name), Change::SkipNext, out).await,
        Command::Run { name } => run_now(ctx, &edits::name(&name), out).await,
        Command::Retract { name, run } => retract(ctx, &edits::name(&name), run, out).await,
        Command::Remove { name } => {
            edit::remove(ctx, &actor(), &edits::name(&name)).await?;
            out.done(&format!("{name} is removed."))
        }
    }
}

async fn add(ctx: &Ctx, fields: Fields, out: Output) -> Result<()> {
    let (name, when, what) = fields.split();
    edits::add(ctx, &actor(), &name, &when, &what).await?;
    show::changed(ctx, &name, &[], out).await
}

async fn set(ctx: &Ctx, fields: Fields, from_now: bool, out: Output) -> Result<()> {
    let (name, mut when, what) = fields.split();
    when.from_now = from_now;
    let notices = edits::set(ctx, &actor(), &name, &when, &what).await?;
    show::changed(ctx, &name, &notices, out).await
}

async fn pause(ctx: &Ctx, name: &ScheduleName, until: Option<String>, out: Output) -> Result<()> {
    if let Some(until) = until {
        edits::pause_until(ctx, &actor(), name, &until).await?;
    } else {
        edit::change(ctx, &actor(), name, Change::Pause).await?;
    }
    show::changed(ctx, name, &[], out).await
}

/// Refuses a broken schedule.
async fn change(ctx: &Ctx, name: &ScheduleName, change: Change, out: Output) -> Result<()> {
    standing::require_sound(&Schedule::named(&ctx.db, name).await?)?;
    edit::change(ctx, &actor(), name, change).await?;
    show::changed(ctx, name, &[], out).await
}

async fn run_now(ctx: &Ctx, name: &ScheduleName, out: Output) -> Result<()> {
    standing::require_sound(&Schedule::named(&ctx.db, name).await?)?;
    let request = format!("cli:{:x}", rand::random::<u64>());
    edit::run_now(ctx, &actor(), name, &request).await?;
    out.done(&format!(
        "{name} is queued, and runs as soon as a pod takes it."
    ))
}

async fn retract(ctx: &Ctx, name: &ScheduleName, run: Option<RunId>, out: Output) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let latest = retraction::retractable(&ctx.db, &schedule.name, 1)
        .await?
        .pop();
    let run = run
        .or(latest)
        .ok_or_else(|| refusal!("schedule-nothing-to-retract"))?;
    retraction::retract(ctx, &actor(), &schedule.name, run).await?;
    out.done("The post is being taken back.")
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
