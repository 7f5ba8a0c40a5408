//! Real `tilbot serve` processes.

use std::time::Duration;

use crate::{assert_contains, assert_lacks, support::*};

#[tokio::test]
async fn two_pods_keep_one_state_and_each_job_has_one_effect() {
    let world = World::without_pods().await;
    let _pods = tokio::join!(world.spawn("gasan"), world.spawn("pangyo"));
    let mina = world.member("mina");

    mina.via("gasan")
        .command("/til Partial indexes only cover the rows that match")
        .await;
    assert_contains!(
        mina.via("pangyo").open_home().await.text(),
        "Partial indexes"
    );
    mina.via("pangyo").on_home().click("Share").await;
    mina.via("gasan").click("My archive").await;
    // Views from before the click may still be on their way. After them, no view may show another
    // tab.
    mina.sees_tab("My archive").await;
    world.settle().await;
    world.slack.quiet(Duration::from_millis(1500)).await;
    world.slack.take_calls();
    assert_eq!(
        mina.via("pangyo").open_home().await.selected_tab(),
        "My archive"
    );
    mina.dm("half an idea").await;
    world.settle().await;
    for published in world.slack.calls_to("views.publish") {
        let tabs = published.args["view"]["blocks"][0]["elements"]
            .as_array()
            .unwrap();
        assert_eq!(
            tabs.iter().find(|tab| tab["style"] == "primary").unwrap()["text"]["text"],
            "My archive"
        );
    }

    for time in ["2027-01-08 19:00", "2027-01-09 00:00", "2027-01-11 09:00"] {
        world.at(time).await;
    }

    let reminders = mina
        .dm_channel()
        .bot_messages()
        .iter()
        .filter(|message| message.text().contains('⏰'))
        .count();
    assert_eq!(reminders, 1);
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM notes WHERE state = 'trashed' AND revision = 1"
            ))
            .await,
        1
    );
    let [digest] = world.channel("digest").bot_messages().try_into().unwrap();
    assert_contains!(digest.text(), "Partial indexes");
    for job in ["til-reminder", "til-cleanup", "weekly-digest"] {
        let history = world
            .cli(&["schedule", "history", job, "--json"])
            .await
            .json();
        let statuses: Vec<_> = history
            .as_array()
            .unwrap()
            .iter()
            .map(|run| &run["status"])
            .collect();
        assert_eq!(statuses, ["succeeded"], "{job}");
    }
}

#[tokio::test]
async fn pods_that_start_together_on_an_empty_database_all_come_up() {
    let world = World::untouched().await;
    let folder = tempfile::tempdir().unwrap();
    let mut env = world.env("any");
    env.insert(
        "DATABASE_URL".into(),
        Store::chosen(folder.path()).await.database_url,
    );

    let pods = futures::future::join_all((0..4).map(|_| Process::serve(folder.path(), &env))).await;

    for pod in &pods {
        assert_eq!(pod.ops("/readyz").await.0, 200);
    }
}

#[tokio::test]
async fn with_no_urls_a_pod_keeps_its_notes_in_the_users_data_folder() {
    let world = World::untouched().await;
    world.slack.set(chrono::Utc::now());
    let mut env = world.env("local");
    env.retain(|name, _| name != "DATABASE_URL" && name != "REDIS_URL");
    let mina = world.member("mina");

    let mut pod = world.spawn_with("local", &env).await;
    mina.command("/til survives a restart").await;
    pod.terminate().await;
    let _pod = world.spawn_with("local", &env).await;

    mina.command("/til search survives").await;
    assert_contains!(
        mina.sees_ephemeral("1 match").await.text(),
        "survives a restart"
    );
}

#[tokio::test]
async fn bad_configuration_stops_the_start_with_every_problem_and_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join(".env"),
        "REDIS_URL=redis://:hunter2@localhost\nTILBOT_LISTEN=nowhere\n",
    )
    .unwrap();
    let env = Env::from([("SLACK_API_URL".into(), "http://127.0.0.1:9/api".into())]);

    let report = run(folder.path(), &env, &["serve"]).await.error();

    for name in [
        "SLACK_BOT_TOKEN",
        "SLACK_SIGNING_SECRET",
        "DATABASE_URL",
        "TILBOT_LISTEN",
    ] {
        assert_contains!(report, name);
    }
    assert_lacks!(report, "hunter2");
}
