//! Time as admins see it: outages, pauses, changed clocks and corrupt rows.

use crate::{assert_contains, schedules::*, support::*};

/// No pod runs until this time.
async fn outage_until(world: &mut World, local: &str) {
    world.stop_pods().await;
    world.jump(seoul(local) - world.now()).await;
    world.start_pods().await;
}

#[tokio::test]
async fn after_an_outage_each_schedule_keeps_to_its_own_window() {
    let mut world = World::new().await;
    let team = add(&world, "standup", &["--cron", "55 8 * * MON"]).await;
    add(
        &world,
        "timesheets",
        &["--cron", "55 8 * * MON", "--catch-up", "8h"],
    )
    .await;
    add(&world, "coffee", &["--cron", "50 13 * * MON"]).await;

    outage_until(&mut world, "2027-01-11 14:00").await;

    let mut posted = texts(&team);
    posted.sort();
    assert_eq!(posted, ["coffee", "timesheets"]);
    assert_eq!(statuses(&world, "standup").await, ["missed"]);
}

#[tokio::test]
async fn a_monday_digest_still_goes_out_once_on_monday_afternoon() {
    let mut world = World::new().await;
    world
        .member("mina")
        .say(
            &world.channel("dev"),
            "Partial indexes skip the rows that no query asks for",
        )
        .await;
    world.settle().await;

    outage_until(&mut world, "2027-01-11 15:00").await;
    world.advance(TimeDelta::hours(1)).await;

    assert_eq!(statuses(&world, "weekly-digest").await, ["succeeded"]);
    assert_eq!(world.channel("digest").messages().len(), 1);
}

#[tokio::test]
async fn a_week_of_outage_is_recorded_as_missed_and_arrives_as_one_post() {
    let mut world = World::new().await;
    let team = add(
        &world,
        "daily",
        &["--cron", "0 9 * * *", "--catch-up", "7d"],
    )
    .await;

    outage_until(&mut world, "2027-01-13 12:00").await;

    assert_eq!(texts(&team), ["daily"]);
    assert_eq!(
        statuses(&world, "daily").await,
        [&["missed"; 6][..], &["succeeded"]].concat()
    );
}

#[tokio::test]
async fn a_post_that_slack_holds_up_expires_with_its_window() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::RateLimited(1200)));

    world.at("2027-01-07 09:30").await;
    world.at("2027-01-07 10:00").await;

    assert!(texts(&team).is_empty());
    assert_eq!(
        world
            .cli(&["outbox", "list", "--all", "--json"])
            .await
            .json()[0]["state"],
        "expired"
    );
}

#[tokio::test]
async fn resuming_and_retiming_fire_nothing_from_the_past() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    schedule(&world, &["pause", "standup"]).await.ok();
    world.at("2027-01-07 09:31").await;

    schedule(&world, &["resume", "standup"]).await.ok();
    world.settle().await;
    schedule(&world, &["set", "standup", "--cron", "29 9 * * *"])
        .await
        .ok();
    world.settle().await;
    assert!(texts(&team).is_empty());

    world.at("2027-01-08 09:29").await;
    assert_eq!(texts(&team), ["standup"]);
}

#[tokio::test]
async fn skip_leaves_out_one_occurrence_and_records_it() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;

    assert_contains!(
        schedule(&world, &["skip", "standup"]).await.ok(),
        "next run 2027-01-08T09:30"
    );
    world.at("2027-01-07 09:30").await;
    world.at("2027-01-08 09:30").await;

    assert_eq!(texts(&team), ["standup"]);
    assert_eq!(statuses(&world, "standup").await, ["skipped", "succeeded"]);
}

#[tokio::test]
async fn a_pause_until_a_date_ends_by_itself() {
    let world = World::new().await;
    let team = add(&world, "standup", &WEEKDAYS).await;
    assert_contains!(
        schedule(&world, &["pause", "standup", "--until", "2027-01-05"])
            .await
            .error(),
        "has passed"
    );

    assert_contains!(
        schedule(&world, &["pause", "standup", "--until", "2027-01-11"])
            .await
            .ok(),
        "paused"
    );
    world.at("2027-01-08 09:30").await;
    assert!(texts(&team).is_empty());
    world.at("2027-01-11 09:30").await;

    assert_eq!(statuses(&world, "standup").await, ["succeeded"]);
    assert_eq!(listed(&world, "standup").await["state"], "active");
}

#[tokio::test]
async fn a_daily_post_arrives_once_on_both_daylight_saving_days() {
    let world = World::new().await;
    let days = [
        (
            "spring",
            "30 2 * * *",
            [
                "2027-03-14T00:00-05:00",
                "2027-03-14T03:00-04:00",
                "2027-03-14T03:30-04:00",
            ],
        ),
        (
            "autumn",
            "30 1 * * *",
            [
                "2027-11-07T00:00-04:00",
                "2027-11-07T01:30-04:00",
                "2027-11-07T01:30-05:00",
            ],
        ),
    ];
    for (name, cron, [midnight, due, again]) in days {
        world.at(midnight).await;
        let team = add(&world, name, &["--cron", cron, "--tz", "America/New_York"]).await;
        for time in [due, again] {
            world.at(time).await;
            assert_eq!(statuses(&world, name).await, ["succeeded"], "{time}");
        }
        assert_eq!(texts(&team).iter().filter(|text| *text == name).count(), 1);
        schedule(&world, &["remove", name]).await.ok();
    }
}

#[tokio::test]
async fn built_in_jobs_follow_the_workspace_zone_and_a_post_keeps_its_own() {
    let world = World::new().await;
    add(
        &world,
        "standup",
        &["--cron", "30 9 * * *", "--tz", "Asia/Seoul"],
    )
    .await;

    world.set("timezone", "Europe/Berlin").await;

    assert_eq!(
        listed(&world, "til-reminder").await["next_at"],
        "2027-01-08T19:00:00+01:00"
    );
    assert_eq!(
        listed(&world, "standup").await["next_at"],
        "2027-01-07T09:30:00+09:00"
    );
    world.at("2027-01-08 19:00").await;
    assert!(statuses(&world, "til-reminder").await.is_empty());
    world.at("2027-01-08T19:00+01:00").await;
    assert_eq!(statuses(&world, "til-reminder").await, ["succeeded"]);
}

#[tokio::test]
async fn a_corrupt_row_stops_only_itself_and_can_be_mended_or_removed() {
    let world = World::new().await;
    let team = add(&world, "sound", &WEEKDAYS).await;
    for name in ["bad-cron", "bad-zone", "bad-text"] {
        add(
            &world,
            name,
            &[&WEEKDAYS[..], &["--tz", "Asia/Tokyo"]].concat(),
        )
        .await;
    }
    for damage in [
        "cron = '?' WHERE name = 'bad-cron'",
        "zone = 'Mars' WHERE name = 'bad-zone'",
        "payload = '{' WHERE name = 'bad-text'",
    ] {
        world
            .ctx
            .db
            .run(sql!("UPDATE schedules SET $1", sql!(damage)))
            .await
            .unwrap();
    }

    world.at("2027-01-07 09:30").await;

    assert_eq!(texts(&team), ["sound"]);
    for name in ["bad-cron", "bad-zone", "bad-text"] {
        assert_eq!(listed(&world, name).await["state"], "broken");
        assert_contains!(schedule(&world, &["run", name]).await.error(), "is broken");
    }
    let ara = world.admin("ara");
    assert_contains!(
        open_page(&ara, "Schedules", "Broken").await,
        "\"Mars\" is not a time zone"
    );
    ara.near("bad-zone").click("Edit").await;
    ara.sees_modal("[Weekdays ▾]").await;
    ara.submit().await;
    ara.submit().await;
    schedule(&world, &["set", "bad-cron", WEEKDAYS[0], WEEKDAYS[1]])
        .await
        .ok();
    schedule(&world, &["remove", "bad-text"]).await.ok();

    assert_eq!(listed(&world, "bad-cron").await["tz"], "Asia/Tokyo");
    world.at("2027-01-08 09:30").await;
    assert_eq!(texts(&team).len(), 4);
}

#[tokio::test]
async fn history_is_pruned_after_ninety_days() {
    let world = World::new().await;
    add(&world, "launch", &["--at", "2027-01-07 09:00"]).await;
    world.at("2027-01-07 09:00").await;

    world.advance(TimeDelta::days(89)).await;
    assert_eq!(statuses(&world, "launch").await, ["succeeded"]);
    let more_than_a_batch = sql!(
        "WITH RECURSIVE numbers (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < 6000)
         INSERT INTO runs (schedule, scheduled_for, status, claimed_at, due_at)
         SELECT id, number, 'missed', :now - $1, 0 FROM schedules, numbers WHERE name = 'launch'",
        TimeDelta::days(89)
    );
    world.ctx.db.run(more_than_a_batch).await.unwrap();
    world.advance(TimeDelta::days(2)).await;
    assert!(statuses(&world, "launch").await.is_empty());
}
