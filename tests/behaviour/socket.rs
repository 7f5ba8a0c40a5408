//! What is particular to Socket Mode. `TEST_TRANSPORT=socket` runs every other behaviour test over
//! it too.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::{assert_contains, assert_lacks, support::*};

async fn socket_pod(world: &World) -> Process {
    let mut env = world.env("gasan");
    env.remove("SLACK_SIGNING_SECRET");
    env.insert("SLACK_APP_TOKEN".into(), world.slack.app_token("gasan"));
    env.insert("TILBOT_LOG".into(), "tilbot=debug".into());
    world.spawn_with("gasan", &env).await
}

async fn until_connected(world: &World) {
    eventually("the pod has one socket", async || {
        (world.slack.sockets() == ["gasan"]).then_some(())
    })
    .await;
}

async fn until_metric(pod: &Process, line: &str) {
    eventually(line, async || {
        pod.ops("/metrics").await.1.contains(line).then_some(())
    })
    .await;
}

#[tokio::test]
async fn sockets_that_slack_counts_and_no_pod_holds_are_reported_until_they_are_gone() {
    const WARNING: &str = "more sockets than the pods hold";
    let world = World::without_pods().await;
    let pods = [socket_pod(&world).await, socket_pod(&world).await];
    let all_pods_say_hello = async || {
        world.slack.refresh_sockets();
        world
            .slack
            .until("two sockets", || {
                (world.slack.sockets().len() == 2).then_some(())
            })
            .await;
    };
    world
        .slack
        .until("two sockets", || {
            (world.slack.sockets().len() == 2).then_some(())
        })
        .await;
    all_pods_say_hello().await;
    world.member("mina").command("/til help").await;
    pods.iter()
        .for_each(|pod| assert_lacks!(pod.log(), WARNING));

    world.slack.count_dead_sockets(8);
    all_pods_say_hello().await;
    for pod in &pods {
        eventually("the pod warns", async || {
            pod.log().contains(WARNING).then_some(())
        })
        .await;
        assert_lacks!(
            pod.ops("/metrics").await.1,
            "tilbot_socket_strays{region=\"gasan\"} 0"
        );
    }

    world.slack.count_dead_sockets(0);
    all_pods_say_hello().await;
    for pod in &pods {
        until_metric(pod, "tilbot_socket_strays{region=\"gasan\"} 0").await;
    }
}

/// A command that stays in hand until the gate is released: the bot has to ask Slack who this is.
async fn held_command(
    world: &World,
) -> (tilbot::sim::Gate, tokio::task::JoinHandle<tilbot::sim::Ack>) {
    world.slack.set_events(Events::Drop);
    let stranger = world.member("stranger");
    let mut gate = world.slack.on("users.info").hold_before_effect();
    let command = tokio::spawn(async move { stranger.command("/til Held up on the way").await });
    gate.arrived().await;
    (gate, command)
}

#[tokio::test]
async fn a_slow_envelope_holds_up_no_other() {
    let world = World::without_pods().await;
    let _pod = socket_pod(&world).await;
    let mina = world.member("mina");
    mina.command("/til help").await;
    let (gate, slow) = held_command(&world).await;

    assert!(mina.command("/til Quick").await.is_ok());
    assert!(!slow.is_finished());
    gate.release().await;

    assert!(slow.await.unwrap().is_ok());
    assert_eq!(world.count(sql!("SELECT count(*) FROM notes")).await, 2);
}

#[tokio::test]
async fn on_a_refresh_the_new_socket_opens_while_the_old_one_finishes_its_work() {
    let world = World::without_pods().await;
    let pod = socket_pod(&world).await;
    let (gate, on_the_old) = held_command(&world).await;

    world.slack.refresh_sockets();
    until_connected(&world).await;
    gate.release().await;

    assert!(on_the_old.await.unwrap().is_ok());
    assert!(
        world
            .member("mina")
            .command("/til On the new one")
            .await
            .is_ok()
    );
    assert_eq!(world.slack.calls_to("apps.connections.open").len(), 2);
    until_metric(&pod, "tilbot_socket_connected{region=\"gasan\"} 1").await;
}

#[tokio::test]
async fn a_half_open_socket_is_found_and_replaced() {
    let world = World::without_pods().await;
    let pod = socket_pod(&world).await;

    let silenced = Instant::now();
    world.slack.silence_sockets();
    until_connected(&world).await;

    assert!(silenced.elapsed() < Duration::from_secs(12));
    assert_contains!(pod.log(), "no answer to pings");
    assert!(
        world
            .member("mina")
            .command("/til Back again")
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn while_slack_gives_no_socket_the_pod_stays_ready_backs_off_and_logs_no_credential() {
    let world = World::without_pods().await;
    let pod = socket_pod(&world).await;

    world
        .slack
        .on("apps.connections.open")
        .always()
        .inject(Fault::Fail(Failure::Status(503)));
    world.slack.refresh_sockets();
    until_metric(&pod, "tilbot_socket_connected{region=\"gasan\"} 0").await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(pod.ops("/readyz").await.0, 200);
    assert!((2..=6).contains(&world.slack.calls_to("apps.connections.open").len()));
    world.slack.heal();
    until_connected(&world).await;

    assert_lacks!(pod.log(), "/link/");
    assert_lacks!(pod.log(), "xapp-");
}

#[tokio::test]
async fn a_pod_waits_as_long_as_slack_says_before_it_asks_for_a_socket_again() {
    let world = World::without_pods().await;
    world
        .slack
        .on("apps.connections.open")
        .inject(Fault::Fail(Failure::RateLimited(3)));

    let _pod = socket_pod(&world).await;
    until_connected(&world).await;

    let asked = world.slack.calls_to("apps.connections.open");
    assert!(asked[1].time - asked[0].time >= TimeDelta::seconds(3));
}

#[tokio::test]
async fn an_envelope_that_cannot_be_read_is_counted_and_not_acknowledged() {
    let world = World::without_pods().await;
    let pod = socket_pod(&world).await;
    let mina = world.member("mina");
    world
        .slack
        .configure(|slack| slack.deadline = Duration::from_millis(700));

    let ack = mina
        .forge_event(json!({ "type": "app_home_opened", "tab": "home", "user": ["not an id"] }))
        .await;

    assert!(!ack.is_ok());
    assert_contains!(pod.ops("/metrics").await.1, "reason=\"unreadable\"");
    assert_lacks!(pod.log(), "not an id");
    assert_eq!(world.slack.sockets(), ["gasan"]);
}

#[tokio::test]
async fn an_event_that_could_not_be_saved_is_not_acknowledged_and_its_retry_is_saved() {
    let world = World::without_pods().await;
    let _pod = socket_pod(&world).await;
    let mina = world.member("mina");
    mina.dm("First").await;
    mina.sees_dm("This is now a draft").await;

    world
        .ctx
        .db
        .run(sql!("ALTER TABLE notes RENAME TO away"))
        .await
        .unwrap();
    world.slack.set_events(Events::Hold);
    let second = mina.dm("Second").await;
    world
        .slack
        .configure(|slack| slack.deadline = Duration::from_secs(1));
    assert!(!world.slack.release_events().await[0].is_ok());
    world
        .ctx
        .db
        .run(sql!("ALTER TABLE away RENAME TO notes"))
        .await
        .unwrap();
    world.slack.idle().await;
    world.advance(TimeDelta::minutes(2)).await;

    assert_contains!(
        world
            .slack
            .until("the reply", || second.replies().pop())
            .await
            .text(),
        "This is now a draft"
    );
}

#[tokio::test]
async fn a_stopping_pod_acknowledges_what_it_has_in_hand_before_it_closes_the_socket() {
    let world = World::without_pods().await;
    let mut pod = socket_pod(&world).await;
    let (gate, in_hand) = held_command(&world).await;

    pod.signal(Signal::SIGTERM);
    eventually("it is stopping", async || {
        (pod.ops("/readyz").await.0 == 503).then_some(())
    })
    .await;
    tokio::time::sleep(Duration::from_millis(200)).await;
    gate.release().await;

    assert!(in_hand.await.unwrap().is_ok());
    pod.terminate().await;
    assert_eq!(world.count(sql!("SELECT count(*) FROM notes")).await, 1);
    world
        .slack
        .until("the socket to close", || {
            world.slack.sockets().is_empty().then_some(())
        })
        .await;
}
