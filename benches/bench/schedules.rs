//! A thousand schedules that are due in the same second, on two pods.

use std::time::Duration;

use crate::{
    contender::Contender,
    measure::{header, percentile, row},
    stand_in::StandIn,
    support::{self, Process},
    support::{RawSql, sql},
};
use futures::StreamExt;

const SCHEDULES: usize = 1000;
const ROUNDS: usize = 3;

pub async fn run() {
    let slack = StandIn::start().await;
    let first = Contender::tilbot(&slack).await;
    let add = async |number| {
        let name = format!("post-{number}");
        let channel = format!("C{number:05}");
        let args = [
            "schedule",
            "add",
            &name,
            "--cron",
            "*/10 * * * * *",
            "--channel",
            &channel,
            "--text",
            "Stand-up",
        ];
        support::run(first.folder.path(), &first.env, &args)
            .await
            .ok();
    };
    // Nothing fires until all are there.
    nix::sys::signal::kill(
        nix::unistd::Pid::from_raw(first.pid as i32),
        nix::sys::signal::SIGTERM,
    )
    .unwrap();
    futures::stream::iter(0..SCHEDULES)
        .for_each_concurrent(4, add)
        .await;
    let serve = || Process::serve(first.folder.path(), &first.env);
    let _pods = tokio::join!(serve(), serve());
    tokio::time::sleep(Duration::from_secs(5)).await;

    let measured = sql!(
        "runs JOIN schedules ON schedules.id = schedule WHERE kind = 'custom' AND scheduled_for > $1",
        first.db.now().await.unwrap()
    );
    tokio::time::sleep(Duration::from_secs(10 * ROUNDS as u64)).await;
    first
        .until_counted(
            sql!("SELECT count(*) FROM $1 AND status = 'succeeded'", measured),
            SCHEDULES * ROUNDS,
        )
        .await;
    header(&["From the due time until", "p50, ms", "p99, ms"]);
    for (name, column) in [
        ("claimed", "claimed_at"),
        ("its message is in the outbox", "finished_at"),
    ] {
        let delays = sql!(
            "SELECT $1 - scheduled_for FROM $2 AND status = 'succeeded'",
            sql!(column),
            measured
        );
        let delays: Vec<Duration> = first
            .db
            .values::<i64>(delays)
            .await
            .unwrap()
            .into_iter()
            .map(|ms| Duration::from_millis(ms as u64))
            .collect();
        row(name, &[percentile(&delays, 50), percentile(&delays, 99)]);
    }
}
