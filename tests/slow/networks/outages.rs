//! One pod rides each outage out, and is never restarted.

use std::time::{Duration, Instant};

use futures::future::join_all;

use super::{does_its_work, env_with, gauge, until_gauge, until_readiness};
use crate::{assert_contains, assert_lacks, support::*};

/// More at once than a pod has connections.
const CROWD: usize = 24;

async fn crowd_writes(member: &Member, word: &str) -> Vec<String> {
    let write = async |number| member.command(&format!("/til {word} {number}")).await.body;
    join_all((0..CROWD).map(write)).await
}

async fn crowd_is_saved(world: &World, member: &Member, word: &str) {
    let answers = crowd_writes(member, word).await;
    assert!(
        answers.iter().all(|answer| answer.contains("Saved")),
        "{answers:#?}"
    );
    let saved = sql!(
        "SELECT count(*) FROM notes WHERE title LIKE $1",
        format!("{word} %")
    );
    let db = tilbot::db::Db::connect(&world.store.database_url.clone().into())
        .await
        .unwrap();
    assert_eq!(db.value::<i64>(saved).await.unwrap(), CROWD as i64);
}

#[tokio::test]
async fn without_postgres_a_pod_is_alive_and_unready_and_gives_up_its_socket_until_it_is_back() {
    let mut postgres = Postgres::start().await;
    let world = World::on(Store::on(&postgres.url(), None).await).await;
    let env = env_with(
        &world,
        "gasan",
        &[("SLACK_APP_TOKEN", &world.slack.app_token("gasan"))],
    );
    let pod = world.spawn_with("gasan", &env).await;
    let mina = world.member("mina");
    crowd_is_saved(&world, &mina, "Before").await;

    postgres.stop().await;
    let answer = mina.command("/til Typed during the outage").await.body;
    assert_contains!(answer, "Typed during the outage");
    assert_lacks!(answer, "Saved");
    until_readiness(&pod, 503).await;
    assert_eq!(gauge(&pod, "tilbot_database_up").await, Some(0.0));
    world
        .slack
        .until("the socket to close", || {
            world.slack.sockets().is_empty().then_some(())
        })
        .await;

    postgres.start_again().await;
    until_readiness(&pod, 200).await;
    until_gauge(&pod, "tilbot_socket_connected", 1.0).await;
    crowd_is_saved(&world, &mina, "After").await;
}

#[tokio::test]
async fn a_heartbeat_after_its_idle_connections_were_cut_a_pod_fails_no_request() {
    let world = World::on(Store::postgres().await).await;
    let link = Proxy::before(&world.store.database_url).await;
    link.set_round_trip(Duration::from_millis(10));
    let pod = world
        .spawn_with(
            "gasan",
            &env_with(&world, "gasan", &[("DATABASE_URL", &link.url)]),
        )
        .await;
    let mina = world.member("mina");
    crowd_is_saved(&world, &mina, "Before").await;
    world.slack.quiet(Duration::from_millis(400)).await;

    link.cut();
    eventually("the pod has noticed", async || {
        pod.log().contains("the database is back").then_some(())
    })
    .await;

    crowd_is_saved(&world, &mina, "After").await;
}

#[tokio::test]
async fn a_pod_recovers_after_every_one_of_its_connections_to_postgres_went_silent() {
    let world = World::on(Store::postgres().await).await;
    let link = Proxy::before(&world.store.database_url).await;
    link.set_round_trip(Duration::from_millis(10));
    let pod = world
        .spawn_with(
            "gasan",
            &env_with(&world, "gasan", &[("DATABASE_URL", &link.url)]),
        )
        .await;
    let mina = world.member("mina");
    crowd_is_saved(&world, &mina, "Before").await;

    link.swallow();
    assert!(
        crowd_writes(&mina, "During")
            .await
            .iter()
            .all(|answer| answer.contains("During") && !answer.contains("Saved"))
    );
    until_readiness(&pod, 503).await;
    link.heal();

    let healed = Instant::now();
    until_readiness(&pod, 200).await;
    assert!(healed.elapsed() < Duration::from_secs(7));
    crowd_is_saved(&world, &mina, "After").await;
    does_its_work(&world, "joon").await;
}

#[tokio::test]
async fn with_redis_down_or_silent_a_pod_stays_ready_and_works() {
    let world = World::on(Store::postgres().await).await;
    let link = Proxy::before(world.store.redis_url.as_ref().unwrap()).await;
    let pod = world
        .spawn_with(
            "gasan",
            &env_with(&world, "gasan", &[("REDIS_URL", &link.url)]),
        )
        .await;

    for (name, fail) in [
        ("mina", Proxy::go_down as fn(&Proxy)),
        ("joon", Proxy::swallow),
    ] {
        fail(&link);
        does_its_work(&world, name).await;
        until_gauge(&pod, "tilbot_redis_up", 0.0).await;
        assert_eq!(pod.ops("/readyz").await.0, 200);
        link.heal();
        until_gauge(&pod, "tilbot_redis_up", 1.0).await;
    }
    assert_lacks!(pod.log(), "the database is away");
}

#[tokio::test]
async fn with_slack_down_or_silent_a_pod_stays_ready_and_delivers_once_it_is_back() {
    let world = World::on(Store::postgres().await).await;
    let link = Proxy::before(&world.slack.api_url()).await;
    let pod = world
        .spawn_with(
            "gasan",
            &env_with(&world, "gasan", &[("SLACK_API_URL", &link.url)]),
        )
        .await;
    does_its_work(&world, "mina").await;
    let mina = world.slack.member("mina");

    for fail in [Proxy::go_down, Proxy::swallow] {
        world.settle().await;
        fail(&link);
        let draft = mina.dm("Written while Slack's API is away").await;
        let failed = || {
            sql!("SELECT count(*) FROM outbox WHERE state IN ('queued', 'unsure') AND attempt > 0")
        };
        eventually("the send has failed or timed out", async || {
            assert_eq!(pod.ops("/readyz").await.0, 200);
            (world.count(failed()).await > 0).then_some(())
        })
        .await;
        link.heal();
        link.cut();
        world.advance(TimeDelta::minutes(2)).await;
        assert_eq!(draft.replies().len(), 1);
    }
}
