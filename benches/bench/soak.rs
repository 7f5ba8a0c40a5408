//! Mixed load on two pods for a bounded time, with what they hold sampled as it goes.

use std::time::{Duration, Instant};

use crate::{
    bot::TABS,
    client::{Connection, drive},
    contender::Contender,
    corpus, drops,
    measure::{cpu_time, header, megabytes, number_from_env, row},
    requests,
    stand_in::StandIn,
    support::Process,
    support::{RawSql, sql},
};

const PEOPLE: usize = 2000;
const SAMPLES: u32 = 6;
/// Of each pod, with a pause that makes it about 200 requests a second: a hundred times a busy
/// company.
const CONNECTIONS: usize = 4;
const PAUSE: Duration = Duration::from_millis(15);
const BURST: usize = 400;

pub async fn run() {
    let length = Duration::from_secs(number_from_env("BENCH_SOAK_SECONDS", 120) as u64);
    let slack = StandIn::start().await;
    let first = Contender::tilbot(&slack).await;
    let second = Process::serve(first.folder.path(), &first.env).await;
    let mut redis = redis::Client::open(first.env["REDIS_URL"].as_str())
        .unwrap()
        .get_connection()
        .unwrap();
    redis::cmd("FLUSHDB").exec(&mut redis).unwrap();
    let drop = drops::create(&mut Connection::open(&first.url).await, 100_000).await;

    header(&[
        "Seconds",
        "Requests",
        "Pod 1, MB",
        "Pod 2, MB",
        "Pod 1, millicores",
        "SQL connections",
        "Open files",
        "Redis keys",
    ]);
    let started = Instant::now();
    let mut sent = 0;
    for sample in 1..=SAMPLES {
        let since = Instant::now();
        let cpu_before = cpu_time(first.pid);
        while started.elapsed() < length * sample / SAMPLES {
            tokio::join!(
                burst(&first.url, &drop, sent),
                burst(&second.url, &drop, sent + BURST)
            );
            sent += 2 * BURST;
        }
        let connections =
            sql!("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()");
        let pids = [first.pid, second.pid()];
        let files: usize = pids
            .iter()
            .map(|pid| {
                std::fs::read_dir(format!("/proc/{pid}/fd"))
                    .unwrap()
                    .count()
            })
            .sum();
        let [one, two] = pids.map(|pid| megabytes(pid, "VmRSS").unwrap());
        let millicores = 1000.0 * (cpu_time(first.pid) - cpu_before).as_secs_f64()
            / since.elapsed().as_secs_f64();
        let connections = first.db.value::<i64>(connections).await.unwrap();
        let keys = redis::cmd("DBSIZE").query::<f64>(&mut redis).unwrap();
        row(
            &started.elapsed().as_secs().to_string(),
            &[
                sent as f64,
                one,
                two,
                millicores,
                connections as f64,
                files as f64,
                keys,
            ],
        );
    }
}

async fn burst(url: &str, drop: &str, first: usize) {
    drive(url, CONNECTIONS, BURST, async |connection, offset| {
        let number = first + offset;
        let who = number * 7 % PEOPLE;
        let text = corpus::text(number, 25);
        let request = match number % 11 {
            0 | 1 => requests::command(who, &text),
            2 => requests::command(who, &format!("search {}", corpus::text(number, 2))),
            3 | 4 => requests::event(&requests::post(
                who,
                &tilbot::slack::ts_at(tilbot::clock::Time(chrono::Utc::now())).0,
                &text,
            )),
            5 => drops::api(
                &format!("POST {drop}/claims"),
                &format!(r#"{{"user_id":"customer-{number}"}}"#),
            ),
            6 => requests::command(who, ""),
            _ => requests::click(who, TABS[number % 2]),
        };
        assert!(connection.send(&request).await.0 < 300);
        tokio::time::sleep(PAUSE).await;
    })
    .await;
}
