//! How a schedule stands, for the lists of both Slack and the command line.

use serde::Serialize;

use super::post::Post;
use crate::{
    clock::{Time, Zone},
    error::Result,
    i18n::Text,
    refusal,
    scheduler::Schedule,
    text,
    workspace::Settings,
};

const DIGEST_SCHEDULE: &str = "weekly-digest";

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
        if damage(schedule).is_some() {
            Self::Broken
        } else if schedule.is_paused(now) {
            Self::Paused
        } else if schedule.next_at.is_none() {
            Self::Finished
        } else {
            Self::Active
        }
    }
}

/// What is corrupt in its row, whether or not a pod has come across it yet.
pub fn damage(schedule: &Schedule) -> Option<String> {
    if let Err(error) = schedule.plan() {
        return Some(error.to_string());
    }
    if let Some(why) = &schedule.broken {
        return Some(why.clone());
    }
    let is_unreadable_post = schedule.runs::<Post>() && schedule.job::<Post>().is_none();
    is_unreadable_post.then(|| "its channel and text cannot be read".into())
}

/// Why a run would do nothing, although the schedule itself is sound.
pub fn obstacle(schedule: &Schedule, settings: &Settings) -> Option<Text> {
    (schedule.name.as_str() == DIGEST_SCHEDULE && settings.digest_channel.is_none())
        .then(|| text!("digest-admin-no-channel"))
}

/// Refuses a broken schedule.
pub fn require_sound(schedule: &Schedule) -> Result<()> {
    match damage(schedule) {
        Some(_) => Err(refusal!(
            "schedule-is-broken",
            name = schedule.name.as_str()
        )),
        None => Ok(()),
    }
}

/// The zone in which its times are read and shown.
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
