//! Scheduled posts from the command line, and what the other schedule tests share.

use crate::{assert_contains, assert_lacks, support::*};

pub const WEEKDAYS: [&str; 2] = ["--cron", "30 9 * * MON-FRI"];

/// Adds a post to #team whose text is its name.
pub async fn add(world: &World, name: &str, options: &[&str]) -> Channel {
    let team = world.channel("team");
    world
        .cli(
            &[
                &[
                    "schedule",
                    "add",
                    name,
                    "--channel",
                    &team.id().to_string(),
                    "--text",
                    name,
                ],
                options,
            ]
            .concat(),
        )
        .await
        .ok();
    team
}

pub async fn schedule(world: &World, args: &[&str]) -> Output {
    world.cli(&[&["schedule"], args].concat()).await
}

pub async fn listed(world: &World, name: &str) -> Value {
    let all = schedule(world, &["list", "--json"]).await.json();
    all.as_array()
        .unwrap()
        .iter()
        .find(|listed| listed["name"] == name)
        .cloned()
        .unwrap_or_default()
}

/// Oldest first.
pub async fn statuses(world: &World, name: &str) -> Vec<String> {
    let history = schedule(world, &["history", name, "--json"]).await.json();
    history
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|run| run["status"].as_str().unwrap().to_owned())
        .collect()
}

pub fn texts(channel: &Channel) -> Vec<String> {
    channel.bot_messages().iter().map(Message::text).collect()
}

/// Opens a page of the Admin tab, and waits until it shows `text`.
pub async fn open_page(admin: &Member, page: &str, text: &str) -> String {
    admin.open_home().await;
    admin.on_home().click("Admin").await;
    admin.on_home().click(page).await;
    admin.sees_home(text).await.text()
}

#[tokio::test]
async fn a_post_arrives_once_and_its_history_says_when_and_where() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    assert!(team.has_bot());
    assert_eq!(
        listed(&world, "standup").await["next_at"],
        "2027-01-07T09:30:00+09:00"
    );

    world.at("2027-01-07 09:30").await;

    assert_eq!(texts(&team), ["standup"]);
    let run = &schedule(&world, &["history", "standup", "--json"])
        .await
        .json()[0];
    assert_eq!(
        (&run["scheduled_for"], &run["status"]),
        (&json!("2027-01-07T00:30:00Z"), &json!("succeeded"))
    );
    assert_eq!(
        (&run["messages"], &run["delivered"]),
        (&json!(1), &json!(1))
    );
    let table = schedule(&world, &["history", "standup"]).await.ok();
    assert_contains!(table, run["region"].as_str().unwrap());
    assert_contains!(table, "1 of 1");
    assert_eq!(listed(&world, "standup").await["last_status"], "succeeded");
}

#[tokio::test]
async fn only_those_picked_are_notified_whatever_the_text_says() {
    let world = World::new().await;
    let mina = world.member("mina").id();
    let joon = world.member("joon").id();
    let text = format!("**Hi** @channel <!everyone> <@{joon}> @joon [@joon](slack:user/{joon})");
    let team = add(&world, "hello", &WEEKDAYS).await;

    schedule(&world, &["set", "hello", "--text", &text])
        .await
        .ok();
    schedule(&world, &["run", "hello"]).await.ok();
    world.settle().await;
    schedule(
        &world,
        &["set", "hello", "--notify", &format!("@here,{mina}")],
    )
    .await
    .ok();
    schedule(&world, &["run", "hello"]).await.ok();
    world.settle().await;

    let posts = team.bot_messages();
    assert_contains!(posts[0].text(), "*Hi* @channel");
    assert_eq!(posts[0].notified(), [].into());
    assert_eq!(
        posts[1].notified(),
        ["!here".to_owned(), mina.to_string()].into()
    );
}

#[tokio::test]
async fn a_one_off_fires_once_in_its_own_zone_and_can_be_given_a_new_time() {
    let world = World::new().await;
    let team = add(
        &world,
        "launch",
        &["--at", "2027-01-07 09:00", "--tz", "Europe/Berlin"],
    )
    .await;

    world.at("2027-01-07 16:59").await;
    assert!(texts(&team).is_empty());
    world.at("2027-01-07 17:00").await;
    world.at("2027-01-08 17:00").await;
    assert_eq!(texts(&team), ["launch"]);
    assert_eq!(listed(&world, "launch").await["state"], "finished");

    schedule(&world, &["set", "launch", "--at", "2027-01-09 09:00"])
        .await
        .ok();
    assert_eq!(
        listed(&world, "launch").await["next_at"],
        "2027-01-09T09:00:00+01:00"
    );
}

#[tokio::test]
async fn bad_input_is_refused_with_its_field_and_reason_and_changes_nothing() {
    let world = World::without_pods().await;
    add(&world, "standup", &WEEKDAYS).await;
    let before = listed(&world, "standup").await;
    let archived = world.channel("old").archive().id().to_string();
    let long = "가".repeat(3001);
    let private = world.channel("secret").make_private().id().to_string();

    for (option, value, reason) in [
        ("--cron", "61 9 * * *", "minute field cannot be \"61\""),
        ("--cron", "0 9 30 2 *", "never fires"),
        ("--cron", "9 30", "5 fields"),
        ("--tz", "Seoul", "not a time zone"),
        ("--at", "2027-02-30 09:00", "not a day in the calendar"),
        ("--at", "2027-01-05 09:00", "has passed"),
        ("--days-off", "never", "run, skip and move"),
        ("--catch-up", "0m", "from 1m to 7d"),
        ("--channel", "#team", "not a channel id"),
        ("--channel", &archived, "#old is archived"),
        ("--channel", &private, "invite @tilbot"),
        ("--text", " ", "empty"),
        ("--text", &long, "the most is 3000"),
        ("--notify", "@everyone", "\"everyone\" is not"),
    ] {
        let error = schedule(&world, &["set", "standup", option, value])
            .await
            .error();
        assert_contains!(error, format!("{option}: "));
        assert_contains!(error, reason);
    }
    let team = world.channel("team").id().to_string();
    let named = async |name| {
        schedule(
            &world,
            &[
                "add",
                name,
                "--cron",
                "@daily",
                "--channel",
                &team,
                "--text",
                "x",
            ],
        )
        .await
        .error()
    };
    assert_contains!(named("standup").await, "already a schedule");
    assert_contains!(named("a:b").await, "A name has");
    assert_contains!(
        schedule(&world, &["add", "x", "--cron", "@daily", "--text", "x"])
            .await
            .error(),
        "--channel"
    );
    assert_contains!(
        schedule(&world, &["pause", "nothing"]).await.error(),
        "no schedule named"
    );
    assert_eq!(listed(&world, "standup").await, before);
}

#[tokio::test]
async fn a_built_in_job_can_be_retimed_but_not_removed_or_reworded() {
    let world = World::without_pods().await;

    schedule(&world, &["set", "til-reminder", "--cron", "0 18 * * THU"])
        .await
        .ok();

    let reminder = listed(&world, "til-reminder").await;
    assert_eq!(
        (&reminder["next_at"], &reminder["catch_up"]),
        (&json!("2027-01-07T18:00:00+09:00"), &json!("4h"))
    );
    assert_contains!(
        schedule(&world, &["remove", "til-reminder"]).await.error(),
        "built in"
    );
    assert_contains!(
        schedule(&world, &["set", "til-reminder", "--text", "x"])
            .await
            .error(),
        "only its times"
    );
    assert_contains!(
        schedule(&world, &["set", "til-reminder", "--at", "2027-02-01"])
            .await
            .error(),
        "must repeat"
    );
    assert_contains!(world.cli(&["audit"]).await.ok(), "schedule set");
}

#[tokio::test]
async fn next_needs_no_database_and_prints_the_zones_offset() {
    let folder = tempfile::tempdir().unwrap();
    let args = [
        "schedule",
        "next",
        "30 2 * * *",
        "--tz",
        "Europe/Berlin",
        "--after",
        "2027-03-27T00:00:00Z",
        "--count",
        "3",
    ];
    let env = Env::from([("SLACK_API_URL".into(), "http://127.0.0.1:9/api".into())]);

    let times = run(folder.path(), &env, &[&args[..], &["--json"]].concat())
        .await
        .json();

    assert_eq!(
        times,
        json!([
            "2027-03-27T02:30:00+01:00",
            "2027-03-28T03:00:00+02:00",
            "2027-03-29T02:30:00+02:00"
        ])
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_queued_post_is_cancelled_and_a_sent_one_retracted() {
    let world = World::new().await;
    let team = add(&world, "oops", &WEEKDAYS).await;

    world.at("2027-01-07 09:30").await;
    assert_eq!(texts(&team), ["oops"]);
    schedule(&world, &["retract", "oops"]).await.ok();
    world.settle().await;
    assert!(texts(&team).is_empty());
    assert_contains!(
        schedule(&world, &["retract", "oops"]).await.error(),
        "no channel post"
    );

    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(60)));
    world.at("2027-01-08 09:30").await;
    let queued = &world.cli(&["outbox", "list", "--json"]).await.json()[0];
    world
        .cli(&["outbox", "cancel", &queued["id"].to_string()])
        .await
        .ok();
    world.advance(TimeDelta::minutes(2)).await;
    assert!(texts(&team).is_empty());
}

#[tokio::test]
async fn a_removed_post_fires_no_more_and_what_it_posted_stays() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    world.at("2027-01-07 09:30").await;

    schedule(&world, &["remove", "standup"]).await.ok();
    world.at("2027-01-08 09:30").await;

    assert_eq!(texts(&team), ["standup"]);
    assert_lacks!(schedule(&world, &["list"]).await.ok(), "standup");
}

#[tokio::test]
async fn a_post_follows_its_channel_to_a_new_id_and_keeps_its_text() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    let text = format!("\"channel\":\"{}\"", team.id());
    schedule(&world, &["set", "standup", "--text", &text])
        .await
        .ok();

    let team = team.change_id();
    world.settle().await;
    world.at("2027-01-07 09:30").await;

    assert_eq!(texts(&team), [text]);
    assert_eq!(
        listed(&world, "standup").await["channel"],
        team.id().to_string()
    );
}
