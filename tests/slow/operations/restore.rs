//! Backup and restore, with the commands read from `docs/runbook.md`.

use std::{fs, path::Path};

use tilbot::{
    config::{Config, Purpose},
    db::Db,
    ids::UserId,
    workspace::Ctx,
};
use tokio::process::Command;

use crate::{assert_contains, assert_lacks, support::*};

const RUNBOOK: &str = include_str!("../../../docs/runbook.md");

async fn run_from_runbook(words: &str, folder: &Path, store: &Store) {
    let line = RUNBOOK
        .split('`')
        .find(|quoted| quoted.contains(words))
        .unwrap();
    let path = format!(
        "{}:{}",
        std::env::var("TEST_PG_BIN").unwrap(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("sh");
    shell
        .args(["-c", line])
        .current_dir(folder)
        .env("PATH", path)
        .env("DATABASE_URL", &store.database_url);
    let output = shell.output().await.unwrap();
    assert!(
        output.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
}

async fn back_up(world: &World) {
    let command = if world.store.is_embedded() {
        "sqlite3 tilbot.db"
    } else {
        "pg_dump --"
    };
    run_from_runbook(command, world.folder.path(), &world.store).await;
}

async fn restore(world: &mut World) {
    world.stop_pods().await;
    world.ctx.db.close().await.unwrap();
    let folder = world.folder.path();
    if world.store.is_embedded() {
        ["tilbot.db-wal", "tilbot.db-shm"]
            .into_iter()
            .for_each(|file| _ = fs::remove_file(folder.join(file)));
        fs::copy(folder.join("backup.db"), folder.join("tilbot.db")).unwrap();
    } else {
        world.store = Store::postgres().await;
        run_from_runbook("pg_restore --", folder, &world.store).await;
    }
    // The backup also holds the test's clock, which has moved on.
    let db = Db::connect(&world.store.database_url.clone().into())
        .await
        .unwrap();
    db.set_clock_ahead(world.slack.offset()).await.unwrap();
    let env = world.env("test");
    world.ctx = Ctx::open(Config::read(Purpose::Command, &|name| env.get(name).cloned()).unwrap())
        .await
        .unwrap();
}

/// Each on a world of its own, with its pods running.
async fn on_both_databases() -> [World; 2] {
    let mut worlds = [
        World::on(Store::postgres().await).await,
        World::embedded().await,
    ];
    for world in &mut worlds {
        world.start_pods().await;
    }
    worlds
}

fn everything_sent(world: &World) -> Vec<String> {
    world
        .slack
        .bot_messages()
        .iter()
        .map(|message| format!("{} {}", message.channel().name(), message.ts()))
        .collect()
}

fn refuse_posts(world: &World) {
    world
        .slack
        .on("chat.postMessage")
        .always()
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
}

#[tokio::test]
async fn after_yesterdays_backup_and_recover_nothing_is_sent_again_and_no_code_is_given_twice() {
    for mut world in on_both_databases().await {
        let mina = world.member("mina");
        let joon = world.member("joon");
        let general = world.channel("general").invite_bot();
        let add = [
            "schedule",
            "add",
            "standup",
            "--cron",
            "0 19 * * *",
            "--catch-up",
            "6h",
            "--text",
            "Stand up",
        ];
        world
            .cli(&[&add[..], &["--channel", &general.id().to_string()]].concat())
            .await
            .ok();
        world.at("2027-01-07 20:00").await;
        joon.dm("A draft that he keeps").await;
        let drop = Api::of(&world)[0]
            .create(json!({ "title": "Coffee", "quantity": 5 }))
            .await;
        let early = Api::of(&world)[0].claim(&drop, "early").await.1["code"].clone();
        world.settle().await;
        refuse_posts(&world);
        mina.command("/til Waiting in the outbox").await;
        mina.open_home().await;
        mina.on_home().near("Waiting in").click("Share").await;
        world.settle().await;
        back_up(&world).await;

        // The day that is lost.
        world.slack.heal();
        world.advance(TimeDelta::minutes(5)).await;
        world.channel("dev").shows("Waiting in the outbox").await;
        assert_eq!(Api::of(&world)[0].outcome(&drop, "forgotten").await, "won");
        world.at("2027-01-08 19:00").await;
        joon.on(&joon.dm_channel().bot_messages().pop().unwrap())
            .click("Keep")
            .await;
        world.at("2027-01-08 19:30").await;
        assert_contains!(
            world.cli(&["recover"]).await.error(),
            "stop every pod first"
        );
        let sent = everything_sent(&world);

        restore(&mut world).await;
        let done = world.cli(&["recover", "--json"]).await.json();
        world.start_pods().await;
        world.advance(TimeDelta::minutes(5)).await;

        assert_eq!(
            (
                &done["messages_in_doubt"],
                done["drops_to_review"][0].to_string()
            ),
            (&json!(1), drop.clone())
        );
        assert_eq!(everything_sent(&world), sent);
        assert!(world.slack.deleted_messages().is_empty());
        assert_eq!(
            world
                .count(sql!(
                    "SELECT count(*) FROM outbox WHERE state <> 'sent' AND op = 'post'"
                ))
                .await,
            0
        );
        assert_eq!(Api::of(&world)[0].outcome(&drop, "late").await, "closed");
        assert_eq!(
            Api::of(&world)[0].claim(&drop, "early").await.1["code"],
            early
        );
        assert_eq!(
            Api::of(&world)[0]
                .get(&format!("/drops/{drop}/claims/forgotten"))
                .await
                .0,
            404
        );
        world.at("2027-01-09 00:00").await;
        world.at("2027-01-09 19:00").await;
        assert_eq!(
            world
                .count(sql!("SELECT count(*) FROM notes WHERE state = 'draft'"))
                .await,
            1
        );
        assert_eq!(
            everything_sent(&world).len(),
            sent.len() + 1,
            "the next stand-up goes out"
        );
    }
}

#[tokio::test]
async fn a_forgotten_digest_is_not_repeated_and_what_came_after_it_is_in_the_next() {
    for mut world in on_both_databases().await {
        let mina = world.member("mina");
        let dev = world.channel("dev");
        let digest = world.channel("digest");
        world.at("2027-01-10 20:00").await;
        mina.say(
            &dev,
            "Partial indexes skip the rows that no query wants https://example.com/indexes",
        )
        .await;
        back_up(&world).await;
        world.at("2027-01-11 09:00").await;
        digest.shows("Partial indexes").await;
        world.at("2027-01-11 09:05").await;
        mina.say(
            &dev,
            "Worktrees share one repository between checkouts https://example.com/worktrees",
        )
        .await;
        world.at("2027-01-11 10:00").await;

        restore(&mut world).await;
        world.slack.go_down();
        assert_contains!(
            world.cli(&["recover"]).await.error(),
            "cannot read the digest channel"
        );
        world.slack.heal();
        assert_contains!(
            world.cli(&["recover"]).await.ok(),
            "The next digest starts at 2027-01-11T09:00"
        );
        world.start_pods().await;
        assert_eq!(digest.bot_messages().len(), 1);
        world.at("2027-01-18 09:00").await;

        assert_lacks!(digest.shows("Worktrees").await.text(), "Partial indexes");
    }
}

#[tokio::test]
async fn a_file_that_was_waiting_is_parked_since_it_cannot_be_looked_for() {
    let mut world = World::embedded().await;
    world.start_pods().await;
    let mina = world.member("mina");
    let file = tilbot::outbox::Key::new("test", "file");
    world
        .slack
        .on("files.getUploadURLExternal")
        .always()
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    let to = UserId(mina.id().to_string());
    tilbot::outbox::send(
        &world.ctx,
        [tilbot::outbox::Message::file(
            file,
            &to,
            "notes.md",
            b"# Notes".into(),
            None,
        )],
    )
    .await
    .unwrap();
    world.settle().await;
    back_up(&world).await;
    world.slack.heal();
    world.advance(TimeDelta::minutes(5)).await;

    restore(&mut world).await;
    assert_eq!(
        world.cli(&["recover", "--json"]).await.json()["files_parked"],
        1
    );
    world.start_pods().await;

    assert_eq!(
        mina.dm_channel()
            .messages()
            .iter()
            .flat_map(Message::files)
            .count(),
        1
    );
    assert_contains!(
        world.cli(&["outbox", "list"]).await.ok(),
        "restored_from_backup"
    );
}

#[tokio::test]
async fn pods_notice_a_restored_dump_though_nobody_ran_recover() {
    let mut world = World::on(Store::postgres().await).await;
    world.start_pods().await;
    let general = world.channel("general").invite_bot();
    let add = [
        "schedule",
        "add",
        "standup",
        "--cron",
        "0 11 * * *",
        "--text",
        "Stand up",
        "--channel",
    ];
    world
        .cli(&[&add[..], &[&general.id().to_string()]].concat())
        .await
        .ok();
    let drop = Api::of(&world)[0]
        .create(json!({ "title": "Coffee", "quantity": 5 }))
        .await;
    back_up(&world).await;
    world.at("2027-01-06 11:00").await;
    assert_eq!(Api::of(&world)[0].outcome(&drop, "forgotten").await, "won");

    restore(&mut world).await;
    world.start_pods().await;
    world.advance(TimeDelta::minutes(1)).await;

    assert_eq!(
        (
            general.bot_messages().len(),
            world.slack.deleted_messages().len()
        ),
        (1, 0)
    );
    assert_eq!(
        Api::of(&world)[0].get(&format!("/drops/{drop}")).await.1["status"],
        "paused"
    );
}
