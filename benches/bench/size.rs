//! Every feature at a given size. Run it at two sizes, with `BENCH_ITEMS`, to see how the cost
//! grows.

use std::{
    collections::HashMap,
    process::Stdio,
    time::{Duration, Instant},
};

use chrono::TimeDelta;
use sea_orm::{ConnectionTrait, Database};
use serde_json::{Value, json};
use tilbot::slack::ts_at;

use crate::{
    bot::TABS,
    client::drive,
    contender::Contender,
    corpus,
    measure::{header, megabytes, number_from_env, percentile, row},
    requests::{self, person},
    stand_in::StandIn,
    support::{self, RawSql, binary, sql},
};

const ITEMS_A_PERSON: usize = 50;
const SAMPLES: usize = 200;

/// The ranks of the words of the query with this number.
type Ranks = fn(usize) -> Vec<usize>;

pub async fn run() {
    let items = number_from_env("BENCH_ITEMS", 100_000);
    // A tenth are one prolific person's files, a tenth are posts, and the rest are everyone's own
    // notes.
    let people = items / ITEMS_A_PERSON;
    let files = items / 10;
    let posts = items / 10;
    let slack = StandIn::start().await;
    let bot = Contender::tilbot(&slack).await;
    fill(&bot, people, posts).await;
    let folder = bot.folder.path().join("notes");
    std::fs::create_dir(&folder).unwrap();
    for seed in 0..files {
        // Ten years, with a week off in each quarter.
        let day = seed % 3360;
        let note = corpus::note(usize::MAX / 2 + seed, 1 + day + day / 84 * 7);
        std::fs::write(folder.join(format!("{seed}.md")), note.write()).unwrap();
    }

    println!("{items} notes and posts, {people} people\n");
    header(&["Work", "Seconds", "Peak MB"]);
    command(
        &bot,
        &format!("import {files} files"),
        &["import", "notes", "--user", &person(0)],
    )
    .await;
    command(
        &bot,
        &format!("export {files} notes"),
        &["export", "out", "--user", &person(0)],
    )
    .await;
    command(
        &bot,
        "search for a common word",
        &["search", &corpus::word(2), "--user", &person(1)],
    )
    .await;
    command(&bot, "report", &["report"]).await;
    let week = posts / 20;
    *slack.history.lock() = Some(Box::new(move |query| history(query, week, people)));
    job(&bot, &format!("digest of {week} posts"), "weekly-digest").await;
    *slack.history.lock() = None;
    let started = Instant::now();
    open_drafts(&bot, people).await;
    delivered(
        &bot,
        &format!("open {people} drafts"),
        started,
        "card:%",
        people,
    )
    .await;
    let started = Instant::now();
    job(&bot, &format!("remind {people} people"), "til-reminder").await;
    delivered(
        &bot,
        "and deliver the reminders",
        started,
        "run:til-reminder%",
        people,
    )
    .await;
    // As if the days until the stated deletion had passed.
    bot.db
        .run(sql!(
            "UPDATE notes SET delete_at = :now WHERE state = 'draft'"
        ))
        .await
        .unwrap();
    bot.db
        .run(sql!(
            "UPDATE outbox SET sent_at = sent_at - $1",
            TimeDelta::hours(4)
        ))
        .await
        .unwrap();
    job(&bot, &format!("clean up {people} drafts"), "til-cleanup").await;
    bot.until_counted(
        sql!("SELECT count(*) FROM notes WHERE state = 'trashed'"),
        people,
    )
    .await;

    println!();
    header(&["Request", "p50, ms", "p99, ms"]);
    // Everyone's first request looks them up in Slack, which is not what this measures.
    views(&slack, &bot, TABS[0], |number| number).await;
    for (whose, who) in [
        ("", (|number| number + 1) as fn(usize) -> usize),
        (", the prolific person", |_| 0),
    ] {
        for (name, tab) in ["Today tab", "Archive tab"].into_iter().zip(TABS) {
            report(
                &format!("{name}{whose}"),
                &views(&slack, &bot, tab, who).await,
            );
        }
        let queries: [(&str, Ranks); 3] = [
            ("a rare word", |number| vec![10_000 + number * 17]),
            ("a common word", |number| vec![1 + number % 10]),
            ("three common words", |number| {
                vec![1 + number % 7, 8 + number % 11, 20 + number % 31]
            }),
        ];
        for (name, ranks) in queries {
            let took = drive(&bot.url, 1, SAMPLES, async |connection, number| {
                let words: Vec<String> = ranks(number).into_iter().map(corpus::word).collect();
                let (status, reply) = connection
                    .send(&requests::command(
                        who(number),
                        &format!("search {}", words.join(" ")),
                    ))
                    .await;
                assert!(
                    status == 200
                        && (name == "a rare word" || reply.matches(&words[0]).count() > 5),
                    "{reply}"
                );
            });
            report(&format!("Search for {name}{whose}"), &took.await);
        }
    }
}

async fn fill(bot: &Contender, people: usize, posts: usize) {
    let ctx = bot.ctx().await;
    drive(&bot.url, 3, people, async |_, who| {
        corpus::import(&ctx, who, ITEMS_A_PERSON * 8 / 10).await
    })
    .await;
    say(bot, posts, people).await;
    bot.until_indexed().await;
    if bot.db.engine() == sea_orm::DbBackend::Postgres {
        // Years of notes do not arrive in minutes, so what PostgreSQL would have done meanwhile is
        // done now.
        let untimed = Database::connect(&bot.env["DATABASE_URL"]).await.unwrap();
        untimed
            .execute_unprepared("VACUUM ANALYZE notes, posts, search_changes")
            .await
            .unwrap();
        untimed.execute_unprepared("CHECKPOINT").await.unwrap();
    }
}

fn report(name: &str, took: &[Duration]) {
    row(name, &[percentile(took, 50), percentile(took, 99)]);
}

async fn views(
    slack: &StandIn,
    bot: &Contender,
    tab: &str,
    who: fn(usize) -> usize,
) -> Vec<Duration> {
    drive(&bot.url, 1, SAMPLES, async |connection, number| {
        let view = slack.next_view(who(number));
        connection.send(&requests::click(who(number), tab)).await;
        view.await.unwrap();
    })
    .await
}

/// Posts from before the week that the digest reads.
async fn say(bot: &Contender, posts: usize, people: usize) {
    let start = tilbot::clock::Time(chrono::Utc::now()) - TimeDelta::days(80);
    drive(&bot.url, 16, posts, async |connection, number| {
        let post = requests::post(
            number % people,
            &ts_at(start + TimeDelta::seconds(number as i64)).0,
            &corpus::text(number, 60),
        );
        assert_eq!(connection.send(&requests::event(&post)).await.0, 200);
    })
    .await;
}

async fn open_drafts(bot: &Contender, people: usize) {
    drive(&bot.url, 16, people, async |connection, who| {
        let mut message = requests::post(
            who,
            &ts_at(tilbot::clock::Time(chrono::Utc::now())).0,
            "half an idea",
        );
        (message["channel"], message["channel_type"]) = (format!("D{who}").into(), "im".into());
        assert_eq!(connection.send(&requests::event(&message)).await.0, 200);
    })
    .await;
    // The stand-in's threads are empty, and a message that is missing from its thread would spare
    // the draft.
    bot.db.run(sql!("DELETE FROM draft_parts")).await.unwrap();
}

/// A page of the last day's posts, newest first.
fn history(query: &HashMap<String, String>, posts: usize, people: usize) -> Value {
    let first: usize = query
        .get("cursor")
        .map_or(0, |cursor| cursor.parse().unwrap());
    let end = posts.min(first + 200);
    let newest = tilbot::clock::Time(chrono::Utc::now()).timestamp() / 3600 * 3600 - 3600;
    let post = |number: usize| {
        requests::post(
            number % people,
            &format!("{}.000001", newest - number as i64),
            &corpus::text(number, 60),
        )
    };
    let next_cursor = if end < posts {
        end.to_string()
    } else {
        String::new()
    };
    json!({ "messages": (first..end).map(post).collect::<Vec<_>>(), "response_metadata": { "next_cursor": next_cursor } })
}

async fn command(bot: &Contender, name: &str, args: &[&str]) {
    let started = Instant::now();
    let mut command = std::process::Command::new(binary());
    let mut child = command
        .args(args)
        .envs(&bot.env)
        .env("HOME", bot.folder.path())
        .current_dir(&bot.folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak = 0.0;
    while let Some(now) = megabytes(child.id(), "VmHWM") {
        peak = now;
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    assert!(child.wait().unwrap().success());
    row(name, &[started.elapsed().as_secs_f64(), peak]);
}

/// The memory is the pod's peak so far.
async fn job(bot: &Contender, name: &str, schedule: &str) {
    support::run(bot.folder.path(), &bot.env, &["schedule", "run", schedule])
        .await
        .ok();
    let done = sql!(
        "runs JOIN schedules ON schedules.id = schedule WHERE name = $1 AND status = 'succeeded'",
        schedule
    );
    bot.until_counted(sql!("SELECT count(*) FROM $1", done), 1)
        .await;
    let millis: i64 = bot
        .db
        .value(sql!("SELECT max(finished_at - started_at) FROM $1", done))
        .await
        .unwrap();
    row(
        name,
        &[millis as f64 / 1000.0, megabytes(bot.pid, "VmHWM").unwrap()],
    );
}

/// Waits until `count` messages whose keys are like `keys` are in Slack.
async fn delivered(bot: &Contender, name: &str, started: Instant, keys: &str, count: usize) {
    let waiting =
        sql!("SELECT 1 FROM outbox WHERE state IN ('queued', 'sending', 'unsure') LIMIT 1");
    bot.until_counted(sql!("SELECT 1 - count(*) FROM ($1) AS waiting", waiting), 1)
        .await;
    row(
        name,
        &[
            started.elapsed().as_secs_f64(),
            megabytes(bot.pid, "VmHWM").unwrap(),
        ],
    );
    let sent = sql!(
        "SELECT count(*) FROM outbox WHERE key LIKE $1 AND state = 'sent'",
        keys
    );
    assert_eq!(bot.db.value::<i64>(sent).await.unwrap(), count as i64);
}
