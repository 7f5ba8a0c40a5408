//! tilbot beside the usual bot: tab clicks, `/til TEXT` and channel events.

use std::time::{Duration, Instant};

use crate::{
    client::drive,
    contender::Contender,
    corpus,
    measure::{compare, cpu_time, megabytes, number_from_env, percentile},
    requests,
    stand_in::StandIn,
    support::{RawSql, Sql, sql},
};

const PEOPLE: usize = 512;
const AT_ONCE: usize = 32;
const PAGE: usize = 10;
const CLICKS: usize = 20 * PEOPLE;
const WRITES: usize = 15_000;
pub const TABS: [&str; 2] = ["home:tab:today", "home:tab:archive"];

pub async fn run() {
    let slack = StandIn::start().await;
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for _ in 0..number_from_env("BENCH_ROUNDS", 3) {
        let tilbot = Contender::tilbot(&slack).await;
        let ctx = tilbot.ctx().await;
        for who in 0..PEOPLE {
            corpus::import(&ctx, who, PAGE).await;
        }
        ours.push(round(&slack, tilbot, sql!("notes"), sql!("posts"), true).await);

        let baseline = Contender::baseline(&slack, "bot.js").await;
        for who in 0..PEOPLE {
            for day in 0..PAGE {
                let insert = sql!(
                    r#"INSERT INTO til ("userId", body, "createdAt")
                       VALUES ($1, $2, now() - $3 * interval '1 day')"#,
                    requests::person(who),
                    corpus::note(who + day, 0).body,
                    day as i64 + 1
                );
                baseline.db.run(insert).await.unwrap();
            }
        }
        theirs.push(round(&slack, baseline, sql!("til"), sql!("post"), false).await);
    }
    let names = [
        "Tab click to published view, a second",
        "Its p99, ms",
        "CPU a click, ms",
        "Peak memory, MB",
        "`/til TEXT` committed a second",
        "Channel events committed a second",
        "Both, committed and indexed, a second",
    ];
    compare(names, &ours, &theirs);
}

/// `notes` and `posts` are tables.
async fn round(
    slack: &StandIn,
    bot: Contender,
    notes: Sql,
    posts: Sql,
    has_search: bool,
) -> [f64; 7] {
    let save = async |first: usize, count| {
        let saved = drive(&bot.url, AT_ONCE, count, async |connection, number| {
            let request = requests::command(number % PEOPLE, &corpus::text(first + number, 25));
            assert_eq!(connection.send(&request).await.0, 200);
        });
        saved.await
    };
    let say = async |first: usize, count| {
        let second = tilbot::clock::Time(chrono::Utc::now()).timestamp();
        drive(&bot.url, AT_ONCE, count, async |connection, number| {
            let post = requests::post(
                number % PEOPLE,
                &format!("{second}.{:06}", first + number),
                &corpus::text(first + number, 25),
            );
            assert_eq!(connection.send(&requests::event(&post)).await.0, 200);
        })
        .await;
        // The baseline acknowledges an event before it has stored it.
        bot.until_counted(sql!("SELECT count(*) FROM $1", posts), first + count)
            .await;
    };
    let indexed = async || {
        if has_search {
            bot.until_indexed().await;
        }
    };
    let pause = || tokio::time::sleep(Duration::from_secs(2));

    // Today's page of notes, then a warm-up of everything that is timed.
    save(0, PEOPLE * PAGE).await;
    say(0, 1000).await;
    indexed().await;
    bot.db.run(sql!("ANALYZE")).await.unwrap();
    pause().await;
    click(slack, &bot, CLICKS / 3).await;

    let started = Instant::now();
    let cpu_before = cpu_time(bot.pid);
    let latencies = click(slack, &bot, CLICKS).await;
    let clicking = started.elapsed();
    let cpu = cpu_time(bot.pid) - cpu_before;
    let memory = megabytes(bot.pid, "VmHWM").unwrap();

    let started = Instant::now();
    save(PEOPLE * PAGE, WRITES).await;
    bot.until_counted(
        sql!("SELECT count(*) FROM $1", notes),
        2 * PEOPLE * PAGE + WRITES,
    )
    .await;
    let saving = started.elapsed();
    indexed().await;
    let with_index = started.elapsed();
    pause().await;
    let started = Instant::now();
    say(1000, WRITES).await;
    let saying = started.elapsed();
    indexed().await;
    let with_index = with_index + started.elapsed();

    let rate = |count: usize, took: Duration| count as f64 / took.as_secs_f64();
    let cpu = cpu.as_secs_f64() * 1000.0 / CLICKS as f64;
    let clicks = rate(CLICKS, clicking);
    let both = rate(2 * WRITES, with_index);
    [
        clicks,
        percentile(&latencies, 99),
        cpu,
        memory,
        rate(WRITES, saving),
        rate(WRITES, saying),
        both,
    ]
}

async fn click(slack: &StandIn, bot: &Contender, count: usize) -> Vec<Duration> {
    drive(&bot.url, AT_ONCE, count, async |connection, number| {
        let who = number % PEOPLE;
        let tab = TABS[(number + number / PEOPLE) % 2];
        let view = slack.next_view(who);
        assert_eq!(connection.send(&requests::click(who, tab)).await.0, 200);
        assert!(
            view.await.unwrap() > 2500,
            "a view without its page of notes"
        );
    })
    .await
}
