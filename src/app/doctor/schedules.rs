//! Schedules that cannot fire, or may not fire when their admin thinks.

use super::Report;
use crate::{
    db::Db,
    error::Result,
    features::schedules::post::Post,
    ids::ChannelId,
    scheduler::{
        Schedule, ScheduleName,
        calendar::{Cron, Timing},
    },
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
        match timing_of(schedule) {
            Ok(Timing::Cron(cron)) => warn_of_doubt(report, name, &cron),
            Ok(Timing::Once(_)) => {}
            Err(why) => {
                report_broken(report, name, &why);
                continue;
            }
        }
        if schedule.next_at.is_some()
            && let Some(post) = schedule.job::<Post>()
        {
            post_channels.push((name.clone(), post.channel));
        }
    }
    if report.0.len() == findings_before {
        report.ok(
            "schedules",
            format!("{} in all, none broken.", schedules.len()),
        );
    }
    Ok(post_channels)
}

/// When it fires, or why it cannot.
fn timing_of(schedule: &Schedule) -> Result<Timing, String> {
    let plan = schedule.plan().map_err(|error| error.to_string())?;
    match &schedule.broken {
        Some(why) => Err(why.clone()),
        None => Ok(plan.timing),
    }
}

fn report_broken(report: &mut Report, name: &ScheduleName, why: &str) {
    let fix = format!("Give it a time again: `tilbot schedule set {name} --cron EXPR --tz ZONE`.");
    report.fail("schedules", format!("{name} cannot fire: {why}"), fix);
}

fn warn_of_doubt(report: &mut Report, name: &ScheduleName, cron: &Cron) {
    let Some(doubt) = cron.doubt() else {
        return;
    };
    let finding = format!("The meaning of {name}, `{cron}`, is in doubt: {doubt}.");
    let fix = format!(
        "It runs as it always has. Say what is meant: `tilbot schedule set {name} --cron EXPR`."
    );
    report.warn("schedules", finding, fix);
}
