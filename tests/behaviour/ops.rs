//! Logs, metrics and admin rights.

use std::collections::BTreeSet;

use crate::{assert_contains, assert_lacks, support::*};

const NOTE: &str = "quokka";
const CODE: &str = "WOMBAT-2027";

/// A real pod that logs all it can, and has met notes, codes and faults.
async fn busy_pod(world: &World) -> Process {
    let mut env = world.env("gasan");
    env.insert("TILBOT_LOG".into(), "info,tilbot=trace".into());
    let pod = world.spawn_with("gasan", &env).await;
    let mina = world.member("mina");
    let api = Api::at(&pod.url);
    mina.command(&format!("/til The {NOTE} is private")).await;
    mina.command(&format!("/til search {NOTE}")).await;
    mina.say(
        &world.channel("dev"),
        format!("A {NOTE} in a channel https://example.com/{NOTE}"),
    )
    .await;
    let drop = api
        .create(json!({ "title": "Coffee", "quantity": 1, "codes": [CODE] }))
        .await;
    assert_eq!(api.claim(&drop, "customer").await.1["code"], CODE);
    world.cli(&["schedule", "run", "weekly-digest"]).await.ok();
    world.settle().await;

    assert_ne!(
        api.post(
            "/drops",
            json!({ "title": "Again", "quantity": 1, "codes": [CODE] })
        )
        .await
        .0,
        201
    );
    mina.send_raw(
        format!("{{\"event\": {{\"type\": \"message\", \"channel\": [\"{NOTE}\"]}}}}"),
        Signature::Valid,
    )
    .await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::Error("restricted_action")));
    mina.dm(format!("A {NOTE} in a draft")).await;
    world.settle().await;
    // The database refuses a row that holds the text, and PostgreSQL's error quotes that row in its
    // detail.
    let refuse_notes = match world.store.is_embedded() {
        false => sql!("ALTER TABLE notes ADD CONSTRAINT refused CHECK (FALSE) NOT VALID"),
        true => sql!(
            "CREATE TRIGGER refused BEFORE INSERT ON notes BEGIN SELECT RAISE(ABORT, 'refused'); END"
        ),
    };
    world.ctx.db.run(refuse_notes).await.unwrap();
    assert_lacks!(
        mina.command(&format!("/til Another {NOTE}")).await.body,
        "Saved"
    );
    pod
}

#[tokio::test]
async fn a_failed_request_is_logged_with_its_id_even_if_only_errors_are() {
    let world = World::without_pods().await;
    let mut env = world.env("gasan");
    // The harness waits for the line that says that the pod is serving.
    env.insert("TILBOT_LOG".into(), "error,tilbot::app=info".into());
    let pod = world.spawn_with("gasan", &env).await;
    let hide_notes = sql!("ALTER TABLE notes RENAME TO away");
    world.ctx.db.run(hide_notes).await.unwrap();

    world.member("mina").command("/til A note").await;

    let lines = pod.log_lines();
    let failure = lines
        .iter()
        .find(|line| line["message"] == "a request failed")
        .unwrap();
    assert_eq!(failure["span"]["request_id"].as_str().unwrap().len(), 16);
}

#[tokio::test]
async fn logs_are_json_with_region_and_request_id_and_neither_they_nor_metrics_hold_a_secret() {
    let world = World::without_pods().await;
    let pod = busy_pod(&world).await;
    let lines = pod.log_lines();
    let metrics = pod.ops("/metrics").await.1;

    assert!(
        pod.log()
            .lines()
            .take(lines.len())
            .all(|line| line.starts_with("{\"region\":\"gasan\","))
    );
    let failure = lines
        .iter()
        .find(|line| line["message"] == "a request failed")
        .unwrap();
    assert_eq!(failure["span"]["request_id"].as_str().unwrap().len(), 16);
    assert!(
        metrics
            .lines()
            .all(|line| !line.starts_with("tilbot_") || line.contains("region=\"gasan\""))
    );
    for secret in [
        NOTE,
        CODE,
        API_TOKEN,
        &world.slack.bot_token(),
        tilbot::sim::SIGNING_SECRET,
        "xapp-",
    ] {
        assert_lacks!(pod.log(), secret);
        assert_lacks!(metrics, secret);
    }
}

#[tokio::test]
async fn every_metric_that_an_alert_reads_is_served() {
    let world = World::without_pods().await;
    let pod = busy_pod(&world).await;
    let metrics = pod.ops("/metrics").await.1;

    let rules = include_str!("../../manifests/monitoring/alerts.yaml");
    let words = rules.split(|letter: char| !letter.is_ascii_lowercase() && letter != '_');
    let mut read: BTreeSet<&str> = words.filter(|word| word.starts_with("tilbot_")).collect();
    let env = world.env("gasan");
    for (metric, needs) in [
        ("tilbot_redis_up", "REDIS_URL"),
        ("tilbot_socket_connected", "SLACK_APP_TOKEN"),
        ("tilbot_socket_strays", "SLACK_APP_TOKEN"),
    ] {
        // Where it does not apply it is absent, so that its alert stays quiet.
        assert_eq!(metrics.contains(metric), !env[needs].is_empty());
        assert!(read.remove(metric));
    }
    read.iter()
        .for_each(|metric| assert_contains!(metrics, format!("\n{metric}{{")));
    for expected in [
        "outcome=\"ok\"",
        "status=\"succeeded\"",
        "le=\"1\"",
        "tilbot_outbox_parked{region=\"gasan\"} 1",
    ] {
        assert_contains!(metrics, expected);
    }
    assert_contains!(metrics, "tilbot_slack_token_refused{region=\"gasan\"} 0");
    world.slack.revoke_token();
    world.member("joon").command("/til help").await;
    assert_contains!(
        pod.ops("/metrics").await.1,
        "tilbot_slack_token_refused{region=\"gasan\"} 1"
    );
}

/// Asks each pod for the setup form, which only admins get.
async fn is_admin(world: &World, person: &Member) -> bool {
    let mut answers = Vec::new();
    for pod in ["gasan", "pangyo"] {
        person.via(pod).forge_click("admin:setup", "").await;
        world.settle().await;
        let shown = person.modal().unwrap().text();

        answers.push(shown.contains("Tech channels"));
        person.close_modal().await;
    }
    assert_eq!(answers[0], answers[1]);
    answers[0]
}

#[tokio::test]
async fn a_named_list_replaces_the_workspaces_admins_and_takes_effect_at_once() {
    let world = World::new().await;
    let owner = world.add(Person::new("owner").owner());
    let mina = world.member("mina");
    assert!(is_admin(&world, &owner).await && !is_admin(&world, &mina).await);

    world.set("admins", mina.id()).await;
    assert!(!is_admin(&world, &owner).await && is_admin(&world, &mina).await);

    world.set("admins", owner.id()).await;
    assert!(!is_admin(&world, &mina).await);
}

#[tokio::test]
async fn admin_rights_are_lost_within_a_minute_with_no_event_even_while_slack_is_not_answering() {
    let world = World::new().await;
    world.slack.set_events(Events::Drop);
    let demote: fn(&mut Person) = |person| *person = Person::new("demoted");
    let deactivate: fn(&mut Person) = |person| *person = person.clone().deactivated();

    for (name, change, slack_answers) in [
        ("mina", demote, true),
        ("joon", demote, false),
        ("sora", deactivate, true),
    ] {
        let admin = world.admin(name);
        if name == "sora" {
            world.set("admins", admin.id()).await;
        }
        assert!(is_admin(&world, &admin).await);
        admin.update(change).await;
        if !slack_answers {
            world
                .slack
                .on("users.info")
                .always()
                .inject(Fault::Fail(Failure::Status(503)));
        }
        // Use keeps nothing alive: this is the last moment at which a pod may renew its memory.
        world.advance(TimeDelta::seconds(43)).await;
        admin.forge_click("home:tab:admin", "").await;
        world.advance(TimeDelta::seconds(16)).await;

        assert!(!is_admin(&world, &admin).await, "{name}");
        world.slack.heal();
    }
}
