//! Adding and changing a schedule, the same way from Slack and from the command line.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{
    mistakes::{bad_cron, bad_time, bad_zone},
    post::{self, Post},
    span,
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
    sql,
    text_file::normalize,
    workspace::{Ctx, Settings, audit::Actor, channels},
};

/// "Stand-up in five minutes" is no use much later than this.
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
    pub async fn of(ctx: &Ctx, schedule: &Schedule) -> Result<Self> {
        if let Ok(Plan {
            timing,
            zone,
            on_days_off,
            catch_up,
            ..
        }) = schedule.plan()
        {
            return Ok(Self {
                timing: Some(timing),
                zone,
                on_days_off,
                catch_up,
            });
        }
        let stored = sql!(
            "SELECT coalesce(cron, ''), coalesce(zone, ''), on_days_off, catch_up FROM schedules WHERE id = $1",
            schedule.id
        );
        let (cron, zone, on_days_off, catch_up): (String, String, String, i64) =
            ctx.db.one(stored).await?;
        Ok(Self {
            timing: Cron::stored(&cron).ok().map(Timing::Cron),
            zone: zone.parse().ok(),
            on_days_off: on_days_off.parse().unwrap_or(OnDaysOff::Run),
            catch_up: TimeDelta::try_milliseconds(catch_up).unwrap_or(DEFAULT_CATCH_UP),
        })
    }

    /// The expression that it has is accepted even if a new one like it is not, so that the rest
    /// can be edited.
    fn read_cron(&self, typed: &str) -> Result<Cron> {
        match &self.timing {
            Some(Timing::Cron(cron)) if cron.to_string() == typed => Ok(cron.clone()),
            _ => typed.parse().map_err(bad_cron),
        }
    }
}

impl When {
    /// The plan that results, without a payload. New times must lie ahead of `now`.
    pub fn applied_to(&self, known: Known, now: Time, settings: &Settings) -> Result<Plan> {
        let zone = |name: &str| {
            (!name.trim().is_empty())
                .then(|| name.parse().map_err(bad_zone))
                .transpose()
        };
        let zone = read(field::ZONE, &self.zone, zone)?.unwrap_or(known.zone.clone());
        let cron = read(field::CRON, &self.cron, |cron| known.read_cron(cron))?;
        let at = read(field::AT, &self.at, |at| {
            zone.as_ref()
                .unwrap_or(&settings.zone)
                .parse_time(at)
                .map_err(bad_time)
        })?;
        let timing = cron
            .map(Timing::Cron)
            .or(at.map(Timing::Once))
            .or(known.timing.clone());
        let on_days_off = |word: &str| {
            word.trim()
                .parse()
                .map_err(|_| refusal!("schedule-bad-days-off", value = excerpt(word)))
        };
        let plan = Plan {
            zone,
            on_days_off: read(field::DAYS_OFF, &self.days_off, on_days_off)?
                .unwrap_or(known.on_days_off),
            ..Plan::new(
                timing.ok_or_else(|| refusal!("schedule-needs-time").in_field(field::CRON))?,
                read(field::CATCH_UP, &self.catch_up, span::read)?.unwrap_or(known.catch_up),
            )
        };
        let unchanged = known.timing.as_ref() == Some(&plan.timing);
        match plan.timing {
            Timing::Once(time) if time <= now && unchanged => Ok(plan),
            Timing::Once(time) if time <= now => {
                Err(refusal!("schedule-time-past").in_field(field::AT))
            }
            _ if plan.next_after(now, settings).is_none() => {
                Err(refusal!("schedule-never-fires").in_field(field::DAYS_OFF))
            }
            _ => Ok(plan),
        }
    }
}

impl What {
    /// The payload that results. A channel that is named is checked and joined, when there is a
    /// token.
    async fn applied_to(&self, ctx: &Ctx, known: Option<Post>) -> Result<String> {
        let (channel, text, notify) = known.map_or_else(Default::default, |post| {
            (Some(post.channel), Some(post.text), post.notify)
        });
        let missing = |field| refusal!("schedule-needs-field").in_field(field);
        let post = Post {
            channel: read(field::CHANNEL, &self.channel, post::read_channel)?
                .or(channel)
                .ok_or_else(|| missing(field::CHANNEL))?,
            text: read(field::TEXT, &self.text, post::read_text)?
                .or(text)
                .ok_or_else(|| missing(field::TEXT))?,
            notify: read(field::NOTIFY, &self.notify, str::parse)?.unwrap_or(notify),
        };
        if self.channel.is_some() && ctx.slack.has_token() {
            channels::require_postable(ctx, &post.channel)
                .await
                .map_err(|error| error.in_field(field::CHANNEL))?;
        }
        Ok(serde_json::to_string(&post)?)
    }
}

fn read<T>(
    field: &'static str,
    typed: &Option<String>,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<Option<T>> {
    typed
        .as_deref()
        .map(parse)
        .transpose()
        .map_err(|error| error.in_field(field))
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
    // No colon: the bot's deferred work is named with one.
    let spelled = name.as_str().starts_with(char::is_alphanumeric)
        && name
            .as_str()
            .chars()
            .all(|letter| letter.is_alphanumeric() || " -_.".contains(letter));
    if !spelled || name.as_str().chars().count() > MAX_NAME_CHARS {
        return Err(of_name(refusal!(
            "schedule-bad-name",
            most = MAX_NAME_CHARS
        )));
    }
    let mut plan = when.applied_to(Known::default(), ctx.now(), &ctx.settings())?;
    plan.payload = what.applied_to(ctx, None).await?;
    edit::create(ctx, actor, name, post::JOB, &plan)
        .await
        .map_err(of_name)
}

/// Also mends a corrupt schedule: what cannot be read must be given, or takes its default.
pub async fn set(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    when: &When,
    what: &What,
) -> Result<Vec<Notice>> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let mut plan = when.applied_to(Known::of(ctx, &schedule).await?, ctx.now(), &ctx.settings())?;
    plan.payload = match schedule.job.as_str() {
        post::JOB => what.applied_to(ctx, Post::of(&schedule)).await?,
        _ if *what != What::default() => {
            return Err(refusal!("schedule-not-a-post", name = name.as_str()));
        }
        _ => require_repeating(&plan).map(|()| schedule.payload)?,
    };
    edit::change(
        ctx,
        actor,
        name,
        if when.from_now {
            Change::PlanFromNow(plan)
        } else {
            Change::Plan(plan)
        },
    )
    .await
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
    let until = super::standing::zone(&schedule, &ctx.settings())
        .parse_time(until)
        .map_err(bad_time)?;
    edit::change(ctx, actor, name, Change::PauseUntil(until))
        .await
        .map(drop)
}
