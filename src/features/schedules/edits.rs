//! Adding and changing a schedule, the same way from Slack and from the command line.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{
    mistakes::{bad_cron, bad_time, bad_zone},
    post::{self, Post},
    span, standing,
};
use crate::{
    clock::{Time, Zone, spelling::excerpt},
    error::{Error, Result},
    refusal,
    scheduler::{
        Plan, Schedule, ScheduleName,
        calendar::{Cron, OnDaysOff, Timing},
        edit::{self, Change, Notice},
    },
    text_file::normalize,
    workspace::{Ctx, Settings, audit::Actor, channels},
};

/// Short, because a post such as "Stand-up in five minutes" is no use much later.
pub const DEFAULT_CATCH_UP: TimeDelta = TimeDelta::minutes(15);
pub const MAX_NAME_CHARS: usize = 60;

/// What a refusal points at: an option of the command line, and an input of the form.
pub mod field {
    pub const NAME: &str = "name";
    pub const CRON: &str = "cron";
    pub const AT: &str = "at";
    pub const ZONE: &str = "tz";
    pub const DAYS_OFF: &str = "days-off";
    pub const CATCH_UP: &str = "catch-up";
    pub const CHANNEL: &str = "channel";
    pub const TEXT: &str = "text";
    pub const NOTIFY: &str = "notify";
}

/// When a schedule fires, as typed. What is `None` stays as it is, or takes its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct When {
    pub cron: Option<String>,
    pub at: Option<String>,
    /// Empty follows the workspace's zone.
    pub zone: Option<String>,
    pub days_off: Option<String>,
    pub catch_up: Option<String>,
    /// Take the new times as they come, even if that repeats or drops an occurrence.
    #[serde(default)]
    pub from_now: bool,
}

/// What a post says and where, as typed. What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct What {
    pub channel: Option<String>,
    pub text: Option<String>,
    pub notify: Option<String>,
}

/// As much of a plan as is known: all of it, unless the schedule is new or its row is corrupt.
pub struct Known {
    pub timing: Option<Timing>,
    pub zone: Option<Zone>,
    pub on_days_off: OnDaysOff,
    pub catch_up: TimeDelta,
}

impl Default for Known {
    fn default() -> Self {
        Self {
            timing: None,
            zone: None,
            on_days_off: OnDaysOff::Run,
            catch_up: DEFAULT_CATCH_UP,
        }
    }
}

impl Known {
    pub fn of(schedule: &Schedule) -> Self {
        let stored = schedule.partial_plan();
        Self {
            timing: stored.timing,
            zone: stored.zone,
            on_days_off: stored.on_days_off.unwrap_or(OnDaysOff::Run),
            catch_up: stored.catch_up,
        }
    }

    /// A schedule may keep an expression that would be refused in a new one, so that the rest of it
    /// can be edited.
    fn read_cron(&self, typed: &str) -> Result<Cron> {
        match &self.timing {
            Some(Timing::Cron(cron)) if cron.to_string() == typed => Ok(cron.clone()),
            _ => typed.parse().map_err(bad_cron),
        }
    }
}

impl When {
    /// The plan that results. New times must lie ahead of `now`.
    pub fn applied_to(&self, known: Known, now: Time, settings: &Settings) -> Result<Plan> {
        let zone = read(field::ZONE, &self.zone, read_zone)?.unwrap_or(known.zone.clone());
        let timing = self.read_timing(&known, zone.as_ref().unwrap_or(&settings.zone))?;
        let on_days_off = read(field::DAYS_OFF, &self.days_off, read_on_days_off)?;
        let timing = timing
            .or(known.timing.clone())
            .ok_or_else(|| refusal!("schedule-needs-time").in_field(field::CRON))?;
        let catch_up = read(field::CATCH_UP, &self.catch_up, span::read)?;
        let plan = Plan {
            timing,
            zone,
            on_days_off: on_days_off.unwrap_or(known.on_days_off),
            catch_up: catch_up.unwrap_or(known.catch_up),
        };
        let keeps_timing = known.timing.as_ref() == Some(&plan.timing);
        match plan.timing {
            // A one-off that has run can still be edited.
            Timing::Once(time) if time <= now && keeps_timing => Ok(plan),
            Timing::Once(time) if time <= now => {
                Err(refusal!("schedule-time-past").in_field(field::AT))
            }
            _ if plan.next_after(now, settings).is_none() => {
                Err(refusal!("schedule-never-fires").in_field(field::DAYS_OFF))
            }
            _ => Ok(plan),
        }
    }

    /// `None` if neither an expression nor a time was typed.
    fn read_timing(&self, known: &Known, zone: &Zone) -> Result<Option<Timing>> {
        let cron = read(field::CRON, &self.cron, |typed| known.read_cron(typed))?;
        let at = read(field::AT, &self.at, |typed| {
            zone.parse_time(typed).map_err(bad_time)
        })?;
        Ok(cron.map(Timing::Cron).or(at.map(Timing::Once)))
    }
}

/// `None` follows the workspace's zone.
fn read_zone(typed: &str) -> Result<Option<Zone>> {
    if typed.trim().is_empty() {
        return Ok(None);
    }
    typed.parse().map(Some).map_err(bad_zone)
}

fn read_on_days_off(typed: &str) -> Result<OnDaysOff> {
    typed
        .trim()
        .parse()
        .map_err(|_| refusal!("schedule-bad-days-off", value = excerpt(typed)))
}

impl What {
    /// The post that results. A channel that is named is checked and joined, when there is a token.
    async fn applied_to(&self, ctx: &Ctx, known: Option<Post>) -> Result<Post> {
        let known = known.as_ref();
        let missing = |field| refusal!("schedule-needs-field").in_field(field);
        let channel = read(field::CHANNEL, &self.channel, channels::parse_id)?
            .or(known.map(|post| post.channel.clone()))
            .ok_or_else(|| missing(field::CHANNEL))?;
        let text = read(field::TEXT, &self.text, post::read_text)?
            .or(known.map(|post| post.text.clone()))
            .ok_or_else(|| missing(field::TEXT))?;
        let notify = read(field::NOTIFY, &self.notify, str::parse)?
            .or(known.map(|post| post.notify.clone()))
            .unwrap_or_default();
        if self.channel.is_some() && ctx.slack.has_token() {
            channels::require_postable(ctx, &channel)
                .await
                .map_err(|error| error.in_field(field::CHANNEL))?;
        }
        Ok(Post {
            channel,
            text,
            notify,
        })
    }
}

/// Parses what was typed, if anything was. A refusal points at `field`.
fn read<T>(
    field: &'static str,
    typed: &Option<String>,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<Option<T>> {
    let parsed = typed.as_deref().map(parse).transpose();
    parsed.map_err(|error| error.in_field(field))
}

/// The same name however a keyboard composed it.
pub fn name(typed: &str) -> ScheduleName {
    normalize(typed.trim()).into()
}

pub async fn add(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    when: &When,
    what: &What,
) -> Result<()> {
    let of_name = |error: Error| error.in_field(field::NAME);
    require_valid_name(name.as_str()).map_err(of_name)?;
    let plan = when.applied_to(Known::default(), ctx.now(), &ctx.settings())?;
    let post = what.applied_to(ctx, None).await?;
    edit::add(ctx, actor, name, &post, &plan)
        .await
        .map_err(of_name)
}

/// A colon is not allowed, because the names of deferred jobs have one.
fn require_valid_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let is_valid = name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_allowed)
        && name.chars().count() <= MAX_NAME_CHARS;
    if !is_valid {
        return Err(refusal!("schedule-bad-name", most = MAX_NAME_CHARS));
    }
    Ok(())
}

/// Also repairs a corrupt schedule: what cannot be read must be given, or takes its default.
pub async fn set(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    when: &When,
    what: &What,
) -> Result<Vec<Notice>> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let plan = when.applied_to(Known::of(&schedule), ctx.now(), &ctx.settings())?;
    let change = if when.from_now {
        Change::PlanFromNow
    } else {
        Change::Plan
    };
    if schedule.runs::<Post>() {
        let post = what.applied_to(ctx, schedule.job()).await?;
        return edit::change_with_job(ctx, actor, name, change(plan), &post).await;
    }
    if *what != What::default() {
        return Err(refusal!("schedule-not-a-post", name = name.as_str()));
    }
    require_repeating(&plan)?;
    edit::change(ctx, actor, name, change(plan)).await
}

/// For built-in jobs, which would otherwise stop for good.
pub fn require_repeating(plan: &Plan) -> Result<()> {
    match plan.timing {
        Timing::Cron(_) => Ok(()),
        Timing::Once(_) => Err(refusal!("schedule-must-repeat").in_field(field::AT)),
    }
}

/// `until` is read in the schedule's own zone, where a date alone is the start of that day.
pub async fn pause_until(ctx: &Ctx, actor: &Actor, name: &ScheduleName, until: &str) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let zone = standing::zone(&schedule, &ctx.settings());
    let until = zone.parse_time(until).map_err(bad_time)?;
    edit::change(ctx, actor, name, Change::PauseUntil(until)).await?;
    Ok(())
}
