//! `tilbot demo`: the real bot on a throwaway database, beside the local Slack and its page.

mod sample;

use std::{collections::HashMap, path::Path, time::Duration};

use chrono::{Days, NaiveTime, Weekday};
use tempfile::TempDir;

use super::Pod;
use crate::{
    clock::{Time, Zone},
    config::{Config, Purpose},
    db::Db,
    error::Result,
    i18n::Locale,
    outbox,
    scheduler::{
        self,
        calendar::{Calendar, DaysOff, OnDaysOff, Timing},
    },
    sim::{self, LocalSlack, Page, SIGNING_SECRET},
    t,
    workspace::{Ctx, Settings},
};

/// The bot counts as idle once Slack has heard nothing from it for this long.
const QUIET_PERIOD: Duration = Duration::from_millis(300);
/// The page's buttons that move the clock: the labels in English and Korean, and where each leads.
const CLOCK_BUTTONS: [([&str; 2], &str); 3] = [
    (["Friday 19:00", "금요일 19:00"], "0 19 * * 5"),
    (["Midnight", "자정"], "0 0 * * *"),
    (["Monday 09:00", "월요일 09:00"], "0 9 * * 1"),
];

pub struct Demo {
    pub page: String,
    pod: Pod,
    _data: TempDir,
}

impl Demo {
    pub async fn start(port: u16) -> Result<Self> {
        let workspace = sim::Config {
            team_name: "Sample Co.".into(),
            ..sim::Config::default()
        };
        let slack = LocalSlack::listen(port, workspace).await?;
        let data = tempfile::tempdir()?;
        let config = config(&slack, data.path())?;
        let zone = Settings::default().zone;
        set_clocks_to_midweek(&config, &slack, &zone).await?;

        let pod = Pod::start(config, None).await?;
        slack.add_pod("demo", &format!("http://{}", pod.address));
        sample::populate(&pod.ctx, &slack).await?;
        let page = page(&pod.ctx, &slack, &zone)?;
        Ok(Self {
            page: slack.serve_page(page),
            pod,
            _data: data,
        })
    }

    pub async fn stop(self) {
        self.pod.stop().await;
    }
}

/// Reads only the model's folder from the environment, which may name a real database or token.
fn config(slack: &LocalSlack, data: &Path) -> Result<Config> {
    let database_url = format!("sqlite://{}", data.join("demo.db").display());
    let variables = HashMap::from([
        ("SLACK_API_URL", slack.api_url()),
        ("SLACK_BOT_TOKEN", slack.bot_token()),
        ("SLACK_SIGNING_SECRET", SIGNING_SECRET.into()),
        ("DATABASE_URL", database_url),
        ("TILBOT_LISTEN", "127.0.0.1:0".into()),
        ("TILBOT_OPS_LISTEN", "127.0.0.1:0".into()),
        ("TILBOT_REGION", "demo".into()),
    ]);
    let lookup = |name: &str| match name {
        "TILBOT_MODEL_DIR" => std::env::var(name).ok(),
        _ => variables.get(name).cloned(),
    };
    Ok(Config::read(Purpose::Serve, &lookup)?)
}

/// Wednesday at 15:00, so that Friday and Monday lie ahead.
async fn set_clocks_to_midweek(config: &Config, slack: &LocalSlack, zone: &Zone) -> Result<()> {
    let monday = zone.date(slack.now().into()).week(Weekday::Mon).first_day();
    let wednesday = (monday + Days::new(2)).and_time(NaiveTime::MIN);
    slack.set(zone.at(wednesday) + chrono::TimeDelta::hours(15));
    let db = Db::connect(&config.database_url).await?;
    db.migrate().await?;
    db.set_clock_ahead(slack.offset()).await?;
    db.close().await
}

fn page(ctx: &Ctx, slack: &LocalSlack, zone: &Zone) -> Result<Page> {
    let utc_offset = zone.local(slack.now().into()).offset().local_minus_utc();
    let mut page = Page::new(utc_offset)
        .command("/til", &t!(Locale::En, "manifest-command"))
        .shortcut(&t!(Locale::En, "manifest-shortcut"), "archive:bookmark");
    for (labels, cron) in CLOCK_BUTTONS {
        let calendar = Calendar {
            timing: Timing::Cron(cron.parse()?),
            zone: zone.clone(),
            on_days_off: OnDaysOff::Run,
        };
        let ctx = ctx.clone();
        let slack = slack.clone();
        page = page.clock_button(labels, move || {
            let now = slack.now().into();
            let next = calendar.next_after(now, &DaysOff::default());
            on_clock_button(ctx.clone(), slack.clone(), next.unwrap_or(now))
        });
    }
    Ok(page)
}

async fn on_clock_button(ctx: Ctx, slack: LocalSlack, to: Time) {
    if let Err(error) = move_clocks(&ctx, &slack, to).await {
        tracing::error!(%error, "could not move the clock");
    }
}

async fn move_clocks(ctx: &Ctx, slack: &LocalSlack, to: Time) -> Result<()> {
    // Waits for the bot first, since a reminder that is still on its way would arrive hours late.
    slack.quiet(QUIET_PERIOD).await;
    while !ctx.work.is_empty() {
        tokio::time::sleep(QUIET_PERIOD).await;
    }
    slack.set(to);
    ctx.db.set_clock_ahead(slack.offset()).await?;
    ctx.catch_up().await?;
    scheduler::wake(ctx);
    outbox::wake(ctx);
    slack.quiet(QUIET_PERIOD).await;
    Ok(())
}
