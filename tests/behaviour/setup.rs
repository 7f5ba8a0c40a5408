use crate::{assert_contains, support::*};

#[tokio::test]
async fn an_admin_sets_the_bot_up_without_touching_a_file() {
    let mut world = World::untouched().await;
    world.start_pods().await;
    let dev = world.channel("dev");
    let news = world.channel("news");
    let alex = world.add(Person::new("alex").admin().tz("Europe/Berlin", 3600));

    alex.open_home().await;
    alex.click("Admin").await;
    alex.click("Set up").await;
    alex.pick("Tech channels", &["#dev"]).await;
    alex.fill("Digest channel", "#news").await;
    alex.submit().await;

    alex.sees_home("Europe/Berlin").await;
    assert!(dev.has_bot() && news.has_bot());
    let settings = world.cli(&["settings", "list", "--json"]).await.json();
    assert_eq!(
        (&settings["locale"], &settings["tech-channels"]),
        (&json!("en"), &json!(dev.id().to_string()))
    );
    let reminder_at = world
        .count(sql!(
            "SELECT next_at FROM schedules WHERE name = 'til-reminder'"
        ))
        .await;
    assert_eq!(
        reminder_at,
        seoul("2027-01-08T19:00:00+01:00").timestamp_millis()
    );
    assert_contains!(
        world.cli(&["audit"]).await.ok(),
        format!("slack:{}", alex.id())
    );
}

#[tokio::test]
async fn a_mistake_in_the_form_is_shown_under_its_field() {
    let world = World::new().await;
    let mina = world.admin("mina");
    mina.open_home().await;
    mina.click("Admin").await;
    mina.click("Change").await;

    mina.fill("Time zone", "Asia/Pangyo").await;

    let answer = mina.submit().await.json();
    assert_contains!(
        answer["errors"]["timezone"].as_str().unwrap(),
        "Asia/Pangyo"
    );
}

#[tokio::test]
async fn tech_channels_must_be_public_and_ours_alone() {
    let world = World::without_pods().await;
    let refusals = [
        (
            world
                .channel("secret")
                .invite_bot()
                .make_private()
                .id()
                .to_string(),
            "is private",
        ),
        (
            world.channel("partners").share().id().to_string(),
            "another company",
        ),
        (
            world.channel("old").archive().id().to_string(),
            "is archived",
        ),
        ("C0MISSING".into(), "cannot see"),
        ("#dev".into(), "not a channel id"),
    ];

    for (channel, reason) in refusals {
        assert_contains!(
            world
                .cli(&["settings", "set", "tech-channels", &channel])
                .await
                .error(),
            reason
        );
    }
}

#[tokio::test]
async fn running_pods_follow_a_setting_within_five_seconds() {
    let world = World::new().await;

    world.cli(&["settings", "set", "locale", "ko"]).await.ok();

    let followed = eventually("the pods follow", async || {
        world
            .pods
            .iter()
            .all(|pod| pod.ctx.settings().locale.to_string() == "ko")
            .then_some(())
    });
    tokio::time::timeout(std::time::Duration::from_secs(5), followed)
        .await
        .unwrap();
}

#[tokio::test]
async fn the_settings_follow_a_changed_channel_id() {
    let world = World::new().await;

    let digest = world.channel("digest").change_id();
    world.settle().await;

    assert_eq!(
        world.cli(&["settings", "list", "--json"]).await.json()["digest-channel"],
        digest.id().to_string()
    );
}

#[tokio::test]
async fn the_manifest_asks_for_the_scopes_that_the_tests_run_with() {
    let folder = tempfile::tempdir().unwrap();

    let manifest = run(
        folder.path(),
        &Env::new(),
        &["manifest", "--url", "https://til.example.com"],
    )
    .await
    .json();

    let mut granted = tilbot::sim::Config::default().scopes;
    granted.sort();
    assert_eq!(manifest["oauth_config"]["scopes"]["bot"], json!(granted));
    assert_eq!(
        manifest["settings"]["interactivity"]["request_url"],
        "https://til.example.com/slack/events"
    );
}
