//! `tilbot doctor`: looks at everything that a pod depends on, and changes none of it.

mod schedules;
mod set_aside;
mod slack;
mod stores;

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use crate::{
    clock::Time,
    config::{Config, Purpose},
};

/// Slack tells its time to the second, and the answer takes a while to arrive.
const HARMLESS_SKEW: TimeDelta = TimeDelta::seconds(5);
/// Slack's signatures are refused at five minutes, and schedules are visibly off long before.
const HARMFUL_SKEW: TimeDelta = TimeDelta::minutes(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// It works, though not as well as it should.
    Warning,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Verdict,
    pub finding: String,
    pub fix: Option<String>,
}

#[derive(Default)]
struct Report(Vec<Finding>);

impl Report {
    fn ok(&mut self, check: &'static str, finding: impl Into<String>) {
        self.0.push(Finding {
            check,
            status: Verdict::Ok,
            finding: finding.into(),
            fix: None,
        });
    }

    fn warn(&mut self, check: &'static str, finding: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding {
            check,
            status: Verdict::Warning,
            finding: finding.into(),
            fix: Some(fix.into()),
        });
    }

    fn fail(&mut self, check: &'static str, finding: impl Into<String>, fix: impl Into<String>) {
        self.0.push(Finding {
            check,
            status: Verdict::Failed,
            finding: finding.into(),
            fix: Some(fix.into()),
        });
    }
}

/// How far another clock is ahead of this machine's.
#[derive(Clone, Copy)]
struct Lead(TimeDelta);

impl Lead {
    fn of(just_read: Time) -> Self {
        Self(just_read - Time(Utc::now()))
    }
}

/// A check that needs something broken is left out, and the others go on.
pub async fn examine() -> Vec<Finding> {
    let mut report = Report::default();
    let (config, problems) = Config::survey(Purpose::Serve, &|name| std::env::var(name).ok());
    if problems.is_empty() {
        report.ok("environment", "It has all that a pod needs.");
    }
    problems
        .iter()
        .for_each(|problem| report.fail("environment", "A pod would not start.", problem));
    let stored = stores::examine(&config, &mut report).await;
    // No token goes to an address that is unsafe, or that only stands in for a mistyped one.
    let knows_slack = !problems
        .iter()
        .any(|problem| problem.contains("SLACK_API_URL"));
    let slack_lead = if knows_slack {
        slack::examine(&config, &stored, &mut report).await
    } else {
        None
    };
    if let Some(database_lead) = stored.lead {
        compare_clocks(database_lead, slack_lead, &mut report);
    }
    report.0
}

/// Pods go by the database's clock, so it is the one that has to agree with Slack's.
fn compare_clocks(database: Lead, slack: Option<Lead>, report: &mut Report) {
    let others = [
        ("Slack's", slack, true),
        ("this machine's", Some(Lead(TimeDelta::zero())), false),
    ];
    for (whose, other, matters) in others {
        let Some(skew) = other.map(|other| database.0 - other.0) else {
            continue;
        };
        let (seconds, side) = (
            skew.num_seconds().abs(),
            if skew > TimeDelta::zero() {
                "ahead of"
            } else {
                "behind"
            },
        );
        let finding = format!("The database's clock is {seconds} s {side} {whose}.");
        match skew.abs() {
            off if off <= HARMLESS_SKEW => report.ok(
                "clock",
                format!("The database's clock agrees with {whose}."),
            ),
            off if matters && off > HARMFUL_SKEW => {
                report.fail(
                    "clock",
                    finding,
                    "Turn on NTP on the database's host. Every schedule goes by its clock.",
                );
            }
            _ => report.warn(
                "clock",
                finding,
                "Turn on NTP here and on the database's host.",
            ),
        }
    }
}
