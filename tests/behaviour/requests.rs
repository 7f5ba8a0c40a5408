//! Bad input at the door.

use crate::{assert_contains, support::*};

fn command_body(member: &Member) -> String {
    format!(
        "command=%2Ftil&text=signed+note&user_id={}&team_id={}&trigger_id=1.2",
        member.id(),
        tilbot::sim::TEAM_ID
    )
}

async fn notes(world: &World) -> i64 {
    world.count(sql!("SELECT count(*) FROM notes")).await
}

/// Signatures and raw bodies exist only over HTTP.
async fn over_http() -> World {
    let mut world = World::without_pods().await;
    let mut env = world.env("gasan");
    env.remove("SLACK_APP_TOKEN");
    env.insert(
        "SLACK_SIGNING_SECRET".into(),
        tilbot::sim::SIGNING_SECRET.into(),
    );
    world.start_pod("gasan", &env).await;
    world
}

#[tokio::test]
async fn a_wrong_or_stale_signature_gets_401_and_changes_nothing() {
    let world = over_http().await;
    let mina = world.member("mina");
    let skewed = |seconds| Signature::Skewed(TimeDelta::seconds(seconds));

    for signature in [
        Signature::WrongSecret,
        Signature::Missing,
        skewed(-305),
        skewed(305),
    ] {
        assert_eq!(
            mina.send_raw(command_body(&mina), signature).await.status,
            401
        );
    }
    assert_eq!(notes(&world).await, 0);

    assert_eq!(
        mina.send_raw(command_body(&mina), skewed(-290))
            .await
            .status,
        200
    );
    assert_eq!(notes(&world).await, 1);
}

#[tokio::test]
async fn a_command_delivered_twice_saves_one_note() {
    let world = over_http().await;
    let mina = world.member("mina");
    let send = || mina.send_raw(command_body(&mina), Signature::Valid);

    let (first, second) = tokio::join!(send(), send());

    assert!(first.is_ok() && second.is_ok());
    assert_eq!(notes(&world).await, 1);
}

#[tokio::test]
async fn slacks_own_checks_are_answered() {
    let world = over_http().await;
    let mina = world.member("mina");

    let challenge = mina
        .send_raw(
            r#"{"type":"url_verification","challenge":"abc"}"#,
            Signature::Valid,
        )
        .await;

    assert_eq!(challenge.json()["challenge"], "abc");
    assert!(
        mina.send_raw("ssl_check=1&token=x", Signature::Valid)
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn malformed_and_unknown_payloads_never_stop_a_pod() {
    let world = over_http().await;
    let mina = world.member("mina");
    let deep = format!(
        r#"{{"event":{}1{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let malformed = [
        "",
        "{",
        "payload=",
        "payload=%7B%7D",
        "text=only",
        r#"{"event":{"type":"message"}}"#,
        &deep,
    ];
    let unknown = [
        r#"{"type":"app_rate_limited"}"#,
        r#"{"event":{"type":"never_heard_of"}}"#,
    ];

    for body in malformed {
        assert_eq!(
            mina.send_raw(body, Signature::Valid).await.status,
            400,
            "{body:.40}"
        );
    }
    for body in unknown {
        assert_eq!(
            mina.send_raw(body, Signature::Valid).await.status,
            200,
            "{body}"
        );
    }

    mina.open_home().await;
    mina.forge_click("from:an:old:version", "").await;
    mina.sees_modal("out of date").await;
}

#[tokio::test]
async fn with_the_database_away_the_person_is_told_and_gets_their_text_back() {
    let mut world = World::without_pods().await;
    if world.store.is_embedded() {
        return;
    }
    let database = Proxy::before(&world.store.database_url).await;
    world.store.database_url = database.url.clone();
    world.start_pods().await;
    let mina = world.member("mina");
    mina.command("/til editable").await;
    mina.on_home().click("Edit").await;
    mina.fill("Note", "hard-won words").await;
    world.settle().await;

    database.go_down();
    let (command, form, event) = tokio::join!(
        mina.command("/til a precious insight"),
        mina.submit(),
        mina.dm("a draft")
    );

    assert!(command.is_ok() && form.is_ok() && !event.ack.is_ok());
    mina.sees_ephemeral("a precious insight").await;
    assert_eq!(mina.modal().unwrap().errors().len(), 1);
    assert_contains!(mina.modal().unwrap().text(), "hard-won words");

    database.heal();
    // Slack tries again after one minute and after five.
    for minutes in [1, 5] {
        world.advance(TimeDelta::minutes(minutes)).await;
    }
    mina.sees_dm("This is now a draft").await;
}
