//! The scheduled posts of a run, and when each is due by plain arithmetic.

use std::ops::Range;

use tilbot::{
    clock::Time,
    features::schedules::post::{Notify, Post},
    scheduler::{
        Plan,
        calendar::Timing,
        edit::{self, Change},
    },
    slack::markup::Markdown,
    workspace::audit::Actor,
};

use crate::support::{Channel, TimeDelta, World};

/// Each fault stalls some schedules and channels for a lease. With this many, others flow for the
/// next one to hit.
const SCHEDULES: i64 = 320;
const CHANNELS: i64 = 280;
const FIRING_EVERY_SECOND: i64 = 8;

pub struct Line {
    pub name: String,
    pub channel: Channel,
    pub period: i64,
    offset: i64,
}

impl Line {
    pub fn is_due_at(&self, millis: i64) -> bool {
        millis % (self.period * 1000) == self.offset * 1000
    }
}

pub struct Timetable {
    pub lines: Vec<Line>,
    /// Every schedule was running from `begun` to `ended`.
    pub begun: Time,
    pub ended: Time,
    /// The time whose commits a failover lost.
    pub forgotten: Option<Range<Time>>,
}

fn actor() -> Actor {
    Actor::CommandLine("test".into())
}

impl Timetable {
    pub async fn begin(world: &World, occurrences: u64) -> Self {
        let usual_period = if occurrences < 5000 { 10 } else { 4 };
        let mut lines = Vec::new();
        for number in 0..SCHEDULES {
            let period = if number < FIRING_EVERY_SECOND {
                1
            } else {
                usual_period
            };
            let channel = world
                .channel(&format!("channel-{}", number % CHANNELS))
                .invite_bot();
            let line = Line {
                name: format!("post-{number}"),
                channel,
                period,
                offset: number % period,
            };
            let cron = format!("{}-59/{period} * * * * *", line.offset);
            let plan = Plan::new(Timing::Cron(cron.parse().unwrap()), TimeDelta::hours(1));
            let post = Post {
                channel: line.channel.id().to_string().into(),
                text: Markdown::new(&line.name),
                notify: Notify::default(),
            };
            edit::add(
                &world.ctx,
                &actor(),
                &line.name.as_str().into(),
                &post,
                &plan,
            )
            .await
            .unwrap();
            lines.push(line);
        }
        let begun = world.now();
        Self {
            lines,
            begun,
            ended: begun,
            forgotten: None,
        }
    }

    pub async fn end(&mut self, world: &World) {
        // The test's own idea of the database's time may be a moment behind.
        self.ended = world.ctx.now();
        for line in &self.lines {
            edit::change(
                &world.ctx,
                &actor(),
                &line.name.as_str().into(),
                Change::Pause,
            )
            .await
            .unwrap();
        }
    }
}
