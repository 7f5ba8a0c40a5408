//! A database that has forgotten commits, and work that stops its pod. The slow suites promote real
//! standbys.

use tilbot::{
    outbox::{self, State, review},
    workspace::{pods, set_aside},
};

use crate::{
    assert_contains, assert_lacks,
    drops_slack::claim,
    outbox::{PAST_THE_LEASE, POST, entry, key, operator, post, queue, said, send},
    support::*,
};

const HISTORY: &str = "conversations.history";

async fn run(world: &World, statement: &'static str) {
    world.ctx.db.run(sql!(statement)).await.unwrap();
}

/// What a promotion looks like from SQL. Nothing is claimed from here until a pod has recovered.
async fn change_lineage(world: &World) {
    run(world, "UPDATE continuity SET lineage_id = 'another'").await;
}

async fn recoveries(world: &World) -> i64 {
    world
        .count(sql!("SELECT count(*) FROM audit WHERE action = 'recover'"))
        .await
}

async fn until_recovery(world: &World, number: i64) {
    eventually("a pod has recovered", async || {
        (recoveries(world).await == number).then_some(())
    })
    .await;
}

async fn add_standup(world: &World) -> Channel {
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
    general
}

async fn create_drop(world: &World, codes: &[&str]) -> String {
    Api::of(world)[0]
        .create(json!({ "title": "Coffee", "quantity": codes.len(), "codes": codes }))
        .await
}

#[tokio::test]
async fn a_run_that_is_merely_late_does_not_look() {
    let world = World::new().await;
    let general = add_standup(&world).await;

    world.at("2027-01-06 11:10").await;

    assert_eq!(general.bot_messages().len(), 1);
    assert!(
        world
            .slack
            .calls_to(HISTORY)
            .iter()
            .all(|call| call.args["channel"] != json!(general.id()))
    );
}

#[tokio::test]
async fn a_forgotten_run_and_a_forgotten_send_are_not_repeated_and_an_unsent_message_goes_once_it_is_safe()
 {
    let mut world = World::new().await;
    let general = add_standup(&world).await;
    let dev = world.channel("dev");
    let quiet = world.channel("quiet").invite_bot();
    world.at("2027-01-06 11:00").await;
    send(&world, [post(&dev, "sent")]).await;
    world.stop_pods().await;
    run(&world, "DELETE FROM outbox").await;
    let standup = sql!("(SELECT id FROM schedules WHERE name = 'standup')");
    world
        .ctx
        .db
        .run(sql!(
            "UPDATE runs SET status = 'pending', attempt = 0 WHERE schedule = $1",
            standup
        ))
        .await
        .unwrap();
    queue(&world, [post(&dev, "sent"), post(&quiet, "unsent")]).await;
    change_lineage(&world).await;
    world.slack.take_calls();

    world.start_pods().await;
    assert!(
        world.slack.calls_to(POST).is_empty(),
        "a forgotten send may still be on its way"
    );
    world.advance(PAST_THE_LEASE).await;

    assert_eq!(
        (general.bot_messages().len(), said(&dev), said(&quiet)),
        (1, vec!["sent".into()], vec!["unsent".into()])
    );
    assert_eq!(
        (world.slack.calls_to(POST).len(), recoveries(&world).await),
        (1, 1)
    );
}

#[tokio::test]
async fn nothing_is_claimed_until_the_recovery_has_succeeded() {
    let world = World::new().await;
    let general = add_standup(&world).await;
    let mina = world.member("mina");
    let drop = create_drop(&world, &["AB12"]).await;
    world
        .slack
        .on(HISTORY)
        .in_channel(&world.channel("digest"))
        .always()
        .inject(Fault::Fail(Failure::Status(500)));
    change_lineage(&world).await;

    world.jump(TimeDelta::hours(1)).await;
    queue(&world, [post(&world.channel("dev"), "waits")]).await;
    mina.command("/til").await;
    assert_eq!(Api::of(&world)[0].outcome(&drop, "early").await, "pending");
    assert_contains!(
        world.cli(&["drop", "close", &drop]).await.error(),
        "failed over"
    );
    tokio::time::sleep(std::time::Duration::from_millis(1200)).await;
    assert!(world.slack.calls_to(POST).is_empty());
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM outbox WHERE run IS NOT NULL"))
            .await,
        0
    );

    world.slack.heal();
    until_recovery(&world, 1).await;
    world.advance(PAST_THE_LEASE).await;
    let arrived = [general, world.channel("dev"), mina.dm_channel()]
        .map(|channel| channel.bot_messages().len());
    assert_eq!(arrived, [1, 1, 1]);
}

#[tokio::test]
async fn a_pod_notices_by_its_heartbeat_that_the_same_server_has_gone_back() {
    let world = World::new().await;
    let drop = create_drop(&world, &["AB12"]).await;

    run(&world, "UPDATE pods SET trusted_at = trusted_at - 60000").await;

    assert_ne!(Api::of(&world)[0].outcome(&drop, "late").await, "won");
    until_recovery(&world, 1).await;
    world.advance(PAST_THE_LEASE).await;
    assert_eq!(
        Api::of(&world)[1].get(&format!("/drops/{drop}")).await.1["status"],
        "paused"
    );
    assert_eq!(recoveries(&world).await, 1, "one recovery serves every pod");
}

#[tokio::test]
async fn a_heartbeat_that_was_pruned_is_no_sign_of_a_loss() {
    let world = World::without_pods().await;
    pods::beat(&world.ctx).await.unwrap();
    world.jump(TimeDelta::days(2)).await;

    assert_eq!(
        world.ctx.db.execute("prune", pods::prune()).await.unwrap(),
        1
    );

    let holds = tilbot::db::scalar::<bool>(pods::continuity::holds(&world.ctx));
    assert!(world.ctx.db.fetch_one("check", holds).await.unwrap());
}

#[tokio::test]
async fn an_admin_is_told_of_a_paused_drop_and_resumes_it_in_slack() {
    let world = World::new().await;
    let ara = world.admin("ara");
    let mina = world.member("mina");
    let dev = world.channel("dev");
    ara.open_home().await;
    let coffee = json!({ "title": "Coffee", "quantity": 1, "codes": ["AB12"], "channel": dev.id().to_string() });
    let drop = Api::of(&world)[0].create(coffee).await;
    let announcement = dev.shows("1 of 1 left").await;
    world.settle().await;

    change_lineage(&world).await;
    ara.sees_dm("Drops paused: 1").await;
    assert_lacks!(dev.shows("Paused").await.text(), "[Claim]");
    mina.on(&announcement)
        .forge_click("drop:claim", &drop)
        .await;
    mina.sees_ephemeral("paused").await;
    ara.on_home().forge_click("drop:resume", &drop).await;

    assert_contains!(
        claim(&world, &mina, &dev.shows("1 of 1 left").await).await,
        "AB12"
    );
}

#[tokio::test]
async fn withheld_codes_never_come_back_and_drops_that_are_not_open_are_left_alone() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let ended = api
        .create(json!({ "title": "Old", "quantity": 1, "closes_at": "2027-01-06T03:00:00Z" }))
        .await;
    let later = api
        .create(json!({ "title": "Next", "quantity": 1, "opens_at": "2027-02-01T03:00:00Z" }))
        .await;
    world.at("2027-01-08 10:00").await;
    let drop = create_drop(&world, &["AB12", "CD34"]).await;
    let status = async |id: &str| api.get(&format!("/drops/{id}")).await.1["status"].clone();
    change_lineage(&world).await;
    until_recovery(&world, 1).await;
    assert_eq!(
        [
            status(&ended).await,
            status(&later).await,
            status(&drop).await
        ],
        ["closed", "not_open", "paused"]
    );
    assert_contains!(
        world
            .cli(&["drop", "top-up", &drop, "--to", "3"])
            .await
            .error(),
        "is paused"
    );

    world.cli(&["drop", "withhold", &drop]).await.ok();
    assert_contains!(
        world.cli(&["drop", "resume", &drop]).await.error(),
        "not paused"
    );
    std::fs::write(world.folder.path().join("new.txt"), "EF56\n").unwrap();
    world
        .cli(&["drop", "reopen", &drop, "--left", "1", "--codes", "new.txt"])
        .await
        .ok();
    change_lineage(&world).await;
    until_recovery(&world, 2).await;
    world.cli(&["drop", "resume", &drop]).await.ok();

    assert_eq!(api.claim(&drop, "mina").await.1["code"], "EF56");
    assert_eq!(
        world
            .cli(&["drop", "withheld", &drop, "--json"])
            .await
            .json(),
        json!(["AB12", "CD34"])
    );
}

#[tokio::test]
async fn recover_finds_a_forgotten_digest_and_message_several_pages_back() {
    let mut world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let digest = world.channel("digest");
    world.at("2027-01-10 20:00").await;
    mina.say(
        &dev,
        "Partial indexes skip the rows that no query wants https://example.com/indexes",
    )
    .await;
    world.at("2027-01-11 09:00").await;
    digest.shows("Partial indexes").await;
    send(&world, [post(&digest, "sent")]).await;
    for number in 0..9 {
        mina.say(&digest, format!("Chatter {number}")).await;
    }
    world.stop_pods().await;
    for forget in [
        "DELETE FROM digest_entries",
        "DELETE FROM digests",
        "DELETE FROM digest_cursors",
        "DELETE FROM outbox",
    ] {
        run(&world, forget).await;
    }
    queue(&world, [post(&digest, "sent")]).await;
    world.slack.configure(|config| config.page_size = 3);
    world.slack.take_calls();

    assert_contains!(
        world.cli(&["recover"]).await.ok(),
        "The next digest starts at 2027-01-11T09:00"
    );
    assert_eq!(world.slack.calls_to(HISTORY).len(), 4);
    world.start_pods().await;
    world.advance(PAST_THE_LEASE).await;

    assert_eq!(
        (
            entry(&world, "sent").await.state,
            world.slack.calls_to(POST).len()
        ),
        (State::Sent, 0)
    );
}

#[tokio::test]
async fn a_message_whose_pod_keeps_stopping_is_parked_and_named_and_can_be_retried() {
    let mut world = World::without_pods().await;
    let dev = world.channel("dev");
    let general = world.channel("general").invite_bot();
    outbox::send(
        &world.ctx,
        [
            post(&dev, "fatal"),
            post(&dev, "behind"),
            post(&general, "bystander"),
        ],
    )
    .await
    .unwrap();
    for (text, takeovers) in [("fatal", 4_i64), ("bystander", 2)] {
        let abandoned = sql!(
            "UPDATE outbox SET state = 'sending', takeovers = $2 WHERE key = $1",
            key(text),
            takeovers
        );
        world.ctx.db.run(abandoned).await.unwrap();
    }

    world.start_pods().await;

    let fatal = entry(&world, "fatal").await;
    assert_eq!(
        (fatal.state, fatal.error.as_deref()),
        (State::Parked, Some("stops_its_pod"))
    );
    assert_eq!([said(&dev), said(&general)], [["behind"], ["bystander"]]);
    assert_contains!(
        world.cli(&["doctor"]).await.stdout,
        format!("outbox message {}", fatal.id)
    );
    review::retry(&world.ctx, &operator(), fatal.id, None)
        .await
        .unwrap();
    world.settle().await;
    assert_eq!(said(&dev), ["behind", "fatal"]);
    assert!(set_aside::list(&world.ctx.db).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_pod_that_read_the_drop_before_an_erasure_began_gives_that_person_no_coupon() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mina = world.member("mina");
    let joon = world.member("joon");
    Api::of(&world)[0]
        .create(json!({ "title": "Coffee", "quantity": 2, "channel": dev.id().to_string() }))
        .await;
    let announcement = dev.shows("2 of 2 left").await;
    claim(&world, &joon.via("gasan"), &announcement).await;
    let begun = sql!(
        "INSERT INTO erasures (person, at, under_way) VALUES ($1, :now, TRUE)",
        mina.id().to_string()
    );
    world.ctx.db.run(begun).await.unwrap();

    assert_contains!(
        claim(&world, &mina.via("gasan"), &announcement).await,
        "your data was erased"
    );

    assert_eq!(world.count(sql!("SELECT count(*) FROM claims")).await, 1);
}
