//! How a schedule stands, for the lists of both Slack and the command line.

use serde::Serialize;

use super::post::{self, Post};
use crate::{
    clock::{Time, Zone},
    error::Result,
    i18n::Text,
    refusal,
    scheduler::Schedule,
    text,
    workspace::Settings,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Active,
    Paused,
    /// A one-off whose time has passed.
    Finished,
    Broken,
}

impl Standing {
    pub fn of(schedule: &Schedule, now: Time) -> Self {
        match () {
            () if damage(schedule).is_some() => Self::Broken,
            () if schedule.is_paused(now) => Self::Paused,
            () if schedule.next_at.is_none() => Self::Finished,
            () => Self::Active,
        }
    }
}

/// What is corrupt in its row, whether or not a pod has come across it yet.
pub fn damage(schedule: &Schedule) -> Option<String> {
    let unreadable_post = schedule.job == post::JOB && Post::of(schedule).is_none();
    let in_plan = schedule.plan().err().map(|error| error.to_string());
    in_plan
        .or(schedule.broken.clone())
        .or(unreadable_post.then(|| "its channel and text cannot be read".into()))
}

/// Why a run would do nothing, although the schedule itself is sound.
pub fn obstacle(schedule: &Schedule, settings: &Settings) -> Option<Text> {
    (schedule.job == "weekly-digest" && settings.digest_channel.is_none())
        .then(|| text!("digest-admin-no-channel"))
}

pub fn require_sound(schedule: &Schedule) -> Result<()> {
    damage(schedule).map_or(Ok(()), |_| {
        Err(refusal!(
            "schedule-is-broken",
            name = schedule.name.as_str()
        ))
    })
}

pub fn zone(schedule: &Schedule, settings: &Settings) -> Zone {
    schedule
        .plan()
        .ok()
        .and_then(|plan| plan.zone)
        .unwrap_or_else(|| settings.zone.clone())
}

/// The occurrence that Skip next has set aside, unless a pause or a day off has outlasted it.
pub fn skips(schedule: &Schedule, now: Time) -> Option<Time> {
    schedule
        .skip_at
        .filter(|time| *time > now || Some(*time) == schedule.next_at)
}

/// When it will really fire next, which is past an occurrence that is to be skipped.
pub fn next_time(schedule: &Schedule, settings: &Settings) -> Option<Time> {
    schedule.fires_from(schedule.next_at?, settings)
}
