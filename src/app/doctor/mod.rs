//! `tilbot doctor`: looks at everything that a pod depends on, and changes none of it.

mod database;
mod redis;
mod schedules;
mod set_aside;
mod slack;

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use crate::{
    clock::Time,
    config::{Config, Purpose},
    features::search,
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
        self.add(check, Verdict::Ok, finding.into(), None);
    }

    fn warn(&mut self, check: &'static str, finding: impl Into<String>, fix: impl Into<String>) {
        self.add(check, Verdict::Warning, finding.into(), Some(fix.into()));
    }

    fn fail(&mut self, check: &'static str, finding: impl Into<String>, fix: impl Into<String>) {
        self.add(check, Verdict::Failed, finding.into(), Some(fix.into()));
    }

    /// Adds that all is well, unless this check has found something.
    fn ok_unless_reported(&mut self, check: &'static str, finding: impl Into<String>) {
        if self.0.iter().all(|earlier| earlier.check != check) {
            self.ok(check, finding);
        }
    }

    fn add(&mut self, check: &'static str, status: Verdict, finding: String, fix: Option<String>) {
        self.0.push(Finding {
            check,
            status,
            finding,
            fix,
        });
    }
}

/// How far another clock is ahead of this machine's.
#[derive(Clone, Copy)]
struct ClockOffset(TimeDelta);

impl ClockOffset {
    fn of(just_read: Time) -> Self {
        Self(just_read - Time(Utc::now()))
    }
}

/// A check that needs something broken is left out, and the others go on.
pub async fn examine() -> Vec<Finding> {
    let mut report = Report::default();
    let (config, problems) = Config::survey(Purpose::Serve, &|name| std::env::var(name).ok());
    for problem in &problems {
        report.fail("environment", "A pod would not start.", problem);
    }
    report.ok_unless_reported("environment", "It has all that a pod needs.");

    let stored = database::examine(&config, &mut report).await;
    redis::examine(&config, &stored, &mut report).await;
    check_index_folder(&config, &mut report);
    check_model(&config, &mut report).await;
    // No token goes to an address that is unsafe, or that only stands in for a mistyped one.
    let has_bad_slack_url = problems
        .iter()
        .any(|problem| problem.contains("SLACK_API_URL"));
    let slack_clock = if has_bad_slack_url {
        None
    } else {
        slack::examine(&config, &stored, &mut report).await
    };
    if let Some(database_clock) = stored.clock {
        compare_clocks(database_clock, slack_clock, &mut report);
    }
    report.0
}

fn check_index_folder(config: &Config, report: &mut Report) {
    const CHECK: &str = "search index";
    match search::check_folder(config) {
        Ok(folder) => report.ok(CHECK, format!("It is kept in {}.", folder.display())),
        Err(error) => {
            let finding = format!("It is kept in memory, and built again at every start: {error}");
            let fix = "Set TILBOT_INDEX_DIR to a folder that tilbot can write to.";
            report.warn(CHECK, finding, fix);
        }
    }
}

async fn check_model(config: &Config, report: &mut Report) {
    const CHECK: &str = "search model";
    let Some(folder) = &config.model_dir else {
        return;
    };
    let shown = folder.display();
    match search::check_model(folder).await {
        Ok(()) => report.ok(CHECK, format!("It is in {shown}, and intact.")),
        Err(error) => {
            let fix = format!("Run `tilbot model fetch {shown}`, or unset TILBOT_MODEL_DIR.");
            report.fail(CHECK, format!("A pod would not start: {error}"), fix);
        }
    }
}

/// Pods go by the database's clock, so it is the one that has to agree with Slack's.
fn compare_clocks(database: ClockOffset, slack: Option<ClockOffset>, report: &mut Report) {
    if let Some(slack) = slack {
        let skew = database.0 - slack.0;
        if skew.abs() > HARMFUL_SKEW {
            let fix = "Turn on NTP on the database's host. Every schedule goes by its clock.";
            report.fail("clock", describe_skew(skew, "Slack's"), fix);
        } else {
            warn_of_skew(skew, "Slack's", report);
        }
    }
    warn_of_skew(database.0, "this machine's", report);
}

fn warn_of_skew(skew: TimeDelta, whose: &str, report: &mut Report) {
    if skew.abs() <= HARMLESS_SKEW {
        let finding = format!("The database's clock agrees with {whose}.");
        report.ok("clock", finding);
    } else {
        let fix = "Turn on NTP here and on the database's host.";
        report.warn("clock", describe_skew(skew, whose), fix);
    }
}

fn describe_skew(skew: TimeDelta, whose: &str) -> String {
    let seconds = skew.num_seconds().abs();
    let side = if skew > TimeDelta::zero() {
        "ahead of"
    } else {
        "behind"
    };
    format!("The database's clock is {seconds} s {side} {whose}.")
}
