//! Changing a schedule's times, its zone or the days off neither repeats nor loses an occurrence.
//!
//! Each test starts on Wednesday, January 6, at 10:00 in Seoul, which is 02:00 in Berlin and 14:00
//! in Auckland.

use tilbot::{
    db::Tx,
    scheduler::{
        Schedule,
        calendar::Timing,
        edit::{self, Change},
    },
    workspace::audit::Actor,
};

use crate::{assert_contains, assert_lacks, schedules::*, support::*};

const AT_ELEVEN: [&str; 2] = ["--cron", "0 11 * * *"];

async fn set(world: &World, options: &[&str]) -> String {
    schedule(world, &[&["set", "post"], options].concat())
        .await
        .ok()
}

async fn next_run(world: &World, name: &str) -> Value {
    listed(world, name).await["next_at"].clone()
}

async fn days_off(world: &World, verb: &str, day: &str) {
    world.cli(&["days-off", verb, day]).await.ok();
}

/// A daily post that has gone out ten minutes ago.
async fn posted_at_eleven() -> (World, Channel) {
    let world = World::new().await;
    let team = add(&world, "post", &AT_ELEVEN).await;
    world.at("2027-01-06 11:10").await;
    assert_eq!(texts(&team), ["post"]);
    (world, team)
}

#[tokio::test]
async fn moving_the_workspace_west_repeats_neither_a_post_nor_the_reminder() {
    let world = World::new().await;
    let team = add(&world, "post", &["--cron", "0 19 * * FRI"]).await;
    world.at("2027-01-08 19:05").await;

    let said = world
        .cli(&["settings", "set", "timezone", "Europe/Berlin"])
        .await;
    world.at("2027-01-08T19:00+01:00").await;

    assert_eq!(texts(&team), ["post"]);
    assert_eq!(statuses(&world, "til-reminder").await, ["succeeded"]);
    assert_eq!(next_run(&world, "post").await, "2027-01-15T19:00:00+01:00");
    assert_contains!(
        said.ok(),
        "til-reminder does not run on Fri, Jan 8, 19:00 (Europe/Berlin)"
    );
}

#[tokio::test]
async fn moving_the_workspace_east_keeps_the_weeks_digest_and_says_when() {
    let world = World::new().await;
    world
        .member("mina")
        .say(
            &world.channel("dev"),
            "Partial indexes skip the rows that no query asks for",
        )
        .await;
    world.at("2027-01-11 08:00").await;
    let ara = world.admin("ara");
    open_page(&ara, "Setup", "Asia/Seoul").await;

    ara.click("Change").await;
    ara.fill("Time zone", "Pacific/Auckland").await;
    ara.submit().await;
    world.at("2027-01-11 09:00").await;

    assert_eq!(world.channel("digest").messages().len(), 1);
    assert_eq!(
        next_run(&world, "weekly-digest").await,
        "2027-01-18T09:00:00+13:00"
    );
    ara.sees_modal("weekly-digest runs once on Mon, Jan 11, 13:00 (Pacific/Auckland)")
        .await;
}

#[tokio::test]
async fn what_has_run_stays_run_through_any_further_changes() {
    let (world, team) = posted_at_eleven().await;

    assert_contains!(
        set(&world, &["--cron", "0 12 * * *"]).await,
        "does not run on Wed, Jan 6, 12:00"
    );
    schedule(&world, &["pause", "post"]).await.ok();
    set(&world, &["--tz", "Europe/Berlin", "--days-off", "skip"]).await;
    days_off(&world, "add", "2027-03-01").await;
    schedule(&world, &["resume", "post"]).await.ok();
    assert_eq!(next_run(&world, "post").await, "2027-01-07T12:00:00+01:00");
    set(&world, &["--tz", "", "--cron", "0 13 * * *"]).await;

    world.at("2027-01-06 13:00").await;
    assert_eq!(texts(&team).len(), 1);
    world.at("2027-01-07 13:00").await;
    assert_eq!(texts(&team).len(), 2);
}

#[tokio::test]
async fn an_occurrence_whose_new_time_has_passed_runs_once_at_its_old_one() {
    let world = World::new().await;
    let team = add(&world, "post", &AT_ELEVEN).await;

    assert_contains!(
        set(&world, &["--cron", "0 9 * * *"]).await,
        "runs once on Wed, Jan 6, 11:00"
    );
    for verb in ["pause", "resume"] {
        schedule(&world, &[verb, "post"]).await.ok();
    }
    days_off(&world, "add", "2027-03-01").await;
    world.settle().await;
    assert!(texts(&team).is_empty());
    world.at("2027-01-06 11:00").await;

    assert_eq!(statuses(&world, "post").await, ["succeeded"]);
    assert_eq!(next_run(&world, "post").await, "2027-01-07T09:00:00+09:00");
    assert_contains!(
        set(&world, &["--cron", "0 18 * * *"]).await,
        "next run 2027-01-07T18:00"
    );
}

#[tokio::test]
async fn of_several_occurrences_passed_over_one_runs_and_the_rest_are_recorded() {
    let world = World::new().await;
    let team = add(&world, "post", &["--cron", "30 11,12,14 * * *"]).await;

    let said = set(&world, &["--tz", "Pacific/Auckland"]).await;
    world.settle().await;
    world.at("2027-01-06T14:30+13:00").await;

    assert_contains!(said, "recorded as missed on Wed, Jan 6, 12:30");
    assert_eq!(
        statuses(&world, "post").await,
        ["missed", "succeeded", "succeeded"]
    );
    assert_eq!(texts(&team).len(), 2);
}

#[tokio::test]
async fn an_added_time_a_rhythm_and_a_day_without_a_run_are_not_held_back() {
    let (world, _) = posted_at_eleven().await;
    add(&world, "hourly", &["--cron", "@hourly"]).await;
    add(&world, "new", &AT_ELEVEN).await;
    assert_contains!(
        set(&world, &["--cron", "0 11,18 * * *"]).await,
        "next run 2027-01-06T18:00"
    );
    world.at("2027-01-06 12:10").await;

    world.set("timezone", "Europe/Berlin").await;

    assert_eq!(next_run(&world, "post").await, "2027-01-06T18:00:00+01:00");
    assert_eq!(
        next_run(&world, "hourly").await,
        "2027-01-06T05:00:00+01:00"
    );
    assert_eq!(next_run(&world, "new").await, "2027-01-06T11:00:00+01:00");
}

#[tokio::test]
async fn the_editor_says_what_will_happen_and_the_admin_may_choose_otherwise() {
    let (world, team) = posted_at_eleven().await;
    let ara = world.admin("ara");
    open_page(&ara, "Schedules", "*post*").await;

    ara.near("*post*").click("Edit").await;
    ara.fill("Time", "12:00").await;
    ara.submit().await;
    let preview = ara
        .sees_modal("post does not run on Wed, Jan 6, 12:00")
        .await
        .text();
    assert_contains!(
        preview,
        "*Next times*\n• Thu, Jan 7, 12:00\n• Fri, Jan 8, 12:00\n• Sat, Jan 9, 12:00"
    );
    ara.fill("Changing over", "New times from now").await;
    ara.submit().await;
    world.at("2027-01-06 12:00").await;

    assert_eq!(texts(&team).len(), 2);
    assert_contains!(
        set(&world, &["--cron", "0 13 * * *"]).await,
        "next run 2027-01-07T13:00"
    );
    assert_contains!(
        set(&world, &["--from-now"]).await,
        "next run 2027-01-06T13:00"
    );
}

#[tokio::test]
async fn an_occurrence_that_is_due_and_unclaimed_survives_a_change_and_runs_once() {
    let mut world = World::without_pods().await;
    let team = add(&world, "post", &AT_ELEVEN).await;
    add(&world, "follower", &AT_ELEVEN).await;
    world.jump(TimeDelta::minutes(61)).await;

    set(&world, &["--cron", "0 12 * * *", "--tz", "Asia/Seoul"]).await;
    world.set("timezone", "Europe/Berlin").await;
    world.start_pods().await;
    assert_eq!(texts(&team).len(), 2);
    world.at("2027-01-06T11:00+01:00").await;

    for name in ["post", "follower"] {
        assert_eq!(statuses(&world, name).await, ["succeeded"], "{name}");
    }
}

#[tokio::test]
async fn a_pause_ends_on_its_day_in_the_new_zone() {
    let world = World::without_pods().await;
    add(&world, "post", &["--cron", "0 18 * * *"]).await;
    schedule(&world, &["pause", "post", "--until", "2027-01-11"])
        .await
        .ok();

    world.set("timezone", "Europe/Berlin").await;

    assert_eq!(next_run(&world, "post").await, "2027-01-11T18:00:00+01:00");
}

#[tokio::test]
async fn a_moved_occurrence_still_runs_when_its_day_off_is_removed_too_late() {
    let world = World::new().await;
    let team = add(
        &world,
        "post",
        &["--cron", "0 9 * * THU", "--days-off", "move"],
    )
    .await;
    days_off(&world, "add", "2027-01-07").await;
    world.at("2027-01-07 12:00").await;

    days_off(&world, "remove", "2027-01-07").await;
    world.at("2027-01-08 09:00").await;

    assert_eq!(texts(&team), ["post"]);
}

#[tokio::test]
async fn a_skip_stays_on_its_occurrence_when_days_off_change() {
    let world = World::without_pods().await;
    let schedules = [
        ("skipping", "* *", "skip"),
        ("merging", "* *", "move"),
        ("moving", "* THU", "move"),
    ];
    for (name, days, choice) in schedules {
        add(
            &world,
            name,
            &["--cron", &format!("0 9 * {days}"), "--days-off", choice],
        )
        .await;
        schedule(&world, &["skip", name]).await.ok();
    }

    for (verb, moved_to) in [
        ("add", "2027-01-08T09:00:00+09:00"),
        ("remove", "2027-01-07T09:00:00+09:00"),
    ] {
        days_off(&world, verb, "2027-01-07").await;

        assert_eq!(
            next_run(&world, "skipping").await,
            "2027-01-08T09:00:00+09:00",
            "{verb}"
        );
        assert_eq!(
            next_run(&world, "merging").await,
            "2027-01-08T09:00:00+09:00",
            "{verb}"
        );
        assert_eq!(
            next_run(&world, "moving").await,
            "2027-01-14T09:00:00+09:00",
            "{verb}"
        );
        assert_eq!(listed(&world, "moving").await["skips"], moved_to);
    }
}

#[tokio::test]
async fn a_skip_survives_pause_resume_and_edit() {
    let world = World::new().await;
    let team = add(&world, "post", &WEEKDAYS).await;
    let ara = world.admin("ara");
    schedule(&world, &["skip", "post"]).await.ok();

    assert_contains!(
        schedule(&world, &["pause", "post"]).await.ok(),
        "skips 2027-01-07T09:30"
    );
    open_page(&ara, "Schedules", "Paused\nWill skip Thu, Jan 7, 09:30").await;
    ara.click("Resume").await;
    ara.forge_click("schedule:resume#pause", "post").await;
    world.settle().await;
    assert_contains!(
        set(&world, &["--cron", "0 8 * * MON-FRI"]).await,
        "same occurrence, now on Thu, Jan 7, 08:00"
    );
    world.at("2027-01-07 08:00").await;
    world.at("2027-01-08 08:00").await;

    assert_eq!(statuses(&world, "post").await, ["skipped", "succeeded"]);
    assert_eq!(texts(&team), ["post"]);
}

#[tokio::test]
async fn an_edit_that_leaves_no_occurrence_to_skip_says_so() {
    let world = World::without_pods().await;
    add(&world, "post", &WEEKDAYS).await;
    schedule(&world, &["skip", "post"]).await.ok();

    let said = set(&world, &["--cron", "30 9 * * MON"]).await;

    assert_contains!(
        said,
        "no longer skips anything, since it has no occurrence in place of Thu, Jan 7, 09:30"
    );
    assert_lacks!(said, ", skips");
}

/// Does what a pod's claim of the post's 11:00 does, and leaves the commit to the test.
async fn claim_under_way(world: &World) -> Tx {
    let tx = world.ctx.db.begin().await.unwrap();
    let run = sql!(
        "INSERT INTO runs (schedule, scheduled_for, status, claimed_at, due_at)
         SELECT id, next_at, 'pending', :now, :now FROM schedules WHERE name = 'post'"
    );
    tx.run(run).await.unwrap();
    let next_at = seoul("2027-01-07 11:00");
    tx.run(sql!(
        "UPDATE schedules SET next_at = $1, revision = revision + 1 WHERE name = 'post'",
        next_at
    ))
    .await
    .unwrap();
    tx
}

async fn commit_once_awaited(world: &World, tx: Tx) {
    let waiting = || {
        sql!(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        )
    };
    eventually("the change waits for the claim", async || {
        (world.count(waiting()).await > 0).then_some(())
    })
    .await;
    tx.commit().await.unwrap();
}

#[tokio::test]
async fn a_change_that_races_with_a_claim_counts_the_claimed_occurrence() {
    for moves_the_zone in [true, false] {
        let world = World::without_pods().await;
        // SQLite has one writer at a time, so nothing can race there.
        if world.store.is_embedded() {
            return;
        }
        add(&world, "post", &AT_ELEVEN).await;
        let mut later = Schedule::named(&world.ctx.db, &"post".into())
            .await
            .unwrap()
            .plan()
            .unwrap();
        later.timing = Timing::Cron("0 19 * * *".parse().unwrap());
        let claim = claim_under_way(&world).await;

        let change = async {
            if moves_the_zone {
                world.set("timezone", "Europe/Berlin").await;
            } else {
                edit::change(&world.ctx, &Actor::Api, &"post".into(), Change::Plan(later))
                    .await
                    .unwrap();
            }
        };
        tokio::join!(change, commit_once_awaited(&world, claim));

        let next_at = Schedule::named(&world.ctx.db, &"post".into())
            .await
            .unwrap()
            .next_at;
        assert_eq!(
            next_at,
            Some(seoul("2027-01-07 19:00")),
            "moves the zone: {moves_the_zone}"
        );
    }
}

#[tokio::test]
async fn a_change_by_a_pod_that_has_not_heard_of_the_new_zone_goes_by_it() {
    let world = World::without_pods().await;
    add(&world, "post", &WEEKDAYS).await;
    schedule(&world, &["pause", "post"]).await.ok();
    world
        .cli(&["settings", "set", "timezone", "Europe/Berlin"])
        .await
        .ok();
    assert_eq!(world.ctx.settings().zone.name(), "Asia/Seoul");

    edit::change(&world.ctx, &Actor::Api, &"post".into(), Change::Resume)
        .await
        .unwrap();

    assert_eq!(next_run(&world, "post").await, "2027-01-06T09:30:00+01:00");
}
