//! Schedules that cannot fire, or may not fire when their admin thinks.

use super::Report;
use crate::{
    db::Db,
    error::Result,
    features::schedules::post::Post,
    ids::ChannelId,
    scheduler::{Plan, Schedule, ScheduleName, calendar::Timing},
};

/// Returns the channels of the posts that are still to come.
pub(super) async fn examine(
    db: &Db,
    report: &mut Report,
) -> Result<Vec<(ScheduleName, ChannelId)>> {
    let schedules = Schedule::list(db).await?;
    let findings_before = report.0.len();
    let mut post_channels = Vec::new();
    for schedule in &schedules {
        let name = &schedule.name;
        let plan = schedule.plan();
        if let Some(why) = plan
            .as_ref()
            .err()
            .map(ToString::to_string)
            .or(schedule.broken.clone())
        {
            let fix = format!(
                "Give it a time again: `tilbot schedule set {name} --cron EXPR --tz ZONE`."
            );
            report.fail("schedules", format!("{name} cannot fire: {why}"), fix);
            continue;
        }
        if let Ok(Plan {
            timing: Timing::Cron(cron),
            ..
        }) = plan
            && let Some(doubt) = cron.doubt()
        {
            let fix = format!(
                "It runs as it always has. Say what is meant: `tilbot schedule set {name} --cron EXPR`."
            );
            report.warn(
                "schedules",
                format!("The meaning of {name}, `{cron}`, is in doubt: {doubt}."),
                fix,
            );
        }
        let post = Post::of(schedule).filter(|_| schedule.next_at.is_some());
        post_channels.extend(post.map(|post| (name.clone(), post.channel)));
    }
    if report.0.len() == findings_before {
        report.ok(
            "schedules",
            format!("{} in all, none broken.", schedules.len()),
        );
    }
    Ok(post_channels)
}
