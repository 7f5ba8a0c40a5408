//! Replacing pods while people use them.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use nix::sys::signal::Signal;

use crate::{
    assert_lacks,
    networks::{does_its_work, until_readiness},
    support::*,
};

pub(super) const REGIONS: [&str; 2] = ["gasan", "pangyo"];

#[derive(Default)]
pub(super) struct Written {
    pub acknowledged: Vec<String>,
    pub unacknowledged: usize,
    pub drafts: Vec<tilbot::sim::Posted>,
}

pub(super) async fn write_until(done: &AtomicBool, member: Member) -> Written {
    let mut written = Written::default();
    while !done.load(Ordering::Relaxed) {
        let title = format!("Note {} of {}", written.drafts.len(), member.id());
        if member
            .command(&format!("/til {title}"))
            .await
            .body
            .contains("Saved")
        {
            written.acknowledged.push(title);
        } else {
            written.unacknowledged += 1;
        }
        written.drafts.push(member.dm("A draft").await);
        tokio::time::sleep(Duration::from_millis(60)).await;
    }
    written
}

/// Returns how many commands got no acknowledgement.
async fn roll_both_pods(socket_mode: bool) -> usize {
    let world = World::on(Store::postgres().await).await;
    let spawn = async |region: &str| {
        let mut env = world.env(region);
        env.insert("TILBOT_DRAIN_SECONDS".into(), "3".into());
        env.insert(
            "SLACK_APP_TOKEN".into(),
            if socket_mode {
                world.slack.app_token(region)
            } else {
                String::new()
            },
        );
        world.spawn_with(region, &env).await
    };
    let mut pods = [spawn(REGIONS[0]).await, spawn(REGIONS[1]).await];
    // Sends are under way whenever a pod stops.
    world
        .slack
        .on("chat.postMessage")
        .always()
        .inject(Fault::AnswerLate(Duration::from_millis(30)));
    let done = AtomicBool::new(false);
    let load = futures::future::join_all(
        ["mina", "joon", "sora", "hana"].map(|name| write_until(&done, world.member(name))),
    );
    let rollout = async {
        for (region, pod) in REGIONS.into_iter().zip(&mut pods) {
            tokio::time::sleep(Duration::from_millis(500)).await;
            pod.signal(Signal::SIGTERM);
            until_readiness(pod, 503).await;
            world.slack.remove_pod(region);
            pod.terminate().await;
            assert_lacks!(pod.log(), "unfinished");
            *pod = spawn(region).await;
        }
        done.store(true, Ordering::Relaxed);
    };
    let (writers, ()) = tokio::join!(load, rollout);
    world.settle().await;

    let titles = world
        .ctx
        .db
        .values::<String>(sql!("SELECT title FROM notes WHERE state = 'done'"))
        .await
        .unwrap();
    let saved: HashSet<&String> = titles.iter().collect();
    assert_eq!(saved.len(), titles.len());
    for written in &writers {
        assert!(
            written.acknowledged.len() > 5
                && written
                    .acknowledged
                    .iter()
                    .all(|title| saved.contains(title))
        );
        assert!(
            written
                .drafts
                .iter()
                .all(|draft| draft.replies().len() == 1)
        );
    }
    assert!(world.slack.deleted_messages().is_empty());
    writers.iter().map(|written| written.unacknowledged).sum()
}

#[tokio::test]
async fn a_rolling_restart_over_http_fails_no_request_and_repeats_no_message() {
    assert_eq!(roll_both_pods(false).await, 0);
}

#[tokio::test]
async fn a_rolling_restart_over_sockets_loses_no_acknowledged_request_and_repeats_no_message() {
    // Slack has no way to be told to stop sending, so what it sends as a socket closes goes
    // unanswered.
    assert!(roll_both_pods(true).await <= 8);
}

#[tokio::test]
async fn an_old_pod_works_and_restarts_after_a_newer_one_has_added_to_the_schema() {
    let folder = tempfile::tempdir().unwrap();
    for store in [Store::postgres().await, Store::embedded(folder.path())] {
        let world = World::on(store).await;
        let mut old = world.spawn("gasan").await;
        // Its statements are prepared before the tables change under them.
        does_its_work(&world, "mina").await;

        let newer = world.ctx.db.begin().await.unwrap();
        for statement in [
            "CREATE TABLE badges (person TEXT PRIMARY KEY)",
            "ALTER TABLE notes ADD COLUMN mood TEXT NOT NULL DEFAULT ''",
            "ALTER TABLE outbox ADD COLUMN flavour TEXT",
            "ALTER TABLE people ADD COLUMN pronouns TEXT",
            "INSERT INTO settings (key, value) VALUES ('badges', 'on')",
            "INSERT INTO seaql_migrations (version, applied_at) VALUES ('9999_badges', 0)",
        ] {
            newer.run(sql!(statement)).await.unwrap();
        }
        newer.commit().await.unwrap();

        does_its_work(&world, "joon").await;
        old.terminate().await;
        assert_lacks!(old.log(), "\"error\"");
        let _restarted = world.spawn("gasan").await;
        does_its_work(&world, "sora").await;
    }
}
