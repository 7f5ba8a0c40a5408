//! A pod that cannot do its work says so, and does no harm.

use crate::{assert_contains, support::*};

async fn until_readiness(pod: &Process, answer: (u16, &str)) {
    let says = async || {
        let (status, body) = pod.ops("/readyz").await;
        ((status, body.trim()) == answer).then_some(())
    };
    eventually(&format!("readiness says {answer:?}"), says).await;
}

#[tokio::test]
async fn a_pod_whose_scheduler_or_outbox_has_stopped_is_not_ready() {
    let stop = async |table: &'static str, complaint| {
        let world = World::without_pods().await;
        let pod = world.spawn("gasan").await;
        world.settle().await;

        world
            .ctx
            .db
            .run(sql!("ALTER TABLE $1 RENAME TO hidden", sql!(table)))
            .await
            .unwrap();
        until_readiness(&pod, (503, complaint)).await;
        assert_eq!(pod.ops("/healthz").await.0, 200);

        world
            .ctx
            .db
            .run(sql!("ALTER TABLE hidden RENAME TO $1", sql!(table)))
            .await
            .unwrap();
        until_readiness(&pod, (200, "ready")).await;
    };
    tokio::join!(
        stop("runs", "the scheduler has stopped"),
        stop("outbox", "the outbox has stopped")
    );
}

/// A world whose database belongs to another workspace than the token does.
async fn with_a_stranger_token() -> World {
    let mut world = World::new().await;
    world.stop_pods().await;
    world
        .ctx
        .db
        .run(sql!("UPDATE installation SET team = 'TELSEWHERE'"))
        .await
        .unwrap();
    world.slack.take_calls();
    world
}

#[track_caller]
fn assert_only_the_token_was_asked_about(world: &World) {
    let others: Vec<_> = world
        .slack
        .calls()
        .into_iter()
        .filter(|call| call.method != "auth.test")
        .collect();
    assert!(others.is_empty(), "{others:#?}");
}

#[tokio::test]
async fn no_command_acts_with_another_workspaces_token() {
    let world = with_a_stranger_token().await;

    for command in [
        &["digest", "preview"][..],
        &["recover"],
        &["settings", "set", "digest-channel", "C1"],
        &["serve"],
    ] {
        assert_contains!(
            world.cli(command).await.error(),
            "this database belongs to workspace TELSEWHERE"
        );
    }

    // Nor when Slack fails to say so at first.
    world
        .slack
        .on("auth.test")
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    assert_contains!(
        world.cli(&["recover"]).await.error(),
        "this database belongs to workspace TELSEWHERE"
    );
    assert_only_the_token_was_asked_about(&world);
}

#[tokio::test]
async fn a_pod_that_started_without_slacks_word_does_not_use_another_workspaces_token() {
    let world = with_a_stranger_token().await;
    world
        .slack
        .on("auth.test")
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    let pod = world.spawn("gasan").await;

    world.jump(TimeDelta::days(7)).await;

    eventually("the pod complains", async || {
        pod.log()
            .contains("belongs to workspace TELSEWHERE")
            .then_some(())
    })
    .await;
    assert_contains!(
        pod.ops("/metrics").await.1,
        "tilbot_slack_token_refused{region=\"gasan\"} 1"
    );
    assert_only_the_token_was_asked_about(&world);
}

/// The names of the fields in a call such as `tracing::warn!(%error, run = id, "text")`.
fn log_fields(source: &str) -> Vec<&str> {
    let calls = ["trace!(", "debug!(", "info!(", "warn!(", "error!("]
        .into_iter()
        .flat_map(|m| source.split(m).skip(1));
    let arguments = calls.flat_map(|call| call[..call.find(['"', ';']).unwrap_or(0)].split(','));
    let names = arguments.map(|argument| {
        argument
            .split('=')
            .next()
            .unwrap()
            .trim()
            .trim_start_matches(['%', '?'])
    });
    names.filter(|name| !name.is_empty()).collect()
}

#[test]
fn no_log_field_is_named_like_a_key_that_every_line_has() {
    const TAKEN: [&str; 6] = ["message", "level", "target", "timestamp", "region", "span"];
    assert_eq!(
        log_fields("warn!(message = %row.id, ?level, \"parked\");"),
        ["message", "level"]
    );

    for file in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
        let path = file.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            assert_eq!(
                log_fields(&source)
                    .into_iter()
                    .find(|field| TAKEN.contains(field)),
                None,
                "{path:?}"
            );
        }
    }
}
