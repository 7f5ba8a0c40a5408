//! `tilbot demo`: the real bot on a throwaway database, beside the local Slack and its page.

mod sample;

use std::{collections::HashMap, time::Duration};

use chrono::{Days, NaiveTime, Weekday};
use tempfile::TempDir;

use super::Pod;
use crate::{
    clock::Time,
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

const CALM: Duration = Duration::from_millis(300);
const STOPS: [([&str; 2], &str); 3] = [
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
        let slack = LocalSlack::listen(
            port,
            sim::Config {
                team_name: "Sample Co.".into(),
                ..sim::Config::default()
            },
        )
        .await?;
        let data = tempfile::tempdir()?;
        // These and nothing else: the environment may name a real database or token.
        let variables = HashMap::from([
            ("SLACK_API_URL", slack.api_url()),
            ("SLACK_BOT_TOKEN", slack.bot_token()),
            ("SLACK_SIGNING_SECRET", SIGNING_SECRET.into()),
            (
                "DATABASE_URL",
                format!("sqlite://{}", data.path().join("demo.db").display()),
            ),
            ("TILBOT_LISTEN", "127.0.0.1:0".into()),
            ("TILBOT_OPS_LISTEN", "127.0.0.1:0".into()),
            ("TILBOT_REGION", "demo".into()),
        ]);
        let config = Config::read(Purpose::Serve, &|name| variables.get(name).cloned())?;

        // Midweek, so that Friday and Monday lie ahead.
        let zone = Settings::default().zone;
        let wednesday = zone.date(slack.now().into()).week(Weekday::Mon).first_day() + Days::new(2);
        slack.set(zone.at(wednesday.and_time(NaiveTime::MIN)) + chrono::TimeDelta::hours(15));
        let db = Db::connect(&config.database_url).await?;
        db.migrate().await?;
        db.set_clock_ahead(slack.offset()).await?;
        db.close().await?;

        let pod = Pod::start(config, None).await?;
        slack.add_pod("demo", &format!("http://{}", pod.address));
        sample::populate(&pod.ctx, &slack).await?;

        let mut page = Page::new(zone.local(slack.now().into()).offset().local_minus_utc())
            .command("/til", &t!(Locale::En, "manifest-command"))
            .shortcut(&t!(Locale::En, "manifest-shortcut"), "archive:bookmark");
        for (label, cron) in STOPS {
            let calendar = Calendar {
                timing: Timing::Cron(cron.parse()?),
                zone: zone.clone(),
                on_days_off: OnDaysOff::Run,
            };
            let (ctx, slack) = (pod.ctx.clone(), slack.clone());
            page = page.clock_button(label, move || {
                let (ctx, slack, next) = (
                    ctx.clone(),
                    slack.clone(),
                    calendar.next_after(slack.now().into(), &DaysOff::default()),
                );
                async move {
                    if let Err(error) =
                        travel(&ctx, &slack, next.unwrap_or_else(|| slack.now().into())).await
                    {
                        tracing::error!(%error, "could not move the clock");
                    }
                }
            });
        }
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

async fn travel(ctx: &Ctx, slack: &LocalSlack, to: Time) -> Result<()> {
    // A reminder that is still on its way would otherwise arrive hours late.
    slack.quiet(CALM).await;
    while !ctx.work.is_empty() {
        tokio::time::sleep(CALM).await;
    }
    slack.set(to);
    ctx.db.set_clock_ahead(slack.offset()).await?;
    ctx.catch_up().await?;
    scheduler::wake(ctx);
    outbox::wake(ctx);
    slack.quiet(CALM).await;
    Ok(())
}
